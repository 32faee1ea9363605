"""A joint's motion in a clip, against its limits, and limits that admit it."""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil, inf, pi, tau
from typing import NamedTuple

import numpy as np

from rigsim.authoring.checks.angles import beyond, including, joint_angles, widened
from rigsim.documents.bounds import ANGLE
from rigsim.documents.faults import suggestion
from rigsim.documents.values import Range
from rigsim.errors import DefinitionError, Problem
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array
from rigsim.maths.tuples import DEGREE
from rigsim.model import Angular, Clip, Cone, Rig
from rigsim.model.characters.kinematics import rest_rotation
from rigsim.world import pack_clip

SLACK = 0.5 * DEGREE
"""How far past a limit still counts as inside it."""
_STEP = 3 * DEGREE  # the most that a joint turns between two samples
_MARGIN = 5 * DEGREE
_SPEED_MARGIN = 1.1
_SHUT = (0.0, 0.0)


class Course(NamedTuple):
    """One joint through a clip, sampled at every key and between those that are far apart."""

    keys: Array
    """For each sample, the key at or before it."""
    times: Array
    rotations: Array
    spins: Array

    def speeds(self) -> dict[str, Array]:
        axes = r.rotate(self.rotations, r.X)
        return {"swing": r.length(r.without(self.spins, axes))[:, 0], "twist": abs(r.dot(self.spins, axes))[:, 0]}


def courses(rig: Rig, clip: Clip) -> dict[str, Course]:
    """Return the course of each joint that a clip gives, as its drive would be told it."""
    file = clip.source.file if clip.source else None
    if unknown := [name for name in clip.joint_names if name not in rig.joints]:
        problems = (Problem(f"the rig has no such joint. {suggestion(n, rig.joints)}", n, file) for n in unknown)
        raise DefinitionError(problems)
    tracks, times, found = pack_clip(clip, rig).tracks, np.array([key.time for key in clip.keys]), {}
    spans = np.diff(times, append=times[-1])
    for column, name in enumerate(rig.joints):
        if name in clip.joint_names:
            starts, spins = (tracks[key][:, column].astype(float) for key in ("rotation", "spin"))
            counts = np.maximum(np.ceil(r.length(spins)[:, 0] * spans / _STEP), 1).astype(int)
            keys = np.repeat(np.arange(len(times)), counts)
            since = (np.arange(len(keys)) - np.searchsorted(keys, keys)) * (spans / counts)[keys]
            turned = r.about(r.unit(spins[keys]), r.length(spins[keys]) * since[:, None])
            found[name] = Course(keys, times[keys] + since, r.unit(r.multiply(turned, starts[keys])), spins[keys])
    return found


class Angles(NamedTuple):
    """In radians, with whole turns counted as a running joint counts them."""

    y: Array
    z: Array
    twist: Array
    excesses: dict[str, Array]


def _unwrapped(angles: Array) -> Array:
    return np.asarray(angles - tau * np.cumsum(np.rint(np.diff(angles, prepend=angles[0]) / tau)))


def angles_of(angular: Angular, course: Course) -> Angles:
    measured = [joint_angles(angular, rotation) for rotation in course.rotations.tolist()]
    y, z, twist, swung, twisted, side = np.array([(*found.swing, *found[1:]) for found in measured]).T
    if angular.swing in ("cone", "free"):
        swung, side = np.maximum(swung, side), 0 * side
    elif isinstance(bounds := angular.swing_limit, tuple):
        y = _unwrapped(y)
        swung = np.array([abs(beyond(angle, bounds)) for angle in y.tolist()])
    if (bounds := angular.twist_limit) and (abs(np.diff(twist)) > pi).any():
        twist = _unwrapped(twist)
        twisted = np.array([abs(beyond(angle, bounds)) for angle in twist.tolist()])
    return Angles(y, z, twist, {"swing": swung, "hinge": side, "twist": twisted})


def _spanning(bounds: Range, angles: Array, margin: float, most: float) -> Range:
    low, high = including(including(bounds, float(angles.min()) - margin), float(angles.max()) + margin)
    return max(low, -most), min(high, most)


def _swing_admitting(angular: Angular, course: Course, margin: float) -> Angular:
    angles, limit = angles_of(angular, course), angular.swing_limit
    if angles.excesses["hinge"].max() > SLACK:
        own = limit if isinstance(limit, tuple) else (-pi, pi) if angular.swing == "hinge" else _SHUT
        limit = Cone(y=_spanning(_SHUT, np.array(own), 0, pi), z=_SHUT)
        angular = angular.replace(swing="cone", swing_limit=limit)
        angles = angles_of(angular, course)
    if angles.excesses["swing"].max() <= SLACK:
        return angular
    if angular.swing != "cone":
        own = limit if isinstance(limit, tuple) else _SHUT
        return angular.replace(swing="limited_hinge", swing_limit=_spanning(own, angles.y, margin, ANGLE))
    if isinstance(limit, Cone):
        cone = Cone(y=_spanning(limit.y, angles.y, margin, pi), z=_spanning(limit.z, angles.z, margin, pi))
        angular = angular.replace(swing_limit=cone)
    swinging = angular.replace(twist="free", twist_limit=None)
    for sample in np.argsort(-angles_of(swinging, course).excesses["swing"], kind="stable"):
        swinging = widened(swinging, course.rotations[sample].tolist(), SLACK / 2)
    return angular.replace(swing_limit=swinging.swing_limit)


def _twist_admitting(angular: Angular, course: Course, margin: float) -> Angular:
    if (angles := angles_of(angular, course)).excesses["twist"].max() <= SLACK:
        return angular
    low, high = _spanning(angular.twist_limit or _SHUT, _unwrapped(angles.twist), margin, inf)
    fits = -pi <= low and high <= pi
    return angular.replace(twist="limited" if fits else "free", twist_limit=(low, high) if fits else None)


def admitting(angular: Angular, every: Sequence[Course], margin: float = 0.0) -> Angular:
    """Return a block with whichever limits some courses pass opened, by `margin` more than they need."""
    for _ in range(2):  # If a later course makes a hinge a cone, the earlier ones are measured again.
        for course in every:
            angular = _swing_admitting(angular, course, margin)
    for course in every:
        angular = _twist_admitting(angular, course, margin)
    for kind, speeds in (entry for course in every for entry in course.speeds().items()):
        if too_fast(angular, kind, speeds).any():
            angular = angular.replace(**{f"{kind}_speed_limit": ceil(_SPEED_MARGIN * speeds.max())})
    return angular


def too_fast(angular: Angular, kind: str, speeds: Array) -> Array:
    """Return where a `swing` or `twist` that is not locked passes its speed limit."""
    is_open = getattr(angular, kind) != "locked"
    return np.asarray((speeds > getattr(angular, f"{kind}_speed_limit") * 1.0001 + 1e-4) & is_open)


def _shut(angular: Angular) -> Angular:
    """Return a block of the same kinds, whose ranges are only the margin."""
    narrow = (-_MARGIN, _MARGIN)
    swing = {"cone": Cone(y=narrow, z=narrow), "limited_hinge": narrow}.get(angular.swing)
    return angular.replace(swing_limit=swing, twist_limit=angular.twist_limit and narrow)


def fit_limits(rig: Rig, clips: Sequence[Clip]) -> tuple[Rig, list[str]]:
    """Return the rig with ranges taken from motion, and notes on what changed.

    A joint that the clips move gets, for `normal` mode, the range that they and the rest pose cover, with a margin.
    A range of its own for `ragdoll` mode is anatomy, and stays. Any other is opened as far as the clips need.
    """
    every, joints, coned = [courses(rig, clip) for clip in clips], {}, []
    for name, joint in rig.joints.items():
        rest = np.array([rest_rotation(rig, joint)])
        own = [found[name] for found in every if name in found]
        if not any(r.angle(r.multiply(course.rotations, r.inverse(rest))).max() > DEGREE for course in own):
            continue
        own.append(Course(np.zeros(1, int), np.zeros(1), rest, np.zeros((1, 3))))
        normal = admitting(_shut(joint.angular), own, _MARGIN)
        ragdoll = joint.ragdoll_angular or admitting(joint.angular, own, _MARGIN)
        if normal.swing == "cone" and joint.angular.swing != "cone":
            coned.append(name)
        joints[name] = joint.replace(angular=normal, ragdoll_angular=ragdoll)
    is_anatomical = all(rig.joints[name].ragdoll_angular for name in joints)
    notes = [
        f"Fitted the ranges of {len(joints)} of {len(rig.joints)} joints to the motion, with {_MARGIN / DEGREE:g}deg "
        "to spare. "
        + ("Ragdoll mode keeps its own." if is_anatomical else "In ragdoll mode, ranges were only widened.")
    ]
    if coned:
        notes.append(f"The motion leaves the axes of these hinges, so they became cones: {', '.join(coned)}.")
    return rig.replace(joints={**rig.joints, **joints}), notes
