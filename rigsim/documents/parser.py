"""Parsing YAML or JSON into lists, mappings and text, keeping every position.

Only the parser's events are used. PyYAML's YAML 1.1 resolvers never see a scalar (`scalars` reads them, by YAML 1.2),
and nesting is refused here before anything can recurse deeply.
"""

from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

import yaml

from rigsim.documents import bounds
from rigsim.documents.decoding import decode
from rigsim.documents.faults import KeyPath, dotted, shown
from rigsim.documents.positions import Place, Position, Source
from rigsim.documents.syntax import TOO_DEEP, quote_advice, syntax_problem, tidied
from rigsim.errors import DefinitionError, Problem

if TYPE_CHECKING:
    _Parser = yaml.BaseLoader
else:
    _Parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)

_NULLS = frozenset(("", "~", "null", "Null", "NULL"))
_TAGS = {None, "!"} | {f"tag:yaml.org,2002:{tag}" for tag in ("str", "int", "float", "bool", "null", "seq", "map")}


class _Anchored(NamedTuple):
    value: Any
    place: Place
    size: int
    height: int


def _position(event: Any) -> Position:
    return (event.start_mark.line + 1, event.start_mark.column + 1)


class _Loader(_Parser):
    next_event: Any = _Parser.get_event

    def __init__(self, text: str, file: str) -> None:
        super().__init__(text)
        self.file = file
        self.problems: list[Problem] = []
        self.anchored: dict[str, _Anchored] = {}
        self.value_count = 0
        self.deepest = 0

    def report(self, position: Position, path: KeyPath, message: str) -> None:
        self.problems.append(Problem(message, dotted(path), self.file, *position))

    def refuse(self, position: Position, path: KeyPath, message: str) -> NoReturn:
        self.report(position, path, message)
        raise DefinitionError(self.problems)

    def read_file(self) -> tuple[Any, Place]:
        data, place = None, Place((1, 1), (1, 1), None)
        while not isinstance(event := self.next_event(), yaml.StreamEndEvent):
            if isinstance(event, yaml.DocumentStartEvent):
                document = self.read_value(self.next_event(), (), None)
                if document[0] is not None:
                    if data is not None:
                        self.refuse(_position(event), (), "a second document starts here. Keep one to a file.")
                    data, place = document
        if data is None:
            self.refuse(
                (1, 1), (), "the file is empty. Start it with its `format`: rig/1, scene/1, clip/1 or profile/1."
            )
        return data, place

    def count(self, position: Position, path: KeyPath, size: int, depth: int) -> None:
        self.value_count += size
        self.deepest = max(self.deepest, depth)
        if depth > bounds.NESTING:
            self.refuse(position, path[:4], TOO_DEEP)
        if self.value_count > bounds.VALUES:
            message = f"the file passes the limit of {bounds.VALUES:,} values, counting what aliases stand for."
            self.refuse(position, path, f"{message} Move repeated parts into a rig.")

    def read_value(self, event: Any, path: KeyPath, key: Position | None) -> tuple[Any, Place]:
        position = _position(event)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchored:
                message = f"*{event.anchor} refers to nothing complete. Define &{event.anchor} above it, not around it."
                self.refuse(position, path, message)
            target = self.anchored[event.anchor]
            self.count(position, path, target.size, len(path) + target.height)
            return target.value, target.place._replace(key=key or position)
        if event.tag not in _TAGS:
            self.report(position, path, f"the tag {shown(event.tag)} is not supported. Remove it.")
        count_before, deepest_before, self.deepest = self.value_count, self.deepest, 0
        self.count(position, path, 1, len(path))
        children: dict[str | int, Place] | None = None
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            value = None if not event.style and event.value in _NULLS else event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            value, children = self.read_list(path)
        else:
            value, children = self.read_mapping(path)
        place = Place(position, key or position, children)
        if event.anchor is not None:
            size = self.value_count - count_before
            self.anchored[event.anchor] = _Anchored(value, place, size, self.deepest - len(path))
        self.deepest = max(self.deepest, deepest_before)
        return value, place

    def read_list(self, path: KeyPath) -> tuple[list[Any], dict[str | int, Place]]:
        items: list[Any] = []
        places: dict[str | int, Place] = {}
        while not isinstance(event := self.next_event(), yaml.SequenceEndEvent):
            item, places[len(items)] = self.read_value(event, (*path, len(items)), None)
            items.append(item)
        return items, places

    def read_mapping(self, path: KeyPath) -> tuple[dict[str, Any], dict[str | int, Place]]:
        entries: dict[str, Any] = {}
        places: dict[str | int, Place] = {}
        while not isinstance(event := self.next_event(), yaml.MappingEndEvent):
            position = _position(event)
            key = event.value if isinstance(event, yaml.ScalarEvent) else None
            if isinstance(event, yaml.AliasEvent) and event.anchor not in self.anchored:
                self.refuse(position, path, quote_advice(f"*{event.anchor}"))
            if key is None or event.anchor is not None:
                key = self.read_value(event, (*path, "?"), None)[0]
            if not isinstance(key, str):
                self.refuse(position, path, "a key must be plain text. Check the brackets and colons.")
            value, place = self.read_value(self.next_event(), (*path, key), position)
            if key in entries:
                message = f"is given twice, on lines {places[key].key[0]} and {position[0]}. Remove or rename one."
                self.report(position, (*path, key), message)
            elif value is None and ":" in key:
                fixed = shown(key.replace(":", ": ", 1))
                self.report(position, (*path, key), f"no space follows the colon. Write `{fixed}`.")
            elif value is None and key[:1].isdigit() and entries:
                self.report(position, (*path, key), "is a key with no value. Decimals take a point: 0.5, not 0,5.")
            else:
                entries[key], places[key] = value, place
        return self.merged(entries, places, path) if "<<" in entries else (entries, places)

    def merged(
        self, entries: dict[str, Any], places: dict[str | int, Place], path: KeyPath
    ) -> tuple[dict[str, Any], dict[str | int, Place]]:
        """Apply a `<<` key, whose mappings supply the keys that are not written, the earliest first."""
        value, place = entries.pop("<<"), places.pop("<<")
        bases = (
            zip(value, (place.children or {}).values(), strict=True) if isinstance(value, list) else [(value, place)]
        )
        inherited: dict[str, Any] = {}
        for base, base_place in bases:
            if not isinstance(base, dict):
                self.refuse(place.key, (*path, "<<"), "only mappings can be merged. Write `<<: *name`.")
            for key, item in base.items():
                inherited.setdefault(key, item)
                places.setdefault(key, (base_place.children or {})[key])
        return inherited | entries, places


def parse(content: bytes, file: str, warn: bool = True) -> tuple[Any, Source, list[Problem]]:
    """Return a file's data, its positions, and the mistakes that did not stop the parser."""
    decoded = decode(content)
    text = tidied(decoded.text, file)
    if warn:
        decoded.warn_unless_unicode(file)
    loader = _Loader(text, file)
    try:
        data, place = loader.read_file()
    except yaml.MarkedYAMLError as error:
        raise DefinitionError([*loader.problems, syntax_problem(error, text, file)]) from None
    return data, Source(file, place), loader.problems
