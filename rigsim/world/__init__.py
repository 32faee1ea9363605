"""The running world and its live objects.

The floors above import only from here, and only what `__init__.pyi` lists. Each name is loaded when first used.
To look into a user's `World`, they call `view_of`.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
