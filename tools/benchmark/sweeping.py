"""A sweep of 1,000 drops beside the crowd, in processor time on one thread.

Both have the same rig and never sleep. The crowd's time is stepping alone, in turns between the sweep's chunks. The
sweep's is everything: making variants, building worlds, the usual measures, and writing the file.
"""

import tempfile
import time
from concurrent.futures import Executor, Future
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


class InTurn(Executor):
    """Runs each task as it is given, so that nothing runs during the crowd's turn."""

    def submit(self, function, *arguments):
        future = Future()
        future.set_result(function(*arguments))
        return future


def compare(seed=1, **settings):
    import rigsim

    crowd, scene = Scene("crowd", seed), Rigsim(Scene("single", seed), **settings).world.scene
    world, turns = Rigsim(crowd, **settings).world, []

    def crowds_turn(done, total):
        start = time.process_time()
        world.step(FRAMES * done // total - world.frame)
        turns.append(time.process_time() - start)

    rigsim.sweep(scene, VALUES, samples=8, frames=2)  # compiling is not timed
    with tempfile.TemporaryDirectory() as folder:
        options = {"output": Path(folder, "drops.csv"), "executor": InTurn(), "progress": crowds_turn}
        start = time.process_time()
        rows = rigsim.sweep(scene, VALUES, samples=DROPS, seed=seed, **options).rows
        seconds = time.process_time() - start - sum(turns)
    speed, crowd_speed = FRAMES * sum(not row["error"] for row in rows) / seconds, FRAMES * crowd.count / sum(turns)
    return {"speed": round(speed), "crowd_speed": round(crowd_speed), "speed_ratio": round(speed / crowd_speed, 2)}


def table(name, report):
    return "\n".join([name, *(f"  {figure:<20}{value:>24}" for figure, value in report.items())]) + "\n"
