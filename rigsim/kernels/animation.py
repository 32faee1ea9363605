"""Once a frame: sampling clips into drive targets, ramping strengths, and steering roots that follow.

A blend does not play two clips. It notes how far the target is from the new clip, and lets that
lead fade along a cubic; for a root, the cubic also starts at the speed that the root had.
"""

from __future__ import annotations

from rigsim.kernels.constraints.general_joint.drive import error_within_limits
from rigsim.kernels.constraints.general_joint.swing_twist import angular_rows
from rigsim.kernels.data.animation import FROM_CLIP, GIVEN, GIVEN_BEFORE, JointAim, RootAim, Track
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.joints import DriveTarget, JointSettings
from rigsim.kernels.data.tables import DYNAMIC, BodyState
from rigsim.kernels.dynamics.constraint import constants
from rigsim.kernels.dynamics.scalar_vectors import ORIGIN, UNIT, along, sub, vec3d
from rigsim.kernels.jit.decorators import lane_kernel, scalar_kernel
from rigsim.kernels.lanes.core import WIDTH, Lanes, bits, consecutive, select, select_lazily
from rigsim.kernels.lanes.trig import from_rotation_vector, rotation_vector
from rigsim.kernels.lanes.vectors import ZERO, Quat, Vec3
from rigsim.kernels.spatial.footing import follow_floor
from rigsim.kernels.spatial.root_path import advance_clock, key_of, place_of, turned
from rigsim.kernels.spatial.walls import stop_at_walls

BUSY, MET_WALL = 1, 2
"""What `animate_characters` reports, as bits."""


def sample(track: Track, since_key: Lanes) -> Quat:
    return from_rotation_vector(track.spin * since_key) * track.rotation


def _lead(settings: JointSettings, aim: Quat, clip: Quat) -> Vec3:
    """Return the rotation from the clip to the target, by the way that the joint can go."""
    middle = (settings.angular_min + settings.angular_max) * 0.5
    return error_within_limits(settings, aim, clip, angular_rows(settings, aim, middle.x, middle.y))


@lane_kernel
def _aim_joints(w: Arrays, first: int, last: int, track: int, since_key: Lanes, weight: Lanes, rebase: Lanes) -> None:
    """Aim at the clip as it stands when this frame ends. With `rebase`, only measure the lead over it."""
    rows, rebasing = consecutive(first, last), rebase > 0.5
    aim, target = JointAim.gather(w.joint_aims, rows), DriveTarget.gather(w.drive_targets, rows)
    clip = sample(Track.gather(w.tracks, consecutive(track, track + (last - first))), since_key)
    new = from_rotation_vector(aim.lead * weight) * clip
    turn = rotation_vector(new * aim.aim.inverse())
    turn = select_lazily(rebasing, lambda: _lead(JointSettings.gather(w.joint_settings, rows), aim.aim, clip), turn)
    target.rotation, target.spin = aim.aim, turn * (1.0 / constants(w).frame_time)
    aim.aim, aim.lead = select(rebasing, (aim.aim, turn), (new, aim.lead))
    aim.scatter(w.joint_aims, rows, blocks=1)
    target.scatter(w.drive_targets, rows)


@lane_kernel
def _ramp_joints(w: Arrays, first: int, last: int, hold: Lanes) -> int:
    """Ramp strengths; with `hold`, stop the targets. Return the lanes still ramping, then those that pull."""
    rows = consecutive(first, last)
    aim, target = JointAim.gather(w.joint_aims, rows), DriveTarget.gather(w.drive_targets, rows)
    short = aim.goal - target.strength
    arrives = abs(short) <= aim.pace
    target.strength = select(arrives, aim.goal, target.strength + select(short > 0.0, aim.pace, -aim.pace))
    target.rotation, target.spin = select(hold > 0.5, (aim.aim, ZERO), (target.rotation, target.spin))
    target.scatter(w.drive_targets, rows)
    return bits(~arrives) + bits(target.strength > 0.0) * (1 << WIDTH)


@lane_kernel
def _steer_root(
    w: Arrays,
    number: int,
    body: int,
    track: int,
    since_key: Lanes,
    speed: Lanes,
    weight: Lanes,
    coast: Lanes,
    rebase: Lanes,
) -> None:
    """Give the root the velocities that take it to the clip in one frame. With `rebase`, only measure its lead."""
    own, bodies, rebasing = consecutive(number, number), consecutive(body, body), rebase > 0.5
    root, state = RootAim.gather(w.root_aims, own), BodyState.gather(w.bodies, bodies)
    key = Track.gather(w.tracks, consecutive(track, track))
    turn, spin = root.facing * sample(key, since_key), root.facing.rotate(key.spin * speed)
    arm, wanted, rate = turn.rotate(root.arm), turn * root.rest, 1.0 / constants(w).frame_time
    measured = (
        -(root.to_go + arm),
        state.velocity - (root.velocity + spin.cross(arm)),
        rotation_vector(state.rotation * wanted.inverse()),
        state.spin - spin,
    )
    held = root.lead, root.lead_velocity, root.tilt, root.tilt_spin
    root.lead, root.lead_velocity, root.tilt, root.tilt_spin = select(rebasing, measured, held)
    wanted = from_rotation_vector(root.tilt * weight + root.tilt_spin * coast) * wanted
    steered = (
        (root.to_go + arm + root.lead * weight + root.lead_velocity * coast) * rate,
        rotation_vector(wanted * state.rotation.inverse()) * rate,
    )
    state.velocity, state.spin = select(rebasing, (state.velocity, state.spin), steered)
    root.scatter(w.root_aims, own)
    state.scatter(w.bodies, bodies)


@scalar_kernel
def _has_scenery(w: Arrays, number: int) -> bool:
    """Say whether a character follows among bodies that could move, and so must watch its floor even when still."""
    cluster = w.clusters[w.playbacks[number].cluster]
    tree = w.scenery_trees[cluster.scene_id]
    return bool(w.playbacks[number].follows and tree.last_node > tree.first_node and cluster.motion == DYNAMIC)


@scalar_kernel
def _advance(w: Arrays, number: int, seconds: float) -> bool:
    """Move a character on along its clip, as floors and walls allow, and say whether its aim moved."""
    if not w.playbacks[number].follows:
        return advance_clock(w, number, seconds)
    before = place_of(w, number)
    is_running = advance_clock(w, number, seconds)
    if _has_scenery(w, number):
        stop_at_walls(w, number, sub(place_of(w, number), before))
    return follow_floor(w, number, place_of(w, number), seconds) or is_running


@scalar_kernel
def _pose(w: Arrays, number: int, rebase: float) -> None:
    playback, clock, root = w.playbacks[number], w.clocks[number], w.root_aims[number]
    index = key_of(w, number)
    key, joints = w.keys[index], playback.last_joint - playback.first_joint
    since_key, track = clock.time - key.time, playback.first_track + (index - playback.first_key) * (joints + 1)
    left = 1.0 - clock.blended / clock.blend if clock.blended < clock.blend else 0.0
    weight, coast = left * left * (3.0 - 2.0 * left), left * left * clock.blended
    for first in range(0, joints if clock.source == FROM_CLIP else 0, WIDTH):
        _aim_joints(w, playback.first_joint + first, playback.last_joint - 1, track + first, since_key, weight, rebase)
    if playback.follows:
        body, place = w.bodies[playback.root], place_of(w, number)
        to_go = along(along(place, vec3d(body.position), -1.0), vec3d(body.position_rest), -1.0)
        speed = playback.speed * (1.0 - clock.drag)
        velocity = turned(root.facing, along(ORIGIN, vec3d(key.velocity), speed))
        velocity = along(velocity, UNIT[2], clock.climb)
        for axis in range(3):
            root.to_go[axis], root.velocity[axis] = to_go[axis], velocity[axis]
        _steer_root(w, number, playback.root, track + joints, since_key, speed, weight, coast, rebase)


@scalar_kernel
def _animate(w: Arrays, number: int, seconds: float) -> None:
    playback, clock = w.playbacks[number], w.clocks[number]
    moving = False
    for rebase in range(clock.rebase, -1, -1):
        if not rebase:
            moving = _advance(w, number, seconds) or clock.blended < clock.blend or clock.rebase > 0
            clock.blended = min(clock.blended + seconds, clock.blend)
        if rebase or moving:
            _pose(w, number, float(rebase))
    if playback.follows and not moving:
        for axis in range(3):
            w.bodies[playback.root].velocity[axis] = w.bodies[playback.root].spin[axis] = 0.0
    aimed = clock.source == GIVEN or (moving and clock.source == FROM_CLIP)
    found = 0
    for first in range(playback.first_joint, playback.last_joint, WIDTH):
        found |= _ramp_joints(w, first, playback.last_joint - 1, 0.0 if aimed else 1.0)
    ramping, pulls = found & ((1 << WIDTH) - 1) > 0, found >> WIDTH > 0
    clock.busy, clock.rebase = moving or aimed or ramping, 0
    if ramping or (aimed and pulls and clock.drag < 1.0) or (moving and playback.follows):
        w.clusters[playback.cluster].asleep = w.clusters[playback.cluster].still_frames = 0
    if clock.source == GIVEN:
        clock.source = GIVEN_BEFORE


@scalar_kernel
def animate_characters(w: Arrays, first: int, last: int) -> int:
    """Set this frame's targets for the characters in a range that need them."""
    report = 0
    for number in range(first, last):
        clock, is_watchful = w.clocks[number], _has_scenery(w, number)
        if clock.busy or is_watchful:
            _animate(w, number, w.frame_seconds[0])
            report |= (BUSY if clock.busy or is_watchful else 0) | (MET_WALL if clock.wall else 0)
    return report
