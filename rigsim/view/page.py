"""A run as one HTML file that plays with no network."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path

from rigsim.model.output_files import write_whole
from rigsim.view import palette, text
from rigsim.view.camera import Framing
from rigsim.view.draw_list import ANCHORS, ASSIST, CONTACTS, GHOST, LIMITS, ROPES
from rigsim.view.drawing import draw, draw_other
from rigsim.view.frame_history import FrameHistory
from rigsim.view.overlay import Pair
from rigsim.view.page_controls import controls
from rigsim.view.reactions import events_of, label_characters, told
from rigsim.view.renderer import Renderer
from rigsim.view.server import LOOPBACK, serving
from rigsim.view.skins import Skins
from rigsim.view.tracks import Tracks

Progress = Callable[[str, int], AbstractContextManager[Iterator[int]]]

_LAYERS, _HIDDEN = (ANCHORS, LIMITS, CONTACTS, GHOST, ROPES, ASSIST), (LIMITS, GHOST)
_MOST_RATE, _MOST_EVENTS = 60, 12
_MOST_OVERLAID = 60_000
"""Frames times joints. Beyond it, the hidden layers are left out."""
_OFFLINE = (
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'unsafe-inline' 'unsafe-eval' data: blob:\">"
)
_CAPTION = (
    "position:fixed;top:.8em;right:.6em;max-width:min(36em,60vw);text-align:right;"
    "color:#dde;font-family:sans-serif;pointer-events:none"
)


def _events(history: FrameHistory) -> str:
    """List all but steps, by their frames."""
    rows = [
        (f"frame {frame}", f"{event['character']} {told(event)}")
        for frame, event in events_of(history)
        if event["type"] != "step"
    ]
    more = [("", f"and {len(rows) - _MOST_EVENTS:,} more")] * (len(rows) > _MOST_EVENTS)
    return f'<div style="display:inline-block;text-align:left">{text.table(rows[:_MOST_EVENTS] + more)}</div>'


def _html(history: FrameHistory, skins: Skins, title: str, pair: Pair | None, progress: Progress) -> str:
    framing, stride = Framing.of(history), max(1, round(history.rate / _MOST_RATE))
    frames = (pair.frames_with(history) if pair else range(history.first, history.last + 1))[::stride]
    is_large = len(frames) * len(history.frames[0].contents.ends) > _MOST_OVERLAID
    layers = [layer for layer in _LAYERS if not (is_large and layer in _HIDDEN)]
    # viser writes a scene only from a running server.
    with serving(LOOPBACK, 0) as server, progress("Drawing", len(frames)) as counter:
        renderer = Renderer(server)
        renderer.set_up(history, framing)
        tracks = Tracks(renderer)
        for frame in (frames[index] for index in counter):
            draw_list = draw(history.at(frame), layers, faint_levels=framing.is_blocked, skins=skins)
            label_characters(draw_list, history, frame)
            if pair:
                draw_other(draw_list, pair.history.at(frame), pair.blame)
            tracks.add(draw_list, framing.target(frame))
        html = server.get_scene_serializer().as_html(dark_mode=True)
    caption = text.heading(title) + text.legend(palette.LEGEND) + (pair.caption() if pair else "") + _events(history)
    before, end, after = html.replace("<head>", f"<head>{_OFFLINE}", 1).rpartition("</body>")
    player = controls(tracks, frames, history.rate, renderer.layers, _HIDDEN)
    return f'{before}{player}<div style="{_CAPTION}">{caption}</div>{end}{after}'


def write_page(
    path: Path, history: FrameHistory, skins: Skins, title: str, pair: Pair | None, progress: Progress
) -> None:
    content = _html(history, skins, title, pair, progress).encode("utf-8", "replace")
    write_whole(path, content, _OFFLINE.encode())
