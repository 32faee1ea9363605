"""A binary FBX file's container: nested records of values, with every fault given a place."""

import struct
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import numpy as np

from rigsim.documents import bounds
from rigsim.exchange.readers.skeleton import FILE_BYTES, LARGEST, refuse
from rigsim.maths.arrays import Array

_MAGIC = b"Kaydara FBX Binary  \x00\x1a\x00"
_SCALARS = {ord(code): struct.Struct(f"<{form}") for code, form in zip("ZYBCIFDL", "bhBBifdq", strict=True)}
_ARRAYS = {ord(code): np.dtype(f"<{form}") for code, form in zip("bcifdl", "BBifdq", strict=True)}
_LENGTH, _ARRAY_HEAD = struct.Struct("<I"), struct.Struct("<III")
_KINDS = {int: "a whole number", float: "a finite number", bytes: "text"}
_ALLOWANCE, _GROWTH = 32 << 20, 64
"""What a file may unpack to: this many bytes, and this many more for each of its own."""
DAMAGED = "The file is damaged or cut short; export it again."


@dataclass
class Budget:
    """The bytes that reading one file may still make, so that a small file cannot take all memory and time."""

    path: Path
    limit: int
    spent: int = 0

    def spend(self, size: int, place: str) -> None:
        self.spent += size
        if self.spent > self.limit:
            advice = "If it is not damaged, export fewer takes or meshes at a time."
            message = f"unpacks to more than {self.limit >> 20:,} MiB, the limit for a file of this size. {advice}"
            refuse(self.path, message, place)


class _Packed(NamedTuple):
    """An array as it is stored. It is unpacked only if it is wanted."""

    dtype: np.dtype[Any]
    length: int
    is_deflated: bool
    data: bytes


@dataclass(eq=False, slots=True)
class Record:
    """A named list of values, and the records within it. Its getters refuse what is of the wrong kind."""

    budget: Budget
    name: str
    start: int
    values: list[Any] = field(default_factory=list)
    children: list["Record"] = field(default_factory=list)

    @property
    def place(self) -> str:
        return f"{self.name} at byte {self.start}" if self.start else ""

    def fail(self, message: str) -> NoReturn:
        refuse(self.budget.path, message, self.place)

    def spend(self, size: int) -> None:
        self.budget.spend(size, self.place)

    def all(self, name: str) -> list["Record"]:
        return [child for child in self.children if child.name == name]

    def find(self, name: str) -> "Record | None":
        return next((child for child in self.children if child.name == name), None)

    def child(self, name: str) -> "Record":
        return self.find(name) or self.fail(f"has no {name}. {DAMAGED}")

    def value(self, index: int, kind: type) -> Any:
        value = self.values[index] if index < len(self.values) else None
        value = float(value) if kind is float and type(value) is int else value
        if type(value) is not kind or (isinstance(value, float) and not abs(value) <= LARGEST):
            self.fail(f"value {index + 1} must be {_KINDS[kind]}. {DAMAGED}")
        return value

    def text(self, index: int = 0) -> str:
        """FBX text is UTF-8. An object's name is followed by its class, which is left off."""
        return str(self.value(index, bytes).partition(b"\x00\x01")[0].decode("utf-8", "replace"))

    def stored(self, kinds: str) -> Array:
        """Return the record's array in its own type, which must be of one of NumPy's `kinds`."""
        packed = self.values[0] if self.values else None
        if not isinstance(packed, _Packed) or packed.dtype.kind not in kinds:
            self.fail(f"must be an array of {'whole ' * ('f' not in kinds)}numbers. {DAMAGED}")
        self.spend(8 * packed.length)
        size, data = packed.length * packed.dtype.itemsize, packed.data
        if packed.is_deflated:
            try:
                data = zlib.decompressobj().decompress(data, size + 1)
            except zlib.error:
                self.fail(f"its array cannot be unpacked. {DAMAGED}")
        if len(data) != size:
            self.fail(f"its array does not hold the {packed.length:,} numbers that it gives as its length. {DAMAGED}")
        return np.frombuffer(data, packed.dtype)

    def integers(self) -> Array:
        return self.stored("i").astype(np.int64)

    def indices(self, count: int) -> Array:
        if (((found := self.integers()) < 0) | (found >= count)).any():
            self.fail(f"must hold whole numbers from 0 and below {count:,}. {DAMAGED}")
        return found

    def rows(self, width: int) -> Array:
        """Return the record's array as finite float64 (n, width)."""
        with np.errstate(invalid="ignore"):
            found = self.stored("fi").astype(float)
        if len(found) % width:
            self.fail(f"has {len(found):,} numbers, which do not make groups of {width}. {DAMAGED}")
        if not (abs(found) <= LARGEST).all():
            self.fail(f"holds a number that is not finite, or is far too large. {DAMAGED}")
        return found.reshape(-1, width)


class _Parser:
    def __init__(self, budget: Budget, content: bytes, version: int) -> None:
        self.budget, self.content, self.at = budget, content, len(_MAGIC) + 4
        self.head = struct.Struct("<QQQB" if version >= 7500 else "<IIIB")

    def fail(self, message: str, at: int) -> NoReturn:
        refuse(self.budget.path, f"{message}. {DAMAGED}", f"byte {at}")

    def take(self, size: int, end: int) -> bytes:
        if self.at + size > end:
            self.fail(f"{size:,} bytes are needed here, but only {end - self.at:,} are left", self.at)
        self.at += size
        return self.content[self.at - size : self.at]

    def unpack(self, form: struct.Struct, end: int) -> tuple[Any, ...]:
        return form.unpack(self.take(form.size, end))

    def value(self, end: int) -> Any:
        (code,) = self.take(1, end)
        if code in _SCALARS:
            return self.unpack(_SCALARS[code], end)[0]
        if code in b"SR":
            return self.take(self.unpack(_LENGTH, end)[0], end)
        if code not in _ARRAYS:
            self.fail(f"{code} is not the code of a kind of value", self.at - 1)
        length, encoding, size = self.unpack(_ARRAY_HEAD, end)
        return _Packed(_ARRAYS[code], length, bool(encoding), self.take(size, end))

    def records(self, end: int, depth: int) -> list[Record]:
        """Read up to an empty record, which closes a list, or up to the end of the record that holds them."""
        found = []
        if depth > bounds.NESTING:
            self.fail(f"records are nested more than {bounds.NESTING} deep", self.at)
        while (start := self.at) < end or not depth:
            stop, count, _, name_length = self.unpack(self.head, end)
            if not stop:
                break
            if not self.at <= stop <= end:
                self.fail(f"a record is said to end at byte {stop:,}, which is not from here to {end:,}", start)
            name = self.take(name_length, stop).decode("ascii", "replace")
            values = [self.value(stop) for _ in range(count)]
            found.append(Record(self.budget, name, start, values, self.records(stop, depth + 1)))
            self.at = stop
        return found


def read_records(path: Path, content: bytes) -> Record:
    """Return a record that holds the whole file."""
    advice = "Export it as binary FBX 2011 or later, or as glTF. Autodesk's FBX Converter also converts old files."
    if not content.startswith(_MAGIC) or len(content) < len(_MAGIC) + 4:
        if b"FBXHeaderExtension:" in content[:4096]:
            refuse(path, f"this is ASCII FBX, and only binary FBX is read. {advice}")
        refuse(path, f"this does not begin as an FBX file does. {advice}", "byte 0")
    (version,) = _LENGTH.unpack_from(content, len(_MAGIC))
    if version // 1000 != 7:
        refuse(path, f"this is FBX {version / 1000:.1f}, and only FBX 7 is read. {advice}", f"byte {len(_MAGIC)}")
    budget = Budget(path, min(_ALLOWANCE + _GROWTH * len(content), 2 * FILE_BYTES))
    return Record(budget, "", 0, [version], _Parser(budget, content, version).records(len(content), 0))
