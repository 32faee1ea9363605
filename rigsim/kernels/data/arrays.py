"""Every array that a kernel can reach, behind the one pointer that is passed to it."""

from __future__ import annotations

import ctypes
from typing import Any, ClassVar, Self, overload

import numpy as np

from rigsim.kernels.data import animation as animation
from rigsim.kernels.data import joints, tables
from rigsim.kernels.data import rows as link_words
from rigsim.kernels.data.probes import GAUGE, PROBE, SAMPLE, JointMiss
from rigsim.kernels.lanes.core import WIDTH, Array

CACHE_LINE = 64


class Slot:
    """One array of `Arrays`: its element type, and its row length if it has two dimensions."""

    name: str
    index: int

    def __init__(self, dtype: Any, columns: int = 0) -> None:
        self.dtype, self.columns = np.dtype(dtype), columns

    def __set_name__(self, owner: type[Arrays], name: str) -> None:
        self.name, self.index = name, len(owner.slots)
        owner.slots[name] = self

    @overload
    def __get__(self, arrays: None, owner: type) -> Self: ...
    @overload
    def __get__(self, arrays: Arrays, owner: type) -> Array: ...
    def __get__(self, arrays: Arrays | None, owner: type) -> Any:
        return self if arrays is None else arrays.held[self.name]

    def __set__(self, arrays: Arrays, value: Array) -> None:
        if value.dtype != self.dtype or value.shape[1:] != self.row_shape or not value.flags.c_contiguous:
            raise TypeError(f"{self.name} cannot hold an array of {value.dtype} shaped {value.shape}")
        arrays.held[self.name] = value
        arrays.directory[self.index] = value.ctypes.data, len(value)

    @property
    def row_shape(self) -> tuple[int, ...]:
        return (self.columns,) if self.columns else ()

    def zeros(self, rows: int) -> Array:
        """Return a new array for this slot that starts on a cache line."""
        size = rows * self.dtype.itemsize * max(self.columns, 1)
        raw = np.zeros(size + CACHE_LINE, np.uint8)
        skip = -raw.ctypes.data % CACHE_LINE
        return raw[skip : skip + size].view(self.dtype).reshape(rows, *self.row_shape)


class Arrays:
    """One worker's view of a world. Compiled code finds each array's address and length in `directory`."""

    slots: ClassVar[dict[str, Slot]] = {}

    # Shared: set when the world is packed.
    constants = Slot(np.float32, WIDTH)
    options = Slot(tables.Options.dtype)
    realms = Slot(tables.Realm.dtype)
    masses = Slot(tables.BodyMass.dtype)
    body_links = Slot(tables.BodyLinks.dtype)
    serials = Slot(np.int64)
    excluded = Slot(np.int32)
    barred = Slot(np.int64)
    shapes = Slot(tables.Shape.dtype)
    joint_ends = Slot(tables.JointEnds.dtype)
    joint_order = Slot(np.int32)
    joint_settings = Slot(joints.JointSettings.dtype)
    more_bodies = Slot(np.int32)
    link_parameters = Slot(np.float32, WIDTH)
    row_settings = Slot(link_words.RowSettings.dtype)
    end_settings = Slot(link_words.EndSettings.dtype)
    keys = Slot(animation.KEY)
    tracks = Slot(animation.Track.dtype)
    playbacks = Slot(animation.PLAYBACK)
    frame_seconds = Slot(np.float64)
    blank_contact = Slot(tables.Contact.dtype)
    kinds = Slot(np.int64, 9)
    stages = Slot(np.int64)

    # Shared: the state. A group writes only its own rows.
    bodies = Slot(tables.BodyState.dtype)
    clusters = Slot(tables.Cluster.dtype)
    joint_states = Slot(joints.JointState.dtype)
    drive_targets = Slot(joints.DriveTarget.dtype)
    workspaces = Slot(joints.Workspace.dtype)
    row_states = Slot(link_words.RowState.dtype)
    end_states = Slot(link_words.EndState.dtype)
    clocks = Slot(animation.CLOCK)
    joint_aims = Slot(animation.JointAim.dtype)
    root_aims = Slot(animation.RootAim.dtype)
    cache = Slot(tables.Contact.dtype)

    # Shared: the plan of one frame, and answers to questions.
    body_bounds = Slot(tables.Bounds.dtype)
    sweep = Slot(np.int64)
    pairs = Slot(np.int64)
    groups = Slot(tables.Group.dtype)
    authored = Slot(tables.BodyPose.dtype)
    touching = Slot(np.int64)
    touching_totals = Slot(np.float32)
    joint_reports = Slot(joints.JointReport.dtype)

    # Only in a world that is being measured.
    probes = Slot(PROBE)
    probed = Slot(np.int64)
    extremes = Slot(SAMPLE)
    samples = Slot(SAMPLE)
    gauges = Slot(GAUGE)
    joint_misses = Slot(JointMiss.dtype)
    broken_at = Slot(np.int64)

    # Each worker's own: one group at a time.
    tally = Slot(tables.Tally.dtype)
    nowhere = Slot(joints.Workspace.dtype)
    seats = Slot(tables.Seat.dtype)
    seated = Slot(np.int32)
    members = Slot(tables.Member.dtype)
    motions = Slot(tables.Motion.dtype)
    poses = Slot(tables.Pose.dtype)
    inertias = Slot(tables.Inertia.dtype)
    placed = Slot(tables.Placed.dtype)
    shape_bounds = Slot(np.float32, WIDTH)
    first_cached = Slot(np.int32)
    pending = Slot(np.int32, WIDTH)
    allowance = Slot(np.float64)
    polygon = Slot(np.float64, 4)
    contacts = Slot(tables.Contact.dtype)
    items = Slot(tables.Item.dtype)
    colours = Slot(np.int64, 2)
    buckets = Slot(np.int32, 4)
    batches = Slot(np.int32, 4)
    links = Slot(np.int32, WIDTH)
    pool = Slot(np.float32, WIDTH)

    def __init__(self) -> None:
        self.held: dict[str, Array] = {}
        self.more_kinds: list[Any] = []
        """The kinds of constraint that follow the built-in ones in `kinds`."""
        self.directory = np.zeros((len(self.slots), 2), np.int64)
        self.address = self.directory.ctypes.data
        self.outcome = (ctypes.c_int64 * 2)()
        """Where a compiled kernel leaves its result, and any exception."""

    def allocate(self, **rows: int) -> None:
        """Give each named slot that many rows of zeros."""
        for name, count in rows.items():
            setattr(self, name, self.slots[name].zeros(count))
