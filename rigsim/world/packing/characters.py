"""Writing a character's control into the arrays: its slots, what it plays, and the pose that it stands in."""

from __future__ import annotations

from itertools import accumulate
from math import pi, tau

import numpy as np

from rigsim.kernels.data.animation import FROM_CLIP, UNPLACED
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.joints import OPEN
from rigsim.kernels.data.record_arrays import copied, fill, words
from rigsim.kernels.data.tuning import DEFAULT_BLEND, FLOOR_TOLERANCE
from rigsim.kernels.lanes.vectors import Quat, Vec3
from rigsim.maths import tuples as g
from rigsim.maths.arrays import Array
from rigsim.maths.pose import Pose
from rigsim.model.bodies.body import Body, mass_frame
from rigsim.model.bodies.mass import inward
from rigsim.model.characters.kinematics import is_posed
from rigsim.model.placement import pose_within
from rigsim.world.packing.clip_library import ClipLibrary
from rigsim.world.packing.general_joints import fresh_states, joint_kinds
from rigsim.world.packing.instances import CharacterInstance
from rigsim.world.packing.stature import lowest_of
from rigsim.world.packing.templates import Motions, mass_pose
from rigsim.world.packing.tracks import Posed, Tracks, pose_rig


def write_slots(w: Arrays, character: CharacterInstance) -> bool:
    """Write each slot's effective joint, and say whether any changed. One that did not keeps every bit of its state."""
    template, control, rows = character.template, character.control, character.joints
    settings, ends = copied(template.native_settings(control.mode)), w.joint_ends[rows]
    bodies, collide, enabled = template.ends.copy(), template.collide.copy(), template.enabled.copy()
    for name in control.overrides:
        slot, row = control.slot(character.rig, name), template.joint_index[name]
        settings[row] = template.settings_of(slot)[0]
        bodies[row] = template.index[slot.body_a], template.index[slot.body_b]
        collide[row], enabled[row] = slot.collide, slot.enabled
    enabled[[template.joint_index[name] for name in control.broken]] = False
    before = ends.copy()
    ends["body_a"], ends["body_b"] = (bodies + character.first_body).T
    ends["kind"], ends["collide"] = np.where(enabled, joint_kinds(settings), -1), collide
    rebuilt = (before["body_a"] != ends["body_a"]) | (before["body_b"] != ends["body_b"])
    rebuilt |= (before["kind"] < 0) != (ends["kind"] < 0)
    changed = (words(settings) != words(w.joint_settings[rows])).any(axis=1)
    words(w.joint_settings[rows])[:] = words(settings)
    states, fresh = w.joint_states[rows], fresh_states(settings)
    states[rebuilt], w.workspaces[rows][rebuilt] = fresh[rebuilt], 0
    states["linear_slack"][changed] = states["angular_slack"][changed] = OPEN
    for column, angle in enumerate(("twist", "hinge")):  # turns that were made while it was free are not wound back
        over = states[angle] - np.clip(
            states[angle], settings["angular_min"][:, column], settings["angular_max"][:, column]
        )
        states[angle] -= np.where(changed & (abs(over) > pi), tau * np.rint(over / tau), 0)
    return bool(changed.any() or (before != ends).any())


def write_bumpers(w: Arrays, characters: list[CharacterInstance]) -> None:
    bumpers = {character.template: character.template.stature.bumpers for character in characters}
    fill(w, "bumpers", bumpers.values())
    ends = dict(zip(bumpers, accumulate(map(len, bumpers.values())), strict=True))
    w.playbacks["last_bumper"] = [ends[character.template] for character in characters]
    w.playbacks["first_bumper"] = [ends[each.template] - len(bumpers[each.template]) for each in characters]


def _climbs(character: CharacterInstance, tracks: Tracks) -> bool:
    """Say whether a clip ends on another level than it began on. One that lies down or sits does not."""
    ends, least = tracks.keys[[0, -1]], FLOOR_TOLERANCE * character.template.stature.height
    if tracks.loops or abs(rise := ends["offset"][1, 2] - ends["offset"][0, 2]) <= least:
        return False
    poses = (posed_states(character, tracks, time, 0.0)[:2] for time in ends["time"].tolist())
    first, last = (
        lowest_of(character.template, np.transpose(list(at)), np.transpose(list(turn))) for at, turn in poses
    )
    return bool((last - first) / rise > 0.5)


def write_playback(w: Arrays, character: CharacterInstance, library: ClipLibrary) -> None:
    """Write what the character plays. A root that follows has no mass to be pushed."""
    control, template, playback = character.control, character.template, w.playbacks[character.number]
    packed_clip = library.pack(character.rig, control.clip)
    library.upload(w)
    playback.cluster, playback.root = character.cluster, character.root
    playback.first_joint, playback.last_joint = character.joints.start, character.joints.stop
    playback.first_key, playback.last_key = packed_clip.first_key, packed_clip.first_key + len(packed_clip.tracks.keys)
    playback.first_track, playback.loops = packed_clip.first_track, packed_clip.tracks.loops
    playback.follows, playback.speed = control.follows, control.speed
    playback.origin = template.definitions[template.root].position
    tracks, (sole, height, _) = packed_clip.tracks, template.stature
    playback.turn, playback.sole, playback.height = g.IDENTITY if template.is_planar else tracks.turn, sole, height
    playback.take_off = max(tracks.keys["offset"][:, 2].min(), 0) + FLOOR_TOLERANCE * height
    x, y, _ = (tracks.keys["offset"][-1] - tracks.keys["offset"][0]).tolist()
    playback.climbs, playback.travels = _climbs(character, tracks), tracks.loops or g.norm((x, y)) > height
    w.masses[character.root] = template.masses[template.root]
    if control.follows:
        mass = w.masses[character.root]
        mass.inverse_mass = mass.inverse_inertia = mass.gyration = 0


def write_strengths(w: Arrays, character: CharacterInstance, frames: float) -> None:
    """Head for the control's strengths, and reach them in that many frames."""
    aims, targets = w.joint_aims[character.joints], w.drive_targets[character.joints]
    goal = np.array(character.control.joint_strengths(character.rig), np.float32)
    if frames:
        aims["pace"] = np.where(aims["goal"] == goal, aims["pace"], abs(goal - targets["strength"]) / frames)
    else:
        targets["strength"] = goal
    aims["goal"] = goal


def clip_time(tracks: Tracks, time: float) -> float:
    return time % float(tracks.keys["time"][-1]) if tracks.loops else time


def stand(w: Arrays, character: CharacterInstance, rotations: Array, placement: Pose, time: float) -> None:
    """Aim the character at its tracks' rotations at one time, with its origin at `placement`, and end any blend."""
    clock, root, template = w.clocks[character.number], w.root_aims[character.number], character.template
    clock.time, clock.anchor, clock.source, clock.blend, clock.blended = time, placement.position, FROM_CLIP, 0, 0
    clock.drag, clock.footing, clock.hover, clock.climb = 0, UNPLACED, 0, 0
    body, frame = template.definitions[template.root], template.frames[template.root]
    root.facing, root.rest = placement.rotation, g.multiply(body.rotation, frame.rotation)
    root.arm = g.rotate(body.rotation, frame.center)
    w.joint_aims["aim"][character.joints] = w.drive_targets["rotation"][character.joints] = rotations[:-1]
    w.joint_aims["lead"][character.joints] = w.drive_targets["spin"][character.joints] = 0


def _starts(characters: list[CharacterInstance], tracks: Tracks) -> Array:
    """Return the (characters, bodies) states in which some characters of one rig and pose start."""
    first, definition = characters[0], characters[0].definition
    time = clip_time(tracks, definition.clip_start)
    motions = (
        posed_states(first, tracks, time, first.control.speed) if is_posed(definition) else first.template.at_rest()
    )
    return first.template.start_all([character.definition for character in characters], motions)


def in_world_space(body: Body, character: CharacterInstance, part: str, tracks: Tracks) -> Body:
    """Return a body that is given relative to a part as it starts. A dynamic one moves with that part."""
    index = character.template.index[part]
    state = _starts([character], tracks)[0].view(np.recarray)[index]
    own, authored = mass_pose(state), inward(character.template.frames[index])
    pose = pose_within(Pose(own.point_outward(authored.position), own.frame_outward(authored.rotation)), body)
    changes: dict[str, object] = {"relative_to": None, **pose._asdict()}
    if body.motion == "dynamic":
        moving = Posed(own, tuple(state.velocity.tolist()), tuple(state.spin.tolist()))
        changes["velocity"] = g.add(body.velocity, moving.velocity_at(pose.point_outward(mass_frame(body).center)))
        changes["angular_velocity"] = g.add(body.angular_velocity, moving.spin)
    return body.model_copy(update=changes)


def begin(w: Arrays, characters: list[CharacterInstance], tracks: Tracks) -> None:
    """Put new characters where they start. All have one rig and pose, so that a crowd is worked out at once."""
    time, starts = clip_time(tracks, characters[0].definition.clip_start), _starts(characters, tracks)
    rotations = tracks.moment(time)[2]
    for character, states in zip(characters, starts, strict=True):
        stand(w, character, rotations, Pose(character.definition.position, character.definition.rotation), time)
        write_strengths(w, character, 0)
        w.bodies[character.bodies], clock = states, w.clocks[character.number]
        clock.busy = clock.rebase = len(tracks.keys) > 1 or character.control.follows
        clock.blend = DEFAULT_BLEND * character.control.follows


def posed_states(character: CharacterInstance, tracks: Tracks, time: float, speed: float) -> Motions:
    """Return the mass frames and velocities, in rig space, that a moment of a clip gives the character's bodies."""
    rig, overrides = character.rig, character.control.overrides
    joints = [character.control.slot(rig, name) if name in overrides else joint for name, joint in rig.joints.items()]
    posed, rows = pose_rig(rig, joints, tracks, time, speed, character.template.is_planar), []
    for name, frame in zip(rig.bodies, character.template.frames, strict=True):
        pose, centre = posed[name].pose, posed[name].pose.point_outward(frame.center)
        rows.append((*centre, *pose.frame_outward(frame.rotation), *posed[name].velocity_at(centre), *posed[name].spin))
    columns: Array = np.transpose(rows)
    return Vec3(*columns[:3]), Quat(*columns[3:7]), Vec3(*columns[7:10]), Vec3(*columns[10:])
