"""The records of a joint that is built from rows. It has any number of ends, rows and parameters."""

from __future__ import annotations

from rigsim.kernels.lanes.records import Word, Words
from rigsim.kernels.lanes.vectors import Quat, Vec3


class Compliance(Words):
    """The first row of a joint's parameters."""

    frequency = Word(float, "rad/s", "0 if it is stiff")
    damping_ratio = Word(float)
    max_force = Word(float, "N")
    max_torque = Word(float, "N·m")


class EndSettings(Words):
    anchor = Word(Vec3, "m", "in the body's mass frame")
    frame = Word(Quat)
    is_world = Word(float)


class EndState(Words):
    impulse = Word(Vec3, "N·s", "on the body, over the last frame")
    moment = Word(Vec3, "N·m·s", "about its centre of mass")
    rotation = Word(Quat, "", "the body's, when the rows were last built; zero before that")


class RowSettings(Words):
    low = Word(float)
    high = Word(float)
    cap = Word(float, "", "of a motor's force or torque")
    stiffness = Word(float, "N/m", "of a spring")
    damping = Word(float, "N·s/m")


class RowState(Words):
    impulse = Word(float)
    total = Word(float, "", "over the last frame")
    value = Word(float, "", "counting whole turns")
    drift = Word(float)


class RowWords(Words):
    """What a sweep reads of a row. The first twelve rows' are such a joint's workspace."""

    error = Word(float, "m or rad", "how far the value is outside its limits")
    min_speed = Word(float, "m/s or rad/s", "the least rate allowed")
    max_speed = Word(float, "m/s or rad/s", "the most")
    drift = Word(float, "m/s or rad/s", "the mean rate that curvature adds over the substep")
    bias = Word(float, "m/s or rad/s", "the rate at which the error is corrected; for a spring, its impulse")
    response = Word(float, "1/kg or 1/(kg·m²)", "the change of rate per impulse while the locked rows are held")
    gain = Word(float, "", "a spring's impulse per unit of rate; a motor's cap on impulse")
    impulse = Word(float, "N·s or N·m·s", "carried from the last substep")


WORKSPACE_ROWS = 12
ROW_WORD_NAMES = [f"row_{row}.{name}" for row in range(WORKSPACE_ROWS) for name in RowWords.names]
