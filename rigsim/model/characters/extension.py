"""A rig that extends another: what it adds to that base, and what it changes there."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from typing import Any

from rigsim.documents import bounds, scalars
from rigsim.documents.base import Model
from rigsim.documents.faults import Fault, ValidationFailure, suggestion
from rigsim.documents.values import is_list
from rigsim.model.bodies.body import Body
from rigsim.model.characters.posture import Posture
from rigsim.model.characters.profiles.changes import NOT_IN_A_RIG, Change, read_change
from rigsim.model.characters.profiles.selection import slot_count
from rigsim.model.joints.general import Joint
from rigsim.model.joints.references import entries_of, setting_of

_SECTIONS: dict[str, tuple[type[Model], str, tuple[str, ...]]] = {
    "bodies": (Body, "body", ("shapes", "inertia", "motion")),
    "joints": (Joint, "joint", ("body_a", "body_b")),
}
"""For each, the keys of which a new entry has at least one."""


class Extension:
    """The keys of an extending rig as they are written, sorted by whether the base has each name."""

    def __init__(self, data: Mapping[Any, Any], base: Mapping[str, Any]) -> None:
        """`base` has the base's fields."""
        self._data, self._base = data, base
        self.changes: dict[str, dict[str, Change]] = {section: {} for section in _SECTIONS}
        self.added: dict[str, dict[str, Any]] = {section: {} for section in _SECTIONS}
        """The new entries, with any definitions from Python, which take the place of the base's."""
        faults: list[Fault] = []
        for section in _SECTIONS:
            for name, entry in entries_of(data.get(section)):
                try:
                    self._sort(section, name, entry)
                except ValidationFailure as failure:
                    faults += failure.under(section, name)
        if faults:
            raise ValidationFailure(faults)

    @property
    def names(self) -> list[str]:
        return [name for section in _SECTIONS for name in (*self.changes[section], *self.added[section])]

    def _sort(self, section: str, name: str, entry: object) -> None:
        (kind, noun, needed), known = _SECTIONS[section], self._base[section]
        if name in known and not isinstance(entry, kind):
            self.changes[section][name] = read_change((kind,), entry, NOT_IN_A_RIG)
        elif isinstance(entry, Mapping) and entry.keys().isdisjoint(needed):
            advice = "Wildcards and slot numbers are for `profiles`."
            if not name.isdigit() and set(name).isdisjoint("*?["):
                advice = f"{suggestion(name, known)} To add one, give its `{needed[0]}`."
            raise ValidationFailure([Fault((), f"the rig that this extends has no such {noun}. {advice}", True)])
        else:
            self.added[section][name] = entry

    def settings(self, bodies: Mapping[str, Body]) -> dict[Any, Any]:
        """Return the keys of the base with the additions, given its bodies once they are changed."""
        data, base = self._data, self._base
        poses = {name: _merged_pose(base["poses"].get(name), pose) for name, pose in entries_of(data.get("poses"))}
        whole = {
            "bodies": {**bodies, **self.added["bodies"]},
            "joints": {**base["joints"], **self._numbered_joints()},
            "poses": {**base["poses"], **poses},
        }
        settings: dict[str, Any] = {
            key: value for key, value in whole.items() if isinstance(data.get(key, {}), Mapping)
        }
        if is_list(pairs := data.get("no_collide", ())):
            settings["no_collide"] = [*pairs, *base["no_collide"]]
        return ({"skeleton": base["skeleton"]} if base["skeleton"] else {}) | dict(data) | settings

    def _numbered_joints(self) -> dict[str, Any]:
        """Give each new joint with no `slot` the next one after the base's."""
        joints, held, taken = dict(self.added["joints"]), self._base["joints"], set()
        for joint in joints.values():
            with suppress(ValidationFailure):
                taken.add(scalars.whole(setting_of(joint, "slot"), 0, bounds.SLOTS))
        free = (slot for slot in count(slot_count(held)) if slot not in taken)
        for name, joint in joints.items():
            if isinstance(joint, Joint) and joint.slot is None:
                joints[name] = joint.replace(slot=held[name].slot if name in held else next(free))
            elif isinstance(joint, Mapping) and "slot" not in joint:
                joints[name] = {**joint, "slot": next(free)}
        return joints


def _merged_pose(base: Posture | None, pose: object) -> object:
    if base is None or not isinstance(pose, Mapping):
        return pose
    joints = pose.get("joints", {})
    return {**base._settings(), **pose} | ({"joints": {**base.joints, **joints}} if isinstance(joints, Mapping) else {})
