"""Finding a humanoid's bones: by their names where those are known, and otherwise by the shape of the tree.

Only lengths along the tree are used, so the pose does not matter. Which side is which is settled in `stance.py`.
"""

from collections.abc import Mapping, Sequence
from itertools import accumulate, combinations, pairwise

import numpy as np

from rigsim.exchange import rotations as r
from rigsim.exchange.anatomy.bone_tree import BoneTree

ARM, LEG = ("upper_arm", "forearm", "hand"), ("thigh", "shin", "foot")
SPINE, NECK = ("pelvis", "spine_1", "spine_2", "chest"), ("chest", "neck_1", "neck_2", "head")
PARENTS = {child: parent for chain in (SPINE, NECK) for parent, child in pairwise(chain)} | {
    f"{child}_{side}": parent if parent in SPINE else f"{parent}_{side}"
    for chain in (("chest", "clavicle", *ARM), ("pelvis", *LEG, "toe"))
    for side in "lr"
    for parent, child in pairwise(chain)
}
"""The standard bodies but the pelvis, in slot order, each with its parent."""
BODIES = ("pelvis", *PARENTS)
ESSENTIAL = {"pelvis", "thigh_l", "shin_l", "thigh_r", "shin_r"}

Limb = tuple[str, str, str]
Bones = dict[str, int]
Given = Mapping[str, int | None]

_BEFORE = {ARM: (0.1, 0.6), LEG: (0.05, 0.25)}
_BEYOND = {ARM: (0.0, 0.45), LEG: (0.0, 0.35)}
"""How much of a limb usually lies before its first joint and beyond its third, as shares of the length between."""
_UPPER_LEAD = {ARM: 0.06, LEG: 0.0}
"""By what share of a limb its upper bone is usually the longer."""
_ARM_TO_LEG = (0.45, 0.8)
_LONGEST_LIMB = 14  # bones


def parent_among(body: str, present: Mapping[str, object]) -> str:
    """Return the nearest standard body above one, of those that there are."""
    parent = PARENTS[body]
    return parent if parent in present else parent_among(parent, present)


def _twin_limbs(tree: BoneTree) -> list[list[list[int]]]:
    """Return the pairs of like chains that leave one bone, longest first. Each chain starts at that bone."""
    found = []
    for fork in tree.order:
        chains = [tree.onward(child) for child in sorted(tree.children[fork], key=tree.extent, reverse=True)[:16]]
        chains = [chain for chain in chains if len(chain) + (chain[-1] in tree.tips) >= 3 and tree.reach[chain[0]] > 0]

        def unlikeness(pair: tuple[list[int], list[int]]) -> float:
            (short, long), sizes = sorted(tree.extent(c[0]) for c in pair), [len(tree.below(c[0])) for c in pair]
            return 1 - short / long + 0.3 * (1 - min(sizes) / max(sizes))

        for pair in sorted(combinations(chains, 2), key=unlikeness):
            if unlikeness(pair) < 0.15 and all(chain in chains for chain in pair):
                found.append([[fork, *chain] for chain in pair])
                chains = [chain for chain in chains if chain not in pair]
    return sorted(found, key=lambda pair: -tree.extent(pair[0][1]))


def _named_chain(tree: BoneTree, limb: Limb, side: str, given: Given) -> list[int] | None:
    """Return the bones from the root out through a limb, if the map or a name shows where it is."""
    known = [bone for part in limb if (bone := given.get(f"{part}_{side}")) is not None]
    own = [bone for bone in tree.order if tree.meanings[bone].side == side]
    middles = tree.named(own, limb[1])
    if limb is LEG:
        middles += [bone for bone in tree.named(own, "leg") if tree.named(tree.line(bone), "thigh")]
    if not known and not middles:
        return None
    through = known[-1] if known else max(middles, key=lambda bone: len(tree.below(bone)))
    through = next(iter(tree.named(tree.below(through), limb[2])), through)
    return tree.line(through)[:-1] + tree.onward(through)


def _chains(tree: BoneTree, given: Given) -> dict[Limb, dict[str, list[int]]]:
    found = {
        limb: {side: chain for side in "lr" if (chain := _named_chain(tree, limb, side, given))} for limb in (LEG, ARM)
    }
    taken = {chain[-1] for sides in found.values() for chain in sides.values()}
    pairs = _twin_limbs(tree) if len(taken) < 4 else []
    longest = tree.extent(pairs[0][0][1]) if pairs else 0.0
    pairs = [pair for pair in pairs if tree.extent(pair[0][1]) > 0.35 * longest]
    if not taken and len(pairs) > 2 and tree.extent(pairs[2][0][1]) > 0.7 * tree.extent(pairs[1][0][1]):
        return found  # It has six limbs or more.
    for pair in pairs:
        for sides in (sides for sides in found.values() if len(sides) == 1):
            ((side, chain),) = sides.items()
            if len(others := [other for other in pair if other[1] not in chain]) == 1:
                sides["r" if side == "l" else "l"] = others[0]
    free = [pair for pair in pairs if not any(taken.intersection(tree.below(chain[1])) for chain in pair)]
    missing = [limb for limb in (LEG, ARM) if not found[limb]]
    if len(free) >= len(missing):
        by_depth = sorted(free[: len(missing)], key=lambda pair: len(tree.line(pair[0][0])))
        for limb, pair in zip(missing, by_depth, strict=True):
            found[limb] = dict(zip("rl" if tree.meanings[pair[0][1]].side == "r" else "lr", pair, strict=True))
    return found


def _outside(value: float, bounds: tuple[float, float]) -> float:
    return max(bounds[0] - value, value - bounds[1], 0.0)


def _limb_joints(
    tree: BoneTree, chain: list[int], limb: Limb, fixed: Sequence[int | None], aside: float, leg: float
) -> list[int]:
    """Return a limb's three bones, or two if it has no hand or foot. The chain starts where the limb leaves.

    `aside` is how far from the midline its second bone is. `leg` is the length of a leg, if known by now, or else 0.
    """
    points = [*tree.heads[chain], *([tree.tips[chain[-1]]] if chain[-1] in tree.tips else [])]
    lengths = r.length(np.diff(points, axis=0))[:, 0].tolist()
    along = [0.0, *accumulate([min(length, aside) for length in lengths[:1]] + lengths[1:])]
    parts = [tree.meanings[bone].part for bone in chain] + ["end"]
    loosely = "shoulder" if limb is ARM else "hip"

    def cost(places: tuple[int, ...]) -> float:
        first, middle, last = (along[place] for place in places)
        if min(middle - first, last - middle) <= 0:
            return np.inf
        total = abs((2 * middle - first - last) / (last - first) - _UPPER_LEAD[limb]) + 0.2 * (places[2] >= len(chain))
        total += 2 * _outside((last - first) / leg, _ARM_TO_LEG) if leg else 0.0
        total += 0.1 * (len(set(along[places[0] : places[2] + 1])) - 3) + 0.2 * (first == 0)  # Few joints are skipped.
        forks = [len(tree.children[bone]) > 1 for bone in chain[places[1] + 1 : places[2] + 1]]
        total += 0.2 * any(forks[:-1]) - 0.1 * any(forks[-1:])  # The fingers part at the wrist.
        total += _outside(first / (last - first), _BEFORE[limb]) + 1e-3 * (places[0] - places[2])
        total += _outside((along[-1] - last) / (last - first), _BEYOND[limb])
        for place, part, bone in zip(places, limb, fixed, strict=True):
            total -= (part in parts and parts.index(part) == place) - (parts[place] == "helper")
            total -= 10 * (chain[place : place + 1] == [bone])
        return total - 0.3 * (parts[places[0]] == loosely and limb[0] not in parts)

    best = min(combinations(range(1, min(len(points), _LONGEST_LIMB)), 3), key=cost, default=None)
    if best is None or cost(best) == np.inf:
        return chain[-2:] if len(chain) > 2 and (parts[-2] == limb[1] or chain[-1] == fixed[1]) else []
    return [chain[place] for place in best if place < len(chain) and parts[place] != "end"]


def _spread(tree: BoneTree, line: list[int], names: Sequence[str], shares: Sequence[float]) -> Bones:
    """Choose, of the bones inside a line, two that divide it well."""
    along = [0.0, *accumulate(tree.distance(a, b) for a, b in pairwise(line))]
    inner = [place for place in range(1, len(line) - 1) if along[place + 1] - along[place] > 0.02 * along[-1]]
    chosen = min(
        combinations(inner[:32], min(len(inner), 2)),
        key=lambda places: max([0.0, *(abs(along[p] - s * along[-1]) for p, s in zip(places, shares, strict=False))]),
    )
    return {name: line[place] for name, place in zip(names, chosen, strict=False)}


def _head(tree: BoneTree, chest: int, bones: Bones, leg: float) -> int | None:
    limbs = {bone for body, bone in bones.items() if body not in SPINE}
    free = [child for child in tree.children[chest] if not limbs.intersection(tree.below(child))]
    if named := tree.named([bone for child in free for bone in tree.below(child)], "head"):
        return named[0]
    if not (free := [child for child in free if not tree.meanings[child].side]):
        return None
    line = tree.onward(max(free, key=lambda child: (len(tree.below(child)), tree.extent(child))))
    head = next((bone for bone in line if len(tree.children[bone]) + (bone in tree.tips) > 1), line[-1])
    is_far = len(line) > 2 and head not in tree.tips and tree.distance(head, tree.parents[head]) > 0.19 * leg
    is_marker = head != line[0] and not tree.children[head] and (is_far or tree.meanings[head].part == "end")
    return tree.parents[head] if is_marker else head


def _toe(tree: BoneTree, foot: int, leg: float) -> int | None:
    """Return the one bone that bends all the toes, if there is one."""
    beyond = [bone for bone in tree.below(foot)[1:] if tree.distance(bone, foot) > 0.04 * leg]
    named = [bone for bone in tree.named(beyond, "toe") if len(tree.named(tree.line(bone), "toe")) == 1]
    if len(named) > 2 or (not named and len(tree.children[foot]) > 3):
        return None
    others = [bone for bone in tree.onward(foot) if bone in beyond and tree.meanings[bone].part != "end"]
    return next(iter(named + others), None)


def find_bones(tree: BoneTree, given: Given) -> Bones | None:
    """Return the bone of each standard body that has one, or None if there are not two legs and something above."""
    if not set(given.values()) <= {None, *tree.order}:
        return None
    chains, bones = _chains(tree, given), Bones()
    if len(chains[LEG]) < 2:
        return None
    hips = tree.fork([chain[-1] for chain in chains[LEG].values()])
    arms = [chain[-1] for chain in chains[ARM].values()]
    if len(arms) == 2 and tree.fork(arms) in tree.line(hips)[:-1]:
        tree.hang_from(hips)  # The file's root is the chest.
    pelvis = tree.fork([hips, *arms])
    ends = arms if len(arms) == 2 else [*arms, *tree.named(tree.order, "head")[:1]]
    chest = tree.fork(ends) if len(ends) == 2 else pelvis
    for limb, start in ((LEG, hips), (ARM, chest)):
        leg = 2 * tree.distance(bones["thigh_l"], bones["shin_l"]) if "shin_l" in bones else 0.0
        lines = {side: [start, *tree.between(start, chain[-1])] for side, chain in chains[limb].items()}
        seconds = [line[1] for line in lines.values() if len(line) > 1]
        aside = tree.distance(*seconds) / 2 if len(seconds) == 2 else np.inf
        for side, line in lines.items():
            names = [f"{part}_{side}" for part in limb]
            found = _limb_joints(tree, line, limb, [given.get(name) for name in names], aside, leg)
            bones |= dict(zip(names, found, strict=False))
    chosen = {body: bone for body, bone in given.items() if bone is not None}
    bones = bones | {"pelvis": pelvis} | ({"chest": chest} if chest != pelvis else {}) | chosen
    if "shin_l" not in bones or "shin_r" not in bones:
        return None
    leg = 2 * tree.distance(bones["thigh_l"], bones["shin_l"])
    pelvis, chest = bones["pelvis"], bones.get("chest", pelvis)
    extra: dict[str, int | None] = {"head": chosen.get("head", _head(tree, chest, bones, leg))}
    extra |= _spread(tree, [pelvis, *tree.between(pelvis, chest)], SPINE[1:3], (0.2, 0.6))
    if (head := extra["head"]) is not None:
        neck = tree.between(chest, head)
        extra |= _spread(tree, neck[:1] + neck, NECK[1:3], (0.0, 0.5))
    for side in "lr":
        if (arm := bones.get(f"upper_arm_{side}")) is not None:
            collars = [bone for bone in tree.between(chest, arm) if tree.distance(bone, arm) > 0.04 * leg]
            extra[f"clavicle_{side}"] = next(iter(collars), None)
        if f"foot_{side}" in bones:
            extra[f"toe_{side}"] = _toe(tree, bones[f"foot_{side}"], leg)
    merged = {body: bone for body, bone in (extra | bones).items() if bone not in chosen.values()} | dict(given)
    result = {body: bone for body in BODIES if (bone := merged.get(body)) is not None}
    has_top = any(body in result for body in ("head", "upper_arm_l", "upper_arm_r"))
    return result if has_top and result.keys() >= ESSENTIAL else None
