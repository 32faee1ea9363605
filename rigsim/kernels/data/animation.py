"""The records by which characters are animated."""

from __future__ import annotations

import numpy as np

from rigsim.kernels.lanes.records import Field, Record
from rigsim.kernels.lanes.vectors import Quat, Vec3

FROM_CLIP, GIVEN, GIVEN_BEFORE = range(3)
"""Where a character's joint targets come from: its clip, Python in this frame, or Python in an earlier one."""
UNPLACED, ON_FLOOR, ALOFT = range(3)
"""A root's footing: it has yet to look for a floor, goes up and down with one, or keeps its height in the air."""


class Track(Record):
    """One joint at one key. A key has a row for each joint, and then one for the root."""

    rotation = Field(Quat)
    spin = Field(Vec3, "rad/s", "the steady turn that reaches the next key")


class JointAim(Record):
    aim = Field(Quat, "", "the target as the last frame ended")
    lead = Field(Vec3, "rad", "the turn from the clip to the target when the present blend began")
    goal = Field(float, "", "the strength that it is heading for")
    pace = Field(float, "", "by how much in a frame")


class RootAim(Record):
    """A root that follows. It blends in from where it was, at the speed that it had."""

    facing = Field(Quat, "", "from rig space to the world")
    rest = Field(Quat, "", "its mass frame in rig space")
    arm = Field(Vec3, "m", "from its origin to its centre of mass, in rig space")
    to_go = Field(Vec3, "m", "from its centre of mass to where the clip puts its origin")
    velocity = Field(Vec3, "m/s", "of the clip")
    lead = Field(Vec3, "m", "from the clip, when the blend began")
    lead_velocity = Field(Vec3)
    tilt = Field(Vec3, "rad")
    tilt_spin = Field(Vec3)


def records(**fields: str) -> np.dtype[np.void]:
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


KEY = records(time="f8", offset="3f8", velocity="3f8")
"""The root's offset at a key, and the velocity that reaches the next one."""

PLAYBACK = records(
    cluster="i4",
    root="i4",
    first_joint="i4",
    last_joint="i4",
    first_key="i4",
    last_key="i4",
    first_track="i4",
    loops="i4",
    follows="i4",
    speed="f8",
    origin="3f8",
    turn="4f8",  # about Z, from each lap of a loop to the next
    sole="f8",  # the height of the rig's lowest point at rest, in rig space
    height="f8",  # of the root above that
    take_off="f8",  # the offset above which the clip has left the floor
    climbs="i4",  # whether the clip ends on another level, and so sets its own height
    travels="i4",  # whether it goes anywhere, unlike sitting down
    first_bumper="i4",
    last_bumper="i4",
)
"""What a character plays. `origin` is the root's rest position in rig space."""

BUMPER = records(centre="3f8", radius="f8", body="i8")
"""A ball by which a rig meets walls, in the mass frame of one of its bodies."""

CLOCK = records(
    time="f8",
    anchor="3f8",  # the rig's origin in the world
    blend="f8",
    blended="f8",
    drag="f8",  # the share of its speed that the clip is held back by: 1 pauses it
    hover="f8",  # the gap that it keeps to the floor
    climb="f8",  # m/s at which the floor is raising the anchor
    hush="f8",  # how far it must go before another wall is reported
    footing="i4",
    is_stopped="i4",  # by a wall
    wall="i4",  # the body of a wall that is yet to be reported, or 0
    source="i4",
    rebase="i4",  # asks for a blend to begin
    busy="i4",
)
"""Where it has got to."""
