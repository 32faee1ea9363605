"""What a type of joint has to say for itself.

A law turns its ends into rows. Each row has a value, and a Jacobian: for each end, the two vectors
whose dot products with that body's velocity and spin add up to the value's rate.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import ClassVar, NamedTuple

from rigsim.kernels.constraints.contacts.manifolds import direction_of
from rigsim.kernels.data.joints import JointSettings
from rigsim.kernels.lanes.core import Lanes
from rigsim.kernels.lanes.trig import rotation_vector
from rigsim.kernels.lanes.vectors import ZERO, Quat, Vec3, X, Y, Z


class RowType(Enum):
    LOCKED = "value = 0, solved in one block with the other locked rows"
    BOUNDED = "low ≤ value ≤ high"
    RATE = "low ≤ its rate ≤ high, under a cap"
    SPRING = "a force in proportion to value − low"


class RowSpec(NamedTuple):
    type: RowType
    angular: bool = False
    is_straight: bool = False
    """Whether its direction is fixed in the world, so that only its arms turn."""

    @property
    def holds_position(self) -> bool:
        return self.type in (RowType.LOCKED, RowType.BOUNDED)


PINNED = (RowSpec(RowType.LOCKED, is_straight=True),) * 3
LOCKED_TURN = RowSpec(RowType.LOCKED, angular=True)


class Term(NamedTuple):
    """One end's part of a Jacobian."""

    end: int
    linear: Vec3
    angular: Vec3


class Row(NamedTuple):
    value: Lanes
    terms: Sequence[Term]
    limits: tuple[Lanes, Lanes] | None = None
    """In place of the row's settings."""


@dataclass(frozen=True)
class End:
    """A point and a frame, fixed in a body. Vectors are in world axes."""

    index: int
    position: Vec3
    """From an origin that all of a joint's ends share."""
    arm: Vec3
    """From the body's centre of mass."""
    body: Quat
    frame: Quat
    turned: Vec3
    """By how much the body has turned since the rows were last built."""

    def along(self, direction: Vec3, point: Vec3 | None = None) -> Term:
        """The speed in a direction of this end, or of the body's material at another point."""
        arm = self.arm if point is None else self.arm + (point - self.position)
        return Term(self.index, direction, arm.cross(direction))

    def about(self, axis: Vec3) -> Term:
        """The body's spin about an axis."""
        return Term(self.index, ZERO, axis)


class LawInputs(NamedTuple):
    """All that a law may read."""

    ends: Sequence[End]
    parameters: Sequence[Lanes]
    last: Sequence[Lanes]
    """Each row's value when it was last built."""
    origin: Vec3
    """Where in the world the ends' positions are measured from."""
    settings: JointSettings
    user_outputs: Sequence[Lanes]
    """What code outside the lanes has worked out for this law."""


@dataclass(frozen=True)
class Law(ABC):
    """Equal laws share their compiled code, so whatever shapes that code must be a field."""

    parameters: ClassVar[int] = 0
    user_outputs: ClassVar[int] = 0

    @property
    @abstractmethod
    def specs(self) -> tuple[RowSpec, ...]:
        """What each row is for. Locked rows come first; of the others, the last has the last word."""

    @abstractmethod
    def rows(self, inputs: LawInputs) -> list[Row]: ...


def coincide(a: End, b: End) -> list[Row]:
    """Three rows: A's anchor minus B's, in world axes. Both are pushed at one point, which keeps angular momentum."""
    gap = a.position - b.position
    return [Row(gap.dot(axis), [a.along(axis), b.along(-axis, a.position)]) for axis in (X, Y, Z)]


def aligned(a: End, b: End) -> list[Row]:
    """Three rows: the rotation from B's frame to A's, in world axes. Their Jacobians are exact where they are 0."""
    turn = rotation_vector(a.frame * b.frame.inverse())
    return [turning(a, b, turn.dot(axis), axis) for axis in (X, Y, Z)]


def turning(a: End, b: End, value: Lanes, axis: Vec3) -> Row:
    """A row whose rate is A's spin minus B's about an axis."""
    return Row(value, [a.about(axis), b.about(-axis)])


def travel(a: End, b: End, axis: Vec3) -> Row:
    """How far A's anchor is from B's along an axis that turns with B."""
    return Row((a.position - b.position).dot(axis), [a.along(axis), b.along(-axis, a.position)])


def distance(a: End, b: End, scale: Lanes = 1.0) -> Row:
    """The distance between two anchors, times a scale. Where it is nothing, it grows upwards."""
    direction, length = direction_of(a.position - b.position)
    return Row(length * scale, [a.along(direction * scale), b.along(-(direction * scale))])
