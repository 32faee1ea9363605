"""A file's world: its unit, its up axis and its handedness."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rigsim.exchange.comparing.file_poses import FilePoses
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array


def turn_up(up: Array) -> Array:
    """Return the shortest turn that makes an axis the world's Z."""
    return r.between(up, r.Z)


class Axes(NamedTuple):
    """A point p of the file is at `position + rotation · (scale · p)`, once a left-handed one has been reflected."""

    scale: float = 1.0
    rotation: Array = r.IDENTITY
    position: Array = np.zeros(3)
    is_left_handed: bool = False

    @property
    def up(self) -> str:
        way = r.rotate(r.inverse(self.rotation), r.Z)
        index = int(np.argmax(abs(way)))
        return "-" * int(way[index] < 0) + "xyz"[index]

    def into_world(self, poses: FilePoses) -> FilePoses:
        """Unity, which has Y up, reflects X when it imports a model. Unreal, with Z up, reflects Y."""
        flips = np.ones(3)
        flips[int(self.up[-1] != "y")] = -1.0 if self.is_left_handed else 1.0
        axial = flips * flips.prod()
        positions, rotations, velocities, spins = poses
        return FilePoses(
            self.position + r.rotate(self.rotation, positions * flips * self.scale),
            r.multiply(self.rotation, rotations * [*axial, 1.0]),
            None if velocities is None else r.rotate(self.rotation, velocities * flips * self.scale),
            None if spins is None else r.rotate(self.rotation, spins * axial),
        )

    def __str__(self) -> str:
        hand = "left" if self.is_left_handed else "right"
        return f"{self.up.upper()} up, {hand}-handed, in units of {self.scale:.4g} m"
