"""How each bone of a humanoid lies in the standard body that carries it.

A standard body's frame is the bundled humanoid's: at rest its X points forward and its Z up, with the legs straight
and the arms hanging. Once each bone's rotation in that frame is known, any skeleton can be stood in that pose, and
any pose can be passed from one skeleton to another.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np

from rigsim.exchange.anatomy.bone_map import BODIES, NECK, SPINE, Bones, Given, find_bones, parent_among
from rigsim.exchange.anatomy.bone_names import MARKS
from rigsim.exchange.anatomy.bone_tree import BoneTree
from rigsim.exchange.anatomy.landmarks import Landmarks
from rigsim.exchange.anatomy.limbs import ARM, LEG, Limb
from rigsim.exchange.anatomy.oddities import odd_shoulders, oddities
from rigsim.exchange.readers.skeleton import Motion, Skeleton, Transforms
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array

_SAMPLES = 400
_LEVEL = 0.9
"""The cosine of the angle within which a figure is taken to stand along one of the file's axes."""
_BENT = 0.25
"""The sine of a bend that shows which way a knee or an elbow folds."""
_LEAN = 0.05
"""The most, in radians, that the trunk leans forward or back in the standard pose."""


def limb_axes(limb: Limb, side: str) -> tuple[Array, Array]:
    """Return the direction of a limb at rest, and the axis about which its knee or elbow folds."""
    out = 0.2 if side == "l" else -0.2
    return (-r.Z, r.Y) if limb is LEG else (r.unit((0.0, out, -1.0)), r.unit((0.0, -1.0, -out)))


@dataclass(frozen=True, eq=False)
class Stance:
    skeleton: Skeleton
    bones: Bones
    fits: dict[str, Array]
    """Each bone's rotation in its body's frame."""
    tree: BoneTree
    """The skeleton in the pose that it was measured in."""
    frame: int | None
    """The frame of the motion that gave that pose, if it is not the rest pose."""
    axes: Array
    """The turn from the rig's axes to those in which the file moves."""
    facing_is_known: bool
    sides_swapped: bool
    oddities: list[str]
    """What is not human about it."""

    def frames(self, world: Transforms) -> dict[str, Array]:
        """Return each body's frame in file space."""
        return {b: r.multiply(world.rotations[..., self.bones[b], :], r.inverse(fit)) for b, fit in self.fits.items()}

    def positions(self) -> dict[str, Array]:
        """Return each bone's head in the standard pose, from the pelvis, in the file's units."""
        frames, found = self.frames(self.tree.world), {"pelvis": np.zeros(3)}
        for body in list(self.bones)[1:]:
            parent = parent_among(body, self.bones)
            offset = self.tree.heads[self.bones[body]] - self.tree.heads[self.bones[parent]]
            found[body] = found[parent] + r.rotate(r.inverse(frames[parent]), offset)
        return found


def _swapped(bones: Bones, parts: tuple[str, ...]) -> Bones:
    other = {f"{part}_{a}": f"{part}_{b}" for part in parts for a, b in ("lr", "rl")}
    renamed = {other.get(body, body): bone for body, bone in bones.items()}
    return {body: renamed[body] for body in sorted(renamed, key=BODIES.index)}


def _moving_up(rest_up: Array, moving: Landmarks) -> Array:
    """Return the axis that is up in the motion. Some files rest along one and move along another."""
    usual = r.mean(moving.up)
    axis, size = r.nearest_axis(usual), float(r.length(moving.top - moving.feet).max())
    stands = (r.dot(moving.up, rest_up) > _LEVEL) & (abs(r.dot(moving.feet, rest_up)) < 0.15 * size)
    if r.dot(usual, rest_up) > 0.3 or r.dot(usual, axis) < 0.7 or stands.sum() > 2:  # One may be a leading T-pose.
        return rest_up
    if moving.skeleton.is_bound and rest_up[1] > 0:  # A skinned file has Y up.
        return rest_up
    floors = [abs(r.dot(moving.world.translations[:, list(moving.bones.values())], up).min()) for up in (rest_up, axis)]
    return rest_up if floors[0] < 0.15 * size < floors[1] else axis  # It may be lying on the floor.


def _limb_fits(
    limb: Limb, side: str, still: Landmarks, moving: Landmarks, body: Array, hint: Array | None
) -> dict[str, Array]:
    """Aim each bone along the limb, and roll it so that the knee or elbow folds about the standard axis."""
    along, hinge = limb_axes(limb, side)
    folds = r.cross(*moving.segments(limb, side))
    fits = {}
    for part, segment in zip(limb, still.segments(limb, side), strict=False):
        name, direction = f"{part}_{side}", segment[0]
        turn = still.turn(name)[0]
        axis = r.rotate(r.multiply(r.between(r.rotate(body, along), direction), body), hinge)
        seen = r.rotate(turn, r.mean(r.rotate(r.inverse(moving.turn(name)), folds * r.dot(folds, folds))))
        if r.length(folds).max() > _BENT and r.length(r.without(seen, direction)) > 1e-9:
            axis = seen
        elif hint is not None:
            axis = hint
        frame = r.multiply(r.from_axes(direction, axis), r.inverse(r.from_axes(along, hinge)))
        fits[name] = r.multiply(r.inverse(frame), turn)
    return fits


def _planted_foot(side: str, moving: Landmarks, up: Array, shin: Array) -> Array:
    """Return a foot's fit from the frames in which it is lowest, and so flat on the floor."""
    foot = moving.turn(f"foot_{side}")
    lowest = np.argsort(r.dot(moving.at(f"foot_{side}"), up)[:, 0], kind="stable")[: len(foot) // 4 + 1]
    left = r.rotate(r.multiply(moving.turn(f"shin_{side}"), r.inverse(shin)), r.Y)
    back = r.inverse(foot[lowest])
    return r.inverse(r.upright(r.mean(r.rotate(back, up)), r.mean(r.rotate(back, left[lowest]))))


def _is_level(side: str, still: Landmarks, fit: Array) -> bool:
    """Say whether a fit leaves a foot's toes ahead of its ankle and somewhat below it, as when standing."""
    x, y, z = r.rotate(r.multiply(fit, r.inverse(still.turn(f"foot_{side}")[0])), still.toes(side)[0])
    return bool(-0.1 * x <= -z <= 1.2 * x and abs(y) <= 0.6 * x)


def _foot_fit(
    side: str, still: Landmarks, moving: Landmarks, up: Array, is_frame: bool, shin: Array, resting: Array
) -> Array:
    """Return the `resting` fit, unless the foot rests in a pose and the motion shows how it stands."""
    if is_frame:
        return _planted_foot(side, moving, up, shin)
    if still.skeleton.is_bound or _is_level(side, still, resting) or moving.straightness().max() <= 0.8:
        return resting
    planted = _planted_foot(side, moving, up, shin)
    return planted if _is_level(side, still, planted) else resting


def _fits(
    still: Landmarks, moving: Landmarks, body: Array, up: Array, is_frame: bool, hinges: Mapping[int, Array]
) -> dict[str, Array]:
    """Return each bone's rotation in its body. `is_frame` says that the still pose is a frame of the motion."""
    bones = still.bones
    fits = {name: r.multiply(r.inverse(body), still.turn(name)[0]) for name in bones}
    for name in (name for name in bones if is_frame and (name in SPINE + NECK or "clavicle" in name)):
        # Such a file lays its bones along their own axes, so a bone that is nearly square to its body is meant to be.
        nearness = abs(r.dot(r.SQUARE_TURNS, fits[name]))
        fits[name] = r.SQUARE_TURNS[np.argmax(nearness)] if nearness.max() > 0.95 else fits[name]

    trunk = r.rotate(r.inverse(body), still.trunk[0])
    lean = r.atan2(trunk[:1], trunk[2:])
    if excess := float((lean - np.clip(lean, -_LEAN, _LEAN))[0]):  # It could not stand so.
        for name in (name for name in bones if name in SPINE or "clavicle" in name):
            fits[name] = r.multiply(r.about(r.Y, [-excess]), fits[name])

    def follow(name: str, parent: str) -> Array:
        return r.multiply(fits[parent], r.inverse(still.turn(parent)[0]), still.turn(name)[0])

    for limb, side in product((ARM, LEG), "lr"):
        upper, lower, end = (f"{part}_{side}" for part in limb)
        if upper in bones and lower in bones:
            fits |= _limb_fits(limb, side, still, moving, body, hinges.get(bones[lower]))
        if end in bones and lower in bones and limb is ARM:
            near = r.continuous(r.multiply(r.inverse(moving.turn(lower)), moving.turn(end)))
            fits[end] = follow(end, lower) if not is_frame else r.multiply(fits[lower], r.unit(r.mean(near)))
        elif end in bones and limb is LEG:
            splay = r.between(-r.Z, r.without(r.rotate(r.inverse(body), still.legs[side == "r"][0]), r.X))
            fits[end] = _foot_fit(
                side, still, moving, up, is_frame, fits[lower], r.multiply(r.inverse(splay), fits[end])
            )
            if (toe := f"toe_{side}") in bones:
                fits[toe] = follow(toe, end)
    return fits


def _mapped(skeleton: Skeleton, given: Given) -> tuple[BoneTree, Bones] | None:
    """Go by names. If that makes an odd figure, and proportions alone make a sound one, go by those."""
    tree = BoneTree(skeleton, skeleton.rest)
    if (bones := find_bones(tree, given)) is None:
        return None
    if not given and oddities(Landmarks(skeleton, tree.world.at(np.newaxis), bones)):
        other = BoneTree(skeleton, skeleton.rest)
        other.meanings = [own._replace(part=own.part if own.part in MARKS else "") for own in other.meanings]
        found = find_bones(other, {}) or {}
        if len(found) >= len(bones) - 2 and not oddities(Landmarks(skeleton, other.world.at(np.newaxis), found)):
            return other, found
    return tree, bones


def find_stance(
    skeleton: Skeleton,
    motion: Motion | None,
    given: Given,
    up: Array | None = None,
    hinges: Mapping[int, Array] | None = None,
) -> Stance | None:
    """Return None if it is no humanoid. `hinges` gives, in file space at rest, axes of folding that are known."""
    if (mapped := _mapped(skeleton, given)) is None:
        return None
    tree, bones = mapped
    rest = tree.world.at(np.newaxis)
    picks = np.arange(0, len(motion.times), len(motion.times) // _SAMPLES + 1) if motion else np.zeros(1, int)
    played = skeleton.forward(motion.local.at(picks)) if motion else rest
    still, moving, frame = Landmarks(skeleton, rest, bones), Landmarks(skeleton, played, bones), None
    if still.straightness()[0] < 0.6:
        never_stands = np.median(moving.straightness()) < 0.3 and moving.straightness().max() < 0.8
        if not given and (still.on_all_fours()[0] or never_stands):
            return None
    if motion and (still.straightness()[0] < 0.6 or (odd_shoulders(still) and not skeleton.is_bound)):
        best = int(picks[np.argmax(moving.standing())])
        standing = Landmarks(skeleton, skeleton.forward(motion.local.at([best])), bones)
        if still.straightness()[0] < 0.6 or not odd_shoulders(standing):
            frame, tree = best, tree.posed(skeleton, motion.local.at(best))
    pose = tree.world.at(np.newaxis)
    still = Landmarks(skeleton, pose, bones)
    is_fixed = any(body[-2:] in ("_l", "_r") for body in given)
    if not is_fixed and r.dot(still.left, still.shoulders)[0] < 0:
        is_named = bool(tree.meanings[bones["thigh_l"]].side)
        bones = _swapped(bones, ("clavicle", *ARM) if is_named else (*LEG, "toe"))
        still = Landmarks(skeleton, pose, bones)
    evidence = still.forwardness() + Landmarks(skeleton, played, bones).forwardness()
    is_named = is_fixed or bool(tree.meanings[bones["thigh_l"]].side)
    if not is_named and abs(evidence) < 0.02:  # Most files have the left towards +X.
        evidence = 0.01 * float(still.left[0, 0])
    if swap := not is_fixed and evidence < (-0.1 if is_named else 0.0):
        bones = _swapped(bones, ("clavicle", *ARM, *LEG, "toe"))
    still, moving = Landmarks(skeleton, pose, bones), Landmarks(skeleton, played, bones)
    rest_up = r.snapped(still.up[0], _LEVEL)
    body = r.upright(rest_up, r.snapped(r.without(still.left[0], rest_up), 0.99))
    up = _moving_up(r.nearest_axis(rest_up), moving) if up is None else up
    left = r.without(still.left[0] if r.dot(rest_up, up) > _LEVEL else moving.left[0], up)
    axes = r.upright(up, r.nearest_axis(left if left.any() else np.roll(up, 1)))
    fits = _fits(still, moving, body, up, frame is not None, hinges or {})
    return Stance(
        skeleton, bones, fits, tree, frame, axes, is_named or abs(evidence) >= 0.02, swap and is_named, oddities(still)
    )
