"""Compiled kernels on disk.

Numba's own cache misses edits in other files, fails where nothing is writable and crashes on a cut
file. This one is keyed on every kernel source, checks each file's digest, and is never required.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import sys
import tempfile
from functools import cache
from pathlib import Path

_DIGEST_SIZE = 32


@cache
def source_digest() -> bytes:
    root = Path(__file__).parents[1]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(root.rglob("*.py")))).digest()


def folder() -> Path:
    """Return RIGSIM_CACHE_DIR, or rigsim's folder in the user's cache."""
    if chosen := os.environ.get("RIGSIM_CACHE_DIR"):
        return Path(chosen)
    base = os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME")
    return Path(base or os.path.expanduser("~/Library/Caches" if sys.platform == "darwin" else "~/.cache")) / "rigsim"


def read(name: str) -> bytes | None:
    """Return what was stored under a name, unless it is missing or damaged."""
    try:
        stored = (folder() / name).read_bytes()
    except OSError:
        return None
    digest, code = stored[:_DIGEST_SIZE], stored[_DIGEST_SIZE:]
    return code if hashlib.sha256(name.encode() + code).digest() == digest else None


def write(name: str, code: bytes) -> bool:
    """Store code in one atomic move, so that two processes can race. Return whether that worked."""
    path = folder() / name
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        handle, scratch = tempfile.mkstemp(dir=path.parent)
    except OSError:
        return False
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(hashlib.sha256(name.encode() + code).digest() + code)
        os.chmod(scratch, 0o644)  # One user may fill a cache that others only read.
        os.replace(scratch, path)
    except OSError:
        with contextlib.suppress(OSError):
            os.unlink(scratch)
        return False
    return True
