"""Ponytails, tails and capes: bones that a user asks to have swing."""

from collections.abc import Collection, Mapping, Sequence

from rigsim.documents.faults import shown, suggestion
from rigsim.exchange.anatomy.bone_tree import BoneTree
from rigsim.exchange.importing.bone_bodies import ball_joint
from rigsim.exchange.importing.unscaled_rig import figures
from rigsim.exchange.readers.skeleton import SkeletonFile, refuse
from rigsim.model import Body, Drive, Joint

_DEGREES = (60, 20)
_SPRING = 2.0
"""A chain's drives are soft: held out level, it sags by a radian divided by this."""


def chain_bones(
    file: SkeletonFile, tree: BoneTree, tops: Sequence[str], own: Mapping[str, int], fleshy: Collection[int]
) -> list[int]:
    """Return the bones that swing, parents first. `own` gives the bodies that must stay as they are."""
    found: dict[int, None] = {}
    for name in tops:
        if name not in (names := [tree.names[bone] for bone in tree.order]):
            refuse(file.path, f"there is no bone named {shown(name)} to make a chain of. {suggestion(name, names)}")
        below = tree.below(top := tree.names.index(name))
        if bodies := [body for body, bone in own.items() if bone in below]:
            advice = "Give the first bone of the hair, tail or cape."
            refuse(file.path, f"{name} cannot start a chain, as the body {bodies[0]} would be part of it. {advice}")
        if not set(own.values()).intersection(tree.line(top)):
            refuse(file.path, f"{name} cannot start a chain, as it hangs from no bone that has a body.")
        lengths = {bone: [tree.distance(bone, child) for child in tree.children[bone]] for bone in below}
        long = [bone for bone in below if max(lengths[bone], default=tree.reach[bone]) > 0.01 * tree.reach[top]]
        if not (kept := [bone for bone in below if bone in long or (bone in fleshy and not lengths[bone])]):
            refuse(file.path, f"{name} cannot start a chain, as it has no length and no mesh. Give it an end bone.")
        found |= dict.fromkeys(kept)
    return sorted(found, key=lambda bone: (min(map(list(found).index, found.keys() & tree.line(bone))), bone))


def chain_joint(name: str, body: Body, parent: str, load: float) -> Joint:
    drive = Drive(stiffness=figures(_SPRING * load), damping=figures(0.04 * load), max_torque=figures(3 * load))
    return ball_joint(name, body, parent, _DEGREES, load, drive)
