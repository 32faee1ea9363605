"""The pair functions of meshes and hulls. Each is compiled only for a world that has its pair."""

from __future__ import annotations

import numpy as np

from rigsim.kernels.collision.contact_cache import add_contact, cluster_of
from rigsim.kernels.collision.faceted.pairing import begin_pair
from rigsim.kernels.collision.faceted.polytopes import collide_convex, collide_polytope, inner_radius_of
from rigsim.kernels.collision.faceted.rods import collide_rod, leave_hull
from rigsim.kernels.collision.narrow_phase import SHAPE_A
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tables import GROUND, HULL
from rigsim.kernels.data.tuning import CORE_SHARE, TUMBLING_REACH
from rigsim.kernels.dynamics.constraint import FLOOR
from rigsim.kernels.dynamics.scalar_vectors import add, axes_of, dot, into, put, row_of, scaled, sub, vec3d
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.spatial.frames import frame_of


@scalar_kernel
def collide_capsule_facets(w: Arrays, lane: int, swapped: int) -> int:
    m = begin_pair(w, lane, swapped > 0)
    if not (w.shapes[m.shape_b].type == HULL and leave_hull(w, m)):
        collide_rod(w, m)
    return 0


@scalar_kernel
def collide_convex_convex(w: Arrays, lane: int, _: int) -> int:
    collide_convex(w, begin_pair(w, lane, False))
    return 0


@scalar_kernel
def collide_convex_mesh(w: Arrays, lane: int, swapped: int) -> int:
    m = begin_pair(w, lane, swapped > 0)
    collide_polytope(w, m)
    inner_radius = inner_radius_of(w, m.shape_a)
    if m.reach > TUMBLING_REACH * inner_radius:
        m.radius = CORE_SHARE * inner_radius
        collide_rod(w, m)
    return 0


@scalar_kernel
def collide_hull_plane(w: Arrays, lane: int, _: int) -> int:
    """Add a contact for each two of the hull's corners of which one is near the ground."""
    index = w.pending_pairs[SHAPE_A, lane]
    shape, (position, (x, y, z)) = w.shapes[index], frame_of(w, index)
    surface, up, highest = w.surfaces[shape.surface], (x[2], y[2], z[2]), np.float64(cluster_of(w, index).margin)
    centre = into(axes_of(shape.rotation), sub(vec3d(shape.centre), vec3d(w.masses[shape.body].origin)))
    for row in range(surface.first_vertex, surface.last_vertex, 2):
        one, other = row_of(w.vertices, row), row_of(w.vertices, min(row + 1, surface.last_vertex - 1))
        if position[2] + min(dot(up, one), dot(up, other)) < highest:
            contact = add_contact(w, FLOOR, index, GROUND, row - surface.first_vertex)
            contact.extent = 1.0
            put(contact.point, sub(scaled(add(one, other), 0.5), centre))
            put(contact.direction, scaled(sub(other, one), 0.5))
    return 0
