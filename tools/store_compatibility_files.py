"""Store a format version's files, once: python tools/store_compatibility_files.py tests/compatibility/version_1

The folder must hold the SOURCES. This adds a snapshot, a recording at each level, and what they all hold as JSON.
"""

import json
import sys
from pathlib import Path
from typing import Any

import rigsim

SOURCES = {"rig.yaml": "rig", "clip.yaml": "clip", "scene.yaml": "scene", "joints.json": "scene"}
OUTPUTS = ("world.snapshot", "full.rigrec", "hashes.rigrec", "expected.json")
FIRST, SAVED, LAST = 10, 22, 34
"""Recording begins late, so that a replay has to read the snapshot in it."""
NOD = rigsim.Clip(keys=[{"time": 0, "joints": {"neck": 0}}, {"time": 0.3, "joints": {"neck": 0.4}}], loop=False)


def direct(world: rigsim.World) -> None:
    """Give every kind of command that the timeline does not. Some still wait when the snapshot is taken."""
    ann, bob = world.characters["ann"], world.characters["bob"]
    if world.frame == 11:
        bob.play(NOD, blend=0.1)
        bob.slots["hip_l"].override(collide=False, anchor_a=(0, 0, 0.01))
    elif world.frame == 16:
        world.add_body("hat", rigsim.Body(position=(0, 5, 1), mass=0.2, shapes=[rigsim.Sphere(0.05)]))
        world.add_joint("string", rigsim.Distance("hat", "world", anchor_b=(0, 5, 2)))
        world.add_character("cat", rigsim.Character(world.scene.characters["bob"].rig, position=(0, 7, 1)))
        world.remove_body("drone")
    elif world.frame == 20:
        world.remove_joint("leash")
        ann.root = "free"
    elif world.frame == SAVED:
        world.bodies["hat"].apply_force((1, 0, 0))
        world.bodies["lamp"].set_state(position=(-5, 0, 2))
        world.joints["string"].set_length(0, 1.5)
        bob.set_targets(bob.targets)


def state_of(world: rigsim.World) -> dict[str, Any]:
    tables = ("positions", "rotations", "velocities", "angular_velocities")
    return {"body_names": world.body_names} | {table: getattr(world, table).tolist() for table in tables}


def store(folder: Path) -> None:
    documents = {name: getattr(rigsim, f"load_{kind}")(folder / name).to_document() for name, kind in SOURCES.items()}
    world = rigsim.World(rigsim.load_scene(folder / "scene.yaml"))
    world.step(FIRST)
    states, commands, events = {FIRST: state_of(world)}, {}, []
    for kind in ("break", "contact_begin", "contact_end"):
        world.on(kind, lambda event: events.append([world.frame, event.type]))
    with rigsim.record(world, folder / "full.rigrec"), rigsim.record(world, folder / "hashes.rigrec", "hashes"):
        while world.frame < LAST:
            direct(world)
            if world.frame == SAVED:
                (folder / "world.snapshot").write_bytes(world.snapshot())
                states[SAVED] = state_of(world)
            if world.pending:
                commands[world.frame + 1] = world.pending
            world.step()
    states[LAST] = state_of(world)
    workspaces = world.characters["ann"].workspaces.tolist()
    facts = {"documents": documents, "states": states, "commands": commands, "events": events, "workspaces": workspaces}
    lines = [f"{json.dumps(key)}: {json.dumps(value, separators=(',', ':'))}" for key, value in facts.items()]
    (folder / "expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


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
