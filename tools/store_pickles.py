"""Store a release's pickles, once: python tools/store_pickles.py tests/compatibility/release_2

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
    rig = rigsim.import_rig(file, up="y", height=1)
    return rigsim.Character(rig, clip=rigsim.load_clip(file, rig))


def moved_away(content: bytes) -> bytes:
    """Replace this machine's folders with ones that exist nowhere. They are as long, since a pickle counts bytes."""
    for folder in map(bytes, (Path.cwd(), Path(rigsim.__file__).parents[1])):
        content = content.replace(folder, b"/".ljust(len(folder), b"x"))
    return content


def definitions(world: rigsim.World) -> dict[str, Model]:
    """Return one of each kind of definition that the sources have, and those that remember a BVH and a glTF file."""
    found = {
        type(part).__name__: part for part in reversed(list(parts_of((world.scene, rigsim.load_profile("soft.yaml")))))
    }
    Path("tail.bvh").write_text(TAIL, encoding="utf-8")
    tail = imported("tail.bvh")
    swinging = rigsim.World(rigsim.Scene(characters={"tail": tail.replace(mode="normal", root="follow")}))
    with rigsim.record(swinging, "tail.rigrec"):
        swinging.step(6)
    rigsim.bake("tail.rigrec", "tail.glb")
    public = {name: found[name] for name in rigsim.__all__ if name in found}
    return public | {"bvh": tail, "gltf": imported("tail.glb")}


def results(world: rigsim.World) -> dict[str, Any]:
    """Return what the public functions give."""
    edited = world.scene.replace(gravity=(0, 0, -5))
    coarse = rigsim.World(world.scene.replace(tolerance={"gap": 1e-4}, max_substeps=2))
    coarse.step(3)
    return {
        "Comparison": rigsim.replay_recording("full.rigrec", edited, window=5),
        "Contact": world.contacts[0],
        "Exported": rigsim.export_rig("rig.yaml", "rig.xml"),
        "FrameComparison": rigsim.compare_frames("poses.csv", world.scene, window=5),
        "Intervention": rigsim.Intervention("ann", "contacts_gave_way"),
        "Miss": coarse.misses[0],
        "RayHits": world.cast_rays([(8, 0, 2)], [(0, 0, -1)]),
        "Sweep": rigsim.sweep(edited, {"tolerance.gap": [0.004, 0.01]}, ["substeps"], frames=3, threads=1),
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
            files = {name: moved_away(content) for name, content in pickles().items()}
    target.mkdir()
    for name, content in files.items():
        print(f"{target / name}: {(target / name).write_bytes(content):,} bytes")


if __name__ == "__main__":
    main()
