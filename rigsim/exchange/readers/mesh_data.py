"""What the readers of mesh files share: their limits, their refusals and their result."""

from collections.abc import Iterable
from pathlib import Path
from typing import NoReturn

import numpy as np

from rigsim.documents import bounds
from rigsim.documents.faults import shown, suggestion
from rigsim.documents.tables import Table
from rigsim.exchange.readers.skeleton import refuse
from rigsim.maths.arrays import Array
from rigsim.model.bodies.geometry import MeshFile, Up

CUT = "The file may have been cut short; export it again."
NOT_FINITE = "has a coordinate that is not finite, or is far too large."
VERTEX_LIMIT = 3 * bounds.TRIANGLES
_NAMES_SHOWN = 16


def limit_size(path: Path, triangles: int, vertices: int = 0) -> None:
    """Refuse a mesh that is too large. The counts may be those found so far."""
    for count, most, what in ((triangles, bounds.TRIANGLES, "triangles"), (vertices, VERTEX_LIMIT, "vertices")):
        if count > most:
            refuse(path, f"has at least {count:,} {what}; the limit is {most:,}. Simplify it, or split it.")


def first_not_finite(rows: Array) -> int | None:
    """Return the first row with a number that is not finite, or is too large to work with."""
    if not rows.size or (rows.min() >= -bounds.FILE_UNITS and rows.max() <= bounds.FILE_UNITS):
        return None
    return int(np.argmin((abs(rows) <= bounds.FILE_UNITS).all(axis=1)))


def refuse_node(path: Path, node: str, known: Iterable[str]) -> NoReturn:
    names = [shown(name) for name in dict.fromkeys(known) if name]
    if not names:
        refuse(path, f"there is no node {shown(node)}: no mesh in the file has a name. Remove #{shown(node)}.")
    more = f" and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else ""
    hint = f" {nearest}" if (nearest := suggestion(node, names)).endswith("?") else ""
    refuse(path, f"no node named {shown(node)} has a mesh. These do: {', '.join(names[:_NAMES_SHOWN])}{more}.{hint}")


def mesh_file(path: Path, vertices: Array, triangles: Array, up: Up = "z", others: Iterable[Path] = ()) -> MeshFile:
    """Return the triangles and the vertices that they use, or all the vertices if there is no triangle."""
    if not len(vertices):
        refuse(path, "there is no mesh in this file: it has no vertices. Export it again, with something selected.")
    used = np.zeros(len(vertices), bool)
    used[triangles] = True
    if len(triangles) and not used.all():
        vertices, triangles = vertices[used], (np.cumsum(used, dtype=np.int32) - 1)[triangles]
    files = tuple(dict.fromkeys(str(file.absolute()) for file in (path, *others)))
    return MeshFile(Table.of(vertices), Table.of(triangles) if len(triangles) else None, up, files)
