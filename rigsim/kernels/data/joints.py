"""Every word of a joint. The kernels, the docs and replay messages all take their names from here."""

from __future__ import annotations

from rigsim.kernels.lanes.records import Field, Record
from rigsim.kernels.lanes.vectors import Factors, Mat3, Quat, Sym3, Vec3

OPEN = 1e9
"""A bound that is never reached."""


class Workspace(Record):
    """The 96 words that an iteration reads, rebuilt in every substep. Vectors are in world axes.

    The three angular rows are x: twist; y: swing (the hinge, or the cone's outward normal);
    z: side (the held perpendicular, or along the cone's rim).
    """

    arm_a = Field(Vec3, "m", "from A's centre of mass to A's anchor")
    arm_b = Field(Vec3, "m", "from B's centre of mass to A's anchor")
    inverse_mass_a = Field(float, "1/kg", "0 unless A is dynamic")
    inverse_mass_b = Field(float, "1/kg", "0 unless B is dynamic")
    inverse_inertia_a = Field(Sym3, "1/(kg·m²)", "A's, about its centre of mass")
    inverse_inertia_b = Field(Sym3, "1/(kg·m²)", "B's, about its centre of mass")
    linear_rotation = Field(Quat, "", "the linear frame")
    linear_error = Field(Vec3, "m", "how far A's anchor is outside the linear limits")
    linear_min_speed = Field(Vec3, "m/s", "along each linear axis: what reaches the lower limit in one substep")
    linear_max_speed = Field(Vec3, "m/s", "the same for the upper limit")
    linear_factors = Field(Factors, "", "the anchor's inverse mass matrix as L·D·Lᵀ: L's lower entries, then 1/D in kg")
    coupling = Field(Mat3, "1/(kg·m)", "relative spin per unit of each factored anchor impulse; 0 if an axis slides")
    angular_response = Field(Sym3, "1/(kg·m²)", "relative spin per angular impulse while the anchor is held")
    linear_impulse = Field(Vec3, "N·s", "on A at the anchor: the warm start")
    angular_axes = Field(Mat3, "", "the Jacobians of the twist, swing and side rows")
    angular_error = Field(Vec3, "rad", "how far each row is outside its limits")
    angular_min_speed = Field(Vec3, "rad/s", "for each row: what reaches the lower limit in one substep")
    angular_max_speed = Field(Vec3, "rad/s", "the same for the upper limit")
    angular_impulse = Field(Vec3, "N·m·s", "of each row: the warm start")
    swing_speed_limit = Field(float, "rad/s", "as authored")
    twist_speed_limit = Field(float, "rad/s", "as authored")
    speed_impulse = Field(Vec3, "N·m·s", "of the speed limits: the warm start")
    friction = Field(float, "N·m·s", "the most that joint friction gives in one substep")
    damping = Field(float, "kg·m²", "damping times the substep")
    friction_impulse = Field(Vec3, "N·m·s", "of friction and damping: the warm start")
    drive_speed = Field(Vec3, "rad/s", "the relative spin at which the drive gives no torque")
    drive_gain = Field(float, "kg·m²", "the drive's impulse per unit of spin short of that; 0 without a drive")
    drive_cap = Field(float, "N·m·s", "the most that the drive gives in one substep")
    drive_impulse = Field(Vec3, "N·m·s", "of the drive: the warm start")


class JointSettings(Record):
    """What the author chose, in mass frames. The first twenty are the frame words."""

    rotation_a = Field(Quat, "", "A's angular frame")
    anchor_a = Field(Vec3, "m", "A's anchor")
    padding_a = Field(float, "", "never read")
    rotation_b = Field(Quat, "", "B's angular frame")
    anchor_b = Field(Vec3, "m", "B's anchor")
    padding_b = Field(float, "", "never read")
    linear_rotation_b = Field(Quat, "", "the linear frame, on B")
    linear_min = Field(Vec3)
    linear_max = Field(Vec3)
    angular_min = Field(Vec3, "rad", "about the frame's X, Y and Z; for a cone, from its centre")
    angular_max = Field(Vec3)
    centre_y = Field(float, "rad", "the cone's centre")
    centre_z = Field(float)
    is_hinge = Field(float, "", "1 for locked, hinge and limited_hinge; 0 for cone and free")
    is_lopsided = Field(float, "", "1 for a cone that is not round")
    swing_speed_limit = Field(float)
    twist_speed_limit = Field(float)
    friction = Field(float)
    damping = Field(float)
    drive_stiffness = Field(float)
    drive_damping = Field(float)
    drive_max_torque = Field(float)
    a_is_world = Field(float)
    b_is_world = Field(float)


FRAME_WORD_COUNT = 20


class JointState(Record):
    """What a joint carries from one frame to the next, and what it did in the last one."""

    linear_impulse = Field(Vec3)
    angular_impulse = Field(Vec3)
    speed_impulse = Field(Vec3)
    friction_impulse = Field(Vec3)
    drive_impulse = Field(Vec3)
    twist = Field(float, "rad", "counting whole turns")
    hinge = Field(float, "rad", "counting whole turns")
    normal_y = Field(float, "", "the cone normal that `angular_impulse` refers to")
    normal_z = Field(float)
    linear_slack = Field(float, "m", "error that is forgiven for now, so that a new limit eases in")
    angular_slack = Field(float, "rad")
    linear_total = Field(Vec3, "N·s", "on A, over the frame")
    angular_total = Field(Vec3, "N·m·s", "on A about its anchor, over the frame, without the drive")
    drive_total = Field(Vec3, "N·m·s")
    gap = Field(float, "m", "as the frame ended; 0 for a general joint under a fixed count")
    excess = Field(float, "rad")
    error = Field(float, "", "the larger of those, as a share of its tolerance and without what is exempt")
    substep = Field(float, "s", "that the impulses are for; 0 if there are none")
    linear_forgiven = Field(float, "m", "error that a finer substep has left over, and that is taken up slowly")
    angular_forgiven = Field(float, "rad")


class DriveTarget(Record):
    """Where a drive pulls when the frame begins: A's angular frame relative to B's."""

    rotation = Field(Quat)
    spin = Field(Vec3, "rad/s", "in B's angular frame")
    strength = Field(float, "", "scales the gains and the cap")


class JointReport(Record):
    """A joint's present pose, measured on request."""

    twist = Field(float, "rad")
    swing_y = Field(float, "rad")
    swing_z = Field(float, "rad")
    twist_room = Field(float, "rad", "to the nearer limit; negative past it")
    swing_room = Field(float, "rad")
    excess = Field(float, "rad", "the most that any angular row is past its limit")
    gap = Field(float, "m", "how far the anchor is outside the linear limits")
