"""Baking shapes, a rig's own bodies, and measures."""

import csv
import json

import numpy as np
import pytest
from exchange.baked import Bvh, Glb, recorded, validate
from scipy.spatial.transform import Rotation

import rigsim
from rigsim.exchange.baking.bvh import euler_angles
from rigsim.exchange.baking.measures import as_text
from rigsim.exchange.baking.shapes import surface_of
from rigsim.model import mass_frame

Y_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])
BALL = rigsim.Body(position=(2, 0, 1), angular_velocity=(0, 30, 5), shapes=[rigsim.Sphere(0.1)])


@pytest.fixture(scope="module")
def fall(tmp_path_factory):
    path = tmp_path_factory.mktemp("fall") / "fall.rigrec"
    return path, recorded(rigsim.load_scene("drop"), path, 120)


def eventful(path, level):
    """Record from frame 5 to 45. A ball is there from 16 to 25, and a second character from 26."""
    step = rigsim.Body(motion="static", position=(3, 0, 0), shapes=[rigsim.Box(size=(1, 2, 0.5))])
    world = rigsim.World(rigsim.load_scene("drop").replace(bodies={"step": step}))
    world.step(5)
    with rigsim.record(world, path, level):
        world.step(10)
        world.add_body("ball", BALL)
        world.step(10)
        world.remove_body("ball")
        world.add_character("=1+1", rigsim.Character("humanoid", position=(-2, 0, 0)))
        world.step(20)
    return world


def test_shapes_follow_bodies_that_come_and_go(tmp_path):
    for level in ("full", "hashes"):
        eventful(tmp_path / "run.rigrec", level)
        rigsim.bake(tmp_path / "run.rigrec", tmp_path / f"{level}.glb")
        if level == "full":
            frames = rigsim.Recording(tmp_path / "run.rigrec").read()
    assert (tmp_path / "hashes.glb").read_bytes() == (tmp_path / "full.glb").read_bytes()
    glb, positions, rotations = Glb(tmp_path / "full.glb"), frames.positions, frames.rotations
    assert len(frames.body_names) == 48
    for index, name in enumerate(frames.body_names):
        there = np.isfinite(positions[:, index, 0])
        assert glb.world[name][there, :3, 3] == pytest.approx(positions[there, index] @ Y_UP.T, abs=1e-5)
        turns = Y_UP @ Rotation.from_quat(rotations[there, index]).as_matrix()
        assert abs(glb.world[name][there, :3, :3] - turns).max() < 1e-5
        assert not glb.world[name][~there, :3, :3].any()
    assert glb.flips() == 0
    validate(tmp_path / "full.glb")


@pytest.mark.parametrize(
    "shape",
    [
        rigsim.Sphere(0.2, center=(1, 0, 0)),
        rigsim.Capsule(start=(0, 1, 0), end=(1, 0, 2), radius=0.3),
        rigsim.Box(size=(1, 2, 3), center=(0, 0, 1), rotation={"axis": (1, 2, 3), "angle": 1}),
        rigsim.Hull(points=np.random.default_rng(0).exponential(size=(40, 3)), scale=(1, -2, 1), up="y"),
    ],
)
def test_a_mesh_is_its_shape_with_its_faces_outwards(shape):
    points, _, faces = surface_of([shape])
    volumes, frame = np.linalg.det(points[faces]) / 6, mass_frame(rigsim.Body(density=1, shapes=[shape]))
    assert volumes.sum() == pytest.approx(frame.mass, rel=0.07)
    assert volumes @ points[faces].sum(axis=1) / 4 / volumes.sum() == pytest.approx(frame.center, abs=1e-9)


def test_levels_are_written_whole_two_sided_and_once(tmp_path):
    land = rigsim.HeightField(heights=np.random.default_rng(0).random((4, 5)), size=(8, 6))
    ramp = rigsim.Mesh(vertices=[(0, 0, 0), (2, 1, 0), (0, 0, 3)], triangles=[(0, 1, 2), (0, 0, 1)], up="y", scale=2)
    rock = rigsim.Hull(points=[(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)])
    bodies = {
        "level": rigsim.Body(motion="static", position=(0, 0, -5), shapes=[land, rock, ramp]),
        "lift": rigsim.Body(motion="kinematic", position=(20, 0, 0), velocity=(0, 0, 1), shapes=[ramp]),
    }
    recorded(rigsim.Scene(bodies=bodies), "a.rigrec", 6)
    rigsim.bake("a.rigrec", "a.glb", shapes=True)
    glb = Glb("a.glb")
    level, (lift,) = (mesh["primitives"] for mesh in glb.document["meshes"])
    for primitive, shape in zip(level, (rock, land, ramp), strict=True):
        corners = glb.array(primitive["attributes"]["POSITION"])[glb.array(primitive["indices"]).reshape(-1, 3)]
        assert corners == pytest.approx(shape.surface.vertices[shape.surface.triangles.values])
        assert glb.document["materials"][primitive["material"]].get("doubleSided", False) == (shape is not rock)
    assert (lift["attributes"], lift["indices"]) == (level[2]["attributes"], level[2]["indices"])
    assert np.array(rigsim.Mesh(file="a.glb#lift").surface.bounds) == pytest.approx(np.array([(20, -6, 0), (24, 0, 2)]))
    validate(tmp_path / "a.glb")


@pytest.mark.parametrize(("rate", "count"), [(24, 49), (29.97, 60), (120, 241)])
def test_any_rate_keeps_time(tmp_path, rate, count):
    recorded(rigsim.Scene(gravity=(0, 0, 0), bodies={"ball": BALL.replace(velocity=(3, 0, 0))}), tmp_path / "a", 120)
    assert rigsim.bake(tmp_path / "a", tmp_path / "a.glb", rate=rate).frames == count
    glb = Glb(tmp_path / "a.glb")
    assert glb.times == pytest.approx(np.arange(count) / rate)
    assert glb.world["ball"][:, 0, 3] == pytest.approx(2 + 3 * glb.times, abs=1e-4)
    steps = Rotation.from_matrix(glb.world["ball"][:-1, :3, :3].mT @ glb.world["ball"][1:, :3, :3]).magnitude()
    assert steps == pytest.approx(np.hypot(30, 5) / rate, rel=0.01)
    assert glb.flips() == 0


def test_bvh_of_a_plain_rig_has_each_joint_at_its_anchor(fall, tmp_path):
    path, gaps = fall
    rigsim.bake(path, tmp_path / "fall.bvh")
    bvh, frames = Bvh(tmp_path / "fall.bvh"), rigsim.Recording(path).read()
    assert bvh.frame_time == pytest.approx(1 / 60)
    for joint in rigsim.load_rig("humanoid").joints.values():
        index = frames.body_names.index(f"rider.{joint.body_a}")
        anchors = frames.positions[:, index] + Rotation.from_quat(frames.rotations[:, index]).apply(joint.anchor_a)
        misses = np.linalg.norm(bvh.world[joint.body_a][:, :3, 3] - anchors @ Y_UP.T, axis=1)
        assert (misses - gaps[f"rider.{joint.body_a}"]).max() < 0.002


@pytest.mark.parametrize("order", ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"])
def test_euler_angles_pass_through_the_poles_without_a_jump(order):
    sweep = np.radians(np.arange(0, 720, 2.0))[:, None]
    turns = Rotation.from_euler(order, sweep * (0.1, 1, -0.3))
    angles = euler_angles(turns.as_quat(), ["XYZ".index(axis) for axis in order])
    assert (Rotation.from_euler(order, angles) * turns.inv()).magnitude().max() < 1e-6
    assert abs(np.diff(angles, axis=0)).max() < np.radians(2.01)


@pytest.mark.parametrize("level", ["full", "hashes"])
def test_measures_are_the_live_ones(tmp_path, level):
    world = eventful(tmp_path / "run.rigrec", level)
    for name in ("run.npz", "run.csv"):
        rigsim.bake(tmp_path / "run.rigrec", tmp_path / name, rate=30)
    with np.load(tmp_path / "run.npz") as arrays:
        assert arrays["frame"].tolist() == list(range(5, 46, 2))
        for name, character in world.characters.items():
            for key, live in character.measure()._asdict().items():
                assert np.array_equal(arrays[key][-1, arrays["character"] == name], live)
        assert np.isnan(arrays["gap"][0]).tolist() == [False] * 22 + [True] * 22
    rows = list(csv.DictReader((tmp_path / "run.csv").read_text().splitlines()))
    assert len(rows) == 22 * (21 + 10)
    assert [rows[-1][key] for key in ("frame", "character", "slot", "joint")] == ["45", "'=1+1", "21", "ball_r"]
    assert np.float32(rows[-1]["force_z"]) == world.characters["=1+1"].measure().force[-1, 2]


def test_names_stay_text_in_a_spreadsheet():
    for name in ("=1+1", "+x", "-x", "@SUM(A1)", "007", "1e5", "TRUE", "Mar-1", "sept2", " =1", "'a", "(1)", '"'):
        assert next(csv.reader([as_text(name)])) == ["'" + name]
    for name in ("knee_l", 'a,"b";=1', "marcher_2", "épaule"):
        assert next(csv.reader([as_text(name)])) == [name]


def test_hashes_that_do_not_replay_are_refused(tmp_path):
    world = rigsim.World(rigsim.Scene(bodies={"ball": BALL}))
    with rigsim.record(world, tmp_path / "a.rigrec", "hashes"):
        world.step(3)
    recording = rigsim.Recording(tmp_path / "a.rigrec")
    recording.scene = recording.scene.replace(gravity=(0, 0, -1))
    with pytest.raises(rigsim.RecordingError, match="does not replay the same"):
        rigsim.bake(recording, tmp_path / "a.glb")


def test_the_command_reports(fall, tmp_path, cli):
    status, out, _ = cli("bake", fall[0], "-o", tmp_path / "a.GLB", "--rate", 30, "--character", "rider", "--json")
    assert status == 0 and json.loads(out)["frames"] == len(Glb(tmp_path / "a.GLB").times) == 61


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("a.fbx", [], "must end in .glb"),
        ("a.glb", ["--rate", "0"], "rate"),
        ("a.glb", ["--rate", "nan"], "rate"),
        ("a.csv", ["--rate", "120"], "not interpolated"),
        ("a.bvh", ["--character", "ridr"], "rider"),
        ("a.npz", ["--character", "ridr"], "rider"),
        ("a.bvh", ["--skeleton", "b.bvh"], "no effect"),
        ("a.csv", ["--shapes"], "no effect"),
    ],
)
def test_bad_input_leaves_the_output_alone(fall, tmp_path, cli, name, options, words):
    (tmp_path / name).write_text("old")
    status, _, err = cli("bake", fall[0], "-o", tmp_path / name, *options)
    assert status == 2 and words in err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_bvh_holds_one_character(tmp_path):
    eventful(tmp_path / "run.rigrec", "full")
    with pytest.raises(rigsim.UsageError, match="Choose one with --character: rider, =1"):
        rigsim.bake(tmp_path / "run.rigrec", tmp_path / "a.bvh")
    with pytest.warns(rigsim.RigsimWarning, match="keeps still"):
        rigsim.bake(tmp_path / "run.rigrec", tmp_path / "a.bvh", character="=1+1")
    assert Bvh(tmp_path / "a.bvh").world["pelvis"][:21, 0, 3] == pytest.approx(-2, abs=1e-3)
