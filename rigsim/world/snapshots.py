"""Snapshots: a world's whole state as bytes. docs/replay.md gives the format."""

from __future__ import annotations

import json
import struct
import zlib
from typing import Any, TypeAlias

import numpy as np

from rigsim.errors import RigsimError, SnapshotError
from rigsim.kernels import SOLVER_REVISION
from rigsim.kernels.lanes.core import Array
from rigsim.kernels.solver import cached_rows, lay_out_cache
from rigsim.model import Scene
from rigsim.world.commands import Command
from rigsim.world.simulation import Simulation

_MAGIC, _VERSION = b"RIGSNAP\0", 1
_HEAD = struct.Struct("<8sIII")  # magic, version, the header's length, CRC-32 of all that follows
_WHOLE_TABLES = ("bodies", "joint_states", "drive_targets", "workspaces", "clocks", "joint_aims", "root_aims")
_DTYPES = {name: np.dtype(name) for name in ("<f4", "<f8", "<i4")}
_CLUSTER_FIELDS = ("cached", "still_frames", "asleep")

Packed: TypeAlias = tuple[Scene, int, bytes]
"""What a copy or a pickle of a world holds: its scene, its number of threads, and a snapshot."""


def _columns(simulation: Simulation) -> dict[str, Array]:
    """Return the state field by field, under names, so that a later layout can still read it."""
    w = simulation.arrays
    tables = {name: w.held[name] for name in _WHOLE_TABLES} | {"cache": w.cache[cached_rows(w)]}
    columns = {f"{name}.{field}": table[field] for name, table in tables.items() for field in table.dtype.names or ()}
    del columns["cache.next"]
    return columns | {f"clusters.{field}": w.clusters[field] for field in _CLUSTER_FIELDS}


def take(simulation: Simulation) -> bytes:
    if simulation.failure:
        raise SnapshotError(f"There is no state worth saving. {simulation.failure}")
    columns = _columns(simulation)
    header = {
        "solver_revision": SOLVER_REVISION,
        "scene": simulation.digest,
        "frame": simulation.frame,
        "queue": [command.to_document() for command in simulation.queue],
        "contents": simulation.describe(),
        "columns": [[name, column.dtype.str, column.shape] for name, column in columns.items()],
    }
    text = json.dumps(header).encode()
    body = text + b"".join(column.tobytes() for column in columns.values())
    return _HEAD.pack(_MAGIC, _VERSION, len(text), zlib.crc32(body)) + body


def parse(snapshot: object) -> tuple[dict[str, Any], dict[str, Array]]:
    """Return a snapshot's header and columns."""
    if not isinstance(snapshot, bytes | bytearray | memoryview):
        raise SnapshotError(f"A snapshot is the bytes from World.snapshot(), not a {type(snapshot).__name__}.")
    data = bytes(snapshot)
    if len(data) < _HEAD.size or not data.startswith(_MAGIC):
        raise SnapshotError("These bytes are not a rigsim snapshot.")
    _, version, length, checksum = _HEAD.unpack_from(data)
    if version != _VERSION:
        raise SnapshotError(f"This snapshot has format {version}, but this rigsim reads {_VERSION}. Upgrade rigsim.")
    if zlib.crc32(data[_HEAD.size :]) != checksum:
        raise SnapshotError("This snapshot is cut short or damaged: its checksum is wrong.")
    try:
        start = _HEAD.size + length
        header, columns = json.loads(data[_HEAD.size : start]), {}
        for name, dtype, shape in header["columns"]:
            columns[name] = np.frombuffer(data, _DTYPES[dtype], int(np.prod(shape)), start).reshape(shape)
            start += columns[name].nbytes
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        raise SnapshotError("This snapshot is damaged: its header cannot be read.") from None
    return header, columns


def _check_cache(simulation: Simulation, columns: dict[str, Array]) -> None:
    """Kernels index by these without looking, so bytes from elsewhere must not get to them unchecked."""
    counts, shapes = columns["clusters.cached"], len(simulation.arrays.shapes)
    ends = np.concatenate([columns["cache.shape_a"], columns["cache.shape_b"]])
    if (counts < 0).any() or 2 * counts.sum(dtype=np.int64) != len(ends) or ((ends < 0) | (ends >= shapes)).any():
        raise ValueError("its contacts name shapes that do not exist")


def _install(simulation: Simulation, header: dict[str, Any], columns: dict[str, Array]) -> None:
    simulation.rebuild(header["contents"])
    _check_cache(simulation, columns)
    w = simulation.arrays
    w.clusters["cached"] = 0
    lay_out_cache(w, np.maximum(w.clusters["last_cached"] - w.clusters["first_cached"], columns["clusters.cached"]))
    for name, column in columns.items():
        if not name.startswith("cache."):
            table, _, field = name.partition(".")
            if table not in _WHOLE_TABLES and not (table == "clusters" and field in _CLUSTER_FIELDS):
                raise KeyError(name)
            if w.held[table][field].shape != column.shape:
                raise ValueError(f"it has {len(column)} rows of {table} where this world has {len(w.held[table])}")
            w.held[table][field] = column
    for field in w.cache.dtype.names or ():
        w.cache[field][cached_rows(w)] = columns.get(f"cache.{field}", 0)
    w.options[0].failed = 0
    simulation.solver.share()
    simulation.animating = bool(w.clocks["busy"].any())
    simulation.queue = [Command(**command) for command in header["queue"]]
    simulation.frame, simulation.applied, simulation.failure = int(header["frame"]), [], None


def restore(simulation: Simulation, snapshot: bytes, *, any_scene: bool = False) -> None:
    """Replace the state, or raise and leave it be. With `any_scene`, any scene with the same parts will do."""
    header, columns = parse(snapshot)
    if not any_scene and header.get("scene") != simulation.digest:
        raise SnapshotError("This snapshot was taken from another scene. Restore it into a World made from that one.")
    failure, simulation.failure = simulation.failure, None
    before = parse(take(simulation))
    try:
        _install(simulation, header, columns)
    except (RigsimError, ValueError, KeyError, TypeError) as error:
        _install(simulation, *before)
        simulation.failure = failure
        raise SnapshotError(f"This snapshot does not fit this world: {error}") from None


def pack(simulation: Simulation) -> Packed:
    return simulation.scene, simulation.threads, take(simulation)


def unpack(packed: Packed) -> Simulation:
    """Return a world that goes on as the packed one would, with nothing watching it."""
    scene, threads, snapshot = packed
    simulation = Simulation(scene, threads)
    restore(simulation, snapshot)
    return simulation
