"""Keeping, of any number of points of contact, the few that bear a shape.

Points are sorted into patches by their normals. A patch keeps its deepest point, and those that would be deepest if
the shape were tilted in each of eight directions, by each of three angles.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from rigsim.kernels.collision.faceted.pairing import add_point
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.geometry import SUPPORTS
from rigsim.kernels.data.tuning import LEAST_TILT, MOST_PATCHES, PATCH_STEPS, SAME_POINT
from rigsim.kernels.dynamics.scalar_vectors import Vec3d, along, cross, dot, put, sub, unit, vec3d
from rigsim.kernels.jit.decorators import scalar_kernel

_KEYS = 2 * PATCH_STEPS + 1
_ASKEW = (0.8017837, 0.3313862, 0.4973188)
"""The directions are set by this, so that they are square to no edge that a user is likely to draw."""
_DIAGONAL = 0.7071067811865476
_COSINES = (1.0, _DIAGONAL, 0.0, -_DIAGONAL, -1.0, -_DIAGONAL, 0.0, _DIAGONAL)


@scalar_kernel
def set_tilts(m: Any, inner_radius: float) -> None:
    """A shape may tilt as far as its reach allows about its thinnest way. One that rolls needs the steps on the way."""
    rolling = m.reach / (m.half_length + m.radius)
    for k, tilt in enumerate((m.reach / inner_radius, rolling / 3.0, rolling / 7.0)):
        m.tilts[k] = max(tilt, LEAST_TILT)


@scalar_kernel
def _step_of(part: float) -> int:
    return int((part + 1.0) * PATCH_STEPS + 0.5)


@scalar_kernel
def _patch_of(w: Arrays, m: Any, normal: Vec3d) -> int:
    """Return the patch of a normal. Once there is no room for another, that is the nearest."""
    x, y, z = _step_of(normal[0]), _step_of(normal[1]), _step_of(normal[2])
    key, nearest, number = (x * _KEYS + y) * _KEYS + z, 0, int(m.patches)
    for other in range(number):
        if w.patches[other].key == key:
            return other
    if number == MOST_PATCHES:
        for other in range(number):
            if dot(vec3d(w.patches[other].normal), normal) > dot(vec3d(w.patches[nearest].normal), normal):
                nearest = other
        return nearest
    patch, rounded = w.patches[number], unit((float(x - PATCH_STEPS), float(y - PATCH_STEPS), float(z - PATCH_STEPS)))
    across = unit(cross(rounded, _ASKEW))
    patch.key, m.patches = key, number + 1
    put(patch.normal, rounded)
    put(patch.across, across)
    put(patch.along, cross(rounded, across))
    for slot in range(SUPPORTS):
        w.supports[number * SUPPORTS + slot].score = np.inf
    return number


@scalar_kernel
def offer(w: Arrays, m: Any, point: Vec3d, normal: Vec3d, distance: float) -> None:
    """Put forward a point of A that is now at a distance from a plane of B."""
    number = _patch_of(w, m, normal)
    lever = along(point, normal, -m.radius)  # so that one point keeps the planes on all sides of it
    x, y = dot(lever, vec3d(w.patches[number].across)), dot(lever, vec3d(w.patches[number].along))
    for slot in range(SUPPORTS):
        score, support = distance, w.supports[number * SUPPORTS + slot]
        if slot < SUPPORTS - 1:
            score -= m.tilts[slot >> 3] * (x * _COSINES[slot & 7] + y * _COSINES[slot + 2 & 7])
        if score < support.score:
            support.score, support.distance = score, distance
            put(support.point, point)
            put(support.normal, normal)


@scalar_kernel
def _is_repeat(w: Arrays, first: int, row: int) -> bool:
    for earlier in range(first, row):
        between = sub(vec3d(w.supports[earlier].point), vec3d(w.supports[row].point))
        leaning = sub(vec3d(w.supports[earlier].normal), vec3d(w.supports[row].normal))
        is_lower = w.supports[row].distance < w.supports[earlier].distance - SAME_POINT
        if dot(between, between) < SAME_POINT * SAME_POINT and dot(leaning, leaning) < 1e-6 and not is_lower:
            return True
    return False


@scalar_kernel
def add_supports(w: Arrays, m: Any, radius: float) -> None:
    """Add a contact for each point that was kept, as the centre of a ball, and begin afresh."""
    for number in range(m.patches):
        for slot in range(SUPPORTS):
            support = w.supports[number * SUPPORTS + slot]
            if not _is_repeat(w, number * SUPPORTS, number * SUPPORTS + slot):
                feature = 2 * (w.patches[number].key * SUPPORTS + slot) + (1 if radius > 0.0 else 0)
                add_point(w, m, feature, vec3d(support.point), radius, vec3d(support.normal), support.distance)
    m.patches = 0
