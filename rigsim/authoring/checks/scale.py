"""Lengths that look like centimetres."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from statistics import median

from rigsim.authoring.checks.finding import Finding
from rigsim.authoring.checks.location import Location
from rigsim.documents import bounds
from rigsim.maths import tuples as g
from rigsim.maths.tuples import Vector
from rigsim.model.bodies.body import DEFAULT_DENSITY, Body, mass_frame
from rigsim.model.bodies.overlap import solid
from rigsim.model.bodies.shapes import Box, Faceted, Hull, Mesh, Shape, Sphere
from rigsim.model.characters.clip import Clip
from rigsim.model.characters.rig import Rig

CENTIMETRE = 0.01
_LONG_LIMB = 5.0  # m
_THIN_AIR = 0.05  # kg/m³; air itself has 1.2
_FAST_ROOT = 40.0  # m/s


def extent(shape: Shape) -> float:
    part = solid(shape)
    return 2 * (max(part.half_size) + part.radius)


def _everywhere(location: Location, message: str, amount: float, unit: str) -> Finding:
    return replace(location.finding("centimetres", message, amount, unit, CENTIMETRE), suggested_key=())


def check_rig_scale(rig: Rig, location: Location) -> Iterator[Finding]:
    moving = [body for body in rig.bodies.values() if body.motion == "dynamic"]
    sizes = [max(map(extent, body.shapes)) for body in moving if body.shapes]
    sizes = sizes or [g.norm(g.sub(*(rig.bodies[end].position for end in j.ends))) for j in rig.joints.values()]
    if sizes and (size := median(sizes)) > _LONG_LIMB:
        message = f"a typical body is {size:.3g} m long. If these are centimetres, multiply every length by 0.01."
        yield _everywhere(location.at("bodies"), message, size, "m")


def check_clip_scale(clip: Clip, location: Location) -> Iterator[Finding]:
    given = [(key.time, key.offset) for key in clip.keys if key.offset is not None]
    speeds = [g.norm(g.sub(b, a)) / (end - start) for (start, a), (end, b) in pairwise(given)]
    if speeds and (speed := median(speeds)) > _FAST_ROOT:
        message = f"the root moves at {speed:.3g} m/s. If the offsets are centimetres, multiply them by 0.01."
        yield _everywhere(location.at("keys"), message, speed, "m/s")


def scaled(shape: Hull | Mesh, factor: float) -> float | Vector:
    """Return the `scale` that makes a shape so many times its size."""
    scale = g.scale(shape.scale, factor)
    return scale[0] if len(set(scale)) == 1 else scale


def _shrunk(shape: Shape) -> Shape:
    """Read as centimetres each of a shape's lengths that is within a factor of 30 of its size, and not under 1 m."""
    least = min(extent(shape) / 30, 1.0)

    def length(value: float) -> float:
        return max(value * CENTIMETRE, bounds.SIZE[0]) if value >= least else value

    def point(value: Vector) -> Vector:
        return g.scale(value, CENTIMETRE) if g.norm(value) >= least else value

    if isinstance(shape, Faceted):
        assert isinstance(shape, Hull)
        return shape.replace(scale=scaled(shape, CENTIMETRE))
    if isinstance(shape, Box):
        return shape.replace(size=[length(edge) for edge in shape.size], center=point(shape.center))
    if isinstance(shape, Sphere):
        return shape.replace(radius=length(shape.radius), center=point(shape.center))
    return shape.replace(radius=length(shape.radius), start=point(shape.start), end=point(shape.end))


def check_body_scale(body: Body, location: Location, usual: float | None = None) -> Iterator[Finding]:
    """Find a body that is far lighter than air, or in a rig far longer than the `usual` one."""
    if body.motion != "dynamic" or not body.shapes or (size := max(map(extent, body.shapes))) < 1:
        return
    volume = mass_frame(body.model_copy(update={"mass": None, "density": None})).mass / DEFAULT_DENSITY
    if body.mass is not None and body.mass / volume < _THIN_AIR:
        reason = f"at {body.mass:g} kg far lighter than air"
    elif usual is not None and size > max(_LONG_LIMB, 25 * usual):
        reason = f"a typical one in this rig {usual:.2g} m"
    else:
        return
    message = f"this body is {size:.3g} m long, and {reason}. Are these centimetres?"
    place, large = location.at("shapes"), [index for index, shape in enumerate(body.shapes) if extent(shape) >= 1]
    if len(large) == 1 and isinstance(hull := body.shapes[large[0]], Hull):  # Its points, or its file, can stay.
        yield place.finding("centimetres", message, size, "m", scaled(hull, CENTIMETRE), place.at(large[0], "scale"))
    else:
        shapes = [_shrunk(shape) if index in large else shape for index, shape in enumerate(body.shapes)]
        yield place.finding("centimetres", message, size, "m", shapes)
