"""The container of a recording: a signature, then checksummed, compressed blocks. docs/formats.md gives the format."""

from __future__ import annotations

import json
import math
import os
import struct
import zlib
from collections.abc import Iterator, Mapping
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import zstandard
from xxhash import xxh3_64_intdigest

from rigsim.errors import RecordingError
from rigsim.maths.arrays import Array
from rigsim.model.files import RECORDING_MAGIC

MAGIC, VERSION = RECORDING_MAGIC, 1
SIGNATURE = MAGIC + struct.pack("<I", VERSION)
HEAD, MANIFEST, FRAMES, SNAPSHOT, END = b"HEAD", b"ROST", b"FRAM", b"SNAP", b"DONE"
TABLE = b"TABL"

_FIELDS = struct.Struct("<4sQQQQ")  # kind, first frame, frames, the payload's length, its XXH3-64
_CRC = _LENGTH = struct.Struct("<I")
_HEADER_SIZE = _FIELDS.size + _CRC.size
_MOST_BYTES = 1 << 33
_LEVEL = -5
"""Floats hardly compress, so level 1 saves only a tenth more, and takes twice as long."""


class Block(NamedTuple):
    """Where a block is, and what its header says."""

    kind: bytes
    first: int
    frames: int
    length: int
    checksum: int
    offset: int
    """Of the payload."""


class Encoder:
    """Makes blocks, and reuses its memory for the next."""

    def __init__(self) -> None:
        self._compressor = zstandard.ZstdCompressor(_LEVEL)
        self._scratch = np.empty(0, np.uint8)

    def block(
        self, kind: bytes, document: Mapping[str, Any], arrays: Mapping[str, Array], first: int = 0, frames: int = 0
    ) -> bytes:
        """Arrays are of 32-bit words. Their first axis is stored last, which puts each word's history in one run."""
        text = json.dumps({**document, "arrays": {name: array.shape for name, array in arrays.items()}}).encode()
        text += b" " * (-len(text) % 4)
        start = _LENGTH.size + len(text)
        size = start + sum(array.nbytes for array in arrays.values())
        if len(self._scratch) < size:
            self._scratch = np.empty(size + size // 8, np.uint8)
        self._scratch[:start] = np.frombuffer(_LENGTH.pack(len(text)) + text, np.uint8)
        for array in arrays.values():
            turned = np.moveaxis(array, 0, -1)
            self._scratch[start : start + array.nbytes].view("<u4").reshape(turned.shape)[...] = turned
            start += array.nbytes
        payload = self._compressor.compress(self._scratch[:size].data)
        fields = _FIELDS.pack(kind, first, frames, len(payload), xxh3_64_intdigest(payload))
        return fields + _CRC.pack(zlib.crc32(fields)) + payload


def as_words(data: bytes) -> Array:
    """Padding in front keeps a snapshot's own words aligned, so that they compress."""
    return np.frombuffer(bytes(-len(data) % 4) + data, "<u4")


def from_words(words: Array, length: int) -> bytes:
    return words.tobytes()[-int(length) :]


def damaged(name: object, cause: str) -> RecordingError:
    return RecordingError(f"{name}: this recording is damaged: {cause}.")


def _check_signature(file: BinaryIO) -> None:
    signature = file.read(len(SIGNATURE))
    if not signature:
        raise RecordingError(f"{file.name}: this file is empty, so it is not a recording.")
    if not MAGIC.startswith(signature[: len(MAGIC)]):
        raise RecordingError(
            f"{file.name}: this is not a rigsim recording. Make one with `rigsim run SCENE --record FILE`."
        )
    if len(signature) == len(SIGNATURE) and signature != SIGNATURE:
        (version,) = struct.unpack_from("<I", signature, len(MAGIC))
        if version < VERSION:
            raise damaged(file.name, f"there is no format {version}")
        raise RecordingError(
            f"{file.name}: this recording has format {version}, but this rigsim reads {VERSION}. Upgrade rigsim."
        )


def scan(file: BinaryIO) -> Iterator[Block]:
    """Check and yield every whole block. A block that the file's end cuts through is left out."""
    _check_signature(file)
    size, offset = os.fstat(file.fileno()).st_size, len(SIGNATURE)
    while offset + _HEADER_SIZE <= size:
        file.seek(offset)
        header = file.read(_HEADER_SIZE)
        if _CRC.pack(zlib.crc32(header[: _FIELDS.size])) != header[_FIELDS.size :]:
            raise damaged(file.name, f"the header at byte {offset:,} fails its checksum")
        block = Block._make((*_FIELDS.unpack_from(header), offset + _HEADER_SIZE))
        offset = block.offset + block.length
        if offset > size:
            return
        _payload(file, block)
        if block.kind == END and offset < size:
            raise damaged(file.name, f"more follows its end at byte {offset:,}")
        yield block


def _payload(file: BinaryIO, block: Block) -> bytes:
    file.seek(block.offset)
    payload = file.read(block.length)
    if xxh3_64_intdigest(payload) != block.checksum:
        held = f"frames {block.first} to {block.first + block.frames - 1}" if block.frames else "the data"
        raise damaged(file.name, f"the checksum of {held} at byte {block.offset:,} is wrong")
    return payload


def decode(file: BinaryIO, block: Block) -> tuple[dict[str, Any], dict[str, Array]]:
    """Return a block's document and its read-only arrays. Nonsense raises one of `NONSENSE`."""
    payload = _payload(file, block)
    if not 0 <= zstandard.frame_content_size(payload) <= _MOST_BYTES:
        raise ValueError("its size is out of range")
    data = zstandard.decompress(payload)
    start = _LENGTH.size + _LENGTH.unpack_from(data)[0]
    document, arrays = json.loads(data[_LENGTH.size : start]), {}
    for name, (count, *shape) in document.pop("arrays").items():
        words = np.frombuffer(data, "<u4", count * math.prod(shape), start)
        arrays[name] = np.moveaxis(words.reshape(*shape, count), -1, 0)
        start += words.nbytes
    return document, arrays


NONSENSE = (
    ArithmeticError,
    AttributeError,
    LookupError,
    RecursionError,
    TypeError,
    ValueError,
    struct.error,
    zstandard.ZstdError,
)
"""What reading a block raises when its checksum is right but its contents are not a recording's."""
