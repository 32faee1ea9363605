"""A recording holds each mesh once, and needs no other file."""

import pickle

import numpy as np
import pytest
from levels import cuboid, mesh, scenery, terrain, write_obj

import rigsim
from rigsim.documents.table_references import referenced
from rigsim.model.output_files import files_of
from rigsim.replay import container

POINTS = np.random.default_rng(0).normal(0, 0.1, (20, 3))
ROCK = rigsim.Body(position=(0, 0, 2), shapes=[rigsim.Hull(points=POINTS)])
SCENE = """
format: scene/1
bodies:
  level: {motion: static, shapes: [{type: mesh, file: level.obj}]}
  ball: {position: [0, 0, 2], shapes: [{type: sphere, radius: 0.2}]}
"""


def kinds(path):
    with path.open("rb") as file:
        return [block.kind for block in container.scan(file)]


@pytest.fixture
def scene_file(tmp_path):
    write_obj(tmp_path / "level.obj", terrain())
    (path := tmp_path / "scene.yaml").write_text(SCENE, encoding="utf-8")
    return path


def test_the_mesh_file_is_not_needed_again(scene_file, make):
    path = make(scene := rigsim.load_scene(scene_file), 60)
    scene_file.with_name("level.obj").unlink()
    assert rigsim.Recording(path).scene == scene
    assert rigsim.replay_recording(path).verdict == "identical"


@pytest.mark.parametrize("level", ["full", "hashes"])
def test_each_table_is_stored_once(tmp_path, level):
    hills, later = terrain(150), terrain(150, height=2)
    tiles = {f"tile{n}": scenery(hills, position=(40 * n, 0, 0)) for n in range(5)}
    world, path = rigsim.World(rigsim.Scene(bodies=tiles | {"rock": ROCK})), tmp_path / "run.rigrec"
    world.add_body("waiting", scenery(later, position=(0, 40, 0)))
    with rigsim.record(world, path, level):
        for n in range(3):
            world.step(100)
            world.add_body(f"more{n}", scenery(later, position=(0, 80 + 40 * n, 0)))
            world.add_body(f"rock{n}", ROCK.replace(position=(1 + n, 0, 3)))
        world.step(200)
    assert kinds(path).count(container.TABLE) == 4
    tables = [mesh(hills).vertices, mesh(hills).triangles, mesh(later).vertices]
    assert path.stat().st_size < 0.75 * sum(len(table.packed) for table in tables) + 100_000
    assert rigsim.Recording(path).read(101, 101).commands[101][1]["values"]["body"]["shapes"] == [
        {"type": "hull", "points": POINTS.tolist()}
    ]
    assert rigsim.replay_recording(path).verdict == "identical"
    assert rigsim.replay_recording(path, world.scene, first=490).verdict == "identical"


def test_a_snapshot_holds_an_added_mesh_once():
    scene, hills = rigsim.Scene(bodies={"rock": ROCK}), terrain(100)
    world, other = rigsim.World(scene), rigsim.World(scene)
    assert b"table" not in world.snapshot()
    for n in range(3):
        world.step()
        world.add_body(f"tile{n}", scenery(hills, position=(40 * n, 0, 0)))
    assert world.snapshot().count(b"packed:") == 2
    other.restore(world.snapshot())
    for each in (worlds := (world, other, pickle.loads(pickle.dumps(world)))):
        each.step(60)
    assert len({each.snapshot() for each in worlds}) == 1


def test_names_are_never_taken_for_tables(make):
    ball = rigsim.Body(shapes=[rigsim.Sphere(radius=0.1)])
    names = ["shapes", "type", "points", "table", mesh(terrain()).vertices.packed[:100]]
    scene = rigsim.Scene(bodies={name: ball.replace(position=(n, 0, 0)) for n, name in enumerate(names)})
    assert referenced(aliases := {"bodies": {"type": "hull", "points": "ball"}}, {}) == aliases
    assert container.TABLE not in kinds(path := make(scene, 2))
    assert rigsim.Recording(path).scene == scene


def test_an_edited_mesh_file_is_a_short_edit(scene_file, make):
    path = make(rigsim.load_scene(scene_file), 60)
    assert rigsim.replay_recording(path, scene_file).edits == ()
    write_obj(scene_file.with_name("level.obj"), (terrain()[0] + (0, 0, 0.1), terrain()[1]))
    found = rigsim.replay_recording(path, scene_file)
    (edit,) = found.edits
    assert (found.verdict, edit.key) == ("different", "bodies.level.shapes[0].vertices")
    assert edit.recorded != edit.current
    assert all(text.startswith("1,681 rows of 3 (") for text in (edit.recorded, edit.current))


def test_another_added_mesh_is_a_short_edit(tmp_path):
    for height in (1, 2):
        world = rigsim.World(rigsim.Scene(bodies={"rock": ROCK}))
        with rigsim.record(world, tmp_path / f"{height}.rigrec"):
            world.add_body("level", scenery(terrain(height=height)))
            world.step(2)
    (edit,) = rigsim.diff_recordings(tmp_path / "1.rigrec", tmp_path / "2.rigrec").edits
    assert edit.key == "commands in frame 1"
    assert len(repr(edit)) < 700


def test_a_lost_table_is_damage(make, rewrite):
    path = make(rigsim.Scene(bodies={"level": scenery(terrain(41))}), 2)
    with pytest.raises(rigsim.RecordingError, match="damaged"):
        rigsim.Recording(rewrite(path, lambda block, *_: "drop" if block.kind == container.TABLE else None))


def test_a_shapes_file_is_an_input(scene_file, tmp_path):
    np.save(tmp_path / "land.npy", np.zeros((2, 2)))
    write_obj(tmp_path / "rock.obj", cuboid((0, 0, 0), (1, 1, 1)))
    scene = rigsim.load_scene(scene_file)
    land = rigsim.Body(motion="static", shapes=[rigsim.HeightField(size=(1, 1), file=tmp_path / "land.npy")])
    rig = rigsim.Rig(bodies={"rock": rigsim.Body(shapes=[rigsim.Hull(file=tmp_path / "rock.obj")])})
    scene = scene.replace(bodies={**scene.bodies, "land": land}, characters={"rock": rigsim.Character(rig)})
    assert files_of(scene) == {str(tmp_path / name) for name in ("level.obj", "land.npy", "rock.obj")}
    with pytest.raises(rigsim.UsageError, match="is an input"):
        rigsim.record(rigsim.World(scene), tmp_path / "level.obj")
