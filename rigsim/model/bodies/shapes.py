"""Collision shapes, placed in their body's authored frame."""

import warnings
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Annotated, Any, ClassVar, Self, get_args

import numpy as np
from pydantic import PlainValidator, PrivateAttr

from rigsim import hooks
from rigsim.documents import bounds, scalars
from rigsim.documents.base import Model, setting
from rigsim.documents.faults import Fault, ValidationFailure, shown
from rigsim.documents.tables import Table, read_table, unpack
from rigsim.documents.values import Friction, Point, Restitution, Rotation, choices, each, numbers, vectors
from rigsim.errors import RigsimWarning
from rigsim.maths import arrays as r
from rigsim.maths.convex_hull import FlatError, Polytope, convex_hull
from rigsim.maths.tuples import IDENTITY, ZERO, Vector
from rigsim.model.bodies import geometry
from rigsim.model.bodies.geometry import HeightsFile, MeshFile, Surface, Up

Radius = Annotated[float, numbers(*bounds.SIZE)]

_FRICTION = "Coulomb friction coefficient. Left out, it is the scene's."
_RESTITUTION = "Bounciness, from 0 to 1. Left out, it is the scene's."


class _Shape(Model):
    TYPE: ClassVar[str]

    def to_document(self) -> dict[str, Any]:
        return {"type": self.TYPE} | super().to_document()

    @classmethod
    def _sort_keys(cls, data: Mapping[Any, Any]) -> tuple[dict[str, Any], list[Fault]]:
        if _type_of({"type": cls.TYPE, **data}) != cls.TYPE:
            raise ValidationFailure([Fault(("type",), f"a {cls.TYPE} is needed here.")])
        return super()._sort_keys({key: value for key, value in data.items() if key != "type"})


class Sphere(_Shape):
    """A ball."""

    TYPE = "sphere"

    radius: Radius = setting(..., "The sphere's radius.", "m")
    center: Point = setting(ZERO, "The sphere's centre.", "m")
    friction: Friction | None = setting(None, _FRICTION)
    restitution: Restitution | None = setting(None, _RESTITUTION)


class Capsule(_Shape):
    """Every point within `radius` of a segment."""

    TYPE = "capsule"

    start: Point = setting(..., "The centre of one end cap.", "m", key="from")
    end: Point = setting(..., "The centre of the other end cap.", "m", key="to")
    radius: Radius = setting(..., "The capsule's radius.", "m")
    friction: Friction | None = setting(None, _FRICTION)
    restitution: Restitution | None = setting(None, _RESTITUTION)


class Box(_Shape):
    """A cuboid."""

    TYPE = "box"

    size: Annotated[Vector, vectors(*bounds.SIZE)] = setting(..., "The full edge lengths.", "m")
    center: Point = setting(ZERO, "The box's centre.", "m")
    rotation: Rotation = setting(IDENTITY, "The box's orientation.")
    friction: Friction | None = setting(None, _FRICTION)
    restitution: Restitution | None = setting(None, _RESTITUTION)


def _table(form: str, columns: int | None, most: int, whole: bool = False) -> PlainValidator:
    return PlainValidator(partial(read_table, form=form, columns=columns, most=most, whole=whole))


def _extent(value: object) -> tuple[float, float]:
    x, y = each(value, lambda item: scalars.number(item, *bounds.SIZE), "[x, y]", 2)
    return x, y


FileName = Annotated[str, PlainValidator(geometry.read_file_name)]
Points = Annotated[Table, _table("[x, y, z]", 3, 3 * bounds.TRIANGLES)]
Scale = Annotated[Vector, PlainValidator(geometry.read_scale)]
UpAxis = Annotated[Up, choices(get_args(Up))]

_SCALE = "Multiplies the coordinates: one number, or one for each of their own axes. Centimetres need 0.01."
_UP = "Which of the coordinates' axes is up. Left out, it is y for glTF, and otherwise z."
_UNSCALED = (1.0, 1.0, 1.0)


class _Faceted(_Shape):
    """A shape of flat faces. If it names a `file`, that is read at once, and its contents take the name's place."""

    TABLES: ClassVar[tuple[str, ...]]
    """The keys that a file fills in."""
    _files: tuple[str, ...] = PrivateAttr(())
    _placed: Table | None = PrivateAttr(None)
    """Its points in the body's frame. Holding them keeps them, and all that is derived from them, from being redone."""

    @property
    def files(self) -> tuple[str, ...]:
        """The files that this was read from."""
        return self._files

    @property
    def surface(self) -> Surface:
        """The triangles, in the body's authored frame."""
        raise NotImplementedError

    def replace(self, **changes: Any) -> Self:
        # An `up` that came from one file's format must not be carried over to another file.
        implied = (self.__dict__.keys() & {"up"}) - self.model_fields_set - changes.keys()
        if changes.get("file") is not None:
            changed = super().replace(**dict.fromkeys([*self.TABLES, *implied]) | changes)
        else:
            changed = super().replace(**changes)
            changed._files = self._files if changes.keys().isdisjoint(self.TABLES) else ()
        changed.model_fields_set.difference_update(implied)
        return changed

    def _read(self, file: str) -> dict[str, Any]:
        """Return the fields that a file gives, and its `files`."""
        raise NotImplementedError

    def _check_tables(self) -> Iterator[Fault]:
        yield from ()

    def _check(self) -> Iterator[Fault]:
        file, given = self.__dict__["file"], [key for key in self.TABLES if self.__dict__[key] is not None]
        if file is not None and given:
            yield Fault((given[0],), "cannot be given with `file`. Keep one of the two.", True)
        elif file is None and len(given) < len(self.TABLES):
            keys = " and ".join(f"`{key}`" for key in self.TABLES)
            yield Fault((), f"a {self.TYPE} needs a `file`, or {keys}. Add what is missing.", True)
        elif file is None:
            yield from self._check_whole()
        else:
            try:
                fields = self._read(file)
            except ValidationFailure as failure:
                yield from failure.under("file")
                return
            self._files = fields.pop("files")
            self.__dict__.update(fields, file=None)
            for fault in self._check_whole():
                yield Fault(("file",), f"{shown(file)}: {fault.message}")

    def _check_whole(self) -> Iterator[Fault]:
        if faults := list(self._check_tables()):
            yield from faults
        elif (farthest := float(abs(np.array(self.surface.bounds)).max())) > bounds.DISTANCE:
            message = f"it reaches {farthest:.3g} m from its body; the limit is {bounds.DISTANCE:g}."
            yield Fault((self.TABLES[0],), f"{message} Check that sizes are in metres.")

    def _to_pickle(self) -> dict[str, Any]:
        return super()._to_pickle() | {key: self.__dict__[key].packed for key in self.TABLES} | {"_placed": None}

    @classmethod
    def _from_pickle(cls, values: dict[str, Any]) -> dict[str, Any]:
        return super()._from_pickle(values) | {key: unpack(values[key]) for key in cls.TABLES}


class Mesh(_Faceted):
    """Triangles that are solid from both sides, for a static or kinematic body. They need not enclose anything."""

    TYPE, TABLES = "mesh", ("vertices", "triangles")

    file: FileName | None = setting(None, "An OBJ, STL, PLY, glTF or GLB file. `level.glb#Stairs` picks a node.")
    vertices: Points | None = setting(None, "The corners, in place of a file.", "m")
    triangles: Annotated[Table, _table("[i, j, k]", 3, bounds.TRIANGLES, whole=True)] | None = setting(
        None, "Three `vertices` each, counted from 0."
    )
    scale: Scale = setting(_UNSCALED, _SCALE)
    up: UpAxis | None = setting(None, _UP)
    friction: Friction | None = setting(None, _FRICTION)
    restitution: Restitution | None = setting(None, _RESTITUTION)

    @property
    def surface(self) -> Surface:
        assert self.vertices is not None and self.triangles is not None
        self._placed = geometry.upright(self.vertices, self.scale, self.up)
        return Surface(self._placed, self.triangles)

    def _read(self, file: str) -> dict[str, Any]:
        found: MeshFile = geometry.load(file, hooks.read_mesh, "mesh")
        if found.triangles is None:
            raise ValidationFailure(f"{shown(file)} has points but no faces. Export it with its faces.")
        return found._asdict() | {"up": self.up or found.up}

    def _check_tables(self) -> Iterator[Fault]:
        vertices, triangles = (table.values for table in self.surface)
        if triangles.max() >= len(vertices):
            row, column = np.argwhere(triangles >= len(vertices))[0].tolist()
            message = f"there is no vertex {triangles[row, column]}: there are {len(vertices):,}, counted from 0."
            yield Fault(("triangles", row, column), message)
            return
        runs = (
            np.moveaxis(vertices[triangles[first : first + 1024]], 1, 0) for first in range(0, len(triangles), 1024)
        )
        if not any(r.cross(b - a, c - a).any() for a, b, c in runs):
            yield Fault(("triangles",), "no triangle has any area.")


class HeightField(_Faceted):
    """A grid of heights, centred on its body's origin. It collides as the mesh of its triangles does."""

    TYPE, TABLES = "heightfield", ("heights",)

    size: Annotated[tuple[float, float], PlainValidator(_extent)] = setting(..., "Its full length along X and Y.", "m")
    file: FileName | None = setting(None, "An 8- or 16-bit PNG, or an NPY file.")
    heights: Annotated[Table, _table("[0, 0.5, 1]", None, bounds.TRIANGLES)] | None = setting(
        None, "Rows as on a map, in place of a file: the first is at +Y, and each runs from −X to +X."
    )
    height: Annotated[float, numbers(-bounds.DISTANCE, bounds.DISTANCE)] | None = setting(
        None, "How high a value of 1 is, or white in an image, which needs it. Left out, 1.", "m"
    )
    friction: Friction | None = setting(None, _FRICTION)
    restitution: Restitution | None = setting(None, _RESTITUTION)

    @property
    def surface(self) -> Surface:
        assert self.heights is not None
        surface = geometry.grid_surface(self.heights, self.size, 1.0 if self.height is None else self.height)
        self._placed = surface.vertices
        return surface

    def _read(self, file: str) -> dict[str, Any]:
        found: HeightsFile = geometry.load(file, hooks.read_heights, "heights")
        if found.is_image and self.height is None:
            raise ValidationFailure(f"{shown(file)} is an image, so it needs `height`: how high white is, in metres.")
        return {"heights": found.heights, "files": found.files}

    def _check_tables(self) -> Iterator[Fault]:
        rows, columns = np.shape(self.heights or ())
        if min(rows, columns) < 2:
            yield Fault(("heights",), f"a grid of {rows} by {columns} has no cell. It needs at least 2 by 2.")
        elif (count := 2 * (rows - 1) * (columns - 1)) > bounds.TRIANGLES:
            yield Fault(("heights",), f"this makes {count:,} triangles; the limit is {bounds.TRIANGLES:,}.")


class Hull(_Faceted):
    """The smallest convex solid that holds some points."""

    TYPE, TABLES = "hull", ("points",)

    points: Points | None = setting(None, "The points. Those inside do no harm.", "m")
    file: FileName | None = setting(None, "A mesh file whose vertices are the points.")
    scale: Scale = setting(_UNSCALED, _SCALE)
    up: UpAxis | None = setting(None, _UP)
    friction: Friction | None = setting(None, _FRICTION)
    restitution: Restitution | None = setting(None, _RESTITUTION)

    @property
    def polytope(self) -> Polytope:
        """The corners, edges and faces, in the body's authored frame."""
        points = self._upright()
        return points.derived(Polytope, lambda: convex_hull(points.values, bounds.HULL_CORNERS))

    @property
    def surface(self) -> Surface:
        hull = self.polytope
        return self._upright().derived(Surface, lambda: Surface(Table.of(hull.vertices), Table.of(hull.triangles)))

    def _upright(self) -> Table:
        assert self.points is not None
        self._placed = geometry.upright(self.points, self.scale, self.up)
        return self._placed

    def _read(self, file: str) -> dict[str, Any]:
        found: MeshFile = geometry.load(file, hooks.read_mesh, "mesh")
        return {"points": found.vertices, "up": self.up or found.up, "files": found.files}

    def _check_tables(self) -> Iterator[Fault]:
        assert self.points is not None
        try:
            hull = self.polytope
        except FlatError:
            yield Fault(("points",), "the points lie in one plane, so they enclose nothing. Give them some depth.")
            return
        if (thinnest := float(np.ptp(hull.vertices, axis=0).min())) < bounds.SIZE[0]:
            yield Fault(("points",), f"it is {thinnest:.3g} m across; the least is {bounds.SIZE[0]:g}.")
        elif hull.left_out > bounds.SIZE[0]:
            message = f"{self._files[0] if self._files else 'points'}: a hull keeps {bounds.HULL_CORNERS:,} corners"
            message += f", which leaves points up to {1000 * hull.left_out:.2g} mm outside this one."
            warnings.warn(message, RigsimWarning, stacklevel=2)
        if self._files:
            self.__dict__["points"] = Table.of(self.points.values[np.sort(hull.rows)])


Sheet = Mesh | HeightField
"""The shapes that have no inside."""
Faceted = Mesh | HeightField | Hull
Shape = Sphere | Capsule | Box | Hull | Mesh | HeightField

_TYPES: dict[str, type[Shape]] = {kind.TYPE: kind for kind in get_args(Shape)}


def _type_of(data: Mapping[Any, Any]) -> str:
    if "type" not in data:
        raise ValidationFailure([Fault(("type",), f"is missing. Add one of {', '.join(_TYPES)}.")])
    try:
        return scalars.choice(data["type"], list(_TYPES))
    except ValidationFailure as failure:
        raise ValidationFailure(failure.under("type")) from None


def read_shape(value: object) -> Shape:
    if isinstance(value, Shape):
        return value
    if not isinstance(value, Mapping):
        raise ValidationFailure(f"{shown(value)} is not a shape. Write one such as {{type: sphere, radius: 0.1}}.")
    return _TYPES[_type_of(value)].read(value)
