"""The key that a finding blames, and the one for which it suggests a value."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from rigsim.authoring.checks.finding import SEVERITIES, Finding
from rigsim.documents.base import FileModel, Model, plain
from rigsim.documents.faults import KeyPath, dotted
from rigsim.documents.origins import Origin
from rigsim.maths.tuples import DEGREE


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
    """A key of a definition, written or not."""

    origin: Origin
    path: KeyPath = ()
    holder: KeyPath = ()
    """The way to a rig or a clip from the scene that holds it, which names a value that is in no file."""

    @staticmethod
    def of(definition: FileModel, holder: KeyPath = ()) -> "Location":
        return Location(definition._origin, (), holder)

    def at(self, *keys: str | int) -> "Location":
        return replace(self, origin=self.origin.at(*keys), path=self.path + keys)

    def has(self, *keys: str | int) -> bool:
        """Whether a file gives this key, and nothing has changed it since."""
        return self.origin.at(*keys).is_written and not self.rank(*keys)

    def rank(self, *keys: str | int) -> int:
        """Return how late the last change to a key was made, by a profile or an extending rig; 0 if none was."""
        return self.origin.at(*keys).latest().rank

    def original(self, section: str, name: str) -> str:
        """Return the name of a rig's body or joint, or if it is still an exact mirror image, its original's."""
        original = self.origin.at(section, name).original
        return original if original and not (self.rank(section, name) or self.rank(section, original)) else name

    def opposite(self, name: str) -> str:
        """Return the body on the other side of a rig's `mirror`, or the same one."""
        images = {image: part.original for image, part in self.origin.at("bodies").parts.items() if part.original}
        return images.get(name) or next((str(image) for image in images if images[image] == name), name)

    def change(self, old: Model, new: Model) -> tuple["Location", Any]:
        """Return the one key of this block that differs, with its new value; or else the whole block."""
        before, after = old.to_document(), new.to_document()
        changed = [key for key in before | after if before.get(key) != after.get(key)]
        return (self.at(changed[0]), after[changed[0]]) if len(changed) == 1 and changed[0] in after else (self, after)

    def finding(
        self, code: str, message: str, amount: float, unit: str, value: Any, target: "Location | None" = None
    ) -> Finding:
        """Blame this key, and suggest a value for it or for `target`."""
        target = target or self
        origin = max(self.origin.latest(), target.origin.latest(), key=lambda each: each.rank)
        key, suggested = origin.key, target.origin.key
        if origin.source is None:
            key, suggested = self.holder + self.path, target.holder + target.path
        elif origin.rank:  # A wildcard may have set it, so the value is suggested for this one name.
            is_beside = self.path[:1] == target.path[:1] and (origin.path[0] == "bodies") == (self.path[0] == "bodies")
            suggested = (*origin.home, origin.path[0], *target.path[1:]) if is_beside else ()
            suggested = key if suggested and value is None else suggested
        elif target.origin.position[0] != origin.source.file:
            suggested = ()
        figure, value = float(f"{amount:.6g}"), _tidied(value) if suggested else None
        file, line, column = origin.position
        return Finding(code, SEVERITIES[code], message, dotted(key), file, line, column, figure, unit, suggested, value)
