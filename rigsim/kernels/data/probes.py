"""The records by which runs are measured."""

from __future__ import annotations

from rigsim.kernels.data.animation import records
from rigsim.kernels.lanes.records import Field, Record
from rigsim.kernels.lanes.vectors import Quat

GAP, EXCESS, FORCE, TORQUE, TRACKING, BROKEN, MISSES = range(7)
DEPTH, SPEED, ACCELERATION, SETTLING, ENERGY, ORIGIN, CENTRE, SUBSTEPS = range(7, 15)
HELP_FORCE, HELP_TORQUE, STEPS, FALLS, STANDING = range(15, 20)
"""What a probe reads. Those before DEPTH are of joints, those from HELP_FORCE of characters, and the rest of bodies."""


class JointMiss(Record):
    angle = Field(float, "rad", "between the joint and its drive's target")


class Pull(Record):
    """What a slot's drive was given."""

    aim = Field(Quat, "", "its target as the frame ended")
    strength = Field(float)


GAUGE = records(
    mass="f8",
    inertia="3f8",
    depth="f8",
    velocity="3f8",
    acceleration="f8",
    position="3f8",
    rotation="4f8",
    speed="f8",
    is_foot="i4",
    is_touched="i4",
)
"""One body. Its mass stays even while it is a root that follows. Its velocity and pose are the last frame's."""

CHARACTER_GAUGE = records(up="3f8", has_stepped="i4", has_fallen="i4")
"""One character: the rig's Z in its root's mass frame, and its events of the last frame."""

SAMPLE = records(value="f8", frame="i4", row="i4")
"""What a probe read in one frame, and the joint, body or character that decided it, or −1."""

PROBE = records(
    kind="i4",
    axis="i4",
    first_row="i8",
    last_row="i8",
    first_frame="i8",
    last_frame="i8",
    first_sample="i8",
    lowest_energy="f8",
    total="f8",
    tally="i8",  # of events, and the character of the latest
    latest="i8",
)
"""One measure of one copy. Its run of `probed` holds the rows to read. It keeps every sample, unless `first_sample`
is −1; its highest, lowest and latest are always kept, as three rows of `extremes`."""
HIGHEST, LOWEST, LATEST = range(3)
