"""Checks on the names by which joints and `no_collide` pairs refer to bodies."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from rigsim.errors import DefinitionError
from rigsim.model import scalars
from rigsim.model.body import Body
from rigsim.model.faults import Fault, KeyPath, Refusal
from rigsim.model.joint import Joint, Pose, localized
from rigsim.model.values import is_list

WORLD = "world"

# Returns the body of a name, or None for one that exists but is invalid. Refuses any other name.
FindBody = Callable[[str], Body | None]


def setting_of(entry: object, key: str) -> Any:
    """Return one setting of a joint that is either built or still a raw mapping."""
    return entry.get(key) if isinstance(entry, Mapping) else getattr(entry, key, None)


def entries_of(value: object) -> list[tuple[str, Any]]:
    return [(str(name), entry) for name, entry in value.items()] if isinstance(value, Mapping) else []


def check_references(joints: object, no_collide: Any, find: FindBody) -> Iterator[Fault]:
    """Yield the faults of every reference. Either collection may be raw, and what is malformed in it is skipped."""
    for name, joint in entries_of(joints):
        if name.isdigit():
            yield Fault(("joints", name), f"all digits would read as a slot number. Call it joint_{name}.", True)
        ends = {("joints", name, key): setting_of(joint, key) for key in ("body_a", "body_b")}
        bodies, faults = _find_pair(ends.items(), find)
        yield from faults
        if not faults and len(bodies) == 2 and all(body.motion != "dynamic" for body in bodies):
            yield Fault(("joints", name), "has no effect, as neither body is dynamic. Make one dynamic.", True)
    for index, pair in enumerate(no_collide if is_list(no_collide) else ()):
        if is_list(pair) and len(pair) == 2:
            yield from _find_pair([(("no_collide", index, side), pair[side]) for side in (0, 1)], find)[1]


def _find_pair(ends: Any, find: FindBody) -> tuple[list[Body], list[Fault]]:
    names: list[tuple[KeyPath, str]] = []
    for path, value in ends:
        with suppress(Refusal):
            names.append((path, scalars.name(value)))
    bodies, faults = [], []
    for path, name in names:
        try:
            if (body := find(name)) is not None:
                bodies.append(body)
        except Refusal as refusal:
            faults += refusal.under(*path)
    if not faults and len(names) == 2 and names[0][1] == names[1][1]:
        faults.append(Fault(names[1][0], f"{names[1][1]} is at both ends. Name two different bodies."))
    return bodies, faults


def localize_all(joints: Mapping[str, Joint], pose_of: Callable[[str], Pose]) -> dict[str, Joint]:
    """Return the joints with their shorthand converted."""
    result = {}
    for name, joint in joints.items():
        try:
            result[name] = localized(joint, pose_of(joint.body_a), pose_of(joint.body_b))
        except DefinitionError:
            raise Refusal([Fault(("joints", name, "anchor"), "is too far from its bodies. Move it nearer.")]) from None
    return result
