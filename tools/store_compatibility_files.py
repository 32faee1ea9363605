"""Store a release's files, once: python tools/store_compatibility_files.py tests/compatibility/release_2

The folder must hold the SOURCES, and they and `direct` should use whatever that release adds. This adds a snapshot, a
recording at each level, a sweep's table, a CSV of poses, and what they hold as JSON.
"""

import json
import sys
from pathlib import Path
from typing import Any

import rigsim

SOURCES = {"soft.yaml": "profile", "rig.yaml": "rig", "clip.yaml": "clip", "scene.yaml": "scene"}
OUTPUTS = ("world.snapshot", "full.rigrec", "hashes.rigrec", "sweep.csv", "poses.csv", "expected.json")
FIRST, SAVED, LAST = 16, 22, 26
"""Recording begins late, so that a replay has to read the snapshot in it."""
SWEPT = {"tolerance.gap": [0.004, 0.01], "ann.assist.max_force": "200:300:2"}


def direct(world: rigsim.World) -> None:
    """Give the commands that the timeline does not. Some still wait when the snapshot is taken."""
    ann, bob, hills = world.characters["ann"], world.characters["bob"], world.scene.bodies["hills"]
    if world.frame == 18:
        other = hills.shapes[0].replace(heights=[[0.001 * (x * y % 7) for x in range(56)] for y in range(56)])
        world.add_body("field", hills.replace(position=(0, 9, 0), shapes=[other]))
        world.add_body("stone", world.scene.bodies["pebble"].replace(position=(0, 9, 0.1)))
        bob.play("walk", velocity=(0.3, 0, 0))
    elif world.frame == 20:
        bob.mode = "ragdoll"
    elif world.frame == SAVED:
        world.add_body("dune", hills.replace(position=(0, 15, 0)))
        ann.assist, ann.reflexes = {"max_torque": 150}, ["balance"]
        bob.get_up()


def state_of(world: rigsim.World) -> dict[str, Any]:
    tables = ("positions", "rotations", "velocities", "angular_velocities")
    return {"body_names": world.body_names} | {table: getattr(world, table).tolist() for table in tables}


def store(folder: Path) -> None:
    documents = {name: getattr(rigsim, f"load_{kind}")(folder / name).to_document() for name, kind in SOURCES.items()}
    world = rigsim.World(rigsim.load_scene(folder / "scene.yaml"))
    world.step(FIRST)
    states, commands, events = {FIRST: state_of(world)}, {}, []
    for kind in ("contact_begin", "contact_end", "hit", "step", "fall", "get_up", "stand"):
        world.on(kind, lambda event: events.append([world.frame, event.type]))
    with rigsim.record(world, folder / "full.rigrec"), rigsim.record(world, folder / "hashes.rigrec", "hashes"):
        while world.frame < LAST:
            direct(world)
            if world.frame == SAVED:
                (folder / "world.snapshot").write_bytes(world.snapshot())
                states[SAVED] = state_of(world) | {"activities": [c.activity for c in world.characters.values()]}
            if world.pending:
                commands[world.frame + 1] = world.pending
            world.step()
    states[LAST] = state_of(world)
    rigsim.bake(folder / "full.rigrec", folder / "poses.csv", poses=True, character="ann")
    rows = rigsim.sweep(folder / "scene.yaml", SWEPT, output=folder / "sweep.csv").rows
    facts = {"documents": documents, "states": states, "commands": commands, "events": events, "rows": rows}
    lines = [f"{json.dumps(key)}: {json.dumps(value, separators=(',', ':'))}" for key, value in facts.items()]
    text = ",\n".join(lines).replace(f"{folder.resolve().as_posix()}/", "")  # A loaded path is absolute.
    (folder / "expected.json").write_text(f"{{\n{text}\n}}\n", encoding="utf-8")


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    if stored := [name for name in OUTPUTS if (folder / name).exists()]:
        sys.exit(f"{folder} already has {', '.join(stored)}. Stored files never change: give a new folder.")
    try:
        store(folder)
    except rigsim.RigsimError as error:
        sys.exit(str(error))
    for name in OUTPUTS:
        print(f"{folder / name}: {(folder / name).stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
