"""Profiles and bases as files: finding them, sharing them, reloading them, and blaming their lines."""

import copy
import json
import pickle
from os.path import realpath
from pathlib import Path

import pytest

import rigsim
from rigsim import Character, DefinitionError, Profile, Rig, RigsimWarning, Scene, load_profile, load_rig, load_scene
from rigsim.model.output_files import files_of

pytestmark = pytest.mark.filterwarnings("error")

HUMANOID = load_rig("humanoid")
SOFT = """format: profile/1
slots:
  knee_*: {ragdoll_angular: {swing_limit: [0, 110deg]}}
  "*": {drive: {stiffness: {times: 0.5}}}
bodies:
  head: {mass: 6}
"""
HORN = "{position: [0, 0.08, 1.8], mass: 0.2, shapes: [{type: sphere, radius: 0.02}]}"


def extending(base, more=""):
    return f"format: rig/1\nextends: {base}\n{more}"


def cast(*characters):
    return "format: scene/1\ncharacters:\n" + "".join(f"  c{n}: {{{keys}}}\n" for n, keys in enumerate(characters))


def stiffness(rig):
    return rig.joints["knee_r"].drive.stiffness


def places(error):
    return [(Path(problem.file).name, problem.line, problem.key) for problem in error.value.problems]


@pytest.fixture(autouse=True)
def soft(write):
    return write(SOFT, "soft.yaml")


def test_a_profile_is_the_same_from_a_rig_a_character_and_python(write):
    rig = load_rig(write(extending("humanoid", "profiles: [soft.yaml]"), "hero.yaml"))
    knee = rig.joints["knee_r"]
    assert knee.ragdoll_angular == HUMANOID.joints["knee_r"].ragdoll_angular.replace(swing_limit=[0, "110deg"])
    assert (knee.drive, rig.bodies["head"].mass) == (rigsim.Drive(stiffness=600, damping=70, max_torque=300), 6)
    inline = json.dumps(load_profile("soft.yaml").to_document())
    scene = load_scene(write(cast("rig: humanoid, profiles: soft.yaml", f"rig: humanoid, profiles: [{inline}]")))
    assert [character.rig for character in scene.characters.values()] == [rig, rig]
    assert Character("humanoid", profiles=[Path("soft.yaml")]).rig == HUMANOID.replace(profiles=["soft.yaml"]) == rig


def test_a_characters_profiles_follow_its_rigs(write):
    write(extending("humanoid", "profiles: [{slots: {knee_r: {drive: {stiffness: 10}}}}]"), "hero.yaml")
    assert stiffness(Character("hero.yaml", profiles=["soft.yaml"]).rig) == 5


def test_no_copy_applies_a_profile_again_or_needs_its_file(write, soft):
    write(extending("humanoid", "profiles: [soft.yaml]"), "hero.yaml")
    scene = load_scene(write(cast("rig: hero.yaml, profiles: [soft.yaml]")))
    soft.unlink()
    character, text = scene.characters["c0"], json.dumps(scene.to_document())
    assert "profiles" not in text and "extends" not in text
    copies = [Scene.from_document(json.loads(text)), copy.deepcopy(scene), pickle.loads(pickle.dumps(scene))]
    assert copies == [scene] * 3
    assert stiffness(character.replace(mode="normal").rig.replace(poses={})) == 300
    assert str(copies[2].characters["c0"].rig._origin.at("bodies", "head", "mass")).endswith("soft.yaml:6")


def test_a_profile_round_trips():
    shapes = {"head": {"shapes": [rigsim.Sphere(radius=0.1)], "inertia": None}, "*": {"shapes": {0: {"friction": 1}}}}
    limits = {"swing_limit": {"y": (0, 1.1), "z": {"times": 2}}, "twist_limit": (-0.3, 0.1)}
    for profile in (load_profile("soft.yaml"), Profile(slots={3: {"angular": limits, "drive": None}}, bodies=shapes)):
        document, pickled = json.loads(json.dumps(profile.to_document())), pickle.dumps(profile)
        copies = [Profile.from_document(document), pickle.loads(pickled), profile.replace(), copy.deepcopy(profile)]
        assert {profile, *copies} == {profile}
        assert b"rigsim." not in pickled


def test_characters_with_the_same_profiles_share_one_rig(write):
    write(extending("humanoid"), "hero.yaml")
    listed = ["profiles: [soft.yaml]", "profiles: [{bodies: {head: {mass: 5}}}]", "mode: normal"]
    scene = load_scene(write(cast(*[f"rig: hero.yaml, {keys}" for keys in listed] * 20)))
    assert len({id(character.rig) for character in scene.characters.values()}) == 3
    crowd = [Character("hero.yaml", profiles=["soft.yaml", {"bodies": {"head": {"mass": 5}}}]) for _ in range(3)]
    assert len({id(character.rig) for character in crowd}) == 1


def test_a_reload_sees_a_changed_profile_or_base(write):
    write(extending("humanoid"), "base.yaml")
    write(extending("base.yaml", "profiles: [soft.yaml]"), "hero.yaml")
    assert load_rig("hero.yaml") is load_rig("hero.yaml")
    write(SOFT.replace("0.5", "0.1"), "soft.yaml")
    assert stiffness(load_rig("hero.yaml")) == 120
    write(extending("humanoid", "joints: {knee_r: {drive: {stiffness: 50}}}"), "base.yaml")
    assert stiffness(load_rig("hero.yaml")) == 5
    Path("soft.yaml").unlink()
    with pytest.raises(DefinitionError, match="no such file"):
        load_rig("hero.yaml")


def test_paths_start_from_the_file_that_has_them_and_all_are_known(write):
    write("v 0 0 0\nv .1 0 0\nv 0 .1 0\nv 0 0 .1\nf 1 2 3\nf 1 2 4\n", "lib/rock.obj")
    write("format: profile/1\nbodies: {head: {shapes: [{type: hull, file: rock.obj}]}}", "lib/soft.yaml")
    write(extending("humanoid", "profiles: [soft.yaml]"), "lib/base.yaml")
    write(extending("lib/base.yaml"), "hero.yaml")
    write(SOFT, "same.yaml")
    write(cast("rig: hero.yaml, profiles: [soft.yaml]", "rig: hero.yaml, profiles: [same.yaml]"))
    scene = load_scene("scene.yaml")
    assert stiffness(scene.characters["c0"].rig) == 600
    own = {"scene.yaml", "hero.yaml", "soft.yaml", "same.yaml", "lib/base.yaml", "lib/soft.yaml", "lib/rock.obj"}
    assert set(map(realpath, files_of(scene))) == set(map(realpath, {*own, HUMANOID.source.file}))
    first = load_rig("hero.yaml")
    write("v 0 0 0\nv .2 0 0\nv 0 .1 0\nv 0 0 .1\nf 1 2 3\nf 1 2 4\n", "lib/rock.obj")
    assert load_rig("hero.yaml") != first


def test_an_extending_rig_adds_and_changes(write):
    more = f"""mirror: {{from: _l, to: _r}}
bodies:
  hand_l: {{mass: {{times: 2}}}}
  horn_l: {HORN}
joints:
  root_l: {{body_a: horn_l, body_b: head, anchor: [0, 0.08, 1.8]}}
  hip_l: {{angular: {{twist_limit: [0, 10deg]}}}}
no_collide: [[horn_l, chest]]
poses:
  crouch: {{joints: {{knee_l: 0}}}}
  nod: {{joints: {{root_r: 0}}}}
"""
    rig = load_rig(write(extending("humanoid", more)))
    assert list(rig.bodies) == [*HUMANOID.bodies, "horn_l", "horn_r"]
    assert [(name, joint.slot) for name, joint in rig.joints.items()][21:] == [
        ("ball_r", 21),
        ("root_l", 22),
        ("root_r", 23),
    ]
    assert rig.bodies["hand_r"] == HUMANOID.bodies["hand_r"].replace(mass=0.9)
    assert rig.joints["hip_r"].angular == HUMANOID.joints["hip_r"].angular.replace(twist_limit=["-10deg", 0])
    assert set(rig.no_collide) == {*HUMANOID.no_collide, ("horn_l", "chest"), ("horn_r", "chest")}
    crouch = HUMANOID.poses["crouch"]
    assert list(rig.poses) == ["t_pose", "crouch", "nod"]
    assert rig.poses["crouch"] == crouch.replace(joints={**crouch.joints, "knee_l": 0})


def test_a_mirror_leaves_what_the_base_has_on_one_side(write):
    write(extending("humanoid", f"bodies: {{horn_l: {HORN}}}\nno_collide: [[horn_l, hand_l]]"), "base.yaml")
    rig = load_rig(write(extending("base.yaml", "mirror: {from: _l, to: _r}\nbodies: {hand_l: {mass: 1}}")))
    assert (list(rig.bodies), rig.no_collide) == ([*HUMANOID.bodies, "horn_l"], load_rig("base.yaml").no_collide)


def test_a_new_joint_takes_no_slot_that_a_humanoid_leaves_empty():
    base = HUMANOID.replace(joints={name: joint for name, joint in HUMANOID.joints.items() if "ball" not in name})
    joints = {"a": rigsim.Joint("toe_l", "foot_l"), "b": {"body_a": "toe_r", "body_b": "foot_r", "slot": 22}}
    rig = Rig(extends=base, joints=joints | {"knee_l": rigsim.Joint("shin_l", "thigh_l")})
    assert [rig.joints[name].slot for name in ("a", "b")] == [23, 22]
    assert rig.joints["knee_l"] == rigsim.Joint("shin_l", "thigh_l", slot=15)


def test_a_joint_can_be_hung_from_a_new_body():
    bodies = {"collar": {"position": [0, 0, 1.5], "mass": 1, "inertia": [1, 1, 1]}}
    rig = Rig(extends="humanoid", bodies=bodies, joints={"skull": {"body_b": "collar", "anchor": [0, 0, 1.6]}})
    assert (rig.joints["skull"].body_b, rig.joints["skull"].anchor_b) == ("collar", pytest.approx((0, 0, 0.1)))


def test_a_rig_in_a_scenes_table_can_be_tuned_or_extended(write):
    text = cast("rig: a, profiles: [soft.yaml]", "rig: {extends: b, bodies: {head: {mass: 5}}}")
    scene = load_scene(write(text + "rigs: {a: humanoid, b: {extends: humanoid}}"))
    assert [character.rig.bodies["head"].mass for character in scene.characters.values()] == [6, 5]


@pytest.mark.parametrize(
    ("more", "key", "words"),
    [
        ("bodies: {haed: {mass: 6}}", "bodies.haed", "no such body. Did you mean head?"),
        ("joints: {knee_*: {enabled: no}}", "joints.knee_*", "are for `profiles`"),
        ("joints: {knee_l: {angular: {swing: cone}}}", "joints.knee_l.angular.swing", "needs a half-angle"),
        ("joints: {knee_l: {body_b: thig_l}}", "joints.knee_l.body_b", "Did you mean thigh_l?"),
        ("joints: {knee_l: {slot: 16}}", "joints.knee_l.slot", "is taken"),
        ("joints: {tie: {body_a: head, body_b: hat}}", "joints.tie.body_b", "no body named hat"),
        ("no_collide: [[head, hat]]", "no_collide[0][1]", "no body named hat"),
        ("bodies: [head]", "bodies", "not a mapping"),
        ("mirror: {from: _l, to: _r}", "mirror.from", "has no effect"),
        ("profile: soft.yaml", "profile", "Did you mean profiles?"),
        ("profiles: soft.yaml, more.yaml", "profiles", "need brackets"),
        ("profiles: [sotf.yaml]", "profiles[0]", "Did you mean soft.yaml?"),
    ],
)
def test_a_mistake_in_an_extending_rig_is_blamed_on_its_line(write, more, key, words):
    with pytest.raises(DefinitionError) as caught:
        load_rig(write(extending("humanoid", more), "hero.yaml"))
    assert places(caught) == [("hero.yaml", 3, key)]
    assert words in str(caught.value)


def test_a_profile_that_does_not_fit_is_blamed_once_in_its_own_file(write):
    write(SOFT.replace("knee_*", "hip_*"), "soft.yaml")
    inline = "rig: humanoid, profiles: [{bodies: {head: {mass: {times: 0}}}}]"
    with pytest.raises(DefinitionError) as caught:
        load_scene(write(cast(*["rig: humanoid, profiles: [soft.yaml]"] * 3, inline)))
    assert places(caught) == [
        ("scene.yaml", 6, "characters.c3.profiles[0].bodies.head.mass"),
        ("soft.yaml", 3, "slots.hip_*.ragdoll_angular.swing_limit"),
    ]


def test_a_pattern_that_matches_nothing_warns_once_in_each_load(write):
    write(SOFT.replace("knee_*", "kne_*"), "soft.yaml")
    write(extending("humanoid", "profiles: [soft.yaml]"), "hero.yaml")
    write(cast("rig: hero.yaml", *["rig: humanoid, profiles: [soft.yaml]"] * 3))
    for load, name in [(load_scene, "scene.yaml"), (load_rig, "hero.yaml")] * 2:
        with pytest.warns(RigsimWarning, match=r"^soft.yaml:3:3: slots.kne_\*: .*Did you mean knee_\*") as caught:
            load(name)
        assert len(caught) == 1


@pytest.mark.parametrize("names", ["a", "abc"])
def test_a_cycle_is_listed(write, names):
    for name, base in zip(names, names[1:] + "a", strict=True):
        write(extending(f"./{base}.yaml"), f"{name}.yaml")
    write(cast("rig: {extends: a.yaml}"))
    with pytest.raises(DefinitionError, match=" -> ".join(f"{name}.yaml" for name in names + "a")) as caught:
        load_scene("scene.yaml")
    assert places(caught) == [(f"{names[-1]}.yaml", 2, "extends")]


def test_a_chain_of_files_has_a_limit(write):
    for number in range(200):
        write(extending(f"{number + 1}.yaml"), f"{number}.yaml")
    with pytest.raises(DefinitionError, match="over 16 files"):
        load_rig("0.yaml")


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: load_scene("soft.yaml"), "this is a profile, but a scene is needed. List it in"),
        (lambda: Rig(extends="soft.yaml"), "this is a profile, but a rig is needed"),
        (lambda: load_profile(HUMANOID.source.file), "this is a rig, but a profile is needed"),
        (lambda: Character("humanoid", profiles=[3]), r"profiles\[0\]: 3 is not a profile. Write a path\."),
        (lambda: Rig.from_document({"extends": HUMANOID, "profiles": ["soft.yaml"]}), "no file is read"),
        (lambda: Profile(joints={}), "Did you mean slots"),
        (lambda: Profile(mirror={"from": "_l", "to": "_r"}), "only what this profile changes"),
    ],
)
def test_the_wrong_kind_of_thing_is_named(make, words):
    with pytest.raises(DefinitionError, match=words):
        make()


@pytest.mark.parametrize("pattern", ["*", "*_l", "*.L"])
def test_a_wildcard_without_quotes_is_explained(write, pattern):
    with pytest.raises(DefinitionError) as caught:
        load_profile(write(SOFT.replace('"*"', pattern)))
    assert (caught.value.problems[0].line, f'put it in quotes: "{pattern}"' in str(caught.value)) == (4, True)
