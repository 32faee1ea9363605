"""Writing what a character's reflexes need into the arrays."""

from __future__ import annotations

from functools import lru_cache
from math import sqrt
from typing import TypeAlias

import numpy as np

from rigsim.kernels.data import reflexes as names
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.reflex_tuning import HEIGHT, HIP_HEIGHT, MASS, MAX_FORCE, MAX_TORQUE, tuning_for
from rigsim.maths import tuples as g
from rigsim.maths.memo import memoised
from rigsim.model import Clip, Key, Rig, load_clip, load_rig
from rigsim.model.characters.kinematics import rest_poses
from rigsim.model.characters.mirror import Mirror
from rigsim.model.characters.reflexes import REFLEXES, unfit_for
from rigsim.world.packing.clip_library import ClipLibrary
from rigsim.world.packing.figures import figure_of, frames_of
from rigsim.world.packing.instances import CharacterInstance

_BITS = dict(zip(REFLEXES, (names.BALANCE, names.BRACE, names.GET_UP), strict=True))
_RISING = names.GET_UP | names.RISES
_SIDES = Mirror.from_document({"from": "_l", "to": "_r"})
_COLUMNS = (("lumbar", "thoracic", "sternal"), ("neck_base", "neck_mid", "skull"))
"""A joint that a rig lacks gives its bend to the next of its column."""
_ARM = ("shoulder", "elbow", "wrist")
"""These are keyed in their own frames, which turn with an arm's rest pose. The rest are keyed in rig space."""
Frames: TypeAlias = tuple[tuple[str, tuple[g.Quaternion, g.Quaternion]], ...]


@memoised
def _frames(rig: Rig) -> Frames:
    poses = rest_poses(rig.bodies)
    return tuple((name, frames_of(joint, poses)) for name, joint in rig.joints.items())


def _fitted_key(key: Key, frames: Frames, size: float) -> Key:
    own, usual = dict(frames), dict(_frames(load_rig("humanoid")))
    bends = {
        name: g.multiply(g.conjugate(usual[name][0]), g.multiply(turn, usual[name][0]))
        for name, turn in key.joints.items()
    }
    for column in _COLUMNS:
        for index, name in enumerate(column):
            heir = next((other for other in (*column[index:], *column[::-1]) if other in own), name)
            if heir != name and name in bends:
                bends[heir] = g.multiply(bends[name], bends.get(heir, g.IDENTITY))
    turns = {
        name: g.multiply(own[name][0], g.multiply(bend, own[name][1])) for name, bend in bends.items() if name in own
    }
    turns |= {name: turn for name, turn in key.joints.items() if name in own and name.startswith(_ARM)}
    return key.replace(time=key.time * sqrt(size), joints=turns, offset=key.offset and g.scale(key.offset, size))


def _mirrored(key: Key) -> Key:
    """In the humanoid's joint frames, and in rig space, a mirror image has the same Y and the opposite X and Z."""

    def image(turn: g.Quaternion) -> g.Quaternion:
        return -turn[0], turn[1], -turn[2], turn[3]

    turns = {_SIDES.opposite(name): image(turn) for name, turn in key.joints.items()}
    return key.replace(joints=turns, rotation=key.rotation and image(key.rotation))


@lru_cache(maxsize=256)
def _bundled(name: str, frames: Frames, size: float, is_mirrored: bool = False) -> Clip:
    """Return one of the reflexes' own clips, for a figure with these joints and of this size."""
    clip = load_clip(name)
    return clip.replace(keys=[_fitted_key(_mirrored(key) if is_mirrored else key, frames, size) for key in clip.keys])


@memoised
def _is_humanoid(rig: Rig) -> bool:
    return not unfit_for(rig, "balance")


def reflexes_of(character: CharacterInstance, has_scenery: bool) -> int:
    """Return what a character has, as the bits of `FIGURE.has`."""
    control = character.control
    has = sum(_BITS[name] for name in control.reflexes) | names.RISES * (control.is_rising or control.is_planted)
    if control.root == "assisted":
        return has | names.ASSISTED
    return has | names.TREADS * (control.root == "follow" and has_scenery and _is_humanoid(character.rig))


def can_go_on(w: Arrays, number: int) -> bool:
    """Say whether a character has what its present phase needs. If not, that phase's kernel or clip is not loaded."""
    has, reaction = int(w.figures[number].has), w.reactions[number]
    needs = {names.STANDING: names.BALANCE | _RISING, names.RISING: _RISING}.get(int(reaction.phase), -1)
    return not has or bool(has & needs and (has & names.RISES or not reaction.is_asked))


def caps_of(character: CharacterInstance) -> dict[str, float]:
    """Return the most help that a character's root is given."""
    figure = figure_of(character.template, character.rig).whole[0]
    weight, size = float(figure.mass) / MASS, float(figure.height) / HEIGHT
    usual = {"max_force": MAX_FORCE * weight, "max_torque": MAX_TORQUE * weight * size}
    return {name: float(f"{cap:.4g}") for name, cap in usual.items()} | character.control.assist


def activity_name(activity: int, mode: str) -> str:
    return "limp" if activity == names.ANIMATED and mode == "ragdoll" else names.ACTIVITIES[activity]


def activity_of(w: Arrays, character: CharacterInstance) -> str:
    return activity_name(int(w.reactions[character.number].activity), character.control.mode)


def _write_clips(w: Arrays, character: CharacterInstance, library: ClipLibrary) -> None:
    figure, rig, own = w.figures[character.number], character.rig, character.definition.get_up_clips
    frames, size = _frames(rig), float(figure.hip_height) / HIP_HEIGHT
    if figure.has & names.BRACE:
        figure.first_pose = library.shelve(rig, _bundled("brace", frames, size)).first_track
    figure.has_own_clips = bool(own and (own.front or own.back))
    for row, side in enumerate(2 * ("front", "back") if figure.has & _RISING else ()):
        given = getattr(own, side, None) if row < 2 else None
        packed = library.shelve(rig, given or _bundled(f"get_up_{side}", frames, size, row > 1))
        figure.get_ups[row] = packed.first_key, packed.first_key + len(packed.tracks.keys), packed.first_track
    library.upload(w)


def write_reflexes(w: Arrays, character: CharacterInstance, library: ClipLibrary, has_scenery: bool) -> None:
    control, number, has = character.control, character.number, reflexes_of(character, has_scenery)
    if not has:
        if w.figures[number].has:
            w.figures[number].has = w.body_figures["owner"][character.bodies] = 0
        return
    own = figure_of(character.template, character.rig)
    w.figures[number] = own.whole[0]
    w.body_figures[character.bodies], w.joint_figures[character.joints] = own.bodies, own.joints
    figure, joints = w.figures[number], w.joint_figures[character.joints]
    figure.has, figure.is_limp, figure.is_led = has, control.mode == "ragdoll", control.root != "free"
    figure.legs, figure.arms = figure.legs + character.first_joint, figure.arms + character.first_joint
    figure.balls = np.where(figure.balls < 0, -1, figure.balls + character.first_joint)
    figure.is_planted = control.is_planted
    figure.chest += character.first_body
    joints["child"] += character.first_body
    joints["parent"] += character.first_body
    joints["strength"] = control.joint_strengths(character.rig, "normal")
    w.body_figures["owner"][character.bodies] = number + 1
    figure.max_force, figure.max_torque = caps_of(character).values()
    w.tunings[number] = tuning_for(float(figure.mass), float(figure.hip_height))
    _write_clips(w, character, library)
