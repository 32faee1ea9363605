"""A scene's overrides, followed through its timeline."""

from collections.abc import Iterator
from typing import NamedTuple

from rigsim.authoring.checks.finding import Finding
from rigsim.authoring.checks.location import Location
from rigsim.authoring.checks.masses import Limbs
from rigsim.authoring.checks.scale import CENTIMETRE
from rigsim.authoring.checks.settings import check_angular, check_window
from rigsim.maths import tuples as g
from rigsim.model.characters.character import Character
from rigsim.model.characters.overrides import Override, apply_edit, effective_slot, slot_name, unused_keys
from rigsim.model.characters.rig import Rig
from rigsim.model.joints.limits import Drive, Linear
from rigsim.model.scene import Scene
from rigsim.model.timeline import Cue, in_order

_UNUSED = "unused-override"
_FAR = 3.0  # m
_WITHOUT = {"stiffness": "no stiffness", "damping": "no damping", "max_torque": "no cap"}
_WORK_WHEN_DISABLED = ("slot", "name", "enabled", "collide")


class _Edit(NamedTuple):
    given: Override
    held: Override
    """The slot's override once this edit has been made."""
    location: Location


def _check_unused(rig: Rig, name: str, edit: _Edit, states: list[Override]) -> Iterator[Finding]:
    """Find the keys of an edit that act in none of the `states` from then on. A copy of the rig's value passes."""
    native, given, location = rig.joints[name], edit.given, edit.location
    copies = [effective_slot(name, native, None, mode) for mode in ("normal", "ragdoll")]
    changed = [key for key, value in given if value is not None and all(value != getattr(c, key) for c in copies)]
    slots = [effective_slot(name, native, state, "normal") for state in states]
    if not any(slot.enabled for slot in slots):
        for key in (key for key in changed if key not in _WORK_WHEN_DISABLED):
            yield location.at(key).finding(_UNUSED, "has no effect, because the slot is not enabled.", 1, "keys", None)
        return
    for path, message, _ in unused_keys(native, edit.held):
        key = str(path[0])
        if key == "ragdoll_angular" and key in changed:
            yield location.at(key).finding(_UNUSED, message, 1, "keys", None)
        elif key in changed and not any(slot.angular_source == "authored" for slot in slots):
            yield location.at(key).finding(_UNUSED, message, 1, "keys", "authored", location.at("angular_source"))
    if "break_window" in changed:
        yield from check_window(slots, location, _UNUSED)
    turned = "linear_rotation_b" in changed and given.linear_rotation_b != "angular"
    if turned and all(slot.linear == Linear() for slot in slots):
        message = "has no effect, because all three linear axes are locked. Open one with `linear`, or remove this."
        yield location.at("linear_rotation_b").finding(_UNUSED, message, 1, "keys", None)


def _check_dropped(native: Drive | None, given: Drive | None, location: Location) -> Iterator[Finding]:
    """Find the rig's gains that an override's drive leaves out. A drive with none at all is meant to be off."""
    if native is None or given is None or not (given.stiffness or given.damping or given.max_torque):
        return
    if dropped := {key: value for key, value in native._settings().items() if key not in given.model_fields_set}:
        listed = " and ".join(f"{key} of {value:g}" for key, value in dropped.items())
        result = " and ".join(_WITHOUT[key] for key in dropped)
        message = (
            f"replaces the whole drive, so it drops the rig's {listed}, and has {result}. "
            "Write each key, or change single ones in a profile."
        )
        whole = {key: value for key, value in given if key in given.model_fields_set and value is not None} | dropped
        yield location.finding("dropped-drive", message, len(dropped), "keys", whole)


def _check_values(scene: Scene, rig: Rig, name: str, edit: _Edit) -> Iterator[Finding]:
    native, given, location = rig.joints[name], edit.given, edit.location
    if given.angular not in (None, native.angular, native.ragdoll_angular) and given.angular:
        yield from check_angular(given.angular, location.at("angular"))
    for key in ("anchor_a", "anchor_b"):
        anchor = getattr(given, key)
        if anchor and (length := g.norm(anchor)) > max(_FAR, 25 * g.norm(getattr(native, key))):
            message = f"is {length:.3g} m from its body. Are these centimetres?"
            yield location.at(key).finding("centimetres", message, length, "m", g.scale(anchor, CENTIMETRE))
    yield from _check_dropped(native.drive, given.drive, location.at("drive"))
    if given.drive not in (None, native.drive):
        slot = effective_slot(name, native, edit.held, "normal")
        yield from Limbs(rig.bodies, rig.joints, scene.gravity).check({name: slot}, {name: location})


def check_overrides(scene: Scene, location: Location) -> Iterator[Finding]:
    steps: list[tuple[str, Character | Cue, Location]] = [
        (name, character, location.at("characters", name)) for name, character in scene.characters.items()
    ]
    steps += [(cue.character, cue, location.at("timeline", i)) for i, cue in in_order(scene.timeline) if cue.character]
    lives: list[tuple[Rig, str, list[_Edit]]] = []  # The edits of one slot, from its first until it is cleared.
    current: dict[tuple[str, str], list[_Edit]] = {}
    for owner, step, place in steps:
        rig = scene.characters[owner].rig
        for key in step.clear_override if isinstance(step, Cue) else ():
            current.pop((owner, slot_name(rig, key)), None)
        for key, given in step.overrides.items():
            name = slot_name(rig, key)
            if not (edits := current.setdefault((owner, name), [])):
                lives.append((rig, name, edits))
            held = apply_edit(rig, owner, (), name, edits[-1].held if edits else None, given)
            edits.append(_Edit(given, held, place.at("overrides", key)))
    for rig, name, edits in lives:
        for index, edit in enumerate(edits):
            yield from _check_unused(rig, name, edit, [later.held for later in edits[index:]])
            yield from _check_values(scene, rig, name, edit)
