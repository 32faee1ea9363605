"""Making a rig from a BVH or glTF skeleton: its kind, size and mass, and what was chosen on the way."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rigsim.documents.faults import shown
from rigsim.errors import UsageError
from rigsim.exchange.anatomy.bind_pose import Stance, find_stance
from rigsim.exchange.anatomy.user_bone_map import BoneMap, check_order, read_bone_map
from rigsim.exchange.importing.creature_rig import creature_draft, creature_rig, volume_mass
from rigsim.exchange.importing.humanoid_masses import mass_shares
from rigsim.exchange.importing.humanoid_rig import humanoid_draft, humanoid_rig, usual_mass
from rigsim.exchange.importing.unscaled_rig import Draft
from rigsim.exchange.readers.gltf import Gltf
from rigsim.exchange.readers.skeleton import SkeletonFile, refuse
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array
from rigsim.model import Rig, load_rig

_AXES: dict[str, Array] = {
    sign + name: factor * np.eye(3)[index] + 0.0
    for index, name in enumerate("xyz")
    for sign, factor in (("+", 1), ("-", -1))
}
_UNITS = {
    "metres": 1.0,
    "centimetres": 0.01,
    "millimetres": 0.001,
    "inches": 0.0254,
    "decimetres": 0.1,
    "feet": 0.3048,
    "CMU units": 0.0254 / 0.45,
}
_USUAL_HEIGHT, _HUMAN_HEIGHTS, _MODELLED_HEIGHTS = 1.75, (1.0, 2.2), (0.3, 4.0)  # m


class Imported(NamedTuple):
    rig: Rig
    notes: list[str]
    """What was chosen, approximated or dropped."""
    doubts: list[str]
    """The guesses that may well be wrong, each with what to pass."""


def read_axis(name: object) -> Array:
    for spelling in (str(name).strip().lower(), f"+{str(name).strip().lower()}"):
        if spelling in _AXES:
            return _AXES[spelling]
    raise UsageError(f"up must be x, y, z, -x, -y or -z, not {shown(name)}.")


def _axis_name(direction: Array) -> str:
    return max(_AXES, key=lambda name: float(r.dot(_AXES[name], direction)[0])).upper()


def _guess_unit(file: SkeletonFile, draft: Draft, is_humanoid: bool) -> str | None:
    """Return the unit that makes the figure a likely size."""
    is_modelled = file.path.suffix.lower() != ".bvh"  # glTF is meant to be in metres.
    if not is_humanoid:
        extent = float(np.subtract(*draft.box()[::-1]).max())
        return next((name for name in list(_UNITS)[:3] if 0.1 <= extent * _UNITS[name] <= 10), None)
    if is_modelled and _MODELLED_HEIGHTS[0] <= draft.height <= _MODELLED_HEIGHTS[1]:
        return "metres"
    likely = [name for name, unit in _UNITS.items() if _HUMAN_HEIGHTS[0] <= draft.height * unit <= _HUMAN_HEIGHTS[1]]
    return min(likely, key=lambda name: abs(draft.height * _UNITS[name] - _USUAL_HEIGHT), default=None)


def _is_sure(unit: str | None, height: float, is_modelled: bool, is_humanoid: bool) -> bool:
    """Say whether a guessed unit can be trusted. A glTF or FBX file claims to be in metres."""
    if is_modelled and unit == "metres":
        return not is_humanoid or height <= _HUMAN_HEIGHTS[1]
    return bool(unit and is_humanoid and 1.4 <= height <= 2.1 and (not is_modelled or unit.endswith("metres")))


def _describe(stance: Stance, is_mapped: bool, notes: list[str], doubts: list[str]) -> None:
    names = stance.tree.names
    riding = len(stance.tree.order) - len(stance.bones)
    notes.append(f"A humanoid: {len(stance.bones)} bones became bodies, and {riding} more ride along.")
    notes.append("Bones: " + ", ".join(f"{body}={names[bone]}" for body, bone in stance.bones.items()) + ".")
    if not is_mapped and not all(stance.tree.meanings[stance.bones[body]].part for body in ("thigh_l", "shin_l")):
        notes.append("The limbs' names are not familiar, so proportions decided. Pass --bones if one is wrong.")
    empty = [name for name, joint in load_rig("humanoid").joints.items() if joint.body_a not in stance.bones]
    if empty:
        notes.append(f"Slots left empty: {', '.join(empty)}.")
    if stance.frame is not None:
        notes.append(f"The file's zero pose is not a human pose, so the figure was measured in frame {stance.frame}.")
    if stance.oddities:
        doubts.append(f"With these bones, {' and '.join(stance.oddities)}. Pass --bones if one is wrong.")
    if stance.sides_swapped:
        doubts.append("Knees and toes show that the bones named left are on the right. Pass --bones to keep the names.")
    if not stance.facing_is_known:
        doubts.append("Nothing shows which way it faces. If the knees bend backwards, pass --bones with thigh_l.")


def _facing_as_its_clips(file: SkeletonFile, stance: Stance) -> Stance:
    """Take as forward the way that a file's clips start, so that a baked take lines up with them."""
    up, (left, right) = r.rotate(stance.axes, r.Z), (stance.bones[f"thigh_{side}"] for side in "lr")
    starts = [
        file.skeleton.forward(file.motion(index).local.at(0)).translations for index in range(len(file.clips))[:16]
    ]
    across = r.mean(np.array([r.unit(heads[left] - heads[right]) for heads in starts] or [np.zeros(3)]))
    axis = r.nearest_axis(r.without(across, up))
    return (
        replace(stance, axes=r.upright(up, axis))
        if r.dot(across, axis) > 0.75 and abs(r.dot(axis, up)) < 0.1
        else stance
    )


def _padded(draft: Draft, scale: float, notes: list[str]) -> Draft:
    draft, gaps = draft.padded(scale)
    notes.append(f"Capsules are {'fitted to the skin' if draft.flesh.points else 'sized from the bones'}.")
    if carried := ", ".join(draft.flesh.carried):
        notes.append(f"Carried, with no shape: {carried}. Pass --chain with a bone that should swing and collide.")
    if gaps:
        listed = ", ".join(f"{body} by {100 * gap:.0f} cm" for body, gap in gaps.items())
        notes.append(f"The skin sticks out of these bodies, and may sink so far into a floor: {listed}.")
    return draft


def skeleton_rig(
    file: SkeletonFile,
    height: float | None = None,
    mass: float | None = None,
    up: Array | None = None,
    bones: BoneMap | None = None,
    chains: Sequence[str] = (),
) -> Imported:
    path, skin, notes, doubts = file.path, file.skin(), list[str](), list[str]()
    given = {} if bones is None else read_bone_map(bones, file)
    stance = find_stance(file.skeleton, file.motion() if file.clips else None, given, up)
    if stance is not None:
        check_order(file, stance.tree, stance.bones if given else {})
        stance = stance if path.suffix.lower() == ".bvh" else _facing_as_its_clips(file, stance)
        draft = humanoid_draft(file, skin, stance, chains)
        _describe(stance, bool(given), notes, doubts)
    elif given:
        refuse(
            path, "with this map, no humanoid is found. Check it, and add pelvis and each thigh, shin and upper_arm."
        )
    else:
        draft = creature_draft(file, skin, up, chains)
        notes.append(
            f"Not a humanoid: {len(draft.bones)} bones became bodies, with ball joints. If it is one, pass --bones."
        )
    if path.suffix.lower() == ".bvh" and (others := file.skeleton.holders):
        roots = [file.skeleton.names[bone] for bone in sorted(others) if file.skeleton.parents[bone] < 0]
        notes.append(f"Only the ROOT with the most joints was taken. Left out: {', '.join(roots)}.")
    if isinstance(file, Gltf) and file.has_other_skeletons:
        notes.append("The file has several skeletons. Only the one with the most bones was taken.")
    axes = [_axis_name(r.rotate(draft.axes, axis)) for axis in (r.Z, r.X)]
    notes.append(f"In the file, up is {axes[0]}{'' if up is None else ' as given'} and forward is {axes[1]}.")
    if stance is None and up is None and path.suffix.lower() == ".bvh":
        doubts.append(f"That {axes[0]} is up is a guess. Pass --up if it is not.")
    unit = None if height else _guess_unit(file, draft, stance is not None)
    scale = _UNITS[unit] if unit else (height or (_USUAL_HEIGHT if stance else 1.0)) / draft.height
    tall = f"{draft.height:.4g} units tall, which is {draft.height * scale:.3g} m"
    notes.append(f"It is {tall} {f'in {unit}' if unit else 'as given' if height else 'by default'}.")
    if height is None and not _is_sure(unit, draft.height * scale, path.suffix.lower() != ".bvh", stance is not None):
        doubts.append(f"The height of {draft.height * scale:.3g} m is a guess. Pass --height to set it.")
    weight = mass or (usual_mass(draft.height * scale) if stance else volume_mass(draft, scale))
    notes.append(f"It weighs {weight:g} kg{' as given' if mass else ', going by its size. Pass --mass to set that'}.")
    shares, is_human = mass_shares(draft) if stance else ({}, True)
    if not is_human:
        notes.append("Its proportions are not human, so the bodies' masses go mostly by their volumes.")
    draft = _padded(draft, scale, notes)
    if stance:
        rig = humanoid_rig(file, draft, scale, weight, shares, is_human)
    else:
        rig = creature_rig(file, draft, scale, weight)
    if draft.chains:
        notes.append(f"These swing: {', '.join(f'{name} (slot {rig.joints[name].slot})' for name in draft.chains)}.")
    if file.clips and path.suffix.lower() != ".bvh":
        notes.append(f"Clips: {', '.join(f'{path.name}#{name}' for name in file.clips)}.")
    return Imported(rig, notes, doubts)
