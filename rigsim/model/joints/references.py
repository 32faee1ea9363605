"""Checks on the names by which joints and `no_collide` pairs refer to bodies."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from rigsim.documents import scalars
from rigsim.documents.faults import Fault, KeyPath, ValidationFailure
from rigsim.documents.values import WORLD as WORLD
from rigsim.documents.values import is_list
from rigsim.model.bodies.body import Body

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
        yield from ValidationFailure(_check_named(name, joint, find)).under("joints", name)
    for index, pair in enumerate(no_collide if is_list(no_collide) else ()):
        if is_list(pair) and len(pair) == 2:
            yield from _find_all([(("no_collide", index, side), pair[side]) for side in (0, 1)], find)[1]


def _check_named(name: str, joint: object, find: FindBody) -> list[Fault]:
    digits = Fault((), f"all digits would read as a slot number. Call it joint_{name}.", True)
    return [digits] * name.isdigit() + _check_ends(joint, find)


def check_joint(name: str, joint: object, find: FindBody) -> list[Fault]:
    """Return what keeps one joint, built or raw, from standing among the bodies of a scene or a world."""
    unused = (key for key in ("slot", "ragdoll_angular") if setting_of(joint, key) is not None)
    faults = [Fault((key,), "has no effect outside a rig. Remove it.", True) for key in unused]
    return faults + _check_named(name, joint, find)


def check_instance_name(name: str) -> Iterator[Fault]:
    """Yield what is wrong with the name of a scene's body or character."""
    if name == WORLD:
        yield Fault((), "this name is reserved for the fixed world. Choose another.", True)
    elif "." in name:
        yield Fault((), f"a dot separates a character from its part. Write {name.replace('.', '_')}.", True)


def _check_ends(joint: object, find: FindBody) -> list[Fault]:
    """Return the faults in the bodies that one joint names, built or raw."""
    kind = str(setting_of(joint, "type") or getattr(joint, "TYPE", "")).strip().lower()
    ends: list[tuple[KeyPath, object]] = [((key,), setting_of(joint, key)) for key in ("body_a", "body_b")]
    if kind == "pulley":
        ends += [((key,), setting_of(joint, key) or WORLD) for key in ("fixed_body_a", "fixed_body_b")]
    elif kind == "custom":
        named = setting_of(joint, "bodies")
        ends = [(("bodies", key), end) for key, end in (enumerate(named) if is_list(named) else entries_of(named))]
    bodies, faults = _find_all(ends, find, distinct=kind not in ("pulley", "custom"))
    if not faults and len(bodies) == len(ends) > 0 and all(body.motion != "dynamic" for body in bodies):
        which = "neither body" if len(ends) == 2 else "none of its bodies"
        faults.append(Fault((), f"has no effect, as {which} is dynamic. Make one dynamic.", True))
    return faults


def _find_all(ends: Any, find: FindBody, distinct: bool = True) -> tuple[list[Body], list[Fault]]:
    names: list[tuple[KeyPath, str]] = []
    for path, value in ends:
        with suppress(ValidationFailure):
            names.append((path, scalars.name(value)))
    bodies, faults = [], []
    for path, name in names:
        try:
            if (body := find(name)) is not None:
                bodies.append(body)
        except ValidationFailure as failure:
            faults += failure.under(*path)
    if distinct and not faults and len(names) == 2 and names[0][1] == names[1][1]:
        faults.append(Fault(names[1][0], f"{names[1][1]} is at both ends. Name two different bodies."))
    return bodies, faults
