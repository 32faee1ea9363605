"""Capsules for bones, fitted to the skin where there is one."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from rigsim.exchange.anatomy.bone_tree import BoneTree
from rigsim.exchange.readers.skeleton import SkeletonFile
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array

FEW = 8
"""Fewer vertices than this say nothing about a shape."""


class Rod(NamedTuple):
    """A capsule in the rig's axes and the file's units."""

    start: Array
    end: Array
    radius: float


def skin_by_body(
    file: SkeletonFile, tree: BoneTree, bones: Mapping[str, int], fits: Mapping[str, Array]
) -> dict[str, Array]:
    """Return, in each body's frame, the vertices that mostly follow its bone or those that ride on it."""
    if (skin := file.skin()) is None:
        return {}
    owners, own = np.full(len(tree.names), -1), set(bones.values())
    for bone in tree.order:
        owners[bone] = bone if bone in own else owners[tree.parents[bone]] if tree.parents[bone] >= 0 else -1
    held = owners[np.take_along_axis(skin.bones, skin.weights.argmax(axis=1)[:, None], axis=1)[:, 0]]
    rest, found = file.skeleton.forward(file.skeleton.rest), {}
    for body, bone in bones.items():
        if len(points := np.unique(skin.vertices[held == bone], axis=0)) >= FEW:
            found[body] = r.rotate(
                r.multiply(fits[body], r.inverse(rest.rotations[bone])), points - rest.translations[bone]
            )
    return found


def bounds(points: Array) -> tuple[Array, Array]:
    """Return the corners of the box round some points, leaving out strays."""
    low, high = np.percentile(points, (2, 98), axis=0)
    return low, high


def fitted(points: Array, direction: Array, reaching: tuple[Array, Array] | None = None) -> Rod:
    """Return a capsule along a direction that is as thick as the points lie, and as long, or else `reaching` two."""
    frame = r.between(r.X, direction)
    low, high = bounds(r.rotate(r.inverse(frame), points))
    middle, half = (low + high) / 2, (high - low) / 2
    radius = float(max(0.9 * (half[1] + half[2]) / 2, 0.05 * half[0]))
    ends = middle[0] + max(half[0] - radius, 0.0) * np.array([-1, 1])
    if reaching is not None:
        ends = r.dot(np.array(reaching), r.unit(direction))[:, 0]
    start, end = (r.rotate(frame, (along, middle[1], middle[2])) for along in ends)
    return Rod(start, end, radius)
