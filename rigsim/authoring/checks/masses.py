"""Inertia that no body has, masses that no joint holds together, and drives that cannot lift their limbs."""

from collections.abc import Iterable, Iterator, Mapping
from math import ceil, floor, log, log10, pi
from statistics import median

from rigsim.authoring.checks.angles import swing_reach
from rigsim.authoring.checks.finding import Finding
from rigsim.authoring.checks.location import Location
from rigsim.maths import tuples as g
from rigsim.maths.tuples import Vector
from rigsim.model.bodies.body import Body, mass_frame
from rigsim.model.characters.kinematics import hanging_from, rest_poses
from rigsim.model.joints.general import Joint

_ROUNDING = 1.01  # A flat plate is on the bound, and its moments may have been typed to three figures.
_RATIO, _GOOD_RATIO = 100.000001, 20
_SAG = 30 * g.DEGREE
_MARGIN = 2


def check_inertia(body: Body, location: Location) -> Iterator[Finding]:
    if body.inertia is not None:
        least, middle, most = sorted(body.inertia)
        if most > _ROUNDING * (least + middle):
            message = f"no moment can be above the sum of the other two, but {most:g} is above {least + middle:g}."
            possible = [min(moment, least + middle) for moment in body.inertia]
            yield location.at("inertia").finding(
                "impossible-inertia", message, most - least - middle, "kg·m²", possible
            )


def mass_fix(body: Body, location: Location, mass: float) -> tuple[Location, float]:
    """Return the key that gives a body another mass, and its value."""
    if body.density is not None:
        return location.at("density"), float(f"{body.density * mass / mass_frame(body).mass:.3g}")
    return location.at("mass"), float(f"{mass:.3g}")


def check_ratios(
    bodies: Mapping[str, Body], joined: Iterable[tuple[str, ...]], location: Location
) -> Iterator[Finding]:
    """Of two jointed bodies with very different masses, blame the less usual one."""
    masses = {name: mass_frame(body).mass for name, body in bodies.items() if body.motion == "dynamic"}
    pairs = [sorted(ends, key=masses.__getitem__) for ends in joined if len(ends) == 2 and masses.keys() >= set(ends)]
    usual = median(map(log, masses.values())) if masses else 0.0
    for light, heavy in sorted(pairs, key=lambda pair: masses[pair[0]] / masses[pair[1]]):
        if (ratio := masses[heavy] / masses[light]) > _RATIO:
            too_heavy = log(masses[heavy]) - usual > usual - log(masses[light]) + 1e-9
            name, mass = (heavy, masses[light] * _GOOD_RATIO) if too_heavy else (light, masses[heavy] / _GOOD_RATIO)
            place, value = mass_fix(bodies[name], location.at("bodies", name), mass)
            message = (
                f"{heavy} ({masses[heavy]:.3g} kg) is {ratio:,.0f} times as heavy as {light} ({masses[light]:.3g} kg), "
                "so their joint will stretch under load."
            )
            yield place.finding("mass-ratio", message, ratio, "times", value)


def _rounded_up(value: float) -> float:
    """Round up to two figures."""
    step = 10.0 ** (floor(log10(value)) - 1)
    return ceil(value / step) * step


class Limbs:
    """The weight that hangs from each joint, in the rest pose."""

    def __init__(self, bodies: Mapping[str, Body], joints: Mapping[str, Joint], gravity: Vector) -> None:
        self.joints, self.gravity, self.poses = joints, gravity, rest_poses(bodies)
        self.hanging = hanging_from(joints)
        self.frames = {name: mass_frame(body) for name, body in bodies.items()}

    def _moment(self, joint: Joint) -> Vector:
        """Return Σ mass · arm about the anchor, or zero if something else holds the limb up."""
        anchor, moment = self.poses[joint.body_a].point_outward(joint.anchor_a), g.ZERO
        limb, seen = [joint.body_a], {joint.body_a}
        for name in limb:
            if name == joint.body_b or not (frame := self.frames[name]).mass:
                return g.ZERO
            moment = g.add(moment, g.scale(g.sub(self.poses[name].point_outward(frame.center), anchor), frame.mass))
            children = {self.joints[held].body_a: None for held in self.hanging.get(name, ())}
            limb += [child for child in children if child not in seen]
            seen.update(children)
        return moment

    def load(self, joint: Joint) -> float:
        """Return the most torque that gravity puts on a joint's drive as that joint alone moves."""
        moment, angular = self._moment(joint), joint.angular
        if angular.swing in ("cone", "free"):
            tilt = g.atan2(g.norm(g.cross(moment, self.gravity)), abs(g.dot(moment, self.gravity)))
            return g.norm(moment) * g.norm(self.gravity) * g.sin(min(tilt + swing_reach(angular), pi / 2))
        if angular.swing == angular.twist == "locked":
            return 0.0
        frame = self.poses[joint.body_a].frame_outward(joint.rotation_a)
        axis = g.rotate(frame, g.X if angular.swing == "locked" else g.Y)
        return g.norm(g.cross(moment, axis)) * g.norm(g.cross(self.gravity, axis))

    def check(self, joints: Mapping[str, Joint], locations: Mapping[str, Location]) -> Iterator[Finding]:
        """Find the weak drives among some joints, the most loaded first. A drive with no stiffness is a damper."""
        drives = {name: j.drive for name, j in joints.items() if j.enabled and j.drive and j.drive.stiffness}
        loads = {name: self.load(joints[name]) for name in drives}
        for name in sorted(drives, key=lambda name: -loads[name]):
            drive, load, location = drives[name], loads[name], locations[name].at("drive")
            needs = f"holding out {joints[name].body_a} and what hangs from it takes {load:.3g} N·m"
            left = round(load - joints[name].angular.friction, 9)
            if drive.max_torque is not None and drive.max_torque < left:
                message, value = f"{needs}, but the cap is {drive.max_torque:g}.", _rounded_up(_MARGIN * load)
                yield location.at("max_torque").finding("weak-drive", message, load, "N·m", value)
            if drive.stiffness * _SAG < left:
                message = f"{needs}, but 30deg from its target the drive gives {drive.stiffness * _SAG:.3g}."
                value = _rounded_up(load / (5 * g.DEGREE))
                yield location.at("stiffness").finding("weak-drive", message, load, "N·m", value)
