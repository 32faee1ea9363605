"""A joint as the 6-DOF joints of glTF and UsdPhysics, which have one frame on each body and a range for each axis."""

from collections.abc import Iterator
from math import pi, tau
from typing import Any, NamedTuple

import numpy as np

from rigsim.documents.values import Range
from rigsim.exchange.exporting.description import Ragdoll
from rigsim.exchange.exporting.fitting import best_fit
from rigsim.exchange.exporting.losses import Losses
from rigsim.exchange.exporting.regions import FREE, LOCKED, Region, allowed
from rigsim.exchange.exporting.tree import linear_frame, travel_ranges
from rigsim.maths import arrays as r
from rigsim.maths import tuples as g
from rigsim.maths.pose import Pose
from rigsim.maths.swing_twist import from_cone_angles
from rigsim.maths.tuples import Quaternion
from rigsim.model import Drive
from rigsim.model.characters.overrides import SlotDefinition
from rigsim.model.joints.base import BREAK_KEYS
from rigsim.model.joints.limits import DEFAULT_SPEED_LIMIT

_X_TO_Y = g.from_axis_angle(g.Z, pi / 2)
_UNLIMITED = Region("pyramid", (FREE, FREE, FREE))


class SixDof(NamedTuple):
    name: str
    slot: SlotDefinition
    frame_a: Pose
    frame_b: Pose
    """Each is in its body's authored frame. Travel is along B's axes, and angles are of A relative to B."""
    linear: tuple[Range, ...]
    angular: Region
    drive: Drive
    """About each axis that has a target. It includes the joint's own damping."""
    targets: dict[int, float]
    extras: dict[str, Any]
    """The joint's values that the format has no place for, under their keys in a rig."""


def _within_a_turn(bounds: Range) -> tuple[Range, float]:
    """Return a range that stays inside ±180°, and the angle that it is then measured from."""
    low, high = bounds
    if high - low >= tau:
        return FREE, 0.0
    middle = (low + high) / 2 if max(-low, high) >= pi or low == high else 0.0
    return (low - middle, high - middle), middle


def _choices(wanted: Region, has_round_cones: bool, counts_turns: bool) -> Iterator[Region]:
    twist, y, z = wanted.ranges
    if wanted.form == "hinges" or (twist == z == LOCKED):
        span, middle = (y, 0.0) if counts_turns and twist == LOCKED else _within_a_turn(y)
        turn = g.from_axis_angle(g.Y, middle)
        if twist == LOCKED != span:  # Only about the twist axis does an engine's joint go all the way round.
            yield Region("pyramid", (span, LOCKED, LOCKED), frame_a=_X_TO_Y, frame_b=g.multiply(turn, _X_TO_Y))
        else:
            yield Region("pyramid", (twist, span, LOCKED), frame_b=turn)
        return
    yield Region("pyramid", wanted.ranges)
    (_, *middle_swing), (_, *halves) = wanted.bounds.mean(axis=0).tolist(), (np.ptp(wanted.bounds, axis=0) / 2).tolist()
    centred, radius = from_cone_angles(middle_swing[0], middle_swing[1], 0.0), sum(halves) / 2
    yield Region("pyramid", (twist, (-halves[0], halves[0]), (-halves[1], halves[1])), frame_b=centred)
    if has_round_cones:
        yield Region("cone", (twist, (-radius, radius), (-radius, radius)), frame_b=centred)


def _form(region: Region) -> str:
    count = len(region.open_axes)
    return "round cone" if region.form == "cone" else "pyramid" if count > 1 else "hinge" if count else "locked"


def _along(slot: SlotDefinition, frame: Quaternion) -> tuple[Range, ...] | None:
    """Return the ranges of travel along the axes of a frame on B, if that frame can give the same travel."""
    ranges = travel_ranges(slot)
    if ranges in ((LOCKED,) * 3, (FREE,) * 3):
        return ranges
    found = []
    for axis in r.rotate(r.multiply(r.inverse(linear_frame(slot).rotation), frame), np.eye(3)):
        own = np.flatnonzero(abs(axis) > 1e-6).tolist()
        if own[1:] and {ranges[index] for index in own} not in ({LOCKED}, {FREE}):
            return None
        low, high = ranges[own[0]]
        found.append((low, high) if axis[own[0]] > 0 else (0.0 - high, 0.0 - low))
    return tuple(found)


def _drive(slot: SlotDefinition, strength: float, axes: int, losses: Losses) -> Drive:
    drive, damping = slot.drive or Drive(), slot.angular.damping
    if not (strength and (drive.stiffness or drive.damping) and drive.max_torque != 0):
        return Drive.model_construct(damping=damping)
    cap = drive.max_torque and drive.max_torque * strength
    if cap and damping:
        losses.add("The joint's damping is added to its drive's, and so shares that cap", slot.name)
    if cap and axes > 1:
        losses.add("`max_torque` caps each axis, not their sum", slot.name)
    damping += drive.damping * strength
    return Drive.model_construct(stiffness=drive.stiffness * strength, damping=damping, max_torque=cap)


def _extras(slot: SlotDefinition) -> dict[str, Any]:
    angular = slot.angular
    found: dict[str, Any] = {key: value for key in ("friction", "damping") if (value := getattr(angular, key))}
    speeds = ("swing_speed_limit", "twist_speed_limit")
    found |= {key: value for key in speeds if (value := getattr(angular, key)) < DEFAULT_SPEED_LIMIT}
    found |= {key: value for key in BREAK_KEYS if (value := getattr(slot, key)) is not None}
    return found | ({"drive": slot.drive.to_document()} if slot.drive else {})


def six_dofs(ragdoll: Ragdoll, losses: Losses, has_round_cones: bool, has_revolutes: bool) -> Iterator[SixDof]:
    """Yield the joints. One whose linear axes are askew to its angular ones becomes two."""
    for name, slot in ragdoll.joints.items():
        wanted, is_pinned = allowed(slot.angular), travel_ranges(slot) == (LOCKED,) * 3
        fit = best_fit(wanted, *_choices(wanted, has_round_cones, has_revolutes and is_pinned))
        region, axes = fit.region, sorted(fit.region.open_axes)
        losses.limits[name] = _form(region), fit
        if region.ranges.count(FREE) > wanted.ranges.count(FREE):
            losses.add("A hinge of a whole turn or more lost its stops", name)
        if wanted.form == "hinges" and region.ranges[1] == FREE:
            losses.add("A hinge that also twists is singular at 180 deg", name)
        if slot.angular.friction:
            losses.add("The format has no joint friction, so it is only among the extras", name)
        drive = _drive(slot, ragdoll.strengths[name], len(axes), losses)
        pyramid = Region("pyramid", region.ranges, frame_a=region.frame_a, frame_b=region.frame_b)
        angles = pyramid.angles(ragdoll.target(name)).round(9) + 0.0
        targets = {axis: float(angles[axis]) for axis in axes if drive.stiffness or drive.damping}
        frame_a = Pose(slot.anchor_a, g.multiply(slot.rotation_a, region.frame_a))
        frame_b = Pose(slot.anchor_b, g.multiply(slot.rotation_b, region.frame_b))
        linear = _along(slot, frame_b.rotation)
        yield SixDof(name, slot, frame_a, frame_b, linear or (FREE,) * 3, region, drive, targets, _extras(slot))
        if linear is None:
            losses.add("Travel is askew to the angular axes, so it has a second joint, NAME_travel", name)
            frames = frame_a, linear_frame(slot)
            yield SixDof(f"{name}_travel", slot, *frames, travel_ranges(slot), _UNLIMITED, Drive(), {}, {})
