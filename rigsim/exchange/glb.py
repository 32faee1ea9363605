"""Putting a GLB file together."""

import json
import struct
from collections.abc import Iterable
from typing import Any

import numpy as np

from rigsim.maths.arrays import Array

Track = tuple[int, str, Array]
"""A node, a path such as rotation, and its values."""
PHYSICS = "KHR_physics_rigid_bodies"
VERTICES, INDICES = 34962, 34963
_COMPONENTS = {"<f4": 5126, "<u4": 5125, "<u2": 5123}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


class Glb:
    """A glTF document, and the one buffer that it refers to."""

    def __init__(self, document: dict[str, Any] | None = None) -> None:
        self.document = document or {"asset": {"version": "2.0", "generator": "rigsim"}}
        self._buffer = bytearray()

    def add(self, kind: str, entry: dict[str, Any]) -> int:
        """Add to one of the document's lists, and return the entry's index."""
        entries = self.document[kind] = self.document.get(kind) or []
        entries.append(entry)
        return len(entries) - 1

    def store(self, data: bytes) -> int:
        """Return where in the buffer some bytes were put."""
        start = len(self._buffer)
        self._buffer += data + bytes(-len(data) % 4)
        return start

    def view(self, data: bytes, target: int | None = None) -> int:
        view = {"buffer": 0, "byteOffset": self.store(data), "byteLength": len(data)}
        return self.add("bufferViews", view | ({"target": target} if target else {}))

    def accessor(self, values: Array, dtype: str = "<f4", target: int | None = None, bounded: bool = False) -> int:
        rows = np.asarray(values, dtype).reshape(len(values), -1)
        entry = {
            "bufferView": self.view(rows.tobytes(), target),
            "componentType": _COMPONENTS[dtype],
            "count": len(rows),
            "type": _TYPES[rows.shape[1]],
        }
        bounds = {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()} if bounded else {}
        return self.add("accessors", entry | bounds)

    def set_scene(self, nodes: list[int]) -> None:
        self.document["scene"] = self.add("scenes", {"nodes": nodes})

    def animate(self, name: str, times: Array, tracks: Iterable[Track]) -> None:
        """Add an animation. A scale that hides its node goes in steps."""
        clock, samplers, channels = self.accessor(times, bounded=True), [], []
        for index, (node, path, values) in enumerate(tracks):
            how = "STEP" if path == "scale" and not values.all() else "LINEAR"
            samplers.append({"input": clock, "output": self.accessor(values), "interpolation": how})
            channels.append({"sampler": index, "target": {"node": node, "path": path}})
        self.add("animations", {"name": name, "samplers": samplers, "channels": channels})

    def parts(self) -> tuple[bytes, bytes]:
        """Return the JSON and the buffer."""
        text = json.dumps(self.document | {"buffers": [{"byteLength": len(self._buffer)}]}, separators=(",", ":"))
        return (text + " " * (-len(text) % 4)).encode(), bytes(self._buffer)

    def to_bytes(self) -> bytes:
        chunks = zip((b"JSON", b"BIN\0"), self.parts(), strict=True)
        body = b"".join(struct.pack("<I4s", len(data), kind) + data for kind, data in chunks)
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body
