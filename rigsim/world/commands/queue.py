"""The handler of every kind of command, and the order in which a step's commands are applied."""

from collections.abc import Callable

from rigsim.errors import UsageError
from rigsim.kernels.jit.loader import standard_float_mode
from rigsim.world.commands import bodies, characters, reflexes, topology
from rigsim.world.commands.command import Command
from rigsim.world.packing.state import WorldState

HANDLERS: dict[str, Callable[..., None]] = {
    "force": bodies.add_force,
    "impulse": bodies.add_impulse,
    "state": bodies.set_state,
    "override": characters.override,
    "clear_override": characters.clear_override,
    "learn": characters.add_clip,
    "play": characters.play,
    "root": characters.set_root,
    "mode": characters.set_mode,
    "strength": characters.set_strength,
    "targets": characters.set_targets,
    "recover": characters.recover,
    "reflexes": reflexes.set_reflexes,
    "assist": reflexes.set_assist,
    "get_up": reflexes.get_up,
    "add": topology.add,
    "remove": topology.remove,
    "add_joint": topology.add_joint,
    "remove_joint": topology.remove_joint,
    "set_joint": topology.set_joint,
}
"""Each is called as `handler(state, target, **values)`. Recordings and snapshots hold the kinds, so none may change."""
_DIRECTIONS = ("play", "root", "mode", "strength", "recover", "reflexes", "assist", "get_up")
"""Those that change what a character's reflexes are told."""
_ARRIVALS, _DEPARTURES = ("add", "add_joint"), ("remove", "remove_joint")


def _handle(state: WorldState, command: Command) -> None:
    if command.kind not in HANDLERS:
        raise UsageError(f"There is no command called {command.kind}. It may come from a newer rigsim.")
    HANDLERS[command.kind](state, command.target, **command.values)
    if command.kind in _DIRECTIONS:
        reflexes.follow_direction(state, state.packed.characters[command.target])


@standard_float_mode()
def apply_commands(state: WorldState, *commands: Command) -> None:
    """Apply commands as if in order, but with one repack for all that add and remove.

    So those for what is already here go first, and those for a newcomer go last.
    """
    moves: list[Command] = []
    newcomers: dict[tuple[str, str], list[Command]] = {}
    for command in commands:
        if command.kind in _ARRIVALS + _DEPARTURES:
            moves.append(command)
            newcomers[command.subject] = []
        elif newcomers and command.subject in newcomers:
            newcomers[command.subject].append(command)
        else:
            _handle(state, command)
    if moves:
        for command in moves:
            _handle(state, command)
        state.repack()
        for (kind, name), waiting in newcomers.items():
            for command in waiting if kind == "instance" or name in state.packed.scene_joints else ():
                _handle(state, command)
