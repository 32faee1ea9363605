"""What a profile's keys do to a joint or a body."""

import warnings

import numpy as np
import pytest

import rigsim
from rigsim import Angular, Cone, DefinitionError, Drive, Profile, Rig, RigsimWarning
from rigsim.model import mass_frame
from rigsim.model.characters.mirror import Mirror, mirror_body, mirror_joint
from rigsim.model.characters.profiles.selection import HUMANOID_SLOTS

pytestmark = pytest.mark.filterwarnings("error")

HUMANOID = rigsim.load_rig("humanoid")
SIDES = {"from": "_l", "to": "_r"}
BALL = [{"type": "sphere", "radius": 0.1}]
HINGE = {"swing": "limited_hinge", "swing_limit": [-1, 2], "friction": 3}
ARM = Rig(
    bodies={
        "post": {"motion": "static"},
        "dense": {"density": 500, "shapes": BALL},
        "plain": {"shapes": [*BALL, {"type": "box", "size": [1, 1, 1]}]},
        "given": {"mass": 2, "inertia": [1, 2, 3]},
    },
    joints={
        "hinge": {"body_a": "dense", "body_b": "post", "angular": HINGE, "drive": {"stiffness": 8}},
        "round": {"body_a": "plain", "body_b": "dense", "angular": {"swing": "cone", "swing_limit": 0.5}},
        "weld": {"body_a": "given", "body_b": "plain", "slot": 4, "linear": {"z": [-0.1, 0.2]}},
    },
)


def tuned(rig=HUMANOID, **keys):
    return Rig(extends=rig, profiles=[Profile(**keys)])


def times(factor):
    return {"times": factor}


def lacking(*slots):
    gone = {HUMANOID_SLOTS[slot] for slot in slots}
    return Rig(
        bodies={name: body for name, body in HUMANOID.bodies.items() if name not in gone},
        joints={name: joint for name, joint in HUMANOID.joints.items() if name not in slots},
    )


def test_only_the_keys_that_are_given_change():
    hip = HUMANOID.joints["hip_l"]
    rig = tuned(slots={"hip_l": {"angular": {"swing_limit": {"y": [0, 1]}}, "drive": {"stiffness": 7}}})
    cone = hip.angular.swing_limit.replace(y=(0, 1))
    wanted = hip.replace(angular=hip.angular.replace(swing_limit=cone), drive=hip.drive.replace(stiffness=7))
    assert rig == HUMANOID.replace(joints={**HUMANOID.joints, "hip_l": wanted})


@pytest.mark.parametrize(
    ("selector", "names"),
    [("knee_l", ["knee_l"]), (15, ["knee_l"]), ("knee_?", ["knee_l", "knee_r"]), ("*[rl]l", ["skull"])],
)
def test_a_name_a_number_or_a_wildcard_selects(selector, names):
    rig = tuned(slots={selector: {"enabled": False}})
    assert [name for name, joint in rig.joints.items() if not joint.enabled] == names


def test_a_name_that_looks_like_a_pattern_is_a_name():
    rig = Rig(bodies={"a[0]": {"shapes": BALL}, "a0": {"shapes": BALL}})
    assert [body.mass for body in tuned(rig, bodies={"a[0]": {"mass": 3}}).bodies.values()] == [3, None]


def test_entries_and_profiles_apply_in_order():
    half, fixed = {"*": {"drive": {"stiffness": times(0.5)}}}, {"knee_l": {"drive": {"stiffness": 100}}}
    rigs = [tuned(slots=half | fixed), tuned(slots=fixed | half)]
    rigs += [HUMANOID.replace(profiles=[{"slots": a}, {"slots": b}]) for a, b in ((half, fixed), (fixed, half))]
    assert [rig.joints["knee_l"].drive.stiffness for rig in rigs] == [100, 50, 100, 50]


def test_a_factor_scales_ranges_cones_and_vectors():
    joints = tuned(ARM, slots={"*": {"angular": {"swing_limit": times(0.5)}, "linear": {"z": times(2)}}}).joints
    assert [joint.angular.swing_limit for joint in joints.values()] == [(-0.5, 1), 0.25, None]
    assert [joint.linear.z for joint in joints.values()] == ["locked", "locked", (-0.2, 0.4)]
    hip = tuned(slots={"hip_l": {"angular": {"swing_limit": times(0.5)}, "anchor_b": times(2)}}).joints["hip_l"]
    assert hip.angular.swing_limit == Cone(y=["-9deg", "57.5deg"], z=["-22.5deg", "12.5deg"])
    assert hip.anchor_b == pytest.approx((0, 0.18, -0.08))


def test_a_factor_makes_no_drive_cap_or_limp_range():
    rig = tuned(ARM, slots={"*": {"drive": {"stiffness": times(2)}, "ragdoll_angular": {"friction": times(2)}}})
    assert rig.joints["hinge"].drive == Drive(stiffness=16)
    assert (rig.joints["round"], rig.joints["weld"]) == (ARM.joints["round"], ARM.joints["weld"])


@pytest.mark.parametrize("change", [{"drive": {"max_torque": times(2)}}, {"angular": {"swing_speed_limit": times(2)}}])
def test_a_factor_with_nothing_to_scale_is_a_warning(change):
    with pytest.warns(RigsimWarning, match=r"slots\.\*\..*finds nothing to scale"):
        assert tuned(ARM, slots={"*": change}) == ARM


def test_limp_limits_that_are_left_out_start_as_the_normal_ones():
    change = {"ragdoll_angular": {"friction": 0}, "angular": {"swing_limit": [0, 1]}}
    joint = tuned(ARM, slots={"hinge": change}).joints["hinge"]
    assert joint.angular == Angular(swing="limited_hinge", swing_limit=(0, 1), friction=3)
    assert joint.ragdoll_angular == joint.angular.replace(friction=0)


def test_one_side_of_a_round_cone_changes_alone():
    joint = tuned(ARM, slots={"round": {"angular": {"swing_limit": {"y": [0, 1]}}}}).joints["round"]
    assert joint.angular.swing_limit == Cone(y=(0, 1), z=(-0.5, 0.5))


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        ({"swing": "hinge"}, Angular(swing="hinge", friction=3)),
        ({"swing": "locked"}, Angular()),
        ({"swing": "limited_hinge"}, Angular(**HINGE)),
        ({"swing": "cone", "swing_limit": 1}, Angular(swing="cone", swing_limit=1, friction=3)),
        (Angular(swing="free"), Angular(swing="free")),
    ],
)
def test_a_new_mode_drops_the_keys_of_the_old_one(given, wanted):
    assert tuned(ARM, slots={"hinge": {"angular": given}}).joints["hinge"].angular == wanted


def test_none_takes_a_key_away():
    knee = tuned(slots={"knee_l": {"drive": {"max_torque": "none"}, "ragdoll_angular": None}}).joints["knee_l"]
    assert (knee.drive, knee.ragdoll_angular) == (Drive(stiffness=1200, damping=70), None)


def test_shorthand_is_in_rig_space_and_one_axis_turns_the_frame():
    knee = tuned(slots={"knee_l": {"anchor": [0.01, 0.09, 0.5], "hinge_axis": [1, 0, 0]}}).joints["knee_l"]
    axes = {"twist_axis": [0, 0, -1], "hinge_axis": [1, 0, 0]}
    wanted = HUMANOID.replace(joints={"j": {"body_a": "shin_l", "body_b": "thigh_l", **axes}}, poses={}).joints["j"]
    assert (*knee.anchor_a, *knee.anchor_b) == pytest.approx((0.01, 0, 0, 0.01, 0, -0.43))
    assert knee.rotation_a == knee.rotation_b == pytest.approx(wanted.rotation_b)


@pytest.mark.parametrize("key", ["mass", "density"])
def test_a_factor_scales_mass_and_inertia_however_they_are_given(key):
    rig = tuned(ARM, bodies={"*": {key: times(3)}})
    for name, body in ARM.bodies.items():
        old, new = mass_frame(body), mass_frame(rig.bodies[name])
        assert (new.mass, *new.inertia) == pytest.approx([3 * each for each in (old.mass, *old.inertia)])


def test_a_mass_replaces_a_density_and_takes_an_explicit_inertia_along():
    bodies = tuned(ARM, bodies={"dense": {"mass": 6}, "given": {"mass": 6}}).bodies
    assert (bodies["dense"].mass, bodies["dense"].density, bodies["given"].inertia) == (6, None, (3, 6, 9))
    assert tuned(ARM, bodies={"given": {"mass": 6, "inertia": [1, 1, 1]}}).bodies["given"].inertia == (1, 1, 1)
    assert tuned(bodies={"head": {"motion": "kinematic"}}).bodies["head"].mass is None


def test_an_inertia_from_shapes_can_be_scaled():
    old, new = (mass_frame(rig.bodies["hand_l"]) for rig in (HUMANOID, tuned(bodies={"hand_l": {"inertia": times(4)}})))
    assert (new.mass, *new.rotation) == pytest.approx((old.mass, *old.rotation))
    assert new.inertia == pytest.approx([4 * moment for moment in old.inertia])


def test_shapes_change_by_their_place_or_all_at_once():
    ball, box = (
        tuned(ARM, bodies={"plain": {"shapes": {"*": {"radius": times(2)}, 1: {"friction": 1}}}}).bodies["plain"].shapes
    )
    assert (ball, box) == (rigsim.Sphere(radius=0.2), rigsim.Box(size=(1, 1, 1), friction=1))
    assert tuned(ARM, bodies={"plain": {"shapes": BALL}}).bodies["plain"].shapes == ARM.bodies["dense"].shapes


LOPSIDED = {
    "anchor_b": [0.01, 0.1, -0.04],
    "rotation_a": {"euler": [0.1, 0.2, 0.3]},
    "linear": {"x": [0, 0.01], "y": [0, 0.02]},
    "angular": {"swing_limit": {"z": [-0.1, 0.3]}, "twist_limit": [-0.2, 0.4]},
    "ragdoll_angular": {"swing_limit": {"y": [-0.1, 0.5]}},
    "drive": {"stiffness": times(2)},
}


@pytest.mark.parametrize("selector", ["hip_l", "hip_*", 14])
@pytest.mark.parametrize("change", [LOPSIDED, {"anchor": [0, 0.1, 0.9], "hinge_axis": [0.1, -1, 0]}])
def test_a_mirrored_change_leaves_the_sides_mirror_images(selector, change):
    thigh = {"center_of_mass": [0, 0.01, -0.2], "shapes": {0: {"to": [0, 0.02, -0.4]}}, "mass": times(2)}
    rig = tuned(slots={selector: change}, bodies={"thigh_l": thigh}, mirror=SIDES)
    image, right = mirror_joint(rig.joints["hip_l"], Mirror(**SIDES), rig.bodies, 18), rig.joints["hip_r"]
    assert rig.joints["hip_l"] == tuned(slots={"hip_l": change}).joints["hip_l"]
    assert rig.bodies["thigh_r"] == mirror_body(rig.bodies["thigh_l"])
    for key in ("rotation_a", "rotation_b"):
        assert abs(np.dot(getattr(right, key), getattr(image, key))) == pytest.approx(1)
    assert right.replace(rotation_a=image.rotation_a, rotation_b=image.rotation_b) == image


def test_mirroring_carries_only_what_is_changed():
    uneven = tuned(slots={"knee_r": {"anchor_b": [0.002, 0, -0.44], "drive": {"stiffness": 1000}}})
    change = {"angular": {"friction": 5}, "drive": {"stiffness": times(2)}}
    assert tuned(uneven, slots={"knee_l": change}, mirror=SIDES) == tuned(uneven, slots={"knee_*": change})


@pytest.mark.parametrize("order", [1, -1])
def test_what_is_written_for_the_other_side_stands(order):
    entries = [("knee_l", {"drive": {"stiffness": times(2), "damping": 1}}), ("knee_r", {"drive": {"stiffness": 9}})]
    rig = tuned(slots=dict(entries[::order]), mirror=SIDES)
    assert rig.joints["knee_r"].drive == Drive(stiffness=9, damping=1, max_torque=300)


def test_a_range_is_reversed_for_a_side_whose_hinge_is():
    flipped = tuned(slots={"knee_r": {"twist_axis": [0, 0, -1], "hinge_axis": [0, -1, 0]}})
    rig = tuned(flipped, slots={"knee_l": {"angular": {"swing_limit": [0, 2]}}}, mirror=SIDES)
    assert rig.joints["knee_r"].angular.swing_limit == (-2, 0)


def test_the_humanoids_slots_are_those_of_the_bundled_rig():
    assert list(HUMANOID_SLOTS.items()) == [(name, joint.body_a) for name, joint in HUMANOID.joints.items()]


def test_an_empty_slot_is_skipped_in_silence():
    rig, off = lacking("ball_l", "ball_r"), {"enabled": False}
    assert tuned(rig, slots={"ball_l": off, 17: off, 21: off, "ball_*": off}, bodies={"toe_r": {"mass": 1}}) == rig
    assert tuned(ARM, slots={3: off}) == ARM
    assert not tuned(lacking("ball_l"), slots={"ball_l": off}, mirror=SIDES).joints["ball_r"].enabled


@pytest.mark.parametrize(
    ("rig", "keys", "words"),
    [
        (HUMANOID, {"slots": {"kne_*": {"enabled": False}}}, r"slots.kne_\*: matches no joint.*mean knee_\*"),
        (HUMANOID, {"slots": {"Knee_l": {"enabled": False}}}, "Did you mean knee_l"),
        (HUMANOID, {"slots": {"shin_l": {"enabled": False}}}, "hangs from knee_l"),
        (HUMANOID, {"slots": {22: {"enabled": False}}}, "slots are 0 to 21"),
        (HUMANOID, {"bodies": {"skull": {"mass": 1}}}, "holds head"),
        (HUMANOID, {"bodies": {"head": {"shapes": {"*": {"size": [1, 1, 1]}}}}}, "no shape here has this key"),
        (HUMANOID, {"bodies": {"head": {"mass": 4.5}}, "mirror": SIDES}, "mirror: has no effect"),
        (ARM, {"slots": {"knee_l": {"enabled": False}}}, "Choose from hinge"),
    ],
)
def test_what_changes_nothing_is_a_warning(rig, keys, words):
    with pytest.warns(RigsimWarning, match=words):
        assert tuned(rig, **keys) == rig


@pytest.mark.parametrize(
    ("keys", "key", "words"),
    [
        ({"*": {"angular": {"swing_limit": [0, 1]}}}, "*.angular.swing_limit", "and 12 more: a cone needs.*narrow"),
        ({"knee_l": {"angular": {"swing_limit": {"y": [0, 1]}}}}, "knee_l.angular.swing_limit.y", "limited_hinge"),
        ({"knee_l": {"angular": {"swing": "cone"}}}, "knee_l.angular.swing", "needs a half-angle"),
        ({"hip_l": {"angular": {"swing_limit": times(2)}}}, "hip_l.angular.swing_limit", "past 180deg"),
        ({"knee_l": {"angular": {"twist_limit": [0, 1]}}}, "knee_l.angular.twist_limit", "twist is locked"),
    ],
)
def test_a_change_that_does_not_fit_a_joint_is_refused(keys, key, words):
    with pytest.raises(DefinitionError, match=words) as caught:
        tuned(slots=keys)
    assert [problem.key for problem in caught.value.problems] == [f"profiles[0].slots.{key}"]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"mass": times(0)}, "out of range"),
        ({"shapes": {1: {"radius": 1}}}, "there is no shape 1"),
        ({"shapes": {"*": {"friction": times(2)}}}, "no friction of its own"),
        ({"motion": "static", "mass": 1}, "no effect on a static body"),
    ],
)
def test_a_change_that_does_not_fit_a_body_is_refused(change, words):
    with pytest.raises(DefinitionError, match=f"bodies.head.*for head: .*{words}"):
        tuned(bodies={"head": change})


def test_a_change_that_spoils_the_rig_is_refused():
    with pytest.raises(DefinitionError, match=r"bodies.dense.motion: hinge has no effect, as neither body is dynamic"):
        tuned(ARM, bodies={"dense": {"motion": "static"}})


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"drive": times(2)}, "Scale its keys one by one"),
        ({"rotation_a": times(2)}, "only a number, a vector or a range"),
        ({"drive": {"stiffness": times(-1)}}, "out of range"),
        ({"drive": {"stiffness": {"time": 2}}}, "a factor such as"),
        ({"drive": {"stiffness": {"times": 2, "plus": 1}}}, "cannot stand beside"),
        ({"drive": {"stifness": 2}}, "Did you mean stiffness"),
        ({"drive": {}}, "changes nothing"),
        ({"angular": "none"}, "cannot be taken away"),
        ({"max_torque": 3}, "To cap the drive"),
        ({"body_b": "head"}, "extends"),
        ({"angular_source": "authored"}, "is for overrides"),
        ({"anchor": [0, 0, 0], "anchor_a": [0, 0, 0]}, "Keep one of the two"),
    ],
)
def test_a_mistake_is_found_without_a_rig(change, words):
    with pytest.raises(DefinitionError, match=words):
        Profile(slots={"any": change})


def test_overrides_come_last_and_keep_their_meaning():
    profile = {"slots": {"knee_l": {"drive": {"damping": 1}, "ragdoll_angular": {"swing_limit": [0, 1]}}}}
    character = rigsim.Character(HUMANOID, profiles=[profile], overrides={15: {"drive": {"stiffness": 5}}})
    with warnings.catch_warnings(action="ignore"):
        knee = rigsim.World(rigsim.Scene(characters={"c": character})).characters["c"].slots["knee_l"]
    assert (knee.native.drive.damping, knee.definition.drive) == (1, Drive(stiffness=5))
    assert knee.definition.angular.swing_limit == (0, 1)
