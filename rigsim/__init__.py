"""Ragdoll simulation that replays bit for bit.

Every public name is here; the modules below are not public. Each is imported when first used,
so that `rigsim --help` starts at once. `__init__.pyi` lists them.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
