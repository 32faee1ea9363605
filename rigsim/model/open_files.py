"""On Windows, a file that another program has open cannot be replaced, and all that Python says is "denied"."""

import ctypes
import sys
import time
from pathlib import Path

HELD = "it is open in another program. Close it there, and try again"
_WRITE, _DELETE, _SHARE_ALL, _OPEN_EXISTING, _SHARING_VIOLATION = 0x40000000, 0x10000, 7, 3, 32
_PAUSES = (0.05, 0.1, 0.25, 0.6)  # in seconds; a virus scanner or an indexer holds a new file for a moment


def _is_refused(path: Path, access: int, sharing: int) -> bool:
    """Return whether opening a file so conflicts with another handle."""
    if sys.platform == "win32" and path.is_file():
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel.CreateFileW.restype = ctypes.c_ssize_t
        handle = kernel.CreateFileW(str(path), access, sharing, None, _OPEN_EXISTING, 0, None)
        if handle == -1:
            return ctypes.get_last_error() == _SHARING_VIOLATION
        kernel.CloseHandle(ctypes.c_void_p(handle))
    return False


def is_held(path: Path) -> bool:
    """Return whether another program keeps a file from being replaced, for more than a moment."""
    for pause in _PAUSES:
        if not _is_refused(path, _DELETE, _SHARE_ALL):
            return False
        time.sleep(pause)
    return True


def reason(error: OSError, path: Path) -> str:
    """Return why a file could not be read or written."""
    return HELD if isinstance(error, PermissionError) and _is_refused(path, _WRITE, 0) else str(error.strerror)


def rename(path: Path, to: Path) -> Path:
    """Do as `Path.replace` does, and on Windows wait a moment for another program to let go."""
    for pause in _PAUSES if sys.platform == "win32" else ():
        try:
            return path.replace(to)
        except PermissionError:
            time.sleep(pause)
    return path.replace(to)
