"""A sweep of 1,000 drops beside the crowd, in processor time on one thread.

Both have the same rig and never sleep. The crowd's time is stepping alone, taken before and after the sweep. The
sweep's is everything: making variants, building worlds, the usual measures, and writing the file.
"""

import tempfile
import time
from pathlib import Path

from engine_rigsim import Rigsim
from scene import FRAMES, Scene

DROPS = 1000
VALUES = {
    "c0.rotation.euler.x": "uniform(-55deg,55deg)",
    "c0.rotation.euler.y": "uniform(-55deg,55deg)",
    "c0.angular_velocity.x": "normal(0,1.15)",
    "c0.angular_velocity.y": "normal(0,1.15)",
    "c0.angular_velocity.z": "normal(0,1.15)",
}


def compare(seed=1, **settings):
    import rigsim

    crowd, scene = Scene("crowd", seed), Rigsim(Scene("single", seed), **settings).world.scene

    def crowd_seconds():
        world = Rigsim(crowd, **settings).world
        start = time.process_time()
        world.step(FRAMES)
        return time.process_time() - start

    rigsim.sweep(scene, VALUES, samples=8, frames=2)  # compiling is not timed
    before = crowd_seconds()
    with tempfile.TemporaryDirectory() as folder:
        start = time.process_time()
        rows = rigsim.sweep(scene, VALUES, samples=DROPS, seed=seed, threads=1, output=Path(folder, "drops.csv")).rows
        speed = FRAMES * sum(not row["error"] for row in rows) / (time.process_time() - start)
    crowd_speed = 2 * FRAMES * crowd.count / (before + crowd_seconds())
    return {"speed": round(speed), "crowd_speed": round(crowd_speed), "speed_ratio": round(speed / crowd_speed, 2)}


def table(name, report):
    return "\n".join([name, *(f"  {figure:<20}{value:>24}" for figure, value in report.items())]) + "\n"
