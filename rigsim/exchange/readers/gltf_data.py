"""A glTF file's container: its document, its buffers and its accessors, with every fault given a place."""

import base64
import json
import os
import re
import struct
import warnings
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import unquote

import numpy as np

from rigsim.documents.decoding import decode
from rigsim.errors import RigsimWarning
from rigsim.exchange.readers.skeleton import LARGEST, read_content, refuse
from rigsim.maths.arrays import Array

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_KINDS = {dict: "an object", list: "a list", str: "text", int: "a whole number, 0 or more", bool: "true or false"}
_CUT = "The file may have been cut short; export it again."
_ELEMENTS = 1 << 24
_HANDLED = re.compile(
    r"KHR_mesh_quantization|EXT_mesh_gpu_instancing|KHR_draco_mesh_compression|\w+_meshopt_compression"
)
"""Extensions that are read, or else named where their data is needed."""
_HARMLESS = re.compile(r"VRMC?(_\w+)?|[A-Z0-9]+_(materials?|textures?|techniques?|lights?|audio|xmp)(_\w+)?")
"""Extensions that change no node, vertex or key."""


class Entry:
    """An object in the document, and its place there. Its getters refuse what is of the wrong kind."""

    def __init__(self, path: Path, place: str, data: object) -> None:
        self.path, self.place = path, place
        if not isinstance(data, dict):
            self.fail("", "must be an object.")
        self.data: dict[str, Any] = data

    def _place_of(self, key: str) -> str:
        return ".".join(part for part in (self.place, key) if part)

    def fail(self, key: str, message: str) -> NoReturn:
        refuse(self.path, message, self._place_of(key))

    def __contains__(self, key: str) -> bool:
        return self.data.get(key) is not None

    def get(self, key: str, kind: type, default: Any = ...) -> Any:
        if key not in self:
            return self.fail(key, "is missing.") if default is ... else default
        value = self.data[key]
        value = int(value) if kind is int and isinstance(value, float) and value.is_integer() else value
        if type(value) is not kind or (isinstance(value, int) and value < 0):
            self.fail(key, f"must be {_KINDS[kind]}.")
        return value

    def entry(self, key: str) -> "Entry":
        return Entry(self.path, self._place_of(key), self.get(key, dict))

    def entries(self, key: str) -> list["Entry"]:
        items = enumerate(self.get(key, list, []))
        return [Entry(self.path, f"{self._place_of(key)}[{index}]", item) for index, item in items]

    def index(self, key: str, count: int) -> int:
        if (index := self.get(key, int)) >= count:
            self.fail(key, f"refers to number {index}, but the file has only {count}, counted from 0.")
        return int(index)

    def indices(self, key: str, count: int) -> list[int]:
        items = {f"{key}[{place}]": item for place, item in enumerate(self.get(key, list, []))}
        return [Entry(self.path, self.place, items).index(item, count) for item in items]

    def numbers(self, key: str, default: Any) -> Array:
        values = self.get(key, list, list(default))
        if len(values) != len(default) or not all(isinstance(v, int | float) and abs(v) <= LARGEST for v in values):
            self.fail(key, f"must be {len(default)} finite numbers.")
        return np.array(values, float)


def _chunks(path: Path, content: bytes) -> tuple[bytes, bytes | None]:
    """Return the JSON, and a GLB's binary chunk."""
    if not content.startswith(b"glTF"):
        return content, None
    if len(content) < 20:
        refuse(path, f"the header is not whole. {_CUT}", f"byte {len(content)}")
    version, total = struct.unpack_from("<II", content, 4)
    if version != 2:
        refuse(path, f"this is glTF {version}. Export it as glTF 2.", "byte 4")
    if total > len(content):
        refuse(path, f"the file ends here, but its header gives {total:,} bytes. {_CUT}", f"byte {len(content)}")
    found: dict[bytes, bytes] = {}
    start = 12
    while start + 8 <= total:
        size, kind = struct.unpack_from("<I4s", content, start)
        if start + 8 + size > total:
            refuse(path, f"a chunk of {size:,} bytes runs past the end of the file. {_CUT}", f"byte {start}")
        found.setdefault(kind, content[start + 8 : start + 8 + size])
        start += 8 + size
    if b"JSON" not in found:
        refuse(path, "there is no JSON chunk. Export the file again.", "byte 12")
    return found[b"JSON"].rstrip(b"\x00"), found.get(b"BIN\x00")


class Container:
    """The document and its buffers. Only files in the document's own folder, or below it, are ever opened."""

    def __init__(self, path: Path, contents: tuple[bytes, ...] = ()) -> None:
        """With `contents`, which are the file's bytes and then its buffers, no file is opened."""
        self.path, self.content = path, contents[0] if contents else read_content(path)
        self.fetched: list[Path] = []
        """The other files that have been read."""
        text, chunk = _chunks(path, self.content)
        decoded = decode(text)
        try:
            self.root = Entry(path, "", json.loads(decoded.text))
        except json.JSONDecodeError as error:
            refuse(path, f"not valid glTF: {error.msg}. {_CUT}", "", error.lineno, error.colno)
        except (ValueError, RecursionError):
            refuse(path, "this is neither GLB nor readable JSON. Export it as glTF 2.", "", 1, 1)
        decoded.warn_unless_unicode(path)
        asset = self.root.entry("asset")
        if not asset.get("version", str).startswith("2"):
            asset.fail("version", "only glTF 2 is read. Export it as that.")
        for name in map(str, self.root.get("extensionsRequired", list, [])):
            if not _HANDLED.fullmatch(name) and not _HARMLESS.fullmatch(name):
                self.root.fail("extensionsRequired", f"{name[:80]!r} is not understood. Export the file without it.")
        self.views, self.accessors = self.root.entries("bufferViews"), self.root.entries("accessors")
        self.buffers = list(contents[1:])
        for index, buffer in enumerate(() if contents else self.root.entries("buffers")):
            data = self.fetch(buffer) if "uri" in buffer else chunk if index == 0 and chunk else b""
            if len(data) < buffer.get("byteLength", int) and (data or "extensions" not in buffer):
                buffer.fail("byteLength", f"is {buffer.data['byteLength']:,}, but there are {len(data):,}. {_CUT}")
            self.buffers.append(data)

    def fetch(self, entry: Entry) -> bytes:
        """Return what the `uri` of a buffer or an image holds."""
        uri = entry.get("uri", str)
        if uri.startswith("data:"):
            try:
                return base64.b64decode("".join(uri.partition(";base64,")[2].split()), validate=True)
            except ValueError:
                entry.fail("uri", f"is not valid base64. {_CUT}")
        name, folder = unquote(uri).replace("\\", "/"), Path(os.path.realpath(self.path.parent))
        advice = "Only files in the glTF file's own folder are read. Put it there, or export one GLB."
        if re.match(r"[a-zA-Z][\w+.-]*:|/", name) or not name.isprintable():
            entry.fail("uri", f"{uri[:80]!r} is not a relative path. {advice}")
        if not (target := Path(os.path.realpath(folder / name))).is_relative_to(folder):
            entry.fail("uri", f"{uri[:80]!r} leads out of the folder. {advice}")
        if not os.path.isfile(target):
            entry.fail("uri", f"there is no file {name[:80]!r} beside this one. Copy it there.")
        self.fetched.append(folder / name)
        return read_content(target)

    def is_compressed(self, accessor: Entry) -> bool:
        if "bufferView" not in accessor:
            return "sparse" not in accessor
        view = self.views[accessor.index("bufferView", len(self.views))]
        return any("meshopt" in name for name in view.get("extensions", dict, {}))

    def warn_if_compressed(self) -> None:
        """Say why a figure's meshes are left out."""
        for name in self.root.get("extensionsRequired", list, []):
            if name.endswith("_compression"):
                message = f"{name} is not read, so compressed meshes are left out. Export the file without it."
                warnings.warn(f"{self.path}: {message}", RigsimWarning, stacklevel=2)

    def _elements(self, user: Entry, kind: Entry, count: int, width: int) -> Array:
        if kind.get("componentType", int) not in _COMPONENTS:
            kind.fail("componentType", f"must be one of {', '.join(map(str, _COMPONENTS))}.")
        dtype = np.dtype(_COMPONENTS[kind.data["componentType"]])
        if "bufferView" not in user or count == 0:
            return np.zeros((count, width), dtype)
        view = self.views[user.index("bufferView", len(self.views))]
        if any("meshopt" in name for name in view.get("extensions", dict, {})):
            view.fail("extensions", "meshopt compression is not read. Export the file without it.")
        data, size = self.buffers[view.index("buffer", len(self.buffers))], dtype.itemsize * width
        first, stride = view.get("byteOffset", int, 0), view.get("byteStride", int, 0) or size
        if first + view.get("byteLength", int) > len(data):
            view.fail("byteLength", f"runs past the end of its buffer, which has {len(data):,} bytes.")
        if not size <= stride <= 1 << 16:
            view.fail("byteStride", f"{stride} does not suit elements of {size} bytes.")
        start = user.get("byteOffset", int, 0)
        if start + stride * (count - 1) + size > view.data["byteLength"]:
            user.fail("", f"its {count:,} elements run past the end of {view.place}.")
        return np.ndarray((count, width), dtype, data, first + start, (stride, dtype.itemsize))

    def accessor(self, user: Entry, key: str) -> Entry:
        return self.accessors[user.index(key, len(self.accessors))]

    def stored(self, user: Entry, key: str, width: int, limit: int = _ELEMENTS) -> Array:
        """Return the accessor that an entry refers to, as (count, width) of its own type. `count` is below `limit`."""
        accessor = self.accessor(user, key)
        if _WIDTHS.get(accessor.get("type", str)) != width:
            accessor.fail("type", f"must have {width} components, for {user.place}.{key}.")
        count = accessor.index("count", limit)
        values = self._elements(accessor, accessor, count, width).copy()
        if "sparse" in accessor:
            sparse = accessor.entry("sparse")
            changed, rows = sparse.index("count", count + 1), sparse.entry("indices")
            places = self._elements(rows, rows, changed, 1)[:, 0]
            if places.dtype.kind != "u" or (places >= count).any():
                rows.fail("", f"must be whole numbers below {count}.")
            values[places] = self._elements(sparse.entry("values"), accessor, changed, width)
        return values

    def array(self, user: Entry, key: str, width: int, limit: int = _ELEMENTS) -> Array:
        """Return the same as float64."""
        accessor, values = self.accessor(user, key), self.stored(user, key, width, limit)
        if not (abs(values) <= LARGEST).all():
            accessor.fail("", "holds a number that is not finite, or is far too large.")
        if accessor.get("normalized", bool, False) and values.dtype.kind != "f":
            return np.asarray(np.maximum(values / float(np.iinfo(values.dtype).max), -1.0))
        return values.astype(float)
