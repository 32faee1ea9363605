"""Keeping a second sweep from a table, while any program may still read it."""

import os
import sys
from io import FileIO

_BEYOND_THE_END = 1 << 40


def lock(file: FileIO) -> None:
    """Lock a file until it is closed or this process ends. Raise BlockingIOError if another process has it."""
    try:
        if sys.platform == "win32":
            import msvcrt

            os.lseek(file.fileno(), _BEYOND_THE_END, os.SEEK_SET)  # Nothing else can read a byte that is locked.
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            # Unlike flock, this is not inherited by forked workers, which may outlive the sweep.
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        raise BlockingIOError from None
    except OSError:
        pass  # This file system has no locks.
