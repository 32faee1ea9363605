"""The triangles of a surface, and those of them whose boxes meet a box."""

from __future__ import annotations

from typing import Any

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.geometry import NODE_ROWS
from rigsim.kernels.dynamics.scalar_vectors import Axes, Vec3d
from rigsim.kernels.jit.decorators import lane_kernel, lowest_bit, scalar_kernel
from rigsim.kernels.lanes.core import Lanes, bits
from rigsim.kernels.lanes.records import Field, Record
from rigsim.kernels.lanes.vectors import Vec3


class Boxes(Record):
    low = Field(Vec3)
    high = Field(Vec3)


@scalar_kernel
def vertex_from(w: Arrays, row: int, origin: Vec3d) -> Vec3d:
    return w.vertices[row, 0] - origin[0], w.vertices[row, 1] - origin[1], w.vertices[row, 2] - origin[2]


@scalar_kernel
def corners_from(w: Arrays, surface: Any, triangle: int, origin: Vec3d) -> Axes:
    """Return a triangle's corners, as seen from a point."""
    row, first = surface.first_triangle + triangle, surface.first_vertex
    return (
        vertex_from(w, first + w.triangles[row, 0], origin),
        vertex_from(w, first + w.triangles[row, 1], origin),
        vertex_from(w, first + w.triangles[row, 2], origin),
    )


@lane_kernel
def _boxes_met(w: Arrays, row: int, x0: Lanes, y0: Lanes, z0: Lanes, x1: Lanes, y1: Lanes, z1: Lanes) -> int:
    boxes = Boxes.at(w.tree_bounds, row)
    low, high = boxes.low, boxes.high
    return bits((low.x <= x1) & (low.y <= y1) & (low.z <= z1) & (high.x >= x0) & (high.y >= y0) & (high.z >= z0))


@scalar_kernel
def find_triangles(w: Arrays, surface: Any, low: Vec3d, high: Vec3d, most: int) -> int:
    """Fill `found` with the triangles whose boxes meet a box, and return how many. It gives up past `most`."""
    w.tree_stack[0], waiting, count = 0, 1, 0
    while waiting and count <= most:
        waiting -= 1
        node = surface.first_node + w.tree_stack[waiting]
        link, met = (
            w.tree_links[node],
            _boxes_met(w, node * NODE_ROWS, low[0], low[1], low[2], high[0], high[1], high[2]),
        )
        while met:
            lane = lowest_bit(met)
            met &= met - 1
            if link < 0:
                w.found[count] = w.tree_leaves[surface.first_leaf + ~link + lane]
                count += 1
            else:
                w.tree_stack[waiting] = link + lane
                waiting += 1
    return count
