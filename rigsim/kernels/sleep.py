"""Sleep. Clusters that touch or are joined fall asleep together.

A sleeping cluster that an awake one may reach is solved with it, and its result is thrown away
unless they did touch. So a hit meets its real mass, and a near miss changes none of its bits.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from rigsim.kernels.collision.broad_phase import frame_time
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tuning import SLEEP_ACCELERATION, SLEEP_DRIFT, SLEEP_SPEED
from rigsim.kernels.islands import root_of
from rigsim.kernels.jit.decorators import scalar_kernel


@scalar_kernel
def _distance(a: Any, b: Any, size: int) -> float:
    total = 0.0
    for axis in range(size):
        apart = np.float64(a[axis]) - np.float64(b[axis])
        total += apart * apart
    return float(np.sqrt(total))


@scalar_kernel
def _may_sleep(w: Arrays, number: int) -> bool:
    """Judge a cluster that has been slow for long enough by what this frame did to it.

    Easing a joint shut, or a shape out of another, moves bodies and leaves them no speed: its wait begins again.
    A sleeper keeps its last reactions, so one that still rings waits, at most as long again, for a frame of balance.
    """
    cluster, time, balanced = w.clusters[number], frame_time(w), True
    for body in range(cluster.first_body, cluster.last_body):
        row, start = w.cluster_rows[number].body_row + body, w.bodies[body]
        pose = w.poses[row]
        x, y, z = np.float64(pose.shift[0]), np.float64(pose.shift[1]), np.float64(pose.shift[2])
        turn = 2.0 * _distance(pose.rotation, start.rotation, 4)
        if np.sqrt(x * x + y * y + z * z) + turn * np.float64(w.masses[body].radius) > SLEEP_DRIFT * time:
            cluster.still_frames = 0
            return False
        if _distance(w.motions[row].velocity, start.velocity, 3) > SLEEP_ACCELERATION * time:
            balanced = False
    return balanced or bool(cluster.still_frames >= 2 * w.options[0].sleep_frames)


@scalar_kernel
def update_sleep(w: Arrays) -> None:
    """Decide which of the clusters whose results are kept go to sleep, or wake."""
    own = w.counts[0].own
    for place in range(own):
        w.clusters[w.group_clusters[place]].can_sleep = 1
    for place in range(own):
        number = w.group_clusters[place]
        cluster = w.clusters[number]
        if w.attempts[number].is_kept:
            if not cluster.asleep:
                cluster.still_frames = cluster.still_frames + 1 if np.float64(cluster.speed) < SLEEP_SPEED else 0
            if cluster.still_frames < w.options[0].sleep_frames or not (cluster.asleep or _may_sleep(w, number)):
                w.clusters[root_of(w, number)].can_sleep = 0
    for place in range(own):
        number = w.group_clusters[place]
        if w.attempts[number].is_kept:
            w.clusters[number].asleep = w.clusters[root_of(w, number)].can_sleep
