"""Changing the live fields of a joint that is in a world."""

from collections.abc import Iterator, Mapping
from typing import Any

from rigsim.documents.faults import Fault, ValidationFailure, suggestion
from rigsim.documents.values import is_list
from rigsim.model.joints.catalogue import CURRENT, AnyJoint, Distance, Pulley

_LOCAL = "was turned into local anchors when the joint was added. Write anchor_a and anchor_b, in each body's frame."
FROZEN = "is frozen while the joint is in a world. Remove the joint, and add it again with the new value."


def frozen_keys(joint: AnyJoint, changes: Mapping[str, Any]) -> Iterator[Fault]:
    """Yield a fault for each key that is not one of the joint's live fields."""
    for key in changes:
        if key not in type(joint).model_fields and key != "type":
            yield Fault((key,), f"this {joint.TYPE} joint has no such field. {suggestion(key, joint.LIVE)}", True)
        elif key not in joint.LIVE:
            yield Fault((key,), _LOCAL if "anchor" in key else FROZEN, True)


def _parameters(held: Mapping[str, Any], given: object) -> object:
    """Return a custom joint's parameters with some given new values. Their names and shapes are compiled in."""
    if not isinstance(given, Mapping):
        raise ValidationFailure([Fault(("parameters",), "needs a mapping of the names to change to their values.")])
    for name, value in given.items():
        if name not in held:
            raise ValidationFailure(
                [Fault(("parameters", name), f"there is no such parameter. {suggestion(name, held)}", True)]
            )
        if is_list(value) != is_list(held[name]):
            raise ValidationFailure([Fault(("parameters", name), f"whether it is a number or a vector {FROZEN}")])
    return {**held, **given}


def changed(joint: AnyJoint, changes: Mapping[str, Any]) -> AnyJoint:
    """Return a resolved joint with new live values, or raise a ValidationFailure. None restores a default."""
    if faults := list(frozen_keys(joint, changes)):
        raise ValidationFailure(faults)
    document = joint.to_document()
    if "parameters" in changes:
        changes = {**changes, "parameters": _parameters(document.get("parameters", {}), changes["parameters"])}
    result = joint.read({key: value for key, value in {**document, **changes}.items() if value is not None})
    if isinstance(result, Distance | Pulley) and (result.length is None or CURRENT in result.length):
        message = "is measured only at creation. Write the numbers; in Python, `current_length` has the present one."
        raise ValidationFailure([Fault(("length",), message)])
    return result


def spelt_changes(joint: AnyJoint, given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the changes that made `joint`, as a document has them."""
    document = joint.to_document()
    changes = {key: document.get(key) for key in given}
    if "parameters" in given:
        changes["parameters"] = {name: document["parameters"][name] for name in given["parameters"]}
    return changes


def differences(old: AnyJoint, new: AnyJoint) -> dict[str, Any]:
    """Return the changes that turn one joint into another, as a document has them."""
    return spelt_changes(new, {key: getattr(new, key) for key in new.LIVE if getattr(new, key) != getattr(old, key)})
