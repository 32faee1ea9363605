"""What features and scale cost, each as a ratio to a plain run in the same process.

    python tools/benchmark/overheads.py [--cold]

`--cold` also times a first run, with nothing compiled.
"""

import contextlib
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import rigsim
from rigsim.kernels.jit.loader import running_time

TURN = 30


def crowd(count, **settings):
    """The bundled humanoid, with sleep off so that every frame does its work."""
    tilt = {"axis": (1, 2, 0), "angle": 0.6}
    keys = settings or {"rotation": tilt}
    characters = {
        f"c{i}": rigsim.Character("humanoid", position=(8 * (i % 50), 8 * (i // 50), 0 if settings else 1), **keys)
        for i in range(count)
    }
    return rigsim.Scene(ground=True, sleep=False, characters=characters)


def pile(count, **settings):
    """Eight criss-crossed layers of ragdolls, lying down."""
    side = round((count / 8) ** 0.5)
    characters = {
        f"c{i}": rigsim.Character(
            "humanoid",
            position=(i % side, 0.8 * (i // side % side), 0.3 + 0.5 * (layer := i // side**2)),
            rotation={"euler": [0, 1.57, 1.57 * (layer % 2)]},
        )
        for i in range(count)
    }
    return rigsim.Scene(ground=True, sleep=False, characters=characters, **settings)


def bullet_ratio(count=200, frames=300):
    plain, shot = (rigsim.World(crowd(count)) for _ in range(2))
    totals = {plain: 0.0, shot: 0.0}
    for first in range(0, frames, TURN):
        for world in totals:
            start = time.process_time()
            for frame in range(first, first + TURN):
                if world is shot:
                    world.add_body(f"b{frame}", rigsim.Body(position=(-9, 0, 1), shapes=[rigsim.Sphere(0.02)]))
                    if frame:
                        world.remove_body(f"b{frame - 1}")
                world.step()
            totals[world] += time.process_time() - start
    return totals[shot] / totals[plain]


def seconds_each(worlds, frames=300):
    """Return each world's time for a character's frame, less compiling. They take turns, so drift hits all alike."""
    totals = [0.0] * len(worlds)
    for _ in range(0, frames, TURN):
        for index, world in enumerate(worlds):
            start = running_time()
            world.step(TURN)
            totals[index] += running_time() - start
    return [total / frames / len(world.characters) for total, world in zip(totals, worlds, strict=True)]


def recording_ratio(count, level, frames):
    worlds = [rigsim.World(crowd(count)) for _ in range(2)]
    with tempfile.TemporaryDirectory() as folder, rigsim.record(worlds[1], Path(folder, "r.rigrec"), level=level):
        plain, recorded = seconds_each(worlds, frames)
    return recorded / plain


def peak_kilobytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1024 if sys.platform == "darwin" else 1)


def command_seconds(cold):
    with tempfile.TemporaryDirectory() if cold else contextlib.nullcontext() as folder:
        environment, start = os.environ | ({"RIGSIM_CACHE_DIR": folder} if cold else {}), time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "rigsim", "run", "drop"], env=environment, capture_output=True, check=True
        )
        return time.perf_counter() - start


def main():
    command_seconds(cold=False)  # compiling here would raise this process's peak memory
    small, before, start = rigsim.World(crowd(256)), peak_kilobytes(), time.perf_counter()
    large = rigsim.World(crowd(2560))
    print(f"2,560 characters built in     {time.perf_counter() - start:6.2f} s")
    few, many = seconds_each([small, large], 120)
    print(f"  cost each, against 256      {many / few:6.2f} x")
    print(f"  memory each                 {(peak_kilobytes() - before) / 2560:6.0f} kB")
    walking = crowd(256, mode="normal", clip="walk", root="follow")
    limp, walks = seconds_each([rigsim.World(crowd(256)), rigsim.World(walking)])
    print(f"a crowd following a clip      {walks / limp:6.2f} x")
    reflexes = {"mode": "normal", "reflexes": ["balance", "brace", "get_up"]}
    scenes = crowd(256, mode="normal"), crowd(256, **reflexes), crowd(256, clip="walk", root="assisted", **reflexes)
    holds, balances, assisted, follows = seconds_each([rigsim.World(scene) for scene in (*scenes, walking)])
    print(f"reflexes, against a held pose {balances / holds:6.2f} x")
    print(f"assisted, against following   {assisted / follows:6.2f} x")
    print(f"a bullet a frame among 200    {bullet_ratio():6.2f} x")
    few, many = seconds_each([rigsim.World(pile(count, substeps=16)) for count in (64, 640)], 60)
    print(f"a pile of 640, against 64     {10 * many / few:6.1f} x")
    print(f"hashes of a crowd             {recording_ratio(256, 'hashes', 300):6.2f} x")
    print(f"every word of one character   {median(recording_ratio(1, 'full', 300) for _ in range(9)):6.2f} x")
    print(f"rigsim run drop, cached       {command_seconds(cold=False):6.2f} s")
    if "--cold" in sys.argv:
        print(f"rigsim run drop, first ever   {command_seconds(cold=True):6.1f} s")


if __name__ == "__main__":
    main()
