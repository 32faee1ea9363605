"""Putting a whole frame together."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from rigsim.maths.arrays import Array
from rigsim.replay.ranking import Disagreement
from rigsim.replay.report import Difference
from rigsim.view import body_gizmos, joint_gizmos, meshes, palette, reactions
from rigsim.view.draw_list import ASSIST, CENTRES, CONTACTS, GHOST, OTHER_RUN, ROPES, DrawList
from rigsim.view.frame_history import Frame
from rigsim.view.skins import OPACITIES, SEE_THROUGH, SOLID, Skins
from rigsim.view.transforms import Frames

_FAINT = 0.3
_DRAW = {
    CENTRES: body_gizmos.draw_centres,
    CONTACTS: body_gizmos.draw_contacts,
    GHOST: body_gizmos.draw_ghost,
    ROPES: joint_gizmos.draw_links,
    ASSIST: reactions.draw_help,
}


class Blame(NamedTuple):
    """What differs first between two runs: a joint, or else a body or a whole character."""

    joint: str | None
    body: str | None
    frame: int

    @classmethod
    def of_ranked(cls, entry: Disagreement | None) -> Blame | None:
        if entry is None:
            return None
        return cls(entry.name, None, entry.frame) if entry.is_joint else cls(None, entry.name, entry.frame)

    @classmethod
    def of(cls, difference: Difference | None) -> Blame | None:
        if difference is None:
            return None
        owner = f"{difference.character}." if difference.character else ""
        joint, body = (name and owner + name for name in (difference.joint, difference.body))
        return cls(joint, body or difference.character, difference.frame)


def place_of(state: Frame, joint: str | None, body: str | None = None) -> Array | None:
    """Return where a joint, or else a body or a character, is, if it is there."""
    contents = state.contents
    if joint is not None and joint in contents.joint_rows:
        place: Array = joint_gizmos.Joints(state, np.array([contents.joint_rows[joint]])).a.position[0]
    elif body is not None and (body in contents.characters or body in contents.body_names):
        place = state.bodies.position[
            contents.characters[body].root if body in contents.characters else contents.body_names.index(body)
        ]
    else:
        return None
    return place


def draw(
    state: Frame,
    layers: Collection[str],
    opacity: float = 1,
    picked: str | None = None,
    faint_levels: bool = False,
    skins: Skins | None = None,
    skin: str = SEE_THROUGH,
) -> DrawList:
    draw_list = DrawList()
    covered = skins.draw(draw_list, state, OPACITIES[skin]) if skins else np.zeros(len(state.bodies), bool)
    body_gizmos.draw_bodies(draw_list, state, opacity, _FAINT if faint_levels else 1, covered, skin != SOLID)
    joint_gizmos.draw_joints(draw_list, state, layers, state.contents.joint_rows.get(picked) if picked else None)
    for layer, add in _DRAW.items():
        if layer in layers:
            add(draw_list, state)
    return draw_list


def draw_other(draw_list: DrawList, state: Frame, blame: Blame | None) -> None:
    """Add a second run, a little thinner so that it shows where the two part, and mark what differed first."""
    looks = state.contents.looks
    moving = looks[~state.contents.static[looks["body"]]]
    body_gizmos.draw_shapes(draw_list, OTHER_RUN, moving, state.bodies, palette.OTHER_RUN, 0.6, 0.97)
    if blame and (place := place_of(state, blame.joint, blame.body)) is not None:
        draw_list.add(OTHER_RUN, meshes.capsule(0.0), Frames.at(place[None]), 0.11, palette.MARKED, 0.55)
