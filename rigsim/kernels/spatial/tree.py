"""The triangles of a surface, and those of them whose boxes meet a box."""

from __future__ import annotations

from functools import reduce
from operator import and_, le
from typing import Any

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.geometry import NODE_ROWS
from rigsim.kernels.dynamics.scalar_vectors import Axes, Vec3d
from rigsim.kernels.jit.decorators import lane_kernel, lowest_bit, scalar_kernel
from rigsim.kernels.lanes.core import Lanes, Mask, bits
from rigsim.kernels.lanes.records import Field, Record
from rigsim.kernels.lanes.vectors import Vec3


class Boxes(Record):
    low = Field(Vec3)
    high = Field(Vec3)

    def meet(self, low: Vec3, high: Vec3) -> Mask:
        return reduce(and_, map(le, (*self.low, *low), (*high, *self.high)))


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
    return bits(Boxes.at(w.tree_bounds, row).meet(Vec3(x0, y0, z0), Vec3(x1, y1, z1)))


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
