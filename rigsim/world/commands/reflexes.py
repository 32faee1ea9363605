"""The commands that turn reflexes on and off, and what follows from the reflexes' own events."""

from __future__ import annotations

from typing import Any

import numpy as np

from rigsim.kernels.data import reflexes as names
from rigsim.kernels.jit.loader import standard_float_mode
from rigsim.world.commands.characters import blend_in, set_mode
from rigsim.world.packing.instances import CharacterInstance
from rigsim.world.packing.reflexes import can_go_on
from rigsim.world.packing.state import WorldState

_HANDING_BACK = 0.4
"""Seconds that the drives take to go from a reflex's targets to the clip's."""


def set_reflexes(state: WorldState, name: str, reflexes: list[str]) -> None:
    state.packed.characters[name].control.reflexes = list(reflexes)


def set_assist(state: WorldState, name: str, caps: dict[str, float]) -> None:
    state.packed.characters[name].control.assist = dict(caps)


def get_up(state: WorldState, name: str) -> None:
    character = state.packed.characters[name]
    _begin_to_rise(state, character)
    state.arrays.reactions[character.number].is_asked = 1


def _begin_to_rise(state: WorldState, character: CharacterInstance) -> None:
    """A root that would follow stays free until it stands."""
    control = character.control
    control.is_rising, control.is_planted = True, len(state.packed.library.clips[control.clip].keys) == 1
    set_mode(state, character.name, "normal")
    if character.control.root == "follow":
        blend_in(state, character, 0.0)


def _hand_back(state: WorldState, character: CharacterInstance) -> None:
    """Blend into the clip from the targets that the reflexes last set."""
    w = state.arrays
    w.joint_aims["aim"][character.joints] = w.reflex_targets["rotation"][character.joints]
    blend_in(state, character, _HANDING_BACK)


def follow_direction(state: WorldState, character: CharacterInstance) -> None:
    """Bring a character's reflexes into line with its control."""
    had = int(state.arrays.figures[character.number].has)
    state.write_reflexes(character)
    adapt_reaction(state, character, had)


def adapt_reaction(state: WorldState, character: CharacterInstance, had: int) -> None:
    """Follow a change in what it has. One that has lost the reflex that had its body goes back to its clip."""
    w, number = state.arrays, character.number
    w.reactions[number].is_asked &= character.control.is_rising
    if had or w.figures[number].has:
        state.wake(character)
    if (had and not w.figures[number].has) or not can_go_on(w, number):
        if w.reactions[number].phase not in (names.IDLE, names.CARRIED):
            _hand_back(state, character)
        state.forget_reaction(character)


def take_events(state: WorldState) -> list[dict[str, Any]]:
    """Return the last frame's events, and change the mode and the root of those that they call for."""
    state.reflex_events = _take_events(state) if state.has_events else []
    return state.reflex_events


@standard_float_mode()
def _take_events(state: WorldState) -> list[dict[str, Any]]:
    w, characters, events = state.arrays, list(state.packed.characters.values()), list[dict[str, Any]]()
    for number in np.flatnonzero(w.reactions["events"]).tolist():
        character, reaction = characters[number], w.reactions[number]
        control, happened = character.control, int(reaction.events)
        for bit, kind in enumerate(names.EVENTS):
            if happened >> bit & 1:
                events.append({"type": kind, "character": character.name})
                if kind == "hit":
                    events[-1]["impulse"] = float(reaction.last_hit)
                elif kind == "step":
                    events[-1]["body"] = character.foot(int(reaction.stepped))
        if happened & names.BEGAN_TO_RISE:
            _begin_to_rise(state, character)
        elif happened & (names.STOOD | names.FELL) and (control.is_rising or control.is_planted):
            if happened & names.FELL and control.root == "follow":
                set_mode(state, character.name, "ragdoll")
            control.is_rising = False
            control.is_planted &= bool(happened & names.STOOD) and control.root == "free"
            if control.follows:
                _hand_back(state, character)
        else:
            continue
        follow_direction(state, character)
    return events
