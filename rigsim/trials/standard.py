"""The standard trials: scenes that any sound rig should get through, scaled to its size and mass."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from math import ceil, sqrt
from typing import Any, NamedTuple

from rigsim.maths import tuples as g
from rigsim.maths.pose import Pose
from rigsim.maths.tuples import DEGREE, Quaternion, Vector
from rigsim.model import WORLD, Body, Box, Character, Cue, Expectation, Pivot, Rig, Scene, Tolerance, mass_frame
from rigsim.model.bodies.reach import reaches
from rigsim.model.characters.overrides import angular_in
from rigsim.model.characters.posture import REST
from rigsim.trials.preparation import figure_of, prepared

NAME = "rig"
"""Of the character in each scene."""
_RATE, _GRAVITY, _HUMAN = 60, 9.81, 1.8
_STEPS = 8
_HANGING_SUBSTEPS = 64
"""A rig that needs more merely to bear its own weight has a body that is far too light."""


class Trial(NamedTuple):
    name: str
    scene: Scene | None
    """None if it cannot apply."""
    note: str = ""
    """Why not, or what was left out."""


def _tidy(number: float) -> float:
    return float(f"{number:.2g}")


class _Subject:
    """A rig, and the scales that it sets."""

    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        frames = {name: mass_frame(body) for name, body in rig.bodies.items() if body.motion == "dynamic"}
        self.masses = {name: frame.mass for name, frame in frames.items()}
        self.centres = {
            name: Pose(rig.bodies[name].position, rig.bodies[name].rotation).point_outward(frame.center)
            for name, frame in frames.items()
        }
        self.mass, moment = 0.0, g.ZERO
        for name, mass in self.masses.items():
            self.mass, moment = self.mass + mass, g.add(moment, g.scale(self.centres[name], mass))
        self.centre = g.scale(moment, 1 / (self.mass or 1))
        self.size = max(*(self.reach(axis) + self.reach(g.scale(axis, -1)) for axis in (g.X, g.Y, g.Z)), 0.01)
        self.pace = sqrt(self.size / _HUMAN)
        """How its times and speeds compare with a human's."""
        self.is_fixed = len(frames) < len(rig.bodies)
        wheels = (angular_in(joint, "ragdoll").swing == "hinge" for joint in rig.joints.values())
        self.rolls = not self.is_fixed and (not rig.joints or any(wheels))

    def reach(self, direction: Vector) -> float:
        """Return how far it extends from its origin along a unit vector."""
        surfaces = [reach for body in self.rig.bodies.values() for reach in reaches(body, direction)]
        return max(surfaces or [g.dot(body.position, direction) for body in self.rig.bodies.values()])

    def frames(self, seconds: float) -> int:
        return ceil(_RATE * seconds * max(self.pace, 1))

    def above(self, height: float, rotation: Quaternion = g.IDENTITY, **keys: Any) -> Character:
        """Return it with its centre over the origin, and its lowest point at a height."""
        x, y, _ = g.rotate(rotation, self.centre)
        depth = self.reach(g.rotate(g.conjugate(rotation), (0.0, 0.0, -1.0)))
        return Character(rig=self.rig, position=(-x, -y, height + depth), rotation=rotation, **keys)

    def length(self, metres: float) -> float:
        """Scale a human's error. In a substep, errors grow with speed; a large rig is allowed them in proportion."""
        return _tidy(metres * self.pace * max(self.pace, 1))

    def angle(self, degrees: float) -> float:
        return round(degrees / min(self.pace, 1)) * DEGREE

    def scene(self, **keys: Any) -> Scene:
        """A small rig gets a tolerance in proportion."""
        usual = Tolerance()
        return Scene(tolerance=usual.replace(gap=min(usual.gap, _tidy(usual.gap * self.size / _HUMAN))), **keys)

    def joints_hold(self, gap: float, excess: float, **keys: Any) -> Iterator[Expectation]:
        if self.rig.joints:
            yield Expectation(measure="joint_gap", max=self.length(gap), **keys)
            yield Expectation(measure="limit_excess", max=self.angle(excess), **keys)

    def meets_tolerance(self) -> Iterator[Expectation]:
        if self.rig.joints:
            yield Expectation(measure="misses", max=0)

    def gains_no_energy(self) -> Expectation:
        return Expectation(
            measure="energy_gained", max=_tidy(0.15 * self.mass * _GRAVITY * self.size / min(self.pace, 1))
        )

    def falling(self, name: str, character: Character, *more: Expectation, **keys: Any) -> Trial:
        """Return a trial in which it hits something, holds together, and comes to rest."""
        expect = [
            *self.joints_hold(0.03, 20),
            *self.meets_tolerance(),
            Expectation(measure="penetration", statistic="p99", max=self.length(0.01)),
            *more,
        ]
        if not self.rolls:
            expect.append(Expectation(measure="settle_time", max=self.frames(8) / _RATE))
        scene = self.scene(
            ground=not self.is_fixed, frames=self.frames(10), characters={NAME: character}, expect=expect, **keys
        )
        return Trial(name, scene, "it may roll for ever, so settling is not checked" * self.rolls)


def _drop(subject: _Subject) -> Iterator[Trial]:
    character = subject.above(0.5 * subject.size, g.from_axis_angle(g.unit((1.0, 2.0, 0.0)), 25 * DEGREE))
    at_rest = subject.joints_hold(0.002, 2, statistic="final")
    yield subject.falling("drop", character, *at_rest, subject.gains_no_energy())


def _stairs(subject: _Subject) -> Iterator[Trial]:
    rise, tread = 0.1 * subject.size, 0.15 * subject.size
    landing = -subject.size
    edges = [landing, *(tread * step for step in range(_STEPS))]
    steps = [
        Box(size=(end - start, 4 * subject.size, rise * count), center=((start + end) / 2, 0, rise * count / 2))
        for start, end, count in zip(edges, edges[1:], range(_STEPS, 0, -1), strict=False)
    ]
    lean = g.from_axis_angle(g.unit((0.3, 1.0, 0.0)), 30 * DEGREE)
    character = subject.above(rise * (_STEPS + 0.2), lean, velocity=(1.5 * subject.pace, 0, 0))
    stairs = Body(motion="static", shapes=steps)
    yield subject.falling("stairs", character, subject.gains_no_energy(), bodies={"stairs": stairs})


def _shove(subject: _Subject) -> Iterator[Trial]:
    """It goes limp once it is down, as nothing would stop a stiff body from rocking like a log."""
    masses = subject.masses
    target = max(masses, key=lambda name: masses[name] * (subject.centres[name][2] + subject.reach((0.0, 0.0, -1.0))))
    impulse = subject.pace * min(1.2 * subject.mass, 8 * masses[target])
    cue = Cue(frame=10, body=f"{NAME}.{target}", impulse=(-0.8 * impulse, 0.6 * impulse, 0))
    limp = Cue(frame=subject.frames(2), character=NAME, mode="ragdoll")
    yield subject.falling("shove", subject.above(0, mode="normal"), timeline=[cue, limp])


def _hang(subject: _Subject) -> Iterator[Trial]:
    figure, children = figure_of(subject.rig), {joint.body_a for joint in subject.rig.joints.values()}
    depths = {min(figure, key=children.__contains__): 0}
    for _ in subject.rig.joints:
        known = len(depths)
        for joint in subject.rig.joints.values():
            if joint.body_b in depths:
                depths.setdefault(joint.body_a, depths[joint.body_b] + 1)
        if len(depths) == known:
            break
    limb = max(depths, key=depths.__getitem__)
    arm = g.sub(subject.centres[limb], subject.centre)
    turn = g.between(g.unit(arm), g.Z, g.X) if g.norm(arm) > 1e-6 else g.IDENTITY
    grip = Pivot(body_a=f"{NAME}.{limb}", body_b=WORLD, anchor=g.rotate(turn, subject.centres[limb]))
    frames = subject.frames(4)
    expect = [
        *subject.joints_hold(0.005, 5, statistic="mean", frames=(frames // 2, frames)),
        Expectation(measure="substeps", statistic="mean", max=round(_HANGING_SUBSTEPS / min(subject.pace, 1))),
        Expectation(measure="broken_joints", max=0),
        subject.gains_no_energy(),
    ]
    characters = {NAME: Character(rig=subject.rig, rotation=turn)}
    yield Trial("hang", subject.scene(frames=frames, characters=characters, joints={"grip": grip}, expect=expect))


def _hold(subject: _Subject) -> Iterator[Trial]:
    """It is held by its root at a slant, so that gravity loads every drive."""
    slant, frames = g.from_axis_angle(g.unit((1.0, 2.0, 0.0)), 30 * DEGREE), subject.frames(3)
    root = "follow" if subject.rig.root in subject.masses else "free"
    expect = [
        Expectation(measure="tracking_error", frames=(frames - _RATE + 1, frames), max=10 * DEGREE),
        Expectation(measure="jitter", max=_tidy(0.05 * subject.pace)),
        Expectation(measure="broken_joints", max=0),
    ]
    for pose in (REST, *subject.rig.poses):
        characters = {NAME: Character(rig=subject.rig, rotation=slant, mode="normal", root=root, pose=pose)}
        name = "hold" if pose == REST else f"hold {pose}"
        yield Trial(name, subject.scene(frames=frames, sleep=False, characters=characters, expect=expect))


def standard_trials(rig: Rig) -> list[Trial]:
    """Return the standard set for a rig, with the reason for each trial that cannot apply."""
    rig, remarks = prepared(rig)
    subject, trials = _Subject(rig), list[Trial]()
    still = "" if subject.masses else "it has no dynamic body"
    fixed = "it has a static or kinematic body" if subject.is_fixed else ""
    collides = any(body.collide and body.shapes for body in rig.bodies.values())
    ghost = "" if collides or fixed else "it has no shapes that collide"
    rigid = "" if rig.joints else "it has no joints"
    limp = "" if any(joint.drive and joint.drive.stiffness for joint in rig.joints.values()) else "it has no drives"
    makers: dict[str, tuple[Callable[[_Subject], Iterator[Trial]], str]] = {
        "drop": (_drop, fixed or ghost),
        "stairs": (_stairs, fixed or ghost),
        "shove": (_shove, still or ghost),
        "hang": (_hang, fixed or rigid),
        "hold": (_hold, still or limp),
    }
    for name, (make, reason) in makers.items():
        trials += [Trial(name, None, reason)] if reason else make(subject)
    first = next((trial for trial in trials if trial.scene), None)  # What holds for them all is said once.
    return [t._replace(note="; ".join(filter(None, [*remarks, t.note]))) if t is first else t for t in trials]
