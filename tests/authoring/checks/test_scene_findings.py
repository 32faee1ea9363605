"""Findings in scenes, and the command that reports them."""

import json
import subprocess
import sys

import pytest

import rigsim
from rigsim.cli import main
from rigsim.model import files

BALL = {"position": [3, 0, 1], "mass": 1, "shapes": [{"type": "sphere", "radius": 0.1}]}
SCENE = {"format": "scene/1", "ground": True, "bodies": {"ball": BALL}, "characters": {"rider": {"rig": "humanoid"}}}
RIDER, KNEE = "characters.rider", "characters.rider.overrides.knee_l"
BENT = {"swing": "limited_hinge", "swing_limit": ["20deg", "90deg"]}
AUTHORED = {f"{KNEE}.angular_source": "authored"}
STEP = {"motion": "static", "shapes": [{"type": "box", "size": [2, 2, 0.2]}]}
TURNED = {"axis": [0, 0, 1], "angle": "30deg"}


def tie(**keys):
    return {"joints.tie": {"body_a": "ball", "body_b": "world"} | keys}


@pytest.mark.parametrize(
    ("edits", "code", "key", "amount"),
    [
        ({f"{RIDER}.position": [0, 0, -0.1]}, "inside-ground", f"{RIDER}.position", 0.1),
        ({f"{RIDER}.pose": {"offset": [0, 0, -0.2]}}, "inside-ground", f"{RIDER}.position", 0.2),
        ({"bodies.ball.position": [3, 0, 0]}, "inside-ground", "bodies.ball.position", 0.1),
        ({"bodies.step": STEP}, "overlap", f"{RIDER}.position", 0.1),
        ({"characters.twin": {"rig": "humanoid"}}, "overlap", "characters.twin.position", 0.22),
        ({f"{RIDER}.pose": {"joints": {"elbow_r": "-25deg"}}}, "outside-limit", f"{RIDER}.pose", 20),
        ({f"{RIDER}.pose": {"joints": {"elbow_r": {"z": "25deg"}}}}, "outside-limit", f"{RIDER}.pose", 25),
        (
            {f"{RIDER}.clip": {"keys": [{"time": 0, "joints": {"skull": {"y": "45deg"}}}]}},
            "outside-limit",
            f"{RIDER}.clip",
            30,
        ),
        (AUTHORED | {f"{KNEE}.angular": BENT}, "outside-limit", f"{KNEE}.angular.swing_limit", 20),
        ({f"{KNEE}.rotation_a": [0, 0, 0, 1]}, "outside-limit", KNEE, 87),
        (
            AUTHORED | {f"{KNEE}.angular": {"swing": "hinge", "swing_speed_limit": 0}},
            "zero-speed-limit",
            f"{KNEE}.angular.swing_speed_limit",
            0,
        ),
        ({f"{KNEE}.angular": {"swing": "hinge"}}, "unused-override", f"{KNEE}.angular", 1),
        ({f"{KNEE}.break_window": 0.1}, "unused-override", f"{KNEE}.break_window", 1),
        (tie(type="distance", break_error=1, break_window=0.1), "unused-setting", "joints.tie.break_window", 1),
        (
            tie(type="distance")
            | {"timeline": [{"frame": 9, "joint": "tie", "set": {"length": 3, "break_window": 1}}]},
            "unused-setting",
            "timeline[0].set.break_window",
            1,
        ),
        (
            tie(anchor=[3, 0, 1], angular={"twist": "free", "swing_speed_limit": 0}),
            "unused-setting",
            "joints.tie.angular.swing_speed_limit",
            1,
        ),
        ({f"{KNEE}.ragdoll_angular": BENT}, "unused-override", f"{KNEE}.ragdoll_angular", 1),
        ({f"{KNEE}.linear_rotation_b": TURNED}, "unused-override", f"{KNEE}.linear_rotation_b", 1),
        ({KNEE: {"enabled": False, "anchor_b": [0, 0, -0.5]}}, "unused-override", f"{KNEE}.anchor_b", 1),
        (
            {"timeline": [{"frame": 9, "character": "rider", "overrides": {"15": {"angular": BENT}}}]},
            "unused-override",
            "timeline[0].overrides.15.angular",
            1,
        ),
        ({f"{KNEE}.drive": {"stiffness": 600}}, "dropped-drive", f"{KNEE}.drive", 2),
        ({f"{KNEE}.drive": {"stiffness": 600, "damping": 0}}, "dropped-drive", f"{KNEE}.drive", 1),
        ({f"{KNEE}.anchor_b": [0, 0, -45]}, "centimetres", f"{KNEE}.anchor_b", 45),
        (
            {f"{RIDER}.overrides.wrist_l.drive": {"stiffness": 0.1, "damping": 0, "max_torque": 15}},
            "weak-drive",
            f"{RIDER}.overrides.wrist_l.drive.stiffness",
            0.367,
        ),
        (
            {"bodies.ball.shapes.0.radius": 11, "bodies.ball.position": [0, 0, 20]},
            "centimetres",
            "bodies.ball.shapes",
            22,
        ),
        ({"bodies.ball.inertia": [1, 1, 3]}, "impossible-inertia", "bodies.ball.inertia", 1),
        (tie(anchor_b=[3, 0, 1.5]), "anchor-gap", "joints.tie.anchor_b", 0.5),
        (tie(type="pivot", body_a="rider.hand_l", anchor_b=[0, 0.31, 1]), "anchor-gap", "joints.tie.anchor_b", 0.1),
        (
            tie(body_a="rider.forearm_l", anchor=[0, 0.258, 1.16], angular={"swing": "free", "twist": "free"})
            | {f"{RIDER}.pose": {"offset": [0, 0, 0.3]}},
            "anchor-gap",
            "joints.tie",
            0.3,
        ),
        (tie(type="line", axis=[0, 0, 1], anchor_b=[3.2, 0, 5]), "anchor-gap", "joints.tie.anchor_b", 0.2),
        (
            tie(type="slider", axis=[0, 0, 1], anchor_b=[3, 0, 0], limit=[0, 0.6]),
            "outside-limit",
            "joints.tie.limit",
            0.4,
        ),
        (tie(type="distance", anchor_b=[3, 0, 3], length=1.5), "outside-limit", "joints.tie.length", 0.5),
        (
            tie(type="hinge", axis=[0, 1, 0], anchor=[3, 0, 2], limit=["15deg", "90deg"]),
            "outside-limit",
            "joints.tie.limit",
            15,
        ),
        (tie(type="angle", axis=[0, 1, 0], limit=["15deg", "90deg"]), "outside-limit", "joints.tie.limit", 15),
        (
            tie(type="hinge", axis=[0, 1, 0], anchor=[3, 0, 2], limit=[0, "3.14deg"]),
            "angle-unit",
            "joints.tie.limit",
            3.14,
        ),
        (tie(type="weld", anchor=[3, 0, 1], rotation_a=TURNED), "outside-limit", "joints.tie.rotation_a", 30),
        (
            tie(type="distance", body_b="safe") | {"bodies.safe": BALL | {"position": [5, 0, 1], "mass": 500}},
            "mass-ratio",
            "bodies.ball.mass",
            500,
        ),
    ],
)
def test_a_slip_is_found_and_its_suggestion_mends_it(draft, edits, code, key, amount):
    draft(SCENE, edits).finds(code, key, amount)


def test_a_key_that_a_later_entry_puts_to_use_passes(draft):
    later = [{"frame": 9, "character": "rider", "overrides": {"knee_l": {"enabled": True}}}]
    assert draft(SCENE, {KNEE: {"enabled": False, "anchor_b": [0, 0, -0.5]}, "timeline": later}).check() == []


def test_a_window_passes_if_a_rating_comes_later(draft):
    later = [
        {"frame": 9, "joint": "tie", "set": {"break_force": 50}},
        {"frame": 9, "character": "rider", "overrides": {"knee_l": {"break_torque": 50}}},
    ]
    edits = tie(type="distance", break_window=0.1) | {f"{KNEE}.break_window": 0.1, "timeline": later}
    assert draft(SCENE, edits).check() == []


def test_pasted_slots_pass(draft, capsys):
    with pytest.raises(SystemExit):
        main(["slots", "humanoid"])
    scene = draft(SCENE)
    pasted = "".join(f"    {line}\n" for line in capsys.readouterr().out.splitlines())
    scene.path.write_text(f"format: scene/1\ncharacters:\n  rider:\n    rig: humanoid\n{pasted}", encoding="utf-8")
    assert len(rigsim.load_scene(scene.path).characters["rider"].overrides) == 22
    assert rigsim.check(scene.path) == []


@pytest.mark.parametrize("home", [f"{RIDER}.rig", "rigs.hero"])
def test_a_rig_written_in_the_scene(draft, humanoid, home):
    edits = {f"{RIDER}.rig": "hero"} | {home: humanoid, f"{home}.joints.knee_l.angular.swing_speed_limit": 0}
    draft(SCENE, edits).finds("zero-speed-limit", f"{home}.joints.knee_l.angular.swing_speed_limit", 0)


@pytest.fixture
def run(cli):
    return lambda *arguments: cli("check", *arguments)[:2]


def test_a_shared_rig_is_reported_once_in_its_own_file(draft, humanoid, run):
    rig = draft(humanoid, {"joints.knee_l.angular.swing_speed_limit": 0}, "hero.yaml")
    scene = draft(SCENE, {f"{RIDER}.rig": "hero.yaml", "characters.twin": {"rig": "hero.yaml", "position": [0, 2, 0]}})
    assert rig.check() == scene.check()
    status, out = run(scene.path, rig.path, "--json")
    assert (status, [finding["file"] for finding in json.loads(out)["findings"]]) == (0, [str(rig.path)])
    assert run(scene.path, "--strict")[0] == 1
    assert run(scene.path, "--strict", "--ignore", "zero-speed-limit") == (0, "1 file checked: nothing found.\n")
    assert run(scene.path, "--ignore", "invalid") == (2, "")


def test_errors_fail_and_a_file_that_does_not_load_is_bad_input(draft, run):
    wrong, broken = draft(SCENE, {"bodies.ball.inertia": [1, 1, 3]}), draft(SCENE, {"gruond": True}, "broken.yaml")
    (error,), (failure,) = wrong.check(), broken.check()
    assert (failure.code, failure.severity, failure.key) == ("invalid", "error", "gruond")
    assert run(wrong.path)[0] == 1
    status, out = run(broken.path, "missing.yaml", wrong.path)
    assert status == 2
    assert f"{broken.path}:{failure.line}:1: error[invalid]: gruond: unknown key. Did you mean ground?" in out
    assert f"{wrong.path}:{error.line}:5: error[impossible-inertia]" in out
    assert out.endswith("    try bodies.ball.inertia: [1, 1, 2]\n3 files checked: 3 errors, 0 warnings.\n")


def test_a_definition_outlives_its_file(draft):
    scene = draft(SCENE, {"bodies.ball.inertia": [1, 1, 3]})
    findings, loaded = scene.check(), rigsim.load_scene(scene.path)
    scene.path.unlink()
    assert rigsim.check(loaded) == findings
    with pytest.raises(rigsim.UsageError, match="not dict"):
        rigsim.check(SCENE)


@pytest.mark.parametrize(
    "path",
    [path for kind in ("rig", "clip", "scene") for path in files.bundled(kind).values()],
    ids=lambda path: f"{path.parent.name}/{path.name}",
)
def test_bundled_files_pass(run, path):
    assert run(path, "--strict") == (0, "1 file checked: nothing found.\n")


def test_the_solver_is_not_loaded():
    code = "import rigsim, sys; rigsim.check('skate'); assert not {'numba', 'rigsim.kernels.solver'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
