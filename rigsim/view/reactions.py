"""Showing what characters do by themselves: their activity, their events, and the help that they get."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from rigsim.view import meshes, palette
from rigsim.view.draw_list import ASSIST, DrawList
from rigsim.view.frame_history import Frame, FrameHistory
from rigsim.view.transforms import Frames

_LINGER = 0.5
"""Seconds for which a label tells of a hit, or of standing again."""
_MOST_LABELS = 30
_FULL_HELP, _LEAST_HELP = 4.0, 0.1
"""N for each kg: the help whose arrow is as long as the hips are high, and the least that is drawn."""
_WORDS = {"fall": "falls", "get_up": "begins to get up", "stand": "stands"}


def told(event: Mapping[str, Any]) -> str:
    """Say what a character does in an event."""
    if event["type"] == "hit":
        return f"is hit by {event['impulse']:.0f} N·s"
    return f"steps with {event['body'].partition('.')[2]}" if event["type"] == "step" else _WORDS[event["type"]]


def events_of(history: FrameHistory) -> Iterator[tuple[int, Mapping[str, Any]]]:
    return ((frame, event) for frame, state in enumerate(history.frames, history.first) for event in state.events)


def draw_help(draw_list: DrawList, state: Frame) -> None:
    """Each arrow starts at the edge of its root, so that a short one is not hidden inside."""
    if not (views := [view for view in state.contents.characters.values() if view.reacts]):
        return
    roots, forces = np.array([view.root for view in views]), state.helps["force"][[view.number for view in views]]
    sizes, heights = np.linalg.norm(forces, axis=1), np.array([view.hip_height for view in views])
    shares = sizes / [view.mass for view in views]
    rows = shares > _LEAST_HELP
    at = Frames.facing(state.bodies.position[roots[rows]], forces[rows].astype(float))
    at = at.moved(np.outer(state.contents.radii[roots[rows]], (1, 0, 0)))
    lengths = heights[rows] * np.minimum(shares[rows] / _FULL_HELP, 3)
    scales = np.stack([lengths, heights[rows], heights[rows]], -1)
    draw_list.add(ASSIST, meshes.pointer(0, "arrow"), at, scales, palette.HELP)


def label_characters(draw_list: DrawList, history: FrameHistory, frame: int) -> None:
    """Write what each is doing above it. One that only plays a clip or lies limp, with no reflex, gets no label."""
    state, news = history.at(frame), dict[str, str]()
    for earlier in range(max(frame - round(_LINGER * history.rate), history.first), min(frame, history.last) + 1):
        news |= {e["character"]: told(e) for e in history.at(earlier).events if e["type"] in ("hit", "stand")}
    shown = [(name, view) for name, view in state.contents.characters.items() if view.reacts or name in news]
    for name, view in shown[:_MOST_LABELS]:
        top = (state.bodies.position[view.bodies, 2] + state.contents.radii[view.bodies]).max()
        place = np.array([*state.bodies.position[view.root, :2], top + 0.1 * view.hip_height])
        activity = state.activity(name).replace("_", " ")
        draw_list.labels.append((f"{name}: {activity}" + (f", {news[name]}" if name in news else ""), place))
