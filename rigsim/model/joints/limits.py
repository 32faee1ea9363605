"""How a joint may move: its linear axes, its swing and twist, and its drive."""

from collections.abc import Iterator, Mapping
from math import pi
from typing import Annotated, Any, Literal, get_args

from pydantic import PlainValidator

from rigsim.documents import bounds, scalars
from rigsim.documents.base import Model, plain, setting
from rigsim.documents.faults import Fault, ValidationFailure, shown
from rigsim.documents.values import Effort, Range, choices, is_list, span

Swing = Literal["locked", "cone", "limited_hinge", "hinge", "free"]
Twist = Literal["locked", "limited", "free"]
Travel = Literal["locked", "free"] | Range

# A mode's number is its index.
SWING_MODES: tuple[Swing, ...] = get_args(Swing)
TWIST_MODES: tuple[Twist, ...] = get_args(Twist)

DEFAULT_SPEED_LIMIT = 1e6  # rad/s


def _travel(value: object) -> str | Range:
    if is_list(value):
        return span(value, lambda bound: scalars.number(bound, -bounds.DISTANCE, bounds.DISTANCE))
    try:
        return scalars.choice(value, ("locked", "free"))
    except ValidationFailure:
        raise ValidationFailure(f"{shown(value)} is not allowed here. Write locked, free or [min, max].") from None


def _half_turn_range(value: object) -> Range:
    return span(value, lambda bound: scalars.angle(bound, -pi, pi))


def spell_angles(value: Any) -> Any:
    if isinstance(value, tuple):
        return [scalars.spell_angle(bound) for bound in value]
    return scalars.spell_angle(value) if isinstance(value, float) else plain(value)


LinearAxis = Annotated[Travel, PlainValidator(_travel)]
HalfTurnRange = Annotated[Range, PlainValidator(_half_turn_range)]
SpeedLimit = Annotated[float, PlainValidator(lambda value: scalars.angular_speed(value, 0, bounds.SPEED_LIMIT))]


class Linear(Model):
    """How far anchor A may move from anchor B, along each axis of the joint's linear frame."""

    x: LinearAxis = setting("locked", "Travel along X: locked, free or [min, max].", "m")
    y: LinearAxis = setting("locked", "Travel along Y: locked, free or [min, max].", "m")
    z: LinearAxis = setting("locked", "Travel along Z: locked, free or [min, max].", "m")


class Cone(Model):
    """An elliptical, lopsided cone, as bounds on the components of the swing's rotation vector.

    The region is four quarter-ellipses about 0, or about the middle of a range that excludes 0.
    """

    y: HalfTurnRange = setting(..., "The range of swing about the joint's Y, as [min, max].", "rad")
    z: HalfTurnRange = setting(..., "The range of swing about the joint's Z, as [min, max].", "rad")

    def _spell(self, name: str, value: Any) -> Any:
        return spell_angles(value)


def _swing_limit(value: object) -> float | Range | Cone:
    if isinstance(value, Mapping) and ("min" in value or "max" in value):
        raise ValidationFailure("a range is a list. Write [min, max].")
    if isinstance(value, Cone | Mapping):
        return Cone.read(value)
    return span(value, scalars.angle) if is_list(value) else scalars.angle(value, 0, pi)


class Angular(Model):
    """How frame A may turn relative to frame B. X is the twist axis and Y the hinge axis."""

    swing: Annotated[Swing, choices(SWING_MODES, numbered=True)] = setting(
        "locked", "How A's X axis may leave B's: locked, cone, limited_hinge, hinge or free."
    )
    swing_limit: Annotated[float | Range | Cone, PlainValidator(_swing_limit)] | None = setting(
        None, "For cone, a half-angle or {y: [min, max], z: [min, max]}; for limited_hinge, [min, max].", "rad"
    )
    twist: Annotated[Twist, choices(TWIST_MODES, numbered=True)] = setting(
        "locked", "How A may turn about its X axis: locked, limited or free."
    )
    twist_limit: HalfTurnRange | None = setting(None, "For limited twist, [min, max].", "rad")
    swing_speed_limit: SpeedLimit = setting(DEFAULT_SPEED_LIMIT, "The top speed of swing. Zero stops it.", "rad/s")
    twist_speed_limit: SpeedLimit = setting(DEFAULT_SPEED_LIMIT, "The top speed of twist. Zero stops it.", "rad/s")
    friction: Effort = setting(0.0, "The dry friction torque that resists turning.", "N·m")
    damping: Effort = setting(0.0, "The torque that resists turning, per unit of speed.", "N·m·s/rad")

    def _check(self) -> Iterator[Fault]:
        if self.swing == "cone":
            if not isinstance(self.swing_limit, float | Cone):
                yield Fault(
                    ("swing_limit",), "a cone needs a half-angle. Write 30deg, or {y: [min, max], z: [min, max]}."
                )
        elif self.swing == "limited_hinge":
            if not isinstance(self.swing_limit, tuple):
                yield Fault(("swing_limit",), "a limited_hinge needs a range. Write one such as [0, 120deg].")
        elif self.swing_limit is not None:
            message = f"has no effect when swing is {self.swing}. Remove it, or set swing to cone or limited_hinge."
            yield Fault(("swing_limit",), message, True)
        if self.twist == "limited" and self.twist_limit is None:
            yield Fault(("twist_limit",), "limited twist needs a range. Write one such as [-30deg, 30deg].")
        if self.twist != "limited" and self.twist_limit is not None:
            message = f"has no effect when twist is {self.twist}. Remove it, or set twist to limited."
            yield Fault(("twist_limit",), message, True)
        if self.swing == self.twist == "locked":
            for key in ("friction", "damping"):
                if getattr(self, key):
                    yield Fault((key,), "has no effect when swing and twist are locked. Remove it, or open one.", True)

    def _spell(self, name: str, value: Any) -> Any:
        return spell_angles(value) if name in ("swing_limit", "twist_limit") else value


class Drive(Model):
    """The spring and damper that pull a joint towards its target."""

    stiffness: Effort = setting(0.0, "Torque per unit of angle from the target.", "N·m/rad")
    damping: Effort = setting(0.0, "Torque per unit of speed relative to the target.", "N·m·s/rad")
    max_torque: Effort | None = setting(None, "The cap on the drive's torque. Left out, there is none.", "N·m")
