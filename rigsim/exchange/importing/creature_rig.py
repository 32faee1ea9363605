"""Any other skeleton as a rig with slots of its own, in the file's pose."""

from collections.abc import Collection, Mapping, Sequence
from math import ceil

import numpy as np

from rigsim.authoring.checks.symmetry import twins
from rigsim.exchange.anatomy.bone_tree import BoneTree
from rigsim.exchange.anatomy.lead_in import without_lead_in
from rigsim.exchange.importing import bone_bodies
from rigsim.exchange.importing.capsule_fit import Rod, volumes
from rigsim.exchange.importing.chains import chain_bones, chain_joint
from rigsim.exchange.importing.flesh import flesh_of
from rigsim.exchange.importing.unscaled_rig import GRAVITY, Draft, evened, figures, loads, weighed
from rigsim.exchange.readers.skeleton import SkeletonFile, Skin, refuse
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array
from rigsim.maths.swing_twist import decompose
from rigsim.maths.tuples import DEGREE
from rigsim.model import Drive, Rig, mass_frame

_SMALL = 0.03
"""A branch that is shorter than this share of the skeleton rides on its parent."""
_WATER = 1000.0  # kg/m³
_SWING, _TWIST = (35, 150), (15, 90)
"""The least and the most degrees of a range. Between them it goes by the file's own motion."""


def _usual_frame(file: SkeletonFile, skin: Skin | None) -> int | None:
    """Return a frame to measure in, if some joint never comes near its rest, which is then no natural pose."""
    if not file.clips or skin:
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


def _is_handle(tree: BoneTree, root: int, fleshy: Collection[int]) -> bool:
    """Say whether a root is only there to move the figure by, and is no part of it."""
    if root in fleshy or not any(tree.children[child] or child in fleshy for child in tree.children[root]):
        return False
    if fleshy:
        return True
    if tree.meanings[root].part == "root":
        return len(tree.children[root]) == 1 or not tree.heads[root].any()
    child, *others = (child for child in tree.children[root] if tree.children[child])
    return not others and (len(tree.children[child]) > 2 or tree.distance(root, child) == 0)


def _kept(tree: BoneTree, fleshy: set[int]) -> list[int]:
    """Return the bones that become bodies, the root first. Whatever else hangs from a handle is hung from that root."""
    long = [bone for bone in tree.order if tree.children[bone]]
    is_clothed = 3 * len(fleshy) > len(long)  # A bone that moves nothing is then a control.
    root, fleshy = tree.order[0], fleshy if is_clothed else set()
    while _is_handle(tree, root, fleshy):
        tops = tree.children[root]
        root = max(tops, key=lambda top: (len(fleshy.intersection(tree.below(top))), len(tree.below(top))))
        tree.rehang([top for top in tops if top != root], root)
    least, kept = _SMALL * tree.reach[root], [root]
    for bone in tree.below(root)[1:]:
        own = max([0.0, *(tree.distance(bone, child) for child in tree.children[bone])])
        is_long = tree.reach[bone] > least and (own > least / 10 or not tree.children[bone])
        is_fleshy = bone in fleshy and not tree.children[bone] and tree.extent(bone) > least
        is_seen = not is_clothed or fleshy.intersection(tree.below(bone))
        is_carried = tree.meanings[bone].part == "helper" or tree.named(tree.line(bone), "prop")
        if (is_long or is_fleshy) and is_seen and not is_carried:
            kept.append(bone)
    return kept


def _raised(rod: Rod, floor: float) -> Rod:
    start, end = (point + max(floor + rod.radius - point[2], 0) * r.Z for point in rod[:2])
    return Rod(start, end, rod.radius)


def creature_draft(file: SkeletonFile, skin: Skin | None, up: Array | None, chains: Sequence[str]) -> Draft:
    frame, fleshy = _usual_frame(file, skin), bone_bodies.fleshy_bones(skin)
    tree = BoneTree(file.skeleton, file.pose(frame))
    up = _up(file, tree) if up is None else up
    axes, kept = r.upright(up, _left(tree, up)), _kept(tree, fleshy)
    swinging = chain_bones(file, tree, chains, {tree.names[kept[0]]: kept[0]}, fleshy)
    bones = bone_bodies.named_bodies(tree, [bone for bone in tree.order if bone in kept or bone in swinging])
    back, parents = r.inverse(axes), bone_bodies.parent_bodies(tree, bones)
    fits = {name: r.multiply(back, tree.world.rotations[bone]) for name, bone in bones.items()}
    flesh, size = flesh_of(skin, tree, bones, fits), tree.reach[kept[0]]
    if size <= 0 and not flesh.points:
        refuse(file.path, "no bone has any length, so there is nothing to make a body of. Check the offsets.")
    origins, rods = {name: r.rotate(back, tree.heads[bone]) for name, bone in bones.items()}, {}
    floor = min((origins[name][2] + points[:, 2].min() for name, points in flesh.points.items()), default=0.0)
    for name, bone in bones.items():
        ends = [origins[child] for child, parent in parents.items() if parent == name]
        ends = ends or [origins[name] + r.rotate(back, bone_bodies.far_end(tree, bone))]
        own = bone_bodies.bone_rods(origins[name], ends, flesh.bulk.get(name), size)
        rods[name] = [_raised(rod, floor) for rod in own] if name in flesh.points else own
    points, loose = np.array(list(origins.values())), [name for name, bone in bones.items() if bone in swinging]
    return Draft(bones, fits, origins, parents, rods, flesh, axes, frame, (points.min(0) + points.max(0)) / 2, loose)


def volume_mass(draft: Draft, scale: float) -> float:
    """Return the mass that the shapes have as water."""
    return figures(_WATER * sum(volumes(draft.rods).values()) * scale * scale * scale)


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
        {name: min(max(5 * ceil(angle / DEGREE / 5) + 5, least), most) for name, angle in evened(found).items()}
        for found, (least, most) in ((swings, _SWING), (twists, _TWIST))
    ]


def creature_rig(file: SkeletonFile, draft: Draft, scale: float, mass: float) -> Rig:
    shares, parents = evened(volumes(draft.rods)), draft.parents
    bodies = weighed(draft.bodies(scale), {n: max(own, max(shares.values()) / 40) for n, own in shares.items()}, mass)
    held = loads(bodies, parents, 0.02 * draft.height * scale)
    arms = {name: float(r.length(mass_frame(bodies[name]).center)[0]) for name in parents}
    # Any limb may be a leg, and have to bear the whole weight.
    strengths = evened({name: max(3 * load, mass * GRAVITY * arms[name]) for name, load in held.items()})
    swings, twists = _ranges(file, draft, parents, {name: bone_bodies.twist_axis(bodies[name]) for name in parents})
    joints = {}
    for name, parent in parents.items():
        stiffness, damping, most = (figures(share * strengths[name]) for share in (10, 0.6, 3))
        drive, degrees = Drive(stiffness=stiffness, damping=damping, max_torque=most), (swings[name], twists[name])
        if name in draft.chains:
            joints[name] = chain_joint(name, bodies[name], parent, held[name])
        else:
            joints[name] = bone_bodies.ball_joint(name, bodies[name], parent, degrees, held[name], drive)
    return draft.rig(file, scale, bodies, joints, [(n, parents[p]) for n, p in parents.items() if p in parents])
