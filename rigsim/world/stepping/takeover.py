"""Letting an edited scene take over a recorded run, or poses from outside."""

import numpy as np

from rigsim.kernels.lanes.vectors import Quat, Vec3
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array
from rigsim.world.commands.characters import blend_in
from rigsim.world.commands.reflexes import adapt_reaction, get_up
from rigsim.world.packing.characters import write_strengths
from rigsim.world.packing.state import WorldState
from rigsim.world.packing.templates import body_states


def mass_frames(state: WorldState, rows: Array, positions: Array, rotations: Array) -> tuple[Array, Array]:
    """Return the centres of mass (..., rows, 3) and principal axes of some bodies, given their authored frames."""
    masses = state.arrays.masses[rows]
    turns = r.unit(r.multiply(rotations, r.inverse(masses["orientation"])))
    return positions - r.rotate(turns, masses["origin"]), turns


def place_bodies(state: WorldState, rows: Array, centres: Array, turns: Array, velocities: Array, spins: Array) -> None:
    """Give some bodies these mass frames and speeds."""
    placed = body_states(Vec3(*centres.T), Quat(*turns.T), Vec3(*velocities.T), Vec3(*spins.T))
    for field in ("position", "position_rest", "rotation", "velocity", "spin"):
        state.arrays.bodies[field][rows] = placed[field]


def _keep_authored_frames(state: WorldState, recorded: WorldState) -> None:
    """A body's state is that of its mass frame, which an edit to its shapes moves and may turn right round."""
    frames = ["origin", "orientation"]
    if len(rows := np.flatnonzero(state.arrays.masses[frames] != recorded.arrays.masses[frames])):
        authored, old = recorded.authored(slice(None))[rows], recorded.arrays.bodies[rows]
        centres, turns = mass_frames(state, rows, authored["position"], authored["rotation"])
        velocities = old["velocity"] + r.cross(old["spin"], centres - old["position"])
        place_bodies(state, rows, centres, turns, velocities, old["spin"])


def redirect(state: WorldState, recorded: WorldState) -> None:
    """Strengths and targets are part of the state, which would hide an edit to them. Give them today's at once."""
    w = state.arrays
    _keep_authored_frames(state, recorded)
    for name, character in state.packed.characters.items():
        today, then = character.control, recorded.packed.characters[name].control
        if today.joint_strengths(character.rig) != then.joint_strengths(character.rig):
            write_strengths(w, character, 0)
        if (today.clip, today.speed, today.follows) != (then.clip, then.speed, then.follows):
            clock = w.clocks[character.number]
            clock.blend, clock.blended, clock.rebase = 0, 0, 1
            state.animate(character)
        if today.root == "assisted" != then.root:
            blend_in(state, character, 0.0)
        if today.is_rising and not then.is_rising and today.mode == "normal":
            get_up(state, name)
        today.is_rising &= today.mode == "normal"
        if today != then:
            state.write_reflexes(character)
            adapt_reaction(state, character, int(recorded.arrays.figures[character.number].has))
            state.wake(character)
