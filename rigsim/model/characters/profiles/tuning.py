"""Making changes to a rig's bodies and joints, and keeping the origin of every value."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from rigsim.documents.context import LoadContext, current, within
from rigsim.documents.faults import Fault, KeyPath, ValidationFailure
from rigsim.documents.origins import Origin
from rigsim.errors import Problem
from rigsim.model.bodies.body import Body
from rigsim.model.characters.mirror import Mirror
from rigsim.model.characters.profiles.changes import Change, is_factor, leaves
from rigsim.model.characters.profiles.merging import Merge, Write
from rigsim.model.characters.profiles.mirroring import mirror_body_change, mirror_joint_change, without
from rigsim.model.characters.profiles.profile import Profile
from rigsim.model.characters.profiles.selection import Selector
from rigsim.model.joints.general import Joint

_NAMES_SHOWN = 4


class _Entry(NamedTuple):
    """One change as it is written, and the names that it selects."""

    change: Change
    origin: Origin
    names: list[str]


def _blamed(path: KeyPath, change: Change, writes: list[Write]) -> KeyPath:
    """Return the change's key that is nearest to a faulty value."""
    causes = {write.path: write.cause for write in writes if not write.is_copy}
    keys = {leaf: leaf for leaf, _ in leaves(change)} | causes

    def shared(other: KeyPath) -> int:
        return next((count for count, (a, b) in enumerate(zip(path, other, strict=False)) if a != b), len(path))

    return keys[max(reversed(keys), key=shared)]


def refuse(mistakes: Iterable[tuple[Origin, str]]) -> None:
    """Raise a ValidationFailure if there are any mistakes. Each is reported in the file that has it."""
    if found := list(mistakes):
        current().problems += [origin.problem(message) for origin, message in found if origin.source]
        raise ValidationFailure([Fault(origin.key, message) for origin, message in found if not origin.source])


class Tuning:
    """A rig's bodies and joints, while changes are made to them."""

    def __init__(self, bodies: Mapping[str, Body], joints: Mapping[str, Joint], origin: Origin) -> None:
        self.bodies, self.joints, self.origin = dict(bodies), dict(joints), origin
        self.warnings: list[Problem] = []
        self._rank = origin.latest().rank
        self._mistakes: dict[tuple[KeyPath, str], tuple[Origin, dict[str, None]]] = {}

    def apply(self, profile: Profile, home: Origin) -> None:
        """Bodies change first, so that a joint's shorthand finds them where they will stay."""
        is_mirrored = self.change("bodies", profile.bodies, profile.mirror, home.at("bodies"))
        is_mirrored |= self.change("joints", profile.slots, profile.mirror, home.at("slots"))
        if profile.mirror and not is_mirrored:
            message = f"has no effect: nothing that is changed is marked {profile.mirror.source} and has another side."
            self.warnings.append(home.at("mirror").problem(f"{message} Check the marks."))

    def change(self, section: str, changes: Mapping[str, Any], mirror: Mirror | None, home: Origin) -> bool:
        """Make changes to the `bodies` or the `joints`, in order. Return whether any is for both sides."""
        selector, entries = Selector(section, getattr(self, section), self.joints), []
        for text, change in changes.items():
            if (names := selector.select(text)) is None:
                self.warnings.append(home.at(text).problem(selector.complaint(text)))
            entries.append(_Entry(change, home.at(text), names or []))
        images = [_images(mirror, entry.names, selector.names) for entry in entries]
        with within(LoadContext(folder=None)):  # The values have been read, so angles are bare radians.
            for entry, originals in zip(entries, images, strict=True):
                self._make(section, entry, originals, entries, mirror)
        refuse((origin, _for(list(names), message)) for (_, message), (origin, names) in self._mistakes.items())
        return any(images)

    def _make(
        self, section: str, entry: _Entry, originals: dict[str, str], entries: list[_Entry], mirror: Mirror | None
    ) -> None:
        self._rank += 1
        parts, used, is_tried = getattr(self, section), set(), False
        for name in (name for name in dict.fromkeys([*entry.names, *originals]) if name in parts):
            origin = replace(entry.origin, rank=self._rank, original=originals.get(name, ""))
            merge = Merge(entry.change)
            try:
                if mirror and name in originals:
                    merge = Merge(self._image(section, entry.change, originals[name], name, entries, mirror))
                is_tried = is_tried or name not in originals
                parts[name] = merge.body(parts[name]) if section == "bodies" else merge.joint(parts[name], self.bodies)
            except ValidationFailure as failure:
                for fault in failure.faults:
                    blamed = origin.at(*_blamed(fault.path, entry.change, merge.writes))
                    message = fault.message + " Or narrow the pattern." * (len(entry.names) > 1)
                    self._mistakes.setdefault((blamed.key, message), (blamed, {}))[1][name] = None
            else:
                self._record((section, name), origin, merge.writes)
            used |= {write.cause for write in merge.writes}
        for path, value in leaves(entry.change) if is_tried else ():
            if path not in used:
                message = "no shape here has this key, so it changes nothing. Remove it."
                if is_factor(value):
                    message = "finds nothing to scale, as this is left out, 0 or unlimited. Write the new value."
                self.warnings.append(entry.origin.at(*path).problem(message))

    def _image(
        self, section: str, change: Change, original: str, name: str, entries: list[_Entry], mirror: Mirror
    ) -> Change:
        """Return a change as it is for the other side. What is written for that side alone stands."""
        for other in entries:
            if name in other.names and original not in other.names:
                change = without(change, other.change)
        if section == "bodies":
            return mirror_body_change(change, self.bodies.get(original), self.bodies[name])
        return mirror_joint_change(change, self.joints.get(original), self.joints[name], mirror, self.bodies)

    def _record(self, place: KeyPath, entry: Origin, writes: list[Write]) -> None:
        held = self.origin.at(*place)
        for write in writes:
            origin = held.at(*write.cause) if write.is_copy else replace(entry.at(*write.cause), is_whole=True)
            if write.factor is not None:
                origin = replace(origin, note=f"{write.factor:.6g} times {held.at(*write.path).latest()}")
            held = held.with_part(write.path, origin)
        self.origin = self.origin.with_part(place, held)


def _images(mirror: Mirror | None, names: list[str], known: Mapping[str, object]) -> dict[str, str]:
    """Map the other side of each name that is marked to that name."""
    pairs = ((mirror.image(name), name) for name in names) if mirror else ()
    return {image: name for image, name in pairs if image is not None and image in known}


def _for(names: list[str], message: str) -> str:
    listed = ", ".join(names[:_NAMES_SHOWN]) + f" and {len(names) - _NAMES_SHOWN} more" * (len(names) > _NAMES_SHOWN)
    return f"for {listed}: {message}"
