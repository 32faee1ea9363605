"""What becomes of cached contacts when bodies are removed or moved away. A world may do this in every frame."""

from __future__ import annotations

from typing import Any

import numpy as np

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.jit.loader import runner
from rigsim.maths.arrays import Array


@scalar_kernel
def _holder(w: Arrays, shape: int, likely: int) -> int:
    """Return a shape's cluster, which is looked up only if it is not the likely one."""
    if w.clusters[likely].first_shape <= shape < w.clusters[likely].last_shape:
        return likely
    return int(w.body_topology[w.shapes[shape].body].cluster)


@scalar_kernel
def _wake(cluster: Any) -> None:
    cluster.asleep = cluster.still_frames = 0


@scalar_kernel
def _wake_touching(w: Arrays, first: int, last: int) -> int:
    for number in range(first, last):
        cluster = w.clusters[number]
        if w.is_leaving[number]:
            _wake(cluster)
        for place in range(cluster.first_cached, cluster.first_cached + cluster.cached):
            a, b = _holder(w, w.cache[place].shape_a, number), _holder(w, w.cache[place].shape_b, number)
            if w.is_leaving[a] or w.is_leaving[b]:
                _wake(w.clusters[a])
                _wake(w.clusters[b])
    return 0


@scalar_kernel
def _renumber_contacts(w: Arrays, first: int, last: int) -> int:
    for number in range(first, last):
        cluster = w.clusters[number]
        count, cluster.cached = cluster.cached, 0
        for place in range(cluster.first_cached, cluster.first_cached + count):
            contact = w.cache[place]
            contact.shape_a, contact.shape_b = w.shape_numbers[contact.shape_a], w.shape_numbers[contact.shape_b]
            if min(contact.shape_a, contact.shape_b) >= 0:
                if place != cluster.first_cached + cluster.cached:
                    w.cache[cluster.first_cached + cluster.cached] = contact
                cluster.cached += 1
    return 0


def load_departures() -> None:
    """Compile these with the solver, so that the first removal does not stall a frame."""
    for entry in (_wake_touching, _renumber_contacts):
        runner(entry)


def wake_touching(w: Arrays, clusters: list[int]) -> None:
    """Wake some clusters, and those that touch them."""
    w.is_leaving = np.zeros(len(w.clusters), np.uint8)
    w.is_leaving[clusters] = 1
    runner(_wake_touching)(w, 0, len(w.clusters))


def renumber_contacts(w: Arrays, shapes: Array) -> None:
    """Give the cached contacts the new number of each shape, and drop those of a shape whose number is −1."""
    w.shape_numbers = shapes
    runner(_renumber_contacts)(w, 0, len(w.clusters))
