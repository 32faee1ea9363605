"""The standard trials of rigs that rest out of range, or that come with scenery."""

import pytest
from builders import block, rod

import rigsim
from rigsim.trials.standard import standard_trials

BODIES = {"base": block((0.2, 0.2, 0.2), (0, 0, 0.1)).replace(motion="dynamic"), "arm": rod(position=(0.4, 0, 0.1))}
JOINT = {"body_a": "arm", "body_b": "base", "anchor": (0.15, 0, 0.1)}


@pytest.mark.parametrize(
    "keys",
    [
        {"angular": {"swing": "limited_hinge", "swing_limit": ["-80deg", "-40deg"]}},
        {"angular": {"twist": "limited", "twist_limit": ["30deg", "60deg"]}},
        {"angular": {"swing": "cone", "swing_limit": {"y": ["30deg", "60deg"], "z": ["-50deg", "-20deg"]}}},
        {"angular": {"swing": "hinge"}, "ragdoll_angular": {"swing": "limited_hinge", "swing_limit": ["1rad", "2rad"]}},
        {"linear": {"x": [0.1, 0.2]}},
    ],
)
def test_trials_start_in_range_and_off_the_ground(keys):
    rig = rigsim.Rig(BODIES, {"j": JOINT | keys})
    trials = standard_trials(rig)
    assert "outside-limit" in {finding.code for finding in rigsim.check(rig)}
    assert "j moved into range" in trials[0].note
    for trial in trials[:4]:
        assert not {"outside-limit", "inside-ground", "anchor-gap"} & {f.code for f in rigsim.check(trial.scene)}


def test_scenery_is_left_out_rather_than_the_trials():
    humanoid = rigsim.load_rig("humanoid")
    door = {"post": block((0.2, 0.2, 2), (3, 0, 1)), "door": rod(position=(3.4, 0, 1))}
    hinge = {"body_a": "door", "body_b": "post", "slot": 30, "angular": {"swing": "hinge"}}
    rig = humanoid.replace(
        bodies={**door, **humanoid.bodies},
        joints={**humanoid.joints, "hinge": hinge},
        no_collide=[*humanoid.no_collide, ("door", "head")],
    )
    trials = standard_trials(rig)
    assert [trial.scene for trial in trials] == [trial.scene for trial in standard_trials(humanoid)]
    assert "post, door" in trials[0].note
