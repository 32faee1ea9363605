"""Drawing bodies, the pose that their drives aim for, and where they touch."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any

import numpy as np

from rigsim.kernels.lanes.core import Array
from rigsim.kernels.lanes.vectors import Quat, Vec3
from rigsim.kernels.solver import KINDS
from rigsim.view import meshes, palette
from rigsim.view.draw_list import BODIES, CENTRES, CONTACTS, GHOST, SCENERY, Sketch
from rigsim.view.frame_history import Cast, Shot
from rigsim.view.transforms import Frames, inverse, joined

_TOUCHING, _ASTRAY = 0.005, 0.02  # m


def body_colours(cast: Cast) -> Array:
    """Return each body's colour. One whose slot is not native takes that slot's."""
    colours: Array = np.array(palette.PROPS)[cast.units % len(palette.PROPS)]
    by_size = sorted(cast.roles.values(), key=lambda role: -len(role.rig.bodies))
    for number, role in enumerate(by_size):
        colours[role.bodies] = palette.CHARACTERS[number % len(palette.CHARACTERS)]
    colours[cast.static] = palette.SCENERY
    slots = np.arange(len(cast.ends)) < len(cast.ends) - len(cast.links)
    for marked, colour in (
        (cast.overridden, palette.OVERRIDDEN),
        (cast.disabled, palette.DISABLED),
        (cast.broken, palette.BROKEN),
    ):
        colours[cast.ends["body_a"][marked & slots]] = colour
    return colours


def draw_shapes(
    sketch: Sketch, layer: str, looks: Array, bodies: Frames, colours: Any, opacity: float = 1, scale: float = 1
) -> None:
    """Draw some shapes on their bodies, in one colour or in one for each body."""
    at = bodies[looks["body"]].moved(looks["centre"]).turned(looks["rotation"])
    colours, box = np.broadcast_to(colours, (len(bodies), 3))[looks["body"]], looks["radius"] == 0
    sketch.add(layer, meshes.cube(), at[box], looks["half"][box] * scale, colours[box], opacity)
    radii = looks["radius"][~box, None]
    lengths = np.round(looks["half"][~box, :1] / radii, 2)
    sketch.add_each(layer, meshes.capsule, lengths, at[~box], radii * scale, colours[~box], opacity)


def draw_bodies(sketch: Sketch, shot: Shot, opacity: float) -> None:
    cast, colours = shot.cast, body_colours(shot.cast)
    still = cast.static[cast.looks["body"]]
    draw_shapes(sketch, SCENERY, cast.looks[still], shot.bodies, colours)
    draw_shapes(sketch, BODIES, cast.looks[~still], shot.bodies, colours, opacity)
    bare = np.setdiff1d(np.flatnonzero(~cast.static), cast.looks["body"])
    sketch.add(BODIES, meshes.diamond(), shot.bodies[bare], 0.04, colours[bare])


def draw_centres(sketch: Sketch, shot: Shot) -> None:
    rows = shot.cast.dynamic
    sizes = np.clip(0.1 * shot.cast.radii[rows, None], 0.012, 0.06)
    sketch.add(CENTRES, meshes.diamond(), shot.bodies[rows], sizes, palette.CENTRE)


def aimed_pose(shot: Shot) -> tuple[Frames, Array]:
    """Return the bodies as the drives would have them, going outwards from each root, and which are so placed."""
    cast, bodies = shot.cast, Frames(shot.bodies.position.copy(), shot.bodies.rotation.copy())
    child, parent = cast.ends["body_a"], cast.ends["body_b"]
    placed, waiting = np.zeros(len(bodies), bool), np.zeros(len(child), bool)
    driven = (cast.settings["drive_stiffness"] > 0) & (shot.strengths > 0)
    roles = [role for role in cast.roles.values() if driven[role.joints].any()]
    for role in roles:
        placed[role.root], waiting[role.joints] = True, cast.ends["kind"][role.joints] >= 0
    while (rows := np.flatnonzero(waiting & placed[parent] & ~placed[child])).size:
        settings = cast.settings[rows]
        frame = bodies[parent[rows]].moved(settings["anchor_b"]).turned(settings["rotation_b"]).turned(shot.aims[rows])
        aimed = frame.turned(inverse(settings["rotation_a"])).moved(-settings["anchor_a"])
        bodies.position[child[rows]], bodies.rotation[child[rows]] = aimed.position, aimed.rotation
        placed[child[rows]] = True
    placed[[role.root for role in roles]] = False
    placed[child[cast.settings["drive_stiffness"] == 0]] = False
    return bodies, placed


def draw_ghost(sketch: Sketch, shot: Shot) -> None:
    """It shows only the parts that are not where they should be."""
    bodies, placed = aimed_pose(shot)
    cosines = np.minimum(abs((bodies.rotation * shot.bodies.rotation).sum(axis=1)), 1)
    apart = np.linalg.norm(bodies.position - shot.bodies.position, axis=1) + 2 * np.arccos(cosines) * shot.cast.radii
    placed &= apart > _ASTRAY
    looks = shot.cast.looks
    draw_shapes(sketch, GHOST, looks[placed[looks["body"]]], bodies, palette.GHOST, 0.4, 0.96)


def _lanes(records: Array) -> Any:
    """Return records as the solver's code takes them."""
    kinds: dict[tuple[int, ...], Any] = {(3,): Vec3, (4,): Quat}
    columns = {name: records[name] for name in records.dtype.names or ()}
    return SimpleNamespace(**{n: kinds[c.shape[1:]](*c.T) if c.ndim > 1 else c for n, c in columns.items()})


def contact_points(shot: Shot) -> Frames:
    """Return where shapes press on each other, with X along the normal. The solver's own geometry finds them."""
    points, normals = [np.zeros((0, 3))], [np.zeros((0, 3))]
    for number in np.unique(shot.contacts["kind"]):
        contacts, geometry = shot.contacts[shot.contacts["kind"] == number], SimpleNamespace()
        kind: Any = KINDS[number]
        shapes = [shot.cast.shapes[contacts[end]] for end in ("shape_a", "shape_b")]
        a, b = (shot.bodies[shape["body"]] for shape in shapes)
        kind.describe(geometry, *map(_lanes, shapes), _lanes(contacts))
        with np.errstate(all="ignore"):
            offset = Vec3(*(a.position - b.position).T)
            normal, touches = kind.touch(geometry, offset, Quat(*a.rotation.T), Quat(*b.rotation.T))
        nearest = np.min([gap for _, gap in touches], axis=0)
        for arm, gap in touches:
            near = gap <= np.maximum(nearest, 0) + _TOUCHING
            points.append((a.position + joined(arm))[near])
            normals.append(np.broadcast_to(joined(normal), a.position.shape)[near])
    return Frames.facing(np.concatenate(points), np.concatenate(normals))


def draw_contacts(sketch: Sketch, shot: Shot) -> None:
    sketch.add(CONTACTS, meshes.bead(), contact_points(shot), (0.008, 0.024, 0.024), palette.CONTACT)
