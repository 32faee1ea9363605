"""Print the figures of docs/reflexes.md. The falls and shoves are seeded, so the same code gives the same figures.

python tools/reflexes/measure.py [CLIP.bvh ...] [RIG ...]

Without rigs it measures the bundled humanoid in full. With them, it gives a line for each.
"""

import sys
import warnings
from pathlib import Path

import numpy as np
from crowd import SHOVED_AT, Crowd, scene, shove
from outcomes import following, getting_up, head_landing, standing

import rigsim
from rigsim.maths.arrays import Array

ROUND = range(0, 360, 45)
ALL = ["balance", "brace", "get_up"]


def stood(rig: rigsim.Rig, shoves: list[tuple[float, float]], **floor: float) -> Array:
    scenes = [scene(rig, shove(rig, *each), reflexes=["balance"], **floor) for each in shoves]
    return standing(Crowd(scenes))[:, 0] > 0


def hardest(rig: rigsim.Rig) -> list[int]:
    """Return, for each direction, the impulse up to which it stands every shove, in steps of 5 N·s."""
    sizes = range(5, 125, 5)
    table = stood(rig, [(way, size) for way in ROUND for size in sizes]).reshape(len(ROUND), -1)
    return (5 * table.cumprod(axis=1).sum(axis=1)).tolist()


def random_shoves(rig: rigsim.Rig, count: int, scale: float = 1) -> float:
    random = np.random.default_rng(1)
    return stood(rig, [(random.uniform(0, 360), scale * random.uniform(10, 60)) for _ in range(count)]).mean()


def on_slope(rig: rigsim.Rig, impulse: float) -> float:
    return np.mean([stood(rig, [(way, impulse) for way in ROUND], slope=10, downhill=fall) for fall in ROUND])


def unpushed(rig: rigsim.Rig) -> str:
    crowd = Crowd([scene(rig, reflexes=["balance"]).replace(sleep=False)])
    places = np.array([crowd.w.senses[0].soles.copy() for _ in crowd.frames(3600)])
    return f"{crowd.counts['step'][0]} steps, feet moved {1000 * abs(places - places[60]).max():.1f} mm"


def falls(rig: rigsim.Rig, count: int, slope: float = 0) -> str:
    """Half go limp as they are shoved, and half are knocked over with every reflex on."""
    random, scenes = np.random.default_rng(2), []
    for number in range(count):
        cue, limp = shove(rig, random.uniform(0, 360), random.uniform(110, 150)), number % 2
        cues = [cue, rigsim.Cue(frame=SHOVED_AT, character="a", mode="ragdoll")][: 1 + limp]
        reflexes = ["balance", "get_up"] if limp else ALL
        scenes.append(scene(rig, *cues, slope=slope, downhill=random.uniform(0, 360), reflexes=reflexes))
    rising, whole, jump, used, _ = getting_up(Crowd(scenes)).T
    return (
        f"{(rising < 6).mean():.0%} stand within 6 s of starting (median {np.median(rising):.1f} s), "
        f"{(whole < 6).mean():.0%} within 6 s of the shove; a body moves up to {100 * jump.max():.1f} cm in a frame; "
        f"{used.mean():.0%} of the help is used"
    )


def head_speeds(rig: rigsim.Rig) -> str:
    shoves, limp = [(way, size) for way in range(0, 360, 15) for size in (90, 105, 120, 135, 150)], {"mode": "ragdoll"}
    ways = {"limp": [], "brace": ["brace"], "balance and brace": ["balance", "brace"]}
    found = []
    for name, reflexes in ways.items():
        cues = [] if reflexes else [rigsim.Cue(frame=SHOVED_AT, character="a", **limp)]
        speed, fell = head_landing(Crowd([scene(rig, shove(rig, *s), *cues, reflexes=reflexes) for s in shoves])).T
        found.append(f"{name} {speed[fell > 0].mean():.2f} m/s")
    return ", ".join(found)


def hit_while_walking(rig: rigsim.Rig, impulse: float) -> str:
    hits = [(way, frame) for way in ROUND for frame in (70, 87, 104)]
    walker = {"root": "assisted", "clip": "walk"}
    crowd = Crowd([scene(rig, **walker), *(scene(rig, shove(rig, way, impulse, at), **walker) for way, at in hits)])
    heads = np.array([crowd.w.bodies["position"][crowd.heads] for _ in crowd.frames(330)])
    apart = np.linalg.norm(heads - heads[:, :1], axis=2)
    moved = [100 * apart[: at + 30, 1 + index].max() for index, (_, at) in enumerate(hits)]
    fell = (crowd.counts["fall"] > 0).sum()
    return f"{fell} of {len(hits)} fall; the head moves {min(moved):.0f} to {max(moved):.0f} cm"


def follows(rig: rigsim.Rig, clip: str, **floor: float) -> str:
    distance, angle, used, _, fell = following(Crowd([scene(rig, root="assisted", clip=clip, **floor)]))[0]
    return "falls" if fell else f"{100 * distance:.1f} cm and {angle:.1f}°, with {used:.0%} of the force"


def in_full(rig: rigsim.Rig, clips: list[str]) -> None:
    print("balance, from forwards round to the left:", hardest(rig), "N·s")
    print(f"  random shoves {random_shoves(rig, 400):.1%}; on a 10° slope {on_slope(rig, 30):.1%}; {unpushed(rig)}")
    for clip in ("walk", *clips):
        print(f"assisted, {Path(clip).name}: {follows(rig, clip)}")
    for name, downhill in (("up", 180), ("down", 0), ("across", 90)):
        print(f"  {name} a 15° slope: {follows(rig, 'walk', slope=15, downhill=downhill)}")
    for impulse in (30, 60, 150):
        print(f"  {impulse} N·s: {hit_while_walking(rig, impulse)}")
    print("brace:", head_speeds(rig))
    print("get up:", falls(rig, 100))
    print("  on a 15° slope:", falls(rig, 100, 15))


def main(*files: str) -> None:
    warnings.simplefilter("ignore", rigsim.RigsimWarning)
    rigs = [name for name in files if not name.endswith(".bvh")]
    if not rigs:
        in_full(rigsim.load_rig("humanoid"), list(files))
    for name in rigs:
        rig = rigsim.load_rig(name)
        print(f"{Path(name).stem}: {hardest(rig)} N·s; random {random_shoves(rig, 60, 2 / 3):.0%}; ", end="")
        print(f"slope {on_slope(rig, 20):.0%}; {unpushed(rig)}\n  {falls(rig, 40)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
