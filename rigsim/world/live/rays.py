"""Casting rays and spheres at a world."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rigsim.documents import bounds
from rigsim.documents.faults import shown, suggestion
from rigsim.errors import UnknownNameError, UsageError
from rigsim.kernels.jit.loader import runner, standard_float_mode
from rigsim.kernels.spatial import queries
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array
from rigsim.world.packing.packed_world import PackedWorld


class RayHits(NamedTuple):
    """What each ray hit first. The arrays are shaped as the rays were given, so one ray has plain values."""

    distance: Any
    """In metres; infinite for a miss, and 0 for a ray that starts inside a solid."""
    point: Array
    """On the surface that was hit; not a number for a miss."""
    normal: Array
    """Of that surface, turned to the ray; not a number for a miss."""
    body: Any
    """Its name; `world` for the ground, and None for a miss."""


def _require(name: str, values: Array, is_sound: Any, wanted: str) -> None:
    if not is_sound.all():
        place = tuple(np.argwhere(~np.atleast_1d(is_sound))[0].tolist()) if is_sound.ndim else ()
        raise UsageError(f"{name}{list(place) or ''}: {values[place].tolist()} is not {wanted}.")


def _numbers(name: str, given: ArrayLike, form: str) -> Array:
    try:
        values = np.asarray(given)
    except ValueError:
        values = np.array(None)
    if values.dtype.kind not in "fiu" or (form == "[x, y, z]" and values.shape[-1:] != (3,)):
        found = f"an array shaped {values.shape}" if values.dtype.kind in "fiu" else shown(given)
        raise UsageError(f"{name}: {found} is not {form}, or an array with one for each ray.")
    return values.astype(np.float64)


def _ignored_rows(packed: PackedWorld, ignore: Any) -> list[int]:
    rows: list[int] = []
    for item in ignore if isinstance(ignore, Iterable) and not isinstance(ignore, str) else [ignore]:
        name = getattr(item, "name", item)
        if not isinstance(name, str):
            raise UsageError(f"ignore: {shown(item)} is not a body or a character, or the name of one.")
        if name in packed.instances:
            rows += range(packed.instances[name].bodies.start, packed.instances[name].bodies.stop)
        elif name in packed.body_rows:
            rows.append(packed.body_rows[name])
        else:
            known = [*packed.instances, *packed.body_rows]
            raise UnknownNameError(f"ignore: no body or character is named {shown(name)}. {suggestion(name, known)}")
    return rows


@standard_float_mode()
def cast_rays(
    packed: PackedWorld, origins: ArrayLike, directions: ArrayLike, most: ArrayLike, radius: ArrayLike, ignore: Any
) -> RayHits:
    starts, ways = _numbers("origins", origins, "[x, y, z]"), _numbers("directions", directions, "[x, y, z]")
    limits, radii = _numbers("max_distance", most, "a number"), _numbers("radius", radius, "a number")
    with np.errstate(all="ignore"):
        lengths = r.length(ways)
    _require("origins", starts, (abs(starts) <= bounds.DISTANCE).all(axis=-1), f"within {bounds.DISTANCE:g} m")
    _require("directions", ways, (lengths[..., 0] > 0) & (lengths[..., 0] < np.inf), "a direction")
    _require("max_distance", limits, limits >= 0, "0 or more")
    _require("radius", radii, (radii >= 0) & (radii <= bounds.DISTANCE), f"from 0 to {bounds.DISTANCE:g}")
    shapes = {"origins": starts.shape[:-1], "directions": ways.shape[:-1], "max_distance": limits.shape}
    try:
        shape = np.broadcast_shapes(*shapes.values(), radii.shape)
    except ValueError:
        counts = ", ".join(f"{name} {own}" for name, own in (shapes | {"radius": radii.shape}).items() if own)
        raise UsageError(f"The counts of rays differ: {counts}. Give one of each, or one for each ray.") from None
    w, rows = packed.arrays, _ignored_rows(packed, ignore)
    w.allocate(rays=int(np.prod(shape)), is_ignored=len(w.bodies), shape_boxes=queries.rows_of_boxes(len(w.shapes)))
    rays, w.is_ignored[rows], w.shape_boxes[:] = w.rays.reshape(shape), 1, np.nan
    rays["origin"], rays["direction"], rays["most"], rays["radius"] = starts, ways / lengths, limits, radii
    runner(queries.cast_rays)(w, 0, 0)
    w.allocate(rays=0)
    is_hit = rays["body"][..., None] >= 0
    normal, distance = np.where(is_hit, rays["normal"], np.nan), rays["distance"].copy()
    point = rays["origin"] + rays["direction"] * np.where(is_hit, distance[..., None], np.nan)
    point -= normal * np.where(distance > 0, radii, 0)[..., None]
    return RayHits(distance[()], point, normal, np.array([*packed.body_names, None], object)[rays["body"]])
