"""The records that describe bodies, shapes and contacts, and those that plan a frame."""

from __future__ import annotations

from rigsim.kernels.lanes.records import Field, Record
from rigsim.kernels.lanes.vectors import Quat, Sym3, Vec3

STATIC, KINEMATIC, DYNAMIC = range(3)
SHAPE_TYPES = 5
CAPSULE, BOX, PLANE, HULL, MESH = range(SHAPE_TYPES)
"""The types of shape. A sphere is a capsule of no length, and a height field is a mesh."""
GROUND = 0
"""Shape 0 stands for the ground plane. Body 0 and cluster 0 are the fixed world."""
LOAD, PREPARE, SOLVE, RELAX, STORE, MEASURE, RECORD_APPROACH, RESTITUTION = range(8)
"""The first columns of `kinds`: the address of each phase."""
KIND_COLUMNS = 12
POOL_ROWS, INDEX_ROWS, IS_CONTACT, MEASURES_ITSELF = range(8, KIND_COLUMNS)
"""The rest: a batch's size, and the flags of `Kind`."""


class Constants(Record):
    """The same in every lane. Each worker sets the substep for the attempt that it is making."""

    frame_time = Field(float, "s")
    substep = Field(float, "s")
    substep_rate = Field(float, "1/s")
    is_guarded = Field(float, "", "1 if overloaded bodies are given inertia")
    is_gentle = Field(float, "", "1 if joints close their gaps slowly")
    gap_tolerance = Field(float, "m")
    angle_tolerance = Field(float, "rad")
    depth_tolerance = Field(float, "m")


class SceneParameters(Record):
    """The settings of one of the scenes that share a world. A `World` has only scene 0."""

    gravity = Field(Vec3, "m/s²")
    fall = Field(float, "m", "how far gravity alone moves a body in a frame, at most")
    root_friction = Field(float, "", "of the ground, as in a `Shape`")
    restitution = Field(float)


class BodyState(Record):
    """A body's mass frame. The position is the sum of two floats, so it is as fine far from the origin as near."""

    position = Field(Vec3, "m")
    position_rest = Field(Vec3, "m", "what `position` had to round away")
    rotation = Field(Quat)
    velocity = Field(Vec3, "m/s")
    spin = Field(Vec3, "rad/s")
    force = Field(Vec3, "N", "applied for the next frame")
    torque = Field(Vec3, "N·m")
    inertia_floor = Field(float, "kg·m²", "the least inertia that bears its joints' last loads; 0 unless guarded")
    raised_inertia = Field(float, "kg·m²", "the floor that it had in the last substep, if that acted")


class BodyMass(Record):
    inverse_mass = Field(float, "1/kg", "0 unless dynamic")
    inverse_inertia = Field(Vec3, "1/(kg·m²)", "principal")
    gyration = Field(Vec3, "", "Euler's coefficients: (Iy − Iz) / Ix and so on")
    radius = Field(float, "m", "to the farthest point of any shape")
    half_size = Field(Vec3, "m", "of a box about the centre of mass that holds every shape")
    origin = Field(Vec3, "m", "the authored frame, in the mass frame")
    orientation = Field(Quat)


class BodyPose(Record):
    """A body's authored frame, in the world."""

    position = Field(Vec3)
    rotation = Field(Quat)


class Motion(Record):
    """A body's velocities while its group is being solved."""

    velocity = Field(Vec3)
    spin = Field(Vec3)


class Pose(Record):
    shift = Field(Vec3, "m", "since the frame began")
    rotation = Field(Quat)
    inertia_floor = Field(float, "kg·m²", "the least inertia that bears its joints' loads")


class Inertia(Record):
    inverse_mass = Field(float)
    inverse = Field(Sym3, "1/(kg·m²)", "in world axes")


class Shape(Record):
    """A box, or a capsule along its own X (a sphere has no length), in its body's mass frame.

    For a mesh or hull it is the box round that, along the authored axes.
    """

    centre = Field(Vec3)
    radius = Field(float, "m", "0 for a box")
    axis = Field(Vec3, "", "its X")
    half_length = Field(float)
    half_width = Field(float)
    half_height = Field(float)
    rotation = Field(Quat)
    root_friction = Field(float, "", "the square root, so that a product is the geometric mean")
    restitution = Field(float)
    body = Field(int)
    type = Field(int)
    surface = Field(int, "", "a mesh's or hull's row of `surfaces`")


class Aabb(Record):
    low = Field(Vec3)
    high = Field(Vec3)
    speed = Field(float, "m/s", "of its fastest point")


class Contact(Record):
    """Two shapes that may touch in this frame. Impulses act on A."""

    impulse = Field(float, "N·s", "along the normal, in the last substep")
    friction = Field(Vec3, "N·s")
    second_impulse = Field(float, "N·s", "on the ground, a contact has a point at each end")
    second_friction = Field(Vec3, "N·s")
    total = Field(float, "N·s", "along the normal, over the frame")
    point = Field(Vec3, "m", "with `direction` and `extent`: which part of a box is meant; see each kind")
    direction = Field(Vec3)
    extent = Field(float)
    substep = Field(float, "s", "that the impulses are for; 0 if there are none")
    force_cap = Field(float, "N")
    shape_a = Field(int)
    shape_b = Field(int)
    feature = Field(int, "", "tells apart the contacts of one pair")
    kind = Field(int)
    next = Field(int, "", "the next cached contact of the same shape")
    was_touching = Field(int)


class JointEnds(Record):
    body_a = Field(int)
    body_b = Field(int)
    kind = Field(int, "", "−1 while it has no rows")
    collide = Field(int, "", "whether its two bodies may touch")
    first_more = Field(int, "", "its run of `more_bodies`, if it has over two")
    last_more = Field(int)
    first_row = Field(int, "", "for a joint of the scene, its runs of rows, ends and parameters")
    last_row = Field(int)
    first_end = Field(int)
    last_end = Field(int)
    first_parameter = Field(int)
    last_parameter = Field(int)


class BodyTopology(Record):
    cluster = Field(int)
    first_excluded = Field(int, "", "its run of `excluded`: the bodies that it never collides with")
    last_excluded = Field(int)


class Cluster(Record):
    """A character, or a body on its own: the unit of the broad phase and of sleep. `last_…` is one past the end."""

    motion = Field(int)
    scene_id = Field(int, "", "clusters of different scenes never meet")
    first_body = Field(int)
    last_body = Field(int)
    first_shape = Field(int)
    last_shape = Field(int)
    first_joint = Field(int, "", "its run of `joint_order`")
    last_joint = Field(int)
    has_outer_joints = Field(int, "", "whether one of those holds a body of another cluster")
    first_cached = Field(int, "", "its room in `cache`")
    last_cached = Field(int)
    cached = Field(int, "", "how many contacts it has cached")
    wanted = Field(int, "", "how many it may have to cache")
    still_frames = Field(int)
    asleep = Field(int)
    next_substeps = Field(int, "", "how many it asks for")
    recent_substeps = Field(float, "", "the most that it has needed lately, which fades")
    steady_frames = Field(int, "", "for how long it has asked for very many")
    missed_frames = Field(int, "", "for how long a joint has missed")
    excused = Field(float, "", "the error that is put up with, since refining did not help; otherwise 0")
    yielding = Field(int, "", "which of its contacts give way")
    force_cap = Field(float, "N", "the most that each of those pushes with")
    substeps = Field(int, "", "how many it took in the last frame; 0 if it was not solved")
    interventions = Field(int, "", "what was done to it in the last frame")
    speed = Field(float, "m/s", "of its fastest point")
    margin = Field(float, "m", "how far beyond its bounds it may get in this frame")
    low = Field(Vec3)
    high = Field(Vec3)
    parent = Field(int, "", "in a union-find forest")
    next = Field(int, "", "in its island, then in its group")
    tail = Field(int)
    island_bodies = Field(int)
    island_pace = Field(int)
    active = Field(int)
    can_sleep = Field(int)
    first_pair = Field(int)
    last_pair = Field(int)


CLUSTER_WORDS = slice(Cluster.still_frames.start, Cluster.interventions.start + 1)
"""What a cluster carries from frame to frame, apart from its contacts."""


class Group(Record):
    """Whole islands, few enough to stay in cache for all of a frame's substeps."""

    first_cluster = Field(int)
    last_cluster = Field(int)
    bodies = Field(int)
    pace = Field(int, "", "that its islands ask for as the frame begins")
    has_begun = Field(int)


class Options(Record):
    substeps = Field(int, "", "0 unless the count is fixed")
    max_substeps = Field(int)
    least_substeps = Field(int)
    typical_error = Field(float, "", "what a character's worst joint is steered to, as a share of the tolerance")
    prop_substeps = Field(int, "", "the least for a body on its own, or a joint that is not stiff")
    depth_tolerance = Field(float, "m")
    obstacles = Field(int, "", "how many are listed for this frame")
    has_ground = Field(int)
    has_restitution = Field(int)
    is_planar = Field(int)
    sleep_frames = Field(int, "", "0: never sleep")
    groups = Field(int, "", "planned for this frame; kinematic bodies are in one more, which goes last")
    threads = Field(int, "", "how many those can keep busy")
    failed = Field(int, "", "1 once some body's state is not finite")


class ClusterRows(Record):
    """Where one worker keeps a cluster while solving a group."""

    body_row = Field(int, "", "add a body's number to find its row")
    shape_row = Field(int, "", "of its first shape; −1 until they are placed")
    taken = Field(int)
    low = Field(Vec3, "m", "of the box round its placed shapes' paths through the frame")
    high = Field(Vec3)


class GroupCounts(Record):
    """How much of each scratch array the present group uses."""

    clusters = Field(int)
    own = Field(int, "", "the first of those, which are the group's; the rest are static or kinematic")
    bodies = Field(int)
    shapes = Field(int)
    contacts = Field(int)
    neighbour_contacts = Field(int, "", "the first of those, which are between dynamic clusters")
    left_out = Field(int, "", "a checksum of the contacts for which there was no room")
    pace = Field(int)
    constraints = Field(int)
    batches = Field(int)
    body_batches = Field(int)
    body_row = Field(int, "", "where they start in the pool")
    pool = Field(int)
    indices = Field(int)
    cluster_ahead = Field(int, "", "the cluster of the next group whose records are being prefetched, or −1")
    row_ahead = Field(int, "", "how far that has got")


class PendingConstraint(Record):
    """A constraint that waits for a lane."""

    kind = Field(int)
    record = Field(int)
    body_a = Field(int)
    body_b = Field(int)
    hint = Field(int, "", "constraints with the same hint tend to take the same branches, so they sit together")
    bucket = Field(int)
    owner = Field(int, "", "a joint's cluster; 0 for a contact")
    first_more = Field(int, "", "as in `JointEnds`")
    last_more = Field(int)


class SolverBody(Record):
    """One of the bodies that a group has copied."""

    body = Field(int)
    target = Field(int, "", "where constraints write its motion: its own row, or row 0 if it must not change")
    home = Field(int, "", "where its state goes when the frame ends, or −1 for nowhere")


class WorldShape(Record):
    """A shape in the world as the frame begins."""

    centre = Field(Vec3)
    radius = Field(float)
    axis = Field(Vec3)
    half_length = Field(float)
    velocity = Field(Vec3, "m/s", "of its centre")
    rotational_speed = Field(float, "m/s", "the most that turning adds to that")
    rotation = Field(Quat)
