"""The commands that direct a character."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np

from rigsim.documents.faults import ValidationFailure
from rigsim.errors import RigsimWarning
from rigsim.kernels.data.animation import FROM_CLIP
from rigsim.kernels.data.tuning import DEFAULT_BLEND
from rigsim.kernels.lanes.vectors import Quat, Vec3
from rigsim.maths import tuples as g
from rigsim.maths.pose import Pose
from rigsim.model import Clip, Override
from rigsim.model.characters.overrides import apply_edit
from rigsim.world.packing.characters import clip_time, posed_states, stand, write_playback, write_slots, write_strengths
from rigsim.world.packing.general_joints import fresh_states
from rigsim.world.packing.instances import CharacterInstance
from rigsim.world.packing.state import WorldState
from rigsim.world.packing.templates import lowest_points, mass_pose, placed_states
from rigsim.world.packing.tracks import Tracks


def _tracks(state: WorldState, character: CharacterInstance) -> Tracks:
    return state.packed.library.pack(character.rig, character.control.clip).tracks


def _rewrite_slots(state: WorldState, character: CharacterInstance) -> None:
    ends = state.arrays.joint_ends[character.joints].copy()
    if write_slots(state.arrays, character):
        state.wake(character)
    if (ends != state.arrays.joint_ends[character.joints]).any():
        state.reconnect()


def _anchor_beneath(state: WorldState, character: CharacterInstance, facing: g.Quaternion, height: float) -> Pose:
    """Return the placement that puts the clip's root straight above or below where the root is now."""
    w, template = state.arrays, character.template
    offset, _, rotations, _ = _tracks(state, character).moment(float(w.clocks[character.number].time))
    root = Pose(g.add(template.definitions[template.root].position, offset), tuple(rotations[-1].tolist()))
    centre = g.rotate(facing, root.point_outward(tuple(w.root_aims[character.number].arm.tolist())))
    x, y, _ = g.sub(mass_pose(w.bodies[character.root]).position, centre)
    return Pose((x, y, height), facing)


def blend_in(state: WorldState, character: CharacterInstance, blend: float) -> None:
    """Begin to blend from the present targets, and the root's present motion, to the control's."""
    w = state.arrays
    write_playback(w, character, state.packed.library)
    clock, facing = w.clocks[character.number], tuple(w.root_aims[character.number].facing.tolist())
    clock.anchor = _anchor_beneath(state, character, facing, float(clock.anchor[2])).position
    clock.blend, clock.blended, clock.rebase = blend, 0, 1
    state.animate(character)


def override(state: WorldState, name: str, slot: str, edit: dict[str, Any]) -> None:
    character = state.packed.characters[name]
    held = character.control.overrides.get(slot)
    try:
        character.control.overrides[slot] = apply_edit(
            character.rig, name, (), slot, held, Override.from_document(edit)
        )
    except ValidationFailure as failure:  # a timeline's edit can clash with one that Python made since
        message = f"The edit to {name}.{slot} at frame {state.frame} is skipped: {failure.faults[0].message}"
        warnings.warn(message, RigsimWarning, stacklevel=6)
        return
    state.invalidate_breaker()
    _rewrite_slots(state, character)


def clear_override(state: WorldState, name: str, slot: str) -> None:
    character = state.packed.characters[name]
    character.control.overrides.pop(slot, None)
    state.invalidate_breaker()
    _rewrite_slots(state, character)


def add_clip(state: WorldState, name: str, clip: dict[str, Any]) -> None:
    state.packed.library.add(Clip.from_document(clip))


def play(state: WorldState, name: str, clip: str, start: float, speed: float, blend: float = DEFAULT_BLEND) -> None:
    character = state.packed.characters[name]
    character.control.clip, character.control.speed = clip, speed
    clock = state.arrays.clocks[character.number]
    clock.time, clock.source = clip_time(_tracks(state, character), start), FROM_CLIP
    blend_in(state, character, blend)


def set_root(state: WorldState, name: str, root: str, blend: float = DEFAULT_BLEND) -> None:
    character = state.packed.characters[name]
    if root != character.control.root:
        character.control.root = root
        blend_in(state, character, blend)
        state.wake(character)


def set_mode(state: WorldState, name: str, mode: str, blend: float | None = None) -> None:
    character = state.packed.characters[name]
    if mode == character.control.mode:
        return
    character.control.mode = mode
    character.control.is_rising &= mode == "normal"
    blend = (DEFAULT_BLEND if mode == "normal" else 0.0) if blend is None else blend
    _rewrite_slots(state, character)
    write_strengths(state.arrays, character, blend * state.scene.rate)
    if character.control.root == "follow":
        blend_in(state, character, blend)
    state.animate(character)
    state.wake(character)


def set_strength(
    state: WorldState, name: str, strength: float | None, limbs: dict[str, float], blend: float = 0.0
) -> None:
    character = state.packed.characters[name]
    character.control.set_strengths(character.rig, strength, limbs)
    write_strengths(state.arrays, character, blend * state.scene.rate)
    state.animate(character)
    state.wake(character)


def set_targets(state: WorldState, name: str, rotations: list[list[float]], spins: list[list[float]]) -> None:
    character = state.packed.characters[name]
    state.aim_drives(character.number, character.joints, np.reshape(rotations, (-1, 4)), np.reshape(spins, (-1, 3)))


def recover(state: WorldState, name: str) -> None:
    character, w = state.packed.characters[name], state.arrays
    cluster, control, time = w.clusters[character.cluster], character.control, float(w.clocks[character.number].time)
    lowest = lowest_points(w, slice(cluster.first_shape, cluster.last_shape))
    floor = float(lowest.min() if len(lowest) else w.clocks[character.number].anchor[2])
    _, _, z, real = character.definition.rotation
    facing = g.normalize((0.0, 0.0, z, real)) if z * z + real * real > 1e-12 else g.IDENTITY
    placement = _anchor_beneath(state, character, facing, max(floor, 0.0) if state.scene.ground else floor)
    control.mode, control.is_rising, tracks = "normal", False, _tracks(state, character)
    state.forget_reaction(character)
    _rewrite_slots(state, character)
    stand(w, character, tracks.moment(time)[2], placement, time)
    write_strengths(w, character, 0)
    movable = [body.motion != "static" for body in character.template.definitions]
    motions, origin = posed_states(character, tracks, time, 0.0), Vec3(*placement.position)
    w.bodies[character.bodies][movable] = placed_states(motions, origin, Quat(*placement.rotation))[movable]
    state.wake_touching(character)
    w.joint_states[character.joints], cluster.cached = fresh_states(w.joint_settings[character.joints]), 0
    blend_in(state, character, DEFAULT_BLEND)
    for row in range(character.bodies.start, character.bodies.stop):
        state.ease_joints_of(row)
