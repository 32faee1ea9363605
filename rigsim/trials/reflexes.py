"""The standard trial of each reflex: a moderate test, scaled by the rig's mass and size."""

from __future__ import annotations

from collections.abc import Iterator

from rigsim.maths import tuples as g
from rigsim.maths.tuples import DEGREE
from rigsim.model import Cue, Expectation
from rigsim.model.characters.kinematics import rest_poses
from rigsim.model.characters.reflexes import unfit_for
from rigsim.trials.subject import NAME, Subject, Trial, tidy

_MASS, _HIT_FRAME, _ASLANT = 75.0, 30, (0.8, 0.6, 0.0)
_HIPS = 0.35, 0.7
"""The shares of its height between which a figure's hips are taken to be a human's."""


def why_not(subject: Subject, reflex: str) -> str:
    """Return why a rig gets no trial of a reflex. One that is built like no human may have it, with no promise."""
    if reason := unfit_for(subject.rig, reflex):
        return reason
    hip, depth = subject.rig.joints["hip_l"], subject.reach((0.0, 0.0, -1.0))
    height = rest_poses(subject.rig.bodies)[hip.body_a].point_outward(hip.anchor_a)[2] + depth
    share = height / (subject.reach(g.Z) + depth or 1)
    is_human = _HIPS[0] <= share <= _HIPS[1]
    return "" if is_human else f"its hips are at {share:.0%} of its height, and the reflexes are made for about half"


def _hit(subject: Subject, impulse: float, way: g.Vector) -> list[Cue]:
    """The impulse is in N·s for a human of 75 kg. As in `shove`, it never flings a light body."""
    size = subject.pace * min(impulse * subject.mass / _MASS, 20 * subject.masses[subject.trunk])
    return [Cue(frame=_HIT_FRAME, body=f"{NAME}.{subject.trunk}", impulse=g.scale(way, size))]


def _ends_standing(frames: int) -> Expectation:
    return Expectation(measure="standing", frames=(frames - 30, frames), statistic="min", min=1)


def balance(subject: Subject) -> Iterator[Trial]:
    frames, character = subject.frames(4), subject.above(0, mode="normal", reflexes=["balance"])
    expect = [Expectation(measure="falls", max=0), Expectation(measure="steps", max=12), _ends_standing(frames)]
    yield Trial("balance", subject.on_ground(character, frames, _hit(subject, 30, _ASLANT), expect))


def assisted(subject: Subject) -> Iterator[Trial]:
    """Once a humanoid has recovered, its legs must bear it: the help is at most a fifth of its weight."""
    frames, character = subject.frames(3), subject.above(0, mode="normal", root="assisted")
    expect = [Expectation(measure="falls", max=0), *subject.joints_hold(0.03, 20)]
    if not why_not(subject, "balance"):
        late = {"statistic": "mean", "frames": (frames - 30, frames)}
        expect += [_ends_standing(frames), Expectation(measure="assist_force", max=tidy(2 * subject.mass), **late)]
    yield Trial("assisted", subject.on_ground(character, frames, _hit(subject, 30, _ASLANT), expect))


def brace(subject: Subject) -> Iterator[Trial]:
    """It is felled forwards. A human's head that hits the floor unguarded stops at over 300 m/s²."""
    frames, character = subject.frames(3), subject.above(0, mode="normal", reflexes=["brace"])
    head = max(subject.centres, key=lambda name: subject.centres[name][2])
    landing = {"body": head, "frames": (_HIT_FRAME + 15, frames)}
    expect = [
        Expectation(measure="falls", min=1),
        Expectation(measure="peak_acceleration", max=tidy(250 * subject.pace), **landing),
    ]
    yield Trial("brace", subject.on_ground(character, frames, _hit(subject, 90, g.X), expect))


def get_up(subject: Subject) -> Iterator[Trial]:
    """It has balance too, as a free root needs that to stay up."""
    frames = subject.frames(8)
    for side, angle in (("front", 90), ("back", -90)):
        lying = g.from_axis_angle(g.Y, angle * DEGREE)
        character = subject.above(0.02 * subject.size, lying, reflexes=["balance", "get_up"])
        yield Trial(f"get_up {side}", subject.on_ground(character, frames, [], [_ends_standing(frames)]))
