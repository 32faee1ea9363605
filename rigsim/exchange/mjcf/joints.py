"""All of MuJoCo's joints on one body as one joint of a rig.

One hinge is a hinge. Two are a hinge and a twist, which is exact if they cross at a right angle.
Three are a lopsided cone and a twist, which reach each hinge's limits while the other two are at rest.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from math import inf, pi, tau
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from rigsim.documents.bounds import ANGLE
from rigsim.documents.values import Range
from rigsim.exchange.mjcf.actuators import actuation
from rigsim.exchange.mjcf.model import BALL, FREE, HINGE, PARALLEL, SLIDE, Notes, figures, label, vector
from rigsim.maths import tuples as g
from rigsim.maths.pose import Pose
from rigsim.maths.tuples import Vector
from rigsim.model import Angular, Cone, Drive, Joint, Linear
from rigsim.model.joints.general import shorthand_frame

_SQUARE = 0.01  # a cosine
_OPEN = (-inf, inf)
_LIMP = 0.001  # rad: a servo's stiffness times this is the friction left in its joint


class Freedom(NamedTuple):
    """One of MuJoCo's joints, in rig space, with its range measured from the rest pose."""

    name: str
    kind: int
    anchor: Vector
    axis: Vector
    bounds: Range
    stiffness: float
    damping: float
    friction: float
    servo_stiffness: float
    servo_damping: float
    max_torque: float

    def as_servo(self) -> Freedom:
        """Return it with its spring, and that spring's damping, read as a controller's gains."""
        gains = self.servo_stiffness + self.stiffness, self.servo_damping + self.damping
        return self._replace(stiffness=0.0, damping=0.0, servo_stiffness=gains[0], servo_damping=gains[1])

    def along(self, axis: Vector) -> Range:
        """Return its range about an axis that may point the other way."""
        low, high = self.bounds
        return (low, high) if g.dot(axis, self.axis) > 0 else (0.0 - high, 0.0 - low)


def is_loose(model: Any, body: int) -> bool:
    """Whether a body that hangs from the world roams: by a free joint, or a planar model's slides."""
    own = model.jnt_bodyid == body
    kinds = model.jnt_type[own]
    return FREE in kinds or bool(np.count_nonzero((kinds == SLIDE) & (model.jnt_limited[own] == 0)) > 1)


def freedoms_of(model: Any, data: Any, body: int, actuators: Mapping[int, list[int]], notes: Notes) -> list[Freedom]:
    found = []
    for joint in np.flatnonzero(model.jnt_bodyid == body).tolist():
        name, kind, dof = label(model, "joint", joint), int(model.jnt_type[joint]), model.jnt_dofadr[joint]
        place, own = model.jnt_qposadr[joint], actuators.get(joint, [])
        rest = float(model.qpos0[place]) if kind in (SLIDE, HINGE) else 0.0
        low, high = (model.jnt_range[joint] - rest).tolist() if model.jnt_limited[joint] else _OPEN
        spring, damping, friction = model.jnt_stiffness[joint], model.dof_damping[dof], model.dof_frictionloss[dof]
        if rest:
            notes.add("Angles and travel count from the rest pose, not from `ref`", name)
        if kind == SLIDE:
            if spring or damping or friction or own:
                notes.add("Dropped the springs, damping, friction, motors and other actuators of slides", name)
            spring, own = 0.0, []
        if spring and model.qpos_spring[place] != model.qpos0[place]:
            notes.add("Dropped `springref`, as drives pull to the pose that they are given", name)
        if spring < 0 or damping < 0:
            notes.add("Dropped negative stiffness or damping", name)
        servo = actuation(model, joint, own, notes)
        passive = max(float(spring), 0.0), max(float(damping), 0.0) + servo.drag, float(friction)
        where = vector(data.xanchor[joint]), vector(data.xaxis[joint])
        found.append(Freedom(model.joint(joint).name, kind, *where, (low, high), *passive, *servo[:3]))
    return found


def joint_name(freedoms: Sequence[Freedom], body: str) -> str:
    """Return what the names have in common: hip_x_left and hip_y_left make hip_left."""
    if len(freedoms) < 2:
        return (freedoms[0].name or f"{body}_joint") if freedoms else f"{body}_weld"
    words = [re.split(r"[_\s]+", freedom.name) for freedom in freedoms]
    stems = [[word if all(word in others for others in words) else word[:-1] for word in own] for own in words]
    common = [stem for stem in stems[0] if stem and all(stem in others for others in stems)]
    return "_".join(common) if set(common) - {"left", "right", "l", "r", "L", "R"} else f"{body}_joint"


def _independent(freedoms: Sequence[Freedom], name: str, notes: Notes) -> list[Freedom]:
    """Return up to three that span different directions. Parallel ones add their ranges."""
    kept: list[Freedom] = []
    for freedom in freedoms:
        twins = [index for index, other in enumerate(kept) if abs(g.dot(other.axis, freedom.axis)) > PARALLEL]
        if twins:
            twin, (low, high) = kept[twins[0]], freedom.along(kept[twins[0]].axis)
            kept[twins[0]] = twin._replace(bounds=(twin.bounds[0] + low, twin.bounds[1] + high))
            notes.add("Added up the ranges of parallel axes", name)
        elif len(kept) < 2 or (len(kept) == 2 and abs(g.dot(g.cross(kept[0].axis, kept[1].axis), freedom.axis)) > 0.1):
            kept.append(freedom)
        else:
            notes.add("Dropped an axis that the others already span", name)
    if any(abs(g.dot(a.axis, b.axis)) > _SQUARE for index, a in enumerate(kept) for b in kept[:index]):
        notes.add("Set skew axes at right angles", name)
    return kept


def _across(axis: Vector, wanted: Vector) -> Vector:
    """Return the unit vector at a right angle to an axis that is nearest to a wanted direction."""
    tries = (g.cross(g.cross(axis, direction), axis) for direction in (wanted, g.X, g.Y))
    return g.unit(next(found for found in tries if g.norm(found) > 1e-4))


def _within_half_turn(bounds: Range, name: str, notes: Notes) -> Range:
    if max(map(abs, bounds)) > pi + 1e-3 and bounds != _OPEN:
        notes.add("Cut a range back to ±180°", name)
    low, high = (min(max(bound, -pi), pi) for bound in bounds)
    return low, high


def _twist(bounds: Range, name: str, notes: Notes) -> dict[str, Any]:
    if bounds[1] - bounds[0] > tau - 1e-3:
        if bounds != _OPEN:
            notes.add("Freed a twist of a whole turn or more", name)
        return {"twist": "free"}
    return {"twist": "limited", "twist_limit": _within_half_turn(bounds, name, notes)}


def _turning(
    turning: Sequence[Freedom], limb: Vector, name: str, notes: Notes
) -> tuple[Vector, Vector, dict[str, Any]]:
    """Return the twist axis, the hinge axis and the angular keys."""
    if balls := [freedom for freedom in turning if freedom.kind == BALL]:
        if len(turning) > 1:
            notes.add("Dropped the other turning joints of a body that has a ball joint", name)
        twist, reach = g.unit(limb) if g.norm(limb) > 1e-6 else g.X, balls[0].bounds[1]
        if reach >= pi:
            return twist, _across(twist, g.Y), {"swing": "free", "twist": "free"}
        notes.add("A ball joint's one limit now bounds swing and twist separately", name)
        keys = {"swing": "cone", "swing_limit": reach, **_twist((-reach, reach), name, notes)}
        return twist, _across(twist, g.Y), keys
    hinges = _independent(turning, name, notes)
    if len(hinges) < 3:
        first = hinges[0]
        keys = {"swing": "hinge"}
        if max(map(abs, first.bounds)) <= ANGLE:
            keys = {"swing": "limited_hinge", "swing_limit": first.bounds}
        twist = _across(first.axis, hinges[1].axis if hinges[1:] else limb)
        return twist, first.axis, keys | (_twist(hinges[1].bounds, name, notes) if hinges[1:] else {})
    notes.add("Three hinges became a cone and a twist, which cannot reach two swing limits at once", name)
    about = max(reversed(hinges), key=lambda hinge: (hinge.name.endswith("_twist"), abs(g.dot(hinge.axis, limb))))
    wide, narrow = sorted((h for h in hinges if h is not about), key=lambda hinge: hinge.bounds[0] - hinge.bounds[1])
    twist = about.axis if g.dot(about.axis, limb) >= 0 else g.scale(about.axis, -1)
    hinge = _across(twist, wide.axis)
    y, z = wide.bounds, narrow.along(g.cross(twist, hinge))
    keys = {"swing": "free"}
    if min(y[1] - y[0], z[1] - z[0]) < tau - 1e-3:
        cone = Cone(y=_within_half_turn(y, name, notes), z=_within_half_turn(z, name, notes))
        keys = {"swing": "cone", "swing_limit": cone}
    return twist, hinge, keys | _twist(about.along(twist), name, notes)


def _sliding(slides: Sequence[Freedom], parent: Pose, name: str, notes: Notes) -> dict[str, Any]:
    slides = _independent(slides, name, notes)
    x = slides[0].axis
    y = _across(x, slides[1].axis if slides[1:] else g.Y)
    ranges = (slide.along(axis) for slide, axis in zip(slides, (x, y, g.cross(x, y)), strict=False))
    travel = {key: "free" if bounds == _OPEN else bounds for key, bounds in zip("xyz", ranges, strict=False)}
    return {"linear": Linear(**travel), "linear_rotation_b": parent.frame_inward(shorthand_frame(x, y) or g.IDENTITY)}


def _gains(turning: Sequence[Freedom], ranges: dict[str, Any], name: str, notes: Notes) -> dict[str, Any]:
    """Return the joint's angular blocks and its drive."""
    rows = [(f.damping, f.friction, f.stiffness + f.servo_stiffness, f.servo_damping, f.max_torque) for f in turning]
    if len(set(rows)) > 1:
        notes.add("Averaged the gains of stacked hinges", name)
    passive, friction, stiffness, damping, cap = (figures(max(fmean(own), 0.0)) for own in zip(*rows, strict=True))
    if any(freedom.stiffness for freedom in turning):
        notes.add("Passive springs became drives for `normal` mode, which `rigsim check` may find weak", name)
    drive = Drive(stiffness=stiffness, damping=damping, max_torque=cap if cap < inf else None)
    keys = {
        "angular": Angular(**ranges, damping=passive, friction=friction),
        "drive": None if drive == Drive() else drive,
    }
    if stiffness and not passive and not friction:
        notes.add("Added a little friction to `ragdoll_angular`, so that a limp fall comes to rest", name)
        keys["ragdoll_angular"] = Angular(**ranges, friction=figures(_LIMP * stiffness))
    return keys


def make_joint(
    freedoms: Sequence[Freedom], name: str, ends: tuple[str, str], parent: Pose, center: Vector, notes: Notes
) -> Joint:
    """Return the joint of a child whose centre of mass is at `center`. With no freedoms, it is locked there."""
    turning, slides = [f for f in freedoms if f.kind != SLIDE], [f for f in freedoms if f.kind == SLIDE]
    anchors = [freedom.anchor for freedom in turning] or [center]
    anchor = vector(fmean(parts) for parts in zip(*anchors, strict=True))
    keys: dict[str, Any] = {"twist_axis": g.X, "hinge_axis": g.Y}  # With no axes, it would hold the bodies parallel.
    keys |= _sliding(slides, parent, name, notes) if slides else {}
    if (spread := max(g.norm(g.sub(other, anchor)) for other in anchors)) > 1e-6:
        notes.add("Moved the anchors of stacked hinges to their middle", f"{name} ({1000 * spread:.3g} mm)")
    if slides and turning and freedoms[len(slides) - 1].kind != SLIDE:
        notes.add("A slide that follows a hinge no longer turns with it", name)
    if turning:
        twist, hinge, ranges = _turning(turning, g.sub(center, anchor), name, notes)
        keys |= {"twist_axis": vector(twist), "hinge_axis": vector(hinge), **_gains(turning, ranges, name, notes)}
    return Joint(body_a=ends[0], body_b=ends[1], anchor=anchor, **keys)
