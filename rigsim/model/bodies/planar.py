"""What `dimension: 2d` refuses: anything that would take a body out of the XZ plane."""

from collections.abc import Iterator, Mapping
from typing import Any

from rigsim.documents.faults import Fault, ValidationFailure
from rigsim.maths import tuples as g
from rigsim.maths.tuples import Vector

_SKEW = 1e-4  # rad: well above the rounding of a float32 pose
_ALONG = ("gravity", "velocity", "clip_velocity", "impulse", "force")
_ABOUT = ("angular_velocity", "angular_impulse", "angular", "torque")
_IN_PLANE = "leaves the XZ plane, in which a 2D scene moves. Make its Y 0."
_ABOUT_Y = "leaves the XZ plane: in a 2D scene everything turns about Y. Make its X and Z 0."


def check_axis(key: str, axis: Vector, turns: bool) -> None:
    """Refuse a joint's unit axis, in world space, unless it is Y for turning or across Y for sliding."""
    if g.norm((axis[0], axis[2]) if turns else (axis[1],)) > _SKEW:
        raise ValidationFailure([Fault((key,), f"the axis {_ABOUT_Y if turns else _IN_PLANE}")])


def check_vectors(values: Mapping[str, Any]) -> Iterator[Fault]:
    """Yield the velocities, pushes and the like that leave the plane, by their keys."""
    for key, value in values.items():
        if value is not None and key in _ALONG and value[1]:
            yield Fault((key,), _IN_PLANE)
        elif value is not None and key in _ABOUT and (value[0] or value[2]):
            yield Fault((key,), _ABOUT_Y)


def keeps_plane(turn: g.Quaternion) -> bool:
    x, _, z = g.rotate(turn, g.Y)
    return g.norm((x, z)) <= _SKEW


def check_flat(definition: object) -> Iterator[Fault]:
    """Yield what leaves the plane in a scene's own keys, a body, a character or a timeline entry."""
    values = vars(definition)
    yield from check_vectors(values)
    if "rig" in values and not keeps_plane(values["rotation"]):
        yield Fault(("rotation",), "leaves the XZ plane. In 2D, turn a character about Y, or right round about Z.")
