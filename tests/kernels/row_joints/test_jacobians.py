"""Every law's Jacobians are the slopes of its values, by finite differences in float64."""

import numpy as np
import pytest

from rigsim import Custom
from rigsim.kernels.constraints.row_joints.law import End, LawInputs
from rigsim.kernels.constraints.row_joints.laws import angle, distance, expression, line, pivot, pulley
from rigsim.kernels.lanes.vectors import ZERO, Quat, Vec3

TEXTS = [
    "norm(cross(a.axis(1, 2, 0), b.point(0.3, 0, k) - a.position)) / (2 + sin(b.position.x * 3))",
    "atan2(a.position.y, dot(a.axis(0, 0, 1), -b.axis([0, 1, 0]))) + cos(k * b.position.z) ** 3",
    "max(abs(a.position.x), b.position.y) - min(sqrt(a.position.z ** 2 + 1), 1.3) * pi",
]
PROGRAM = Custom(bodies=["a", "b"], expression=TEXTS, parameters={"k": 1}).program
LAWS = [
    pivot.Pivot(),
    pivot.Weld(),
    pivot.Hinge(),
    line.Line(),
    line.Slider(),
    distance.Distance(),
    pulley.Pulley(),
    angle.Angle(),
]


@pytest.mark.parametrize("law", [*LAWS, expression.Expressions(*PROGRAM, True, 1)], ids=lambda law: type(law).__name__)
def test_a_jacobian_is_the_slope_of_its_value(law):
    random = np.random.default_rng(3)
    count = 4 if isinstance(law, pulley.Pulley) else 2
    centres, anchors, velocities, spins = ([Vec3(*random.normal(size=(3, 8))) for _ in range(count)] for _ in range(4))
    rotations = [Quat(*random.normal(size=(4, 8))).normalized() for _ in range(count)]
    if isinstance(law, pivot.Weld | line.Slider):  # locked rotations are linearised where they hold
        rotations[1] = rotations[0]
    if isinstance(law, pivot.Hinge):
        rotations[1] = rotations[0] * Quat(np.sin(turn := random.uniform(-1.2, 1.2, 8)), 0.0, 0.0, np.cos(turn))
    if isinstance(law, pivot.Pivot | pivot.Weld | pivot.Hinge):  # both bodies are pushed at A's anchor
        centres[1] = centres[0] + rotations[0].rotate(anchors[0]) - rotations[1].rotate(anchors[1])

    def rows(time):
        ends = []
        for index in range(count):
            rotation = rotations[index].turned(spins[index] * time)
            arm = rotation.rotate(anchors[index])
            ends.append(
                End(
                    index, centres[index] + velocities[index] * time + arm, arm, rotation, rotation, spins[index] * time
                )
            )
        return law.rows(
            LawInputs(ends, [np.full(8, 1.7)], [np.zeros(8)] * 7, ZERO + Vec3(np.zeros(8), 0.0, 0.0), None, [])
        )

    step = 1e-6
    for row, before, after in zip(rows(0.0), rows(-step), rows(step), strict=True):
        rate = sum(term.linear.dot(velocities[term.end]) + term.angular.dot(spins[term.end]) for term in row.terms)
        assert abs(rate).max() > 0.1
        assert rate == pytest.approx((after.value - before.value) / (2 * step), rel=1e-4, abs=1e-4)
