"""Ragdoll simulation that replays bit for bit.

Every public name is here; the modules below are not public. Each is imported when first used,
so that `rigsim --help` starts at once. `__init__.pyi` lists them, and docs/api.md says what is promised.
"""

import lazy_loader

from rigsim import hooks as _hooks
from rigsim import pickles as _pickles

_hooks.read_clip = _hooks.deferred("rigsim.exchange.motion.imported_clip:read_clip")
_hooks.restore_clip = _hooks.deferred("rigsim.exchange.motion.imported_clip:restore_clip")
_hooks.read_mesh = _hooks.deferred("rigsim.exchange.readers.meshes:read_mesh")
_hooks.read_heights = _hooks.deferred("rigsim.exchange.readers.heights:read_heights")
_hooks.read_bound_skin = _hooks.deferred("rigsim.exchange.baking.skin:read_bound_skin")
_pickles.find_moved_modules()

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
