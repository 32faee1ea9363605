"""Naming the tables in a document by their digests, so that each can be stored once and compared quickly."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from rigsim.documents.tables import LISTED, PACKED, Table, unpack

_KEYS = {"mesh": ("vertices", "triangles"), "heightfield": ("heights",), "hull": ("points",)}
_SHOWN_ROWS = 8


def _shape_respelt(shape: Any, spell: Callable[[Any], Any]) -> Any:
    if not isinstance(shape, dict) or not isinstance(kind := shape.get("type"), str) or kind not in _KEYS:
        return shape
    return shape | {key: spell(shape[key]) for key in _KEYS[kind] if key in shape}


def _within(document: Any, spell: Callable[[Any], Any]) -> Any:
    if not isinstance(document, dict):
        return document
    return {
        key: [_shape_respelt(shape, spell) for shape in value]
        if key == "shapes" and isinstance(value, list)
        else _within(value, spell)
        for key, value in document.items()
    }


def _respelt(document: Any, spell: Callable[[Any], Any]) -> Any:
    """Tables are found by their place, in a shape or a list of `shapes`, so no name is ever taken for one."""
    return _within(_shape_respelt(document, spell), spell)


def _packed(table: Any) -> str:
    return table if isinstance(table, str) else Table.of(np.array(table)).packed


def heading(packed: str) -> tuple[str, int, int]:
    """Return a packed table's digest, and its numbers of rows and columns."""
    if (head := PACKED.match(packed)) is None:
        raise ValueError("a table is not packed")
    return head["digest"], int(head["rows"]), int(head["columns"])


def referenced(document: Any, tables: dict[str, str]) -> Any:
    """Return a document with `{table: DIGEST}` for each table, and add their packed texts to `tables`."""

    def spell(table: Any) -> dict[str, str]:
        digest = heading(packed := _packed(table))[0]
        tables[digest] = packed
        return {"table": digest}

    return _respelt(document, spell)


def resolved(document: Any, tables: Mapping[str, str]) -> Any:
    """Undo `referenced`. A table that is not there is a KeyError."""

    def spell(table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        _, rows, columns = heading(packed := tables[table["table"]])
        return packed if rows * columns > LISTED else unpack(packed).to_plain()

    return _respelt(document, spell)


def summarised(document: Any) -> Any:
    """Return a document for a person to read, with a few words for each table of more than a few rows."""

    def spell(table: Any) -> Any:
        if isinstance(table, list) and len(table) <= _SHOWN_ROWS and len(table[0]) <= _SHOWN_ROWS:
            return table
        digest, rows, columns = heading(_packed(table))
        return f"{rows:,} rows of {columns} ({digest[:12]})"

    return _respelt(document, spell)
