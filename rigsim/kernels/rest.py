"""The one meaning of "at rest": no point of a body moves faster than REST_SPEED.

`rigsim run` and the measures `settle_time` and `jitter` all use it. Sleep has a stricter test, in islands.py.
"""

from __future__ import annotations

import numpy as np

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tuning import REST_SPEED
from rigsim.kernels.dynamics.scalar_vectors import along, dot, vec3d
from rigsim.kernels.jit.decorators import scalar_kernel


@scalar_kernel
def is_at_rest(speed: float) -> bool:
    return speed <= REST_SPEED


@scalar_kernel
def measure_speeds(w: Arrays, first: int, last: int) -> int:
    """Give some bodies' gauges their speeds since the last call, and return how many are not at rest.

    The speed is that at which the furthest point may have moved: (|Δx| + 2·|Δq|·radius) / Δt.
    It goes by poses, which are what is seen. A light body that is pinned under a load can keep a spin and never turn.
    """
    moving = 0
    for row in range(first, last):
        gauge, body = w.gauges[row], w.bodies[row]
        position = along(vec3d(body.position), vec3d(body.position_rest), 1.0)
        shift, apart, opposed = along(position, vec3d(gauge.position), -1.0), 0.0, 0.0
        for part in range(4):  # q and −q are one rotation
            now, before = np.float64(body.rotation[part]), gauge.rotation[part]
            apart, opposed = apart + (now - before) * (now - before), opposed + (now + before) * (now + before)
            gauge.rotation[part] = now
        turn = 2.0 * np.sqrt(min(apart, opposed))
        gauge.speed = (np.sqrt(dot(shift, shift)) + turn * np.float64(w.masses[row].radius)) / w.frame_seconds[0]
        gauge.position[0], gauge.position[1], gauge.position[2] = position
        moving += not is_at_rest(gauge.speed)
    return moving
