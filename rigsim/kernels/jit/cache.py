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
import time
from functools import cache
from pathlib import Path

_DIGEST_SIZE, _NAME_SIZE = 32, 24
_MARK, _UNUSED_SECONDS = ".used", 30 * 24 * 3600


@cache
def source_digest() -> bytes:
    root = Path(__file__).parents[1]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(root.rglob("*.py")))).digest()


def name_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:_NAME_SIZE]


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


def _is_abandoned(build: Path, mark: str) -> bool:
    """Take an install's mark from a build, and say whether that was the last, or a month has passed without use."""
    if (build / mark).exists():
        (build / mark).unlink()
        if not any(build.glob(f"*{_MARK}")):
            return True
    return all(time.time() - file.stat().st_mtime > _UNUSED_SECONDS for file in list(build.iterdir()) or [build])


def claim(build: str, install: str) -> None:
    """Mark a build as the one that an install uses. When that is news, delete the builds that no install uses."""
    own = folder() / build / f"{install}{_MARK}"
    with contextlib.suppress(OSError):
        is_news = not own.exists()
        own.touch()
        for other in set(folder().glob("[0-9a-f]" * _NAME_SIZE)) - {own.parent} if is_news else ():
            with contextlib.suppress(OSError):
                if _is_abandoned(other, own.name):
                    for file in (*other.glob("rigsim.*.o"), *other.glob(f"*{_MARK}")):
                        file.unlink()
                    other.rmdir()
