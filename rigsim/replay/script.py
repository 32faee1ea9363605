"""Giving a world the commands that a recording holds."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from rigsim.documents.faults import ValidationFailure
from rigsim.errors import RigsimError, SimulationError
from rigsim.replay.frames import Chunk
from rigsim.world import Command, Simulation


@contextlib.contextmanager
def fitting(frame: int) -> Iterator[None]:
    """Report whatever goes wrong inside as a recorded command that does not fit the scene."""
    try:
        yield
    except SimulationError:
        raise
    except (RigsimError, LookupError, TypeError, ValueError, ArithmeticError) as error:
        cause = (
            " ".join(fault.message for fault in error.faults) if isinstance(error, ValidationFailure) else f"{error!r}."
        )
        raise SimulationError(f"A command of frame {frame} does not fit this scene: {cause}") from None


def from_python(script: Chunk, frame: int) -> list[Command]:
    return [Command(**command) for command in script.calls(frame)]


def step_as_recorded(simulation: Simulation, script: Chunk) -> None:
    frame = simulation.state.frame + 1
    with fitting(frame):
        simulation.queue += from_python(script, frame)
        simulation.step()
