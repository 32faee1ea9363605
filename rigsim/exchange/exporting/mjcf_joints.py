"""A joint as MuJoCo's slides, hinges and balls, which act one after another."""

from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

import numpy as np

from rigsim.documents.values import Range
from rigsim.exchange.exporting.description import Ragdoll
from rigsim.exchange.exporting.fitting import Fit, best_fit
from rigsim.exchange.exporting.losses import Losses
from rigsim.exchange.exporting.regions import FREE, Region, allowed
from rigsim.exchange.exporting.tree import linear_frame, outer, travel, travel_ranges
from rigsim.maths import tuples as g
from rigsim.maths.tuples import Quaternion, Vector
from rigsim.model.characters.kinematics import relative_rotation
from rigsim.model.characters.overrides import SlotDefinition

_AXES, _HINGE_NAMES = (g.X, g.Y, g.Z), ("twist", "y", "z")
_NEARLY_SQUARE = 85 * g.DEGREE


class Freedom(NamedTuple):
    """One of MuJoCo's joints."""

    suffix: str
    kind: str
    axis: Vector
    """In rig space, at rest."""
    bounds: Range
    """From the rest pose, in metres or degrees."""
    may_lock: bool = False
    """Whether it can line up with another hinge, in gimbal lock."""


def _hinge_stacks(wanted: Region, rest: Quaternion) -> Iterator[tuple[float, Region]]:
    """Yield the same ranges in each order, with how far the rest pose is outside them."""
    for i, j, k in [wanted.order] if wanted.form == "hinges" else permutations(wanted.order):
        angles = Region("hinges", wanted.ranges, (i, j, k)).angles(rest).round(9).tolist()
        x, y, z = (
            (low, high) if low < high else (at, at) for (low, high), at in zip(wanted.ranges, angles, strict=True)
        )
        yield max(map(g.outside, angles, (x, y, z))), Region("hinges", (x, y, z), (i, j, k))


def _fit(wanted: Region, rest: Quaternion) -> Fit:
    stacks = list(_hinge_stacks(wanted, rest))
    least = min(excess for excess, _ in stacks)
    return best_fit(wanted, *(region for excess, region in stacks if excess <= least + g.DEGREE))


def _may_lock(region: Region) -> bool:
    low, high = region.bounds[:, region.order[1]]
    return len(region.open_axes) == 3 and bool(max(-low, high) > _NEARLY_SQUARE)


def freedoms_of(ragdoll: Ragdoll, slot: SlotDefinition, losses: Losses) -> list[Freedom]:
    """Return them in order from the parent to the child."""
    parent, rest = ragdoll.poses[slot.body_b], relative_rotation(slot, ragdoll.poses)
    frame, found = outer(linear_frame(slot), parent).rotation, []
    for name, axis, (low, high), at in zip("xyz", _AXES, travel_ranges(slot), travel(slot, ragdoll.poses), strict=True):
        if low < high:
            found.append(Freedom(f"travel_{name}", "slide", g.rotate(frame, axis), (low - at, high - at)))
    if (wanted := allowed(slot.angular)).ranges == (FREE,) * 3:  # A ball's one limit could not tell swing from twist.
        losses.limits[slot.name] = "ball", Fit(wanted, 0.0, 0.0)
        return [*found, Freedom("ball", "ball", g.X, FREE)]
    fit, frame = _fit(wanted, rest), parent.frame_outward(slot.rotation_b)
    region, count = fit.region, len(fit.region.open_axes)
    losses.limits[slot.name] = f"{count} hinges" if count > 1 else "hinge" if count else "locked", fit
    angles = region.angles(rest)
    for index in region.order:
        if index in region.open_axes:
            low, high = np.degrees(region.ranges[index] - angles[index]).tolist()
            found.append(
                Freedom(_HINGE_NAMES[index], "hinge", g.rotate(frame, _AXES[index]), (low, high), _may_lock(region))
            )
        frame = g.multiply(frame, g.from_axis_angle(_AXES[index], float(angles[index])))
    return found
