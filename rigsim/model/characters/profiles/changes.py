"""Changes to a joint or a body, read without knowing which one they are for.

A change is a mapping with the keys of a rig's joint or body. Each holds a value as the model has it, None to remove
the key, a factor (`{times: k}`), or the change to a block.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any, get_args

from pydantic import PlainValidator
from pydantic.fields import FieldInfo

from rigsim.documents import bounds, scalars
from rigsim.documents.base import Model, plain
from rigsim.documents.context import current
from rigsim.documents.faults import Fault, KeyPath, ValidationFailure, shown, suggestion
from rigsim.documents.named import Named, read_named
from rigsim.model.bodies.body import Body
from rigsim.model.bodies.shapes import Box, Capsule, Sphere
from rigsim.model.joints.general import Joint
from rigsim.model.joints.limits import Angular, Cone, Drive, Linear, spell_angles

Change = Mapping[str, Any]
Kinds = tuple[type[Model], ...]

TIMES, NONE, EVERY = "times", "none", "*"
SHAPES: Kinds = (Sphere, Capsule, Box)
BLOCKS: dict[str, type[Model]] = {
    "linear": Linear,
    "angular": Angular,
    "ragdoll_angular": Angular,
    "drive": Drive,
    "swing_limit": Cone,
}
NOT_IN_A_RIG = {
    **dict.fromkeys(("softness", "max_force"), "is for a scene's joints. In a rig, use `drive` to give way."),
    "max_torque": "is for a scene's joints. To cap the drive, write `drive: {max_torque: ...}`.",
    "angular_source": "is for overrides. Here `angular` and `ragdoll_angular` are each changed directly. Remove it.",
    **dict.fromkeys(("velocity", "angular_velocity"), "has no effect in a rig. Set it on the scene's character."),
    "relative_to": "is for a scene's bodies. Place this one in rig space.",
}
"""The keys of a joint or a body that no change may have, each with the reason."""
_ANGLES = ("swing_limit", "twist_limit")


def is_factor(value: object) -> bool:
    return isinstance(value, Mapping) and TIMES in value


def leaves(change: Change, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    """Yield each value that a change gives, with its keys."""
    for key, value in change.items():
        is_block = isinstance(value, Mapping) and not is_factor(value)
        yield from leaves(value, (*path, key)) if is_block else [((*path, key), value)]


@cache
def fields_of(kinds: Kinds) -> dict[str, FieldInfo]:
    """Return the fields that any of some models has, by their keys in files."""
    return {field.alias or name: field for kind in kinds for name, field in kind.model_fields.items()}


def is_scalable(key: str, field: FieldInfo) -> bool:
    is_amount = bool(field.json_schema_extra) or key in ("friction", "restitution", "break_error")
    return is_amount and key not in Joint.SHORTHAND


def is_removable(key: str, field: FieldInfo) -> bool:
    return field.default is None and key not in (*Joint.SHORTHAND, "slot")


def _reader(field: FieldInfo) -> Callable[[Any], Any]:
    optional = [mark for option in get_args(field.annotation) for mark in getattr(option, "__metadata__", ())]
    read: Any = next(mark.func for mark in (*field.metadata, *optional) if isinstance(mark, PlainValidator))
    return read  # type: ignore[no-any-return]


def _factor(key: str, field: FieldInfo, value: Mapping[Any, Any]) -> Change:
    if not is_scalable(key, field):
        inner = f" Scale its keys one by one: {', '.join(BLOCKS[key].model_fields)}." if key in BLOCKS else ""
        raise ValidationFailure(f"only a number, a vector or a range can be scaled.{inner or ' Write the new value.'}")
    if others := [str(other) for other in value if other != TIMES]:
        raise ValidationFailure([Fault((others[0],), "cannot stand beside `times`. Keep one of the two.", True)])
    try:
        return Named({TIMES: scalars.number(value[TIMES], 0, bounds.RATIO)})
    except ValidationFailure as failure:
        raise ValidationFailure(failure.under(TIMES)) from None


def _shape_changes(value: Mapping[Any, Any]) -> Change:
    changes = read_named(value, lambda change: read_change(SHAPES, change), bounds.BODY_SHAPES)
    message = 'is not a shape\'s place in its list. Write a number from 0, or "*"; or give a whole new list.'
    if wrong := [key for key in changes if key != EVERY and not (key.isascii() and key.isdigit())]:
        raise ValidationFailure([Fault((key,), message, True) for key in wrong])
    return changes


def _value(key: str, field: FieldInfo, value: Any) -> Any:
    if value is None and current().is_document:
        advice = f"write `{key}: none` to take it away" if is_removable(key, field) else "remove the key"
        raise ValidationFailure([Fault((), f"has no value. Give it one, or {advice}.", True)])
    if value is None or (isinstance(value, str) and value.strip().lower() == NONE):
        if not is_removable(key, field):
            raise ValidationFailure("always has a value, so it cannot be taken away. Write the new one.")
        return None
    if is_factor(value):
        return _factor(key, field, value)
    if key in BLOCKS and isinstance(value, BLOCKS[key]):  # A definition stands for all its keys.
        value = dict(value)
    is_block = isinstance(value, Mapping) and value.keys().isdisjoint(("min", "max"))
    if key in BLOCKS and (is_block or key != "swing_limit"):
        return read_change((BLOCKS[key],), value)
    if key == "shapes" and isinstance(value, Mapping) and value:
        return _shape_changes(value)
    if isinstance(value, Mapping) and is_scalable(key, field) and not key.endswith("_limit"):
        raise ValidationFailure("a mapping cannot stand here. Write the new value, or a factor such as {times: 0.5}.")
    return _reader(field)(value)


def read_change(kinds: Kinds, value: object, refused: Mapping[str, str] = Named()) -> Change:
    """Read the change to a definition of one of these kinds, reporting all its mistakes."""
    fields = {key: field for key, field in fields_of(kinds).items() if key not in refused}
    if not isinstance(value, Mapping):
        found = f"a {type(value).__name__}" if isinstance(value, Model) else shown(value)
        raise ValidationFailure(f"{found} cannot stand here. Write a mapping of the keys to change.")
    if not value:
        raise ValidationFailure("changes nothing. Write the keys to change, or remove it.")
    change, faults = {}, []
    for key, given in value.items():
        if key not in fields:
            faults.append(Fault((str(key),), refused.get(key) or f"unknown key. {suggestion(key, fields)}", True))
            continue
        try:
            change[key] = _value(key, fields[key], given)
        except ValidationFailure as failure:
            faults += failure.under(key)
    rivals = {"mass": ("density",)} if Body in kinds else Joint.SHORTHAND
    for first, second in ((first, second) for first, seconds in rivals.items() for second in seconds):
        if change.get(first) is not None and change.get(second) is not None:
            faults.append(Fault((second,), f"has no effect, because `{first}` sets it. Keep one of the two.", True))
    if faults:
        raise ValidationFailure(faults)
    return Named(change)


def spelt(change: Any, is_angle: bool = False) -> Any:
    """Return a change, or one of its values, as a file has it."""
    if isinstance(change, Mapping):
        is_angle = is_angle and not is_factor(change)
        return {key: spelt(value, is_angle or key in _ANGLES) for key, value in change.items()}
    return NONE if change is None else spell_angles(change) if is_angle else plain(change)
