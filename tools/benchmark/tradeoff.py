"""Error against cost, for rigsim at several tolerances and for fixed counts of substeps, with MuJoCo's cost beside.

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


SERIES = {
    "rigsim, tolerance (mm)": (lambda scene, mm: Rigsim(scene, tolerance=mm), [30, 10, 3, 1], "#1565c0"),
    "rigsim, substeps": (lambda scene, count: Rigsim(scene, substeps=count), [4, 8, 16, 32], "#90a4ae"),
    "Box3D, substeps": (stiffened_box3d, [4, 8, 16], "#e65100"),
}
PANELS = {"sep_max_mm": "joint gap, the worst (mm)", "sep_p99_mm": "joint gap, 99th percentile (mm)"}


def run():
    scene = Scene("crowd")
    scene.count, scene.state = RAGDOLLS, scene.state[:RAGDOLLS]
    scene.spec["instances"] = scene.spec["instances"][:RAGDOLLS]
    builders = {
        (name, count): partial(engine, scene, count) for name, (engine, counts, _) in SERIES.items() for count in counts
    }
    seconds, paths = race(scene, builders | {("MuJoCo", 8): partial(Mujoco, scene)})
    return {
        key: {"cost": seconds[key] / seconds["Box3D, substeps", 4], "speed": FRAMES * RAGDOLLS / seconds[key]}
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
    panels[0].legend(loc="lower right", fontsize="small")
    figure.supxlabel("cost, where Box3D's default is 1; each point is labelled with its setting", size="medium")
    figure.savefig(path, dpi=100)


if __name__ == "__main__":
    found = run()
    columns = ["speed", "cost", *PANELS, "limit_max_deg", "limit_p99_deg", "pen_max_mm"]
    print(f"{'':<28}" + "".join(f"{column:>15}" for column in columns))
    for (engine, setting), row in found.items():
        print(f"{engine:<24}{setting:>4}" + "".join(f"{row[column]:>15.4g}" for column in columns))
    if sys.argv[1:]:
        draw(found, sys.argv[1])
