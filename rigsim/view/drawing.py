"""Putting a whole frame together."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from rigsim.kernels.lanes.core import Array
from rigsim.replay.report import Difference
from rigsim.view import body_gizmos, joint_gizmos, meshes, palette
from rigsim.view.draw_list import CENTRES, CONTACTS, GHOST, OTHER_RUN, ROPES, Sketch
from rigsim.view.frame_history import Shot
from rigsim.view.transforms import Frames

_DRAW = {
    CENTRES: body_gizmos.draw_centres,
    CONTACTS: body_gizmos.draw_contacts,
    GHOST: body_gizmos.draw_ghost,
    ROPES: joint_gizmos.draw_links,
}


class Blame(NamedTuple):
    """What differs first between two runs: a joint, or else a body or a whole character."""

    joint: str | None
    body: str | None

    @classmethod
    def of(cls, difference: Difference) -> Blame:
        owner = f"{difference.character}." if difference.character else ""
        joint, body = (name and owner + name for name in (difference.joint, difference.body))
        return cls(joint, body or difference.character)


def place_of(shot: Shot, joint: str | None, body: str | None = None) -> Array | None:
    """Return where a joint, or else a body or a character, is, if it is there."""
    cast = shot.cast
    if joint is not None and joint in cast.joint_rows:
        place: Array = joint_gizmos.Joints(shot, np.array([cast.joint_rows[joint]])).a.position[0]
    elif body is not None and (body in cast.roles or body in cast.body_names):
        place = shot.bodies.position[cast.roles[body].root if body in cast.roles else cast.body_names.index(body)]
    else:
        return None
    return place


def draw(shot: Shot, layers: Collection[str], opacity: float = 1, picked: str | None = None) -> Sketch:
    sketch = Sketch()
    body_gizmos.draw_bodies(sketch, shot, opacity)
    joint_gizmos.draw_joints(sketch, shot, layers, shot.cast.joint_rows.get(picked) if picked else None)
    for layer, add in _DRAW.items():
        if layer in layers:
            add(sketch, shot)
    return sketch


def draw_other(sketch: Sketch, shot: Shot, blame: Blame | None) -> None:
    """Add a second run, a little thinner so that it shows where the two part, and mark what differed first."""
    looks = shot.cast.looks
    moving = looks[~shot.cast.static[looks["body"]]]
    body_gizmos.draw_shapes(sketch, OTHER_RUN, moving, shot.bodies, palette.OTHER_RUN, 0.6, 0.97)
    if blame and (place := place_of(shot, *blame)) is not None:
        sketch.add(OTHER_RUN, meshes.capsule(0.0), Frames.at(place[None]), 0.11, palette.MARKED, 0.55)
