"""The records of a joint that is built from rows. It has any number of ends, rows and parameters."""

from __future__ import annotations

from rigsim.kernels.lanes.records import Field, Record
from rigsim.kernels.lanes.vectors import Quat, Vec3


class Compliance(Record):
    """The first row of a joint's parameters."""

    frequency = Field(float, "rad/s", "0 if it is stiff")
    damping_ratio = Field(float)
    max_force = Field(float, "N")
    max_torque = Field(float, "N·m")


class EndSettings(Record):
    anchor = Field(Vec3, "m", "in the body's mass frame")
    frame = Field(Quat)
    is_world = Field(float)


class EndState(Record):
    impulse = Field(Vec3, "N·s", "on the body, over the last frame")
    moment = Field(Vec3, "N·m·s", "about its centre of mass")
    rotation = Field(Quat, "", "the body's, when the rows were last built; zero before that")


class RowSettings(Record):
    low = Field(float)
    high = Field(float)
    cap = Field(float, "", "of a motor's force or torque")
    stiffness = Field(float, "N/m", "of a spring")
    damping = Field(float, "N·s/m")


class RowState(Record):
    impulse = Field(float)
    total = Field(float, "", "over the last frame")
    value = Field(float, "", "counting whole turns")
    drift = Field(float)


class RowWorkspace(Record):
    """What an iteration reads of a row. The first twelve rows' are such a joint's workspace."""

    error = Field(float, "m or rad", "how far the value is outside its limits")
    min_speed = Field(float, "m/s or rad/s", "the least rate allowed")
    max_speed = Field(float, "m/s or rad/s", "the most")
    drift = Field(float, "m/s or rad/s", "the mean rate that curvature adds over the substep")
    bias = Field(float, "m/s or rad/s", "the rate at which the error is corrected; for a spring, its impulse")
    response = Field(float, "1/kg or 1/(kg·m²)", "the change of rate per impulse while the locked rows are held")
    gain = Field(float, "", "a spring's impulse per unit of rate; a motor's cap on impulse")
    impulse = Field(float, "N·s or N·m·s", "the warm start, from the last substep")


WORKSPACE_ROWS = 12
ROW_WORD_NAMES = [f"row_{row}.{name}" for row in range(WORKSPACE_ROWS) for name in RowWorkspace.names]
