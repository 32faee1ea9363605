"""What threads gain, as a ratio to one thread in the same process.

    python tools/benchmark/threads.py [THREADS ...]

`apart` is what the machine gives to as many separate worlds, which never wait for each other.
The serial share is the time that a frame spends outside shared jobs, as a part of that frame on one thread.
"""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from overheads import TURN, crowd, pile

import rigsim
from rigsim.kernels.threads import crew

FRAMES = 300
REFLEXES = {"mode": "normal", "reflexes": ["balance", "brace", "get_up"]}
SCENES = {
    "limp crowd": lambda: crowd(256),
    "walking crowd": lambda: crowd(256, mode="normal", clip="walk", root="follow"),
    "balancing crowd": lambda: crowd(256, **REFLEXES),
    "assisted crowd": lambda: crowd(256, clip="walk", root="assisted", **REFLEXES),
    "pile of 64": lambda: pile(64),
    "one ragdoll": lambda: crowd(1),
}


class Stopwatch:
    def __init__(self, function):
        self.function, self.seconds = function, 0.0

    def __call__(self, *arguments):
        start = time.perf_counter()
        result = self.function(*arguments)
        self.seconds += time.perf_counter() - start
        return result


def race(scene, threads, jobs):
    """Return the gain, the machine's own, and the serial share. The worlds take turns, so drift hits all alike."""
    one, many, *apart = (rigsim.World(scene, threads=count) for count in (1, threads, *[1] * threads))
    for world in (one, many, *apart):
        world.step()
    with ThreadPoolExecutor(threads) as pool:
        side_by_side = Stopwatch(lambda frames: list(pool.map(lambda world: world.step(frames), apart)))
        alone, shared, jobs.seconds = Stopwatch(one.step), Stopwatch(many.step), 0.0
        for _ in range(0, FRAMES, TURN):
            for step in (alone, shared, side_by_side):
                step(TURN)
    if one.snapshot() != many.snapshot():
        sys.exit(f"{threads} threads changed the bits.")
    serial = (shared.seconds - jobs.seconds) / alone.seconds
    return alone.seconds / shared.seconds, threads * alone.seconds / side_by_side.seconds, serial


def main():
    rigsim.World(crowd(32), threads=2).step()
    (only,) = crew._free[os.getpid()]
    only._lead = jobs = Stopwatch(only._lead)
    for threads in map(int, sys.argv[1:] or [os.cpu_count()]):
        for name, make in SCENES.items():
            gain, apart, serial = race(make(), threads, jobs)
            print(f"{name:16} {threads:3} threads {gain:6.2f} x   apart {apart:6.2f} x   serial {serial:6.1%}")


if __name__ == "__main__":
    main()
