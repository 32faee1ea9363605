"""The commands that direct a character. A timeline entry and a call from Python become the same ones."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from rigsim.documents.base import plain
from rigsim.documents.faults import Refusal
from rigsim.errors import RigsimWarning
from rigsim.kernels.data.animation import FROM_CLIP, GIVEN
from rigsim.kernels.lanes.core import Array
from rigsim.kernels.lanes.vectors import Quat, Vec3
from rigsim.maths import tuples as g
from rigsim.maths.pose import Pose
from rigsim.model import Clip, Cue, Override, Rig
from rigsim.model.characters.overrides import apply_edit, slot_name
from rigsim.world.commands.queue import Command, handles
from rigsim.world.packing.characters import (
    BLEND,
    clip_time,
    posed_states,
    stage_playback,
    stage_slots,
    stage_strengths,
    stand,
)
from rigsim.world.packing.general_joints import fresh_states
from rigsim.world.packing.instances import Actor
from rigsim.world.packing.templates import lowest_points, mass_pose, placed_states
from rigsim.world.packing.tracks import Tracks

if TYPE_CHECKING:
    from rigsim.world.packing.packed_world import Layout
    from rigsim.world.stepping.simulation import Simulation


def commands_of(layout: Layout, cue: Cue, from_timeline: bool, rig: Rig | None = None) -> Iterator[Command]:
    """Yield what an entry asks for, in the order in which it happens. `rig` is that of a character yet to join."""
    if cue.joint is not None:
        yield Command("set_joint", cue.joint, {"changes": plain(cue.set)}, from_timeline)
        return
    if cue.character is None:
        push = {"impulse": cue.impulse, "angular": cue.angular_impulse, "point": cue.point}
        yield Command("impulse", cue.body or "", {key: value for key, value in push.items() if value}, from_timeline)
        return
    rig, blend = rig or layout.characters[cue.character].rig, {} if cue.blend is None else {"blend": cue.blend}
    found: list[tuple[str, dict[str, Any]]] = []
    for key in cue.clear_override:
        found.append(("clear_override", {"slot": slot_name(rig, key)}))
    for key, edit in cue.overrides.items():
        found.append(("override", {"slot": slot_name(rig, key), "edit": edit.to_document()}))
    if cue.clip is not None or cue.pose is not None:
        clip = layout.repertoire.clip_of(rig, cue)
        if from_timeline:
            layout.repertoire.learn(clip)
        elif clip.digest not in layout.repertoire.clips:
            found.append(("learn", {"clip": clip.to_document()}))
        found.append(("play", {"clip": clip.digest, "start": cue.clip_start, "speed": cue.clip_speed, **blend}))
    found += [("root", {"root": cue.root, **blend})] if cue.root else []
    found += [("recover", {})] if cue.recover else [("mode", {"mode": cue.mode, **blend})] if cue.mode else []
    if cue.strength is not None or cue.limbs:
        found.append(("strength", {"strength": cue.strength, "limbs": dict(cue.limbs), **blend}))
    for kind, values in found:
        yield Command(kind, cue.character, values, from_timeline)


def _tracks(simulation: Simulation, actor: Actor) -> Tracks:
    return simulation.layout.repertoire.shelve(actor.rig, actor.conduct.clip).tracks


def _restage_slots(simulation: Simulation, actor: Actor) -> None:
    ends = simulation.arrays.joint_ends[actor.joints].copy()
    if stage_slots(simulation.arrays, actor):
        simulation.wake(actor)
    if (ends != simulation.arrays.joint_ends[actor.joints]).any():
        simulation.reconnect()


def _anchor_beneath(simulation: Simulation, actor: Actor, facing: g.Quaternion, height: float) -> Pose:
    """Return the placement that puts the clip's root straight above or below where the root is now."""
    w, template = simulation.arrays, actor.template
    offset, _, rotations, _ = _tracks(simulation, actor).moment(float(w.clocks[actor.number].time))
    root = Pose(g.add(template.definitions[template.root].position, offset), tuple(rotations[-1].tolist()))
    centre = g.rotate(facing, root.point_outward(tuple(w.root_aims[actor.number].arm.tolist())))
    x, y, _ = g.sub(mass_pose(w.bodies[actor.root]).position, centre)
    return Pose((x, y, height), facing)


def _blend_in(simulation: Simulation, actor: Actor, blend: float) -> None:
    """Begin to blend from the present targets, and the root's present motion, to the conduct's."""
    w = simulation.arrays
    stage_playback(w, actor, simulation.layout.repertoire)
    clock, facing = w.clocks[actor.number], tuple(w.root_aims[actor.number].facing.tolist())
    clock.anchor = _anchor_beneath(simulation, actor, facing, float(clock.anchor[2])).position
    clock.blend, clock.blended, clock.rebase = blend, 0, 1
    simulation.animate(actor)


@handles("override")
def _override(simulation: Simulation, name: str, slot: str, edit: dict[str, Any]) -> None:
    actor = simulation.layout.characters[name]
    held = actor.conduct.overrides.get(slot)
    try:
        actor.conduct.overrides[slot] = apply_edit(actor.rig, name, (), slot, held, Override.from_document(edit))
    except Refusal as refusal:  # a timeline's edit can clash with one that Python made since
        message = f"The edit to {name}.{slot} at frame {simulation.frame} is skipped: {refusal.faults[0].message}"
        warnings.warn(message, RigsimWarning, stacklevel=6)
        return
    simulation.rate_again()
    _restage_slots(simulation, actor)


@handles("clear_override")
def _clear_override(simulation: Simulation, name: str, slot: str) -> None:
    actor = simulation.layout.characters[name]
    actor.conduct.overrides.pop(slot, None)
    simulation.rate_again()
    _restage_slots(simulation, actor)


@handles("learn")
def _learn(simulation: Simulation, name: str, clip: dict[str, Any]) -> None:
    simulation.layout.repertoire.learn(Clip.from_document(clip))


@handles("play")
def _play(simulation: Simulation, name: str, clip: str, start: float, speed: float, blend: float = BLEND) -> None:
    actor = simulation.layout.characters[name]
    actor.conduct.clip, actor.conduct.speed = clip, speed
    clock = simulation.arrays.clocks[actor.number]
    clock.time, clock.source = clip_time(_tracks(simulation, actor), start), FROM_CLIP
    _blend_in(simulation, actor, blend)


@handles("root")
def _root(simulation: Simulation, name: str, root: str, blend: float = BLEND) -> None:
    actor = simulation.layout.characters[name]
    if root != actor.conduct.root:
        actor.conduct.root = root
        _blend_in(simulation, actor, blend)
        simulation.wake(actor)


@handles("mode")
def _mode(simulation: Simulation, name: str, mode: str, blend: float | None = None) -> None:
    actor = simulation.layout.characters[name]
    if mode == actor.conduct.mode:
        return
    actor.conduct.mode = mode
    blend = (BLEND if mode == "normal" else 0.0) if blend is None else blend
    _restage_slots(simulation, actor)
    stage_strengths(simulation.arrays, actor, blend * simulation.scene.rate)
    if actor.conduct.root == "follow":
        _blend_in(simulation, actor, blend)
    simulation.animate(actor)
    simulation.wake(actor)


@handles("strength")
def _strength(
    simulation: Simulation, name: str, strength: float | None, limbs: dict[str, float], blend: float = 0.0
) -> None:
    actor = simulation.layout.characters[name]
    actor.conduct.set_strengths(actor.rig, strength, limbs)
    stage_strengths(simulation.arrays, actor, blend * simulation.scene.rate)
    simulation.animate(actor)
    simulation.wake(actor)


def aim_drives(
    simulation: Simulation, characters: int | Array, joints: slice | Array, rotation: Array, spin: Array
) -> None:
    """Give some characters' joints their targets, a row for each."""
    w = simulation.arrays
    w.drive_targets["rotation"][joints], w.drive_targets["spin"][joints] = rotation, spin
    later = Quat(*rotation.T).turned(Vec3(*spin.T) * (1 / simulation.scene.rate))
    w.joint_aims["aim"][joints], w.clocks["source"][characters] = np.transpose(list(later)), GIVEN
    w.clocks["busy"][characters], simulation.animating = 1, True


@handles("targets")
def _targets(simulation: Simulation, name: str, rotations: list[list[float]], spins: list[list[float]]) -> None:
    actor = simulation.layout.characters[name]
    aim_drives(simulation, actor.number, actor.joints, np.reshape(rotations, (-1, 4)), np.reshape(spins, (-1, 3)))


@handles("recover")
def _recover(simulation: Simulation, name: str) -> None:
    actor, w = simulation.layout.characters[name], simulation.arrays
    cluster, conduct, time = w.clusters[actor.cluster], actor.conduct, float(w.clocks[actor.number].time)
    lowest = lowest_points(w, slice(cluster.first_shape, cluster.last_shape))
    floor = float(lowest.min() if len(lowest) else w.clocks[actor.number].anchor[2])
    _, _, z, real = actor.definition.rotation
    facing = g.normalize((0.0, 0.0, z, real)) if z * z + real * real > 1e-12 else g.IDENTITY
    placement = _anchor_beneath(simulation, actor, facing, max(floor, 0.0) if simulation.scene.ground else floor)
    conduct.mode, tracks = "normal", _tracks(simulation, actor)
    _restage_slots(simulation, actor)
    stand(w, actor, tracks.moment(time)[2], placement, time)
    stage_strengths(w, actor, 0)
    movable = [body.motion != "static" for body in actor.template.definitions]
    motions, origin = posed_states(actor, tracks, time, 0.0), Vec3(*placement.position)
    w.bodies[actor.bodies][movable] = placed_states(motions, origin, Quat(*placement.rotation))[movable]
    simulation.wake_touching(actor)
    w.joint_states[actor.joints], cluster.cached = fresh_states(w.joint_settings[actor.joints]), 0
    _blend_in(simulation, actor, BLEND)
    for row in range(actor.bodies.start, actor.bodies.stop):
        simulation.ease_joints_of(row)
