"""Comparing two runs chunk by chunk, by the names of rows and words, and naming the first difference."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import astuple, replace
from numbers import Real
from typing import Any

import numpy as np

from rigsim.documents.arguments import whole
from rigsim.documents.bounds import FRAMES
from rigsim.documents.table_references import summarised
from rigsim.errors import UsageError
from rigsim.maths.arrays import Array
from rigsim.replay.frames import ByFrame, Chunk
from rigsim.replay.manifest import BODIES, COMPARED, FRAME_WORDS, HASHES, PADDING, WORKSPACES, Row, shared
from rigsim.replay.phrases import counted
from rigsim.replay.report import Affected, Comparison, Difference, Drift, DriftBounds, Peak, Value
from rigsim.replay.scene_diff import Edit, find_edits

ACROSS_REVISIONS = DriftBounds(mm=1.0, deg=1.0)
WITHIN_WINDOWS = DriftBounds(mm=10.0, deg=6.0)
_SIGN = 1 << 31
_FAR = float(np.finfo(np.float32).max)


def tolerance_of(mm: object, degrees: object, rebuild: bool) -> DriftBounds | None:
    """Check the tolerances that a user gave."""
    bounds: list[float | None] = []
    for unit, given in (("mm", mm), ("degrees", degrees)):
        if given is not None and not (isinstance(given, Real) and 0 <= float(given) < math.inf):
            raise UsageError(f"The tolerance in {unit} must be a finite number, 0 or more, not {given!r}.")
        bounds.append(float(given) if isinstance(given, Real) else None)
    if bounds == [None, None]:
        return None
    if rebuild:
        raise UsageError("Rebuilt frames start from recorded states and never drift, so leave the tolerance out.")
    return DriftBounds(*bounds)


def window_of(window: object, tolerance: DriftBounds | None, usual: DriftBounds) -> tuple[int, float, float]:
    """Check a window's length. Return it with the mm and deg that are allowed, which are `usual` unless given."""
    mm, deg = (
        own if given is None else given for given, own in zip(astuple(tolerance or usual), astuple(usual), strict=True)
    )
    return whole("window", window, 1, FRAMES), mm, deg


def blamed_first(edits: Iterable[Edit], names: Iterable[str | None]) -> tuple[Edit, ...]:
    """Put first the edits that name the last of these, then those that name the one before it."""
    blamed = [f".{name}." for name in names if name]
    return tuple(sorted(edits, key=lambda edit: [name not in f"{edit.key}." for name in reversed(blamed)]))


def solver_note(revisions: tuple[int, int]) -> list[str]:
    then, now = revisions
    return [f"The solver changed from revision {then} to {now}."] if then != now else []


def _value(bits: int) -> Value:
    number = float(np.uint32(bits).view(np.float32))
    return Value(number if math.isfinite(number) else None, f"0x{bits:08x}")


def _ulps(a: int, b: int) -> int:
    """Count the float32 steps between two words. The two zeros are at the same place."""
    a, b = (_SIGN - bits if bits & _SIGN else bits for bits in (a, b))
    return abs(a - b)


def _at(frame: int, table: str, row: Row) -> Difference:
    own = row.name if row.character is None else row.name[len(row.character) + 1 :] or None
    joint, body = (None, own) if table == BODIES else (own, None)
    return Difference(frame, table, row.character, row.slot, joint, body)


def _names(rows: list[Row]) -> list[str]:
    return [row.name for row in rows]


def _picked(table: Array, rows: list[int]) -> Array:
    return table if rows == list(range(table.shape[1])) else table[:, rows]


def _first_unlike(ours: ByFrame, theirs: ByFrame) -> int | None:
    def text(held: ByFrame, frame: int) -> str:
        return json.dumps(held.get(frame, []), sort_keys=True)

    return next((frame for frame in sorted({*ours, *theirs}) if text(ours, frame) != text(theirs, frame)), None)


def command_edits(recorded: Chunk, current: Chunk) -> list[Edit]:
    """Return the first frame's commands that differ, if any do."""
    ours, theirs = (
        {frame: list(map(summarised, chunk.calls(frame))) for frame in chunk.commands} for chunk in (recorded, current)
    )
    if (frame := _first_unlike(ours, theirs)) is None:
        return []
    return [Edit(f"commands in frame {frame}", ours.get(frame) or None, theirs.get(frame) or None)]


class _Words:
    """One table of two chunks, side by side."""

    def __init__(self, table: str, recorded: Chunk, current: Chunk) -> None:
        self.table, self.frames = table, recorded.frames
        self.own_words = recorded.manifest.own_words if table == WORKSPACES else {}
        self.names, rows = recorded.manifest.words[table], recorded.manifest.rows(table)
        our_rows, their_rows = shared(_names(rows), _names(current.manifest.rows(table)))
        used = [None if name in PADDING else name for name in self.names]
        self.words, self.their_words = shared(used, current.manifest.words[table])
        self.rows = [rows[row] for row in our_rows]
        self.ours, self.theirs = _picked(recorded.tables[table], our_rows), _picked(current.tables[table], their_rows)
        if self.names == current.manifest.words[table] and len(self.words) == len(self.names):
            self.unlike = self.ours != self.theirs
        else:
            self.unlike = self.ours[..., self.words] != self.theirs[..., self.their_words]

    def difference(self, index: int, row: int) -> Difference:
        """Describe the first differing word of a row."""
        column = int(self.unlike[index, row].argmax())
        word = self.words[column]
        a, b = int(self.ours[index, row, word]), int(self.theirs[index, row, self.their_words[column]])
        place = _at(self.frames[index], self.table, self.rows[row])
        own = self.own_words.get(self.rows[row].name, [])
        return replace(
            place,
            word=(own if word < len(own) else self.names)[word],
            word_index=word,
            recorded=_value(a),
            current=_value(b),
            ulps=_ulps(a, b),
        )


class Comparer:
    """Is shown the same frames of a recorded run and a current one, in order, and then gives its verdict."""

    def __init__(self, revisions: tuple[int, int], tolerance: DriftBounds | None, rebuilt: bool) -> None:
        self._solver_changed, self._rebuilt = revisions[0] != revisions[1], rebuilt
        self._tolerance = tolerance or (ACROSS_REVISIONS if self._solver_changed and not rebuilt else None)
        self._frames = self._joint_states = self._words = self._hashes = 0
        self._first: Difference | None = None
        self._drift: Drift | None = None
        self._commands: list[Edit] = []
        self._affected: dict[str, Affected] = {}
        self._notes, self._is_unlike = solver_note(revisions), False

    def fail(self, note: str) -> None:
        """Fail the comparison, whatever the tolerance."""
        self._notes.append(note)
        self._is_unlike = True

    def see(self, recorded: Chunk, current: Chunk) -> None:
        self._frames += len(recorded.frames)
        joints, _ = shared(_names(recorded.manifest.joints), _names(current.manifest.joints))
        self._joint_states += len(recorded.frames) * len(joints)
        has_words = HASHES not in recorded.tables and HASHES not in current.tables
        found = [
            *self._compare_contents(recorded, current),
            *(self._compare_words if has_words else self._compare_hashes)(recorded, current),
        ]
        if not self._rebuilt:
            self._measure_drift(recorded, current)
            if (frame := _first_unlike(recorded.events, current.events)) is not None:
                before, after = (json.dumps(chunk.events.get(frame, [])) for chunk in (recorded, current))
                found.append(Difference(frame, "events", detail=f"the events were {before}, and are {after}"))
        self._commands = self._commands or command_edits(recorded, current)
        self._first = self._first or min(found, key=lambda difference: difference.frame, default=None)

    def _compare_contents(self, recorded: Chunk, current: Chunk) -> Iterator[Difference]:
        old, new = (
            dict.fromkeys([*(f"body {r.name}" for r in manifest.bodies), *(f"joint {r.name}" for r in manifest.joints)])
            for manifest in (recorded.manifest, current.manifest)
        )
        changes = [f"{name} is gone" for name in old if name not in new]
        changes += [f"{name} is new" for name in new if name not in old]
        if changes:
            more = f", with {counted(len(changes) - 3, 'other')}" if len(changes) > 3 else ""
            difference = Difference(recorded.frames[0], "contents", detail=", ".join(changes[:3]) + more)
            if self._first and not self._is_unlike:
                self._notes.append(f"The contents differ from {difference}.")
            self._is_unlike = True
            yield difference

    def _compare_words(self, recorded: Chunk, current: Chunk) -> Iterator[Difference]:
        names = (FRAME_WORDS, WORKSPACES) if self._rebuilt else COMPARED
        tables = [_Words(name, recorded, current) for name in names]
        unlike_rows = [table.unlike.any(axis=2) for table in tables]
        for table, rows in zip(tables, unlike_rows, strict=True):
            self._words += table.unlike.size
            if rows.any():
                yield table.difference(*divmod(int(rows.argmax()), rows.shape[1]))
        if self._rebuilt:
            either = unlike_rows[0] | unlike_rows[1]
            for row in np.flatnonzero(either.any(axis=0)).tolist():
                index, name = int(either[:, row].argmax()), tables[0].rows[row].name
                table = tables[0 if unlike_rows[0][index, row] else 1]
                known = self._affected.get(name) or Affected(table.difference(index, row), 0)
                self._affected[name] = replace(known, frames=known.frames + int(either[:, row].sum()))

    def _compare_hashes(self, recorded: Chunk, current: Chunk) -> Iterator[Difference]:
        ours, theirs = shared(*([(p.table, p.owner) for p in chunk.manifest.parts] for chunk in (recorded, current)))
        unlike = (recorded.hashed().tables[HASHES][:, ours] != current.hashed().tables[HASHES][:, theirs]).any(axis=2)
        self._hashes += unlike.size
        if unlike.any():
            index, column = divmod(int(unlike.argmax()), len(ours))
            part = recorded.manifest.parts[ours[column]]
            yield _at(recorded.frames[index], part.table, part.owner)

    def _measure_drift(self, recorded: Chunk, current: Chunk) -> None:
        frames, *indices = np.intersect1d(recorded.posed, current.posed, return_indices=True)
        rows = shared(_names(recorded.manifest.bodies), _names(current.manifest.bodies))
        if not len(frames) or not rows[0]:
            return
        with np.errstate(all="ignore"):
            (p, q), (other_p, other_q) = (
                [_picked(array[index], row).astype(np.float64) for array in chunk.poses()]
                for chunk, index, row in zip((recorded, current), indices, rows, strict=True)
            )
            chords = np.linalg.norm(q - other_q, axis=2), np.linalg.norm(q + other_q, axis=2)
            angles = 4 * np.arctan2(np.minimum(*chords), np.maximum(*chords))
            measures = 1000 * np.linalg.norm(p - other_p, axis=2), np.degrees(angles)
        peaks = []
        for measure in measures:
            amounts = np.nan_to_num(measure, nan=_FAR, posinf=_FAR)
            index, column = divmod(int(amounts.argmax()), len(rows[0]))
            name = recorded.manifest.bodies[rows[0][column]].name
            peaks.append(Peak(float(amounts[index, column]), name, int(frames[index])))
        known = self._drift or Drift(peaks[0], peaks[1], 0)
        far, turned = (max(p, key=lambda peak: peak.amount) for p in ((known.mm, peaks[0]), (known.deg, peaks[1])))
        self._drift = Drift(far, turned, known.frames + len(frames))

    def conclude(self, recorded_scene: Mapping[str, Any], current_scene: Mapping[str, Any]) -> Comparison:
        first, tolerance, drift = self._first, self._tolerance, self._drift
        if first and tolerance and not drift:
            self.fail("These frames hold no poses, so the tolerance cannot be applied.")
        passed = not self._is_unlike and (not first or bool(tolerance and drift and tolerance.allows(drift)))
        edits = find_edits(recorded_scene, current_scene) + self._commands
        return Comparison(
            verdict="different" if not passed else "close" if first or self._solver_changed else "identical",
            frames=self._frames,
            joint_states=self._joint_states,
            words=self._words,
            hashes=self._hashes,
            first=first,
            edits=blamed_first(edits, (first.character, first.joint or first.body) if first else ()),
            drift=drift,
            tolerance=tolerance,
            affected=tuple(sorted(self._affected.values(), key=lambda entry: entry.first.frame)),
            rebuilt=self._rebuilt,
            solver_changed=self._solver_changed,
            notes=tuple(self._notes),
        )
