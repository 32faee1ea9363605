"""The records by which characters react.

A body's *attitude* is its rotation from the rest pose. So an offset in rig space, turned by it, is in the world.
"""

from __future__ import annotations

from rigsim.kernels.data.animation import records

BALANCE, BRACE, GET_UP, ASSISTED, TREADS, RISES = (1 << bit for bit in range(6))
"""What a character has: three reflexes; an assisted root; feet that look for the floor under a root that follows; and
a get-up that is under way."""

ACTIVITIES = ("animated", "balancing", "stepping", "staggering", "falling", "lying", "getting_up")
ANIMATED, BALANCING, STEPPING, STAGGERING, FALLING, LYING, GETTING_UP = range(len(ACTIVITIES))

IDLE, CARRIED, STANDING, DOWN, RISING = range(5)
"""The phases of a reaction: none, or only watching for a fall; along the clip; balance; a fall; getting up."""
FROM_STUMBLE, FROM_FALL = 1, 2
"""What it recovers from."""
ASSIST_KIND = IDLE
"""`behaviours` has the address of each phase's kernel. Its first entry is the number of the assist's kind."""

EVENTS = ("hit", "step", "fall", "get_up", "stand")
HIT, STEPPED, FELL, BEGAN_TO_RISE, STOOD = (1 << bit for bit in range(len(EVENTS)))

OTHER, SPINE, LEG = range(3)
"""The parts of a figure. In any rig, a leg is whatever joins a foot to the root."""
HIP, KNEE, ANKLE = range(3)
SHOULDER, ELBOW = range(2)

_VECTOR, _ROTATION, _VECTORS = "3f8", "4f8", "(2,3)f8"

FIGURE = records(
    has="i4",
    is_limp="i4",  # in ragdoll mode
    is_led="i4",  # whether its root follows or is assisted, when it is upright
    is_planted="i4",  # whether it goes on balancing, though with no steps, because it has got up
    has_own_clips="i4",  # to get up by
    has_legs="i4",  # those of a humanoid
    has_arms="i4",
    spine_joints="i4",
    balls="2i4",  # the joints of the toes, or −1
    legs="(2,3)i4",  # joints, left and right
    arms="(2,2)i4",
    chest="i4",  # the body that the arms hang from
    first_pose="i4",  # the first track of the clip `brace`
    get_ups="(4,3)i4",  # from front and back, then mirrored: the first key, one after the last, and the first track
    mass="f8",
    hip_height="f8",  # in the rest pose; without legs, the root's
    height="f8",  # of the whole; for a creature, in the humanoid's proportion to that
    half_stance="f8",  # from the middle to a hip
    max_force="f8",
    max_torque="f8",
    soles="(2,4)f8",  # from each ankle: the heel's X, the toe's X, half its width, and how far down it is
)
"""What a character's reflexes know of it."""

BODY_FIGURE = records(mass="f8", to_attitude=_ROTATION, foot="i4", owner="i4")
"""`foot` is 1 on the left, 2 on the right, and otherwise 0.

`owner` is the character's number plus one, or 0 for a body whose contacts nobody feels."""

MEMBER = records(mass="f8", part="i4", next="i4")
"""A body that goes with a character. `part` is itself, or for a prop what it is welded to; and 0 for any other body.

`next` chains them from the root, and ends with 0.
"""

TOUCH = records(feet="2f8", on_floor="f8", borne="f8", elsewhere="f8", support=_VECTOR, has_drives="i4")
"""The impulses of one character's contacts. `support` sums those that bear it times the velocity of what they touch.

`has_drives` says that it sleeps, and its rows of `drives` need no writing.
"""

JOINT_FIGURE = records(
    into=_ROTATION,  # from rig space to B's angular frame
    out_of=_ROTATION,  # from A's angular frame to rig space
    anchor_a=_VECTOR,  # from A's centre of mass, in rig space
    anchor_b=_VECTOR,
    bone=_VECTOR,  # in a limb, from this joint to the next
    stiffness="f8",  # of the rig's own drive
    strength="f8",  # in normal mode
    child="i4",
    parent="i4",
    part="i4",
)

REACTION = records(
    phase="i4",
    activity="i4",
    events="i4",  # of the last frame
    is_engaged="i4",  # whether `reflex_targets` stand in for `drive_targets`
    is_settled="i4",  # whether it may sleep
    is_down="i4",  # from a fall until it begins to get up
    recovering="i4",  # until it is steady; otherwise 0
    was_limp="i4",
    is_asked="i4",  # to get up
    clock="f8",  # seconds in this phase
    fade="f8",  # how long the targets take to go over to this phase's
    quiet="f8",  # for how long it has been in balance, or has lain still
    # What it felt in the last frame
    has_felt="i4",
    momentum=_VECTOR,
    pressure="f8",  # the impulse of contacts on anything but its feet
    hit="f8",
    last_hit="f8",  # the whole of the one that this frame began with
    is_touching="2i4",  # each foot
    is_grounded="i4",  # whether either touches something that is not dynamic
    support_velocity=_VECTOR,
    is_raised="i4",  # whether it stands on something that is no floor, such as a crate
    raised_level="f8",
    shock="f8",  # N·s: the hits of the last moment, which fade fast
    daze="f8",
    # Balance
    swing="i4",  # the foot in the air, plus one
    stepped="i4",  # the side of the last step
    is_tidying="i4",
    tidy_steps="i4",  # how many more it may take to bring its feet together
    step_clock="f8",
    step_time="f8",
    lifted_from=_VECTOR,
    alertness="f8",
    dithering="f8",  # for how long the capture point has been beyond the true soles
    hip_height="f8",  # that it aims at
    # Along a clip
    is_treading="i4",  # whether the next six are from the last frame
    footfalls=_VECTORS,  # where the clip had each ankle, from the root
    swinging="2f8",
    holds=_VECTORS,  # how far each planted foot is held back from sliding with the clip
    floors="2f8",  # under each foot
    slopes=_VECTORS,
    bends="(6,3)f8",  # what was added to the legs' targets
    striding="f8",  # 1 while a foot swings, and fading after
    veer="f8",  # the angle by which it has yet to turn back, after getting up
    # Down, and getting up
    way=_VECTOR,
    landed="f8",  # seconds since it came down
    lowest="f8",  # the least height that the floor is taken to have
    astray="f8",  # for how long the root has been far from the clip's attitude
    tries="i4",  # to get up, since it was last hit or stood for a while
    side="i4",
    get_up_time="f8",
    heading=_ROTATION,
)
"""What a character's reflexes carry from frame to frame."""

SENSES = records(
    mass="f8",  # with its props, and without what it has lost
    centre=_VECTOR,  # of mass
    velocity=_VECTOR,  # of that, over what it stands on
    capture=_VECTOR,  # the point of the floor at which it could come to rest
    height="f8",  # of the centre, over the floor
    omega="f8",  # 1/s: how fast it topples
    gravity="f8",
    root=_VECTOR,  # its centre of mass
    attitude=_ROTATION,
    clip_root=_VECTOR,  # as the clip has it when this frame ends
    clip_attitude=_ROTATION,
    clip_velocity=_VECTOR,
    clip_spin=_VECTOR,
    clip_height="f8",  # of the root, over the clip's floor
    posed=_ROTATION,  # the root's attitude in rig space
    clip_floor="f8",  # under the root, the height in the world of the floor that the clip was made on
    hips=_VECTORS,
    ankles=_VECTORS,
    soles=_VECTORS,  # their middles, at the height of 0
    aheads=_VECTORS,  # the way that each foot points
    floors="2f8",
    normals=_VECTORS,
    clearances="2f8",
    facing=_ROTATION,
    excess=_VECTOR,  # from the support to the capture point
)
"""One character, as a frame begins."""
