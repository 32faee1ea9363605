"""Writing a character's conduct into the arrays: its slots, what it plays, and the pose that it stands in."""

from __future__ import annotations

from math import pi, tau

import numpy as np

from rigsim.kernels.data.animation import FROM_CLIP
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.joints import OPEN
from rigsim.kernels.lanes.core import Array
from rigsim.kernels.lanes.vectors import Quat, Vec3
from rigsim.maths import tuples as g
from rigsim.maths.pose import Pose
from rigsim.model.characters.posture import REST
from rigsim.world.packing.clip_library import Repertoire
from rigsim.world.packing.general_joints import fresh_states, joint_kinds
from rigsim.world.packing.instances import Actor
from rigsim.world.packing.record_arrays import words
from rigsim.world.packing.templates import Motions
from rigsim.world.packing.tracks import Tracks, pose_rig

BLEND = 0.25
"""s: how long a change of target takes, and a return of strength, unless told."""


def stage_slots(w: Arrays, actor: Actor) -> bool:
    """Write each slot's effective joint, and say whether any changed. One that did not keeps every bit of its state."""
    template, conduct, rows = actor.template, actor.conduct, actor.joints
    settings, ends = (
        words(template.native_settings(conduct.mode)).copy().view(w.joint_settings.dtype)[:, 0],
        w.joint_ends[rows],
    )
    bodies, collide, enabled = template.ends.copy(), template.collide.copy(), template.enabled.copy()
    for name in conduct.overrides:
        slot, row = conduct.slot(actor.rig, name), template.joint_index[name]
        settings[row] = template.settings_of(slot)[0]
        bodies[row] = template.index[slot.body_a], template.index[slot.body_b]
        collide[row], enabled[row] = slot.collide, slot.enabled
    enabled[[template.joint_index[name] for name in conduct.broken]] = False
    before = ends.copy()
    ends["body_a"], ends["body_b"] = (bodies + actor.first_body).T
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


def stage_playback(w: Arrays, actor: Actor, repertoire: Repertoire) -> None:
    """Write what the character plays. A root that follows has no mass to be pushed."""
    conduct, template, playback = actor.conduct, actor.template, w.playbacks[actor.number]
    shelf = repertoire.shelve(actor.rig, conduct.clip)
    repertoire.stock(w)
    playback.cluster, playback.root = actor.cluster, actor.root
    playback.first_joint, playback.last_joint = actor.joints.start, actor.joints.stop
    playback.first_key, playback.last_key = shelf.first_key, shelf.first_key + len(shelf.tracks.keys)
    playback.first_track, playback.loops = shelf.first_track, shelf.tracks.loops
    playback.follows, playback.speed = conduct.follows, conduct.speed
    playback.origin = template.definitions[template.root].position
    w.masses[actor.root] = template.masses[template.root]
    if conduct.follows:
        mass = w.masses[actor.root]
        mass.inverse_mass = mass.inverse_inertia = mass.gyration = 0


def stage_strengths(w: Arrays, actor: Actor, frames: float) -> None:
    """Head for the conduct's strengths, and reach them in that many frames."""
    aims, targets = w.joint_aims[actor.joints], w.drive_targets[actor.joints]
    goal = np.array(actor.conduct.joint_strengths(actor.rig), np.float32)
    if frames:
        aims["pace"] = np.where(aims["goal"] == goal, aims["pace"], abs(goal - targets["strength"]) / frames)
    else:
        targets["strength"] = goal
    aims["goal"] = goal


def clip_time(tracks: Tracks, time: float) -> float:
    return time % float(tracks.keys["time"][-1]) if tracks.loops else time


def stand(w: Arrays, actor: Actor, rotations: Array, placement: Pose, time: float) -> None:
    """Aim the character at its tracks' rotations at one time, with its origin at `placement`, and end any blend."""
    clock, root, template = w.clocks[actor.number], w.root_aims[actor.number], actor.template
    clock.time, clock.anchor, clock.source, clock.blend, clock.blended = time, placement.position, FROM_CLIP, 0, 0
    body, frame = template.definitions[template.root], template.frames[template.root]
    root.facing, root.rest = placement.rotation, g.multiply(body.rotation, frame.rotation)
    root.arm = g.rotate(body.rotation, frame.center)
    w.joint_aims["aim"][actor.joints] = w.drive_targets["rotation"][actor.joints] = rotations[:-1]
    w.joint_aims["lead"][actor.joints] = w.drive_targets["spin"][actor.joints] = 0


def begin(w: Arrays, actors: list[Actor], tracks: Tracks) -> None:
    """Put new characters where they start. All have one rig and pose, so that a crowd is worked out at once."""
    first, character = actors[0], actors[0].definition
    time = clip_time(tracks, character.clip_start)
    posed = character.clip or character.pose not in (None, REST)
    motions = posed_states(first, tracks, time, first.conduct.speed) if posed else first.template.at_rest()
    starts = first.template.start_all([actor.definition for actor in actors], motions)
    rotations = tracks.moment(time)[2]
    for actor, states in zip(actors, starts, strict=True):
        stand(w, actor, rotations, Pose(actor.definition.position, actor.definition.rotation), time)
        stage_strengths(w, actor, 0)
        w.bodies[actor.bodies], clock = states, w.clocks[actor.number]
        clock.busy = clock.rebase = len(tracks.keys) > 1 or actor.conduct.follows
        clock.blend = BLEND * actor.conduct.follows


def posed_states(actor: Actor, tracks: Tracks, time: float, speed: float) -> Motions:
    """Return the mass frames and velocities, in rig space, that a moment of a clip gives the character's bodies."""
    rig, overrides = actor.rig, actor.conduct.overrides
    joints = [actor.conduct.slot(rig, name) if name in overrides else joint for name, joint in rig.joints.items()]
    posed, rows = pose_rig(rig, joints, tracks, time, speed, actor.template.is_planar), []
    for name, frame in zip(rig.bodies, actor.template.frames, strict=True):
        pose, centre = posed[name].pose, posed[name].pose.point_outward(frame.center)
        rows.append((*centre, *pose.frame_outward(frame.rotation), *posed[name].velocity_at(centre), *posed[name].spin))
    columns: Array = np.transpose(rows)
    return Vec3(*columns[:3]), Quat(*columns[3:7]), Vec3(*columns[7:10]), Vec3(*columns[10:])
