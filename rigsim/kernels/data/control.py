"""The records by which an attempt at a frame is judged. An *error* is a share of its tolerance: over 1 is a miss."""

from __future__ import annotations

from rigsim.kernels.data.tables import DYNAMIC, KINEMATIC, STATIC
from rigsim.kernels.lanes.records import Field, Record
from rigsim.kernels.lanes.vectors import Vec3

STATIC_CONTACTS, KINEMATIC_CONTACTS, DYNAMIC_CONTACTS = (1 << motion for motion in (STATIC, KINEMATIC, DYNAMIC))
"""The bits of a cluster's `yielding`: the contacts that give way, by the motion of the other body."""
ADDED_INERTIA, GAVE_WAY = 1, 2
"""The bits of a cluster's `interventions`."""
NO_REMEDY, REFINED, CAPPED, PROBED, GAVE_UP = range(5)
"""What was done about the last attempt's miss."""


class JointError(Record):
    error = Field(float, "", "the larger of its gap and its excess, without what is being eased")
    elastic = Field(float, "", "the same without what is forgiven: the part that goes with h²")
    stiffening = Field(float, "", "(ω·h)² of the fastest wobble that its load gives either body")
    load = Field(float, "N·s", "its impulse over the frame, with the angular one taken at a usual arm")
    is_compliant = Field(float, "", "1 for a spring, or a joint that is soft or capped, which has no error to measure")
    is_anchored = Field(float, "", "1 if one of its bodies cannot be pushed")
    state_row = Field(int, "", "its own row if the attempt is kept; otherwise −1")
    workspace_row = Field(int, "", "its own row if this is the frame's first attempt; otherwise −1")


class ContactError(Record):
    depth = Field(float, "m")
    first_depth = Field(float, "m", "as the frame began; only found for a contact that is too deep")
    force = Field(float, "N", "the most in any substep")


class BodyTravel(Record):
    distance = Field(float, "m", "the farthest that any of its points can be from where it began")
    turning = Field(float, "m", "the part of that which is due to turning")
    turn = Field(float, "rad", "in the last substep; more than its own for a slender body that tumbles")
    momentum = Field(float, "N·s", "the size of its change, apart from gravity's and the applied force's")
    was_raised = Field(float, "", "1 if it was given inertia")


class Attempt(Record):
    """How a cluster's present frame is going."""

    is_pending = Field(int)
    unit = Field(int, "", "pending clusters with the same unit are solved together")
    unit_pace = Field(int, "", "of the unit with this cluster's number")
    unit_fails = Field(int, "", "the same: whether it must be done again")
    is_judged = Field(int, "", "whether the last attempt was at its own pace")
    is_kept = Field(int)
    judged = Field(int, "", "how many attempts have been")
    widenings = Field(int)
    remedy = Field(int)
    failed_caps = Field(int, "", "how many lower caps have not helped")
    is_conflict = Field(int, "", "whether its constraints seem to contradict each other")
    last_substeps = Field(int, "", "of the last attempt with another count; 0 if there was none")
    last_error = Field(float)
    last_load = Field(float, "N·s")


class Errors(Record):
    """What an attempt did to a set of clusters that touch or are joined. The root of the set has it."""

    pace = Field(int, "", "the fastest that any of them asks for")
    bodies = Field(int, "", "how many it has")
    joints = Field(float, "", "the worst error of a joint")
    elastic = Field(float, "", "the worst elastic error")
    elastic_sum = Field(float, "", "over each cluster's worst")
    jointed = Field(int, "", "how many clusters that is")
    stiffening = Field(float)
    load = Field(float, "N·s", "the most on a joint")
    least_substeps = Field(int, "", "for what has no error to steer by")
    turn = Field(float, "rad")
    sinking = Field(float, "", "the worst error of a contact that is too deep, and deeper than it was")
    depth = Field(float, "", "the worst error of one that is not too deep")
    forces = Field(Vec3, "N", "the most at a contact with a static, a kinematic and a dynamic body")
    impulses = Field(Vec3, "N·s", "the same over the frame")
    momentum = Field(float, "N·s", "the sum of its bodies' changes")
    is_anchored = Field(int, "", "whether a joint holds it to something that cannot be pushed")
    speed = Field(float, "m/s", "the most by which a body's velocity differs from the first one's, along any axis")
    was_raised = Field(int, "", "whether a body was given inertia")
    outran = Field(int, "", "whether a body may have missed a contact")
