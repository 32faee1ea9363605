"""Clips that walk or run on the spot, and the speed that their planted feet suggest."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from math import copysign
from statistics import median

from rigsim.authoring.checks.finding import Finding
from rigsim.authoring.checks.location import Location
from rigsim.maths import tuples as g
from rigsim.maths.memo import memoised
from rigsim.maths.pose import Pose
from rigsim.maths.tuples import Vector
from rigsim.model.bodies.overlap import Solid, solid
from rigsim.model.characters.character import Character
from rigsim.model.characters.clip import Clip
from rigsim.model.characters.kinematics import posed, posture_at
from rigsim.model.characters.rig import Rig
from rigsim.model.scene import Scene
from rigsim.model.timeline import Cue

_SAMPLES, _UPRIGHT = 48, 0.5
_PLANTED, _ON_THE_SPOT, _WALKING = 0.02, 0.05, 0.3
"""Shares of the root's height: a foot's height off the floor, the travel of a lap, and the speed in a second."""


def _bottom(part: Solid) -> Vector:
    x, y, z = (
        -copysign(half, up) for half, up in zip(part.half_size, g.rotate(g.conjugate(part.rotation), g.Z), strict=True)
    )
    return g.add(g.sub(part.center, (0.0, 0.0, part.radius)), g.rotate(part.rotation, (x, y, z)))


def _lowest(rig: Rig, poses: Mapping[str, Pose]) -> tuple[Vector, str]:
    """Return the lowest point of a rig, and its body."""
    shapes = ((solid(shape).placed(poses[name]), name) for name, body in rig.bodies.items() for shape in body.shapes)
    return min(((_bottom(part), name) for part, name in shapes), key=lambda low: low[0][2], default=(g.ZERO, rig.root))


@memoised
def _missing_velocity(rig: Rig, clip: Clip) -> Vector | None:
    """Return the velocity that would hold a loop's planted foot still, if it stays on the spot and needs one."""
    size, offsets = rig.bodies[rig.root].position[2], [key.offset for key in clip.keys if key.offset] or [g.ZERO]
    if not (clip.loop and clip.duration) or g.norm(g.sub(offsets[-1], offsets[0])[:2]) >= _ON_THE_SPOT * size:
        return None
    if any(g.rotate(key.rotation, g.Z)[2] < _UPRIGHT for key in clip.keys if key.rotation):  # It swims or flies.
        return None
    step = clip.duration / _SAMPLES
    frames = [posed(rig, rig.joints, posture_at(clip, step * sample, wraps=False)) for sample in range(_SAMPLES + 1)]
    lows = [_lowest(rig, poses) for poses in frames[:-1]]
    floor = max(min(point[2] for point, _ in lows), 0.0)
    slides = [
        g.scale(g.sub(point, after[foot].point_outward(before[foot].point_inward(point))), 1 / step)
        for (before, after), (point, foot) in zip(pairwise(frames), lows, strict=True)
        if point[2] <= floor + _PLANTED * size
    ]
    x, y, _ = (median(parts) for parts in zip(*slides, strict=True))
    if (speed := g.norm((x, y))) < _WALKING * size:
        return None
    return round(x, 2) * (abs(x) > 0.2 * speed) + 0.0, round(y, 2) * (abs(y) > 0.2 * speed) + 0.0, 0.0


def check_strides(scene: Scene, location: Location) -> Iterator[Finding]:
    players: list[tuple[Character | Cue, Rig, Location]] = [
        (character, character.rig, location.at("characters", name)) for name, character in scene.characters.items()
    ]
    for index, cue in enumerate(scene.timeline):
        if cue.character:
            players.append((cue, scene.characters[cue.character].rig, location.at("timeline", index)))
    for player, rig, place in players:
        if player.clip and player.clip_velocity is None and (velocity := _missing_velocity(rig, player.clip)):
            speed = g.norm(velocity)
            message = (
                f"this clip stays on the spot while its planted foot slides at {speed:.3g} m/s. "
                "Give it that `clip_velocity`, or [0, 0, 0] to keep it there."
            )
            yield place.at("clip").finding("in-place", message, speed, "m/s", velocity, place.at("clip_velocity"))
