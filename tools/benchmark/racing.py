"""Timing engines against each other."""

import time

import numpy as np
from scene import FRAMES

TURN = 30  # frames that one engine runs before the other has its turn


def race(scene, builders):
    """Returns each engine's seconds of stepping and its trajectory."""
    engines = {name: build() for name, build in builders.items()}
    seconds = dict.fromkeys(engines, 0.0)
    paths = {name: np.zeros((FRAMES, scene.count, scene.n, 10)) for name in engines}
    for first in range(0, FRAMES, TURN):
        for name, engine in engines.items():
            for frame in range(first, first + TURN):
                start = time.perf_counter()
                engine.step()
                seconds[name] += time.perf_counter() - start
                paths[name][frame] = engine.read().reshape(scene.count, scene.n, 10)
    return seconds, paths
