"""Imported MJCF against MuJoCo's own kinematics."""

import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

import rigsim
from rigsim.authoring.checks.angles import joint_angles
from rigsim.exchange.import_command import import_to_file
from rigsim.exchange.mjcf.rig import import_mjcf
from rigsim.maths.pose import Pose
from rigsim.model import mass_frame
from rigsim.model.bodies.reach import reaches
from rigsim.model.characters.kinematics import relative_rotation

mujoco = pytest.importorskip("mujoco")
DATA = Path(__file__).parents[3] / "shared" / "data" / "mjcf"
MADE = """<mujoco>
  <default><joint damping="0.3"/><geom size="0.05"/></default>
  <worldbody>
    <geom type="plane" size="1 1 1"/>
    <body name="trunk" pos="0.3 0 2" euler="0 10 40">
      <freejoint/><geom type="box" size="0.1 0.2 0.1"/>
      <body name="mount" pos="0 0.3 0" euler="20 0 0">
        <body name="arm">
          <joint name="arm_x" axis="1 0 0" range="-20 70"/><joint name="arm_y" axis="0 -1 0" range="-40 10"/>
          <joint name="arm_z" axis="0 0 -1" range="-5 100"/>
          <geom type="cylinder" fromto="0 0 0 0 0.3 0"/>
          <body name="hand" pos="0 0.4 0" euler="0 0 30">
            <joint name="12" axis="0 1 1" ref="30" range="10 90"/><geom type="ellipsoid" size="0.08 0.04 0.04"/>
            <inertial pos="0.01 0.02 0" euler="10 20 30" mass="0.7" diaginertia="0.002 0.003 0.004"/>
          </body>
        </body>
      </body>
      <body name="leg" pos="0 -0.3 0">
        <joint name="leg1" axis="1 1 0" range="-60 15"/><joint name="leg2" axis="0 0 -1" range="-10 50"/>
        <geom type="capsule" fromto="0 0 0 0 0 -0.4"/><geom size="0.3" contype="0" conaffinity="0" mass="0"/>
      </body>
    </body>
  </worldbody>
  <actuator><position joint="12" kp="40" kv="3" gear="2" forcerange="-6 6"/></actuator>
</mujoco>"""


def written(folder, text):
    (folder / "model.xml").write_text(text)
    return folder / "model.xml"


@pytest.fixture(params=["made", "mujoco_humanoid", "amp_humanoid_mimickit", "nv_ant"])
def path(request, tmp_path):
    if request.param != "made" and not DATA.is_dir():
        pytest.skip("the real files are not here")
    return written(tmp_path, MADE) if request.param == "made" else DATA / f"{request.param}.xml"


def posed(model, qpos):
    data = mujoco.MjData(model)
    data.qpos[:] = qpos
    mujoco.mj_kinematics(model, data)
    return data


def tensor(axes, moments):
    return axes @ np.diag(moments) @ axes.T


def test_rest_poses_and_masses_are_mujocos(path):
    (rig, _), model = import_mjcf(path), mujoco.MjModel.from_xml_path(str(path))
    data = posed(model, model.qpos0)
    shift = np.array([0, 0, rig.bodies[rig.root].position[2] - data.body(rig.root).xpos[2]])
    assert sum(body.mass for body in rig.bodies.values()) == pytest.approx(model.body_mass.sum())
    for name, body in rig.bodies.items():
        own, frame, turn = data.body(name), mass_frame(body), Rotation.from_quat(body.rotation)
        assert body.position == pytest.approx(own.xpos + shift, abs=1e-8)
        assert turn.as_matrix().ravel() == pytest.approx(own.xmat, abs=1e-8)
        assert frame.mass == pytest.approx(model.body(name).mass[0])
        assert body.position + turn.apply(frame.center) == pytest.approx(own.xipos + shift, abs=1e-7)
        ours = tensor((turn * Rotation.from_quat(frame.rotation)).as_matrix(), frame.inertia)
        assert ours == pytest.approx(tensor(own.ximat.reshape(3, 3), model.body(name).inertia), abs=1e-5 * ours.max())
    depths = [depth for body in rig.bodies.values() for depth in reaches(body, (0, 0, -1))]
    assert max(depths) == pytest.approx(0, abs=1e-8)


def test_each_hinge_stops_where_mujocos_does(path):
    (rig, _), model = import_mjcf(path), mujoco.MjModel.from_xml_path(str(path))
    held = {joint.body_a: joint for joint in rig.joints.values()}
    for hinge in np.flatnonzero(model.jnt_type == mujoco.mjtJoint.mjJNT_HINGE):
        joint, (low, high) = held[model.body(model.jnt_bodyid[hinge]).name], model.jnt_range[hinge]
        for angle, excess in ((low, 0), (high, 0), (low - 0.05, 0.05), (high + 0.05, 0.05)):
            qpos = model.qpos0.copy()
            qpos[model.jnt_qposadr[hinge]] = angle
            data = posed(model, qpos)
            poses = {n: Pose(data.body(n).xpos.tolist(), np.roll(data.body(n).xquat, -1).tolist()) for n in joint.ends}
            found = joint_angles(joint.angular, relative_rotation(joint, poses))
            assert found.excess == pytest.approx(excess, abs=1e-6), model.joint(hinge).name
            ends = poses[joint.body_a].point_outward(joint.anchor_a), poses[joint.body_b].point_outward(joint.anchor_b)
            moved = np.linalg.norm(np.subtract(ends[0], data.xanchor[hinge]))
            assert np.linalg.norm(np.subtract(*ends)) < 2 * moved + 1e-7 < 0.041


@pytest.mark.filterwarnings("ignore:a.ankle")
def test_it_checks_drops_and_settles(path):
    rig, _ = import_mjcf(path)
    assert {finding.code for finding in rigsim.check(rig)} <= {"weak-drive", "outside-limit"}
    dropped = rigsim.Character(rig, position=(0, 0, 1), rotation={"axis": (1, 1, 0), "angle": 0.3})
    world = rigsim.World(rigsim.Scene(ground=True, characters={"a": dropped}))
    world.step(900)
    assert abs(world.velocities).max() < 0.01
    assert 0 < world.positions[:, 2].min() < 0.6
    assert world.characters["a"].measure().gap.max() < 0.001


def test_gains_names_and_notes(tmp_path):
    rig, notes = import_mjcf(written(tmp_path, MADE))
    assert list(rig.joints) == ["arm", "_12", "leg"]
    assert rig.joints["_12"].drive == rigsim.Drive(stiffness=160, damping=12, max_torque=12)
    assert (rig.joints["leg"].angular.damping, rig.joints["leg"].drive) == (0.3, None)
    assert len(rig.bodies["leg"].shapes) == 1
    for words in ("Cylinders", "Ellipsoids", "only for show", "no mass", "`ref`", "geoms of the world (1)", "Lowered"):
        assert any(words in note for note in notes), words


def one_geom(folder, geom, mesh=""):
    """Import a tilted body through its YAML, and return its shape, its corners in the geom, and the notes."""
    text = f"""<mujoco><asset>{mesh}</asset><worldbody><body name="a" pos="1 2 3" euler="20 30 40"><freejoint/>
    <geom name="it" pos="0.1 0.2 0.3" euler="50 0 0" {geom}/></body></worldbody></mujoco>"""
    notes = import_to_file(str(written(folder, text)), "a.yaml", height=None, mass=None, up=None, bones=None, clips=())
    assert max(map(len, Path("a.yaml").read_text().splitlines())) <= 120
    body = rigsim.load_rig("a.yaml").bodies["a"]
    (shape,) = body.shapes
    corners = shape.polytope.vertices
    assert (Rotation.from_quat(body.rotation).apply(corners) + body.position)[:, 2].min() == pytest.approx(0, abs=2e-5)
    return shape, Rotation.from_euler("x", -50, degrees=True).apply(corners - (0.1, 0.2, 0.3)), " ".join(notes.notes)


@pytest.mark.parametrize(("radius", "half"), [(0.2, 0.01), (0.004, 0.3), (0.3, 0.0001)])
def test_a_cylinder_becomes_a_prism_with_flat_faces(tmp_path, radius, half):
    shape, corners, _ = one_geom(tmp_path, f'type="cylinder" size="{radius} {half}" friction="0.4"')
    assert (len(corners), len(shape.polytope.planes), shape.friction) == (48, 26, 0.4)
    assert np.hypot(*corners.T[:2]) == pytest.approx(radius, abs=1e-8)
    assert abs(corners[:, 2]) == pytest.approx(half, abs=1e-8)


def test_a_mesh_becomes_its_hull_where_the_file_has_it(tmp_path):
    wedge = np.array([(1, 0, 0), (3, 0, 0), (1, 1, 0), (1, 0, 4), (1.1, 0.1, 0.1)])
    mesh = f'<mesh name="m" scale="0.1 0.2 0.1" vertex="{" ".join(map(str, wedge.ravel()))}"/>'
    _, corners, notes = one_geom(tmp_path, 'type="mesh" mesh="m"', mesh)
    assert sorted(corners.round(6).tolist()) == sorted((wedge[:4] * (0.1, 0.2, 0.1)).round(6).tolist())
    assert "convex hulls: it" in notes and "fall short" not in notes


@pytest.mark.parametrize(("radius", "most_short"), [(0.03, 0.0006), (1, 0.025)])
def test_a_fine_mesh_keeps_few_corners_and_says_what_that_costs(tmp_path, radius, most_short):
    ball = trimesh.creation.icosphere(4, radius=radius)
    ball.export("ball.stl")
    _, corners, notes = one_geom(tmp_path, 'type="mesh" mesh="ball"', '<mesh file="ball.stl"/>')
    planes = ConvexHull(corners).equations
    short = (ball.vertices @ planes[:, :3].T + planes[:, 3]).max()
    assert len(corners) <= 256 and short <= most_short and f"it by {1000 * short:.2g} mm" in notes
    assert len(one_geom(tmp_path, 'type="mesh" mesh="ball"', '<mesh file="ball.stl" maxhullvert="12"/>')[1]) == 12


@pytest.mark.parametrize(("stiffness", "drive_damping", "passive"), [(500, 5, 0), (0.1, 0, 5)])
def test_strong_springs_are_gains_and_weak_ones_are_passive(tmp_path, stiffness, drive_damping, passive):
    rig, _ = import_mjcf(written(tmp_path, MADE.replace('damping="0.3"', f'damping="5" stiffness="{stiffness}"')))
    joint = rig.joints["leg"]
    assert (joint.drive.stiffness, joint.drive.damping, joint.angular.damping) == (stiffness, drive_damping, passive)


def test_a_cart_and_pole_hang_from_a_static_base(tmp_path):
    text = """<mujoco><worldbody><body pos="0 0 1"><joint type="slide" axis="0 -1 0" range="-1 2"/><geom size="0.1"/>
    <body name="pole"><joint type="ball" range="0 40"/><geom type="capsule" size="0.02" fromto="0 0 0 0 0 0.5"/></body>
    </body></worldbody></mujoco>"""
    rig, _ = import_mjcf(written(tmp_path, text))
    world = rigsim.World(rigsim.Scene(gravity=(0, -5, 0), characters={"a": rigsim.Character(rig)}))
    world.step(240)
    assert world.bodies["a.body_1"].position == pytest.approx((0, -2, 1), abs=0.005)
    assert np.linalg.norm(world.characters["a"].measure().swing[1]) == pytest.approx(np.radians(40), abs=0.02)


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (MADE[:400], 9, "not valid XML"),
        (MADE.replace('range="-60 15"', 'range="wide"'), 19, "range"),
        (MADE.replace('joint="12"', 'joint="elbow"'), 24, "elbow"),
        ("", None, "empty"),
        ("<mujoco/>", None, "0 bodies"),
    ],
    ids=["cut", "value", "name", "empty", "bare"],
)
def test_a_bad_file_gives_its_place(tmp_path, text, line, words):
    with pytest.raises(rigsim.DefinitionError) as caught:
        import_mjcf(written(tmp_path, text))
    (problem,) = caught.value.problems
    assert (problem.file, problem.line) == (str(tmp_path / "model.xml"), line)
    assert words in problem.message


def test_a_missing_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "mujoco", None)
    with pytest.raises(rigsim.UsageError, match=r"rigsim\[mjcf\]"):
        import_mjcf("model.xml")
