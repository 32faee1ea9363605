"""The promise: as a frame ends, every stiff joint is within the tolerance, or the world says which is not."""

import json
from pathlib import Path

import numpy as np
import pytest
from builders import NO_GRAVITY, ball, block, rod, tumbling, world_of, worst_gap

import rigsim
from rigsim import Batch, Character, Distance, Hinge, Joint, Pivot, Scene, Slider, Tolerance, Weld, World
from rigsim.model import Measure
from rigsim.trials.measuring import measure_scenes


def reports(world):
    return world._simulation.state.reports(slice(None))


def landing(seed, **settings):
    return world_of(ground=True, characters={"a": tumbling(seed, velocity=(0, 0, -8))}, **settings)


def torn(**settings):
    """A rod is pinned to the world and to a post that moves away, beside a sound pendulum."""
    pins = {
        "left": Pivot("a", "world", anchor=(-0.2, 0, 0)),
        "right": Pivot("a", "post", anchor=(0.2, 0, 0)),
        "sound": Pivot("b", "world", anchor=(5, 0, 0.3)),
    }
    post = block((0.1, 0.1, 0.1), (1, 0, 0), "kinematic", velocity=(0.1, 0, 0))
    bodies = {"a": rod(), "b": ball(position=(5, 0, 0)), "post": post}
    return Scene(bodies=bodies, joints=pins, frames=60, sleep=False, **settings)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("gap", "degrees"), [(0.003, 3), (0.01, 10), (0.001, 0.5)])
def test_a_hard_landing_stays_within_the_tolerance(seed, gap, degrees):
    world = landing(seed, tolerance={"gap": gap, "angle": f"{degrees}deg"}, max_substeps=1000)
    for _ in range(90):
        world.step()
        assert reports(world)["gap"].max() <= gap * 1.001
        assert np.degrees(reports(world)["excess"].max()) <= degrees * 1.001
        assert (world.misses, world.interventions) == ([], [])


def test_the_count_follows_the_need():
    def counts(**settings):
        world = landing(0, **settings)
        return np.array([world.step() or world.substeps for _ in range(240)])

    usual, loose, capped = counts(), counts(tolerance=Tolerance(0.01, "10deg")), counts(max_substeps=12)
    assert usual[3] <= 6 and usual.max() > 32 and usual[-1] <= 16
    assert loose.mean() < 0.75 * usual.mean()
    assert capped.max() == 12
    assert set(counts(substeps=7)) == {7}


@pytest.mark.parametrize(
    ("kind", "keys"),
    [
        (Joint, {"angular": {"swing": "cone", "swing_limit": "40deg"}}),
        (Joint, {"linear": {"x": (-0.02, 0.02)}, "angular": {"swing": "free"}}),
        (Pivot, {}),
        (Weld, {}),
        (Hinge, {"axis": (0, 1, 0), "limit": ("-30deg", "30deg")}),
        (Slider, {"axis": (1, 0, 0), "limit": (-0.02, 0.02)}),
        (Distance, None),
    ],
)
def test_it_holds_for_every_type_of_joint(kind, keys):
    def worst(**settings):
        bodies = {f"l{i}": rod(0.16, 0.02, 60 if i == 4 else 1, position=(0.2 * i + 0.1, 0, 0)) for i in range(5)}
        bodies = {name: body.replace(collide=False) for name, body in bodies.items()}
        ends = ["world", *bodies]
        joints = {
            f"j{i}": kind(ends[i + 1], ends[i], **({} if keys is None else keys | {"anchor": (0.2 * i, 0, 0)}))
            for i in range(5)
        }
        world = world_of(bodies=bodies, joints=joints, **settings)
        world.bodies["l4"].apply_impulse((200, 0, -200))
        return max(world.step() or worst_gap(world) for _ in range(90))

    assert worst() <= 0.003 < worst(substeps=8)


def test_what_the_most_substeps_cannot_hold_is_named_exactly():
    world, named = landing(1, max_substeps=6), 0
    for _ in range(60):
        world.step()
        found, slots = reports(world), world.characters["a"].slots
        outside = (found["gap"] > 0.003) | (found["excess"] > np.radians(3))
        assert [miss.joint for miss in world.misses] == [f"a.{slot.name}" for slot in slots if outside[slot.index]]
        assert [miss.gap for miss in world.misses] == pytest.approx(found["gap"][outside], abs=1e-6)
        named += len(world.misses)
    assert named > 10


def test_an_impossible_scene_is_reported_and_does_not_burn_the_maximum():
    world = World(torn())
    world.step(30)
    world.bodies["post"].set_state(velocity=(0, 0, 0))
    counts = []
    for _ in range(200):
        world.step()
        counts.append(world.substeps)
        assert {miss.joint for miss in world.misses} == {"left", "right"}
    assert np.mean(counts) < 24
    assert abs(world.velocities).max() < 1


def test_it_is_met_again_once_it_can_be():
    world = World(torn())
    world.step(30)
    world.remove_joint("right")
    world.step(30)
    assert world.misses == []
    assert worst_gap(world) < 0.003


@pytest.mark.parametrize("keys", [{"softness": {"frequency": 2}}, {"max_force": 5}])
def test_a_soft_or_capped_joint_is_exempt(keys):
    world = world_of(bodies={"a": ball()}, joints={"j": Pivot("a", "world", **keys)})
    world.step(30)
    assert (worst_gap(world) > 0.01, world.misses, world.substeps) == (True, [], 16)


def test_a_joint_that_eases_after_an_edit_is_exempt():
    world = world_of(gravity=NO_GRAVITY, bodies={"a": ball()}, joints={"j": Joint("a", "world")})
    world.bodies["a"].set_state(position=(0.2, 0, 0))
    world.step(3)
    assert (worst_gap(world) > 0.1, world.misses, world.substeps) == (True, [], 16)


@pytest.mark.parametrize("speed", [5, 30])
@pytest.mark.filterwarnings("ignore:a.toe_l starts 50 mm inside the ground")
def test_under_a_kinematic_car_a_contact_gives_before_a_joint(speed):
    car = block((4, 1.8, 0.7), (-4, 0, 0.45), "kinematic", velocity=(speed, 0, 0))
    lying = Character("humanoid", position=(-0.9, 0, 0.15), rotation={"euler": (0, "90deg", 0)})
    world, seen = world_of(ground=True, bodies={"car": car}, characters={"a": lying}), set()
    for _ in range(120):
        world.step()
        seen |= set(world.interventions)
        assert worst_gap(world) < (0.003 if speed == 5 else 0.02)
        assert world.positions[:, 2].min() > 0
    assert speed == 30 or ("a", "contacts_gave_way") in seen


@pytest.mark.filterwarnings("ignore:a.toe_l starts 50 mm inside the ground")
def test_a_press_squeezes_contacts_at_a_modest_cost():
    press = block((3, 3, 0.2), (0, 0, 0.5), "kinematic", velocity=(0, 0, -0.32))
    lying = Character("humanoid", position=(-0.9, 0, 0.15), rotation={"euler": (0, "90deg", 0)})
    world = world_of(ground=True, bodies={"press": press}, characters={"a": lying})
    assert max(world.step() or worst_gap(world) for _ in range(60)) <= 0.003
    world.bodies["press"].set_state(velocity=(0, 0, 0))
    counts, gaps = np.transpose([world.step() or (world.substeps, worst_gap(world)) for _ in range(180)])
    assert gaps.max() <= 0.003
    assert counts[60:].mean() < 80


def test_added_inertia_acts_only_at_a_fixed_count_and_is_reported():
    """Without it, this torque on a toe blows the character up at 4 substeps."""

    def kinds(**settings):
        world, seen = world_of(ground=True, characters={"a": Character("humanoid")}, **settings), set()
        world.bodies["a.toe_r"].apply_torque((18, 19, 14))
        for _ in range(30):
            world.step()
            seen |= set(world.interventions)
            assert worst_gap(world) < 0.3
        return seen

    assert kinds() == set()
    assert kinds(substeps=4) == {rigsim.Intervention("a", "added_inertia")}


def test_a_batch_and_the_measures_tell_what_the_world_does():
    world, batch, frames = World(torn()), Batch(torn(), 3), []
    for _ in range(40):
        world.step()
        batch.step()
        frames.append((world.substeps, len(world.misses)))
        assert np.transpose([batch.substeps, batch.misses]).tolist() == [list(frames[-1])] * 3
    measures = [Measure(name, frames=n + 1) for n in range(40) for name in ("substeps", "misses")]
    (outcome,) = measure_scenes([torn()], [*measures, Measure("misses", joint="sound")])
    assert [reading.value for reading in outcome.readings] == [*np.ravel(frames), 0]
    assert frames[-1][1] == 2


def test_run_reports_substeps_and_misses(cli):
    Path("torn.json").write_text(json.dumps(torn().to_document()), encoding="utf-8")
    status, out, _ = cli("run", "torn.json")
    world = rigsim.World(torn())
    most = max(world.step() or world.substeps for _ in range(300))
    assert status == 0
    assert "left from frame" in out and "sound from" not in out and f"and at most {most}" in out
    found = json.loads(cli("run", "torn.json", "--json")[1])
    assert set(found["misses"]) == {"left", "right"}
    assert found["most_substeps"] == most
    assert "misses" not in cli("run", "drop", "--frames", 90)[1]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"substeps": 8, "tolerance": {"gap": 0.01}}, "tolerance: has no effect, as `substeps` fixes the count"),
        ({"substeps": 8, "max_substeps": 64}, "max_substeps: has no effect"),
        ({"tolerance": {"gap": 0}}, "tolerance.gap: .*out of range"),
        ({"tolerance": {"angle": "0deg"}}, "tolerance.angle: .*out of range"),
        ({"tolerance": {"gaps": 0.01}}, "Did you mean gap"),
        ({"tolerance": 0.003}, "tolerance: "),
        ({"max_substeps": 0}, "max_substeps: .*out of range"),
    ],
)
def test_bad_settings_are_refused(keys, message):
    with pytest.raises(rigsim.DefinitionError, match=message):
        Scene(**keys)


def test_the_settings_survive_a_document():
    scene = Scene(tolerance={"gap": 0.001, "angle": "2deg"}, max_substeps=40)
    assert scene.to_document()["tolerance"] == {"gap": 0.001, "angle": "2deg"}
    assert Scene.from_document(scene.to_document()) == scene
