"""Keeping an imported figure's capsules out of the way of its own clips."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from rigsim.exchange.anatomy.lead_in import without_lead_in
from rigsim.exchange.motion.articulation import Posture, posed
from rigsim.exchange.motion.limits_fit import courses
from rigsim.exchange.motion.retarget import aim, descent
from rigsim.exchange.readers.skeleton import Motion, SkeletonFile, Transforms
from rigsim.maths import arrays as r
from rigsim.maths.separating_axes import segment_gaps
from rigsim.model import Capsule, Clip, Rig
from rigsim.model.characters.kinematics import rest_rotation

_FRAMES = 1500
"""About how many frames are looked at, in all of a file's clips or in one other."""
_BLOCKING = 0.012
"""An overlap of less than this share of the figure's size only deflects a limb a little."""


def _own_posture(rig: Rig, file: SkeletonFile) -> Posture:
    parts = []
    for index in range(len(file.clips)):
        times, local = without_lead_in(file.motion(index))
        count = min(len(times), max(_FRAMES // len(file.clips), 12))
        parts.append(local.at(np.arange(count) * (len(times) - 1) // max(count - 1, 1)))
    local = Transforms(*map(np.concatenate, zip(*parts, strict=True)))
    return posed(rig, aim(rig, file, Motion(np.arange(len(local.scales), dtype=float), local)))[1]


def _clip_posture(rig: Rig, clip: Clip) -> Posture:
    moving, times = courses(rig, clip), np.linspace(0, clip.keys[-1].time, min(_FRAMES, 20 + 2 * len(clip.keys)))
    posture = Posture({rig.root: np.tile(r.IDENTITY, (len(times), 1))}, {rig.root: np.zeros((len(times), 3))})
    for name in filter(None, descent(rig).values()):
        joint, turn = rig.joints[name], np.array(rest_rotation(rig, rig.joints[name]))
        if course := moving.get(name):
            turn = course.rotations[np.maximum(np.searchsorted(course.times, times, "right") - 1, 0)]
        posture.place(joint, turn)
    return posture


def _blocked(rig: Rig, posture: Posture, depth: float) -> Iterator[tuple[str, str]]:
    """Yield the pairs of bodies that collide, and that a posture presses into each other by more than a depth."""
    ends, radii, balls = {}, {}, {}
    for name, turn in posture.turns.items():
        capsules = [shape for shape in rig.bodies[name].shapes if isinstance(shape, Capsule)]
        own = np.array([(shape.start, shape.end) for shape in capsules]).swapaxes(0, 1)
        ends[name] = posture.places[name][:, None] + r.rotate(turn[:, None], own[:, None])
        radii[name], middle = np.array([shape.radius for shape in capsules]), r.mean(own.reshape(-1, 3))
        balls[name] = (
            posture.places[name] + r.rotate(turn, middle),
            (r.length(own - middle)[..., 0] + radii[name]).max(),
        )
    apart = {frozenset(pair) for pair in (*rig.no_collide, *(joint.ends for joint in rig.joints.values()))}
    for a, b in (pair for pair in combinations(ends, 2) if frozenset(pair) not in apart):
        near = r.length(balls[a][0] - balls[b][0])[:, 0] < balls[a][1] + balls[b][1] - depth
        if near.any():
            start, end = ends[b][:, near, None]
            gaps = r.length(segment_gaps(ends[a][:, near, :, None], start, end - start))[..., 0]
            if (radii[a][:, None] + radii[b] - gaps).max() > depth:
                yield a, b


def cleared(rig: Rig, file: SkeletonFile, clips: Sequence[Clip]) -> tuple[Rig, list[str]]:
    """Return the rig with no collisions between bodies that its file's clips, or some others, press together."""
    depth = _BLOCKING * float(np.ptp([body.position for body in rig.bodies.values()], axis=0).max())
    postures = [*([_own_posture(rig, file)] if file.clips else []), *(_clip_posture(rig, clip) for clip in clips)]
    pairs = list(dict.fromkeys(pair for posture in postures for pair in _blocked(rig, posture, depth)))
    if not pairs:
        return rig, []
    note = f"Pairs of bodies that its clips press into each other: {len(pairs)}. They are at the end of no_collide."
    return rig.replace(no_collide=[*rig.no_collide, *pairs]), [note]
