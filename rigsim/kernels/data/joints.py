"""Every word of a joint. The kernels, the docs and replay messages all take their names from here."""

from __future__ import annotations

from rigsim.kernels.lanes.records import Word, Words
from rigsim.kernels.lanes.vectors import Factors, Mat3, Quat, Sym3, Vec3

OPEN = 1e9
"""A bound that is never reached."""


class Workspace(Words):
    """The 96 words that a sweep reads, rebuilt in every substep. Vectors are in world axes.

    The three angular rows are x: twist; y: swing (the hinge, or the cone's outward normal);
    z: side (the held perpendicular, or along the cone's rim).
    """

    arm_a = Word(Vec3, "m", "from A's centre of mass to A's anchor")
    arm_b = Word(Vec3, "m", "from B's centre of mass to A's anchor")
    inverse_mass_a = Word(float, "1/kg", "0 unless A is dynamic")
    inverse_mass_b = Word(float, "1/kg", "0 unless B is dynamic")
    inverse_inertia_a = Word(Sym3, "1/(kg·m²)", "A's, about its centre of mass")
    inverse_inertia_b = Word(Sym3, "1/(kg·m²)", "B's, about its centre of mass")
    linear_rotation = Word(Quat, "", "the linear frame")
    linear_error = Word(Vec3, "m", "how far A's anchor is outside the linear limits")
    linear_min_speed = Word(Vec3, "m/s", "along each linear axis: what reaches the lower limit in one substep")
    linear_max_speed = Word(Vec3, "m/s", "the same for the upper limit")
    linear_factors = Word(Factors, "", "the anchor's inverse mass matrix as L·D·Lᵀ: L's lower entries, then 1/D in kg")
    coupling = Word(Mat3, "1/(kg·m)", "relative spin per unit of each factored anchor impulse; 0 if an axis slides")
    angular_response = Word(Sym3, "1/(kg·m²)", "relative spin per angular impulse while the anchor is held")
    linear_impulse = Word(Vec3, "N·s", "on A at the anchor, carried from the last substep")
    angular_axes = Word(Mat3, "", "the Jacobians of the twist, swing and side rows")
    angular_error = Word(Vec3, "rad", "how far each row is outside its limits")
    angular_min_speed = Word(Vec3, "rad/s", "for each row: what reaches the lower limit in one substep")
    angular_max_speed = Word(Vec3, "rad/s", "the same for the upper limit")
    angular_impulse = Word(Vec3, "N·m·s", "of each row, carried from the last substep")
    swing_speed_limit = Word(float, "rad/s", "as authored")
    twist_speed_limit = Word(float, "rad/s", "as authored")
    speed_impulse = Word(Vec3, "N·m·s", "of the speed limits, carried from the last substep")
    friction = Word(float, "N·m·s", "the most that joint friction gives in one substep")
    damping = Word(float, "kg·m²", "damping times the substep")
    friction_impulse = Word(Vec3, "N·m·s", "of friction and damping, carried from the last substep")
    drive_speed = Word(Vec3, "rad/s", "the relative spin at which the drive gives no torque")
    drive_gain = Word(float, "kg·m²", "the drive's impulse per unit of spin short of that; 0 without a drive")
    drive_cap = Word(float, "N·m·s", "the most that the drive gives in one substep")
    drive_impulse = Word(Vec3, "N·m·s", "of the drive, carried from the last substep")


class JointSettings(Words):
    """What the author chose, in mass frames. The first twenty are the frame words."""

    rotation_a = Word(Quat, "", "A's angular frame")
    anchor_a = Word(Vec3, "m", "A's anchor")
    padding_a = Word(float, "", "never read")
    rotation_b = Word(Quat, "", "B's angular frame")
    anchor_b = Word(Vec3, "m", "B's anchor")
    padding_b = Word(float, "", "never read")
    linear_rotation_b = Word(Quat, "", "the linear frame, on B")
    linear_min = Word(Vec3)
    linear_max = Word(Vec3)
    angular_min = Word(Vec3, "rad", "about the frame's X, Y and Z; for a cone, from its centre")
    angular_max = Word(Vec3)
    centre_y = Word(float, "rad", "the cone's centre")
    centre_z = Word(float)
    is_hinge = Word(float, "", "1 for locked, hinge and limited_hinge; 0 for cone and free")
    is_lopsided = Word(float, "", "1 for a cone that is not round")
    swing_speed_limit = Word(float)
    twist_speed_limit = Word(float)
    friction = Word(float)
    damping = Word(float)
    drive_stiffness = Word(float)
    drive_damping = Word(float)
    drive_max_torque = Word(float)
    a_is_world = Word(float)
    b_is_world = Word(float)


FRAME_WORD_COUNT = 20


class JointState(Words):
    """What a joint carries from one frame to the next, and what it did in the last one."""

    linear_impulse = Word(Vec3)
    angular_impulse = Word(Vec3)
    speed_impulse = Word(Vec3)
    friction_impulse = Word(Vec3)
    drive_impulse = Word(Vec3)
    twist = Word(float, "rad", "counting whole turns")
    hinge = Word(float, "rad", "counting whole turns")
    normal_y = Word(float, "", "the cone normal that `angular_impulse` refers to")
    normal_z = Word(float)
    linear_slack = Word(float, "m", "error that is forgiven for now, so that a new limit eases in")
    angular_slack = Word(float, "rad")
    linear_total = Word(Vec3, "N·s", "on A, over the frame")
    angular_total = Word(Vec3, "N·m·s", "on A about its anchor, over the frame, without the drive")
    drive_total = Word(Vec3, "N·m·s")
    gap = Word(float, "m", "of a joint built from rows: the size of their linear errors in the last substep")
    excess = Word(float, "rad", "and of their angular ones")


class DriveTarget(Words):
    """Where a drive pulls when the frame begins: A's angular frame relative to B's."""

    rotation = Word(Quat)
    spin = Word(Vec3, "rad/s", "in B's angular frame")
    strength = Word(float, "", "scales the gains and the cap")


class JointReport(Words):
    """A joint's present pose, measured on request."""

    twist = Word(float, "rad")
    swing_y = Word(float, "rad")
    swing_z = Word(float, "rad")
    twist_room = Word(float, "rad", "to the nearer limit; negative past it")
    swing_room = Word(float, "rad")
    excess = Word(float, "rad", "the most that any angular row is past its limit")
    gap = Word(float, "m", "how far the anchor is outside the linear limits")
