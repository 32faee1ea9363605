"""rigsim beside Box3D at its defaults, on one workload in one run. Prints a table, or JSON.

    python tools/benchmark                       every scene
    python tools/benchmark crowd --tolerance 10  or a fixed count, as --substeps 16
    python tools/benchmark sweep                 1,000 drops as a sweep, against the crowd

It needs the `bench` extra. Speeds are ragdoll-frames per second of stepping. They drift on a busy
machine, so the engines take turns, and only the ratio should be compared between runs.
"""

import argparse
import json

import metrics
import numpy as np
import sweeping
from engine_box3d import Box3D
from engine_rigsim import Rigsim
from racing import race
from scene import FRAMES, Scene

SCENES = ["single", "crowd", "terrain", "pile", "chain"]


def compare(name, seed=1, only=None, **settings):
    scene = Scene(name, seed)
    builders = {"box3d": lambda: Box3D(scene), "rigsim": lambda: Rigsim(scene, **settings)}
    builders = {only: builders[only]} if only else builders
    for build in builders.values():
        build().step()  # compiling is not timed
    runs = [race(scene, builders) for _ in range(9 if scene.count == 1 else 1)]
    report = {}
    for engine, path in runs[0][1].items():
        seconds = np.median([run[0][engine] for run in runs])
        report[engine] = {"speed": round(FRAMES * scene.count / seconds)} | metrics.measure(scene, path)
    if not only:
        report["speed_ratio"] = round(report["rigsim"]["speed"] / report["box3d"]["speed"], 2)
    return report


def table(name, report):
    engines = [engine for engine in ("box3d", "rigsim") if engine in report]
    lines = [f"{name:<22}" + "".join(f"{engine:>12}" for engine in engines)]
    for measure in report[engines[-1]]:
        lines.append(f"  {measure:<20}" + "".join(f"{report[engine].get(measure)!s:>12}" for engine in engines))
    if "speed_ratio" in report:
        lines.append(f"  {'speed_ratio':<20}{report['speed_ratio']:>24}")
    return "\n".join(lines) + "\n"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scene", nargs="?", choices=[*SCENES, "sweep"])
    parser.add_argument("--only", choices=["box3d", "rigsim"])
    parser.add_argument("--json", action="store_true")
    accuracy = parser.add_mutually_exclusive_group()
    accuracy.add_argument("--tolerance", type=float, help="in mm, and as many degrees")
    accuracy.add_argument("--substeps", type=int)
    for option in ("--seed", "--threads"):
        parser.add_argument(option, type=int)
    options = {key: value for key, value in vars(parser.parse_args()).items() if value is not None}
    names, as_json = [options.pop("scene")] if "scene" in options else SCENES, options.pop("json")
    if names == ["sweep"] and options.keys() & {"only", "threads"}:
        parser.error("sweep is measured for rigsim alone, on one thread")
    for name in names:
        report = sweeping.compare(**options) if name == "sweep" else compare(name, **options)
        text = sweeping.table if name == "sweep" else table
        print(json.dumps({name: report}) if as_json else text(name, report), flush=True)


if __name__ == "__main__":
    main()
