"""The records by which runs are measured."""

from __future__ import annotations

from rigsim.kernels.data.animation import records
from rigsim.kernels.lanes.records import Field, Record

GAP, EXCESS, FORCE, TORQUE, TRACKING, BROKEN, MISSES = range(7)
DEPTH, SPEED, ACCELERATION, SETTLING, ENERGY, ORIGIN, CENTRE, SUBSTEPS = range(7, 15)
"""What a probe reads. Those before DEPTH are of joints, and the rest of bodies."""


class JointMiss(Record):
    angle = Field(float, "rad", "between the joint and its drive's target")


GAUGE = records(
    mass="f8", inertia="3f8", depth="f8", velocity="3f8", acceleration="f8", position="3f8", rotation="4f8", speed="f8"
)
"""One body. Its mass stays even while it is a root that follows. Its velocity and pose are the last frame's."""

SAMPLE = records(value="f8", frame="i4", row="i4")
"""What a probe read in one frame, and the joint or body that decided it, or −1."""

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
)
"""One measure of one copy. Its run of `probed` holds the rows to read. It keeps every sample, unless `first_sample`
is −1; its highest, lowest and latest are always kept, as three rows of `extremes`."""
HIGHEST, LOWEST, LATEST = range(3)
