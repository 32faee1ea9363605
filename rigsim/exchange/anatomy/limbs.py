"""Telling arms and legs from a skeleton's other chains, such as wings, a skirt or controls, by their proportions."""

from collections.abc import Sequence
from itertools import accumulate, combinations, pairwise, permutations

import numpy as np

from rigsim.exchange.anatomy.bone_tree import BoneTree
from rigsim.maths import arrays as r
from rigsim.maths.tuples import outside

ARM, LEG = ("upper_arm", "forearm", "hand"), ("thigh", "shin", "foot")
Limb = tuple[str, str, str]
Pair = list[list[int]]
"""Two like chains. Each starts at the bone that both leave."""

_BEFORE = {ARM: (0.1, 0.6), LEG: (0.05, 0.25)}
_BEYOND = {ARM: (0.0, 0.45), LEG: (0.0, 0.35)}
"""How much of a limb usually lies before its first joint and beyond its third, as shares of the length between."""
_UPPER_LEAD = {ARM: 0.06, LEG: 0.0}
"""By what share of a limb its upper bone is usually the longer."""
_ARM_TO_LEG = (0.45, 0.8)
_LONGEST_LIMB = 14  # bones
_TRUNK_TO_LEG = (0.1, 0.9)
"""How far the arms usually leave from where the legs do."""
_CENTRAL = 0.01
"""A bone that is nearer to the midline than this share of its limb is on it."""
_UNLIKE = 0.15
_MOST_PAIRS = 8


def _length(tree: BoneTree, chain: list[int]) -> float:
    return tree.extent(chain[1]) - tree.reach[chain[-1]] * bool(tree.children[chain[-1]])


def _matched(tree: BoneTree, model: list[int], top: int) -> tuple[float, Pair]:
    """Return how unlike a chain another is, and the two, with whatever the other holds, such as a sword, left out."""
    chain, misses = [model[0], top], abs(tree.distance(model[0], top) - tree.distance(*model[:2]))
    for before, bone in pairwise(model[1:]):
        wanted = tree.distance(before, bone)
        found = [(abs(tree.distance(chain[-1], child) - wanted), child) for child in tree.children[chain[-1]]]
        miss, child = min(found, default=(wanted, -1))
        chain, misses = chain + [child] * bool(found), misses + miss
    return 0.1 + misses / _length(tree, model), [model, chain]


def twin_limbs(tree: BoneTree) -> list[Pair]:
    """Return the pairs of like chains that leave one bone, longest first."""

    def compared(pair: Sequence[list[int]]) -> tuple[float, Pair]:
        short, long = sorted(pair, key=lambda chain: tree.extent(chain[1]))
        few, many = sorted(len(tree.below(chain[1])) for chain in pair)
        whole = 1 - tree.extent(short[1]) / tree.extent(long[1]) + 0.3 * (1 - few / many)
        return (whole, list(pair)) if whole < _UNLIKE else _matched(tree, short, long[1])

    found = []
    for fork in tree.order:
        tops = [top for top in sorted(tree.children[fork], key=tree.extent, reverse=True)[:16] if tree.reach[top] > 0]
        chains = [[fork, *tree.onward(top)] for top in tops]
        chains = [chain for chain in chains if len(chain) + (chain[-1] in tree.tips) >= 4]
        for unlikeness, pair in sorted(map(compared, combinations(chains, 2)), key=lambda each: each[0]):
            if unlikeness < _UNLIKE and all(chain[1] in tops for chain in pair):
                found.append(pair)
                tops = [top for top in tops if top not in (pair[0][1], pair[1][1])]
    found.sort(key=lambda pair: -_length(tree, pair[0]))
    return [pair for pair in found if _length(tree, pair[0]) > 0.3 * _length(tree, found[0][0])]


def has_many_legs(tree: BoneTree, pairs: list[Pair]) -> bool:
    """Say whether the three longest pairs are of one build, as an insect's are."""
    is_alike = len(pairs) > 2 and len({len(tree.below(pair[0][1])) for pair in pairs[:3]}) == 1
    return is_alike and _length(tree, pairs[2][0]) > 0.7 * _length(tree, pairs[1][0])


def limb_joints(
    tree: BoneTree, chain: list[int], limb: Limb, fixed: Sequence[int | None], twin: list[int], leg: float
) -> tuple[list[int], float]:
    """Return a limb's three bones, or two if it has no hand or foot, and how unlike such a limb they are.

    The chain starts where the limb leaves. `twin` is the other side's, which shows where the midline is, or is empty.
    `leg` is the length of a leg, if known by now, or else 0.
    """
    points = [*tree.heads[chain], *([tree.tips[chain[-1]]] if chain[-1] in tree.tips else [])]
    lengths = r.length(np.diff(points, axis=0))[:, 0].tolist()
    asides = [tree.distance(*pair) / 2 for pair in zip(chain, twin, strict=False)] + [np.inf] * (len(chain) + 1)
    along = [0.0, *accumulate([min(length, asides[1]) for length in lengths[:1]] + lengths[1:])]
    parts = [tree.meanings[bone].part for bone in chain] + ["end"]
    is_central = [aside < _CENTRAL * along[-1] for aside in asides]
    loosely = "shoulder" if limb is ARM else "hip"

    def cost(places: tuple[int, ...]) -> float:
        first, middle, last = (along[place] for place in places)
        if min(middle - first, last - middle) <= 0:
            return np.inf
        total = abs((2 * middle - first - last) / (last - first) - _UPPER_LEAD[limb]) + 0.2 * (places[2] >= len(chain))
        total += 2 * outside((last - first) / leg, _ARM_TO_LEG) if leg else 0.0
        total += 0.1 * (len(set(along[places[0] : places[2] + 1])) - 3) + 0.2 * (first == 0)  # Few joints are skipped.
        total += 0.3 * is_central[places[0]]
        forks = [len(tree.children[bone]) > 1 for bone in chain[places[1] + 1 : places[2] + 1]]
        total += 0.2 * any(forks[:-1]) - 0.1 * any(forks[-1:])  # The fingers part at the wrist.
        total += outside(first / (last - first), _BEFORE[limb]) + 1e-3 * (places[0] - places[2])
        total += outside((along[-1] - last) / (last - first), _BEYOND[limb])
        for place, part, bone in zip(places, limb, fixed, strict=True):
            # A helper may carry a thigh and repeat its name, so of those, proportions decide.
            is_named = parts[place] == part and (part == limb[0] or parts.index(part) == place)
            total -= is_named - (parts[place] == "helper")
            total -= 10 * (chain[place : place + 1] == [bone])
        return total - 0.3 * (parts[places[0]] == loosely and limb[0] not in parts)

    best = min(combinations(range(1, min(len(points), _LONGEST_LIMB)), 3), key=cost, default=None)
    if best is None or cost(best) == np.inf:
        is_middle = parts[-2] in (limb[1], "leg") or chain[-1] == fixed[1] or len(twin) > len(chain)
        return chain[-2:] if len(chain) > 2 and is_middle else [], np.inf
    return [chain[place] for place in best if place < len(chain) and parts[place] != "end"], cost(best)


def _judged(tree: BoneTree, chains: Pair, limb: Limb, leg: float) -> tuple[float, float]:
    """Return how unlike a limb some chains are, and the length of its two long bones."""
    bones, cost = limb_joints(tree, chains[0], limb, [None] * 3, chains[1] if len(chains) == 2 else [], leg)
    if len(bones) < 2:
        return np.inf, 0.0
    # Controls copy a limb's long bones, but not its toes or fingers.
    return cost - 0.05 * min(len(tree.below(bones[1])), 6), 2 * tree.distance(*bones[:2])


def _lone_arms(tree: BoneTree, legs: Pair) -> list[Pair]:
    """Return each chain that leaves the trunk sideways, beside another that may be the neck."""
    (hips, left, *_), (_, right, *_) = legs
    across = r.unit(tree.heads[legs[0][2]] - tree.heads[legs[1][2]])
    trunk = [bone for top in tree.children[hips] if top not in (left, right) for bone in tree.below(top)]
    chains = [[b, *tree.onward(top)] for b in trunk if len(tree.children[b]) > 1 for top in tree.children[b]]
    long = [chain for chain in chains if len(chain) > 2 and tree.extent(chain[1]) > 0.4 * tree.extent(left)]
    aside = [abs(r.dot(tree.heads[chain[2]] - tree.heads[chain[0]], across))[0] for chain in long]
    return [[chain] for chain, away in zip(long, aside, strict=True) if away > 0.08 * tree.extent(left)]


def image_of(tree: BoneTree, chain: list[int]) -> list[int] | None:
    """Return the chain that leaves the same bone as another and starts like it, though it may end sooner."""
    found = []
    for top in (top for top in tree.children[chain[0]] if top != chain[1] and tree.children[top]):
        other = _matched(tree, chain, top)[1][1]
        ours, theirs = ([tree.distance(*link) for link in pairwise(each[:3])] for each in (chain, other))
        miss = sum(abs(a - b) for a, b in zip(ours, theirs, strict=True)) / max(sum(ours), 1e-30)
        found += [(miss, other)] * (miss < _UNLIKE / 2)
    return min(found)[1] if found else None


def likeliest(tree: BoneTree, pairs: list[Pair], legs: Pair | None, arms: Pair | None) -> tuple[Pair, Pair] | None:
    """Return the legs and the arms, or one arm, choosing those that are not known yet."""
    pairs, found = pairs[:_MOST_PAIRS], []
    for lower in [legs] if legs else pairs:
        lower_cost, leg = _judged(tree, lower, LEG, 0.0)
        hips = tree.fork([chain[-1] for chain in lower])
        for upper in ([arms] if arms else pairs + _lone_arms(tree, lower)) if leg else []:
            is_inside = any(a[0][1] in tree.line(b[-1]) for a, ends in permutations((lower, upper)) for b in ends)
            chest = tree.fork([chain[-1] for chain in upper]) if len(upper) == 2 else upper[0][0]
            if (legs or arms or not is_inside) and upper is not lower:
                cost = lower_cost + _judged(tree, upper, ARM, leg)[0] + 0.5 * (len(upper) == 1)
                cost += 0.5 * (len(tree.line(hips)) > len(tree.line(chest)))  # The root is nearer to the legs.
                found.append((cost + 10 * outside(tree.distance(hips, chest) / leg, _TRUNK_TO_LEG), lower, upper))
    return min(found, key=lambda each: each[0])[1:] if found else None
