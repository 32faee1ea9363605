"""Inertia that no body has, masses that no joint holds together, and drives that cannot lift their limbs."""

from collections.abc import Iterable, Iterator, Mapping
from math import ceil, floor, log, log10, pi
from statistics import median
from typing import NamedTuple

from rigsim.authoring.checks.angles import swing_reach
from rigsim.authoring.checks.finding import Finding
from rigsim.authoring.checks.location import Location
from rigsim.maths import tuples as g
from rigsim.maths.pose import Pose
from rigsim.maths.tuples import Vector
from rigsim.model.bodies.body import Body, mass_frame
from rigsim.model.characters.kinematics import rest_poses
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


class _Weight(NamedTuple):
    mass: float
    moment: Vector
    """Σ mass · position."""
    is_held: bool
    """Whether any of its bodies is static or kinematic."""

    def plus(self, other: "_Weight") -> "_Weight":
        return _Weight(self.mass + other.mass, g.add(self.moment, other.moment), self.is_held or other.is_held)


def _weight(body: Body, pose: Pose) -> _Weight:
    frame = mass_frame(body)
    return _Weight(frame.mass, g.scale(pose.point_outward(frame.center), frame.mass), not frame.mass)


class Limbs:
    """The weight that hangs from each joint, in the rest pose."""

    def __init__(self, bodies: Mapping[str, Body], joints: Mapping[str, Joint], gravity: Vector) -> None:
        self.joints, self.gravity, self.poses = joints, gravity, rest_poses(bodies)
        self.children = {name: dict[str, None]() for name in bodies}
        for joint in joints.values():
            self.children.setdefault(joint.body_b, {})[joint.body_a] = None
        self.weights = {name: _weight(body, self.poses[name]) for name, body in bodies.items()}
        self._fold_trees()

    def _fold_trees(self) -> None:
        """Add the weight of each leaf that has one parent to that parent, and so on, so that a chain is summed once."""
        parents = dict[str, list[str]]()
        for parent, children in self.children.items():
            for child in children:
                parents.setdefault(child, []).append(parent)
        leaves = [name for name, children in self.children.items() if not children]
        for leaf in leaves:
            if len(above := parents.get(leaf, [])) == 1 and (parent := above[0]) in self.weights:
                self.weights[parent] = self.weights[parent].plus(self.weights[leaf])
                del self.children[parent][leaf]
                leaves += [] if self.children[parent] else [parent]

    def _moment(self, joint: Joint) -> Vector:
        """Return Σ mass · arm about the anchor, or zero if something else holds the limb up."""
        limb, seen, total = [joint.body_a], {joint.body_a}, _Weight(0.0, g.ZERO, False)
        for name in limb:
            total = total.plus(self.weights[name])
            if name == joint.body_b or total.is_held:
                return g.ZERO
            limb += [child for child in self.children[name] if child not in seen]
            seen.update(self.children[name])
        return g.sub(total.moment, g.scale(self.poses[joint.body_a].point_outward(joint.anchor_a), total.mass))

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
