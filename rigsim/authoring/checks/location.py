"""Where a value was written, which a built definition no longer says."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from rigsim.authoring.checks.finding import SEVERITIES, Finding
from rigsim.documents.base import FileModel, Model, plain
from rigsim.documents.faults import KeyPath, ValidationFailure, dotted
from rigsim.documents.parser import parse
from rigsim.documents.positions import Source
from rigsim.errors import DefinitionError
from rigsim.maths.tuples import DEGREE
from rigsim.model import files
from rigsim.model.characters.mirror import Mirror


def in_degrees(radians: float) -> str:
    return f"{round(radians / DEGREE, 2) + 0.0:.8g}deg"


def _tidied(value: Any) -> Any:
    """Return a value as a person would type it."""
    value = plain(value)
    if isinstance(value, Mapping):
        return {key: _tidied(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_tidied(item) for item in value]
    if isinstance(value, float):
        rounded = round(value, 5) if abs(value) >= 0.1 else float(f"{round(value, 12):.5g}")
        return int(rounded) if rounded.is_integer() else rounded
    return value


@dataclass(frozen=True)
class Location:
    """A key of a file, written or not, with the text that the file has there."""

    source: Source | None
    written: Any = None
    path: KeyPath = ()

    @staticmethod
    def of(definition: FileModel) -> "Location":
        if (source := definition.source) is not None:
            with suppress(DefinitionError):
                data, now, _ = parse(files.read_bytes(Path(source.file)), source.file, warn=False)
                if now.root == source.root:  # The file may have been edited since it was loaded.
                    return Location(source, data)
        return Location(source)

    def at(self, *keys: str | int) -> "Location":
        written = self.written
        for key in keys:
            if isinstance(written, list) and isinstance(key, int):
                written = written[key] if key < len(written) else None
            else:
                written = written.get(key) if isinstance(written, Mapping) else None
        return replace(self, written=written, path=self.path + keys)

    def has(self, *keys: str | int) -> bool:
        return self.at(*keys).written is not None

    @cached_property
    def mirror(self) -> Mirror | None:
        """The marks of the rig that is written here."""
        with suppress(ValidationFailure):
            return Mirror.read(self.at("mirror").written)
        return None

    def opposite(self, name: str) -> str:
        return self.mirror.opposite(name) if self.mirror else name

    def original(self, section: str, name: str) -> str:
        """Return the name under which a rig's body or joint is written: for a mirror image, its original's."""
        return name if self.has(section, name) else self.opposite(name)

    def entry(self, section: str, name: str) -> "Location":
        return self.at(section, self.original(section, name))

    def change(self, old: Model, new: Model) -> tuple["Location", Any]:
        """Return the one key of this block that differs, with its new value; or else the whole block."""
        before, after = old.to_document(), new.to_document()
        changed = [key for key in before | after if before.get(key) != after.get(key)]
        return (self.at(changed[0]), after[changed[0]]) if len(changed) == 1 and changed[0] in after else (self, after)

    def finding(
        self, code: str, message: str, amount: float, unit: str, value: Any, target: "Location | None" = None
    ) -> Finding:
        """Blame this key, and suggest a value for it or for `target`."""
        file, line, column = (self.source.file, *self.source.locate(self.path, True)) if self.source else (None,) * 3
        place, figure = (dotted(self.path), file, line, column), float(f"{amount:.6g}")
        return Finding(code, SEVERITIES[code], message, *place, figure, unit, (target or self).path, _tidied(value))
