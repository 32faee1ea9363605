"""Each measure equals a plain calculation from a World's public arrays."""

from functools import cache

import numpy as np
import pytest
from builders import ball, block, crate, rod, turn

import rigsim
from rigsim.maths import tuples
from rigsim.model import Measure
from rigsim.model.bodies import overlap
from rigsim.trials.measuring import measure_scenes

FRAMES = 150
norm = np.linalg.norm


@cache
def busy_scene():
    """A driven figure falls over a step, among props that hit each other. A wrist breaks, and a shin is kicked."""
    figure = rigsim.Character(
        "humanoid",
        position=(0, 0, 0.6),
        rotation=turn((0.3, 1, 0), 40),
        mode="normal",
        pose="t_pose",
        strength=0.05,
        overrides={"wrist_l": {"break_force": 20}},
    )
    bodies = {
        "step": block((0.6, 1, 0.3), (0.9, 0, 0.15)),
        "table": block((1, 1, 0.4), (5, 0, 0.2)),
        "crate": crate(position=(5, 0, 1.5), rotation=turn((1, 2, 0), 30)),
        "rod": rod(position=(5.45, 0.3, 1), rotation=turn((0, 1, 0), 10)),
        "bob": ball(position=(-4, 0, 0.6), velocity=(0, 0, -3)),
    }
    joints = {"rope": {"type": "distance", "body_a": "bob", "body_b": "world", "anchor_b": (-4, 0, 1), "length": 0.4}}
    kick = [{"frame": 110, "body": "rider.shin_r", "impulse": (0, 0, 5)}]
    return rigsim.Scene(
        ground=True, frames=FRAMES, bodies=bodies, characters={"rider": figure}, joints=joints, timeline=kick
    )


def depths(world):
    def solids(name):
        body = world.bodies[name]
        placed = body.definition.replace(position=body.position, rotation=body.rotation)
        return [part.solid for part in overlap.colliders(placed)]

    found = dict.fromkeys(world.body_names, 0.0)
    for a, b, _ in world.contacts:
        if b == "world":
            depth = max(part.reach(tuples.Z) - part.center[2] for part in solids(a))
        else:
            depth = max(overlap.depth(p, q) for p in solids(a) for q in solids(b))
        found |= {name: max(found[name], depth) for name in (a, b) if name != "world"}
    return found


def energy(body):
    v, spin = body.velocity.astype(float), body.angular_velocity.astype(float)
    return body.mass * (v @ v / 2 + 9.81 * float(body.center_of_mass[2])) + spin @ body.inertia @ spin / 2


def miss(rider, slot):
    joint, multiply = slot.definition, tuples.multiply
    a, b = (tuple(rider.bodies[end].rotation.tolist()) for end in joint.ends)
    wanted = multiply(multiply(b, joint.rotation_b), tuple(rider.targets[slot.index].tolist()))
    *vector, real = multiply(tuples.conjugate(wanted), multiply(a, joint.rotation_a))
    return 2 * np.arctan2(norm(vector), abs(real))


@cache
def history():
    world = rigsim.World(busy_scene())
    rider, frames = world.characters["rider"], []
    parts, box = list(rider.bodies.values()), world.bodies["crate"]
    energies = [sum(map(energy, parts))]
    for _ in range(FRAMES):
        before = dict(zip(world.body_names, world.velocities.astype(float), strict=True))
        position, rotation = box.position, box.rotation
        world.step()
        slots, whole = rider.measure(), np.array([not slot.broken for slot in rider.slots])
        energies.append(sum(map(energy, parts)))
        frames.append(
            {
                "joint_gap": slots.gap * whole,
                "joint_force": norm(slots.force, axis=1) * whole,
                "joint_torque": norm(slots.torque, axis=1) * whole,
                "limit_excess": np.maximum(-slots.limit_distance, 0)[rider.slots["neck_mid"].index].max(),
                "tracking_error": [miss(rider, slot) * (not slot.broken) for slot in rider.slots],
                "broken_joints": (~whole).sum(),
                "penetration": depths(world),
                "peak_acceleration": [60 * norm(part.velocity - before[part.name]) for part in parts],
                "energy_gained": energies[-1] - min(energies),
                "speed": 60 * (norm(box.position - position) + 2 * norm(box.rotation - rotation) * norm([0.1] * 3)),
                "head": rider.bodies["head"].position[2],
                "centre": np.average([p.center_of_mass[0] for p in parts], weights=[p.mass for p in parts]),
                "rope": norm(world.joints["rope"].force),
            }
        )
    return frames


def series(key):
    return np.array([np.max(frame[key]) for frame in history()], float)


def read(*measures, scene=None):
    (outcome,) = measure_scenes([scene or busy_scene()], measures)
    assert outcome.error is None
    return outcome.readings


def every_frame(measure, **keys):
    return [r.value for r in read(*(Measure(measure, frames=n + 1, **keys) for n in range(FRAMES)))]


@pytest.mark.parametrize(
    ("measure", "keys", "key", "slack"),
    [
        *((name, {"character": "rider"}, name, 1e-6) for name in ("joint_gap", "joint_force", "joint_torque")),
        ("tracking_error", {}, "tracking_error", 2e-6),
        ("broken_joints", {}, "broken_joints", 0),
        ("limit_excess", {"slot": 4}, "limit_excess", 1e-6),
        ("peak_acceleration", {"character": "rider"}, "peak_acceleration", 1e-6),
        ("jitter", {"body": "crate"}, "speed", 5e-5),
        ("position", {"body": "rider.head", "axis": "z"}, "head", 0),
        ("position", {"character": "rider", "axis": "x"}, "centre", 1e-6),
        ("joint_force", {"joint": "rope"}, "rope", 1e-6),
    ],
)
def test_every_frame_agrees(measure, keys, key, slack):
    assert series(key).max() > 100 * slack
    assert every_frame(measure, **keys) == pytest.approx(series(key), rel=1e-5, abs=slack)


@pytest.mark.parametrize("body", ["crate", "rod", "table", "step", "rider.chest", "rider.foot_r", "rider.thigh_r"])
def test_penetration_is_the_depth_between_whole_shapes(body):
    wanted = [frame["penetration"][body] for frame in history()]
    assert max(wanted) > 2e-5
    assert every_frame("penetration", body=body) == pytest.approx(wanted, abs=5e-6)


def test_energy_gained_is_the_rise_above_the_lowest_so_far():
    peak, mean = read(*(Measure("energy_gained", character="rider", statistic=s) for s in ("max", "mean")))
    assert peak.value > 0.05
    assert (peak.value, mean.value) == pytest.approx(
        (series("energy_gained").max(), series("energy_gained").mean()), abs=1e-3
    )


def test_statistics_and_their_frames():
    window, statistics = series("joint_force")[19:120], ("max", "min", "mean", "final", "p50", "p99", "p0", "p100")
    readings = read(*(Measure("joint_force", character="rider", frames=(20, 120), statistic=s) for s in statistics))
    ranks = np.percentile(window, [50, 99, 0, 100], method="inverted_cdf")
    assert [r.value for r in readings] == pytest.approx([window.max(), window.min(), window.mean(), window[-1], *ranks])
    for reading, statistic in zip(readings, statistics, strict=True):
        forces = history()[reading.frame - 1]["joint_force"]
        assert forces.max() == pytest.approx(window.max() if statistic == "mean" else reading.value)
        assert reading.where == "rider." + list(busy_scene().characters["rider"].rig.joints)[forces.argmax()]


def test_settle_time_is_the_last_movement():
    last = np.flatnonzero(series("speed") > 0.05)[-1] + 1
    windows = [None, (10, "end"), (0, last - 1), (last + 1, "end")]
    readings = read(*(Measure("settle_time", body="crate", frames=window) for window in windows))
    assert [r.value for r in readings] == pytest.approx([last / 60, (last - 10) / 60, np.inf, 0])
    assert readings[0][1:] == (last, "crate")


def test_jitter_is_taken_over_the_last_second():
    (jitter,) = read(Measure("jitter", body="crate"))
    assert jitter.value == pytest.approx(series("speed")[-60:].max(), abs=5e-5)
    assert jitter.value < series("speed").max() / 10


def test_a_break_is_named():
    assert read(Measure("broken_joints"))[0] == (1, series("broken_joints").argmax() + 1, "rider.wrist_l")


def test_the_gap_of_a_joint_built_from_rows():
    rope = {"type": "distance", "body_a": "bob", "body_b": "world", "length": 1, "softness": {"frequency": 2}}
    scene = rigsim.Scene(bodies={"bob": ball(position=(0, 0, -1))}, joints={"rope": rope})
    gap, height = read(Measure("joint_gap", statistic="final"), Measure("position", axis="z"), scene=scene)
    assert gap.value == pytest.approx(-1 - height.value, abs=1e-5)
    assert gap.value > 0.03
