"""Record the tests' reference runs again, from the bundled scenes: python tools/regenerate_references.py"""

import sys
import warnings
from pathlib import Path

import rigsim
from rigsim.replay.recorder import Level

FOLDER = Path(__file__).parents[1] / "tests" / "replay" / "references"
RUNS: dict[str, tuple[int, Level]] = {
    "drop": (121, "full"),
    "walk": (520, "hashes"),
    "skate": (420, "hashes"),
    "gears": (300, "hashes"),
    "pulley": (300, "hashes"),
    "bungee": (300, "hashes"),
    "custom": (300, "hashes"),
    "stairs": (300, "hashes"),
    "stagger": (660, "hashes"),
    "heap": (200, "hashes"),
}
"""The first two have only capsules and general joints. The rest add boxes, row joints, a level, reflexes and a pile."""


def scene_of(name: str) -> rigsim.Scene:
    """Return a bundled scene; or `heap`, in which six characters fall on each other down the stairs."""
    if name != "heap":
        return rigsim.load_scene(name)
    stairs = rigsim.load_scene("stairs")
    hero = stairs.characters["hero"]
    return stairs.replace(characters={f"c{n}": hero.replace(position=(0.1 * n, 0.1, 2.1 + 1.9 * n)) for n in range(6)})


def unannounced_change(path: Path) -> rigsim.Comparison | None:
    """Return the report, if a reference's own scene now gives other bits under the same solver revision."""
    try:
        with warnings.catch_warnings(action="ignore"):
            found = rigsim.replay_recording(path)
    except rigsim.RigsimError:  # It is missing or unreadable, so there is nothing to hold the solver to.
        return None
    return None if found or found.solver_changed else found


def main() -> None:
    for name in RUNS:
        if (found := unannounced_change(FOLDER / f"{name}.rigrec")) is not None:
            sys.exit(f"{name}: {found}\nBits have moved. Raise SOLVER_REVISION in rigsim/kernels/__init__.py first.")
    for name, (frames, level) in RUNS.items():
        world, path = rigsim.World(scene_of(name)), FOLDER / f"{name}.rigrec"
        with rigsim.record(world, path, level):
            world.step(frames)
        print(f"{path}: {frames} frames, {path.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
