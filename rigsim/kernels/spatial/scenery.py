"""The scenery of each scene, which is its static and kinematic bodies, in a binary BVH of their shapes.

A scene with n shapes has a run of 2n nodes, laid out as a heap: node 1 is the root, the children of node i are 2i
and 2i + 1, and the last n are the shapes. No query's answer depends on the tree's shape.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.record_arrays import runs
from rigsim.kernels.dynamics.scalar_vectors import Vec3d
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.lanes.vectors import Quat, Vec3
from rigsim.kernels.spatial.frames import bounds_of
from rigsim.maths.arrays import Array

_MORTON_BITS = 20


def _morton_codes(points: Array) -> Array:
    """Return keys that put points in order along a Z curve."""
    points = np.nan_to_num(points.astype(np.float64), posinf=0.0, neginf=0.0)
    points -= points.min(axis=0, initial=np.inf)
    cells = (points * (((1 << _MORTON_BITS) - 1) / points.max(initial=1.0))).astype(np.int64)
    codes = np.zeros(len(points), np.int64)
    for bit in range(_MORTON_BITS):
        codes |= ((cells >> bit & 1) << 3 * bit + np.arange(3)).sum(axis=1)
    return codes


def list_scenery(w: Arrays, is_scenery: Array) -> None:
    """Make the trees of the clusters in a mask. Their boxes hold everything until they are first fitted."""
    clusters = w.body_topology["cluster"][w.shapes["body"]]
    numbers = np.flatnonzero(is_scenery[clusters] & (clusters > 0))
    shapes, scenes = w.shapes[numbers], w.clusters["scene_id"][clusters[numbers]]
    bodies, counts = w.bodies[shapes["body"]], np.bincount(scenes, minlength=len(w.scene_parameters))
    w.allocate(scenery=2 * len(numbers), scenery_trees=len(counts))
    runs(w.scenery_trees, "node", 2 * counts)
    w.scenery["low"], w.scenery["high"], w.scenery["position"] = -np.inf, np.inf, np.nan
    if len(numbers):
        centres = Vec3(*bodies["position"].T) + Quat(*bodies["rotation"].T).rotate(Vec3(*shapes["centre"].T))
        order = np.lexsort((_morton_codes(np.transpose(list(centres))), scenes))
        w.scenery["shape"][np.arange(len(numbers)) + np.repeat(np.cumsum(counts), counts)] = numbers[order]


@scalar_kernel
def _has_moved(leaf: Any, body: Any) -> bool:
    """Say whether a body is not where it was when a leaf was fitted, and note where it is."""
    has_moved = False
    for axis in range(4):
        has_moved |= leaf.rotation[axis] != body.rotation[axis]
        leaf.rotation[axis] = body.rotation[axis]
    for axis in range(3):
        has_moved |= leaf.position[axis] != body.position[axis]  # The boxes' padding covers `position_rest`.
        leaf.position[axis] = body.position[axis]
    return has_moved


@scalar_kernel
def fit_scenery(w: Arrays, _: int, __: int) -> int:
    """Fit the boxes of the shapes that have moved, and those above them."""
    for tree in w.scenery_trees:
        first, count = np.int64(tree.first_node), np.int64(tree.last_node - tree.first_node) // 2
        for place in range(count, 2 * count):
            leaf = w.scenery[first + place]
            if _has_moved(leaf, w.bodies[w.shapes[leaf.shape].body]):
                for axis in range(3):
                    leaf.low[axis], leaf.high[axis] = bounds_of(w, leaf.shape, axis)
                above = place // 2
                while above:
                    node, a, b = (
                        w.scenery[first + above],
                        w.scenery[first + 2 * above],
                        w.scenery[first + 2 * above + 1],
                    )
                    for axis in range(3):
                        node.low[axis], node.high[axis] = min(a.low[axis], b.low[axis]), max(a.high[axis], b.high[axis])
                    above //= 2
    return 0


@scalar_kernel
def next_leaf(w: Arrays, tree: Any, after: int, low: Vec3d, high: Vec3d) -> int:
    """Return the next leaf whose box meets a box, counting from the tree's first node. 0 begins and ends the walk."""
    count, place, descends = np.int64(tree.last_node - tree.first_node) // 2, np.int64(max(after, 1)), after == 0
    while count:
        if descends:
            node = w.scenery[tree.first_node + place]
            for axis in range(3):
                descends &= node.low[axis] <= high[axis] and node.high[axis] >= low[axis]
        if descends and place >= count:
            return int(place)
        if descends:
            place *= 2
            continue
        while place & 1:
            place >>= 1
        if not place:
            break
        place, descends = place + 1, True
    return 0
