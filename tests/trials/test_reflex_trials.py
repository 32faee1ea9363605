"""The measures of whole characters, in trials and sweeps, and the standard trial of each reflex."""

import numpy as np
import pytest
from builders import ball, crate, turn
from trials.test_trials import HUMANOID, failures, rejointed
from world.characters.reacting import scene

import rigsim
from rigsim import Character, Cue, Scene
from rigsim.model.expectations import Measure
from rigsim.trials.measuring import measure_scenes
from rigsim.trials.standard import standard_trials


def read(scene, *measures):
    return measure_scenes([scene], [Measure(**keys) for keys in measures])[0].readings


@pytest.mark.parametrize("root", ["free", "assisted"])
def test_the_measures_are_what_a_world_tells(root):
    world, frames, helps, misses = rigsim.World(scene(root)), {"step": [], "fall": []}, [], []
    hero, knee = world.characters["hero"], list(HUMANOID.joints).index("knee_l")
    for kind in frames:
        world.on(kind, lambda event: frames[event.type].append(world.frame))
    for _ in range(world.scene.frames):
        world.step()
        helps.append(np.linalg.norm([hero.assist_force, hero.assist_torque], axis=1))
        aim = 2 * np.arctan2(*hero.targets[knee, [1, 3]])
        misses.append(abs(hero.measure().swing[knee, 0] - aim))
    force, torque, steps, late, falls, tracking = read(
        world.scene,
        {"measure": "assist_force"},
        {"measure": "assist_torque", "statistic": "mean"},
        {"measure": "steps"},
        {"measure": "steps", "frames": (100, None)},
        {"measure": "falls", "character": "hero"},
        {"measure": "tracking_error", "slot": "knee_l", "statistic": "mean"},
    )
    assert (force.value, torque.value) == pytest.approx((np.max(helps, 0)[0], np.mean(helps, 0)[1]), rel=1e-5)
    assert force.value > 100 and force.where == "hero"
    assert (steps.value, late.value) == (len(frames["step"]), sum(frame >= 100 for frame in frames["step"]))
    assert falls == (len(frames["fall"]), frames["fall"][-1], "hero")
    assert tracking.value == pytest.approx(np.mean(misses), abs=0.003)


def test_standing_is_being_upright_on_its_feet_alone():
    def standing(bodies=(), **keys):
        characters = {"a": Character("humanoid", mode="normal", position=(5, 0, 0)), "b": Character("humanoid", **keys)}
        found = read(
            Scene(ground=True, frames=12, characters=characters, bodies=dict(bodies)), {"measure": "standing"}
        )[0]
        return found.value, found.where

    assert standing(mode="normal") == (1, None)
    assert standing(mode="normal", position=(0, 0, 1)) == (0, "b")
    assert standing(rotation=turn((0, 1, 0), 90), position=(0, 0, 0.2)) == (0, "b")
    assert standing({"hat": crate((0.4, 0.4, 0.1), position=(0, 0, 1.87))}, mode="normal") == (0, "b")


def test_they_cover_only_characters():
    with pytest.raises(rigsim.DefinitionError, match=r"cannot narrow steps. Use character\."):
        Measure("steps", body="foot_l")
    with pytest.raises(rigsim.DefinitionError, match="covers no characters"):
        Scene(bodies={"ball": ball()}, expect=[{"measure": "standing", "min": 1}])


def test_a_sweep_varies_the_reflexes_the_root_and_the_help():
    shove = Cue(frame=5, body="hero.chest", impulse=(30, 0, 0))
    base = Scene(ground=True, frames=150, characters={"hero": Character("humanoid", mode="normal")}, timeline=[shove])
    values = {"hero.root": "free,assisted", "hero.reflexes": "[],[balance]", "hero.assist.max_force": "40,300"}
    rows = rigsim.sweep(base, values, ["standing", "assist_force"], threads=1).rows
    assert [row["standing"] for row in rows[:4]] == [0, 0, 1, 1] and rows[5]["standing"] == 1
    assert [row["assist_force"] for row in rows[:4]] == [0] * 4
    assert 10 < rows[4]["assist_force"] <= 40.01 < rows[5]["assist_force"]


def test_weak_legs_fail_the_reflexes_that_need_them():
    weak = rejointed(lambda joint: {"drive": joint.drive.replace(max_torque=3)}, ("hip", "knee", "ankle"))
    assert {name for name, _ in failures(rigsim.run_trials(weak))} >= {
        "balance",
        "get_up front",
        "get_up back",
    }


@pytest.mark.parametrize(
    ("name", "keys", "measure"),
    [
        ("brace", {"reflexes": []}, "peak_acceleration"),
        ("assisted", {"assist": {"max_force": 0, "max_torque": 0}}, "falls"),
    ],
)
def test_a_trial_fails_without_what_it_tries(name, keys, measure):
    own = next(trial.scene for trial in standard_trials(HUMANOID) if trial.name == name)
    without = own.replace(characters={"rig": own.characters["rig"].replace(**keys)})
    assert ("scene", measure) in failures(rigsim.run_trials(without))


def test_a_figure_that_is_built_like_no_human_is_not_held_to_the_reflexes():
    head = HUMANOID.bodies["head"]
    hat = head.replace(shapes=[*head.shapes, rigsim.Sphere(0.1, center=(0, 0, 1.5))])
    notes = {
        t.name: t.note
        for t in standard_trials(HUMANOID.replace(bodies={**HUMANOID.bodies, "head": hat}))
        if not t.scene
    }
    assert list(notes) == ["balance", "brace", "get_up"] and "its hips are at 29% of its height" in notes["brace"]
