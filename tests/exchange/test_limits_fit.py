"""Clips against limits, and the overrides and fitted ranges that admit them."""

import json

import numpy as np
import pytest
import yaml
from scipy.spatial.transform import Rotation

import rigsim
from rigsim.authoring.checks.finding import Report
from rigsim.exchange.motion.limits_fit import fit_limits
from rigsim.exchange.motion.limits_fit_report import ClipReport

RIG = """format: rig/1
bodies:
  post: {motion: static, position: [0, 0, 1]}
  arm: {position: [0, 0, 1], mass: 1, inertia: [0.01, 0.01, 0.01]}
joints:
  "no": {body_a: arm, body_b: post, drive: {stiffness: 2000, damping: 20}, angular: ANGULAR}
"""
HINGE = "{swing: limited_hinge, swing_limit: [0, 90deg]}"
CONE = "{swing: cone, swing_limit: {y: [-20deg, 90deg], z: [-10deg, 40deg]}, twist: limited, twist_limit: [-0.2rad, 0]}"
CASES = {
    "range": (HINGE, ["45deg", "120deg", "-30deg"], {"swing"}),
    "turns": (HINGE, ["150deg", "300deg", "450deg"], {"swing"}),
    "sideways": (HINGE, [{"y": "80deg", "z": "-25deg"}], {"hinge", "twist"}),
    "rim": (CONE, [{"y": "85deg", "z": "38deg"}], {"swing"}),
    "twist": (CONE, [{"twist": "120deg"}, {"twist": "240deg"}], {"twist"}),
    "round": ("{swing: cone, swing_limit: 30deg, twist: free}", [{"z": "-70deg"}], {"swing"}),
    "locked": ("{}", ["-50deg"], {"swing"}),
    "speed": ("{swing: hinge, swing_speed_limit: 0.5}", ["90deg"], {"swing_speed"}),
    "stopped": ("{twist: free, twist_speed_limit: 0}", [{"twist": "90deg"}], {"twist_speed"}),
}


def check(cli, *arguments):
    status, out, err = cli("check", *arguments)
    return status, out + err


def written(folder, angular, values):
    keys = [{"time": time, "joints": {"no": value}} for time, value in enumerate([0, *values])]
    (folder / "clip.json").write_text(json.dumps({"format": "clip/1", "loop": False, "keys": keys}))
    (folder / "rig.yaml").write_text(RIG.replace("ANGULAR", angular))
    return folder / "rig.yaml", folder / "clip.json"


def worst_lag(rig, clip, **keys):
    """Return the most, in degrees, that the arm is from a key as the clip passes it."""
    world, lags = (
        rigsim.World(rigsim.Scene(characters={"a": rigsim.Character(rig, mode="normal", clip=clip, **keys)})),
        [],
    )
    for key in clip.keys[1:]:
        world.step(60)
        lags.append(Rotation.from_quat(world.bodies["a.arm"].rotation).inv() * Rotation.from_quat(key.joints["no"]))
    return np.degrees(max(lag.magnitude() for lag in lags))


@pytest.mark.parametrize("case", CASES)
def test_pasted_overrides_and_fitted_ranges_let_the_joint_follow(case, tmp_path, cli):
    angular, values, passed = CASES[case]
    files = written(tmp_path, angular, values)
    rig, clip = rigsim.load_rig(files[0]), rigsim.load_clip(files[1])
    document = json.loads(check(cli, files[0], "--clip", files[1], "--json")[1])
    assert {breach["limit"] for breach in document["breaches"]} == passed
    status, text = check(cli, files[0], "--clip", files[1])
    overrides = yaml.safe_load(text[text.index("\noverrides:") :])["overrides"]
    assert (status, overrides) == (0, document["overrides"])
    assert worst_lag(rig, clip) > 10
    assert worst_lag(rig, clip, overrides=overrides) < 2
    fitted, _ = fit_limits(rig, [clip])
    assert worst_lag(fitted, clip) < 2
    assert ClipReport(fitted, {"clip": clip}, Report([], [])).breaches == []


def test_the_report_names_slot_frames_and_amount(tmp_path, cli):
    rig, clip = written(tmp_path, HINGE, ["80deg", "120deg", "10deg", "10deg", "-5deg"])
    status, text = check(cli, rig, "--clip", clip, "--strict")
    assert status == 1
    assert "slot 0, no, passes its swing limit by up to 30.0deg (frame 2, 2.00 s), in frames 1-2, 4-5." in text
    assert "swing_limit: [-5deg, 120deg]" in text


def test_the_bundled_walk_is_within_the_humanoids_limits(cli):
    status, text = check(cli, "humanoid", "--clip", "walk", "--strict")
    assert (status, text.splitlines()[-1]) == (0, "walk: within every limit.")


def test_fitting_narrows_only_normal_mode_and_only_what_moves():
    rig = rigsim.load_rig("humanoid")
    clip = rigsim.Clip(keys=[{"time": 0, "joints": {"knee_l": 0}}, {"time": 1, "joints": {"knee_l": "60deg"}}])
    fitted, _ = fit_limits(rig, [clip])
    assert np.degrees(fitted.joints["knee_l"].angular.swing_limit) == pytest.approx([-5, 65])
    assert fitted.joints["knee_l"].ragdoll_angular == rig.joints["knee_l"].ragdoll_angular
    assert fitted.joints["knee_r"] == rig.joints["knee_r"]


def test_a_clip_needs_its_own_rig(tmp_path, cli):
    _, clip = written(tmp_path, HINGE, ["10deg"])
    for files, words in (
        (["humanoid"], "no such joint"),
        (["drop"], "one rig"),
        (["humanoid", "skateboard"], "one rig"),
    ):
        status, text = check(cli, *files, "--clip", clip)
        assert status == 2
        assert words in text
