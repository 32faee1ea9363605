"""The exported .glb as a ragdoll in Jolt, through the example."""

import csv
import json
import shutil
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from exchange.baked import matrices
from exchange.exporting.physics_glb import PhysicsGlb, node_frame
from exchange.exporting.rigs import RIGS, approx, label, limits_in, pyramid_angles, rest, rig_named, turn_of
from scipy.spatial.transform import Rotation

import rigsim
from rigsim.exchange.exporting.fitting import distances
from rigsim.exchange.exporting.regions import allowed
from rigsim.model import mass_frame

DROP = Path(__file__).parents[3] / "examples" / "jolt" / "drop.js"


@cache
def has_jolt():
    return shutil.which("node") and not subprocess.run(["node", "-e", "require.resolve('jolt-physics')"]).returncode


def node(*arguments):
    if not has_jolt():
        pytest.skip("jolt-physics is not on NODE_PATH, so no ragdoll was run in Jolt; .ci/run installs it")
    return subprocess.run(["node", *arguments], capture_output=True, text=True)


def dropped(rig, *options, mode="ragdoll"):
    """Return each body's authored frames and its velocities."""
    rigsim.export_rig(rig, "out.glb", mode=mode)
    assert node(DROP, "out.glb", "out.csv", *options).stderr == ""
    header, *rows = csv.reader(Path("out.csv").read_text().splitlines())
    assert ",".join(header) == "frame,body,x,y,z,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz"
    assert [int(row[0]) for row in rows] == [n // len(rig.bodies) for n in range(len(rows))]
    values = {body: np.array([row[2:] for row in rows if row[1] == label(rig, body)], float) for body in rig.bodies}
    poses = {body: matrices(v[:, :3], v[:, 3:7]) @ np.linalg.inv(node_frame(rig, body)) for body, v in values.items()}
    return poses, {body: v[:, 7:] for body, v in values.items()}


def relative(joint, poses):
    a = poses[joint.body_a] @ matrices(joint.anchor_a, joint.rotation_a)
    return np.linalg.inv(poses[joint.body_b] @ matrices(joint.anchor_b, joint.rotation_b)) @ a


def stops_of(rig):
    """Yield for each push the joint, whether it slides, where it stopped, where the file says, and the bodies."""
    file, names = PhysicsGlb("out.glb"), {label(rig, body): body for body in rig.bodies}
    links, pushed = file.links(rig), node(Path(__file__).with_name("push.mjs"), "out.glb")
    stops = json.loads(pushed.stdout or pushed.stderr)
    assert len(stops) == 2 * sum(
        -np.inf < low < high for own in links.values() for low, high in own.linear + own.angular
    )
    for stop in stops:
        link, axis = links[stop["joint"]], stop["axis"]
        poses = {
            names[end]: matrices(own[:3], own[3:]) @ np.linalg.inv(node_frame(rig, names[end]))
            for end, own in zip(link.ends, (stop["child"], stop["parent"]), strict=True)
        }
        a, b = (
            poses[body] @ np.linalg.inv(rest(rig, body)) @ own for body, own in zip(poses, link.frames, strict=True)
        )
        apart = np.linalg.inv(b) @ a
        found = (apart[:3, 3] if stop["isLinear"] else pyramid_angles(turn_of(apart)))[axis]
        if link.is_cone and axis and not stop["isLinear"]:  # It may slide round the rim.
            found = np.arccos(apart[0, 0]) * stop["way"]
        limit = (link.linear if stop["isLinear"] else link.angular)[axis][stop["way"] > 0]
        yield stop["joint"].removesuffix("_travel"), stop["isLinear"], found, limit, poses


@pytest.mark.parametrize("name", [name for name in RIGS if name != "mocap"])
def test_each_joint_stops_within_three_degrees_of_where_the_export_says(name):
    rig = rig_named(name)
    exported = rigsim.export_rig(rig, "out.glb")
    for key, is_linear, found, limit, poses in stops_of(rig):
        assert found == approx(limit, 0.003 if is_linear else np.radians(3)), key
        turn = turn_of(relative(rig.joints[key], poses)).as_quat()
        beyond = np.degrees(distances(turn[None], allowed(limits_in(rig.joints[key], "ragdoll")))[0])
        assert beyond < exported.limits[key]["gained_deg"] + 3, key


@pytest.mark.parametrize("name", ["humanoid", "mocap"])
def test_it_drops_and_settles_in_one_piece(name):
    rig = rig_named(name)
    poses, speeds = dropped(rig, "--frames", "200")
    assert all(abs(relative(joint, poses)[:, :3, 3]).max() < 0.01 for joint in rig.joints.values())
    assert all(0 < own[-1, 1, 3] < 0.45 and abs(speeds[body][-1, :3]).max() < 0.05 for body, own in poses.items())
    for knee in ("knee_l", "knee_r"):
        bend = turn_of(relative(rig.joints[knee], poses)).as_rotvec(degrees=True)[:, 1]
        assert bend.min() > -6 and bend.max() > 20


def test_it_starts_as_the_drop_scene_does_and_falls_as_it_does():
    poses, speeds = dropped(rig_named("humanoid"), "--frames", "20")
    world, y_up = rigsim.World(rigsim.load_scene("drop")), matrices((0, 0, 0), (-(0.5**0.5), 0, 0, 0.5**0.5))
    for frame, tolerance in ((0, 1e-5), (20, 0.01)):
        world.step(frame)
        for name, body in world.characters["rider"].bodies.items():
            assert poses[name][frame] == approx(y_up @ matrices(body.position, body.rotation), tolerance)
            assert speeds[name][frame, :3] == approx(y_up[:3, :3] @ body.velocity, tolerance)


def test_a_pendulum_swings_as_in_rigsim():
    """Its period needs the right centre of mass and inertia, and its decay the right friction and damping."""
    bob = rigsim.Body(
        mass=3, center_of_mass=(0.3, 0.1, 0), inertia=(0.1, 0.2, 0.25), inertia_rotation={"euler": [1, 2, 3]}
    )
    hinge = rigsim.Joint(body_a="bob", body_b="pin", angular=rigsim.Angular(swing="hinge", friction=0.5, damping=0.3))
    rig = rigsim.Rig(bodies={"pin": rigsim.Body(motion="static"), "bob": bob}, joints={"hinge": hinge})
    poses, speeds = dropped(rig, "--frames", "90", "--tilt", "0,0,0", "--height", "2")
    world = rigsim.World(rigsim.Scene(characters={"c": rigsim.Character(rig)}))
    for frame in range(1, 91):
        world.step()
        body = world.bodies["c.bob"]
        miss = turn_of(relative(hinge, poses)[frame]) * Rotation.from_quat(body.rotation).inv()
        assert np.degrees(miss.magnitude()) < 2 and -speeds["bob"][frame, 5] == approx(body.angular_velocity[1], 0.2)
    assert np.linalg.norm(speeds["bob"][90, :3]) == approx(mass_frame(bob).center[0] * abs(speeds["bob"][90, 5]), 0.01)


def test_drives_hold_the_rest_pose():
    rig = rig_named("humanoid")
    poses, _ = dropped(rig, "--frames", "30", "--tilt", "0,0,0", "--height", "0", mode="normal")
    assert max(np.degrees(turn_of(relative(joint, poses)).magnitude()).max() for joint in rig.joints.values()) < 3


def test_a_limit_can_be_changed_on_jolts_side():
    rig = rig_named("humanoid")
    poses, _ = dropped(rig, "--frames", "90", "--limit", "knee_l=0,20", "--limit", "neck_mid:y=-2,2")
    left, right = (
        turn_of(relative(rig.joints[knee], poses)).as_rotvec(degrees=True)[:, 1] for knee in ("knee_l", "knee_r")
    )
    assert 17 < left.max() < 23 and right.max() > 40
    for wrong, message in (("knee=0,20", "knee_l"), ("hip_l=0,20", "hip_l:y"), ("knee_l=20", "2 numbers")):
        refused = node(DROP, "out.glb", "wrong.csv", "--limit", wrong)
        assert refused.returncode == 2 and message in refused.stderr and not Path("wrong.csv").exists()


def test_the_example_keeps_a_file_that_has_its_outputs_name():
    rigsim.export_rig(rig_named("skateboard"), "out.glb")
    Path("out.csv").write_text("the game's frames")
    errors = [node(DROP, "out.glb", "out.csv", "--frames", frames).stderr for frames in "112"]
    assert "kept as out.csv.old." in errors[0] and errors[1] == "" and "kept as out.csv.old2." in errors[2]
    assert Path("out.csv.old").read_text() == "the game's frames"
