"""Store a release's pickles, once: python tools/store_pickles.py tests/compatibility/version_1

The folder must hold what store_compatibility_files.py reads and writes. This adds a `pickles` folder to it.
"""

import contextlib
import json
import pickle
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import rigsim
from rigsim.model import Model

TAIL = """HIERARCHY
ROOT base { OFFSET 0 1 0 CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT middle { OFFSET 0.4 0 0 CHANNELS 3 Zrotation Xrotation Yrotation
    JOINT tip { OFFSET 0.4 0 0 CHANNELS 3 Zrotation Xrotation Yrotation End Site { OFFSET 0.3 0 0 } } } }
MOTION
Frames: 3
Frame Time: 0.1
0 1 0 0 0 0 0 0 0 0 0 0
0 1 0 0 0 0 10 0 5 15 0 0
0 1 0 0 0 0 20 0 10 30 0 0
"""


def parts_of(value: object) -> Iterator[Model]:
    """Yield every definition within a value."""
    if isinstance(value, Model):
        yield value
        value = vars(value)
    for part in value.values() if isinstance(value, Mapping) else value if isinstance(value, tuple) else ():
        yield from parts_of(part)


def imported(file: str) -> rigsim.Character:
    """Return a character made from a file, with no path of this machine in it."""
    document = rigsim.import_rig(file, up="y", height=1).to_document()
    document["skeleton"]["file"] = file
    rig = rigsim.Rig.from_document(document)
    return rigsim.Character(rig, clip=rigsim.load_clip(file, rig))


def definitions(world: rigsim.World) -> dict[str, Model]:
    """Return one of each public kind of definition, and those that remember a BVH and a glTF file."""
    wholes = (world.scene, rigsim.load_scene("joints.json"), world.characters["ann"].slots["neck"].definition)
    found = {type(part).__name__: part for part in reversed(list(parts_of(wholes)))}
    kinds = [name for name in rigsim.__all__ if isinstance(kind := getattr(rigsim, name), type) and Model in kind.mro()]
    Path("tail.bvh").write_text(TAIL, encoding="utf-8")
    tail = imported("tail.bvh")
    swinging = rigsim.World(rigsim.Scene(characters={"tail": tail.replace(mode="normal", root="follow")}))
    with rigsim.record(swinging, "tail.rigrec"):
        swinging.step(6)
    rigsim.bake("tail.rigrec", "tail.glb")
    return {name: found[name] for name in kinds} | {"bvh": tail, "gltf": imported("tail.glb")}


def results(world: rigsim.World) -> dict[str, Any]:
    """Return what the public functions give."""
    edited = world.scene.replace(gravity=(0, 0, -5))
    return {
        "Baked": rigsim.bake("full.rigrec", "run.csv"),
        "Comparison": rigsim.replay_recording("full.rigrec", edited),
        "Contact": world.contacts[0],
        "Event": rigsim.Event("break", joint="cord"),
        "Finding": rigsim.check(world.scene.replace(gravity=(0, 0, -980)))[0],
        "LiveJoint": rigsim.LiveJoint(world.joints["cord"].definition),
        "RecordedFrames": rigsim.Recording("full.rigrec").read(11, 12),
        "Recording": rigsim.Recording("full.rigrec"),
        "SlotMeasures": world.characters["ann"].measure(),
        "Sweep": rigsim.sweep(edited, {"friction": [0.2, 0.9]}, ["joint_gap"], frames=3, threads=1),
        "TrialReport": rigsim.run_trials(world.scene),
    }


def pickles() -> dict[str, bytes]:
    world = rigsim.World("scene.yaml")
    world.restore(Path("world.snapshot").read_bytes())
    models = definitions(world)
    things = {"world": world, "definitions": models, "results": results(world)}
    documents = json.dumps({name: model.to_document() for name, model in models.items()}, separators=(",", ":"))
    files = {f"{name}.pickle": pickle.dumps(thing) for name, thing in things.items()}
    return files | {"documents.json": f"{documents}\n".encode()}


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    target = Path(sys.argv[1]) / "pickles"
    if target.exists():
        sys.exit(f"{target} exists already. Stored files never change: give a new folder.")
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(target.parent, scratch, dirs_exist_ok=True)
        with contextlib.chdir(scratch):
            files = pickles()
    target.mkdir()
    for name, content in files.items():
        print(f"{target / name}: {(target / name).write_bytes(content):,} bytes")


if __name__ == "__main__":
    main()
