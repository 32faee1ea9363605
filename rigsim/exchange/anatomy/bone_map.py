"""Finding a humanoid's bones: by their names where those are known, and otherwise by the shape of the tree.

Mostly lengths along the tree are used, so the pose hardly matters. Which side is which is settled in `bind_pose.py`.
"""

from collections.abc import Mapping, Sequence
from itertools import accumulate, combinations, pairwise

from rigsim.exchange.anatomy.bone_tree import BoneTree
from rigsim.exchange.anatomy.limbs import ARM, LEG, Limb, has_many_legs, image_of, likeliest, limb_joints, twin_limbs
from rigsim.maths import arrays as r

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

Bones = dict[str, int]
Given = Mapping[str, int | None]


def parent_among(body: str, present: Mapping[str, object]) -> str:
    """Return the nearest standard body above one, of those that there are."""
    parent = PARENTS[body]
    return parent if parent in present else parent_among(parent, present)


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


def _from_fork(tree: BoneTree, chains: list[list[int]]) -> list[list[int]]:
    """Return two chains from the bone where they part."""
    if len(chains) < 2:
        return chains
    fork = tree.fork([chain[-1] for chain in chains])
    return [[fork, *tree.between(fork, chain[-1])] for chain in chains]


def _lower_limbs(tree: BoneTree, chains: list[list[int]], limb: Limb) -> None:
    """Hang limbs one bone lower if they start back along the spine, as those of a 3ds Max biped with no names do."""
    lines = _from_fork(tree, chains)
    if len(lines) < 2 or min(map(len, lines)) < 2 or tree.meanings[lines[0][1]].side:
        return
    fork, tops = lines[0][0], [line[1] for line in lines]
    if (lower := tree.parents[fork]) < 0:
        return
    spine, start = tree.heads[fork] - tree.heads[lower], r.mean(tree.heads[tops]) - tree.heads[lower]
    is_short = r.length(spine) < 0.4 * tree.extent(tops[0])
    if is_short and r.dot(start, spine) < (0.3 if limb is LEG else 0.95) * r.dot(spine, spine):
        tree.rehang(tops, lower)


def _chains(tree: BoneTree, given: Given) -> dict[Limb, dict[str, list[int]]]:
    found = {
        limb: {side: chain for side in "lr" if (chain := _named_chain(tree, limb, side, given))} for limb in (LEG, ARM)
    }
    taken = {chain[-1] for sides in found.values() for chain in sides.values()}
    pairs = twin_limbs(tree) if len(taken) < 4 else []
    if not taken and has_many_legs(tree, pairs):
        return found
    for pair in pairs:
        for sides in (sides for sides in found.values() if len(sides) == 1):
            ((side, chain),) = sides.items()
            if len(others := [other for other in pair if other[1] not in chain]) == 1:
                sides["r" if side == "l" else "l"] = others[0]
    free = [pair for pair in pairs if not any(taken.intersection(tree.below(chain[1])) for chain in pair)]
    legs, arms = (_from_fork(tree, list(found[limb].values())) for limb in (LEG, ARM))
    if (legs and arms) or len(legs) == 1 or not (chosen := likeliest(tree, free, legs or None, arms or None)):
        return found
    for limb, pair in zip((LEG, ARM), chosen, strict=True):
        if len(pair) == 1 and not found[limb]:
            apart = [tree.distance(leg[2], pair[0][2]) for leg in chosen[0]]
            near, far = list(found[LEG])[:: -1 if apart[1] < apart[0] else 1]
            found[limb] = {near: pair[0]} | ({far: image} if (image := image_of(tree, pair[0])) else {})
        elif not found[limb]:
            found[limb] = dict(zip("rl" if tree.meanings[pair[0][1]].side == "r" else "lr", pair, strict=True))
    return found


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
    across = r.unit(tree.heads[bones["thigh_l"]] - tree.heads[bones["thigh_r"]])
    arms = [tree.heads[bones[body]] - tree.heads[chest] for body in ("upper_arm_l", "upper_arm_r") if body in bones]
    is_square = len(arms) < 2 or abs(r.dot(r.unit(arms[0] - arms[1]), across)) > 0.9  # Not every zero pose is.
    asides = [abs(r.dot(tree.heads[child] - tree.heads[chest], across)) * is_square for child in free]
    if not (free := [child for child, aside in zip(free, asides, strict=True) if aside < 0.12 * leg]):
        return None  # A neck starts on the midline.
    twins = {chain[1] for pair in twin_limbs(tree) for chain in pair}
    up = tree.heads[chest] - tree.heads[bones["pelvis"]]
    free = [child for child in free if child not in twins] or free  # Wings are no neck, and nor is a cape.
    rises = [float(r.dot(tree.heads[tree.below(child)] - tree.heads[chest], up).max()) for child in free]
    free = [child for child, rise in zip(free, rises, strict=True) if rise >= min(0.6 * max(rises), max(rises))]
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
    for limb, sides in chains.items():
        _lower_limbs(tree, list(sides.values()), limb)
    hips = tree.fork([chain[-1] for chain in chains[LEG].values()])
    arms = [chain[-1] for chain in chains[ARM].values()]
    if len(arms) == 2 and tree.fork(arms) in tree.line(hips)[:-1]:
        tree.hang_from(hips)  # The file's root is the chest.
    pelvis = tree.fork([hips, *arms])
    ends = arms if len(arms) == 2 else [*arms, *tree.named(tree.order, "head")[:1]]
    lone = [chain[0] for chain in chains[ARM].values() if pelvis in tree.line(chain[0])]
    chest = tree.fork(ends) if len(ends) == 2 else next(iter(lone), pelvis)
    for limb, start in ((LEG, hips), (ARM, chest)):
        leg = 2 * tree.distance(bones["thigh_l"], bones["shin_l"]) if "shin_l" in bones else 0.0
        lines = {side: [start, *tree.between(start, chain[-1])] for side, chain in chains[limb].items()}
        for side, line in lines.items():
            names = [f"{part}_{side}" for part in limb]
            twin = lines.get("r" if side == "l" else "l", [])
            found, _ = limb_joints(tree, line, limb, [given.get(name) for name in names], twin, leg)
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
