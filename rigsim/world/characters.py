"""A character in a running world."""

from __future__ import annotations

import numpy as np

from rigsim.kernels.lanes.core import Array
from rigsim.world.bodies import LiveBody
from rigsim.world.directory import Directory
from rigsim.world.simulation import Simulation, read_only


class LiveCharacter:
    """An instance of a rig."""

    def __init__(self, simulation: Simulation, name: str, bodies: Directory[LiveBody]) -> None:
        self._simulation, self._name = simulation, name
        parts = simulation.layout.units[name].template.index
        self.bodies = Directory("part", lambda: parts, lambda part: bodies[f"{name}.{part}"])

    @property
    def name(self) -> str:
        return self._name

    @property
    def workspaces(self) -> Array:
        """(slots, 96) float32, as built for the last step's first substep, before any solving."""
        rows = self._simulation.arrays.workspaces[self._simulation.layout.units[self._name].joints]
        return read_only(rows.view(np.float32).reshape(-1, 96))
