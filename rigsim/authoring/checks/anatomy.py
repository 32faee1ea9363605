"""Humanoids whose knees or elbows bend the wrong way, or whose hips coincide.

Names say which joints these are. Directions come from the figure itself, so it may face any way, or lie down.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from rigsim.authoring.checks.angles import joint_angles
from rigsim.authoring.checks.finding import Finding
from rigsim.authoring.checks.location import Location
from rigsim.maths import tuples as g
from rigsim.maths.tuples import Vector
from rigsim.model.bodies.body import mass_frame
from rigsim.model.characters.kinematics import hanging_from, rest_poses, rest_rotation
from rigsim.model.characters.rig import Rig
from rigsim.model.joints.limits import Cone

_KNEE = re.compile(r"knee|shin|calf|tibia|(?:lower|low)[\W_]?leg|leg[\W_]?lower", re.IGNORECASE)
_ELBOW = re.compile(r"elbow|radius|(?:fore|lower|low)[\W_]?arm|arm[\W_]?lower", re.IGNORECASE)
_ALONG = 0.5
"""The least cosine between a joint's axis and the one that it should bend about."""
_OVERSTRETCH = 30 * g.DEGREE
"""How far past straight a limb may go without remark."""
_FOOT, _HIPS = 0.05, 0.05
"""How far a foot must stick out to show the front, and hips be apart, as shares of the shin and of the leg."""


class _Limb(NamedTuple):
    """A leg or an arm at rest, in rig space."""

    joint: str
    """The knee or elbow."""
    socket: str
    """The hip or shoulder."""
    top: Vector
    middle: Vector
    end: Vector
    extremity: Vector
    """From the end to the centre of the foot or hand."""

    @property
    def upper(self) -> Vector:
        return g.sub(self.middle, self.top)

    @property
    def lower(self) -> Vector:
        return g.sub(self.end, self.middle)


def _direction(v: Vector, least: float = 1e-6) -> Vector:
    """Return a unit vector, or zero if this one is too short to tell."""
    return g.unit(v) if g.norm(v) > least else g.ZERO


def _mean(points: list[Vector]) -> Vector:
    x, y, z = (sum(parts) / len(points) for parts in zip(*points, strict=True))
    return x, y, z


def _centre(rig: Rig, name: str) -> Vector:
    body = rig.bodies[name]
    return g.add(body.position, g.rotate(body.rotation, mass_frame(body).center))


def _limbs(rig: Rig, words: re.Pattern[str]) -> list[_Limb]:
    """Return a limb for each joint that has such a name or child, unless it only continues another."""
    poses, hanging = rest_poses(rig.bodies), hanging_from(rig.joints)
    holders = {joint.body_a: name for name, joint in rig.joints.items()}
    anchors = {name: poses[joint.body_a].point_outward(joint.anchor_a) for name, joint in rig.joints.items()}
    named = {
        name: j for name, j in rig.joints.items() if words.search(f"{name} {j.body_a}") and j.angular.swing != "locked"
    }
    limbs = []
    for name, joint in named.items():
        if (socket := holders.get(joint.body_b)) is None or socket in named:
            continue
        middle, centre = anchors[name], _centre(rig, joint.body_a)
        end, extremity = g.add(centre, g.sub(centre, middle)), g.ZERO
        below = max(hanging.get(joint.body_a, ()), key=lambda n: g.norm(g.sub(anchors[n], middle)), default=None)
        if below is not None and g.norm(g.sub(anchors[below], middle)) > g.norm(g.sub(centre, middle)):
            end = anchors[below]
            extremity = g.sub(_mean([_centre(rig, rig.joints[n].body_a) for n in rig.limb(below)]), end)
        limbs.append(_Limb(name, socket, anchors[socket], middle, end, extremity))
    return limbs


def _leftwards(rig: Rig, limbs: list[_Limb]) -> Vector:
    """Return the direction from the right one of a pair to the left one, or zero if their names do not say."""
    for one, other in (limbs, limbs[::-1]) if len(limbs) == 2 else ():
        ours, theirs = (re.sub("left", "l", rig.joints[limb.joint].body_a.lower()) for limb in (one, other))
        if {(a, b) for a, b in zip(ours, theirs.replace("right", "r"), strict=False) if a != b} == {("l", "r")}:
            return _direction(g.add(g.sub(one.top, other.top), g.sub(one.middle, other.middle)))
    return g.ZERO


def _knee_axis(leg: _Limb) -> Vector:
    """Return the axis that bends a shin away from its toes, or zero if the foot does not show."""
    return _direction(g.cross(leg.extremity, _direction(leg.lower)), _FOOT * g.norm(leg.lower))


def _check_bend(rig: Rig, limb: _Limb, flexion: Vector, what: str, location: Location) -> Iterator[Finding]:
    """Check the ranges about the axes that lie along `flexion`, about which a positive turn should bend the limb."""
    joint = rig.joints[limb.joint]
    frame = g.multiply(rig.bodies[joint.body_b].rotation, joint.rotation_b)
    cosines = [g.dot(g.rotate(frame, axis), flexion) for axis in (g.Y, g.Z)]
    index = int(abs(cosines[1]) > abs(cosines[0]))
    sense, axis = (1 if cosines[index] > 0 else -1), g.rotate(frame, (g.Y, g.Z)[index])
    bent = g.atan2(g.dot(g.cross(limb.upper, limb.lower), axis), g.dot(limb.upper, limb.lower))
    for key in ("angular", "ragdoll_angular"):
        if (angular := getattr(joint, key)) is None:
            continue
        limit = angular.swing_limit
        bounds = (limit.y, limit.z)[index] if isinstance(limit, Cone) else None if index else limit
        if not isinstance(bounds, tuple) or abs(cosines[index]) < _ALONG:
            continue
        straight = joint_angles(angular, rest_rotation(rig, joint)).swing[index] - bent
        least, most = sorted(sense * (bound - straight) for bound in bounds)
        if -least > max(_OVERSTRETCH, most + _OVERSTRETCH / 2):
            about = straight if abs(straight) > _OVERSTRETCH / 2 else 0.0
            turned = (2 * about - bounds[1], 2 * about - bounds[0])
            if isinstance(limit, Cone):
                low, high = (min(max(bound, -180 * g.DEGREE), 180 * g.DEGREE) for bound in turned)
                wanted = angular.replace(swing_limit=limit.replace(**{"yz"[index]: (low, high)}))
            else:
                wanted = angular.replace(swing_limit=turned)
            place, value = location.at(key).change(angular, wanted)
            message = (
                f"this {what} bends {-least / g.DEGREE:.0f}deg the wrong way, and {max(0, most) / g.DEGREE:.0f}deg the "
                "right way. Reverse its range, or its hinge axis."
            )
            yield place.finding("wrong-bend", message, -least / g.DEGREE, "deg", value)


def _check_sideways(rig: Rig, leg: _Limb, axes: list[Vector], location: Location) -> Iterator[Finding]:
    """Find a knee whose hinge is far from every axis that it might be meant to bend about."""
    joint = rig.joints[leg.joint]
    hinge = g.rotate(g.multiply(rig.bodies[joint.body_b].rotation, joint.rotation_b), g.Y)
    if joint.angular.swing == "limited_hinge" and (cosine := max(abs(g.dot(hinge, axis)) for axis in axes)) < _ALONG:
        angle = g.atan2((1 - cosine * cosine) ** 0.5, cosine) / g.DEGREE
        message = f"this knee bends sideways: its hinge is {angle:.0f}deg from the line across the leg. Turn the hinge."
        yield _unmended(location.finding("wrong-bend", message, angle, "deg", None))


def _unmended(finding: Finding) -> Finding:
    return replace(finding, suggested_key=())


def _check_hips(legs: list[_Limb], location: Location) -> Iterator[Finding]:
    one, other = legs
    gap, length = g.norm(g.sub(one.top, other.top)), g.norm(one.upper) + g.norm(one.lower)
    if gap < _HIPS * length:
        message = (
            f"{one.socket} and {other.socket} are {1000 * gap:.0f} mm apart, on legs of {length:.2g} m. Move each to "
            "the top of its thigh, or if the rig was imported, name the thighs with `--bones`."
        )
        yield _unmended(location.at("joints", one.socket).finding("hips-coincide", message, gap, "m", None))


def check_anatomy(rig: Rig, location: Location) -> Iterator[Finding]:
    """Check a rig that has two legs under a trunk, with arms or a head on top."""
    legs, arms = _limbs(rig, _KNEE), _limbs(rig, _ELBOW)
    tops = [arm.top for arm in arms] or [_centre(rig, name) for name in rig.bodies if name.lower() == "head"]
    if len(legs) != 2 or not 0 < len(tops) <= 2:
        return
    hips = _mean([leg.top for leg in legs])
    up = _direction(g.sub(_mean(tops), hips))
    if g.dot(up, _direction(g.sub(hips, _mean([leg.end for leg in legs])))) < _ALONG:
        return  # It goes on all fours.
    yield from _check_hips(legs, location)
    by_names = _direction(g.add(_leftwards(rig, legs), _leftwards(rig, arms)))
    left = _direction(g.add(*map(_knee_axis, legs)), _ALONG)
    left = by_names if left == g.ZERO else left
    for leg in legs:
        if axes := [axis for axis in (_knee_axis(leg), left, by_names) if axis != g.ZERO]:
            yield from _check_bend(rig, leg, axes[0], "knee", location.at("joints", leg.joint))
            yield from _check_sideways(rig, leg, axes, location.at("joints", leg.joint))
    for arm in arms:
        if g.dot(_direction(arm.upper), up) < _ALONG:  # The elbow of a raised arm may well bend backwards.
            flexion = g.cross(_direction(arm.upper), _direction(g.cross(left, up)))
            yield from _check_bend(rig, arm, flexion, "elbow", location.at("joints", arm.joint))
