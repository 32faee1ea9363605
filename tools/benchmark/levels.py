"""What large levels and rays cost: python tools/benchmark/levels.py. It needs the `bench` extra."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import workload
from engine_box3d import Box3D, lib
from engine_rigsim import Rigsim, write_ply
from overheads import seconds_each
from scene import Scene

import rigsim

RAYS = 100_000
_START = """
import rigsim, sys
body = rigsim.Body(motion="static", shapes=[rigsim.Mesh(file=sys.argv[1])])
hero = rigsim.Character("humanoid", position=(0, 0, 1))
rigsim.World(rigsim.Scene(bodies={"level": body}, characters={"hero": hero})).step()
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""


def crowd_on(half_width):
    """The same 25 ragdolls on the same hills, however far those go."""
    vertices, triangles = workload.terrain_mesh(half_width)
    level = rigsim.Body(motion="static", shapes=[rigsim.Mesh(vertices=vertices, triangles=triangles)])
    keys = {"rotation": {"axis": (1, 2, 0), "angle": 0.6}}
    characters = {
        f"c{i}": rigsim.Character("humanoid", position=(6 * (i % 5 - 2), 6 * (i // 5 - 2), 1), **keys)
        for i in range(25)
    }
    return rigsim.World(rigsim.Scene(sleep=False, bodies={"level": level}, characters=characters))


def start_of(half_width):
    """Return the seconds and peak megabytes of a new process that reads a level and steps once. Linux only."""
    with tempfile.TemporaryDirectory() as folder:
        write_ply(path := Path(folder, "level.ply"), *workload.terrain_mesh(half_width))
        start = time.perf_counter()
        kilobytes = subprocess.run([sys.executable, "-c", _START, path], capture_output=True, check=True).stdout
        return time.perf_counter() - start, int(kilobytes) / 1024


def race_rays(length=50):
    """Return each engine's best seconds for the same slanting rays, and the share whose distances agree to 1 mm."""
    scene, random = Scene("terrain"), np.random.default_rng(1)
    peer, world, everything = Box3D(scene), Rigsim(scene).world, lib.b3DefaultQueryFilter()
    origins, ways = random.uniform((-60, -60, 3), (60, 60, 6), (RAYS, 3)), random.normal(size=(RAYS, 3))
    ways[:, 2] = -abs(ways[:, 2])
    ways /= np.linalg.norm(ways, axis=1, keepdims=True)
    rays, ours, theirs = list(zip(origins.tolist(), (length * ways).tolist(), strict=True)), [], []
    for _ in range(3):
        start = time.perf_counter()
        hits = world.cast_rays(origins, ways, length)
        ours.append(time.perf_counter() - start)
        found = [lib.b3World_CastRayClosest(peer.world, origin, way, everything) for origin, way in rays]
        theirs.append(time.perf_counter() - start - ours[-1])
    distances = [length * one.fraction if one.hit else np.inf for one in found]
    return min(ours), min(theirs), np.isclose(hits.distance, distances, rtol=0, atol=1e-3).mean()


def main():
    crowd_on(18).step()  # compiling is not timed
    print("a million triangles, ready in {:6.2f} s and {:.0f} MB".format(*start_of(177)))
    small, large = seconds_each([crowd_on(18), crowd_on(177)])
    print(f"  a frame, against 10,000     {large / small:6.2f} x")
    ours, theirs, agreeing = race_rays()
    print(f"{RAYS:,} rays                  {ours:6.3f} s, {theirs / ours:.2f} x Box3D's speed; {agreeing:.3%} agree")


if __name__ == "__main__":
    main()
