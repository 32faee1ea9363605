"""The records of meshes and hulls, and those that their contacts are found and solved with."""

from __future__ import annotations

import numpy as np

from rigsim.kernels.data.animation import records
from rigsim.kernels.lanes.records import Field, Record
from rigsim.kernels.lanes.vectors import Vec3

CUBE = 0
"""Surface 0 is the cube from −1 to 1. A box is that, scaled."""
TRIANGLE_EDGES = np.array([(0, 1, 0, 1), (1, 2, 0, 1), (2, 0, 0, 1)], np.int32)
"""The first rows of `hull_edges`: a triangle as a polytope of two faces."""
NODE_ROWS = 6
"""A node's rows of `tree_bounds`: the low and the high corner of each of its eight children."""
TREE_STACK = 128
"""A walk holds seven nodes for each level of a tree, and 8⁹ is more triangles than a mesh may have."""


_VECTOR, _VECTORS = "3f8", "(3,3)f8"

SURFACE = records(
    first_vertex="i8",
    last_vertex="i8",
    first_triangle="i8",
    last_triangle="i8",
    first_node="i8",
    last_node="i8",
    first_leaf="i8",  # its run of `tree_leaves`
    last_leaf="i8",
    first_plane="i8",  # these are a hull's alone
    last_plane="i8",
    first_edge="i8",
    last_edge="i8",
    middle=_VECTOR,  # a point well inside
    inner_radius="f8",
    outer_radius="f8",
    extent="f8",  # the largest of any coordinate
)
"""One mesh or hull, however many shapes have it. The numbers in its runs count from the start of the runs."""

SCENERY_NODE = records(low=_VECTOR, high=_VECTOR, shape_row="i8")
"""A box round some static or kinematic shapes. `shape_row` is 0 unless it is a leaf."""
SCENERY_TREE = records(first_node="i4", last_node="i4")
"""A scene's run of `scenery`."""

RAY = records(origin=_VECTOR, direction=_VECTOR, most="f8", radius="f8", distance="f8", normal=_VECTOR, body="i8")

PAIRING = records(
    shape_a="i8",
    shape_b="i8",
    cluster="i8",  # the dynamic one that the broad phase paired with the other
    is_fixed="i8",  # whether B is static
    middle=_VECTOR,  # A's, in the world
    frame=_VECTORS,  # B's own axes, in the world
    origin=_VECTOR,  # A's middle, in B's own frame. All that follows is from there, along that frame's axes.
    centre=_VECTOR,  # A's centre of mass
    axes=_VECTORS,  # of A's mass frame
    travel=_VECTOR,  # A's displacement over the frame, at its present velocity
    reach="f8",  # how far any point of A may move, in any direction
    axis=_VECTOR,  # A as a rod
    half_length="f8",
    radius="f8",
    out_axes=_VECTORS,  # to the frame that the contacts are solved in
    out_shift=_VECTOR,
    patches="i8",  # how many of each are in use
    creases="i8",
    neighbours="i8",  # −1 until they are first needed
    tilts="3f8",
)
"""The two shapes whose contacts are being found. B is the mesh or hull."""

VICINITY = records(surface="i8", centre=_VECTOR, half=_VECTOR, count="i8")
"""A box in a surface's own frame, and how many of its triangles are there."""

NEIGHBOUR = records(shape_row="i8", origin=_VECTOR, axes=_VECTORS)
"""A shape that may cover an edge of B: the pairing's origin in its frame, and its axes in the pairing's."""

FACET = records(
    triangle="i8",
    corners=_VECTORS,
    normal=_VECTOR,
    side="f8",  # +1 if A is in front, and otherwise −1
    outward=_VECTORS,  # for each edge, from corner k to the next: away from the triangle, in its plane
    along=_VECTORS,
    low=_VECTOR,  # between which distances along the edge A may touch it; crossed if it cannot
    high=_VECTOR,
    onward=_VECTORS,  # away from the edge, along whatever lies beyond it
    give=_VECTOR,  # how far past the edge the face counts
    is_sharp="3i8",
    is_enclosed="i8",  # whether every edge that A may pass is flat, or hollow
)
"""A triangle near A."""

CREASE = records(feature="i8", start=_VECTOR, axis=_VECTOR, low="f8", high="f8", gates="(2,3)f8")
"""A run of sharp edges in a line."""

PATCH = records(key="i8", normal=_VECTOR, across=_VECTOR, along=_VECTOR)
"""The points of contact that share a normal, to a few degrees."""
SUPPORTS = 25
"""How many points a patch keeps."""
SUPPORT = records(score="f8", point=_VECTOR, normal=_VECTOR, distance="f8")
"""The point of a patch that would be deepest if A were tilted one way."""


class FaceContact(Record):
    """A rod, in A's mass frame, and a triangle, as a plane and the three walls of the prism that stands on it."""

    centre = Field(Vec3)
    half = Field(Vec3)
    radius = Field(float)
    side = Field(float, "", "±1: the side that the rod is kept on; 0 while it is outside the prism")
    normal = Field(Vec3)
    level = Field(float)
    wall_0 = Field(Vec3)
    wall_1 = Field(Vec3)
    wall_2 = Field(Vec3)
    wall_levels = Field(Vec3)


class EdgeContact(Record):
    """A rod, in A's mass frame, and a sharp edge."""

    centre = Field(Vec3)
    axis = Field(Vec3)
    half_length = Field(float)
    radius = Field(float)
    edge_centre = Field(Vec3)
    edge_axis = Field(Vec3)
    edge_half_length = Field(float)
    gate_0 = Field(Vec3, "", "out of one of its faces, in that face's plane")
    gate_1 = Field(Vec3)


class PointContact(Record):
    """A ball or a point, in A's mass frame, and a plane."""

    point = Field(Vec3)
    radius = Field(float)
    normal = Field(Vec3)
    level = Field(float)
