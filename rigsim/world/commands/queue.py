"""Commands: the only way that a running world changes, which is what makes any run replayable."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from rigsim.errors import UsageError

if TYPE_CHECKING:
    from rigsim.world.stepping.simulation import Simulation

Handler = TypeVar("Handler", bound=Callable[..., None])
_HANDLERS: dict[str, Callable[..., None]] = {}
_ARRIVALS, _DEPARTURES = ("add", "add_joint"), ("remove", "remove_joint")


@dataclass(frozen=True)
class Command:
    """One change, applied at the top of a step. `values` is plain data that JSON can hold."""

    kind: str
    target: str
    values: Mapping[str, Any] = field(default_factory=dict)
    from_timeline: bool = False

    def to_document(self) -> dict[str, Any]:
        return dict(vars(self))

    @property
    def subject(self) -> tuple[str, str]:
        """What it is about: a joint of the scene, or a unit, which is a body or a whole character."""
        return ("joint", self.target) if self.kind.endswith("_joint") else ("unit", self.target.partition(".")[0])


def handles(kind: str) -> Callable[[Handler], Handler]:
    """Register the function that carries out a kind of command: `handler(simulation, target, **values)`."""

    def register(handler: Handler) -> Handler:
        _HANDLERS[kind] = handler
        return handler

    return register


def _handle(simulation: Simulation, command: Command) -> None:
    if command.kind not in _HANDLERS:
        raise UsageError(f"There is no command called {command.kind}. It may come from a newer rigsim.")
    _HANDLERS[command.kind](simulation, command.target, **command.values)


def carry_out(simulation: Simulation, *commands: Command) -> None:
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
            _handle(simulation, command)
    if moves:
        for command in moves:
            _handle(simulation, command)
        simulation.repack()
        for (kind, name), waiting in newcomers.items():
            for command in waiting if kind == "unit" or name in simulation.layout.ties else ():
                _handle(simulation, command)
