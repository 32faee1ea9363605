"""The scenery of each scene, which is its static and kinematic bodies, in a binary BVH of their shapes.

A scene with n shapes has a run of 2n nodes, laid out as a heap: node 1 is the root, the children of node i are 2i
and 2i + 1, and the last n are the shapes. No query's answer depends on the tree's shape.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.record_arrays import runs
from rigsim.kernels.data.tables import DYNAMIC, KINEMATIC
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


def list_scenery(w: Arrays, motions: Array) -> None:
    """Make the trees of the clusters whose motion is not dynamic. Their boxes hold everything until they are fitted."""
    clusters = w.body_topology["cluster"][w.shapes["body"]]
    numbers = np.flatnonzero((motions[clusters] != DYNAMIC) & (clusters > 0))
    shapes, scenes = w.shapes[numbers], w.clusters["scene_id"][clusters[numbers]]
    bodies, counts = w.bodies[shapes["body"]], np.bincount(scenes, minlength=len(w.scene_parameters))
    w.allocate(scenery=2 * len(numbers), scenery_trees=len(counts))
    runs(w.scenery_trees, "node", 2 * counts)
    w.scenery["low"], w.scenery["high"] = -np.inf, np.inf
    if len(numbers):
        centres = Vec3(*bodies["position"].T) + Quat(*bodies["rotation"].T).rotate(Vec3(*shapes["centre"].T))
        order = np.lexsort((_morton_codes(np.transpose(list(centres))), scenes))
        w.scenery["shape_row"][np.arange(len(numbers)) + np.repeat(np.cumsum(counts), counts)] = numbers[order]
    w.moving_scenery = np.flatnonzero(motions[clusters[w.scenery["shape_row"]]] == KINEMATIC).astype(np.int64)


@scalar_kernel
def _fit_node(w: Arrays, tree: Any, place: int) -> None:
    node = w.scenery[tree.first_node + place]
    for axis in range(3):
        if node.shape_row:
            node.low[axis], node.high[axis] = bounds_of(w, node.shape_row, axis)
        else:
            a, b = w.scenery[tree.first_node + 2 * place], w.scenery[tree.first_node + 2 * place + 1]
            node.low[axis], node.high[axis] = min(a.low[axis], b.low[axis]), max(a.high[axis], b.high[axis])


@scalar_kernel
def fit_scenery(w: Arrays, everything: int, _: int) -> int:
    """Fit the boxes of the kinematic shapes and those above them, or else all boxes."""
    for scene_id in range(len(w.scenery_trees) if everything else 0):
        tree = w.scenery_trees[scene_id]
        for place in range(tree.last_node - tree.first_node - 1, 0, -1):
            _fit_node(w, tree, place)
    for leaf in w.moving_scenery:
        body = w.shapes[w.scenery[leaf].shape_row].body
        tree = w.scenery_trees[w.clusters[w.body_topology[body].cluster].scene_id]
        above = int(leaf - tree.first_node)
        while above:
            _fit_node(w, tree, above)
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
