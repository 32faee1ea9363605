"""The records that describe bodies, shapes and contacts, and those that plan a frame."""

from __future__ import annotations

from rigsim.kernels.lanes.records import Word, Words
from rigsim.kernels.lanes.vectors import Quat, Sym3, Vec3

STATIC, KINEMATIC, DYNAMIC = range(3)
GROUND = 0
"""Shape 0 stands for the ground plane. Body 0 and cluster 0 are the fixed world."""


class Constants(Words):
    """The same in every lane."""

    frame_time = Word(float, "s")
    substep = Word(float, "s")
    substep_rate = Word(float, "1/s")


class Realm(Words):
    """The settings of one of the scenes that share a world. A `World` has only realm 0."""

    gravity = Word(Vec3, "m/s²")
    fall = Word(float, "m", "how far gravity alone moves a body in a frame, at most")
    root_friction = Word(float, "", "of the ground, as in a `Shape`")
    restitution = Word(float)


class BodyState(Words):
    """A body's mass frame. The position is the sum of two floats, so it is as fine far from the origin as near."""

    position = Word(Vec3, "m")
    position_rest = Word(Vec3, "m", "what `position` had to round away")
    rotation = Word(Quat)
    velocity = Word(Vec3, "m/s")
    spin = Word(Vec3, "rad/s")
    force = Word(Vec3, "N", "applied for the next frame")
    torque = Word(Vec3, "N·m")


class BodyMass(Words):
    inverse_mass = Word(float, "1/kg", "0 unless dynamic")
    inverse_inertia = Word(Vec3, "1/(kg·m²)", "principal")
    gyration = Word(Vec3, "", "Euler's coefficients: (Iy − Iz) / Ix and so on")
    radius = Word(float, "m", "to the farthest point of any shape")
    half_size = Word(Vec3, "m", "of a box about the centre of mass that holds every shape")
    origin = Word(Vec3, "m", "the authored frame, in the mass frame")
    orientation = Word(Quat)


class BodyPose(Words):
    """A body's authored frame, in the world."""

    position = Word(Vec3)
    rotation = Word(Quat)


class Motion(Words):
    """A body's velocities while its group is being solved."""

    velocity = Word(Vec3)
    spin = Word(Vec3)


class Pose(Words):
    shift = Word(Vec3, "m", "since the frame began")
    rotation = Word(Quat)
    strain = Word(float, "kg·m²", "the least inertia that bears its joints' loads: see joints/strain.py")


class Inertia(Words):
    inverse_mass = Word(float)
    inverse = Word(Sym3, "1/(kg·m²)", "in world axes")


class Shape(Words):
    """A box, or a capsule along its own X (a sphere has no length), in its body's mass frame."""

    centre = Word(Vec3)
    radius = Word(float, "m", "0 for a box")
    axis = Word(Vec3, "", "its X")
    half_length = Word(float)
    half_width = Word(float)
    half_height = Word(float)
    rotation = Word(Quat)
    root_friction = Word(float, "", "the square root, so that a product is the geometric mean")
    restitution = Word(float)
    body = Word(int)
    is_box = Word(int)


class Bounds(Words):
    low = Word(Vec3)
    high = Word(Vec3)
    speed = Word(float, "m/s", "of its fastest point")


class Contact(Words):
    """Two shapes that may touch in this frame. Impulses act on A."""

    impulse = Word(float, "N·s", "along the normal, in the last substep")
    friction = Word(Vec3, "N·s")
    second_impulse = Word(float, "N·s", "on the ground, a contact has a point at each end")
    second_friction = Word(Vec3, "N·s")
    total = Word(float, "N·s", "along the normal, over the frame")
    point = Word(Vec3, "m", "with `direction` and `extent`: which part of a box is meant; see each kind")
    direction = Word(Vec3)
    extent = Word(float)
    shape_a = Word(int)
    shape_b = Word(int)
    feature = Word(int, "", "tells apart the contacts of one pair")
    kind = Word(int)
    next = Word(int, "", "the next remembered contact of the same shape")
    was_touching = Word(int)


class JointEnds(Words):
    body_a = Word(int)
    body_b = Word(int)
    kind = Word(int, "", "−1 while it has no rows")
    collide = Word(int, "", "whether its two bodies may touch")
    first_more = Word(int, "", "its run of `more_bodies`, if it has over two")
    last_more = Word(int)
    first_row = Word(int, "", "for a joint of the scene, its runs of rows, ends and parameters")
    last_row = Word(int)
    first_end = Word(int)
    last_end = Word(int)
    first_parameter = Word(int)
    last_parameter = Word(int)


class BodyLinks(Words):
    cluster = Word(int)
    first_excluded = Word(int, "", "its run of `excluded`: the bodies that it never collides with")
    last_excluded = Word(int)


class Cluster(Words):
    """A character, or a body on its own: the unit of the broad phase and of sleep. `last_…` is one past the end."""

    motion = Word(int)
    realm = Word(int, "", "clusters of different realms never meet")
    first_body = Word(int)
    last_body = Word(int)
    first_shape = Word(int)
    last_shape = Word(int)
    first_joint = Word(int, "", "its run of `joint_order`")
    last_joint = Word(int)
    first_cached = Word(int, "", "its room in `cache`")
    last_cached = Word(int)
    cached = Word(int, "", "how many contacts it remembers")
    wanted = Word(int, "", "how many it may have to remember")
    still_frames = Word(int)
    asleep = Word(int)
    speed = Word(float, "m/s", "of its fastest point")
    risk = Word(float, "m/s", "of the fastest point that could hit it")
    reach = Word(float, "m", "how far beyond its bounds it may get in this frame")
    low = Word(Vec3)
    high = Word(Vec3)
    parent = Word(int, "", "in a union-find forest")
    next = Word(int, "", "in its island, then in its group")
    tail = Word(int)
    island_bodies = Word(int)
    active = Word(int)
    restful = Word(int)
    first_pair = Word(int)
    last_pair = Word(int)


class Group(Words):
    """Whole islands, few enough to stay in cache for all of a frame's substeps."""

    first_cluster = Word(int)
    done = Word(int)


class Options(Words):
    substeps = Word(int)
    has_ground = Word(int)
    has_bounce = Word(int)
    is_planar = Word(int)
    sleep_frames = Word(int, "", "0: never sleep")
    groups = Word(int, "", "planned for this frame; kinematic bodies are in one more, which goes last")
    failed = Word(int, "", "1 once some body's state is not finite")


class Seat(Words):
    """Where one worker keeps a cluster while solving a group."""

    body = Word(int)
    placed = Word(int)
    taken = Word(int)


class Tally(Words):
    """How much of each scratch array the present group uses."""

    seated = Word(int, "", "clusters")
    own = Word(int, "", "the first of those, which are the group's; the rest are scenery")
    bodies = Word(int)
    shapes = Word(int)
    contacts = Word(int)
    items = Word(int)
    batches = Word(int)
    body_batches = Word(int)
    body_row = Word(int, "", "where they start in the pool")
    pool = Word(int)
    links = Word(int)
    ahead = Word(int, "", "how many of the next group's records are still to be prefetched")
    joint_ahead = Word(int, "", "where they start")
    body_ahead = Word(int)
    shape_ahead = Word(int)


class Item(Words):
    """A constraint that waits for a lane."""

    kind = Word(int)
    record = Word(int)
    body_a = Word(int)
    body_b = Word(int)
    hint = Word(int, "", "items with the same hint tend to take the same branches, so they sit together")
    bucket = Word(int)
    owner = Word(int, "", "a joint's cluster; 0 for a contact")
    first_more = Word(int, "", "as in `JointEnds`")
    last_more = Word(int)


class Member(Words):
    """One of the bodies that a group has copied."""

    body = Word(int)
    target = Word(int, "", "where constraints write its motion: its own row, or row 0 if it must not change")
    home = Word(int, "", "where its state goes when the frame ends, or −1 for nowhere")


class Placed(Words):
    """A shape in the world as the frame begins."""

    centre = Word(Vec3)
    radius = Word(float)
    axis = Word(Vec3)
    half_length = Word(float)
    velocity = Word(Vec3, "m/s", "of its centre")
    swirl = Word(float, "m/s", "the most that turning adds to that")
    rotation = Word(Quat)
