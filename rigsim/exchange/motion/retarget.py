"""Passing a file's motion to a rig's bodies: between any two humanoids, or to the rig made from that skeleton."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from rigsim.exchange.anatomy.bind_pose import Stance, find_stance, limb_axes
from rigsim.exchange.anatomy.bone_map import BODIES, ESSENTIAL, NECK, SPINE, Given, parent_among
from rigsim.exchange.anatomy.landmarks import Landmarks
from rigsim.exchange.anatomy.limbs import ARM, LEG
from rigsim.exchange.motion.heading import heading
from rigsim.exchange.readers.skeleton import Motion, Skeleton, SkeletonFile, Transforms, refuse
from rigsim.maths import arrays as r
from rigsim.maths import tuples as g
from rigsim.maths.arrays import Array
from rigsim.maths.pose import Pose
from rigsim.model import Rig, load_rig

_SLIGHT, _CLEAR = 0.15, 0.45
"""The sines of two bends. Between them, the plane of a limb takes over from the roll of its upper bone."""


class Aim(NamedTuple):
    """What some of a rig's bodies should do, in rig space."""

    rotations: dict[str, Array]
    """(frames, 4) for each. The others keep their rest pose relative to their parents."""
    carried: list[str]
    path: Array
    """(frames, 3): where the mean of the `carried` bodies' joints goes, from any origin."""


def descent(rig: Rig) -> dict[str, str | None]:
    """Return the bodies that hang from the root, parents first, each with the joint that holds it."""
    found: dict[str, str | None] = {rig.root: None}
    hanging: dict[str, list[str]] = {}
    for name, joint in rig.joints.items():
        hanging.setdefault(joint.body_b, []).append(name)
    for body in (reached := [rig.root]):
        for name in hanging.get(body, ()):
            if (child := rig.joints[name].body_a) not in found:
                found[child] = name
                reached.append(child)
    return found


def _rig_stance(rig: Rig) -> Stance | None:
    """Treat a rig as a skeleton whose bones are its bodies, each with its head at its joint."""
    held = descent(rig)
    names, standard = list(held), load_rig("humanoid").joints
    joints = [rig.joints[name] for name in held.values() if name is not None]
    poses = [Pose(rig.bodies[name].position, rig.bodies[name].rotation) for name in names]
    heads = np.array(
        [poses[0].position, *(p.point_outward(j.anchor_a) for p, j in zip(poses[1:], joints, strict=True))]
    )
    parents = [-1, *(names.index(joint.body_b) for joint in joints)]
    above = np.array([r.IDENTITY, *(poses[parent].rotation for parent in parents[1:])])
    moves = r.rotate(r.inverse(above), heads - np.vstack([np.zeros(3), heads[parents[1:]]]))
    rest = Transforms(moves, r.multiply(r.inverse(above), [pose.rotation for pose in poses]), np.ones_like(moves))
    given: dict[str, int | None] = {standard[j].body_a: names.index(b) for b, j in held.items() if j and j in standard}
    if all(f"{part}_{side}" in given for part in LEG[:2] for side in "lr") and rig.root == "pelvis":
        given = dict.fromkeys(BODIES) | given | {"pelvis": 0}
    else:
        given = {}
    hinges = {}
    for bone, joint in enumerate(joints, 1):
        if isinstance(limit := joint.angular.swing_limit, tuple) and abs(limit[0] + limit[1]) > 0.5:
            axis = r.rotate(poses[bone].frame_outward(joint.rotation_a), r.Y)
            hinges[bone] = axis if limit[0] + limit[1] > 0 else -axis
    return find_stance(Skeleton(tuple(names), tuple(parents), rest, {}), None, given, r.Z, hinges)


def _leg_length(marks: Landmarks) -> float:
    knees = [(marks.at(f"thigh_{side}")[0], marks.at(f"shin_{side}")[0], marks.beyond(LEG, side)[0]) for side in "lr"]
    return float(r.mean(np.array([r.length(hip - knee) + r.length(knee - ankle) for hip, knee, ankle in knees]))[0])


def _fold_limbs(frames: dict[str, Array], marks: Landmarks) -> None:
    """Make knees and elbows pure hinges that still put each ankle and wrist in the right direction."""
    for limb, side in product((ARM, LEG), "lr"):
        upper, lower = (f"{part}_{side}" for part in limb[:2])
        if upper not in frames or lower not in frames:
            continue
        (along, hinge), (first, second) = limb_axes(limb, side), marks.segments(limb, side)
        frame = r.multiply(r.between(r.rotate(frames[upper], along), first), frames[upper])
        axis, fold = r.rotate(frame, hinge), r.cross(first, second)
        agreement, is_open = r.dot(r.unit(fold), axis), r.dot(first, second) > 0.8
        trust = np.clip((r.length(fold) - _SLIGHT) / (_CLEAR - _SLIGHT), 0, 1)
        # A nearly straight limb that folds the wrong way is overextended, and has not rolled half a turn.
        trust = trust * np.where(is_open, np.clip(1 + 2 * agreement, 0, 1), 1.0)
        roll = r.atan2(r.dot(r.cross(axis, fold), first), r.dot(axis, fold)) * trust
        frames[upper] = r.multiply(r.about(first, roll), frame)
        bend = r.atan2(r.dot(fold, r.rotate(frames[upper], hinge)), r.dot(first, second))
        frames[lower] = r.multiply(frames[upper], r.about(hinge, bend))


def _fill_gaps(frames: dict[str, Array]) -> None:
    """Give every standard body a frame. A missing part of the spine or neck takes a share of the bend."""
    for chain in (SPINE, NECK):
        known = [place for place, body in enumerate(chain) if body in frames]
        for place, body in enumerate(chain):
            before, after = [p for p in known if p < place], [p for p in known if p > place]
            if place not in known and before and after:
                share = (place - before[-1]) / (after[0] - before[-1])
                frames[body] = r.slerp(frames[chain[before[-1]]], frames[chain[after[0]]], np.array([share]))
    for body in BODIES:
        if body not in frames:
            frames[body] = frames[parent_among(body, frames)]


def _aim_humanoid(target: Stance, source: Stance, motion: Motion) -> Aim:
    world = source.skeleton.forward(motion.local)
    frames, marks = source.frames(world), Landmarks(source.skeleton, world, source.bones)
    _fold_limbs(frames, marks)
    _fill_gaps(frames)
    back = r.inverse(source.axes)
    trunk = {body: r.multiply(back, frames[body]) for body in ("pelvis", "chest", "head")}
    resting = (
        r.rotate(r.multiply(back, source.frames(source.tree.world)["pelvis"]), r.Y) if source.frame is None else r.Y
    )
    ahead = heading(trunk, r.rotate(back, marks.hips), _leg_length(marks), r.cross(resting, r.Z))
    back = r.multiply(r.inverse(r.upright(r.Z, r.cross(r.Z, ahead))), back)
    names, own = target.tree.names, Landmarks(target.skeleton, target.tree.world.at(np.newaxis), target.bones)
    rotations = {names[bone]: r.multiply(back, frames[body], target.fits[body]) for body, bone in target.bones.items()}
    path = r.rotate(back, marks.hips) * (_leg_length(own) / max(_leg_length(marks), 1e-30))
    return Aim(rotations, [names[target.bones[body]] for body in ("thigh_l", "thigh_r")], path)


def _aim_own(rig: Rig, skeleton: Skeleton, bones: Mapping[str, int], motion: Motion) -> Aim:
    assert rig.skeleton is not None
    block, world = rig.skeleton, skeleton.forward(motion.local)
    rotations = {
        body: r.multiply(block.rotation, world.rotations[:, bone], r.inverse(block.bones[body].rotation))
        for body, bone in bones.items()
    }
    return Aim(rotations, [rig.root], r.rotate(block.rotation, world.translations[:, bones[rig.root]]) * block.scale)


def _has_same_limbs(rig: Rig, skeleton: Skeleton, bones: Mapping[str, int]) -> bool:
    """Say whether some bones have the proportions of the limbs that they are named for."""
    heads = skeleton.forward(skeleton.rest).translations
    pairs = [(f"{a}_{side}", f"{b}_{side}") for limb in (ARM, LEG) for a, b in pairwise(limb) for side in "lr"]
    pairs = [(a, b) for a, b in pairs if a in bones and b in bones]
    ours = [r.length(np.subtract(rig.bodies[a].position, rig.bodies[b].position))[0] for a, b in pairs]
    theirs = [r.length(heads[bones[a]] - heads[bones[b]])[0] for a, b in pairs]
    return bool(pairs and r.length(r.unit(ours) - r.unit(theirs))[0] < 0.005)


def _with_rig_fits(rig: Rig, stance: Stance, shared: Mapping[str, int]) -> Stance:
    """Take each bone's place in its body from the rig, if the bones are laid out as the rig's were.

    A file with only a clip has no bind pose, and its nodes may have been saved in any other.
    """
    if rig.skeleton is None or stance.bones != shared or any(rig.bodies[b].rotation != g.IDENTITY for b in shared):
        return stance
    own = replace(stance, fits={body: np.array(rig.skeleton.bones[body].rotation) for body in stance.fits})
    ours, theirs = own.positions(), {body: np.array(rig.bodies[body].position) for body in shared}
    links = [(body, parent_among(body, shared)) for body in list(shared)[1:]]
    pairs = [[r.unit(each[body] - each[parent]) for each in (ours, theirs)] for body, parent in links]
    is_alike = [bool(r.length(a - b) < 0.02) for a, b in pairs]
    limbs = [alike for alike, (_, parent) in zip(is_alike, links, strict=True) if parent[-2:] in ("_l", "_r")]
    return own if all(limbs) and sum(is_alike) >= len(is_alike) - 4 else stance  # The spine may have bones between.


def _source_stance(rig: Rig, file: SkeletonFile, motion: Motion, shared: Mapping[str, int]) -> Stance | None:
    """Find the humanoid in a file. On the rig's own skeleton, keep the bones that were chosen for the rig."""
    skeleton, block, chosen = file.skeleton, rig.skeleton, dict.fromkeys(BODIES) | dict(shared)
    if shared and block is not None and file.has_digest(block.digest):
        return find_stance(skeleton, file.motion(), chosen, r.nearest_axis(r.rotate(r.inverse(block.rotation), r.Z)))
    attempts: list[Given] = [{}, chosen] if shared else [{}]
    for given in reversed(attempts) if _has_same_limbs(rig, skeleton, shared) else attempts:
        if stance := find_stance(skeleton, motion, given):
            return stance if skeleton.is_bound else _with_rig_fits(rig, stance, shared)
    return None


def aim(rig: Rig, file: SkeletonFile, motion: Motion) -> Aim:
    skeleton, block = file.skeleton, rig.skeleton
    shared: dict[str, int] = {}
    if block is not None and all(entry.bone in skeleton.names for entry in block.bones.values()):
        shared = {body: skeleton.names.index(entry.bone) for body, entry in block.bones.items()}
    has_hip = "hip_l" in rig.joints and rig.joints["hip_l"].body_a == "thigh_l"  # A creature's are named as bodies.
    is_standard = shared.keys() >= ESSENTIAL and (has_hip or shared.keys() <= set(BODIES))
    if rig.root in shared and not is_standard:
        return _aim_own(rig, skeleton, shared, motion)
    source = _source_stance(rig, file, motion, {b: shared[b] for b in BODIES if is_standard and b in shared})
    if source is None or (target := _rig_stance(rig)) is None:
        which = "this skeleton is" if source is None else "the rig is"
        advice = "Play it on the rig that `rigsim import` makes from this file."
        refuse(file.path, f"the rig was not made from this skeleton, and {which} not a humanoid. {advice}")
    return _aim_humanoid(target, source, motion)
