"""Replacing one slot of a character without touching its rig."""

from collections.abc import Collection, Iterator, Mapping
from typing import Annotated, Any, Literal, get_args

from pydantic import PlainValidator

from rigsim.documents import bounds, scalars
from rigsim.documents.base import Model, plain, setting
from rigsim.documents.faults import Fault, KeyPath, ValidationFailure, suggestion
from rigsim.documents.values import Effort, Flag, Name, Point, Rotation, choices, whole_numbers
from rigsim.maths.tuples import Quaternion
from rigsim.model.characters.rig import Rig
from rigsim.model.joints.base import BREAK_KEYS, BreakError, BreakWindow
from rigsim.model.joints.general import Joint, linear_rotation
from rigsim.model.joints.limits import Angular, Drive, Linear
from rigsim.model.joints.references import WORLD

Source = Literal["native", "authored"]
AngularSource = Annotated[Source, choices(get_args(Source))]
_SOURCE = "Whether the angular settings are the rig's and follow the mode (native), or this `angular` (authored)."
_ENABLED = "Whether the slot has any rows. Without them its drive is off too."


class Override(Model):
    """Changes to one slot. A key left out keeps its native value; a block that is given replaces the whole block."""

    slot: Annotated[int, whole_numbers(0, bounds.SLOTS - 1)] | None = setting(None, "If given, it must be this slot's.")
    name: Name | None = setting(None, "If given, it must be this slot's.")
    body_a: Name | None = setting(None, "Another part of the same character, as the child.")
    body_b: Name | None = setting(None, "Another part of the same character, as the parent.")
    anchor_a: Point | None = setting(None, "The anchor in A's authored frame.", "m")
    anchor_b: Point | None = setting(None, "The anchor in B's authored frame.", "m")
    rotation_a: Rotation | None = setting(None, "The angular frame in A's authored frame.")
    rotation_b: Rotation | None = setting(None, "The angular frame in B's authored frame.")
    linear_rotation_b: (
        Annotated[Quaternion | Literal["angular"], PlainValidator(lambda value: linear_rotation(value) or "angular")]
        | None
    ) = setting(None, "The frame of the linear axes in B's authored frame, or `angular` to follow rotation_b.")
    linear: Linear | None = setting(None, "How the anchors may part.")
    angular: Angular | None = setting(None, "How the frames may turn. Used only with `angular_source: authored`.")
    ragdoll_angular: Angular | None = setting(None, "Never used: accepted so that a slot's definition can be pasted.")
    drive: Drive | None = setting(None, "The gains that pull the joint towards its target.")
    collide: Flag | None = setting(None, "Whether the two bodies have contacts with each other.")
    angular_source: AngularSource | None = setting(None, _SOURCE)
    enabled: Flag | None = setting(None, _ENABLED)
    break_force: Effort | None = setting(None, BREAK_KEYS["break_force"], "N")
    break_torque: Effort | None = setting(None, BREAK_KEYS["break_torque"], "N·m")
    break_error: BreakError | None = setting(None, BREAK_KEYS["break_error"])
    break_window: BreakWindow | None = setting(None, BREAK_KEYS["break_window"], "s")

    def edited(self, later: "Override") -> "Override":
        """Return this override with the keys that a later one gives."""
        return self.replace(**later._settings())


class SlotDefinition(Joint):
    """A slot as it stands. `angular` is the block in force, and the linear frame is always spelt out."""

    name: Name = setting(..., "The joint's name in its rig.")
    angular_source: AngularSource = setting("native", _SOURCE)
    enabled: Flag = setting(True, _ENABLED)

    def to_document(self) -> dict[str, Any]:
        """Return every key, defaults too, so that it can stand as an override."""
        return {key: plain(value) for key in Override.model_fields if (value := getattr(self, key)) is not None}


def angular_in(joint: Joint, mode: str) -> Angular:
    return (joint.ragdoll_angular if mode == "ragdoll" else None) or joint.angular


def effective_slot(name: str, native: Joint, override: Override | None, mode: str) -> SlotDefinition:
    """Return the joint that a slot has: the one function of its native joint, its override and the mode."""
    given = override._settings() if override else {}
    values = {key: value for key, value in vars(native).items() if key not in Joint.SHORTHAND} | given
    if values.get("angular_source") == "authored":
        values["ragdoll_angular"] = None
    else:
        values["ragdoll_angular"] = native.ragdoll_angular
        values["angular"] = angular_in(native, mode)
    if values["linear_rotation_b"] in (None, "angular"):
        values["linear_rotation_b"] = values["rotation_b"]
    return SlotDefinition(**values | {"name": name})


def unused_keys(native: Joint, override: Override) -> Iterator[Fault]:
    """Yield the angular blocks that an override gives in vain. A copy of the rig's own changes nothing, and passes."""
    authored, own = override.angular_source == "authored", (None, native.angular, native.ragdoll_angular)
    if not authored and override.angular not in own:
        message = "is not used, because the angular settings come from the rig. Add `angular_source: authored`."
        yield Fault(("angular",), message, True)
    if override.ragdoll_angular not in own:
        cause = "an override cannot set the limits of ragdoll mode alone"
        other = "or for both modes write it as `angular`, with `angular_source: authored`"
        if authored:
            cause, other = "with `angular_source: authored`, `angular` holds in both modes", "or remove it"
        message = f"is not used, because {cause}. Move it to the `slots` of one of the character's `profiles`, {other}."
        yield Fault(("ragdoll_angular",), message, True)


def slot_name(rig: Rig, key: object) -> str:
    """Return the name of the joint that a slot number or a joint name means."""
    text = scalars.name(key)
    if text in rig.joints:
        return text
    if not (text.isascii() and text.removeprefix("-").isdigit()):
        held = [name for name, joint in rig.joints.items() if joint.body_a == text]
        advice = f"That body hangs from {held[0]}." if held else suggestion(text, rig.joints)
        raise ValidationFailure(f"this rig has no joint named {text}. {advice}")
    slots = {joint.slot or 0: name for name, joint in rig.joints.items()}
    if int(text) in slots:
        return slots[int(text)]
    if slots and min(slots) < int(text) < max(slots):
        raise ValidationFailure(f"slot {text} is empty in this rig. Only a slot that has a joint can be named.")
    extent = f"This rig's slots are {min(slots)} to {max(slots)}." if slots else "This rig has no joints."
    raise ValidationFailure(f"slot {text} is out of range. {extent}")


def _own_part(rig: Rig, character: str, others: Collection[str], end: str) -> str:
    owner, dot, part = end.partition(".")
    if end in rig.bodies or (owner == character and part in rig.bodies):
        return end if end in rig.bodies else part
    rule = f"A slot joins two parts of {character}; to tie it to anything else, use the scene's `joints`."
    if dot and owner in others and owner != character:
        raise ValidationFailure(f"{end} is a part of another character, {owner}. {rule}")
    if end == WORLD or (end in others and end != character):
        raise ValidationFailure(f"{end} is not one of this character's parts. {rule}")
    raise ValidationFailure(f"{character} has no part named {end}. {suggestion(part or end, rig.bodies)}")


def apply_edit(
    rig: Rig, character: str, others: Collection[str], name: str, held: Override | None, edit: Override
) -> Override:
    """Return a slot's override after an edit, or refuse it. `others` names the scene's bodies and characters."""
    native, faults, ends = rig.joints[name], [], {}
    for key, own in (("slot", native.slot), ("name", name)):
        if getattr(edit, key) not in (None, own):
            faults.append(
                Fault((key,), f"this override is for slot {native.slot}, {name}. Remove the key, or correct it.")
            )
    for key in ("body_a", "body_b"):
        try:
            if (end := getattr(edit, key)) is not None:
                ends[key] = _own_part(rig, character, others, end)
        except ValidationFailure as failure:
            faults += failure.under(key)
    if faults:
        raise ValidationFailure(faults)
    result = (held or Override()).edited(edit.replace(**ends) if ends else edit)
    a, b = result.body_a or native.body_a, result.body_b or native.body_b
    if a == b:
        raise ValidationFailure([Fault((next(iter(ends)),), f"{a} is at both ends. Name two different parts.")])
    if all(rig.bodies[end].motion != "dynamic" for end in (a, b)):
        raise ValidationFailure("has no effect, as neither part is dynamic. Name a dynamic one.")
    return result


def check_slots_once(rig: Rig, keys: Collection[str], path: KeyPath) -> Iterator[Fault]:
    """Yield the keys that name no slot, or one that is already named."""
    seen: dict[str, str] = {}
    for index, key in enumerate(keys):
        place = (*path, key if isinstance(keys, Mapping) else index)
        try:
            name = slot_name(rig, key)
        except ValidationFailure as failure:
            yield from (fault._replace(on_key=True) for fault in failure.under(*place))
            continue
        if seen.setdefault(name, key) != key:
            yield Fault(
                place, f"{seen[name]} and {key} are both slot {rig.joints[name].slot}. Merge them into one.", True
            )
