"""The record of the constraint that helps a root."""

from __future__ import annotations

from rigsim.kernels.lanes.records import Field, Record
from rigsim.kernels.lanes.vectors import Quat, Vec3


class Springs(Record):
    """Two capped springs with dampers, from a body's mass frame to a target that moves steadily through the frame."""

    to_go = Field(Vec3, "m", "to the target, as the frame begins")
    velocity = Field(Vec3, "m/s")
    rotation = Field(Quat)
    spin = Field(Vec3, "rad/s")
    stiffness = Field(float, "N/m")
    damping = Field(float, "N·s/m")
    max_force = Field(float, "N")
    turn_stiffness = Field(float, "N·m/rad")
    turn_damping = Field(float, "N·m·s/rad")
    max_torque = Field(float, "N·m")
    kind = Field(int, "", "its row of `kinds`; 0 while there is no help")
    body = Field(int)
    character = Field(int)
    help_row = Field(int, "", "where the attempt keeps what it gave, or −1 for nowhere")


class Help(Record):
    """What a root was given, on average over the last frame."""

    force = Field(Vec3, "N")
    torque = Field(Vec3, "N·m")
