"""What changes from frame to frame in an offline page, packed for `player.js`.

A track is one property of one node: the steps at which it changes, and its value from each. viser's own recordings
keep a message for every change instead, which is slow to write and must be replayed to go back.
"""

from __future__ import annotations

import zlib
from array import array
from collections import defaultdict
from typing import Any

from xxhash import xxh3_128_digest

from rigsim.maths.arrays import Array
from rigsim.view.draw_list import DrawList, Look
from rigsim.view.renderer import ROOT, Renderer, label_place, node_properties, scene_place

_GZIP, _EFFORT = 31, 5


class _Track:
    """Arrays are kept end to end as their bytes, and anything else in a list."""

    def __init__(self) -> None:
        self.starts, self.ends, self.data = array("I"), array("I"), bytearray()
        self.values: list[object] = []
        self._last: object = None

    def put(self, step: int, value: object) -> None:
        if value == self._last:
            return
        self._last = value
        self.starts.append(step)
        if isinstance(value, bytes):
            self.data += value
            self.ends.append(len(self.data))
        else:
            self.values.append(value)

    def to_bytes(self) -> bytes:
        return b"".join([self.starts, self.ends, self.data, bytes(-len(self.data) % 4)])


class Tracks:
    """Gives the renderer each node once, hidden, and keeps what becomes of it."""

    def __init__(self, renderer: Renderer) -> None:
        self._renderer, self._step = renderer, 0
        self._nodes: dict[Look, str] = {}
        self._labels: list[str] = []
        self._shown: set[str] = set()
        self._tracks: dict[tuple[str, str], _Track] = defaultdict(_Track)

    def add(self, draw_list: DrawList, target: Array) -> None:
        step, tracks, shown = self._step, self._tracks, set()
        tracks[ROOT, "position"].put(step, scene_place(target).tobytes())
        for look, properties in node_properties(draw_list).items():
            if (node := self._nodes.get(look)) is None:
                node = self._nodes[look] = self._hide(self._renderer.add_node(look, properties))
            for key, value in properties.items():
                tracks[node, key].put(step, value.tobytes())
            shown.add(node)
        self._labels += [
            self._hide(self._renderer.add_label(text)) for text, _ in draw_list.labels[len(self._labels) :]
        ]
        for node, (text, place) in zip(self._labels, draw_list.labels, strict=False):
            tracks[node, "text"].put(step, text)
            tracks[node, "position"].put(step, label_place(place).tobytes())
            shown.add(node)
        for node in shown ^ self._shown:
            tracks[node, "visible"].put(step, node in shown)
        self._shown, self._step = shown, step + 1

    def _hide(self, node: Any) -> str:
        node.visible = False
        self._tracks[node.name, "visible"].put(0, False)
        return str(node.name)

    def packed(self) -> tuple[list[dict[str, Any]], bytes]:
        """Return a description of each track, and their arrays as gzip. Tracks that are alike share theirs."""
        packer, parts, size = zlib.compressobj(_EFFORT, wbits=_GZIP), [], 0
        offsets: dict[bytes, int] = {}
        described = []
        for (node, key), track in self._tracks.items():
            data = track.to_bytes()
            if (digest := xxh3_128_digest(data)) not in offsets:
                offsets[digest], size = size, size + len(data)
                parts.append(packer.compress(data))
            values = track.values or None
            described.append(
                {"node": node, "key": key, "count": len(track.starts), "at": offsets[digest], "values": values}
            )
        return described, b"".join([*parts, packer.flush()])
