"""Bodies and ball joints for bones whose anatomy is not known: a creature's, or those of a swinging chain."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from rigsim.exchange.anatomy.bone_tree import BoneTree
from rigsim.exchange.importing.capsule_fit import Rod, fitted
from rigsim.exchange.importing.flesh import FEW
from rigsim.exchange.importing.unscaled_rig import figures, tidy
from rigsim.exchange.readers.skeleton import Skin, usable_names
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array
from rigsim.maths.tuples import DEGREE
from rigsim.model import WORLD, Angular, Body, Drive, Joint, mass_frame


def fleshy_bones(skin: Skin | None) -> set[int]:
    """Return the bones that some of the mesh mostly follows."""
    if skin is None:
        return set()
    return set(np.flatnonzero(np.bincount(skin.movers) >= FEW).tolist())


def named_bodies(tree: BoneTree, bones: Sequence[int], taken: Collection[str] = ()) -> dict[str, int]:
    """Name a body after each bone."""
    written = [tree.names[bone] for bone in bones]
    names = [f"bone_{name}" if name in (WORLD, *taken) or name.isdigit() else name for name in written]
    return dict(zip(usable_names(names), bones, strict=True))


def parent_bodies(tree: BoneTree, bones: Mapping[str, int]) -> dict[str, str]:
    names = {bone: name for name, bone in bones.items()}
    lines = {name: [names[bone] for bone in tree.line(own) if bone in names] for name, own in bones.items()}
    return {name: line[-2] for name, line in lines.items() if len(line) > 1}


def far_end(tree: BoneTree, bone: int) -> Array:
    """Return the way from a bone's head to the end of all that it carries, in file space."""
    last = tree.onward(bone)[-1]
    return np.asarray(tree.tips.get(last, tree.heads[last]) - tree.heads[bone])


def bone_rods(origin: Array, ends: Sequence[Array], skin: Array | None, size: float) -> list[Rod]:
    """Return capsules from a body's origin to its far ends, or one that fits its skin. `size` is the skeleton's."""
    if skin is None:
        radius = float(np.clip(0.2 * r.length(np.array(ends) - origin).max(), 0.015 * size, 0.06 * size))
        return [Rod(origin, end, radius) for end in ends[:8]]
    along = r.mean(np.array(ends)) - origin
    directions = [direction for direction in (along, r.mean(skin), r.X, r.Y, r.Z) if direction.any()]
    rods = [fitted(skin + origin, direction) for direction in directions]
    if len(ends) == 1 and r.length(along) > 3 * rods[0].radius:  # A limb must reach both of its joints.
        return [fitted(skin + origin, along, (origin, ends[0]))]
    misses = [float(r.mean(abs(rod.distances(skin + origin)))) for rod in rods]
    return [next(rod for rod, miss in zip(rods, misses, strict=True) if miss <= 1.1 * min(misses))]


def twist_axis(body: Body) -> Array:
    arm = np.array(mass_frame(body).center)
    return r.unit(arm) if r.length(arm) > 1e-6 else r.X


def ball_joint(name: str, body: Body, parent: str, degrees: tuple[float, float], load: float, drive: Drive) -> Joint:
    """Return a joint with some degrees of swing and of twist. `load` is the torque that holds out all beyond it."""
    axis, (swing, twist) = twist_axis(body), degrees
    return Joint(
        body_a=name,
        body_b=parent,
        anchor=body.position,
        twist_axis=tidy(axis),
        hinge_axis=tidy(r.unit(r.without(r.Y if abs(axis[1]) < 0.9 else r.X, axis))),
        angular=Angular(
            swing="cone",
            swing_limit=swing * DEGREE,
            twist="limited",
            twist_limit=(-twist * DEGREE, twist * DEGREE),
            friction=figures(0.05 * load),
            damping=figures(0.02 * load),
        ),
        drive=drive,
    )
