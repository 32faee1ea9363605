"""Collision shapes, placed in their body's authored frame."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

from rigsim.documents import bounds, scalars
from rigsim.documents.base import Model, setting
from rigsim.documents.faults import Fault, ValidationFailure, shown
from rigsim.documents.values import Friction, Point, Restitution, Rotation, numbers, vectors
from rigsim.maths.tuples import IDENTITY, ZERO, Vector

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


Shape = Sphere | Capsule | Box

_TYPES: dict[str, type[Shape]] = {"sphere": Sphere, "capsule": Capsule, "box": Box}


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
