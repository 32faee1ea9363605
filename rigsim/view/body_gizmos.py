"""Drawing bodies, the pose that their drives aim for, and where they touch."""

from __future__ import annotations

from typing import Any

import numpy as np

from rigsim.maths.arrays import Array, inverse
from rigsim.view import meshes, palette
from rigsim.view.draw_list import BODIES, CENTRES, CONTACTS, COVERED, GHOST, LEVELS, PROTRUDING, SCENERY, DrawList
from rigsim.view.frame_history import Contents, Frame
from rigsim.view.transforms import Frames
from rigsim.world import locate_contacts

_ASTRAY = 0.02  # m
UNDER_SKIN = {COVERED: 0.25, PROTRUDING: 0.25}
"""The opacity of a skinned character's shapes."""


def body_colours(contents: Contents) -> Array:
    """Return each body's colour. One whose slot is not native takes that slot's."""
    colours: Array = np.array(palette.PROPS)[contents.instances % len(palette.PROPS)]
    by_size = sorted(contents.characters.values(), key=lambda view: -len(view.rig.bodies))
    for number, view in enumerate(by_size):
        colours[view.bodies] = palette.CHARACTERS[number % len(palette.CHARACTERS)]
    colours[contents.static] = palette.SCENERY
    slots = np.arange(len(contents.ends)) < len(contents.ends) - len(contents.scene_joints)
    for marked, colour in (
        (contents.overridden, palette.OVERRIDDEN),
        (contents.disabled, palette.DISABLED),
        (contents.broken, palette.BROKEN),
    ):
        colours[contents.ends["body_a"][marked & slots]] = colour
    return colours


def draw_shapes(
    draw_list: DrawList, layer: str, looks: Array, bodies: Frames, colours: Any, opacity: float = 1, scale: float = 1
) -> None:
    """Draw some shapes on their bodies, in one colour or in one for each body."""
    if not len(looks):
        return
    at = bodies[looks["body"]].moved(looks["centre"]).turned(looks["rotation"])
    colours = np.broadcast_to(colours, (len(bodies), 3))[looks["body"]]
    rounded, faceted = looks["radius"] > 0, looks["mesh"].astype(bool)
    box, radii = ~rounded & ~faceted, looks["radius"][rounded, None]
    draw_list.add(layer, meshes.cube(), at[box], looks["half"][box] * scale, colours[box], opacity)
    lengths = np.round(looks["half"][rounded, :1] / radii, 2)
    draw_list.add_each(layer, meshes.capsule, lengths, at[rounded], radii * scale, colours[rounded], opacity)
    own = looks["mesh"][faceted, None]
    draw_list.add_each(layer, lambda mesh: mesh, own, at[faceted], scale, colours[faceted], opacity)


def draw_bodies(
    draw_list: DrawList, state: Frame, opacity: float, level_opacity: float, covered: Array, shows_covered: bool
) -> None:
    """Bodies that are `covered` by a skin are faint, and less so where they stick out of it."""
    contents, colours = state.contents, body_colours(state.contents)
    still, level = contents.static[contents.looks["body"]], contents.looks["is_level"]
    under = covered[contents.looks["body"]]
    draw_shapes(draw_list, SCENERY, contents.looks[still & ~level & ~under], state.bodies, colours)
    draw_shapes(draw_list, BODIES, contents.looks[~still & ~level & ~under], state.bodies, colours, opacity)
    for layer, faint in UNDER_SKIN.items() if shows_covered else ():
        draw_shapes(draw_list, layer, contents.looks[under & ~level], state.bodies, colours, faint)
    if level.any():
        tints = np.where(contents.static[:, None], palette.LEVEL, colours)
        draw_shapes(draw_list, LEVELS, contents.looks[level], state.bodies, tints, level_opacity)
    bare = np.setdiff1d(np.flatnonzero(~contents.static & ~covered), contents.looks["body"])
    draw_list.add(BODIES, meshes.diamond(), state.bodies[bare], 0.04, colours[bare])


def draw_centres(draw_list: DrawList, state: Frame) -> None:
    rows = state.contents.dynamic
    sizes = np.clip(0.1 * state.contents.radii[rows, None], 0.012, 0.06)
    draw_list.add(CENTRES, meshes.diamond(), state.bodies[rows], sizes, palette.CENTRE)


def aimed_pose(state: Frame) -> tuple[Frames, Array]:
    """Return the bodies as the drives would have them, going outwards from each root, and which are so placed."""
    contents, bodies = state.contents, Frames(state.bodies.position.copy(), state.bodies.rotation.copy())
    child, parent = contents.ends["body_a"], contents.ends["body_b"]
    placed, waiting = np.zeros(len(bodies), bool), np.zeros(len(child), bool)
    driven = (contents.settings["drive_stiffness"] > 0) & (state.strengths > 0)
    characters = [view for view in contents.characters.values() if driven[view.joints].any()]
    for view in characters:
        placed[view.root], waiting[view.joints] = True, contents.ends["kind"][view.joints] >= 0
    while (rows := np.flatnonzero(waiting & placed[parent] & ~placed[child])).size:
        settings = contents.settings[rows]
        frame = bodies[parent[rows]].moved(settings["anchor_b"]).turned(settings["rotation_b"]).turned(state.aims[rows])
        aimed = frame.turned(inverse(settings["rotation_a"])).moved(-settings["anchor_a"])
        bodies.position[child[rows]], bodies.rotation[child[rows]] = aimed.position, aimed.rotation
        placed[child[rows]] = True
    placed[[view.root for view in characters]] = False
    placed[child[contents.settings["drive_stiffness"] == 0]] = False
    return bodies, placed


def draw_ghost(draw_list: DrawList, state: Frame) -> None:
    """It shows only the parts that are not where they should be."""
    bodies, placed = aimed_pose(state)
    cosines = np.minimum(abs((bodies.rotation * state.bodies.rotation).sum(axis=1)), 1)
    apart = (
        np.linalg.norm(bodies.position - state.bodies.position, axis=1) + 2 * np.arccos(cosines) * state.contents.radii
    )
    placed &= apart > _ASTRAY
    looks = state.contents.looks
    draw_shapes(draw_list, GHOST, looks[placed[looks["body"]]], bodies, palette.GHOST, 0.4, 0.96)


def contact_points(state: Frame) -> Frames:
    """Return where shapes press on each other, with X along the normal."""
    found = locate_contacts(state.contacts, state.contents.shapes, state.bodies.position, state.bodies.rotation)
    return Frames.facing(found.points, found.normals)


def draw_contacts(draw_list: DrawList, state: Frame) -> None:
    draw_list.add(CONTACTS, meshes.bead(), contact_points(state), (0.008, 0.024, 0.024), palette.CONTACT)
