"""What the rows and words of a recording's tables stand for, and how rows are hashed."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from rigsim.maths.arrays import Array

FRAME_WORDS, WORKSPACES, BODIES = "frame_words", "workspaces", "bodies"
CARRIED, SLEEP, HASHES = "carried", "sleep", "hashes"
HASHED = (FRAME_WORDS, WORKSPACES, BODIES)
COMPARED = (*HASHED, CARRIED)
"""In the order of cause and effect within a frame, which is the order of blame."""
PADDING = ("padding_a", "padding_b")


class Row(NamedTuple):
    """A body or a joint under its full name, such as `rider.knee_l`, or a whole character."""

    name: str
    character: str | None = None
    slot: int | None = None

    @property
    def owner(self) -> Row:
        return self if self.character is None else Row(self.character, self.character)


class Part(NamedTuple):
    """The rows of one table that share a hash: a character's, or a single one of the scene."""

    table: str
    owner: Row
    rows: slice


def _runs(rows: list[Row]) -> list[tuple[Row, slice]]:
    runs, start = [], 0
    for owner, members in groupby(row.owner for row in rows):
        stop = start + len(list(members))
        runs.append((owner, slice(start, stop)))
        start = stop
    return runs


@dataclass(frozen=True, eq=False)
class Manifest:
    """A world's contents for a run of frames."""

    bodies: list[Row]
    joints: list[Row]
    words: dict[str, list[str]]
    """The name of every word of every table, so that a file outlives the layout that wrote it."""
    authored: Array
    """(bodies, 7) float32: each authored frame's origin and orientation in its mass frame."""
    own_words: Mapping[str, list[str]] = field(default_factory=dict)
    """For each joint that is built from rows, the names that its first workspace words have instead."""

    @cached_property
    def instances(self) -> list[Row]:
        """What sleeps as one: characters and lone bodies."""
        return [owner for owner, _ in _runs(self.bodies)]

    @cached_property
    def parts(self) -> list[Part]:
        return [Part(table, owner, rows) for table in HASHED for owner, rows in _runs(self.rows(table))]

    def rows(self, table: str) -> list[Row]:
        return self.bodies if table == BODIES else self.instances if table == SLEEP else self.joints

    def shape(self, table: str) -> tuple[int, int]:
        """Return a table's rows and words."""
        return (len(self.parts), 2) if table == HASHES else (len(self.rows(table)), len(self.words[table]))

    def to_document(self) -> dict[str, Any]:
        return {"bodies": self.bodies, "joints": self.joints, "words": self.words, "own_words": self.own_words}

    @classmethod
    def from_document(cls, document: Mapping[str, Any], authored: Array) -> Manifest:
        bodies, joints = (
            [Row(str(name), who and str(who), slot if slot is None else int(slot)) for name, who, slot in document[key]]
            for key in ("bodies", "joints")
        )
        words = {table: [str(name) for name in document["words"][table]] for table in (*COMPARED, SLEEP)}
        own = {str(joint): [str(name) for name in names] for joint, names in document.get("own_words", {}).items()}
        return cls(bodies, joints, words, authored.view(np.float32).reshape(len(bodies), 7), own)


def shared(ours: list[Any], theirs: list[Any]) -> tuple[list[int], list[int]]:
    """Return where the items that two lists have in common stand in each."""
    places = {item: place for place, item in enumerate(theirs)}
    found = [place for place, item in enumerate(ours) if item in places]
    return found, [places[ours[place]] for place in found]


class Hasher:
    """Hashes every part of some (rows, words) tables, in place, as often as their contents change."""

    def __init__(self, manifest: Manifest, tables: Mapping[str, Array]) -> None:
        self._frame_words, self._copy = tables[FRAME_WORDS], np.empty(manifest.shape(FRAME_WORDS), "<u4")
        self._padding = [self._copy[:, n] for n, name in enumerate(manifest.words[FRAME_WORDS]) if name in PADDING]
        sources = {**tables, FRAME_WORDS: self._copy}
        self._views = [sources[part.table][part.rows].data.cast("B") for part in manifest.parts]

    def __call__(self) -> list[int]:
        self._copy[...] = self._frame_words
        for lane in self._padding:
            lane.fill(0)
        return list(map(xxh3_64_intdigest, self._views))
