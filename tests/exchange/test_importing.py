"""Skeletons of many kinds become rigs, and play their own motion."""

import json
from pathlib import Path

import numpy as np
import pytest
from exchange.figures import Figure, place, walking

import rigsim
from rigsim.world.packing.tracks import pack_clip, pose_rig

PIVOTS = {"thigh": "hip", "shin": "knee", "foot": "ankle", "upper_arm": "shoulder", "forearm": "elbow", "hand": "wrist"}
LINKS = [("thigh", "shin"), ("shin", "foot"), ("upper_arm", "forearm"), ("forearm", "hand")]
HUMANOID = rigsim.load_rig("humanoid")
KINDS = [
    ("bvh", Figure("cmu", "y", 0.0254 / 0.45, lead_in=True, rate=120)),
    ("bvh", Figure("cmu", "z", 0.01, "A", named=False)),
    ("glb", Figure("mixamo", "z", 0.01)),
    ("bvh", Figure("mixamo", "y", 0.01, "bones", named=False)),
    ("bvh", Figure("biovision", "y_away", 0.0254, "A", rate=24)),
    ("bvh", Figure("biovision", "y", 0.0254, named=False)),
    ("bvh", Figure("daz", "y", 0.01, "bones")),
    ("glb", Figure("genesis", "y", 0.01, "A", named=False)),
    ("bvh", Figure("smpl", "z_ahead", 1)),
    ("glb", Figure("rigify", "z", 1, "A")),
    ("glb", Figure("rigify_deform", "z", 1, "A")),
    ("glb", Figure("rigify_whole", "z", 1)),
    ("glb", Figure("unreal", "z_ahead", 0.01, "A")),
    ("bvh", Figure("unreal", "z", 0.001, named=False)),
    ("glb", Figure("biped", "z", 0.0254)),
]


def worst_direction(rig, clip):
    """Return the most degrees by which a limb points otherwise than in the walk that the file was made from."""
    tracks, misses = pack_clip(clip, rig), []
    for time in (0.0, 0.25, 0.6, 1.4):
        posed = pose_rig(rig, list(rig.joints.values()), tracks, time, 1.0, is_planar=False)
        for (upper, lower), (mark, side) in ((link, side) for link in LINKS for side in (("l", 1), ("r", -1))):
            found = np.subtract(*(posed[f"{part}_{mark}"].pose.position for part in (lower, upper)))
            wanted = np.subtract(*(place(PIVOTS[p], side, walking, np.array([time]))[0][0] for p in (lower, upper)))
            misses.append(np.arctan2(np.linalg.norm(np.cross(found, wanted)), found @ wanted))
    return np.degrees(max(misses))


def dropped(rig):
    character = rigsim.Character(rig, position=(0, 0, 0.5), rotation={"axis": (0.6, 0.8, 0), "angle": 0.3})
    world = rigsim.World(rigsim.Scene(ground=True, characters={"c": character}))
    world.step(480)
    return world


@pytest.mark.parametrize(("kind", "figure"), KINDS, ids=[f"{f.style}-{k}-{f.zero}" for k, f in KINDS])
def test_a_humanoid_is_found_sized_and_moved_as_its_file_has_it(kind, figure):
    path = getattr(figure, kind)(Path(f"figure.{kind}"))
    rig, bones = rigsim.import_rig(path), {bone.name: (bone.point, bone.side) for bone in figure.bones}
    found = {body: bones[entry.bone] for body, entry in rig.skeleton.bones.items()}
    for mark, side in (("l", 1), ("r", -1)):
        assert {part: found[f"{part}_{mark}"] for part in PIVOTS} == {p: (at, side) for p, at in PIVOTS.items()}
        assert rig.joints[f"knee_{mark}"].angular.swing == rig.joints[f"elbow_{mark}"].angular.swing == "limited_hinge"
    assert (found["pelvis"][0], found["head"][0]) == ("hips", "head")
    assert all(joint.slot == HUMANOID.joints[name].slot for name, joint in rig.joints.items())
    assert rig.bodies["shin_l"].position == pytest.approx((0, 0.09, 0.5), abs=0.035)
    assert rigsim.check(rig) == []
    for target in (rig, HUMANOID):
        clip = rigsim.load_clip(path, target)
        assert worst_direction(target, clip) < 3
        assert clip.keys[-1].offset[:2] == pytest.approx((1.5, 0), abs=0.03)
        knees = np.array([key.joints["knee_l"] for key in clip.keys])
        assert np.degrees(2 * np.arcsin([knees[:, 1].min(), knees[:, 1].max()])) == pytest.approx((5, 55), abs=1)


def test_missing_bones_leave_their_slots_empty():
    rig = rigsim.import_rig(Figure("stick").bvh(Path("stick.bvh")))
    assert [joint.slot for joint in rig.joints.values()] == [2, 5, 7, 8, 11, 12, 14, 15, 18, 19]
    assert not dropped(rig).velocities.any()


def test_capsules_follow_the_skin():
    rig = rigsim.import_rig(Figure().glb(Path("still.glb"), animated=False))
    radii = [rig.bodies[body].shapes[0].radius for body in ("thigh_l", "shin_l", "forearm_r")]
    assert radii == pytest.approx([0.08, 0.06, 0.04], rel=0.15)


def creature(up):
    """Four legs and a tail, in centimetres."""

    def chain(name, *offsets, more=""):
        numbers = "{0} {1} {2}" if up == "y" else "{0} {3} {1}"
        x, y, z = offsets[0]
        if len(offsets) == 1:
            return f"End Site {{ OFFSET {numbers.format(x, y, z, -z)} }}"
        inner = chain(f"{name}_", *offsets[1:])
        return f"JOINT {name} {{ OFFSET {numbers.format(x, y, z, -z)} CHANNELS 1 Xrotation {inner} {more} }}"

    def legs(name):
        return " ".join(chain(f"{name}{x}", (x, -3, 0), (0, -20, 4), (0, -18, -6), (0, -8, 5)) for x in (7, -7))

    front = chain("chest", (0, 0, 42), (0, 6, 14), (0, 8, 12), (0, 0, 18), more=legs("fore"))
    tail = chain("tail", (0, 0, -8), (0, -2, -15), (0, -4, -15))
    root = f"OFFSET {'0 50 0' if up == 'y' else '0 0 50'} CHANNELS 1 Xrotation {front} {legs('hind')} {tail}"
    rows = "\n".join(" ".join(["0"] + [str(angle)] * 17) for angle in (0, 4, 8))
    Path("dog.bvh").write_text(f"HIERARCHY\nROOT rump\n{{ {root} }}\nMOTION\nFrames: 3\nFrame Time: 0.1\n{rows}\n")
    return "dog.bvh"


@pytest.mark.parametrize("up", ["y", "z"])
def test_a_creature_gets_slots_of_its_own(up):
    with pytest.warns(rigsim.RigsimWarning, match="is a guess. Pass --"):
        rig = rigsim.import_rig(creature(up))
    assert (rig.root, len(rig.joints), rigsim.check(rig)) == ("rump", 17, [])
    assert rig.bodies["rump"].position[2] == pytest.approx(0.5, abs=0.03)
    assert not dropped(rig).velocities.any()
    turn = rigsim.load_clip("dog.bvh", rig).keys[2].joints["tail"]
    assert np.degrees(2 * np.arccos(turn[3])) == pytest.approx(8, abs=0.01)
    with pytest.raises(rigsim.DefinitionError, match=r"clip: dog\.bvh: .* this skeleton is not a humanoid"):
        rigsim.Character("humanoid", clip="dog.bvh")


def test_the_command_writes_a_rig_and_takes_its_options(cli):
    Figure().bvh(Path("walk.bvh"))
    Path("rigs").mkdir()
    Path("map.yaml").write_text("neck_1: none\nthoracic: none\n")
    options = "--height", 1.5, "--mass", 50, "--up", "y", "--bones", "map.yaml", "--json"
    outcome = cli("import", "walk.bvh", "-o", "rigs/hero.yaml", *options, "--fit-limits", "walk.bvh", "walk.bvh#0")
    report, rig = json.loads(outcome.out), rigsim.load_rig("rigs/hero.yaml")
    assert (outcome.status, report["doubts"], report["bones"]["shin_l"]) == (0, [], "mixamorig:LeftLeg")
    assert sum(body.mass for body in rig.bodies.values()) == pytest.approx(50, rel=1e-3)
    head = rig.bodies["head"]
    assert head.position[2] + head.shapes[0].end[2] + head.shapes[0].radius == pytest.approx(1.5, abs=1e-3)
    assert not {"neck_base", "thoracic"} & rig.joints.keys()
    assert np.degrees(rig.joints["knee_l"].angular.swing_limit) == pytest.approx((-5, 60), abs=1)
    assert "file: ../walk.bvh" in Path("rigs/hero.yaml").read_text().replace('"', "")
    assert cli("check", "rigs/hero.yaml", "--clip", "walk.bvh", "--strict").status == 0


def test_a_map_holds_for_other_takes_of_the_skeleton():
    first, second = (Figure("daz", seconds=seconds).bvh(Path(f"{seconds}.bvh")) for seconds in (0.5, 0.6))
    rig = rigsim.import_rig(first, bones={"upper_arm_l": "lCollar", "forearm_l": "lForeArm"})
    own, other = (rigsim.load_clip(path, rig).keys[5].joints["elbow_l"] for path in (first, second))
    assert other == pytest.approx(own, abs=0.01)


def test_a_map_overrules_the_names():
    path = Figure("daz").bvh(Path("daz.bvh"))
    rig = rigsim.import_rig(path, bones={"hand_l": "lMid1", "hip_l": "lButtock"})
    assert [rig.skeleton.bones[body].bone for body in ("hand_l", "thigh_l", "hand_r")] == ["lMid1", "lButtock", "rHand"]
    for bones, words in (({"neck_1": "abdomen"}, "the other way round"), ({"head": "hip"}, "no humanoid is found")):
        with pytest.raises(rigsim.DefinitionError, match=words):
            rigsim.import_rig(path, bones=bones)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--height", "0"], "height must be from"),
        (["--mass", "nan"], "mass must be from"),
        (["--up", "w"], "up must be x, y, z"),
        (["--bones", "map.yaml"], "map.yaml:1:10: thigh_l: walk.bvh has no bone named lThig. Did you mean lThigh"),
        (["--bones", "map.yaml"], "map.yaml:2:1: nose: this is not one of the humanoid's"),
        (["--fit-limits", "run.bvh"], "run.bvh: no such file"),
        (["other.bvh"], "One file makes one rig"),
        (["-o", "walk.bvh"], "would be overwritten"),
        (["-o", "hero.glb"], "must end in .yaml"),
    ],
)
def test_a_mistake_leaves_the_output_alone(cli, arguments, words):
    Figure("daz").bvh(Path("walk.bvh"))
    Path("map.yaml").write_text("thigh_l: lThig\nnose: head\n")
    Path("hero.yaml").write_text("mine")
    outcome = cli("import", "walk.bvh", "-o", "hero.yaml", *arguments)
    assert (outcome.status, Path("hero.yaml").read_text()) == (2, "mine")
    assert words in outcome.err


def test_mjcf_goes_through_the_command(cli):
    pytest.importorskip("mujoco")
    arm = '<body name="arm" pos="0 0 0.3"><joint range="-30 60"/><geom size="0.1" mass="2"/></body>'
    Path("toy.xml").write_text(
        f'<mujoco><worldbody><body><freejoint/><geom size="0.1"/>{arm}</body></worldbody></mujoco>'
    )
    assert "to stand on the floor" in cli("import", "toy.xml", "-o", "toy.yaml").out
    assert rigsim.load_rig("toy.yaml").bodies["arm"].mass == 2
    assert "MJCF gives its own" in cli("import", "toy.xml", "-o", "toy.yaml", "--mass", 3).err
