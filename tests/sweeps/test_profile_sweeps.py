"""Sweeps and trials of characters that list profiles."""

from pathlib import Path

import pytest

import rigsim
from rigsim.sweeps.plan import Plan
from rigsim.trials.run import Plan as TrialPlan


@pytest.fixture
def scene():
    for name, factor in (("half", 0.5), ("tenth", 0.1)):
        text = f'format: profile/1\nslots: {{"*": {{drive: {{stiffness: {{times: {factor}}}}}}}}}'
        Path(f"{name}.yaml").write_text(text, encoding="utf-8")
    Path("hero.yaml").write_text("format: rig/1\nextends: humanoid\nprofiles: [tenth.yaml]", encoding="utf-8")
    rider = rigsim.Character("humanoid", profiles=["half.yaml"], mode="normal", angular_velocity=(0, 5, 0))
    return rigsim.Scene(frames=5, characters={"rider": rider}, expect=[{"measure": "joint_gap", "max": 1}])


def stiffness(scene):
    return scene.characters["rider"].rig.joints["knee_l"].drive.stiffness


@pytest.mark.parametrize(
    ("path", "values", "wanted"),
    [
        ("rider.position.z", "1,2", [600, 600]),
        ("rider.rig.bodies.head.mass", "4,5", [600, 600]),
        ("rider.rig.joints.knee_l.drive.stiffness", "7,8", [7, 8]),
        ("rider.rig", "humanoid,hero.yaml", [600, 60]),
        ("rider.profiles", "half.yaml,tenth.yaml,null", [600, 120, 1200]),
        ("rider.profiles", "[],[half.yaml,tenth.yaml],[{bodies: {head: {mass: 5}}}]", [1200, 60, 1200]),
        ("rider.profiles[0]", "tenth.yaml", [120]),
        ("rider.profiles[0].slots.*.drive.stiffness.times", "0.25:1:2", [300, 1200]),
    ],
)
def test_each_profile_is_applied_once(scene, path, values, wanted):
    plan = Plan(scene, [(path, values)])
    assert [stiffness(plan.scene(row)) for row in range(plan.count)] == wanted


def test_a_varied_profile_keeps_what_it_takes_away_and_warns_once(scene):
    slots = {"knee_l": {"drive": {"damping": 1, "max_torque": None}}, "nose": {"enabled": False}}
    with pytest.warns(rigsim.RigsimWarning, match="nose"):
        scene = scene.replace(characters={"rider": rigsim.Character("humanoid", profiles=[{"slots": slots}])})
    plan = Plan(scene, [("rider.profiles[0].slots.knee_l.drive.damping", "2,3")])
    with pytest.warns(rigsim.RigsimWarning, match="nose") as caught:
        drives = [plan.scene(row).characters["rider"].rig.joints["knee_l"].drive for row in range(2)]
    assert (drives, len(caught)) == ([rigsim.Drive(stiffness=1200, damping=damping) for damping in (2, 3)], 1)


def test_a_sweep_runs_each_profile_and_reports_a_missing_one(scene):
    rows = rigsim.sweep(scene, {"rider.profiles": "[half.yaml],[tenth.yaml],[none.yaml]"}).rows
    assert rows[0]["digest"] == rigsim.sweep(scene, {"friction": [0.6]}).rows[0]["digest"] != rows[1]["digest"]
    assert [row["error"] and "no such file" in row["error"] for row in rows] == [None, None, True]


@pytest.mark.parametrize("order", [1, -1])
def test_profiles_and_the_rigs_own_keys_are_not_varied_together(scene, order):
    with pytest.raises(rigsim.UsageError, match="Vary either its profiles or its own keys"):
        Plan(scene, [("rider.profiles", "half.yaml"), ("rider.rig.bodies.head.mass", "4")][::order])


def test_a_rig_to_compare_with_gets_the_characters_profiles(scene):
    assert [stiffness(other) for other in TrialPlan.of(scene, None, None, "hero.yaml").others.values()] == [60]
