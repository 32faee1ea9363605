"""What a comparison found, as data and as text."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, Literal

from rigsim.replay.manifest import BODIES, CARRIED, FRAME_WORDS, WORKSPACES
from rigsim.replay.phrases import counted
from rigsim.replay.ranking import Windows
from rigsim.replay.scene_diff import Edit

_LISTED, _VALUE_LENGTH = 24, 160
_WORD_KINDS = {FRAME_WORDS: "frame word", WORKSPACES: "workspace word", BODIES: "body word", CARRIED: "carried word"}


@dataclass(frozen=True)
class Value:
    """One float32 word. `number` is None unless it is finite."""

    number: float | None
    hex: str

    def __str__(self) -> str:
        return f"{'not finite' if self.number is None else f'{self.number:.9g}'} ({self.hex})"


@dataclass(frozen=True)
class Difference:
    """Where two runs differ. Hashes tell only the frame, the table and the character, or the lone joint or body."""

    frame: int
    table: str
    """frame_words, workspaces, bodies or carried; or contents or events, which `detail` describes."""
    character: str | None = None
    slot: int | None = None
    joint: str | None = None
    body: str | None = None
    word: str | None = None
    word_index: int | None = None
    recorded: Value | None = None
    current: Value | None = None
    ulps: int | None = None
    detail: str | None = None

    @property
    def place(self) -> str:
        parts = {"character": self.character, "slot": self.slot, "joint": self.joint, "body": self.body}
        return ", ".join(f"{what} {which}" for what, which in parts.items() if which is not None)

    def __str__(self) -> str:
        if self.detail:
            return f"frame {self.frame}: {self.detail}"
        if self.word is None:
            return f"frame {self.frame}, {self.place}: the hash of its {self.table.replace('_', ' ')}"
        return f"frame {self.frame}, {self.place}, {_WORD_KINDS[self.table]} {self.word_index} ({self.word})"


@dataclass(frozen=True)
class Affected:
    """A joint whose words differ: where they first do, and in how many frames."""

    first: Difference
    frames: int


@dataclass(frozen=True)
class Peak:
    """The largest value of some measure, and whose it was and when."""

    amount: float
    name: str
    frame: int


@dataclass(frozen=True)
class Drift:
    """How far apart the bodies' authored frames get."""

    mm: Peak
    deg: Peak
    frames: int
    """How many frames had poses to measure."""


@dataclass(frozen=True)
class DriftBounds:
    """How far bodies may drift. None sets no bound."""

    mm: float | None
    deg: float | None

    def allows(self, drift: Drift) -> bool:
        bounds = ((self.mm, drift.mm), (self.deg, drift.deg))
        return all(most is None or peak.amount <= most for most, peak in bounds)

    def __str__(self) -> str:
        bounds = ((self.mm, "mm"), (self.deg, "deg"))
        return " and ".join(f"{most:g} {unit}" for most, unit in bounds if most is not None)


def _spelled(value: Any) -> str:
    text = "(left out)" if value is None else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _VALUE_LENGTH else text[: _VALUE_LENGTH - 3] + "..."


def edit_line(edit: Edit) -> str:
    return (
        f"{edit.key}: {_spelled(edit.recorded)} -> {_spelled(edit.current)}"
        + (f" (in {len(edit.characters):,} characters)" if len(edit.characters) > 1 else "")
        + (f" ({edit.file}:{edit.line})" if edit.file else "")
    )


def _listed(title: str, lines: list[str]) -> Iterator[str]:
    if lines:
        yield title
        yield from (f"  {line}" for line in lines[:_LISTED])
        if len(lines) > _LISTED:
            yield f"  ... and {len(lines) - _LISTED:,} more; the JSON report has them all."


@dataclass(frozen=True, repr=False)
class Comparison:
    """The outcome of a replay or a diff. It is true if it passed, and prints as the commands' report."""

    verdict: Literal["identical", "close", "different"]
    """`close` passes within a tolerance, or across solver revisions."""
    frames: int
    joint_states: int
    words: int
    hashes: int
    first: Difference | None
    edits: tuple[Edit, ...]
    """The fields of the scene, and the first frame's commands, that differ; those of the blamed joint come first."""
    drift: Drift | None
    tolerance: DriftBounds | None
    affected: tuple[Affected, ...]
    """Every joint that differs. It is filled only when workspaces are rebuilt from recorded states."""
    rebuilt: bool
    solver_changed: bool
    notes: tuple[str, ...]
    windows: Windows | None = None
    """With a window, this holds what was found, and `first` and `drift` are None."""

    @property
    def passed(self) -> bool:
        return self.verdict != "different"

    def __bool__(self) -> bool:
        return self.passed

    def to_document(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        return {"passed": self.passed, **asdict(self)}

    def __repr__(self) -> str:
        return f"<Comparison: {self.verdict}{f' at {self.first}' if self.first else ''}>"

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        verdict: str = self.verdict
        if self.tolerance and self.verdict == "close":
            verdict = f"close (within {self.tolerance})"
        amount = counted(self.hashes, "hash", "hashes") if self.hashes else counted(self.words, "word")
        how = ", each frame rebuilt from its recorded state" if self.rebuilt else ""
        compared = f", {counted(self.joint_states, 'joint state')} and {amount} compared{how}"
        yield f"{verdict}: {counted(self.frames, 'frame')}{f' in {self.windows}' if self.windows else compared}"
        yield from self.notes
        if self.windows:
            yield from self.windows.lines(self.tolerance)
        if first := self.first:
            yield f"First difference: {first}"
            if first.recorded and first.current:
                yield f"  recorded  {first.recorded}"
                yield f"  current   {first.current}"
                yield f"  distance  {counted(first.ulps, 'ulp') if first.ulps else '0 ulps: the zeros differ in sign'}"
        edits = [edit_line(edit) for edit in self.edits]
        differs = not self.passed or self.first or (self.windows and self.verdict != "identical")
        yield from _listed("Edits:" if differs else "Edits that changed nothing compared:", edits)
        if self.first and not edits:
            yield "No field of the scene differs."
        joints = [f"{entry.first}; differs in {counted(entry.frames, 'frame')}" for entry in self.affected]
        yield from _listed("Affected joints:", joints)
        if self.drift and self.verdict != "identical":
            far, turned = self.drift.mm, self.drift.deg
            sampled = f", in the {counted(self.drift.frames, 'frame')} with poses" if self.hashes else ""
            yield (
                f"Bodies drift by up to {far.amount:,.4g} mm ({far.name}, frame {far.frame}) "
                f"and {turned.amount:.4g} deg ({turned.name}, frame {turned.frame}){sampled}."
            )
            if self.tolerance and not self.tolerance.allows(self.drift):
                yield f"That is beyond the tolerance of {self.tolerance}."
