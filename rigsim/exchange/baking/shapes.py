"""Collision shapes as an animated glTF scene."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import pi, sqrt, tau
from typing import Any, NamedTuple

import numpy as np

from rigsim.exchange.baking.run import Clock, Life, Run
from rigsim.exchange.glb import INDICES, VERTICES, Glb, Track
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array
from rigsim.model import Body, Hull, Shape
from rigsim.model.bodies.overlap import solid
from rigsim.model.bodies.shapes import Sheet

Y_UP = np.array([-sqrt(0.5), 0.0, 0.0, sqrt(0.5)])
"""Takes the world's (x, y, z) to (x, z, −y)."""
_SIDES = 16
_COLOURS = {"character": (0.3, 0.41, 0.61), "prop": (0.61, 0.3, 0.12), "scenery": (0.25, 0.25, 0.27)}


class Surface(NamedTuple):
    points: Array
    normals: Array
    faces: Array

    def placed(self, position: r.Like, rotation: r.Like) -> "Surface":
        return Surface(r.rotate(rotation, self.points) + position, r.rotate(rotation, self.normals), self.faces)


def merged(parts: Sequence[Surface]) -> Surface:
    starts = np.cumsum([0, *(len(part.points) for part in parts)])
    shifted = (part._replace(faces=part.faces + start) for part, start in zip(parts, starts, strict=False))
    return Surface(*map(np.concatenate, zip(*shifted, strict=True)))


def _box(half_size: Array) -> Surface:
    corners, faces = np.array([(1, -1, -1), (1, 1, -1), (1, 1, 1), (1, -1, 1)]), np.array([(0, 1, 2), (0, 2, 3)])
    return merged(
        [
            Surface(np.roll(way * corners, n, 1) * half_size, np.tile(np.roll(way * r.X, n), (4, 1)), faces[:, ::way])
            for n in range(3)
            for way in (1, -1)
        ]
    )


def _capsule(half_length: float, radius: float) -> Surface:
    """Rings of points about X, from one pole to the other."""
    cap = np.linspace(0, pi / 2, _SIDES // 4 + 1)
    rise, turn = np.r_[-cap[::-1], cap][:, None], np.linspace(0, tau, _SIDES, endpoint=False)
    normals = r.joined((np.sin(rise), np.cos(rise) * np.cos(turn), np.cos(rise) * np.sin(turn)))
    points = radius * normals + np.repeat([-half_length, half_length], len(cap))[:, None, None] * r.X
    own = np.arange(normals.size // 3).reshape(-1, _SIDES)
    beside = np.roll(own, -1, 1)
    lower, upper = (
        np.stack([own[1:-1], beside[1:-1], own[2:]], -1),
        np.stack([beside[:-2], beside[1:-1], own[1:-1]], -1),
    )
    return Surface(points.reshape(-1, 3), normals.reshape(-1, 3), np.concatenate([lower, upper]).reshape(-1, 3))


def _hull(hull: Hull) -> Surface:
    """Each triangle has corners of its own, so that edges look sharp."""
    corners = hull.polytope.vertices[hull.polytope.triangles]
    normals = r.unit(r.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    return Surface(corners.reshape(-1, 3), np.repeat(normals, 3, axis=0), np.arange(3 * len(corners)).reshape(-1, 3))


def _surface(shape: Shape) -> Surface:
    assert not isinstance(shape, Sheet)
    if isinstance(shape, Hull):
        return _hull(shape)
    part = solid(shape)
    plain = _capsule(part.half_size[0], part.radius) if part.radius else _box(np.array(part.half_size))
    return plain.placed(part.center, part.rotation)


def surface_of(shapes: Iterable[Shape]) -> Surface:
    """Return the outside of shapes that have a volume."""
    return merged([_surface(shape) for shape in shapes])


def _material(glb: Glb, kind: str, is_sheet: bool = False) -> int:
    names, name = [material["name"] for material in glb.document.get("materials", ())], kind + "_two_sided" * is_sheet
    if name in names:
        return names.index(name)
    look = {"baseColorFactor": [*_COLOURS[kind], 1], "metallicFactor": 0, "roughnessFactor": 0.7}
    return glb.add(
        "materials", {"name": name, "pbrMetallicRoughness": look} | ({"doubleSided": True} if is_sheet else {})
    )


def _primitive(glb: Glb, surface: Surface, kind: str, **attributes: int) -> dict[str, Any]:
    attributes["POSITION"] = glb.accessor(surface.points, target=VERTICES, bounded=True)
    attributes["NORMAL"] = glb.accessor(r.unit(surface.normals), target=VERTICES)
    indices = glb.accessor(surface.faces.ravel(), "<u4", INDICES)
    return {"attributes": attributes, "indices": indices, "material": _material(glb, kind)}


def add_mesh(glb: Glb, surface: Surface, kind: str, **attributes: int) -> int:
    return glb.add("meshes", {"primitives": [_primitive(glb, surface, kind, **attributes)]})


def _add_shapes(glb: Glb, shapes: Sequence[Shape], kind: str, stored: dict[object, dict[str, Any]]) -> int:
    """Add a body's mesh. Each sheet is stored once, and with no normals, for which the format shades it flat."""
    solids = [shape for shape in shapes if not isinstance(shape, Sheet)]
    primitives = [_primitive(glb, surface_of(solids), kind)] if solids else []
    for sheet in (shape.surface for shape in shapes if isinstance(shape, Sheet)):
        if sheet not in stored:
            stored[sheet] = {
                "attributes": {"POSITION": glb.accessor(sheet.vertices.values, target=VERTICES, bounded=True)},
                "indices": glb.accessor(sheet.triangles.values.ravel(), "<u4", INDICES),
            }
        primitives.append(stored[sheet] | {"material": _material(glb, kind, is_sheet=True)})
    return glb.add("meshes", {"primitives": primitives})


def _kind(life: Life, body: Body) -> str:
    return "character" if life.rig else "scenery" if body.motion == "static" else "prop"


class Space(NamedTuple):
    """A file's space, in which the world's point p is at `size · rotation · (p − origin)`."""

    rotation: Array = Y_UP
    origin: Array = np.zeros(3)
    size: float = 1.0


class Cast(NamedTuple):
    """The lives to show as shapes in one animation."""

    lives: Sequence[Life]
    clock: Clock
    space: Space = Space()


def _motion(life: Life, cast: Cast) -> dict[str, Array]:
    """Return each path's values (moments, bodies, width)."""
    (turn, origin, size), (places, turns, _) = cast.space, cast.clock.sample(life.poses)
    sizes = life.present[cast.clock.frames.astype(np.int64), None, None] * np.full(places.shape, size)
    return {"translation": size * r.rotate(turn, places - origin), "rotation": r.multiply(turn, turns), "scale": sizes}


def add_bodies(glb: Glb, casts: Sequence[Cast]) -> tuple[list[int], list[list[Track]]]:
    """Add a node for each body, which animations share. Return the top nodes, and each animation's tracks.

    A body that is not in the world has a scale of 0.
    """
    roles: dict[object, tuple[Life, dict[int, dict[str, Array]]]] = {}
    for number, cast in enumerate(casts):
        seen = Counter[object]()
        for life in cast.lives:
            look = life.name, *((name, body.shapes, _kind(life, body)) for name, body in life.bodies.items())
            seen[look] += 1
            roles.setdefault((look, seen[look]), (life, {}))[1][number] = _motion(life, cast)
    tops, tracks = list[int](), [list[Track]() for _ in casts]
    meshes: dict[tuple[object, str], int] = {}
    sheets: dict[object, dict[str, Any]] = {}
    for life, motions in roles.values():
        (leading, first), nodes = next(iter(motions.items())), []
        size = casts[leading].space.size
        is_steady = len(motions) == len(casts) and all((motion["scale"] == size).all() for motion in motions.values())
        for index, (name, body) in enumerate(life.bodies.items()):
            node: dict[str, Any] = {"name": f"{life.name}.{name}" if life.rig else name}
            node |= {path: first[path][0, index].tolist() for path in ("translation", "rotation")}
            node |= {} if size == 1 else {"scale": [size] * 3}
            if body.shapes:
                if (key := (body.shapes, _kind(life, body))) not in meshes:
                    meshes[key] = _add_shapes(glb, body.shapes, key[1], sheets)
                node["mesh"] = meshes[key]
            nodes.append(glb.add("nodes", node))
            for number, cast in enumerate(casts):
                for path, values in motions.get(number, {"scale": None}).items():
                    if path != "scale" or not is_steady:
                        own = np.zeros((len(cast.clock.frames), 3)) if values is None else values[:, index]
                        tracks[number].append((nodes[-1], path, own))
        tops += [glb.add("nodes", {"name": life.name, "children": nodes})] if life.rig else nodes
    return tops, tracks


def shapes_glb(runs: Sequence[Run]) -> bytes:
    glb = Glb()
    tops, tracks = add_bodies(glb, [Cast(run.lives, run.clock) for run in runs])
    glb.set_scene(tops)
    for run, own in zip(runs, tracks, strict=True):
        glb.animate(run.name, run.clock.times, own)
    return glb.to_bytes()
