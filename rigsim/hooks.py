"""What a lower floor needs from a higher one. The package's `__init__` fills it in, so that imports only point down."""

from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

read_clip: Callable[[Path, str | None], Any]
"""Reads one motion of a BVH, FBX or glTF file, by its name if there are several, as an `ImportedClip`."""
restore_clip: Callable[..., Any]
"""Makes an `ImportedClip` again from its `to_plain`."""
read_mesh: Callable[[Path, str | None], Any]
"""Reads the triangles of a mesh file, or of one named node in it, as a `MeshFile`."""
read_heights: Callable[[Path, str | None], Any]
"""Reads a PNG or NPY file as a `HeightsFile`."""
read_bound_skin: Callable[[Any, Path], tuple[bytes, int] | None]
"""Reads the meshes of a rig's source file, as a GLB whose joints name the rig's bodies and its count of triangles."""


def deferred(name: str) -> Callable[..., Any]:
    """Return the function `module:function`, whose module is imported only when it is called."""
    return lambda *arguments: resolve_name(name)(*arguments)
