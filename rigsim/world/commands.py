"""Commands: the only way that a running world changes, which is what makes any run replayable."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from rigsim.errors import UsageError
from rigsim.model import limits, values
from rigsim.model.faults import Refusal, dotted
from rigsim.model.geometry import Vector

if TYPE_CHECKING:
    from rigsim.world.simulation import Simulation

T = TypeVar("T")
Handler = TypeVar("Handler", bound=Callable[..., None])
_HANDLERS: dict[str, Callable[..., None]] = {}


@dataclass(frozen=True)
class Command:
    """One change, applied at the top of a step. `values` is plain data that JSON can hold."""

    kind: str
    target: str
    values: Mapping[str, Any] = field(default_factory=dict)
    from_timeline: bool = False

    def to_document(self) -> dict[str, Any]:
        return dict(vars(self))


def handles(kind: str) -> Callable[[Handler], Handler]:
    """Register the function that carries out a kind of command: `handler(simulation, target, **values)`."""

    def register(handler: Handler) -> Handler:
        _HANDLERS[kind] = handler
        return handler

    return register


def carry_out(simulation: Simulation, command: Command) -> None:
    if command.kind not in _HANDLERS:
        raise UsageError(f"There is no command called {command.kind}. It may come from a newer rigsim.")
    _HANDLERS[command.kind](simulation, command.target, **command.values)


def argument(name: str, value: object, read: Callable[[Any], T]) -> T:
    """Check an argument with one of the model's readers, and name it in the error."""
    try:
        return read(value)
    except Refusal as refusal:
        raise UsageError(
            "\n".join(f"{dotted((name, *fault.path))}: {fault.message}" for fault in refusal.faults)
        ) from None


def vector(name: str, value: object, most: float = limits.EFFORT) -> Vector:
    return argument(name, value, lambda given: values.vector(given, -most, most))
