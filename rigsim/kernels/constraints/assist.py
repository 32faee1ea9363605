"""The constraint that helps a root along. Like a drive, each spring is a damper taken at the end of the substep."""

from __future__ import annotations

from typing import Any

from rigsim.kernels.constraints.general_joint.friction import viscous_impulse
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.assist import Help, Springs
from rigsim.kernels.dynamics.constraint import End, Kind, constants
from rigsim.kernels.jit.decorators import Entry
from rigsim.kernels.lanes.core import Lanes, lookup, maximum, minimum, reciprocal, rows_at
from rigsim.kernels.lanes.records import Field, Layout, Record
from rigsim.kernels.lanes.trig import rotation_vector
from rigsim.kernels.lanes.vectors import ZERO, Vec3


class _Spring(Record):
    speed = Field(Vec3, "", "at which it gives nothing")
    gain = Field(float, "", "its impulse per unit of speed short of that")
    cap = Field(float)
    impulse = Field(Vec3)
    total = Field(Vec3)

    def start(self, stiffness: Lanes, damping: Lanes, most: Lanes, last: Vec3, substep: Lanes) -> None:
        self.gain, self.cap = (damping + substep * stiffness) * substep, most * substep
        self.impulse, self.total = last.capped(most) * substep, ZERO

    def give(self, lag: Vec3) -> Lanes:
        """At the cap the damper weakens, so that the impulse keeps its direction."""
        return minimum(maximum(1.0 / self.gain, lag.length() / maximum(self.cap, 1e-30)), 1e12)


def _batch(w: Arrays, row: int) -> tuple[Springs, _Spring, _Spring]:
    layout = Layout(w.pool, row)
    return layout.take(Springs), layout.take(_Spring), layout.take(_Spring)


def _push(body: End, impulse: Vec3, moment: Vec3) -> None:
    inertia = body.inertia()
    body.set_velocity(body.velocity().plus_impulse(inertia.inverse_mass, inertia.inverse, impulse, moment))


class Assisting(Kind):
    """Its records are rows of `springs`, and body B is the fixed world."""

    words = Springs.size + 2 * _Spring.size

    def load(self, w: Arrays, row: int, index_row: int) -> None:
        (assist, pull, twist), records, substep = _batch(w, row), rows_at(w.indices, index_row), constants(w).substep
        assist.assign(Springs.gather(w.springs, records))
        last = Help.gather(w.helps, lookup(w.springs, "character", records))
        pull.start(assist.stiffness, assist.damping, assist.max_force, last.force, substep)
        twist.start(assist.turn_stiffness, assist.turn_damping, assist.max_torque, last.torque, substep)

    def prepare(self, w: Arrays, row: int, index_row: int) -> None:
        (assist, pull, twist), body, substep = _batch(w, row), End(w, index_row, 0), constants(w).substep
        pose, turn = body.pose(), rotation_vector(assist.rotation * body.pose().rotation.inverse())
        pull.speed = assist.velocity + (assist.to_go - pose.shift) * (
            assist.stiffness * substep * reciprocal(pull.gain)
        )
        twist.speed = assist.spin + turn * (assist.turn_stiffness * substep * reciprocal(twist.gain))
        assist.to_go, assist.rotation = (
            assist.to_go + assist.velocity * substep,
            assist.rotation.turned(assist.spin * substep),
        )
        _push(body, pull.impulse, twist.impulse)

    def solve(self, w: Arrays, row: int, index_row: int) -> None:
        (_, pull, twist), body = _batch(w, row), End(w, index_row, 0)
        inertia, motion = body.inertia(), body.velocity()
        lag, spin_lag = motion.velocity - pull.speed, motion.spin - twist.speed
        give = pull.give(lag)
        impulse = (pull.impulse - (lag + pull.impulse * give) * (1.0 / (inertia.inverse_mass + give))).capped(pull.cap)
        moment = viscous_impulse(inertia.inverse, spin_lag, twist.impulse, twist.give(spin_lag)).capped(twist.cap)
        _push(body, impulse - pull.impulse, moment - twist.impulse)
        pull.impulse, twist.impulse = impulse, moment

    def relax(self, w: Arrays, row: int, index_row: int) -> None:
        self.solve(w, row, index_row)
        for spring in _batch(w, row)[1:]:
            spring.total = spring.total + spring.impulse

    def store(self, w: Arrays, row: int, index_row: int) -> None:
        (_, pull, twist), rate = _batch(w, row), 1.0 / constants(w).frame_time
        rows = lookup(w.springs, "help_row", rows_at(w.indices, index_row))
        Help(force=pull.total * rate, torque=twist.total * rate).scatter(w.helps, rows, skip_negative=True)

    def measure(self, w: Arrays, row: int, index_row: int) -> None:
        """A spring has no error."""

    def phases(self, options: Any) -> list[Entry | None]:
        return [self.load, self.prepare, self.solve, self.relax, self.store, None]
