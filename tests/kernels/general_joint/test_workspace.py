"""The 96 words, and their table in the manual."""

import runpy
from pathlib import Path

import numpy as np
from pytest import approx

from rigsim import Character, Scene, World
from rigsim.kernels.data.joints import Workspace


def test_the_manuals_table_is_current():
    tool = runpy.run_path(Path(__file__).parents[3] / "tools" / "workspace_table.py")
    assert tool["PAGE"].read_text("utf-8") == tool["current_page"](), "run python tools/workspace_table.py"


def test_the_named_words_hold_what_the_table_says():
    world = World(Scene(characters={"rider": Character(rig="humanoid")}))
    world.step()
    rider, joints = world.characters["rider"], world.scene.characters["rider"].rig.joints.values()
    assert (rider.workspaces.shape, rider.workspaces.dtype) == ((22, 96), np.float32)
    assert not rider.workspaces[:, len(Workspace.names) :].any()
    words = rider.workspaces.view(Workspace.dtype)[:, 0]
    assert words["inverse_mass_a"] == approx([1 / rider.bodies[joint.body_a].mass for joint in joints])
    assert words["inverse_mass_b"] == approx([1 / rider.bodies[joint.body_b].mass for joint in joints])
    assert words["twist_speed_limit"] == approx([(j.ragdoll_angular or j.angular).twist_speed_limit for j in joints])
