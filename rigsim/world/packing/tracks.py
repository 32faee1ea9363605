"""A clip as the solver's records, and the pose and velocities that it gives a rig."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rigsim.kernels.animation import sample
from rigsim.kernels.data.animation import KEY, Track
from rigsim.kernels.lanes.trig import rotation_vector
from rigsim.kernels.lanes.vectors import Quat, Vec3
from rigsim.maths import arrays as r
from rigsim.maths import tuples as g
from rigsim.maths.arrays import Array
from rigsim.maths.pose import Pose
from rigsim.maths.tuples import Quaternion, Vector
from rigsim.model import Clip, Joint, Rig
from rigsim.model.bodies.planar import keeps_plane
from rigsim.model.characters.kinematics import carried_pose, child_pose, outwards, rest_rotation

_LEAST_TURN, _MOST_SWAY = g.DEGREE, 20 * g.DEGREE
"""A loop whose ends differ by less than the first never turns, and by more than the second always does."""


def _keyed(clip: Clip, values: Iterable[Any], default: Any, cyclic: bool) -> tuple[Array, Array]:
    """Return the times and values of the keys that give something, and one more at each end."""
    given = [(key.time, value) for key, value in zip(clip.keys, values, strict=True) if value is not None]
    (start, first), (end, last) = (given or [(0.0, default)])[0], (given or [(0.0, default)])[-1]
    wraps = cyclic and end - start < clip.duration
    before = (end - clip.duration, last) if wraps else (-1.0, first)
    after = (start + clip.duration, first) if wraps else (clip.duration + 1.0, last)
    times, rows = zip(before, *given, after, strict=True)
    return np.array(times), np.array(rows)


def _segments(times: Array, at: Array) -> tuple[Array, Array, Array]:
    """Return, for each moment, the key before it, the time since, and the time between that key and the next."""
    index = np.minimum(np.searchsorted(times, at, "right") - 1, len(times) - 2)
    return index, at - times[index], times[index + 1] - times[index]


class Tracks(NamedTuple):
    """Every joint and the root at every key."""

    keys: Array
    tracks: Array
    """(keys, joints + 1)"""
    loops: bool
    turn: Quaternion
    """About Z, from each lap of a loop to the next."""

    def turned_by(self, time: float) -> Quaternion:
        """Return how far a loop that turns has done so by a time."""
        if self.turn == g.IDENTITY:
            return g.IDENTITY
        now, first = (tuple(self.moment(at)[2][-1].tolist()) for at in (time, 0.0))
        return about_z(g.multiply(now, g.conjugate(first)))

    def moment(self, time: float) -> tuple[Vector, Vector, Array, Array]:
        """Return the root's offset and velocity, and each track's rotation and spin."""
        index = int(np.searchsorted(self.keys["time"], time, "right")) - 1
        key, row = self.keys[index], self.tracks[index]
        spins, since = row["spin"].astype(np.float64), time - float(key.time)
        rotations = sample(Track(rotation=Quat(*row["rotation"].astype(np.float64).T), spin=Vec3(*spins.T)), since)
        velocity = tuple(key.velocity.tolist())
        return g.add(tuple(key.offset.tolist()), g.scale(velocity, since)), velocity, np.array(list(rotations)).T, spins


def about_z(turn: Quaternion) -> Quaternion:
    """Return the nearest turn about Z."""
    _, _, z, real = turn
    return g.normalize((0.0, 0.0, z, real)) if z * z + real * real > 1e-12 else g.IDENTITY


def _lap_turn(rotations: Array) -> Quaternion:
    """Return the change of heading from a root's first key to its last, unless that is no more than its sway."""
    turns = r.multiply(rotations, r.inverse(rotations[0]))
    steps = r.short_way(r.multiply(turns[1:] * (0, 0, 1, 1), r.inverse(turns[:-1] * (0, 0, 1, 1))))
    headings = np.cumsum(np.append(0.0, 2 * r.atan2(steps[:, 2], steps[:, 3])))
    headings *= np.sign(headings[-1])
    sway, turn = (np.maximum.accumulate(headings) - headings).max(), about_z(tuple(turns[-1].tolist()))
    return turn if r.angle(np.array(turn)) > min(_LEAST_TURN + 2 * sway, _MOST_SWAY) else g.IDENTITY


def pack_clip(clip: Clip, rig: Rig) -> Tracks:
    at = np.array([key.time for key in clip.keys])
    keys, tracks = np.zeros(len(at), KEY), np.zeros((len(at), len(rig.joints) + 1), Track.dtype)
    columns: list[tuple[list[Any], Quaternion]] = [
        ([key.joints.get(name) for key in clip.keys], rest_rotation(rig, joint)) for name, joint in rig.joints.items()
    ]
    arcs = []
    for values, default in [*columns, ([key.rotation for key in clip.keys], g.IDENTITY)]:
        times, rotations = _keyed(clip, values, default, clip.loop)
        index, since, span = _segments(times, at)
        arcs.append((rotations[index], rotations[index + 1], since, span))
    starts, ends, since, span = (np.stack(part, axis=1).T for part in zip(*arcs, strict=True))  # (…, columns, keys)
    start = Quat(*starts)
    spin = rotation_vector(Quat(*ends) * start.inverse()) * (1.0 / span)
    tracks["rotation"] = np.transpose(list(sample(Track(rotation=start, spin=spin), since)))
    tracks["spin"][:-1] = np.transpose(list(spin))[:-1]
    times, offsets = _keyed(clip, [key.offset for key in clip.keys], g.ZERO, cyclic=False)
    index, since, span = _segments(times, at)
    velocity = (offsets[index + 1] - offsets[index]) / span[:, None]
    keys["time"], keys["offset"] = at, offsets[index] + velocity * since[:, None]
    keys["velocity"][:-1] = velocity[:-1]
    loops = clip.loop and clip.duration > 0
    return Tracks(keys, tracks, loops, _lap_turn(tracks["rotation"][:, -1].astype(np.float64)) if loops else g.IDENTITY)


class Posed(NamedTuple):
    """A body's authored frame in rig space, with the velocity of its origin and its spin."""

    pose: Pose
    velocity: Vector = g.ZERO
    spin: Vector = g.ZERO

    def velocity_at(self, point: Vector) -> Vector:
        return g.add(self.velocity, g.cross(self.spin, g.sub(point, self.pose.position)))


def pose_rig(
    rig: Rig, joints: Sequence[Joint], tracks: Tracks, time: float, speed: float, is_planar: bool
) -> dict[str, Posed]:
    """Return every body as the clip has it, going outwards along `joints` from the root. In 2D, as nearly as it can."""
    offset, velocity, rotations, spins = tracks.moment(time)
    turns, rates = rotations.tolist(), (spins * speed).tolist()
    root = rig.bodies[rig.root]
    if is_planar:
        offset, velocity = (offset[0], 0.0, offset[2]), (velocity[0], 0.0, velocity[2])
        turns[-1], rates[-1] = _about_y(turns[-1]), (0.0, rates[-1][1], 0.0)
    whole = Posed(Pose(g.add(root.position, offset), turns[-1]), g.scale(velocity, speed), rates[-1])
    posed: dict[str, Posed] = {}
    for name, index in outwards(rig, joints):
        if index is None:
            pose = carried_pose(rig.bodies[name], root, whole.pose)
            posed[name] = Posed(pose, whole.velocity_at(pose.position), whole.spin)
        else:
            joint, parent = joints[index], posed[joints[index].body_b]
            posed[name] = _child(joint, parent, turns[index], rates[index])
            if is_planar:
                posed[name] = _in_plane(rig, joint, parent, posed[name])
    return posed


def _about_y(turn: Quaternion) -> Quaternion:
    """Return the nearest turn about Y."""
    _, y, _, real = turn
    return g.normalize((0.0, y, 0.0, real)) if y * y + real * real > 1e-12 else g.IDENTITY


def _in_plane(rig: Rig, joint: Joint, parent: Posed, child: Posed) -> Posed:
    """Leave a joint at rest if its turn leaves the plane. The nearest turn about Y might be one that it cannot make."""
    if not keeps_plane(g.multiply(child.pose.rotation, g.conjugate(rig.bodies[joint.body_a].rotation))):
        return _child(joint, parent, rest_rotation(rig, joint), g.ZERO)
    (x, _, z), (_, spin, _) = child.velocity, child.spin
    return Posed(child.pose, (x, 0.0, z), (0.0, spin, 0.0))


def _child(joint: Joint, parent: Posed, turn: Quaternion, rate: Vector) -> Posed:
    frame, anchor = parent.pose.frame_outward(joint.rotation_b), parent.pose.point_outward(joint.anchor_b)
    pose, spin = child_pose(joint, parent.pose, turn), g.add(parent.spin, g.rotate(frame, rate))
    return Posed(pose, g.add(parent.velocity_at(anchor), g.cross(spin, g.sub(pose.position, anchor))), spin)
