"""Bones with no body, takes, trimming and props, on an arm whose finger curls at a known rate."""

import base64
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from exchange.baked import Bvh, Glb, recorded, validate, worst_miss
from scipy.spatial.transform import Rotation

import rigsim
from rigsim.cli import main
from rigsim.exchange.motion.same_skeleton import carried_over, take_of
from rigsim.exchange.readers.formats import read_skeleton_file

pytestmark = pytest.mark.filterwarnings("error")
BONES = {"hip": (0, 100, 0), "arm": (30, 0, 0), "roll": (20, 0, 0), "hand": (20, 0, 0), "finger": (10, 0, 0)}
CARRIED, TIMES = ["hip", "arm", "hand"], np.arange(31) / 30


def write(path, curl=60, bones=BONES, is_loose=False, roll="x"):
    """Write a second in which the finger curls by `curl` and the roll bone turns 20°. A loose finger is a root."""
    angles = {"roll": (roll, 20 * TIMES), "finger": ("z", curl * TIMES)}
    if path.suffix == ".bvh":
        joints = [f"{name}\n{{\nOFFSET {x} {y} {z}\nCHANNELS 3 " for name, (x, y, z) in bones.items()]
        joints[0] = joints[0].replace("CHANNELS 3", "CHANNELS 6 Xposition Yposition Zposition")
        text = "JOINT ".join(joint + "Xrotation Yrotation Zrotation\n" for joint in joints)
        values = np.zeros((len(TIMES), len(bones), 3))
        for name, (about, turn) in angles.items():
            values[:, list(bones).index(name), "xyz".index(about)] = turn
        rows = "\n".join(" ".join(map(str, [*bones["hip"], *row.ravel()])) for row in values)
        end = "End Site\n{\nOFFSET 5 0 0\n}\n" + "}\n" * len(bones)
        path.write_text(f"HIERARCHY\nROOT {text}{end}MOTION\nFrames: 31\nFrame Time: {1 / 30}\n{rows}\n")
        return path
    turns = [Rotation.from_euler(about, turn[:, None], degrees=True).as_quat() for about, turn in angles.values()]
    data = b"".join(np.asarray(part, "<f4").tobytes() for part in (TIMES, *turns))
    nodes = [{"name": name, "translation": at, "children": [n + 1]} for n, (name, at) in enumerate(bones.items())]
    del nodes[4]["children"]
    if is_loose:
        del nodes[3]["children"]
        nodes[4]["translation"] = (80, 100, 0)
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, 4] if is_loose else [0]}],
        "nodes": nodes,
        "skins": [{"joints": list(range(5))}],
        "buffers": [
            {"byteLength": 1116, "uri": "data:application/octet-stream;base64," + base64.b64encode(data).decode()}
        ],
        "bufferViews": [{"buffer": 0, "byteOffset": a, "byteLength": n} for a, n in ((0, 124), (124, 496), (620, 496))],
        "accessors": [
            {"bufferView": n, "componentType": 5126, "count": 31, "type": "VEC4" if n else "SCALAR"} for n in range(3)
        ],
        "animations": [
            {
                "name": "Curl",
                "samplers": [{"input": 0, "output": n} for n in (1, 2)],
                "channels": [{"sampler": n, "target": {"node": 2 + 2 * n, "path": "rotation"}} for n in (0, 1)],
            }
        ],
    }
    document["bufferViews"][1]["byteStride"] = 16  # as old exporters wrote it
    document["accessors"][0] |= {"min": [0], "max": [1]}
    path.write_text(json.dumps(document))
    return path


def rig_of(source):
    turn, free = Rotation.from_euler("x", 90, degrees=True), {"swing": "free", "twist": "free"}
    heads = dict(zip(BONES, turn.apply(np.cumsum(list(BONES.values()), axis=0) / 100) + np.eye(3)[0], strict=True))
    bodies = {name: rigsim.Body(position=heads[name], shapes=[rigsim.Sphere(0.1)]) for name in CARRIED}
    joints = {a: rigsim.Joint(a, b, anchor=heads[a], angular=free) for a, b in (("arm", "hip"), ("hand", "arm"))}
    bones = {name: {"bone": name, "rotation": turn.as_quat()} for name in CARRIED}
    origin = {"file": source, "digest": read_skeleton_file(source).digest, "bones": bones, "scale": 0.01}
    return rigsim.Rig(bodies, joints=joints, skeleton=origin | {"rotation": turn.as_quat(), "position": (1, 0, 0)})


def scene_of(source, clip=None, cues=(), bodies=None, **keys):
    rig = rig_of(source)
    keys = {"mode": "normal", "root": "follow", "clip": rigsim.load_clip(clip or source, rig)} | keys
    timeline = [cue | {"character": "a"} for cue in cues]
    return rigsim.Scene(characters={"a": rigsim.Character(rig, **keys)}, timeline=timeline, bodies=bodies or {})


def turned(placed, bone="finger", parent="hand"):
    """Return degrees about X, Y and Z in each frame."""
    axes = np.linalg.inv(placed[parent][:, :3, :3]) @ placed[bone][:, :3, :3]
    return Rotation.from_matrix(axes).as_rotvec(degrees=True)


def baked(scene, output, frames=40, **options):
    recorded(scene, path := output.with_suffix(".rigrec"), frames)
    rigsim.bake(path, output, **options)
    return (Glb if output.suffix == ".glb" else Bvh)(output).world


@pytest.mark.parametrize("source", ["arm.bvh", "arm.gltf"])
@pytest.mark.parametrize("output", ["out.bvh", "out.glb"])
def test_a_finger_keeps_its_clip_and_holds_when_limp(tmp_path, source, output):
    scene = scene_of(write(tmp_path / source), cues=[{"frame": 20, "mode": "ragdoll"}], clip_start=0.1, clip_speed=0.5)
    placed = baked(pickle.loads(pickle.dumps(scene)), tmp_path / output)
    seconds = 0.1 + 0.5 * np.minimum(np.arange(41), 20) / 60
    assert turned(placed) == pytest.approx(np.outer(60 * seconds, (0, 0, 1)), abs=0.01)
    assert turned(placed, "roll", "arm")[:, 0] == pytest.approx(20 * seconds, abs=0.01)
    unit = 100 if (source, output) == ("arm.bvh", "out.glb") else 1
    assert worst_miss(tmp_path / "out.rigrec", {}, {name: unit * own for name, own in placed.items()}) < 0.002


def test_a_loose_bone_keeps_its_clip_relative_to_the_body_that_it_rides_on(tmp_path):
    source = write(tmp_path / "arm.gltf", is_loose=True)
    placed = baked(scene_of(source, cues=[{"frame": 20, "mode": "ragdoll"}]), tmp_path / "out.glb")
    rigsim.bake(tmp_path / "out.rigrec", tmp_path / "both.glb", take="Run")
    clip = Glb(tmp_path / "both.glb", "Curl").world
    found, wanted = turned(placed, parent="hand"), turned(clip, parent="hand")
    assert found[:21:2] == pytest.approx(wanted[:11], abs=0.01)
    assert found[-1] == pytest.approx(wanted[10], abs=0.01)


def test_a_bone_between_two_bodies_does_not_stretch_a_bvh_skeleton(tmp_path):
    source = write(tmp_path / "arm.bvh", roll="z")
    placed = baked(scene_of(source), tmp_path / "out.bvh")
    assert Bvh(tmp_path / "out.bvh").hierarchy == Bvh(source).hierarchy
    assert abs(turned(placed, "roll", "arm")).max() < 1e-3


@pytest.mark.parametrize("cue", [{"limbs": {"hand": 0}}, {"strength": 0}, {"pose": "rest"}])
def test_a_finger_holds_whenever_its_hand_follows_no_clip(tmp_path, cue):
    scene = scene_of(write(tmp_path / "arm.bvh"), cues=[{"frame": 20} | cue])
    assert turned(baked(scene, tmp_path / "out.glb", first=30))[:, 2] == pytest.approx([20] * 11, abs=0.01)


def test_a_character_that_starts_limp_starts_with_its_clips_fingers(tmp_path):
    scene = scene_of(write(tmp_path / "arm.bvh"), mode="ragdoll", clip_start=0.5)
    assert turned(baked(scene, tmp_path / "out.glb", 3))[:, 2] == pytest.approx([30] * 4, abs=0.01)


def test_a_finger_blends_back_from_limp(tmp_path):
    cues = [{"frame": 5, "mode": "ragdoll"}, {"frame": 30, "mode": "normal"}]
    curls = turned(baked(scene_of(write(tmp_path / "arm.bvh"), cues=cues), tmp_path / "out.glb", 55))[:, 2]
    assert curls[30] == pytest.approx(5, abs=0.01) and np.diff(curls).max() < 5
    assert curls[46:] == pytest.approx(np.arange(46, 56), abs=0.01)


@pytest.mark.parametrize("level", ["full", "hashes"])
def test_a_finger_blends_into_a_clip_of_another_file_played_from_python(tmp_path, level):
    world = rigsim.World(scene_of(write(tmp_path / "arm.gltf")))
    other = write(tmp_path / "other.bvh", -30, bones={name: np.divide(at, 10) for name, at in BONES.items()})
    with rigsim.record(world, tmp_path / "run.rigrec", level):
        world.step(30)
        world.characters["a"].play(other, end=0.5)
        world.step(40)
    rigsim.bake(tmp_path / "run.rigrec", tmp_path / "out.glb")
    placed = Glb(tmp_path / "out.glb").world
    curls = turned(placed)[:, 2]
    assert curls[30] == pytest.approx(30, abs=0.01) and abs(np.diff(curls)).max() < 4
    assert curls[46:] == pytest.approx(-0.5 * np.minimum(np.arange(16, 41), 30), abs=0.01)
    assert np.linalg.norm((placed["finger"] - placed["hand"])[:, :3, 3], axis=1) == pytest.approx(10, abs=1e-3)


def test_a_clip_file_that_has_moved_or_gone(tmp_path):
    (tmp_path / "clips").mkdir()
    clip = write(tmp_path / "clips" / "clip.bvh", 30)
    recorded(scene_of(write(tmp_path / "arm.bvh"), clip), path := tmp_path / "run.rigrec", 20)
    clip = clip.rename(tmp_path / "clip.bvh")
    rigsim.bake(path, tmp_path / "a.glb")
    assert turned(Glb(tmp_path / "a.glb").world)[-1, 2] == pytest.approx(10, abs=0.01)
    clip.unlink()
    with pytest.warns(rigsim.RigsimWarning, match="clip.bvh, which is not there"):
        rigsim.bake(path, tmp_path / "b.glb")


def test_a_clips_bones_may_be_in_another_namespace(tmp_path):
    source, clip = write(tmp_path / "arm.bvh"), tmp_path / "clip.bvh"
    clip.write_text(source.read_text().replace("JOINT ", "JOINT rig1:").replace("ROOT ", "ROOT rig1:"))
    ours, theirs = read_skeleton_file(source), read_skeleton_file(clip)
    assert take_of(rig_of(source), theirs, 0).name == "0"
    found = carried_over(theirs.motion().local, theirs.skeleton, ours.skeleton, ours.skeleton.rest)
    assert found.rotations == pytest.approx(ours.motion().local.rotations)


def test_bones_of_the_same_names_but_other_axes_are_not_copied(tmp_path):
    clip = write(tmp_path / "clip.bvh", bones={name: np.roll(at, 1) for name, at in BONES.items()})
    with pytest.warns(rigsim.RigsimWarning, match="other axes"):
        placed = baked(scene_of(write(tmp_path / "arm.bvh"), clip), tmp_path / "out.glb", 9)
    assert abs(turned(placed)).max() < 1e-3


@pytest.mark.parametrize(("source", "own", "unit"), [("arm.gltf", "Curl", 0.01), ("arm.bvh", "arm", 1)])
def test_recordings_become_trimmed_takes_beside_the_sources_own(tmp_path, monkeypatch, source, own, unit):
    monkeypatch.chdir(tmp_path)
    ball = rigsim.Body(relative_to="a.hand", position=(0, 0.5, 0), shapes=[rigsim.Sphere(0.1)])
    recorded(scene_of(write(tmp_path / source), bodies={"ball": ball}), "one.rigrec", 30)
    recorded(scene_of(tmp_path / source, clip_start=0.5), "two.rigrec", 20)
    with pytest.raises(SystemExit, match="0"):
        main(
            ["bake", "one.rigrec", "two.rigrec", "-oout.glb", "--take=A", "--take=B", "--from=5", "--to=15", "--props"]
        )
    first, second = Glb("out.glb", "A"), Glb("out.glb", "B")
    assert [each["name"] for each in first.document["animations"]] == [own, "A", "B"]
    assert turned(Glb("out.glb", own).world)[:, 2] == pytest.approx(60 * TIMES, abs=0.01)
    assert first.times == pytest.approx(np.arange(11) / 60)
    assert turned(first.world)[:, 2] == pytest.approx(np.arange(5, 16), abs=0.01)
    assert turned(second.world)[:, 2] == pytest.approx(np.arange(35, 46), abs=0.01)

    frames = rigsim.Recording("one.rigrec").read(5, 15)
    x, y, z = np.subtract(*(frames.positions[:, frames.body_names.index(name)] for name in ("ball", "a.hand"))).T
    assert (first.world["ball"] - first.world["hand"])[:, :3, 3] * unit == pytest.approx(np.c_[x, z, -y], abs=1e-5)
    assert np.linalg.det(first.world["ball"]) * unit**3 == pytest.approx(1, abs=1e-4)
    assert not second.world["ball"][:, :3, :3].any()

    assert "without 1 prop" in rigsim.bake(["one.rigrec", "two.rigrec"], "plain.glb").contents
    plain = Glb("plain.glb", "two")
    assert [each["name"] for each in plain.document["animations"]] == ["one", "two"] and "ball" not in plain.world
    rigsim.bake(["one.rigrec", "two.rigrec"], "shapes.glb", shapes=True)
    assert len(Glb("shapes.glb", "two").document["nodes"]) == 5
    rigsim.bake("one.rigrec", "out.npz", first=5, last=7)
    with np.load("out.npz") as measures:
        assert measures["frame"].tolist() == [5, 6, 7]
    validate(Path("out.glb"))


@pytest.mark.parametrize(
    ("recordings", "output", "options", "words"),
    [
        ("a", "o.glb", {"take": "Curl"}, "has an animation named Curl"),
        ("a", "o.glb", {"take": ["x", "y"]}, "one name for each recording"),
        ("a", "o.glb", {"take": ""}, "take"),
        ("aa", "o.glb", {}, "Two takes would be named a"),
        ("ab", "o.glb", {}, "separate files"),
        ("ab", "o.bvh", {}, "cannot hold several"),
        ("a", "o.csv", {"props": True}, "cannot hold"),
        ("a", "o.glb", {"last": 3}, "frames 0 to 2, but not 3"),
        ("", "o.glb", {}, "empty"),
    ],
)
def test_takes_that_cannot_be_are_refused(tmp_path, recordings, output, options, words):
    for name, source in (("a", "arm.gltf"), ("b", "arm.bvh")):
        recorded(scene_of(write(tmp_path / source)), tmp_path / name, 2)
    with pytest.raises(rigsim.RigsimError, match=words):
        rigsim.bake([tmp_path / name for name in recordings], tmp_path / output, **options)
    assert not (tmp_path / output).exists()
