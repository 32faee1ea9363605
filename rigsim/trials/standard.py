"""The standard trials: scenes that any sound rig should get through, scaled to its size and mass."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from rigsim.maths import tuples as g
from rigsim.maths.tuples import DEGREE
from rigsim.model import WORLD, Body, Box, Character, Cue, Expectation, Pivot, Rig
from rigsim.model.characters.posture import REST
from rigsim.trials import reflexes
from rigsim.trials.preparation import figure_of, prepared
from rigsim.trials.subject import NAME, RATE, Subject, Trial, tidy

_STEPS = 8
_HANGING_SUBSTEPS = 64
"""A rig that needs more merely to bear its own weight has a body that is far too light."""


def _drop(subject: Subject) -> Iterator[Trial]:
    character = subject.above(0.5 * subject.size, g.from_axis_angle(g.unit((1.0, 2.0, 0.0)), 25 * DEGREE))
    at_rest = subject.joints_hold(0.002, 2, statistic="final")
    yield subject.falling("drop", character, *at_rest, subject.gains_no_energy())


def _stairs(subject: Subject) -> Iterator[Trial]:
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


def _shove(subject: Subject) -> Iterator[Trial]:
    """It goes limp once it is down, as nothing would stop a stiff body from rocking like a log."""
    masses, target = subject.masses, subject.trunk
    impulse = subject.pace * min(1.2 * subject.mass, 8 * masses[target])
    cue = Cue(frame=10, body=f"{NAME}.{target}", impulse=(-0.8 * impulse, 0.6 * impulse, 0))
    limp = Cue(frame=subject.frames(2), character=NAME, mode="ragdoll")
    yield subject.falling("shove", subject.above(0, mode="normal"), timeline=[cue, limp])


def _hang(subject: Subject) -> Iterator[Trial]:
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


def _hold(subject: Subject) -> Iterator[Trial]:
    """It is held by its root at a slant, so that gravity loads every drive."""
    slant, frames = g.from_axis_angle(g.unit((1.0, 2.0, 0.0)), 30 * DEGREE), subject.frames(3)
    root = "follow" if subject.rig.root in subject.masses else "free"
    expect = [
        Expectation(measure="tracking_error", frames=(frames - RATE + 1, frames), max=10 * DEGREE),
        Expectation(measure="jitter", max=tidy(0.05 * subject.pace)),
        Expectation(measure="broken_joints", max=0),
    ]
    for pose in (REST, *subject.rig.poses):
        characters = {NAME: Character(rig=subject.rig, rotation=slant, mode="normal", root=root, pose=pose)}
        name = "hold" if pose == REST else f"hold {pose}"
        yield Trial(name, subject.scene(frames=frames, sleep=False, characters=characters, expect=expect))


def standard_trials(rig: Rig) -> list[Trial]:
    """Return the standard set for a rig, with the reason for each trial that cannot apply."""
    rig, remarks = prepared(rig)
    subject, trials = Subject(rig), list[Trial]()
    still = "" if subject.masses else "it has no dynamic body"
    fixed = "it has a static or kinematic body" if subject.is_fixed else ""
    collides = any(body.collide and body.shapes for body in rig.bodies.values())
    ghost = "" if collides or fixed else "it has no shapes that collide"
    rigid = "" if rig.joints else "it has no joints"
    limp = "" if any(joint.drive and joint.drive.stiffness for joint in rig.joints.values()) else "it has no drives"
    makers: dict[str, tuple[Callable[[Subject], Iterator[Trial]], str]] = {
        "drop": (_drop, fixed or ghost),
        "stairs": (_stairs, fixed or ghost),
        "shove": (_shove, still or ghost),
        "hang": (_hang, fixed or rigid),
        "hold": (_hold, still or limp),
        "balance": (reflexes.balance, reflexes.why_not(subject, "balance")),
        "assisted": (reflexes.assisted, fixed or ghost or limp),
        "brace": (reflexes.brace, reflexes.why_not(subject, "brace")),
        "get_up": (reflexes.get_up, reflexes.why_not(subject, "get_up")),
    }
    for name, (make, reason) in makers.items():
        trials += [Trial(name, None, reason)] if reason else make(subject)
    first = next((trial for trial in trials if trial.scene), None)  # What holds for them all is said once.
    return [t._replace(note="; ".join(filter(None, [*remarks, t.note]))) if t is first else t for t in trials]
