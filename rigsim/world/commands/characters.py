"""The commands that direct a character."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np

from rigsim.documents.faults import ValidationFailure
from rigsim.errors import RigsimWarning
from rigsim.kernels.data.animation import FROM_CLIP, ON_FLOOR
from rigsim.kernels.data.tuning import DEFAULT_BLEND
from rigsim.kernels.lanes.vectors import Quat, Vec3
from rigsim.maths import tuples as g
from rigsim.maths.pose import Pose
from rigsim.model import Clip, Override
from rigsim.model.characters.overrides import apply_edit
from rigsim.world.commands.floors import depth_in_floor, find_footing, standing_level
from rigsim.world.commands.props import carried
from rigsim.world.packing.characters import clip_time, posed_states, stand, write_playback, write_slots, write_strengths
from rigsim.world.packing.general_joints import fresh_states
from rigsim.world.packing.instances import CharacterInstance
from rigsim.world.packing.members import welded_props, welds_of
from rigsim.world.packing.state import WorldState
from rigsim.world.packing.templates import mass_pose, placed_states
from rigsim.world.packing.tracks import Tracks, about_z


def _tracks(state: WorldState, character: CharacterInstance) -> Tracks:
    return state.packed.library.pack(character.rig, character.control.clip).tracks


def _rewrite_slots(state: WorldState, character: CharacterInstance) -> None:
    ends = state.arrays.joint_ends[character.joints].copy()
    if write_slots(state.arrays, character):
        state.wake(character)
    if (ends != state.arrays.joint_ends[character.joints]).any():
        state.reconnect()


def _placement(state: WorldState, character: CharacterInstance, facing: g.Quaternion) -> g.Vector:
    """Return the place for the rig's origin that puts the clip's root where the root is now."""
    w, template = state.arrays, character.template
    offset, _, rotations, _ = _tracks(state, character).moment(float(w.clocks[character.number].time))
    root = Pose(g.add(template.definitions[template.root].position, offset), tuple(rotations[-1].tolist()))
    centre = g.rotate(facing, root.point_outward(tuple(w.root_aims[character.number].arm.tolist())))
    return g.sub(mass_pose(w.bodies[character.root]).position, centre)


def blend_in(state: WorldState, character: CharacterInstance, blend: float, is_placed: bool = False) -> None:
    """Begin to blend from the present targets, and the root's present motion, to the control's."""
    w, playback = state.arrays, state.arrays.playbacks[character.number]
    was_following, has_climbed = playback.follows, playback.climbs
    write_playback(w, character, state.packed.library)
    clock, facing = w.clocks[character.number], tuple(w.root_aims[character.number].facing.tolist())
    x, y, height = _placement(state, character, facing)
    if character.control.follows and not is_placed and (has_climbed or not was_following):
        find_footing(state, character, height)
    clock.anchor[:2], clock.blend, clock.blended, clock.rebase = (x, y), blend, 0, 1
    state.animate(character)


def _heading_in_lap(state: WorldState, character: CharacterInstance) -> g.Quaternion:
    time = float(state.arrays.clocks[character.number].time)
    return g.IDENTITY if character.template.is_planar else _tracks(state, character).turned_by(time)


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
    turned, root = _heading_in_lap(state, character), state.arrays.root_aims[character.number]
    character.control.clip, character.control.speed, character.control.is_planted = clip, speed, False
    clock = state.arrays.clocks[character.number]
    clock.time, clock.source = clip_time(_tracks(state, character), start), FROM_CLIP
    if turned != (to_turn := _heading_in_lap(state, character)):
        root.facing = g.normalize(g.multiply(tuple(root.facing.tolist()), g.multiply(turned, g.conjugate(to_turn))))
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
    if mode == "ragdoll":
        character.control.is_rising = character.control.is_planted = False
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
    clock, tracks = w.clocks[character.number], _tracks(state, character)
    props = welded_props(welds_of(state.packed), character)
    time, facing, held = float(clock.time), about_z(character.definition.rotation), [prop.instance for prop in props]
    level, is_on_floor = standing_level(state, character, held)
    x, y, _ = _placement(state, character, facing)
    character.control.mode, character.control.is_rising, character.control.is_planted = "normal", False, False
    state.forget_reaction(character)
    _rewrite_slots(state, character)
    movable = [body.motion != "static" for body in character.template.definitions]
    motions = posed_states(character, tracks, time, 0.0)

    def put_at(height: float) -> Pose:
        placement, parts = Pose((x, y, height), facing), [mass_pose(w.bodies[prop.part]) for prop in props]
        w.bodies[character.bodies][movable] = placed_states(motions, Vec3(x, y, height), Quat(*facing))[movable]
        for (prop, part), before in zip(props, parts, strict=True):
            w.bodies[prop.bodies] = carried(w.bodies[prop.bodies], before, mass_pose(w.bodies[part]))
        return placement

    height = put_at(level - character.template.stature.sole).position[2]
    depths = [depth_in_floor(state, character, instance, level) for instance in (character, *held)]
    stand(w, character, tracks.moment(time)[2], put_at(height + max(depths)), time)
    write_strengths(w, character, 0)
    w.joint_states[character.joints] = fresh_states(w.joint_settings[character.joints])
    blend_in(state, character, DEFAULT_BLEND, is_placed=True)
    if is_on_floor:
        clock.footing, clock.hover = ON_FLOOR, max(depths) - depths[0]
    state.wake_touching([character, *held])
    for instance in (character, *held):
        w.clusters[instance.cluster].cached = 0
        for row in range(instance.bodies.start, instance.bodies.stop):
            state.ease_joints_of(row)
