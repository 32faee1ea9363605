"""Building a bounding volume hierarchy over triangles, eight children to a node.

No query's answer depends on the tree's shape, so nothing here need be the same on every machine.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rigsim.kernels.data.geometry import NODE_ROWS
from rigsim.kernels.lanes.core import WIDTH
from rigsim.maths.arrays import Array

_SAMPLES = 16


class Tree(NamedTuple):
    bounds: Array
    """`NODE_ROWS` for each node, root first. A child that is missing is not a number."""
    links: Array
    """Each node's first child; or, if its children are triangles, the complement of its first row of `leaves`."""
    leaves: Array


def _split(runs: Array, centres: Array, count: int) -> None:
    """Move the `count` triangles of each run that are lowest along its longest axis to its front."""
    samples = centres.take(runs[:, :: max(runs.shape[1] // _SAMPLES, 1)].T, axis=1)
    keys = centres.take(runs + centres.shape[1] * np.ptp(samples, axis=1).argmax(axis=0)[:, None])
    runs[:] = np.take_along_axis(runs, keys.argpartition(count, axis=1), axis=1)


def _spatial_order(centres: Array) -> Array:
    """Return an order in which each aligned run of 2ᵏ triangles is a cell of a k-d tree."""
    order = rest = np.arange(centres.shape[1], dtype=np.int32)
    while len(rest) > WIDTH:
        size = 1 << (len(rest) - 1).bit_length() - 1
        _split(rest[None], centres, size)
        cell, rest = rest[:size], rest[size:]
        while size > WIDTH:
            _split(cell.reshape(-1, size), centres, size // 2)
            size //= 2
    return order


def _nodes_of(boxes: Array) -> Array:
    """Return (nodes, 6, 8) bounds for (6, n) boxes, eight to a node."""
    padded = np.pad(boxes, ((0, 0), (0, -boxes.shape[1] % WIDTH)), constant_values=np.nan)
    return padded.reshape(NODE_ROWS, -1, WIDTH).transpose(1, 0, 2)


def _boxes_of(nodes: Array) -> Array:
    """Return the (6, n) boxes round some nodes."""
    return np.concatenate([np.fmin.reduce(nodes[:, :3], axis=2).T, np.fmax.reduce(nodes[:, 3:], axis=2).T])


def build_tree(vertices: Array, triangles: Array) -> Tree:
    """Boxes are rounded to float32 as the queries are, which keeps their order."""
    boxes = np.empty((NODE_ROWS, len(triangles)), np.float32)
    for axis in range(3):
        corners = vertices[:, axis].astype(np.float32).take(triangles.T)
        boxes[axis], boxes[3 + axis] = corners.min(axis=0), corners.max(axis=0)
    order = _spatial_order(boxes[:3] + boxes[3:])
    levels = [_nodes_of(boxes.take(order, axis=1))]
    while len(levels[0]) > 1:
        levels.insert(0, _nodes_of(_boxes_of(levels[0])))
    ends = np.cumsum([len(level) for level in levels])
    links = [end + WIDTH * np.arange(len(level)) for end, level in zip(ends, levels[:-1], strict=False)]
    links.append(~(WIDTH * np.arange(len(levels[-1]))))
    return Tree(np.concatenate(levels).reshape(-1, WIDTH), np.concatenate(links).astype(np.int32), order)
