"""Snapshots: a world's whole state as bytes. docs/formats.md gives the format."""

from __future__ import annotations

import contextlib
import copy
import json
import struct
import warnings
import zlib
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np

from rigsim.documents.faults import ValidationFailure
from rigsim.documents.table_references import referenced, resolved
from rigsim.errors import DefinitionError, RigsimError, RigsimWarning, SnapshotError
from rigsim.kernels import SOLVER_REVISION
from rigsim.kernels.collision.contact_cache import cached_rows, fill_cache
from rigsim.kernels.data.array_field import Owner, Use
from rigsim.kernels.data.arrays import Arrays
from rigsim.maths.arrays import Array
from rigsim.model import Scene
from rigsim.world.commands.command import Command
from rigsim.world.commands.queue import apply_commands
from rigsim.world.stepping.refitted_clips import plays_imported, with_present_clips
from rigsim.world.stepping.simulation import Simulation
from rigsim.world.stepping.snapshot_checks import check_columns, check_controls, check_reactions, require
from rigsim.world.stepping.view import WorldView

_MAGIC, _VERSION = b"RIGSNAP\0", 1
_HEAD = struct.Struct("<8sIII")  # magic, version, the header's length, CRC-32 of all that follows
_DTYPES = {name: np.dtype(name) for name in ("<f4", "<f8", "<i4")}
_ESSENTIAL = (
    *("bodies.position", "bodies.rotation", "bodies.velocity", "bodies.spin"),
    *("clusters.cached", "cache.shape_a", "cache.shape_b"),
)
"""The columns that every snapshot has. Any other may come or go with the solver."""

Pickled: TypeAlias = tuple[Scene, int, bytes]
"""What a copy or a pickle of a world holds: its scene, its number of threads, and a snapshot."""


def _columns(simulation: WorldView) -> dict[str, Array]:
    """Return the state field by field, under names, so that a later layout can still read it."""
    w, columns = simulation.state.arrays, dict[str, Array]()
    for field in Arrays.used_as(Use.STATE):
        table = w.held[field.name][cached_rows(w) if field.owner is Owner.CONTACT else slice(None)]
        columns |= {f"{field.name}.{name}": table[name] for name in field.state_fields}
    return columns


def _gather(simulation: WorldView) -> tuple[dict[str, Any], dict[str, Array]]:
    columns = {name: column.copy() for name, column in _columns(simulation).items()}
    header = {
        "solver_revision": SOLVER_REVISION,
        "scene": simulation.digest,
        "outline": simulation.outline,
        "frame": simulation.state.frame,
        "queue": [command.to_document() for command in simulation.queue],
        "contents": simulation.describe(),
        "columns": [[name, column.dtype.str, column.shape] for name, column in columns.items()],
    }
    return header, columns


def _respelt(header: dict[str, Any], spell: Callable[[Any], Any]) -> dict[str, Any]:
    """Return a header with another spelling of the shapes that have been added, or that wait to be."""
    return header | {"queue": list(map(spell, header["queue"])), "contents": spell(header["contents"])}


def take_snapshot(simulation: WorldView, apart: dict[str, str] | None = None) -> bytes:
    """With `apart`, the shapes' packed tables go there, and not into the snapshot."""
    if simulation.failure:
        raise SnapshotError(f"There is no state worth saving. {simulation.failure}")
    header, columns = _gather(simulation)
    tables = {} if apart is None else apart
    header = _respelt(header, lambda document: referenced(document, tables))
    text = json.dumps(header | ({"tables": tables} if tables and apart is None else {})).encode()
    body = text + b"".join(column.tobytes() for column in columns.values())
    return _HEAD.pack(_MAGIC, _VERSION, len(text), zlib.crc32(body)) + body


def parse_snapshot(snapshot: object, apart: Mapping[str, str] | None = None) -> tuple[dict[str, Any], dict[str, Array]]:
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
        if tables := header.pop("tables", apart):
            header = _respelt(header, lambda document: resolved(document, tables))
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        raise SnapshotError("This snapshot is damaged: its header cannot be read.") from None
    return header, columns


def _adapted(simulation: Simulation, header: dict[str, Any], columns: dict[str, Array]) -> dict[str, Array]:
    """Return the columns of this solver. One that the snapshot lacks starts as it would in a new world."""
    own, is_foreign = _columns(simulation), header["solver_revision"] != SOLVER_REVISION

    def is_recast(name: str) -> bool:
        start = int(name.startswith("cache."))  # The number of contacts is the snapshot's to say.
        return (columns[name].dtype, columns[name].shape[start:]) != (own[name].dtype, own[name].shape[start:])

    kept = {name: columns[name] for name in own if name in columns and not (is_foreign and is_recast(name))}
    kept |= {name: columns[name] for name in _ESSENTIAL}
    if len(kept) == len(own):
        return kept
    new = Simulation(simulation.state.scene, 1)
    new.rebuild(header["contents"])
    for name, column in _columns(new).items():
        if name.startswith("cache."):
            column = np.zeros((len(kept["cache.shape_a"]), *column.shape[1:]), column.dtype)
        kept.setdefault(name, column)
    return kept


def _install(simulation: Simulation, header: dict[str, Any], columns: dict[str, Array], trusted: bool) -> None:
    header = header | {"contents": with_present_clips(simulation.state.packed, header["contents"], header["frame"])}
    simulation.rebuild(header["contents"])
    if not trusted:
        require(type(header["frame"]) is int and 0 <= header["frame"] < 1 << 63, "its frame is not a frame number")
        check_controls(simulation.state)
    columns = _adapted(simulation, header, columns)
    if not trusted:
        check_columns(simulation.state.arrays, _columns(simulation), columns)
    w = simulation.state.arrays
    contacts = np.zeros(len(columns["cache.shape_a"]), w.cache.dtype)
    for name, column in columns.items():
        table, _, field = name.partition(".")
        (contacts if table == "cache" else w.held[table])[field] = column
    fill_cache(w, columns["clusters.cached"], contacts)
    w.options[0].failed = 0
    simulation.state.find_animated()
    simulation.queue = [Command(**command) for command in copy.deepcopy(header["queue"])]
    simulation.events, simulation.state.reflex_events = [], []
    simulation.state.frame, simulation.applied, simulation.failure = header["frame"], [], None


def _rehearse(simulation: Simulation) -> None:
    """Carry out the waiting commands, to see that they can be, and that they leave a state fit for the kernels."""
    # Two edits of one slot can be sound and still clash. That is the next step's to report.
    with np.errstate(all="ignore"), contextlib.suppress(DefinitionError, ValidationFailure):
        apply_commands(simulation.state, *simulation.next_commands())
    check_controls(simulation.state)
    check_columns(simulation.state.arrays, _columns(simulation), _columns(simulation))
    check_reactions(simulation.state)


def load_snapshot(
    simulation: Simulation, header: dict[str, Any], columns: dict[str, Array], will_redirect: bool = False
) -> None:
    """Replace the state with a parsed snapshot's, whichever scene it is from, or raise and leave it be.

    With `will_redirect`, the caller has edited the controls, and must bring the reflexes into line with them.
    """
    before, failure, applied = _gather(simulation), simulation.failure, simulation.applied
    try:
        _install(simulation, header, columns, trusted=False)
        if not will_redirect:
            check_reactions(simulation.state)
        if simulation.queue:
            _rehearse(simulation)
            _install(simulation, header, columns, trusted=True)
    except (RigsimError, ValueError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
        _install(simulation, *before, trusted=True)
        simulation.failure, simulation.applied = failure, applied
        cause = f"it lacks or misnames {error}" if type(error) is KeyError else str(error).rstrip(".")
        revision = header.get("solver_revision")
        note = f" It is from solver revision {revision!r}, and this is {SOLVER_REVISION}."
        raise SnapshotError(
            f"This snapshot does not fit this world: {cause}.{note * (revision != SOLVER_REVISION)}"
        ) from None


def restore(simulation: Simulation, snapshot: bytes) -> None:
    """Replace the state, or raise and leave it be."""
    if simulation.observers:
        raise SnapshotError(
            "This world is being recorded, and a recording is one unbroken run. "
            "Close it before `restore`, or restore into a copy of the world."
        )
    header, columns = parse_snapshot(snapshot)
    is_same = header.get("scene") == simulation.digest or header.get("outline") == simulation.outline
    if not is_same and ("outline" in header or not plays_imported(simulation.state.scene)):
        raise SnapshotError("This snapshot was taken from another scene. Restore it into a World made from that one.")
    load_snapshot(simulation, header, columns)
    if not is_same:
        message = "This snapshot is from a release that fitted imported clips in another way. It fits this world, but "
        warnings.warn(message + "whether it was taken from the same scene cannot be checked.", RigsimWarning, 3)


def pack(simulation: Simulation) -> Pickled:
    return simulation.state.scene, simulation.state.threads, take_snapshot(simulation)


def unpack(state: Pickled) -> Simulation:
    """Return a world that goes on as the packed one would, with nothing watching it."""
    scene, threads, snapshot = state
    simulation = Simulation(scene, threads)
    restore(simulation, snapshot)
    return simulation
