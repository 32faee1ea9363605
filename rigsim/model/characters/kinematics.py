"""Where a rig's bodies stand in a pose, or at a moment of a clip."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import TypeVar

from rigsim.maths import tuples as g
from rigsim.maths.pose import Pose
from rigsim.maths.tuples import Quaternion, Vector
from rigsim.model.bodies.body import Body
from rigsim.model.characters.character import Character, posture_of
from rigsim.model.characters.clip import Clip
from rigsim.model.characters.overrides import apply_edit, effective_slot, slot_name
from rigsim.model.characters.posture import REST, Posture
from rigsim.model.characters.rig import Rig
from rigsim.model.joints.general import Joint

T = TypeVar("T")


def rest_poses(bodies: Mapping[str, Body]) -> dict[str, Pose]:
    return {name: Pose(body.position, body.rotation) for name, body in bodies.items()}


def relative_rotation(joint: Joint, poses: Mapping[str, Pose]) -> Quaternion:
    """Return A's angular frame relative to B's."""
    frame_a, frame_b = poses[joint.body_a].frame_outward(joint.rotation_a), joint.rotation_b
    return g.multiply(g.conjugate(poses[joint.body_b].frame_outward(frame_b)), frame_a)


def rest_rotation(rig: Rig, joint: Joint) -> Quaternion:
    """The same in the rig's rest pose."""
    return relative_rotation(joint, rest_poses({end: rig.bodies[end] for end in (joint.body_a, joint.body_b)}))


def hanging_from(joints: Mapping[str, Joint]) -> dict[str, list[str]]:
    """Return the names of the joints of which each body is the parent."""
    hanging: dict[str, list[str]] = {}
    for name, joint in joints.items():
        hanging.setdefault(joint.body_b, []).append(name)
    return hanging


def _neighbours(clip: Clip, values: Sequence[T | None], time: float, wraps: bool) -> tuple[T, T, float] | None:
    """Return the given values before and after a moment, and how far it is from the one to the other."""
    given = [(key.time, value) for key, value in zip(clip.keys, values, strict=True) if value is not None]
    if not given:
        return None
    (start, first), (end, last) = given[0], given[-1]
    if wraps and end - start < clip.duration:
        given = [(end - clip.duration, last), *given, (start + clip.duration, first)]
    before = next((entry for entry in reversed(given) if entry[0] <= time), given[0])
    after = next((entry for entry in given if entry[0] > time), given[-1])
    return before[1], after[1], (time - before[0]) / (after[0] - before[0]) if after[0] > before[0] else 0.0


def _rotation_at(clip: Clip, values: Sequence[Quaternion | None], time: float) -> Quaternion:
    start, end, share = _neighbours(clip, values, time, clip.loop) or (g.IDENTITY, g.IDENTITY, 0.0)
    x, y, z, w = g.multiply(end, g.conjugate(start))
    if (sine := g.norm((x, y, z))) < 1e-12:
        return start
    angle = 2 * g.atan2(sine, abs(w)) * (share if w >= 0 else -share)
    return g.multiply(g.from_axis_angle((x, y, z), angle), start)


def posture_at(clip: Clip, time: float, wraps: bool = True) -> Posture:
    time = time % clip.duration if wraps and clip.loop and clip.duration else time
    start, end, share = _neighbours(clip, [key.offset for key in clip.keys], time, False) or (g.ZERO, g.ZERO, 0.0)
    return Posture(
        joints={n: _rotation_at(clip, [key.joints.get(n) for key in clip.keys], time) for n in clip.joint_names},
        offset=g.add(start, g.scale(g.sub(end, start), share)),
        rotation=_rotation_at(clip, [key.rotation for key in clip.keys], time),
    )


@lru_cache(maxsize=16)
def _with_travel(clip: Clip, velocity: Vector) -> Clip:
    keys, given = list(clip.keys), [key.offset for key in clip.keys if key.offset] or [g.ZERO]
    for index, key in enumerate(keys):
        if offset := key.offset or {0: given[0], len(keys) - 1: given[-1]}.get(index):
            keys[index] = key.model_copy(update={"offset": g.add(g.add(offset, g.scale(velocity, key.time)), g.ZERO)})
    return Clip(keys=keys, loop=clip.loop, take=clip.take)


def travelling(clip: Clip, velocity: Vector | None) -> Clip:
    """Return a clip with a steady velocity added to its root motion."""
    return _with_travel(clip, velocity) if velocity and any(velocity) else clip


def outwards(rig: Rig, joints: Sequence[Joint]) -> Iterator[tuple[str, int | None]]:
    """Yield each body after its parent, with the index of the joint that places it.

    That is None for the root, and for a part that no joint leads to, which is carried with the root.
    """
    hanging: dict[str, list[int]] = {}
    for index, joint in enumerate(joints):
        hanging.setdefault(joint.body_b, []).append(index)
    root, children, placed = rig.root, {joint.body_a for joint in joints}, set[str]()
    for first in sorted(rig.bodies, key=lambda name: (name != root, name in children)):
        level: dict[str, int | None] = {} if first in placed else {first: None}
        while level:
            yield from level.items()
            placed.update(level)
            ready, level = sorted(index for parent in level for index in hanging.get(parent, ())), {}
            for index in ready:
                if joints[index].body_a not in placed:
                    level.setdefault(joints[index].body_a, index)


def carried_pose(body: Body, root: Body, whole: Pose) -> Pose:
    """Return a body's pose once the rest pose is turned about its root, and that is moved to `whole`."""
    return Pose(whole.point_outward(g.sub(body.position, root.position)), whole.frame_outward(body.rotation))


def child_pose(joint: Joint, parent: Pose, turn: Quaternion) -> Pose:
    """Return A's pose when the anchors meet, and its angular frame is B's turned by `turn`."""
    frame = g.multiply(parent.frame_outward(joint.rotation_b), turn)
    rotation = g.normalize(g.multiply(frame, g.conjugate(joint.rotation_a)))
    return Pose(g.sub(parent.point_outward(joint.anchor_b), g.rotate(rotation, joint.anchor_a)), rotation)


def posed(rig: Rig, joints: Mapping[str, Joint], posture: Posture) -> dict[str, Pose]:
    root, names = rig.bodies[rig.root], list(joints)
    whole = Pose(g.add(root.position, posture.offset), posture.rotation)
    poses: dict[str, Pose] = {}
    for body, index in outwards(rig, list(joints.values())):
        if index is None:
            poses[body] = carried_pose(rig.bodies[body], root, whole)
        else:
            name = names[index]
            turn = posture.joints.get(name) or rest_rotation(rig, rig.joints[name])
            poses[body] = child_pose(joints[name], poses[joints[name].body_b], turn)
    return poses


def is_posed(character: Character) -> bool:
    return character.clip is not None or character.pose not in (None, REST)


def start_joints(name: str, character: Character) -> dict[str, Joint]:
    """Return the joints with the character's starting overrides."""
    rig, joints = character.rig, dict(character.rig.joints)
    for key, edit in character.overrides.items():
        slot = slot_name(rig, key)
        joints[slot] = effective_slot(slot, joints[slot], apply_edit(rig, name, (), slot, None, edit), character.mode)
    return joints


def start_poses(character: Character, joints: Mapping[str, Joint]) -> dict[str, Pose]:
    """Return each part's authored frame in the world. `joints` are the slots as they stand."""
    rig, origin = character.rig, Pose(character.position, character.rotation)
    clip = character.clip and travelling(character.clip, character.clip_velocity)
    posture = posture_at(clip, character.clip_start) if clip else posture_of(rig, character.pose)
    poses = posed(rig, joints, posture) if is_posed(character) else rest_poses(rig.bodies)
    return {name: Pose(origin.point_outward(p.position), origin.frame_outward(p.rotation)) for name, p in poses.items()}
