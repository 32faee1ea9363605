"""Finding every joint and override that a parsed file writes, without needing the rest of the file to be valid."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from rigsim.documents.context import LoadContext
from rigsim.documents.faults import KeyPath, ValidationFailure, shown
from rigsim.documents.positions import Source
from rigsim.errors import DefinitionError, Problem
from rigsim.model import files
from rigsim.model.characters.mirror import Mirror
from rigsim.model.characters.rig import Rig
from rigsim.model.joints.references import entries_of, setting_of


class JointOccurrence(NamedTuple):
    """A joint's settings as written. `joints` names each joint that takes them, such as a mirror image."""

    path: KeyPath
    settings: Mapping[str, Any]
    joints: tuple[str, ...]


class JointOccurrences:
    """Iterates over the joints that occur in one rig or scene."""

    def __init__(self, data: Mapping[str, Any], source: Source, folder: Path) -> None:
        self.data, self.source, self.folder = data, source, folder
        self.characters = dict(entries_of(data.get("characters")))
        self.rigs = dict(entries_of(data.get("rigs")))
        self._built: dict[str | int, Rig] = {}

    def __iter__(self) -> Iterator[JointOccurrence]:
        yield from self._joints((), self.data)
        for name, rig in self.rigs.items():
            yield from self._joints(("rigs", name), rig)
        for name, character in self.characters.items():
            yield from self._joints(("characters", name, "rig"), setting_of(character, "rig"))
            yield from self._overrides(("characters", name), character, name)
        timeline = self.data.get("timeline")
        for index, entry in enumerate(timeline if isinstance(timeline, list) else ()):
            yield from self._overrides(("timeline", index), entry, setting_of(entry, "character"))

    def outside_rigs(self) -> Iterator[tuple[str, Rig]]:
        """Yield each valid rig that the characters take from another file, with that file's name."""
        references = (self._reference(name) for name in self.characters)
        for reference in dict.fromkeys(reference for reference in references if isinstance(reference, str)):
            with suppress(DefinitionError):
                rig = self._build(reference)
                yield rig.source.file if rig.source else reference, rig

    def _joints(self, path: KeyPath, holder: object) -> Iterator[JointOccurrence]:
        joints = dict(entries_of(setting_of(holder, "joints")))
        images: dict[str, str] = {}
        if (mirror := setting_of(holder, "mirror")) is not None:
            try:
                images = {name: image for image, name in Mirror.read(mirror).images(joints).items()}
            except ValidationFailure as failure:
                raise DefinitionError(self.source.problem(*fault) for fault in failure.under(*path, "mirror")) from None
        for name, joint in joints.items():
            if isinstance(joint, Mapping):
                yield JointOccurrence(
                    (*path, "joints", name), joint, (name, images[name]) if name in images else (name,)
                )

    def _overrides(self, path: KeyPath, holder: object, characters: object) -> Iterator[JointOccurrence]:
        for key, override in entries_of(setting_of(holder, "overrides")):
            if isinstance(override, Mapping):
                place, owners = (*path, "overrides", key), characters if isinstance(characters, list) else [characters]
                names = [self._slot_name(place, owner, key) for owner in owners] if key.isdecimal() else [key]
                yield JointOccurrence(place, override, tuple(dict.fromkeys(names)))

    def _slot_name(self, path: KeyPath, character: object, slot: str) -> str:
        reference = self._reference(character) if isinstance(character, str) else None
        causes: tuple[Problem, ...] = ()
        message = f"{shown(character)} is not a character with a rig, so this slot's joint is unknown."
        if isinstance(reference, str | Mapping):
            try:
                for name, joint in self._build(reference).joints.items():
                    if str(joint.slot) == (slot.lstrip("0") or "0"):
                        return name
                message = f"the rig of {shown(character)} has no such slot."
            except DefinitionError as error:
                causes, message = error.problems, "this slot's joint is unknown until its rig is valid:"
        raise DefinitionError([self.source.problem(path, message, on_key=True), *causes])

    def _reference(self, character: str) -> Any:
        """Return a character's rig as written inline, or its path or bundled name."""
        reference = setting_of(self.characters.get(character), "rig")
        return self.rigs.get(reference, reference) if isinstance(reference, str) else reference

    def _build(self, reference: str | Mapping[str, Any]) -> Rig:
        key = reference if isinstance(reference, str) else id(reference)
        if key not in self._built:
            context = LoadContext(is_document=True, folder=self.folder)
            is_file = isinstance(reference, str)
            self._built[key] = (
                files.load(Rig, str(reference), self.folder) if is_file else Rig.build(reference, context)
            )
        return self._built[key]
