"""Ragdoll simulation that replays bit for bit.

Every public name is here; the modules below are not public. Each is imported when first used,
so that `rigsim --help` starts at once. `__init__.pyi` lists them, and docs/api.md says what is promised.
"""

from pathlib import Path as _Path

import lazy_loader

from rigsim import hooks as _hooks


def _read_take(path: _Path, name: str | None) -> object:
    from rigsim.exchange.motion.clips import read_take

    return read_take(path, name)


_hooks.read_take = _read_take

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
