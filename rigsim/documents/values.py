"""Readers for vectors, ranges and rotations, and the field types built from them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, TypeVar

import numpy as np
from pydantic import PlainValidator

from rigsim.documents import bounds, scalars
from rigsim.documents.faults import Fault, ValidationFailure, shown, suggestion
from rigsim.maths import tuples
from rigsim.maths.tuples import Quaternion, Vector

T = TypeVar("T")
Range = tuple[float, float]
WORLD = "world"

_AXES = {"x": tuples.X, "y": tuples.Y, "z": tuples.Z}
_EULER_ORDERS = tuple(a + b + c for a in _AXES for b in _AXES for c in _AXES if a != b != c)
_ROTATIONS = "[x, y, z, w], {axis: [0, 0, 1], angle: 90deg} or {euler: [0, 0, 90deg], order: xyz}"


def is_list(value: object) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def each(value: Any, read: Callable[[Any], T], form: str, count: int | None = None) -> tuple[T, ...]:
    """Read every item of a list, reporting all the bad ones. `form` shows how the list is written."""
    if not is_list(value):
        raise ValidationFailure(f"{shown(value)} is not a list. Write {form}.")
    if count is not None and len(value) != count:
        hint = ""
        if len(value) > count and read is not scalars.name:
            hint = " Decimals take a point: 0.5, not 0,5."
        elif len(value) == 1:
            hint = " Put commas between the values."
        raise ValidationFailure(f"needs {count} values but has {len(value)}. Write {form}.{hint}")
    results, faults = [], []
    for index, item in enumerate(value):
        try:
            results.append(read(item))
        except ValidationFailure as failure:
            faults += failure.under(index)
    if len(results) < len(value):
        raise ValidationFailure(faults)
    return tuple(results)


def read_key(data: Mapping[Any, Any], key: str, read: Callable[[Any], T]) -> T:
    """Read one key of a definition ahead of the others."""
    try:
        return read(data[key])
    except ValidationFailure as failure:
        raise ValidationFailure(failure.under(key)) from None


def vector(value: object, low: float, high: float, read: Callable[..., float] = scalars.number) -> Vector:
    x, y, z = each(value, lambda item: read(item, low, high), "[x, y, z]", 3)
    return (x, y, z)


def direction(value: object) -> Vector:
    result = vector(value, -bounds.DISTANCE, bounds.DISTANCE)
    if tuples.norm(result) < 1e-9:
        raise ValidationFailure("has no length, so it points nowhere. Write a direction such as [0, 0, 1].")
    return result


def span(value: object, read: Callable[[Any], float]) -> Range:
    low, high = each(value, read, "[min, max]", 2)
    if low > high:
        raise ValidationFailure("the minimum is above the maximum. Swap them.")
    return (low, high)


def _entries(value: Mapping[Any, Any], readers: Mapping[str, Callable[[Any], Any]]) -> Sequence[Any]:
    """Read a rotation's mapping, which must have exactly the keys of `readers`."""
    faults = [
        Fault((str(key),), f"unknown key. {suggestion(key, readers)}", on_key=True)
        for key in value
        if key not in readers
    ]
    results = []
    for key, read in readers.items():
        try:
            if key not in value:
                raise ValidationFailure(f"is missing. Write {_ROTATIONS}.")
            results.append(read(value[key]))
        except ValidationFailure as failure:
            faults += failure.under(key)
    if faults:
        raise ValidationFailure(faults)
    return results


def _from_euler(value: Mapping[Any, Any]) -> Quaternion:
    """Turn about the fixed axes, one after another in the order given."""
    angles, order = _entries(
        {"order": "xyz", **value},
        {
            "euler": lambda angles: each(angles, scalars.angle, "three angles", 3),
            "order": lambda order: scalars.choice(order, _EULER_ORDERS),
        },
    )
    result = tuples.IDENTITY
    for axis, angle in zip(order, angles, strict=True):
        result = tuples.multiply(tuples.from_axis_angle(_AXES[axis], angle), result)
    return result


def _quaternion(value: Any) -> Quaternion:
    if not is_list(value) or len(value) == 3:
        raise ValidationFailure(f"is not a rotation. Write {_ROTATIONS}.")
    x, y, z, w = each(value, scalars.number, "[x, y, z, w]", 4)
    length = tuples.norm((x, y, z, w))
    if abs(length - 1) > bounds.QUATERNION_SLACK:
        raise ValidationFailure(f"a quaternion has length 1, but this one has {length:.4g}. Write {_ROTATIONS}.")
    return (x, y, z, w)


def rotation(value: object) -> Quaternion:
    if not isinstance(value, Mapping):
        result = _quaternion(value)
    elif "euler" in value or "order" in value:
        result = _from_euler(value)
    else:
        result = tuples.from_axis_angle(*_entries(value, {"axis": direction, "angle": scalars.angle}))
    x, y, z, w = tuples.normalize(result)
    return (x + 0.0, y + 0.0, z + 0.0, w + 0.0)


def _pair(value: object) -> tuple[str, str]:
    first, second = each(value, scalars.name, "a pair of bodies, as in [[a, b], [c, d]]", 2)
    return (first, second)


def numbers(low: float, high: float) -> PlainValidator:
    return PlainValidator(lambda value: scalars.number(value, low, high))


def whole_numbers(low: int, high: int) -> PlainValidator:
    return PlainValidator(lambda value: scalars.whole(value, low, high))


def vectors(low: float, high: float, read: Callable[..., float] = scalars.number) -> PlainValidator:
    return PlainValidator(lambda value: vector(value, low, high, read))


def choices(options: Sequence[str], numbered: bool = False) -> PlainValidator:
    return PlainValidator(lambda value: scalars.choice(value, options, numbered))


Name = Annotated[str, PlainValidator(scalars.name)]
Flag = Annotated[bool, PlainValidator(scalars.flag)]
Point = Annotated[Vector, vectors(-bounds.DISTANCE, bounds.DISTANCE)]
Direction = Annotated[Vector, PlainValidator(direction)]
Rotation = Annotated[Quaternion, PlainValidator(rotation)]
Velocity = Annotated[Vector, vectors(-bounds.SPEED, bounds.SPEED)]
AngularVelocity = Annotated[Vector, vectors(-bounds.SPEED, bounds.SPEED, scalars.angular_speed)]
Effort = Annotated[float, numbers(0, bounds.EFFORT)]
Friction = Annotated[float, numbers(0, bounds.FRICTION)]
Restitution = Annotated[float, numbers(0, 1)]
Pairs = Annotated[tuple[tuple[str, str], ...], PlainValidator(lambda value: each(value, _pair, "[[a, b], [c, d]]"))]
