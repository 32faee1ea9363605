"""What lies beyond an edge of a triangle, as seen from one of its sides.

A fold is the tangent of half the angle by which the surface rises there: positive in a hollow, negative on a ridge.
It is found by casting a small loop of rays round the edge. So it needs no shared vertices or sound winding, and it
sees across T-junctions, and on to other shapes and the ground.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from rigsim.kernels.collision.broad_phase import ID_MASK
from rigsim.kernels.collision.contact_cache import cluster_of
from rigsim.kernels.collision.narrow_phase import is_excluded
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tables import DYNAMIC, GROUND
from rigsim.kernels.data.tuning import MOST_NEIGHBOURS, MOST_PROBES, PROBE_SPACING, SEAM_WIDTH, SHARP_FOLD
from rigsim.kernels.dynamics.scalar_vectors import (
    ORIGIN,
    Vec3d,
    add,
    along,
    cross,
    dot,
    into,
    length_of,
    put,
    put_row,
    rows_of,
    scaled,
    sub,
    unit,
    vec3d,
)
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.spatial.frames import box_frame_of, frame_of, half_size_of
from rigsim.kernels.spatial.rays import cast_at_shape
from rigsim.kernels.spatial.tree import corners_from

OPEN = -1e4
"""The fold of an edge with nothing beyond it."""
UNWELDED = np.inf
"""Stands for a fold that may differ along its edge."""
_FLAT = 1e-30
"""In `folds`, 0 means not yet known."""
_LOOP = ((-1.0, 0.05), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0), (-1.0, -0.05))
"""Outward and upward from the edge, in seam widths."""


@scalar_kernel
def _probe(w: Arrays, shape: int, point: Vec3d, outward: Vec3d, up: Vec3d) -> tuple[float, int]:
    """Return the fold on to a shape at a point in its frame, and which of its triangles that is."""
    for leg in range(4):
        (x, y), (next_x, next_y) = _LOOP[leg], _LOOP[leg + 1]
        start = along(along(point, outward, x * SEAM_WIDTH), up, y * SEAM_WIDTH)
        way = along(scaled(outward, (next_x - x) * SEAM_WIDTH), up, (next_y - y) * SEAM_WIDTH)
        distance, normal, triangle = cast_at_shape(w, shape, start, unit(way), 0.0, length_of(way))
        if distance < np.inf:
            cosine, sine = dot(normal, up), -dot(normal, outward)
            rest = np.sqrt(cosine * cosine + sine * sine) + cosine
            return sine / rest if abs(sine) < -OPEN * rest else OPEN if leg else -OPEN, triangle
    return OPEN, -1


@scalar_kernel
def _shares(w: Arrays, surface: Any, triangle: int, start: Vec3d, end: Vec3d) -> bool:
    corners, shared = corners_from(w, surface, triangle, ORIGIN), 0
    for k in range(3):
        shared += 1 if corners[k] == start or corners[k] == end else 0
    return shared >= 2


@scalar_kernel
def _find_fold(w: Arrays, shape: int, triangle: int, edge: int, side: float) -> float:
    surface = w.surfaces[w.shapes[shape].surface]
    corners = corners_from(w, surface, triangle, ORIGIN)
    start, end = corners[edge], corners[(edge + 1) % 3]
    span, normal = sub(end, start), unit(cross(sub(corners[1], corners[0]), sub(corners[2], corners[0])))
    outward, up = unit(cross(span, normal)), scaled(normal, side)
    fold, other = _probe(w, shape, along(start, span, 0.5), outward, up)
    probes = int(length_of(span) / PROBE_SPACING) if fold < -SHARP_FOLD else 0
    if probes > MOST_PROBES or (other >= 0 and not _shares(w, surface, other, start, end)):
        return UNWELDED
    for probe in range(probes):
        if _probe(w, shape, along(start, span, (probe + 0.5) / probes), outward, up)[1] != other:
            return UNWELDED
    return fold if abs(fold) > _FLAT else _FLAT


@scalar_kernel
def own_fold(w: Arrays, shape: int, triangle: int, edge: int, side: float) -> float:
    """Return an edge's fold within its own surface. Whichever thread first needs it finds the same value."""
    row, column = w.surfaces[w.shapes[shape].surface].first_triangle + triangle, edge + (3 if side < 0.0 else 0)
    if w.folds[row, column] == 0.0:
        w.folds[row, column] = _find_fold(w, shape, triangle, edge, side)
    return np.float64(w.folds[row, column])


@scalar_kernel
def _add_neighbour(w: Arrays, m: Any, shape: int, middle: Vec3d) -> None:
    (position, axes), own, neighbour = frame_of(w, shape), rows_of(m.frame), w.neighbours[m.neighbours]
    neighbour.shape_row = shape
    m.neighbours += 1
    put(neighbour.origin, into(axes, sub(middle, position)))
    for k in range(3):
        put_row(neighbour.axes, k, into(own, axes[k]))


@scalar_kernel
def _is_near(w: Arrays, shape: int, point: Vec3d, distance: float) -> bool:
    (centre, axes), half = box_frame_of(w, shape), half_size_of(w.shapes[shape])
    x, y, z = into(axes, sub(point, centre))
    return bool(
        max(abs(x) - half[0], abs(y) - half[1], abs(z) - half[2]) < distance + np.float64(w.shapes[shape].radius)
    )


@scalar_kernel
def _find_neighbours(w: Arrays, m: Any) -> None:
    """List the ground and the other obstacles that A may touch, unless B is dynamic."""
    middle, near, m.neighbours = vec3d(m.middle), m.half_length + m.radius + m.reach + SEAM_WIDTH, 0
    if cluster_of(w, m.shape_b).motion == DYNAMIC:
        return
    if w.options[0].has_ground and middle[2] < near:
        _add_neighbour(w, m, GROUND, middle)
    for place in range(w.clusters[m.cluster].first_pair, w.clusters[m.cluster].last_pair):
        other = w.clusters[w.pairs[place] & ID_MASK]
        for shape in range(other.first_shape, other.last_shape if other.motion != DYNAMIC else 0):
            is_other = shape != m.shape_b and not is_excluded(w, w.shapes[m.shape_a].body, w.shapes[shape].body)
            if is_other and m.neighbours < MOST_NEIGHBOURS and _is_near(w, shape, middle, near):
                _add_neighbour(w, m, shape, middle)


@scalar_kernel
def local_fold(w: Arrays, m: Any, own: float, start: Vec3d, end: Vec3d, outward: Vec3d, up: Vec3d) -> float:
    """Return the fold of a part of an edge on to all that is near A, where it is least covered."""
    if m.neighbours < 0:
        _find_neighbours(w, m)
    least = np.inf
    for share in (0.5, 0.1, 0.9):
        point = along(start, sub(end, start), share)
        fold = _probe(w, m.shape_b, add(vec3d(m.origin), point), outward, up)[0] if own == UNWELDED else own
        for number in range(m.neighbours):
            neighbour = w.neighbours[number]
            axes = rows_of(neighbour.axes)
            place = add(vec3d(neighbour.origin), into(axes, point))
            fold = max(fold, _probe(w, neighbour.shape_row, place, into(axes, outward), into(axes, up))[0])
        least = min(least, fold)
        if least < -SHARP_FOLD:
            break
    return least
