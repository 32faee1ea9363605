"""The settings of a slot that the page can change, and what each change does to its definition."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from math import ceil, floor
from typing import Any, NamedTuple

from rigsim.documents import bounds
from rigsim.maths.tuples import DEGREE
from rigsim.model import Cone, SlotDefinition
from rigsim.model.joints.limits import SWING_MODES, TWIST_MODES

_RANGE = (-45 * DEGREE, 45 * DEGREE)
_OPENED = {"cone": 45 * DEGREE, "limited_hinge": _RANGE, "limited": _RANGE}
_REACH = 0.1  # m
_ANYWHERE = (-bounds.DISTANCE, bounds.DISTANCE)


class SlotControl(NamedTuple):
    group: str
    label: str
    value: Any
    """A flag, one of `choices`, a number, or a pair of numbers."""
    changes: Callable[[Any], dict[str, Any]]
    """Gives the key of the slot's definition that a new value changes."""
    span: tuple[float, float, float] = (0, 0, 0)
    """The slider's least, most and step. It always takes in the present value."""
    bounds: tuple[float, float] | None = None
    """The least and the most that may be typed."""
    choices: tuple[str, ...] = ()


def _angular(slot: SlotDefinition, **keys: Any) -> dict[str, Any]:
    return {"angular": slot.angular.replace(**keys)}


def _mode(slot: SlotDefinition, key: str, mode: str) -> dict[str, Any]:
    keys: dict[str, Any] = {key: mode, f"{key}_limit": _OPENED.get(mode)}
    if mode == "locked" == getattr(slot.angular, "twist" if key == "swing" else "swing"):
        keys |= {"friction": 0, "damping": 0}
    return _angular(slot, **keys)


def _angles(label: str, limit: Any, changes: Callable[[Any], dict[str, Any]], most: float = 180) -> SlotControl:
    """Show a half-angle or a range in degrees. An end that is not moved keeps its bits."""
    if not isinstance(limit, tuple):
        half = round(limit / DEGREE, 6)
        return SlotControl("Limits", label, half, lambda new: changes(new * DEGREE), (0, max(180, half), 1), (0, most))
    shown = tuple(round(end / DEGREE, 6) for end in limit)

    def moved(ends: tuple[float, float]) -> dict[str, Any]:
        return changes(tuple(limit[i] if ends[i] == shown[i] else ends[i] * DEGREE for i in (0, 1)))

    low, high = min(-180, floor(shown[0])), max(180, ceil(shown[1]))
    return SlotControl("Limits", label, shown, moved, (low, high, 1), (min(-most, shown[0]), max(most, shown[1])))


def _amount(
    group: str, label: str, value: float, usual: float, changes: Callable[[Any], dict[str, Any]]
) -> SlotControl:
    """A slider from 0 to a round number that is a few times the value."""
    most = 10.0 ** len(str(ceil(1.5 * max(value, usual) * 1000))) / 1000
    most = next(top for top in (most / 5, most / 2, most) if top >= 1.5 * max(value, usual))
    return SlotControl(group, label, value, changes, (0, most, most / 200), (0, bounds.EFFORT))


def _limits(slot: SlotDefinition) -> Iterator[SlotControl]:
    angular, swing = slot.angular, slot.angular.swing_limit
    yield SlotControl("Limits", "Swing", angular.swing, partial(_mode, slot, "swing"), choices=SWING_MODES)
    if isinstance(swing, Cone):
        yield _angles("About Y, deg", swing.y, lambda ends: _angular(slot, swing_limit=swing.replace(y=ends)))
        yield _angles("About Z, deg", swing.z, lambda ends: _angular(slot, swing_limit=swing.replace(z=ends)))
    elif swing is not None:
        most = 180 if angular.swing == "cone" else round(bounds.ANGLE / DEGREE)
        yield _angles("Swing, deg", swing, lambda limit: _angular(slot, swing_limit=limit), most)
    yield SlotControl("Limits", "Twist", angular.twist, partial(_mode, slot, "twist"), choices=TWIST_MODES)
    if angular.twist_limit:
        yield _angles("Twist, deg", angular.twist_limit, lambda limit: _angular(slot, twist_limit=limit))
    if not angular.swing == angular.twist == "locked":
        yield _amount("Limits", "Friction", angular.friction, 5, lambda value: _angular(slot, friction=value))
        yield _amount("Limits", "Damping", angular.damping, 2, lambda value: _angular(slot, damping=value))


def _anchor(slot: SlotDefinition, key: str, axis: int, value: float) -> dict[str, Any]:
    return {key: tuple(value if index == axis else part for index, part in enumerate(getattr(slot, key)))}


def controls_of(slot: SlotDefinition) -> list[SlotControl]:
    controls = [SlotControl("Limits", "Enabled", slot.enabled, lambda enabled: {"enabled": enabled}), *_limits(slot)]
    if drive := slot.drive:
        controls += [
            _amount("Drive", "Stiffness", drive.stiffness, 1, lambda value: {"drive": drive.replace(stiffness=value)}),
            _amount("Drive", "Drive damping", drive.damping, 1, lambda value: {"drive": drive.replace(damping=value)}),
        ]
        if (cap := drive.max_torque) is not None:
            controls.append(
                _amount("Drive", "Max torque", cap, 1, lambda value: {"drive": drive.replace(max_torque=value)})
            )
    for key in ("anchor_b", "anchor_a"):
        for axis, value in enumerate(getattr(slot, key)):
            span = round(value - _REACH, 3), round(value + _REACH, 3), 0.001
            label, moved = f"{key}.{'xyz'[axis]}", partial(_anchor, slot, key, axis)
            controls.append(SlotControl("Anchors", label, round(value, 6), moved, span, _ANYWHERE))
    return controls
