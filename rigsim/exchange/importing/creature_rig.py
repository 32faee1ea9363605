"""Any other skeleton as a rig with slots of its own, in the file's pose."""

from collections.abc import Mapping
from math import ceil

import numpy as np

from rigsim.authoring.checks.symmetry import twins
from rigsim.exchange.anatomy.bone_tree import BoneTree
from rigsim.exchange.anatomy.lead_in import without_lead_in
from rigsim.exchange.importing.capsule_fit import Rod, fitted, skin_by_body
from rigsim.exchange.importing.unscaled_rig import Draft, figures, tidy, weighed
from rigsim.exchange.readers.skeleton import SkeletonFile, refuse, usable_names
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array
from rigsim.maths.swing_twist import decompose
from rigsim.maths.tuples import DEGREE
from rigsim.model import WORLD, Angular, Body, Drive, Joint, Rig, mass_frame

_SMALL = 0.03
"""A branch that is shorter than this share of the skeleton rides on its parent."""
_GRAVITY = 9.81
_SWING, _TWIST = (35, 150), (15, 90)
"""The least and the most degrees of a range. Between them it goes by the file's own motion."""


def _usual_frame(file: SkeletonFile) -> int | None:
    """Return a frame to measure in, if some joint never comes near its rest, which is then no natural pose."""
    if not file.clips or file.skin():
        return None
    skeleton, turns = file.skeleton, without_lead_in(file.motion()).local.rotations
    inner = [bone for bone, parent in enumerate(skeleton.parents) if parent >= 0 and parent not in skeleton.holders]
    away = r.angle(r.multiply(r.inverse(skeleton.rest.rotations), turns))[:, inner]
    return len(turns) // 2 if away.min(axis=0).max(initial=0) > 75 * DEGREE else None


def _up(file: SkeletonFile, tree: BoneTree) -> Array:
    """Return Y, unless a BVH file's figure stands on the plane z = 0 and not on y = 0."""
    if file.path.suffix.lower() != ".bvh":
        return r.Y
    heads = file.skeleton.forward(file.pose(0 if file.clips else None)).translations
    size, low, root = np.ptp(heads, axis=0).max(), abs(heads.min(axis=0)), heads[tree.order[0]]
    stands = (low < 0.1 * size) & (root > 0.15 * size)
    return r.Z if stands[2] and not stands[1] else r.Y


def _left(tree: BoneTree, up: Array) -> Array:
    left = np.zeros(3)
    for pair in twins(tree.names):
        first, second = map(tree.names.index, pair)
        left += (tree.heads[first] - tree.heads[second]) * (-1 if tree.meanings[first].side == "r" else 1)
    left = r.without(left, up)
    return r.snapped(left, 0.99) if left.any() else r.Y if up[0] else r.X


def _kept(tree: BoneTree, skinned: set[int]) -> list[int]:
    """Return the bones that become bodies, the root first."""
    root = tree.order[0]
    while len(tree.children[root]) == 1 and tree.children[child := tree.children[root][0]] and root not in skinned:
        if not skinned and tree.meanings[root].part != "root" and tree.distance(root, child) > 0:
            break
        root = child
    least, kept = _SMALL * tree.reach[root], [root]
    for bone in tree.below(root)[1:]:
        own = max([0.0, *(tree.distance(bone, child) for child in tree.children[bone])])
        is_long = tree.reach[bone] > least and (own > least / 10 or not tree.children[bone])
        is_fleshy = bone in skinned and not tree.children[bone] and tree.extent(bone) > least
        if (is_long or is_fleshy) and tree.meanings[bone].part != "helper":
            kept.append(bone)
    return kept


def _parents(tree: BoneTree, bones: Mapping[str, int]) -> dict[str, str]:
    names = {bone: name for name, bone in bones.items()}
    lines = {name: [names[bone] for bone in tree.line(own) if bone in names] for name, own in bones.items()}
    return {name: line[-2] for name, line in lines.items() if len(line) > 1}


def creature_draft(file: SkeletonFile, up: Array | None) -> tuple[Draft, dict[str, str]]:
    """Return the draft, and each body's parent."""
    frame = _usual_frame(file)
    tree = BoneTree(file.skeleton, file.pose(frame))
    up = _up(file, tree) if up is None else up
    axes = r.upright(up, _left(tree, up))
    back = r.inverse(axes)
    fits = r.multiply(back, tree.world.rotations)
    every = {tree.names[bone]: bone for bone in tree.order}
    skinned = {every[name] for name in skin_by_body(file, tree, every, {n: fits[b] for n, b in every.items()})}
    kept = _kept(tree, skinned)
    names = [f"bone_{name}" if name == WORLD or name.isdigit() else name for name in (tree.names[b] for b in kept)]
    bones = dict(zip(usable_names(names), kept, strict=True))
    own_fits, parents = {name: fits[bone] for name, bone in bones.items()}, _parents(tree, bones)
    skin, size = skin_by_body(file, tree, bones, own_fits), tree.reach[kept[0]]
    if size <= 0 and not skin:
        refuse(file.path, "no bone has any length, so there is nothing to make a body of. Check the offsets.")
    origins, rods = {name: r.rotate(back, tree.heads[bone]) for name, bone in bones.items()}, {}
    for name, bone in bones.items():
        origin, ends = origins[name], [origins[child] for child, parent in parents.items() if parent == name]
        last = tree.onward(bone)[-1]
        ends = ends or [r.rotate(back, tree.tips.get(last, tree.heads[last]))]
        if name in skin:
            middle = r.mean(np.array(ends)) - origin
            rod = fitted(skin[name] + origin, middle if middle.any() else r.mean(skin[name]) + 1e-12 * r.X)
            is_slim = len(ends) == 1 and r.length(middle) > 3 * rod.radius  # A limb must reach both of its joints.
            rods[name] = [fitted(skin[name] + origin, middle, (origin, ends[0])) if is_slim else rod]
        else:
            radius = float(np.clip(0.2 * r.length(ends - origin).max(), 0.015 * size, 0.06 * size))
            rods[name] = [Rod(origin, end, radius) for end in ends[:8]]
    points = np.array(list(origins.values()))
    return Draft(bones, own_fits, origins, rods, axes, frame, (points.min(0) + points.max(0)) / 2), parents


def volume_mass(bodies: Mapping[str, Body]) -> float:
    """Return the mass that the shapes have as water, less a quarter for their overlaps."""
    return figures(0.75 * float(np.sum([mass_frame(body).mass for body in bodies.values()])))


def _evened(values: dict[str, float]) -> dict[str, float]:
    """Give left and right the larger of their two values."""
    for left, right in twins(values):
        values[left] = values[right] = max(values[left], values[right])
    return values


def _ranges(
    file: SkeletonFile, draft: Draft, parents: Mapping[str, str], axes: Mapping[str, Array]
) -> list[dict[str, float]]:
    """Return the degrees of swing and of twist that admit the file's own motion."""
    swings, twists = dict.fromkeys(parents, 0.0), dict.fromkeys(parents, 0.0)
    for index in range(len(file.clips)):
        world = file.skeleton.forward(without_lead_in(file.motion(index)).local).rotations
        frames = {name: r.multiply(world[:, bone], r.inverse(draft.fits[name])) for name, bone in draft.bones.items()}
        for name, parent in parents.items():
            turn = r.multiply(r.inverse(frames[parent]), frames[name])
            swing, twist = decompose(turn, axes[name])
            swings[name] = max(swings[name], float(r.angle(swing).max()))
            twists[name] = max(twists[name], float(r.angle(twist).max()))
    return [
        {name: min(max(5 * ceil(angle / DEGREE / 5) + 5, least), most) for name, angle in _evened(found).items()}
        for found, (least, most) in ((swings, _SWING), (twists, _TWIST))
    ]


def creature_rig(file: SkeletonFile, draft: Draft, parents: Mapping[str, str], scale: float, mass: float) -> Rig:
    bodies = draft.bodies(scale)
    shares = _evened({name: mass_frame(body).mass for name, body in bodies.items()})
    bodies = weighed(bodies, {name: max(share, max(shares.values()) / 40) for name, share in shares.items()}, mass)
    centres = {name: np.add(body.position, mass_frame(body).center) for name, body in bodies.items()}
    arms = {name: centres[name] - bodies[name].position for name in parents}
    axes = {name: r.unit(arm) if r.length(arm) > 1e-6 else r.X for name, arm in arms.items()}
    loads = dict.fromkeys(parents, 0.0)  # the torque that holds out a body and all beyond it
    for name, body in bodies.items():
        above, reach = name, max(float(r.length(arms.get(name, r.X))[0]), 0.02 * draft.height * scale)
        while above in parents:
            loads[above] += (body.mass or 0.0) * _GRAVITY * reach
            reach += float(r.length(np.subtract(bodies[above].position, bodies[parents[above]].position))[0])
            above = parents[above]
    # Any limb may be a leg, and have to bear the whole weight.
    strengths = _evened({n: max(3 * load, mass * _GRAVITY * float(r.length(arms[n])[0])) for n, load in loads.items()})
    (swings, twists), loads, joints = _ranges(file, draft, parents, axes), _evened(loads), {}
    for name, parent in parents.items():
        joints[name] = Joint(
            body_a=name,
            body_b=parent,
            anchor=bodies[name].position,
            twist_axis=tidy(axes[name]),
            hinge_axis=tidy(r.unit(r.without(r.Y if abs(axes[name][1]) < 0.9 else r.X, axes[name]))),
            angular=Angular(
                swing="cone",
                swing_limit=swings[name] * DEGREE,
                twist="limited",
                twist_limit=(-twists[name] * DEGREE, twists[name] * DEGREE),
                friction=figures(0.05 * loads[name]),
                damping=figures(0.02 * loads[name]),
            ),
            drive=Drive(
                stiffness=figures(10 * strengths[name]),
                damping=figures(0.6 * strengths[name]),
                max_torque=figures(3 * strengths[name]),
            ),
        )
    return draft.rig(file, scale, bodies, joints, [(n, parents[p]) for n, p in parents.items() if p in parents])
