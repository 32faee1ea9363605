"""What the floors above may see of a user's world."""

from collections.abc import Callable
from typing import Any, Protocol

from rigsim.world.commands.command import Command
from rigsim.world.packing.state import WorldState


class WorldView(Protocol):
    """Its state, and what its last step did, as in `Simulation`. Changes go through the `World`."""

    state: WorldState
    queue: list[Command]
    applied: list[Command]
    events: list[dict[str, Any]]
    failure: str | None
    observers: list[Callable[[], None]]

    @property
    def digest(self) -> str: ...

    @property
    def outline(self) -> str: ...

    def describe(self) -> dict[str, Any]: ...
