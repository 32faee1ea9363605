"""Every error that a user can cause, and the one warning category."""

from collections.abc import Iterable
from dataclasses import dataclass

_PROBLEMS_SHOWN = 200


class RigsimError(Exception):
    """The base of every error that rigsim raises on purpose."""


@dataclass(frozen=True)
class Problem:
    """One mistake in a definition. Lines and columns count from 1, and are None where there is no file."""

    message: str
    key: str = ""
    file: str | None = None
    line: int | None = None
    column: int | None = None

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part is not None)
        return ": ".join(part for part in (place, self.key, self.message) if part)


class DefinitionError(RigsimError):
    """A file or a Python definition is wrong. `problems` holds every mistake found."""

    def __init__(self, problems: Iterable[Problem] | str) -> None:
        self.problems = (Problem(problems),) if isinstance(problems, str) else tuple(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        lines = [str(problem) for problem in self.problems[:_PROBLEMS_SHOWN]]
        if len(self.problems) > _PROBLEMS_SHOWN:
            lines.append(f"... and {len(self.problems) - _PROBLEMS_SHOWN} more.")
        return "\n".join(lines)


class UnknownNameError(RigsimError, KeyError):
    """No body, joint, slot or character has that name."""

    def __str__(self) -> str:
        return Exception.__str__(self)  # KeyError would put the message in quotes.


class UsageError(RigsimError, ValueError):
    """A call was given a bad argument."""


class SimulationError(RigsimError):
    """The simulation cannot go on."""


class RecordingError(RigsimError):
    """A recording cannot be read or written."""


class SnapshotError(RigsimError):
    """A snapshot is damaged, or belongs to another world."""


class RigsimWarning(UserWarning):
    """Something is allowed, but probably not what was meant."""
