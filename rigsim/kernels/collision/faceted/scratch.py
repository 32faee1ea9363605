"""The room in which one thread finds the contacts of meshes and hulls."""

from __future__ import annotations

from rigsim.kernels.collision.faceted.vicinity import Prisms
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.geometry import SUPPORTS, TREE_STACK
from rigsim.kernels.data.tuning import MOST_FACETS, MOST_NEIGHBOURS, MOST_PATCHES, VICINITY_TRIANGLES
from rigsim.kernels.lanes.core import WIDTH
from rigsim.maths.arrays import Array


def give_faceted_scratch(worker: Arrays, surfaces: Array) -> None:
    triangles = int((surfaces["last_triangle"] - surfaces["first_triangle"]).max())
    edges = int((surfaces["last_edge"] - surfaces["first_edge"]).max())  # A hull has fewer corners and faces.
    worker.allocate(tree_stack=TREE_STACK, stack_entries=TREE_STACK, child_entries=1, found=triangles)
    worker.allocate(pairing=1, neighbours=MOST_NEIGHBOURS, facets=MOST_FACETS + 1, creases=MOST_FACETS + 1)
    worker.allocate(vicinity=1, nearby=VICINITY_TRIANGLES, prisms=VICINITY_TRIANGLES // WIDTH * Prisms.size)
    worker.allocate(patches=MOST_PATCHES, supports=MOST_PATCHES * SUPPORTS)
    worker.allocate(corners=2 * edges, planes=2 * edges, walls=2 * edges, near_edges=edges)
