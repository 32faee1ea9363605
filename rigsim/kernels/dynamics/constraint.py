"""What every kind of constraint has in common: its phases, and how it reaches its bodies.

A batch is eight constraints of one kind that share no dynamic body. Each phase is given the
batch's first row of `pool` (its words) and of `indices` (its records, then each body's rows).
A batch that is not full repeats its first lane, which writes the same bits to the same places.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tables import BodyState, Constants, Inertia, Motion, Pose, SceneParameters
from rigsim.kernels.data.tuning import CHORD_TURN, MOST_TURN
from rigsim.kernels.jit.decorators import Entry
from rigsim.kernels.jit.loader import address_of
from rigsim.kernels.lanes.core import Bundle, Lanes, Rows, clamp, lookup, maximum, rows_at
from rigsim.kernels.lanes.vectors import ZERO, Sym3, Vec3, minus_times

PINNED, SLIDING, FLOOR, CAPSULES, BALL_BOX, BOX_EDGE, BOX_FACE, MESH_FACE, MESH_EDGE, MESH_POINT = range(10)
"""The first rows of `kinds`, in the order of solving within a colour."""
FIXED = 3
"""Add this to one of the last three for its form against a static body. A world numbers its other kinds from there."""


class Kind(ABC):
    """The phases of one kind of constraint. Each is compiled by itself, when a scene first needs it."""

    words: int
    """Rows of the pool to a batch."""
    bodies = 2
    is_contact = False
    """Whether its records are rows of `contacts`, and not joints."""
    measures_itself = False
    """Whether it leaves a joint's gap and excess in `joint_states` under a fixed count too."""

    def __str__(self) -> str:
        return type(self).__name__

    @abstractmethod
    def load(self, w: Arrays, row: int, index_row: int) -> None:
        """Once an attempt: copy the records into the pool."""

    @abstractmethod
    def prepare(self, w: Arrays, row: int, index_row: int) -> None:
        """Every substep: rebuild the rows from the poses, and apply the last substep's impulses."""

    @abstractmethod
    def solve(self, w: Arrays, row: int, index_row: int) -> None:
        """Every substep, before the bodies move: one iteration that also corrects errors."""

    @abstractmethod
    def relax(self, w: Arrays, row: int, index_row: int) -> None:
        """Every substep, after they move: one iteration that takes back the speed of that correction."""

    @abstractmethod
    def store(self, w: Arrays, row: int, index_row: int) -> None:
        """After the last substep: copy back. A joint writes only the rows that its `JointError` names."""

    @abstractmethod
    def measure(self, w: Arrays, row: int, index_row: int) -> None:
        """After the last substep, for error control: find how far from met the constraints are."""

    def phases(self, options: Any) -> list[Entry | None]:
        """Return each phase that a world with these `Options` needs."""
        measure = self.measure if self.measures_itself or not options.substeps else None
        return [self.load, self.prepare, self.solve, self.relax, self.store, measure]

    def addresses(self, options: Any) -> list[int]:
        return [address_of(phase) if phase else 0 for phase in self.phases(options)]


def parameters_of(w: Arrays, bodies: Rows) -> SceneParameters:
    return SceneParameters.gather(
        w.scene_parameters, lookup(w.clusters, "scene_id", lookup(w.body_topology, "cluster", bodies))
    )


def rows_to_store(w: Arrays, index_row: int) -> tuple[Rows, Rows]:
    """Return where a batch of joints keeps its states and its workspaces: −1 for nowhere."""
    records = rows_at(w.indices, index_row)
    return lookup(w.joint_errors, "state_row", records), lookup(w.joint_errors, "workspace_row", records)


def constants(w: Arrays) -> Constants:
    return Constants.at(w.constants, 0)


def chord_fade(half_turn: Vec3) -> Lanes:
    """Return how much of the second-order term counts at a joint, for a body that turns twice this far in a substep."""
    return maximum(minus_times(1.0, half_turn.dot(half_turn), 4.0 / (CHORD_TURN * CHORD_TURN)), 0.0)


def contact_fade(half_turn: Vec3) -> Lanes:
    """Return the same for a contact, which makes energy if the term falls short. So it counts in full while it can."""
    onset, end = MOST_TURN * MOST_TURN, CHORD_TURN * CHORD_TURN
    return clamp(minus_times(end / (end - onset), half_turn.dot(half_turn), 4.0 / (end - onset)), 0.0, 1.0)


@dataclass(frozen=True)
class Velocity(Bundle):
    """A body's velocities."""

    velocity: Vec3
    spin: Vec3

    def at(self, arm: Vec3) -> Vec3:
        return self.velocity.plus_cross(self.spin, arm)

    def chord(self, arm: Vec3, substep: Lanes) -> Vec3:
        """Return a point's mean velocity over the substep. It goes round its body, not along the tangent.

        Without this term a swinging limb stretches outwards and loses energy.
        """
        tangent, half = self.spin.cross(arm), self.spin * (0.5 * substep)
        return self.velocity + tangent.plus_cross(half * chord_fade(half), tangent)

    def bend(self, arm: Vec3, substep: Lanes, fade: Callable[[Vec3], Lanes] = chord_fade) -> Vec3:
        """Return what a point's chord has beyond its tangent."""
        half = self.spin * (0.5 * substep)
        return (half * fade(half)).cross(self.spin.cross(arm))

    def plus_impulse(self, inverse_mass: Lanes, inverse_inertia: Sym3, impulse: Vec3, moment: Vec3) -> Velocity:
        """The sums are not fused: a product too small for a float would leave −0, which no velocity may be."""
        return Velocity(self.velocity + impulse * inverse_mass, self.spin + inverse_inertia @ moment)

    def minus_impulse(self, inverse_mass: Lanes, inverse_inertia: Sym3, impulse: Vec3, moment: Vec3) -> Velocity:
        return Velocity(self.velocity - impulse * inverse_mass, self.spin - inverse_inertia @ moment)


STILL = Velocity(ZERO, ZERO)


class End:
    """One body of each constraint in a batch: 0 is A, 1 is B."""

    def __init__(self, w: Arrays, index_row: int, which: int) -> None:
        self._w, self._index_row = w, index_row + (1 + 2 * which)

    @property
    def _rows(self) -> Rows:
        return rows_at(self._w.indices, self._index_row)

    def start(self) -> BodyState:
        """Return the state that the frame began with."""
        return BodyState.gather(self._w.bodies, lookup(self._w.solver_bodies, "body", self._rows))

    def pose(self) -> Pose:
        return Pose.gather(self._w.poses, self._rows)

    def inertia(self) -> Inertia:
        return Inertia.gather(self._w.inertias, self._rows)

    def velocity(self) -> Velocity:
        motion = Motion.gather(self._w.motions, self._rows)
        return Velocity(motion.velocity, motion.spin)

    def set_velocity(self, velocity: Velocity) -> None:
        """Write the velocities. Those of a body that is not dynamic go to a row that nothing reads."""
        targets = rows_at(self._w.indices, self._index_row + 1)
        Motion(velocity=velocity.velocity, spin=velocity.spin).scatter(self._w.motions, targets)

    def add_inertia_floor(self, added: Lanes) -> None:
        """Add to the least inertia that the body has in the next substep."""
        pose, targets = self.pose(), rows_at(self._w.indices, self._index_row + 1)
        Pose(shift=pose.shift, rotation=pose.rotation, inertia_floor=pose.inertia_floor + added).scatter(
            self._w.poses, targets
        )


def ends(w: Arrays, index_row: int) -> tuple[End, End]:
    return End(w, index_row, 0), End(w, index_row, 1)


def offset_between(a: BodyState, b: BodyState) -> Vec3:
    """Return A's centre minus B's, as exactly a kilometre from the origin as at it."""
    return (a.position - b.position) + (a.position_rest - b.position_rest)
