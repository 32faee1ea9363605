"""Every slot's measures through a recording, as CSV or NPZ."""

from __future__ import annotations

import io
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from rigsim.errors import UsageError
from rigsim.exchange.baking.run import Clock, check_character, check_size, played
from rigsim.maths.arrays import Array
from rigsim.replay.recording import Recording

_PARTS = {
    "swing": ("y", "z"),
    "twist": (),
    "limit_distance": ("swing", "twist"),
    "gap": (),
    "force": ("x", "y", "z"),
    "torque": ("x", "y", "z"),
    "drive_torque": ("x", "y", "z"),
}
_COLUMNS = [column for name, parts in _PARTS.items() for column in [f"{name}_{part}" for part in parts] or [name]]
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_NOT_TEXT = re.compile(rf"[\W\d]|(true|false)\s*$|({_MONTHS})[a-z]*[\s.,/-]*\d[\d\s.,/-]*$", re.IGNORECASE)


def as_text(name: str) -> str:
    """Quote a name. If a spreadsheet could take it for a formula, number, date or flag, an apostrophe goes first."""
    marked = f"'{name}" if _NOT_TEXT.match(name) else name
    return '"' + marked.replace('"', '""') + '"'


def csv_bytes(columns: Iterable[str], lines: Iterable[str], names: Iterable[str]) -> bytes:
    """Excel needs a byte-order mark if any of the names in the lines is not ASCII."""
    file = io.BytesIO()
    file.write(f"{','.join(columns)}\r\n".encode("utf-8" if "".join(names).isascii() else "utf-8-sig"))
    file.writelines(f"{line}\r\n".encode() for line in lines)
    return file.getvalue()


@dataclass(frozen=True)
class Measures:
    frames: Array
    times: Array
    slots: list[tuple[str, int, str]]
    """Each one's character, number and name."""
    values: Array
    """(frames, slots, columns) float32, NaN while a character is not there."""

    @classmethod
    def of(cls, recording: Recording, clock: Clock, character: str | None) -> Measures:
        """Take the frame nearest to each moment: a force is its frame's mean, so nothing is interpolated."""
        from rigsim.world import measure_slots

        frames = np.unique(np.floor(clock.frames + 0.5).astype(np.int64)) + clock.first
        rows = {frame: row for row, frame in enumerate(frames.tolist())}
        tables: dict[tuple[tuple[str, int, str], ...], Array] = {}
        characters: dict[str, None] = {}
        for state in played(recording, clock.first, clock.last):
            characters |= dict.fromkeys(state.packed.characters)
            for name, held in state.packed.characters.items():
                if state.frame in rows and character in (None, name) and held.rig.joints:
                    own = tuple((name, joint.slot or 0, key) for key, joint in held.rig.joints.items())
                    if own not in tables:
                        check_size(len(frames), len(own) + sum(map(len, tables)))
                        tables[own] = np.full((len(frames), len(own), len(_COLUMNS)), np.nan, np.float32)
                    found = measure_slots(state, held.joints)
                    tables[own][rows[state.frame]] = np.column_stack([getattr(found, key) for key in _PARTS])
        check_character(recording, character, characters)
        if not tables:
            raise UsageError(f"{recording.path} has no slots to measure. Bake it to .glb for the motion of its bodies.")
        slots = [slot for own in tables for slot in own]
        return cls(frames, frames / recording.scene.rate, slots, np.concatenate(list(tables.values()), axis=1))

    def to_csv(self) -> bytes:
        labels = [f"{as_text(character)},{number},{as_text(name)}" for character, number, name in self.slots]
        lines = (
            f"{frame},{time:.9g},{label},{','.join(row)}"
            for frame, time, values in zip(self.frames.tolist(), self.times.tolist(), self.values, strict=True)
            for label, row in zip(labels, values.astype(str).tolist(), strict=True)
            if row[0] != "nan"
        )
        return csv_bytes(["frame", "time", "character", "slot", "joint", *_COLUMNS], lines, labels)

    def to_npz(self) -> bytes:
        character, slot, joint = map(np.array, zip(*self.slots, strict=True))
        arrays: dict[str, Any] = {"frame": self.frames, "time": self.times}
        arrays |= {"character": character, "slot": slot, "joint": joint}
        for name, parts in _PARTS.items():
            columns = [_COLUMNS.index(f"{name}_{part}") for part in parts] or _COLUMNS.index(name)
            arrays[name] = self.values[..., columns]
        file = io.BytesIO()
        np.savez_compressed(file, **arrays)
        return file.getvalue()
