"""The joint types of a scene. `local_frames.py` turns their world-space keys into local ones."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, ClassVar

from pydantic import PlainValidator

from rigsim.documents import bounds, scalars
from rigsim.documents.base import Model, plain, setting
from rigsim.documents.faults import Fault, ValidationFailure, shown
from rigsim.documents.values import WORLD, Direction, Effort, Name, Point, Range, Rotation, each, is_list, numbers, span
from rigsim.maths.tuples import ZERO
from rigsim.model.joints.base import BREAK_KEYS, NO_FORCE, NO_TORQUE, Anchored, JointBase, Pair
from rigsim.model.joints.custom import Custom
from rigsim.model.joints.general import Joint
from rigsim.model.joints.limits import spell_angles

CURRENT = -1.0
"""As a pulley's bound: its total length when it is made."""
USE_PIVOT = "a stiff distance of 0 has no direction to act in: use pivot, or give it `softness`."

_AXIS = "The axis in world space. It sets the local frames."
_FRAME_A = "The joint's frame in A's authored frame; its X is the axis."
_FRAME_B = "The joint's frame in B's authored frame; its X is the axis."
_FRAMES = ("rotation_a", "rotation_b")


def _is_word(value: object, word: str) -> bool:
    return isinstance(value, str) and value.strip().lower() == word


def _travel(value: object) -> Range | None:
    if _is_word(value, "free"):
        return None
    return span(value, lambda bound: scalars.number(bound, -bounds.DISTANCE, bounds.DISTANCE))


def _turn(value: object) -> Range | None:
    return None if _is_word(value, "free") else span(value, scalars.angle)


def _length(value: object) -> float:
    return scalars.number(value, 0, bounds.DISTANCE)


def _lengths(value: object) -> Range:
    return span(value, _length) if is_list(value) else (_length(value),) * 2


def _rope_bound(value: object) -> float:
    return CURRENT if _is_word(value, "current") or scalars.number(value) == CURRENT else _length(value)


def _rope(value: object) -> Range:
    low, high = each(value, _rope_bound, "[min, max]", 2) if is_list(value) else (_rope_bound(value),) * 2
    return (low, high) if high == CURRENT else span((low, high), float)


def _ratio(value: object) -> float:
    if (ratio := scalars.number(value, -bounds.RATIO, bounds.RATIO)) == 0:
        raise ValidationFailure("0 would leave body_a out of the joint. Write another number.")
    return ratio


Speed = Annotated[float, PlainValidator(lambda value: scalars.angular_speed(value, -bounds.SPEED, bounds.SPEED))]
Ratio = Annotated[float, PlainValidator(_ratio)]
Travel = Annotated[Range | None, PlainValidator(_travel)]


class SpeedMotor(Model):
    """Keeps a hinge or a slider at a speed, as far as its cap allows."""

    speed: Speed = setting(..., "The speed of A relative to B: rad/s for a hinge, m/s for a slider.")
    max_torque: Effort | None = setting(None, "A hinge motor's cap. Left out, there is none.", "N·m")
    max_force: Effort | None = setting(None, "A slider motor's cap. Left out, there is none.", "N")


def _motor(value: object, cap: str, other: str) -> SpeedMotor | None:
    if _is_word(value, "none"):
        return None
    motor = SpeedMotor.read(value)
    if getattr(motor, other) is not None:
        raise ValidationFailure([Fault((other,), f"has no effect on this motor. Write {cap}.", True)])
    if cap == "max_force" and isinstance(value, Mapping):
        try:
            scalars.number(value["speed"])  # An angular unit is no use along a line.
        except ValidationFailure as failure:
            raise ValidationFailure(failure.under("speed")) from None
    return motor


class Pivot(Anchored):
    """The two anchors coincide."""

    TYPE = "pivot"
    UNUSED = NO_TORQUE


class Weld(Anchored):
    """The two anchors coincide, and so do the two frames. With neither frame given, it holds the present rotation."""

    TYPE = "weld"

    rotation_a: Rotation | None = setting(None, "The joint's frame in A's authored frame.")
    rotation_b: Rotation | None = setting(None, "The joint's frame in B's authored frame.")


class _Axial(Anchored):
    LIVE = (*Anchored.LIVE, "limit", "motor")
    SHORTHAND: ClassVar[Mapping[str, tuple[str, ...]]] = {**Anchored.SHORTHAND, "axis": _FRAMES}

    axis: Direction | None = setting(None, _AXIS)
    rotation_a: Rotation | None = setting(None, _FRAME_A)
    rotation_b: Rotation | None = setting(None, _FRAME_B)


class Hinge(_Axial):
    """A turns about one axis of B."""

    TYPE = "hinge"

    limit: Annotated[Range | None, PlainValidator(_turn)] | None = setting(None, "[min, max], or free.", "rad")
    motor: Annotated[SpeedMotor | None, PlainValidator(lambda v: _motor(v, "max_torque", "max_force"))] | None = (
        setting(None, "{speed, max_torque}, or none.")
    )

    def _spell(self, name: str, value: Any) -> Any:
        return spell_angles(value) if name == "limit" else plain(value)


class Slider(_Axial):
    """A slides along one axis of B, and does not turn."""

    TYPE = "slider"

    limit: Travel | None = setting(None, "[min, max], or free.", "m")
    motor: Annotated[SpeedMotor | None, PlainValidator(lambda v: _motor(v, "max_force", "max_torque"))] | None = (
        setting(None, "{speed, max_force}, or none.")
    )


class Line(Anchored):
    """A's anchor stays on a line through B's. Rotation is free."""

    TYPE = "line"
    LIVE = (*Anchored.LIVE, "limit")
    UNUSED = NO_TORQUE
    SHORTHAND: ClassVar[Mapping[str, tuple[str, ...]]] = {**Anchored.SHORTHAND, "axis": ("rotation_b",)}

    axis: Direction | None = setting(None, _AXIS)
    rotation_b: Rotation | None = setting(None, _FRAME_B)
    limit: Travel | None = setting(None, "[min, max], or free.", "m")


class Distance(Anchored):
    """min ≤ the distance between the anchors ≤ max."""

    TYPE = "distance"
    LIVE = (*Anchored.LIVE, "length")
    UNUSED = NO_TORQUE

    length: Annotated[Range, PlainValidator(_lengths)] | None = setting(
        None, "One number, or [min, max]. Left out, it is fixed at the present distance.", "m"
    )

    def _check(self) -> Iterator[Fault]:
        yield from super()._check()
        if self.length == (0, 0) and self.softness is None:
            yield Fault(("length",), USE_PIVOT)


class Spring(Anchored):
    """Pushes and pulls the anchors with a force of stiffness · (distance − rest_length), and damps them."""

    TYPE = "spring"
    UNUSED = NO_TORQUE | {"softness": "`stiffness` and `damping` say how it gives"}

    stiffness: Effort = setting(..., "Force per unit of stretch.", "N/m")
    damping: Effort = setting(0.0, "Force per unit of speed.", "N·s/m")
    rest_length: Annotated[float, PlainValidator(_length)] | None = setting(
        None, "The length at which it exerts no force. Left out, it is the present distance.", "m"
    )

    def _check(self) -> Iterator[Fault]:
        yield from super()._check()
        if self.stiffness == self.damping == 0:
            yield Fault(("stiffness",), "is 0, and so is `damping`, so the spring does nothing. Raise one.")


class _Geared(Pair):
    SHORTHAND: ClassVar[Mapping[str, tuple[str, ...]]] = {
        "axis": ("axis_a", "axis_b", *_FRAMES),
        "axis_a": ("rotation_a",),
        "axis_b": ("rotation_b",),
    }

    axis: Direction | None = setting(None, "The axis of both bodies, in world space.")
    axis_a: Direction | None = setting(None, "A's own axis, in world space.")
    axis_b: Direction | None = setting(None, "B's own axis, in world space.")
    rotation_a: Rotation | None = setting(None, _FRAME_A)
    rotation_b: Rotation | None = setting(None, _FRAME_B)
    ratio: Ratio = setting(1.0, "Multiplies A's angle or spin.")


class Angle(_Geared):
    """min ≤ ratio · angle_a − angle_b ≤ max, counting whole turns."""

    TYPE = "angle"
    LIVE = (*Pair.LIVE, "limit")
    UNUSED = NO_FORCE

    limit: Annotated[Range, PlainValidator(lambda value: span(value, scalars.angle))] = setting(
        (0.0, 0.0), "[min, max].", "rad"
    )
    break_error: Annotated[float, PlainValidator(lambda value: scalars.angle(value, 0))] | None = setting(
        None, BREAK_KEYS["break_error"], "rad"
    )

    def _spell(self, name: str, value: Any) -> Any:
        return spell_angles(value) if name in ("limit", "break_error") else plain(value)


class Motor(_Geared):
    """ratio · spin_a − spin_b = speed."""

    TYPE = "motor"
    LIVE = (*Pair.LIVE, "speed")
    UNUSED = NO_FORCE | dict.fromkeys(("softness", "break_error"), "it holds a speed and no position")

    speed: Speed = setting(0.0, "The difference of spins to keep.", "rad/s")


class Pulley(Anchored):
    """min ≤ L1 + ratio · L2 ≤ max, where L1 runs from anchor_a to fixed_a, and L2 from anchor_b to fixed_b."""

    TYPE = "pulley"
    LIVE = (*Anchored.LIVE, "fixed_a", "fixed_b", "length")
    UNUSED = NO_TORQUE

    fixed_a: Point = setting(ZERO, "The far end of segment 1, in fixed_body_a's authored frame.", "m")
    fixed_b: Point = setting(ZERO, "The far end of segment 2, in fixed_body_b's authored frame.", "m")
    fixed_body_a: Name = setting(WORLD, "The body that carries fixed_a.")
    fixed_body_b: Name = setting(WORLD, "The body that carries fixed_b.")
    ratio: Annotated[float, numbers(1 / bounds.RATIO, bounds.RATIO)] = setting(1.0, "Multiplies segment 2.")
    length: Annotated[Range, PlainValidator(_rope)] = setting(
        (0.0, CURRENT), "[min, max] of the total. A bound of -1 or `current` is the total at creation.", "m"
    )

    @property
    def ends(self) -> tuple[str, ...]:
        return (self.body_a, self.body_b, self.fixed_body_a, self.fixed_body_b)

    def _check(self) -> Iterator[Fault]:
        yield from super()._check()
        for side in "ab":
            if (body := getattr(self, f"body_{side}")) == getattr(self, f"fixed_body_{side}"):
                message = f"{body} is at both ends of a segment. Make fixed_body_{side} another body."
                yield Fault((f"body_{side}",), message)


AnyJoint = Joint | Pivot | Weld | Hinge | Slider | Distance | Line | Spring | Angle | Motor | Pulley | Custom

_TYPES: dict[str, type[AnyJoint]] = {
    kind.TYPE: kind for kind in (Pivot, Weld, Hinge, Slider, Distance, Line, Spring, Angle, Motor, Pulley, Custom)
}


def read_joint(value: object) -> AnyJoint:
    """Read a scene's joint: of its `type`, or a general one if it has none."""
    if isinstance(value, AnyJoint):
        return value
    if not isinstance(value, Mapping):
        raise ValidationFailure(
            f"{shown(value)} is not a joint. Write one such as {{type: pivot, body_a: bob, body_b: world}}."
        )
    if value.get("type", JointBase.TYPE) == JointBase.TYPE:
        return Joint.read(value)
    try:
        kind = _TYPES[scalars.choice(value["type"], list(_TYPES))]
    except ValidationFailure as failure:
        raise ValidationFailure(failure.under("type")) from None
    return kind.read(value)
