"""Run seeded random scenes, and count those that go wrong: python tools/soak --seeds 10000

A seed decides its family and its whole case, so `--first SEED --seeds 1` repeats one.
"""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from cases import FAMILIES, family_of
from watch import Outcome, watch


def report(name: str, outcomes: list[Outcome]) -> None:
    worst, deepest = max(outcomes, key=lambda one: one.gain), max(outcomes, key=lambda one: one.depth)
    print(
        f"{name}: {len(outcomes)} cases, {np.mean([one.substeps for one in outcomes]):.1f} substeps a frame,",
        f"{sum(one.missed_frames > 0 for one in outcomes)} with a miss;",
        f"largest gain {100 * worst.gain:.3g}% (seed {worst.seed}),",
        f"deepest centre {1000 * deepest.depth:.1f} mm under the ground (seed {deepest.seed})",
    )
    for fault in sorted({fault for one in outcomes for fault in one.faults}):
        seeds = [one.seed for one in outcomes if fault in one.faults]
        print(f"  {fault}: {len(seeds)}, such as seeds", *seeds[:10])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=600, help="how many")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--family", choices=FAMILIES, help="of every case, in place of each seed's own")
    parser.add_argument("--frames", type=int, default=180, help="the length of a case, at 60 a second")
    parser.add_argument("--substeps", type=int, help="a fixed count, in place of the default tolerance")
    parser.add_argument("--max-substeps", type=int, help="in place of the default")
    options = parser.parse_args()
    if options.seeds < 1 or options.frames < 1 or options.first < 0:
        parser.error("--seeds and --frames must be at least 1, and --first at least 0")
    settings = {"substeps": options.substeps, "max_substeps": options.max_substeps}
    run = partial(watch, family=options.family, frames=options.frames, **settings)
    with ProcessPoolExecutor() as pool:
        outcomes = list(pool.map(run, range(options.first, options.first + options.seeds), chunksize=20))
    for family in FAMILIES:
        if own := [one for one in outcomes if (options.family or family_of(one.seed)) == family]:
            report(family, own)
    return int(any(one.faults for one in outcomes))


if __name__ == "__main__":
    sys.exit(main())
