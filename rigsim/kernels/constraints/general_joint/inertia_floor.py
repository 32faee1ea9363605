"""The least inertia with which a body can bear its joints' loads for one substep.

λ: the impulse at the anchor.  r: its arm.  τ: the angular impulse of the rows and speed limits.
h: the substep.  I: inertia.

A joint's load turns a body by about h · |(λ·r, τ)| / I in a substep, unless other loads balance it. As that nears a
radian the rows, which are straight lines, no longer describe the joint, and each substep overshoots more than the last.
So each joint adds its load to its bodies' `inertia_floor`, and integration raises inertia that falls far short of it.
"""

from __future__ import annotations

from rigsim.kernels.data.joints import Workspace
from rigsim.kernels.data.tuning import INERTIA_FLOOR_NEGLIGIBLE, INERTIA_FLOOR_TURN, SPEED_LIMIT_LOAD_GAP
from rigsim.kernels.dynamics.constraint import End
from rigsim.kernels.lanes.core import Lanes, Mask, only_if, select, sqrt
from rigsim.kernels.lanes.vectors import Sym3, Vec3


def add_inertia_floors(joint: Workspace, a: End, b: End, substep: Lanes) -> None:
    pull, turn = joint.linear_impulse.dot(joint.linear_impulse), joint.angular_impulse.dot(joint.angular_impulse)
    separated = joint.linear_error.dot(joint.linear_error) > SPEED_LIMIT_LOAD_GAP * SPEED_LIMIT_LOAD_GAP
    turn = turn + select(separated, joint.speed_impulse.dot(joint.speed_impulse), 0.0)
    scale = substep * (1.0 / INERTIA_FLOOR_TURN)

    def load(arm: Vec3, inverse_inertia: Sym3) -> tuple[Lanes, Mask]:
        square, ease = pull * arm.dot(arm) + turn, inverse_inertia.trace() * scale
        return square, square * (ease * ease) > INERTIA_FLOOR_NEGLIGIBLE * INERTIA_FLOOR_NEGLIGIBLE

    on_a, counts_a = load(joint.arm_a, joint.inverse_inertia_a)
    on_b, counts_b = load(joint.arm_b, joint.inverse_inertia_b)

    def add() -> None:
        a.add_inertia_floor(select(counts_a, sqrt(on_a) * scale, 0.0))
        b.add_inertia_floor(select(counts_b, sqrt(on_b) * scale, 0.0))

    only_if(counts_a | counts_b, add)
