"""The points and triangles of meshes, height fields and hulls: reading their files, and placing them in a body."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np

from rigsim.documents import bounds, scalars
from rigsim.documents.context import current
from rigsim.documents.faults import ValidationFailure, shown, suggestion
from rigsim.documents.tables import Table
from rigsim.documents.values import is_list, vector
from rigsim.errors import DefinitionError
from rigsim.maths.arrays import Array
from rigsim.maths.triangle_tree import TriangleTree
from rigsim.maths.tuples import Vector

T = TypeVar("T")
Up = Literal["y", "z"]
_NODE = re.compile(r"(.*?\.(?:gltf|glb|obj|stl|ply))#(.+)", re.IGNORECASE | re.DOTALL)


class Surface(NamedTuple):
    """Triangles in a body's authored frame. Shapes that are equal share one."""

    vertices: Table
    triangles: Table

    @property
    def bounds(self) -> tuple[Vector, Vector]:
        """The lowest and the highest corner of a box round the vertices."""
        values = self.vertices.values
        return self.vertices.derived(
            "bounds", lambda: (tuple(values.min(axis=0).tolist()), tuple(values.max(axis=0).tolist()))
        )

    @property
    def tree(self) -> TriangleTree:
        """For checks and the viewer to find triangles with. The solver has its own."""
        vertices, triangles = self
        return vertices.derived(
            (TriangleTree, triangles.digest), lambda: TriangleTree(vertices.values, triangles.values)
        )


class MeshFile(NamedTuple):
    """What `hooks.read_mesh` returns: finite vertices in the file's own units and axes, and triangles of them."""

    vertices: Table
    triangles: Table | None
    """None if the file holds only points, which will do for a hull."""
    up: Up
    files: tuple[str, ...]
    """Every file that was read."""


class HeightsFile(NamedTuple):
    """What `hooks.read_heights` returns: finite heights, from 0 to 1 if they are an image's."""

    heights: Table
    is_image: bool
    files: tuple[str, ...]


def read_scale(value: object) -> Vector:
    x, y, z = vector(value if is_list(value) else [scalars.number(value)] * 3, -bounds.DISTANCE, bounds.DISTANCE)
    if not (x and y and z):
        raise ValidationFailure("a scale of 0 leaves nothing. Write 0.01 for centimetres, or leave it out.")
    return x, y, z


def read_file_name(value: object) -> str:
    if not isinstance(value, str | os.PathLike) or not (name := os.fsdecode(value)).strip() or "\0" in name:
        raise ValidationFailure(f"{shown(value)} is not a path. Name a file.")
    return name


def load(name: str, read: Callable[[Path, str | None], T], kind: str) -> T:
    """Read the file that a shape names, as `level.obj` or `level.glb#Stairs`, once for all that name it."""
    context = current()
    if context.folder is None:
        raise ValidationFailure("no file is read for this document. Write the shape inline.")
    if (kind, name) not in context.shared:
        file, node = match.groups() if (match := _NODE.fullmatch(name)) else (name, None)
        spellings = [context.folder / os.path.expanduser(text) for text in (file, file.replace("\\", "/"))]
        path = next((path for path in spellings if os.path.exists(path)), spellings[-1])
        try:
            if not os.path.exists(path):
                nearby = sorted(os.listdir(path.parent)) if os.access(f"{path.parent}/.", os.R_OK) else []
                raise ValidationFailure(f"{shown(path)}: no such file. {suggestion(path.name, nearby)}")
            context.shared[kind, name] = read(path, node)
        except (DefinitionError, ValidationFailure) as error:
            context.shared[kind, name] = (
                error if isinstance(error, ValidationFailure) else ValidationFailure(str(error))
            )
    found: Any = context.shared[kind, name]
    if isinstance(found, ValidationFailure):
        raise ValidationFailure(found.faults)
    result: T = found
    return result


def upright(points: Table, scale: Vector, up: Up | None) -> Table:
    """Return points that are scaled along their own axes, and then turned about X so that `up` is Z."""
    if scale == (1.0, 1.0, 1.0) and up != "y":
        return points

    def place() -> Array:
        scaled = points.values * scale
        return np.asarray(scaled[:, [0, 2, 1]] * (1.0, -1.0, 1.0) if up == "y" else scaled)

    return points.variant((scale, up), place)


def grid_surface(heights: Table, size: tuple[float, float], height: float) -> Surface:
    """Return a height field's triangles. It is laid out as a map is: the first row is at +Y, and starts at −X."""
    rows, columns = heights.values.shape

    def vertices() -> Array:
        x, y = (np.arange(columns) / (columns - 1) - 0.5) * size[0], (0.5 - np.arange(rows) / (rows - 1)) * size[1]
        return np.stack(np.broadcast_arrays(x, y[:, None], heights.values * height), axis=-1).reshape(-1, 3)

    def triangles() -> Table:
        corners = np.arange(rows * columns, dtype=np.int32).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
        return Table.of((corners + np.array([columns, columns + 1, 1, columns, 1, 0], np.int32)).reshape(-1, 3))

    return Surface(heights.variant((size, height), vertices), heights.derived("triangles", triangles))
