"""Letting an edited scene take over a recorded run."""

from rigsim.maths import arrays as r
from rigsim.world.commands.characters import blend_in
from rigsim.world.commands.reflexes import adapt_reaction, get_up
from rigsim.world.packing.characters import write_strengths
from rigsim.world.packing.state import WorldState
from rigsim.world.stepping.placing import MassFrames, frames_like, place_bodies, present_frames, reshaped


def _keep_authored_frames(state: WorldState, recorded: WorldState) -> None:
    """A body's state is that of its mass frame, which an edit to its shapes moves."""
    if len(rows := reshaped(state, recorded)):
        frames, old = MassFrames(*(part[rows] for part in frames_like(state, recorded))), recorded.arrays.bodies[rows]
        velocities = old["velocity"] + r.cross(old["spin"], frames.centres - present_frames(recorded).centres[rows])
        place_bodies(state, rows, frames, velocities, old["spin"])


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
