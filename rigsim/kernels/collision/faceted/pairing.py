"""Setting two shapes in one frame, and handing the contacts found there to the solver."""

from __future__ import annotations

from typing import Any

import numpy as np

from rigsim.kernels.collision.broad_phase import frame_time
from rigsim.kernels.collision.contact_cache import add_contact, cluster_of
from rigsim.kernels.collision.narrow_phase import ROW_A, ROW_B, SHAPE_A, SHAPE_B
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tables import DYNAMIC, HULL, STATIC
from rigsim.kernels.data.tuning import STATIC_MARGIN_SCALE
from rigsim.kernels.dynamics.constraint import FIXED, MESH_POINT
from rigsim.kernels.dynamics.scalar_vectors import (
    Axes,
    Vec3d,
    add,
    axes_of,
    cross,
    dot,
    into,
    length_of,
    out_of,
    put,
    put_row,
    rows_of,
    scaled,
    sub,
    vec3d,
)
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.spatial.frames import frame_of, half_size_of, mass_frame_of


@scalar_kernel
def _velocity_at(w: Arrays, body: int, arm: Vec3d) -> Vec3d:
    return add(vec3d(w.bodies[body].velocity), cross(vec3d(w.bodies[body].spin), arm))


@scalar_kernel
def _set_reach(w: Arrays, m: Any, arm_a: Vec3d, arm_b: Vec3d, axes: Axes, turning: float) -> None:
    """A cluster's margin holds all its own motion, so only that of an obstacle is added to it."""
    a, b, time = w.shapes[m.shape_a].body, w.shapes[m.shape_b].body, frame_time(w)
    velocity_a, velocity_b = _velocity_at(w, a, arm_a), _velocity_at(w, b, arm_b)
    put(m.travel, into(axes, scaled(sub(velocity_a, velocity_b), time)))
    sweeping = length_of(vec3d(w.bodies[b].spin)) * (m.half_length + m.radius)
    if cluster_of(w, m.shape_b).motion != DYNAMIC:
        speed = STATIC_MARGIN_SCALE * (length_of(velocity_b) + sweeping)
    elif cluster_of(w, m.shape_a).motion != DYNAMIC:
        speed = STATIC_MARGIN_SCALE * (length_of(velocity_a) + turning)
    else:
        speed = length_of(sub(velocity_a, velocity_b)) + turning + sweeping
    m.reach = w.speculative_distance[0] + speed * time


@scalar_kernel
def begin_pair(w: Arrays, lane: int, swapped: bool) -> Any:
    """Fill and return the pairing for a lane of `pending_pairs`. A box or hull is given the ball round it as a rod."""
    m = w.pairing[0]
    m.shape_a = w.pending_pairs[SHAPE_B if swapped else SHAPE_A, lane]
    m.shape_b = w.pending_pairs[SHAPE_A if swapped else SHAPE_B, lane]
    m.cluster = w.body_topology[w.shapes[w.pending_pairs[SHAPE_A, lane]].body].cluster
    m.is_fixed, m.patches, m.neighbours = cluster_of(w, m.shape_b).motion == STATIC, 0, -1
    a, b = w.shapes[m.shape_a], w.shapes[m.shape_b]
    (middle, own), (position, axes) = frame_of(w, m.shape_a), frame_of(w, m.shape_b)
    if a.type == HULL:
        middle = add(middle, out_of(own, vec3d(w.surfaces[a.surface].middle)))
        m.half_length, m.radius = 0.0, w.surfaces[a.surface].outer_radius
    elif a.radius > 0.0:
        m.half_length, m.radius = a.half_length, a.radius
    else:
        m.half_length, m.radius = 0.0, length_of(half_size_of(a))
    centre, mass_axes = mass_frame_of(w, a.body)
    arm, origin, out_axes = sub(middle, centre), into(axes, sub(middle, position)), axes_of(b.rotation)
    put(m.middle, middle)
    put(m.origin, origin)
    put(m.centre, into(axes, scaled(arm, -1.0)))
    put(m.axis, into(axes, own[0]))
    for k in range(3):
        put_row(m.frame, k, axes[k])
        put_row(m.axes, k, into(axes, mass_axes[k]))
        put_row(m.out_axes, k, axes[k] if m.is_fixed else out_axes[k])
    home = vec3d(w.masses[b.body].origin if b.type >= HULL else b.centre)
    put(m.out_shift, arm if m.is_fixed else add(home, out_of(out_axes, origin)))
    turning = np.float64(w.world_shapes[w.pending_pairs[ROW_B if swapped else ROW_A, lane]].rotational_speed)
    _set_reach(w, m, arm, sub(middle, mass_frame_of(w, b.body)[0]), axes, turning)
    return m


@scalar_kernel
def on_a(m: Any, point: Vec3d) -> Vec3d:
    """Return a point in A's mass frame."""
    return into(rows_of(m.axes), sub(point, vec3d(m.centre)))


@scalar_kernel
def turned_out(m: Any, direction: Vec3d) -> Vec3d:
    """Return a direction of B's as the solver takes it."""
    return out_of(rows_of(m.out_axes), direction)


@scalar_kernel
def put_plane(m: Any, normal_field: Any, normal: Vec3d, level: float) -> float:
    """Write the normal of one of B's planes as the solver takes it, and return its level."""
    normal = turned_out(m, normal)
    put(normal_field, normal)
    return level + dot(normal, vec3d(m.out_shift))


@scalar_kernel
def add_faceted_contact(w: Arrays, m: Any, kind: int, feature: int) -> int:
    """Return the row at which its geometry goes."""
    row = int(w.counts[0].contacts)
    add_contact(w, kind + (FIXED if m.is_fixed else 0), m.shape_a, m.shape_b, feature)
    return row


@scalar_kernel
def add_point(w: Arrays, m: Any, feature: int, point: Vec3d, radius: float, normal: Vec3d, distance: float) -> None:
    """Add a contact for a ball of A whose centre is now at a distance from a plane of B."""
    contact = w.point_contacts[add_faceted_contact(w, m, MESH_POINT, feature)]
    put(contact.point, on_a(m, point))
    contact.radius, contact.level = radius, put_plane(m, contact.normal, normal, dot(normal, point) - distance)
