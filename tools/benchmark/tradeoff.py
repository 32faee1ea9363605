"""Error against cost, for rigsim and Box3D at several numbers of substeps, with MuJoCo's cost beside them.

    python tools/benchmark/tradeoff.py docs/error_against_cost.png

All take turns in one run, on the first 64 ragdolls of the crowd.
"""

import sys
from functools import partial

import matplotlib.pyplot as plt
import metrics
from engine_box3d import Box3D
from engine_mujoco import Mujoco
from engine_rigsim import Rigsim
from racing import race
from scene import FRAMES, Scene

RAGDOLLS = 64


def stiffened_box3d(scene, substeps):
    """Box3D gains from more substeps only if its joints stiffen too. At 4, this is its default."""
    return Box3D(scene, substeps, hertz=15 * substeps)


SERIES = {"rigsim": (Rigsim, [4, 8, 16, 32], "#1565c0"), "Box3D": (stiffened_box3d, [4, 8, 16], "#e65100")}
PANELS = {"sep_p99_mm": "joint gap, 99th percentile (mm)", "limit_p99_deg": "past a limit, 99th percentile (°)"}


def run():
    scene = Scene("crowd")
    scene.count, scene.state = RAGDOLLS, scene.state[:RAGDOLLS]
    scene.spec["instances"] = scene.spec["instances"][:RAGDOLLS]
    builders = {
        (name, count): partial(engine, scene, substeps=count)
        for name, (engine, counts, _) in SERIES.items()
        for count in counts
    }
    seconds, paths = race(scene, builders | {("MuJoCo", 8): partial(Mujoco, scene)})
    return {
        key: {"cost": seconds[key] / seconds["Box3D", 4], "speed": FRAMES * RAGDOLLS / seconds[key]}
        | metrics.measure(scene, paths[key])
        for key in seconds
    }


def draw(results, path):
    figure, panels = plt.subplots(1, 2, figsize=(9, 3.6), layout="constrained")
    for axes, (measure, title) in zip(panels, PANELS.items(), strict=True):
        for name, (_, counts, colour) in SERIES.items():
            points = [(results[name, count]["cost"], results[name, count][measure]) for count in counts]
            axes.loglog(*zip(*points, strict=True), "o-", color=colour, label=name)
            for count, point in zip(counts, points, strict=True):
                axes.annotate(count, point, xytext=(5, 3), textcoords="offset points", color=colour)
        axes.axvline(results["MuJoCo", 8]["cost"], color="grey", linestyle=":", label="MuJoCo's cost")
        axes.set(title=title, xticks=[0.25, 0.5, 1, 2, 4, 8])
        axes.tick_params(which="minor", labelbottom=False, labelleft=False)
        axes.margins(0.1)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_major_formatter("{x:g}")
        axes.grid(alpha=0.3, which="both")
    panels[0].legend(loc="lower right")
    figure.supxlabel("cost, where Box3D's default is 1; each point is labelled with its substeps", size="medium")
    figure.savefig(path, dpi=100)


if __name__ == "__main__":
    found = run()
    columns = ["speed", "cost", *PANELS, "sep_max_mm", "pen_max_mm"]
    print(f"{'':<12}" + "".join(f"{column:>15}" for column in columns))
    for (engine, substeps), row in found.items():
        print(f"{engine:<8}{substeps:>4}" + "".join(f"{row[column]:>15.4g}" for column in columns))
    if sys.argv[1:]:
        draw(found, sys.argv[1])
