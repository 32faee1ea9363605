"""Every array that a kernel can reach, behind the one pointer that is passed to it."""

from __future__ import annotations

from typing import Any, ClassVar, NamedTuple

import numpy as np

from rigsim.kernels.data import animation, assist, control, geometry, joints, reflexes, rows, tables
from rigsim.kernels.data.array_field import ArrayField, Owner, Use
from rigsim.kernels.data.probes import CHARACTER_GAUGE, GAUGE, PROBE, SAMPLE, JointMiss, Pull
from rigsim.kernels.data.reflex_tuning import TUNING
from rigsim.kernels.lanes.core import WIDTH
from rigsim.maths.arrays import Array

_CACHED_FIELDS = tuple(name for name in tables.Contact.fields if name not in ("next", "force_cap"))
_CLUSTER_STATE = ("cached", *tables.Cluster.names[tables.CLUSTER_WORDS])


class _Room(NamedTuple):
    records: Array
    bytes: Array


class Arrays:
    """One worker's view of a world. Compiled code finds each array's address and length in `directory`."""

    fields: ClassVar[dict[str, ArrayField]] = {}

    # A group writes only its own rows of the state.
    bodies = ArrayField(tables.BodyState.dtype, Owner.BODY, Use.STATE)
    joint_states = ArrayField(joints.JointState.dtype, Owner.JOINT, Use.STATE)
    drive_targets = ArrayField(joints.DriveTarget.dtype, Owner.JOINT, Use.STATE)
    workspaces = ArrayField(joints.Workspace.dtype, Owner.JOINT, Use.STATE)
    clocks = ArrayField(animation.CLOCK, Owner.CHARACTER, Use.STATE)
    joint_aims = ArrayField(animation.JointAim.dtype, Owner.JOINT, Use.STATE)
    root_aims = ArrayField(animation.RootAim.dtype, Owner.CHARACTER, Use.STATE)
    row_states = ArrayField(rows.RowState.dtype, Owner.ROW, Use.STATE)
    end_states = ArrayField(rows.EndState.dtype, Owner.END, Use.STATE)
    cache = ArrayField(tables.Contact.dtype, Owner.CONTACT, Use.STATE, only=_CACHED_FIELDS)
    clusters = ArrayField(tables.Cluster.dtype, Owner.CLUSTER, Use.STATE, only=_CLUSTER_STATE)
    reactions = ArrayField(reflexes.REACTION, Owner.CHARACTER, Use.STATE)
    reflex_targets = ArrayField(joints.DriveTarget.dtype, Owner.JOINT, Use.STATE)
    helps = ArrayField(assist.Help.dtype, Owner.CHARACTER, Use.STATE)

    masses = ArrayField(tables.BodyMass.dtype, Owner.BODY, Use.SETTINGS)
    joint_ends = ArrayField(tables.JointEnds.dtype, Owner.JOINT, Use.SETTINGS)
    joint_settings = ArrayField(joints.JointSettings.dtype, Owner.JOINT, Use.SETTINGS)
    row_settings = ArrayField(rows.RowSettings.dtype, Owner.ROW, Use.SETTINGS)
    end_settings = ArrayField(rows.EndSettings.dtype, Owner.END, Use.SETTINGS)
    row_parameters = ArrayField(np.float32, Owner.PARAMETER, Use.SETTINGS, WIDTH)
    playbacks = ArrayField(animation.PLAYBACK, Owner.CHARACTER, Use.SETTINGS)
    figures = ArrayField(reflexes.FIGURE, Owner.CHARACTER, Use.SETTINGS)
    tunings = ArrayField(TUNING, Owner.CHARACTER, Use.SETTINGS)
    body_figures = ArrayField(reflexes.BODY_FIGURE, Owner.BODY, Use.SETTINGS)
    joint_figures = ArrayField(reflexes.JOINT_FIGURE, Owner.JOINT, Use.SETTINGS)

    options = ArrayField(tables.Options.dtype, Owner.WORLD, Use.FIXED)
    scene_parameters = ArrayField(tables.SceneParameters.dtype, Owner.WORLD, Use.FIXED)
    frame_seconds = ArrayField(np.float64, Owner.WORLD, Use.FIXED)
    frame_rate = ArrayField(np.float64, Owner.WORLD, Use.FIXED)
    body_topology = ArrayField(tables.BodyTopology.dtype, Owner.BODY, Use.FIXED)
    serials = ArrayField(np.int64, Owner.BODY, Use.FIXED)
    self_collision_mask = ArrayField(np.int64, Owner.BODY, Use.FIXED)
    excluded = ArrayField(np.int32, Owner.WORLD, Use.FIXED)
    shapes = ArrayField(tables.Shape.dtype, Owner.SHAPE, Use.FIXED)
    joint_order = ArrayField(np.int32, Owner.WORLD, Use.FIXED)
    more_bodies = ArrayField(np.int32, Owner.WORLD, Use.FIXED)
    keys = ArrayField(animation.KEY, Owner.WORLD, Use.FIXED)
    tracks = ArrayField(animation.Track.dtype, Owner.WORLD, Use.FIXED)
    bumpers = ArrayField(animation.BUMPER, Owner.WORLD, Use.FIXED)
    path_test = ArrayField(np.int64, Owner.WORLD, Use.FIXED)
    blank_contact = ArrayField(tables.Contact.dtype, Owner.WORLD, Use.FIXED)
    blank_errors = ArrayField(control.Errors.dtype, Owner.WORLD, Use.FIXED)
    kinds = ArrayField(np.int64, Owner.WORLD, Use.FIXED, tables.KIND_COLUMNS)
    pair_functions = ArrayField(np.int64, Owner.WORLD, Use.FIXED, tables.SHAPE_TYPES)

    # Only in a world that has a mesh or a hull. Worlds with the same ones share these.
    surfaces = ArrayField(geometry.SURFACE, Owner.WORLD, Use.FIXED)
    vertices = ArrayField(np.float64, Owner.WORLD, Use.FIXED, 3)
    triangles = ArrayField(np.int32, Owner.WORLD, Use.FIXED, 3)
    tree_bounds = ArrayField(np.float32, Owner.WORLD, Use.FIXED, WIDTH)
    tree_links = ArrayField(np.int32, Owner.WORLD, Use.FIXED)
    tree_leaves = ArrayField(np.int32, Owner.WORLD, Use.FIXED)
    hull_planes = ArrayField(np.float64, Owner.WORLD, Use.FIXED, 4)
    hull_edges = ArrayField(np.int32, Owner.WORLD, Use.FIXED, 4)
    folds = ArrayField(np.float32, Owner.WORLD, Use.SCRATCH, 6)

    # What reflexes ask of one frame. In a world with none, `drives` is `drive_targets` itself.
    drives = ArrayField(joints.DriveTarget.dtype, Owner.JOINT, Use.SCRATCH)
    springs = ArrayField(assist.Springs.dtype, Owner.CLUSTER, Use.SCRATCH)
    senses = ArrayField(reflexes.SENSES, Owner.WORKER, Use.SCRATCH)
    touches = ArrayField(reflexes.TOUCH, Owner.CHARACTER, Use.SCRATCH)
    members = ArrayField(reflexes.MEMBER, Owner.BODY, Use.FIXED)
    behaviours = ArrayField(np.int64, Owner.WORLD, Use.FIXED)

    # The plan of one frame, and answers to questions.
    body_bounds = ArrayField(tables.Aabb.dtype, Owner.BODY, Use.SCRATCH)
    sweep = ArrayField(np.int64, Owner.WORLD, Use.SCRATCH)
    sweep_bounds = ArrayField(np.float32, Owner.WORLD, Use.SCRATCH, WIDTH)
    swept_pairs = ArrayField(np.int64, Owner.WORLD, Use.SCRATCH)
    pairs = ArrayField(np.int64, Owner.WORLD, Use.SCRATCH)
    groups = ArrayField(tables.Group.dtype, Owner.WORLD, Use.SCRATCH)
    group_order = ArrayField(np.int64, Owner.WORLD, Use.SCRATCH)
    open_groups = ArrayField(np.int32, Owner.WORLD, Use.SCRATCH)
    obstacles = ArrayField(np.int32, Owner.WORLD, Use.SCRATCH)
    attempts = ArrayField(control.Attempt.dtype, Owner.CLUSTER, Use.SCRATCH)
    errors = ArrayField(control.Errors.dtype, Owner.CLUSTER, Use.SCRATCH)
    joint_errors = ArrayField(control.JointError.dtype, Owner.JOINT, Use.SCRATCH)
    authored = ArrayField(tables.BodyPose.dtype, Owner.BODY, Use.SCRATCH)
    touching = ArrayField(np.int64, Owner.WORLD, Use.SCRATCH)
    touching_totals = ArrayField(np.float32, Owner.WORLD, Use.SCRATCH)
    joint_reports = ArrayField(joints.JointReport.dtype, Owner.JOINT, Use.SCRATCH)
    pulls = ArrayField(Pull.dtype, Owner.JOINT, Use.SCRATCH)
    rays = ArrayField(geometry.RAY, Owner.WORLD, Use.SCRATCH)
    is_leaving = ArrayField(np.uint8, Owner.WORLD, Use.SCRATCH)
    shape_numbers = ArrayField(np.int64, Owner.WORLD, Use.SCRATCH)
    is_ignored = ArrayField(np.uint8, Owner.BODY, Use.SCRATCH)
    shape_boxes = ArrayField(np.float32, Owner.WORLD, Use.SCRATCH, WIDTH)
    scenery = ArrayField(geometry.SCENERY_NODE, Owner.WORLD, Use.SCRATCH)
    moving_scenery = ArrayField(np.int64, Owner.WORLD, Use.FIXED)
    scenery_trees = ArrayField(geometry.SCENERY_TREE, Owner.WORLD, Use.FIXED)

    # Only in a world that is being measured.
    probes = ArrayField(PROBE, Owner.WORLD, Use.SCRATCH)
    probed = ArrayField(np.int64, Owner.WORLD, Use.SCRATCH)
    extremes = ArrayField(SAMPLE, Owner.WORLD, Use.SCRATCH)
    samples = ArrayField(SAMPLE, Owner.WORLD, Use.SCRATCH)
    gauges = ArrayField(GAUGE, Owner.BODY, Use.SCRATCH)
    character_gauges = ArrayField(CHARACTER_GAUGE, Owner.CHARACTER, Use.SCRATCH)
    joint_misses = ArrayField(JointMiss.dtype, Owner.JOINT, Use.SCRATCH)
    broken_at = ArrayField(np.int64, Owner.JOINT, Use.SCRATCH)

    # One group at a time.
    constants = ArrayField(np.float32, Owner.WORKER, Use.SCRATCH, WIDTH)
    counts = ArrayField(tables.GroupCounts.dtype, Owner.WORKER, Use.SCRATCH)
    nowhere = ArrayField(joints.Workspace.dtype, Owner.WORKER, Use.SCRATCH)
    cluster_rows = ArrayField(tables.ClusterRows.dtype, Owner.WORKER, Use.SCRATCH)
    group_clusters = ArrayField(np.int32, Owner.WORKER, Use.SCRATCH)
    solver_bodies = ArrayField(tables.SolverBody.dtype, Owner.WORKER, Use.SCRATCH)
    motions = ArrayField(tables.Motion.dtype, Owner.WORKER, Use.SCRATCH)
    poses = ArrayField(tables.Pose.dtype, Owner.WORKER, Use.SCRATCH)
    inertias = ArrayField(tables.Inertia.dtype, Owner.WORKER, Use.SCRATCH)
    travels = ArrayField(control.BodyTravel.dtype, Owner.WORKER, Use.SCRATCH)
    world_shapes = ArrayField(tables.WorldShape.dtype, Owner.WORKER, Use.SCRATCH)
    shape_bounds = ArrayField(np.float32, Owner.WORKER, Use.SCRATCH, WIDTH)
    first_cached = ArrayField(np.int32, Owner.WORKER, Use.SCRATCH)
    pending_pairs = ArrayField(np.int32, Owner.WORKER, Use.SCRATCH, WIDTH)
    speculative_distance = ArrayField(np.float64, Owner.WORKER, Use.SCRATCH)
    polygon = ArrayField(np.float64, Owner.WORKER, Use.SCRATCH, 4)
    contacts = ArrayField(tables.Contact.dtype, Owner.WORKER, Use.SCRATCH)
    contact_errors = ArrayField(control.ContactError.dtype, Owner.WORKER, Use.SCRATCH)
    constraints = ArrayField(tables.PendingConstraint.dtype, Owner.WORKER, Use.SCRATCH)
    colours = ArrayField(np.int64, Owner.WORKER, Use.SCRATCH, 5)
    buckets = ArrayField(np.int32, Owner.WORKER, Use.SCRATCH, 4)
    batches = ArrayField(np.int32, Owner.WORKER, Use.SCRATCH, 4)
    indices = ArrayField(np.int32, Owner.WORKER, Use.SCRATCH, WIDTH)
    pool = ArrayField(np.float32, Owner.WORKER, Use.SCRATCH, WIDTH)

    # One pair of shapes at a time, of which one is a mesh or a hull; and the contacts that such pairs make.
    tree_stack = ArrayField(np.int32, Owner.WORKER, Use.SCRATCH)
    stack_entries = ArrayField(np.float32, Owner.WORKER, Use.SCRATCH)
    child_entries = ArrayField(np.float32, Owner.WORKER, Use.SCRATCH, WIDTH)
    found = ArrayField(np.int64, Owner.WORKER, Use.SCRATCH)
    vicinity = ArrayField(geometry.VICINITY, Owner.WORKER, Use.SCRATCH)
    nearby = ArrayField(np.int64, Owner.WORKER, Use.SCRATCH)
    prisms = ArrayField(np.float32, Owner.WORKER, Use.SCRATCH, WIDTH)
    pairing = ArrayField(geometry.PAIRING, Owner.WORKER, Use.SCRATCH)
    neighbours = ArrayField(geometry.NEIGHBOUR, Owner.WORKER, Use.SCRATCH)
    facets = ArrayField(geometry.FACET, Owner.WORKER, Use.SCRATCH)
    creases = ArrayField(geometry.CREASE, Owner.WORKER, Use.SCRATCH)
    patches = ArrayField(geometry.PATCH, Owner.WORKER, Use.SCRATCH)
    supports = ArrayField(geometry.SUPPORT, Owner.WORKER, Use.SCRATCH)
    corners = ArrayField(np.float64, Owner.WORKER, Use.SCRATCH, 3)
    planes = ArrayField(np.float64, Owner.WORKER, Use.SCRATCH, 4)
    walls = ArrayField(np.float64, Owner.WORKER, Use.SCRATCH, 4)
    near_edges = ArrayField(np.int64, Owner.WORKER, Use.SCRATCH)
    face_contacts = ArrayField(geometry.FaceContact.dtype, Owner.WORKER, Use.SCRATCH)
    edge_contacts = ArrayField(geometry.EdgeContact.dtype, Owner.WORKER, Use.SCRATCH)
    point_contacts = ArrayField(geometry.PointContact.dtype, Owner.WORKER, Use.SCRATCH)

    # Only in a crew of threads, which has no world.
    job = ArrayField(np.int64, Owner.WORLD, Use.SCRATCH)
    mailboxes = ArrayField(np.int64, Owner.WORLD, Use.SCRATCH)
    claims = ArrayField(np.int64, Owner.WORLD, Use.SCRATCH)

    def __init__(self) -> None:
        self.held: dict[str, Array] = {}
        self._rooms: dict[str, _Room] = {}
        self.followers: list[Arrays] = []
        """Other threads' views. Each has every array that is set here, except a worker's own."""
        self.more_kinds: list[Any] = []
        """The kinds of constraint that follow the built-in ones in `kinds`."""
        self.directory = np.zeros((len(self.fields), 2), np.int64)
        self.address = self.directory.ctypes.data

    def lead(self, followers: list[Arrays]) -> None:
        self.followers = followers
        for name, array in self.held.items() if followers else ():
            setattr(self, name, array)

    @classmethod
    def used_as(cls, *uses: Use) -> list[ArrayField]:
        return [field for field in cls.fields.values() if field.use in uses]

    def allocate(self, **lengths: int) -> None:
        """Give each named array that many rows of zeros."""
        for name, count in lengths.items():
            setattr(self, name, self.fields[name].zeros(count))

    def resize(self, name: str, rows: int, same: int, moved: Array) -> None:
        """Keep an array's first rows, put some later ones after them, and fill up to a length with zeros.

        It keeps room to spare, so that it seldom moves.
        """
        old, room = self.held[name], self._rooms.get(name)
        if room is None or room.records.base is not old.base or rows > len(room.records):
            records = self.fields[name].zeros(max(rows + rows // 4, len(old)))
            room = self._rooms[name] = _Room(records, records.view(np.uint8).reshape(len(records), -1))
            records[: len(old)].view(np.uint8)[:] = old.view(np.uint8)
        if len(moved):
            room.bytes[same : same + len(moved)] = room.bytes[moved]
        room.bytes[same + len(moved) : rows] = 0
        if rows != len(old) or room.records.base is not old.base:
            setattr(self, name, room.records[:rows])
