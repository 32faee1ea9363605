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
POSES = {
    "c0.rotation.euler.x": "uniform(-55deg,55deg)",
    "c0.rotation.euler.y": "uniform(-55deg,55deg)",
    "c0.angular_velocity.x": "normal(0,1.15)",
    "c0.angular_velocity.y": "normal(0,1.15)",
    "c0.angular_velocity.z": "normal(0,1.15)",
}
VARIED = {
    "poses": POSES,
    "friction": {"friction": "uniform(0.2,1)"},
    "gravity": {"gravity.z": "uniform(-12,-7.6)"},
    "override": {"c0.overrides.15.angular.friction": "uniform(0,4)"},
    "rig": {"c0.rig.bodies.head.mass": "uniform(3,7)"},
}


class InTurn(Executor):
    """Runs each task as it is given, so that nothing runs during the crowd's turn."""

    def submit(self, function, *arguments):
        future = Future()
        future.set_result(function(*arguments))
        return future


def compare(**settings):
    return {name: _race(values, **settings) for name, values in VARIED.items()}


def _race(values, seed=1, **settings):
    import rigsim

    crowd, scene = Scene("crowd", seed), Rigsim(Scene("single", seed), **settings).world.scene
    world, turns = Rigsim(crowd, **settings).world, []

    def crowds_turn(done, total):
        start = time.process_time()
        world.step(FRAMES * done // total - world.frame)
        turns.append(time.process_time() - start)

    rigsim.sweep(scene, values, samples=8, frames=2)  # compiling is not timed
    with tempfile.TemporaryDirectory() as folder:
        options = {"output": Path(folder, "drops.csv"), "executor": InTurn(), "progress": crowds_turn}
        start = time.process_time()
        rows = rigsim.sweep(scene, values, samples=DROPS, seed=seed, **options).rows
        seconds = time.process_time() - start - sum(turns)
    speed, crowd_speed = FRAMES * sum(not row["error"] for row in rows) / seconds, FRAMES * crowd.count / sum(turns)
    return {"speed": round(speed), "crowd_speed": round(crowd_speed), "speed_ratio": round(speed / crowd_speed, 2)}


def table(name, report):
    rows = {name: next(iter(report.values())).keys()} | {f"  {varied}": row.values() for varied, row in report.items()}
    return "".join(f"{label:<12}{''.join(f'{cell:>14}' for cell in cells)}\n" for label, cells in rows.items())
