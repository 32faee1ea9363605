"""Welded bodies, actuators, freed roots and the report, against MuJoCo's own dynamics."""

import warnings
from pathlib import Path

import numpy as np
import pytest

import rigsim
from rigsim.exchange.mjcf.rig import import_mjcf

mujoco = pytest.importorskip("mujoco")
LIMB = '<geom type="capsule" fromto=".05 0 0 .4 0 0" size=".04"/>'
HINGE = '<joint name="j" axis="0 1 0" damping="0.05"/>'
BALL = '<joint name="j" type="ball"/>'
LEG = '<body name="{}" pos="0 {} 0"><joint axis="0 1 0" range="-40 40"/><geom size=".04" pos="0 0 -.3"/></body>'
WALKER = f"""<body name="target" pos="2 0 1" mocap="true"><geom size=".3"/></body>
<body name="torso" pos="0 0 .5">{{}}{LEG.format("left", 0.15)}{LEG.format("right", -0.15)}</body>"""


def written(bodies, more=""):
    Path("m.xml").write_text(f"<mujoco><worldbody>{bodies}</worldbody>{more}</mujoco>")
    return Path("m.xml")


def arm(joint=HINGE, limb=LIMB, more="", body=""):
    return written(f'<body name="arm" pos="0 0 2" {body}>{joint}{limb}</body>', more)


@pytest.mark.parametrize(
    "limb",
    [
        f'<body euler="0 20 30">{LIMB}</body>',
        f'<geom size=".002"/><body pos=".1 0 0"><body euler="10 0 0">{LIMB}</body></body>',
        f'<inertial pos="0 0 0" mass="1" diaginertia="1e-9 1e-9 1e-9"/><body>{LIMB}</body>',
        f'<body pos="0 .1 0" euler="0 0 50">{LIMB}</body><body name="b" pos="0 0 -.2">{LIMB}</body>',
        f'{LIMB}<body pos=".4 0 0"><geom size=".002"/><body euler="0 -60 0">{LIMB}</body></body>',
    ],
    ids=["no mass", "tiny", "a point", "two children", "a light link"],
)
def test_a_limb_of_welded_bodies_swings_as_in_mujoco(limb):
    rig = rigsim.import_rig(path := arm(limb=limb))
    model = mujoco.MjModel.from_xml_path(str(path))
    model.opt.timestep, data = 1e-4, mujoco.MjData(model)
    mujoco.mj_step(model, data, 5000)
    world = rigsim.World(rigsim.Scene(characters={"c": rigsim.Character(rig)}))
    assert "outside-limit" not in {finding.code for finding in rigsim.check(rig)}
    world.step(30)
    assert sum(body.mass or 0 for body in rig.bodies.values()) == pytest.approx(model.body_mass.sum())
    assert world.bodies["c.arm"].rotation == pytest.approx(np.roll(data.body("arm").xquat, -1), abs=0.02)
    assert world.characters["c"].measure().gap.max() < 0.001


def test_a_turned_body_on_a_slide_keeps_its_turn():
    rig = rigsim.import_rig(arm('<joint type="slide" axis="1 0 0" range="-1 .3"/>', body='euler="0 30 0"'))
    world = rigsim.World(rigsim.Scene(characters={"c": rigsim.Character(rig)}))
    world.step(90)
    assert world.bodies["c.arm"].rotation == pytest.approx(rig.bodies["arm"].rotation, abs=0.005)
    assert world.bodies["c.arm"].position == pytest.approx((0.26, 0, 1.85), abs=0.005)


def servos(*gears, keys='kp="100" kv="4" forcerange="-40 40"'):
    return "".join(f'<position joint="j" gear="{gear}" {keys}/>' for gear in gears)


@pytest.mark.parametrize(
    ("joint", "actuators", "drive"),
    [
        (BALL, servos("1 0 0", "0 1 0", "0 0 1"), (100, 4, 40)),
        (BALL, servos("1.2 1.6 0", "-1.6 1.2 0", "0 0 -2"), (400, 16, 80)),
        (BALL, servos("1 0 0", "0 1 0", "0 0 1") * 2, (200, 8, 80)),
        (BALL, '<orientation joint="j" kp="30" kv="2" forcerange="0 7"/>', (30, 2, 7)),
        (HINGE, servos("1", "-1"), (200, 8, 80)),
        (HINGE, servos("2 5 0"), (400, 16, 80)),
        (HINGE, servos("1") + '<muscle joint="j" lengthrange="-1 1" ctrlrange="0 1"/>', (100, 4, 40)),
        (HINGE, servos("1") + '<position joint="j" kp="900" group="3"/>', (100, 4, 40)),
        (HINGE.replace("/>", ' actuatorfrcrange="-9 9"/>'), '<motor joint="j"/>', (0, 0, 9)),
    ],
)
def test_actuators_add_up_only_about_the_same_axis(joint, actuators, drive):
    more = f'<option actuatorgroupdisable="3"/><actuator>{actuators}</actuator>'
    found = rigsim.import_rig(arm(joint, more=more)).joints["j"].drive
    assert (found.stiffness, found.damping, found.max_torque) == pytest.approx(drive)


def test_an_actuators_damping_resists_as_in_mujoco():
    path = arm(more='<actuator><motor joint="j" gear="3" damping="2"/></actuator>')
    model = mujoco.MjModel.from_xml_path(str(path))
    data = mujoco.MjData(model)
    data.qvel[0] = 1
    mujoco.mj_forward(model, data)
    assert rigsim.import_rig(path).joints["j"].angular.damping == pytest.approx(-data.qfrc_passive[0])


def actuated(text, joint=HINGE):
    return {"joint": joint, "more": f"<actuator>{text}</actuator>"}


@pytest.mark.parametrize(
    ("words", "keys"),
    [
        ("motors that have no limit", actuated('<motor joint="j"/>')),
        ("motors gave only", actuated('<motor joint="j" ctrlrange="-1 1"/>', '<joint name="j" stiffness="1"/>')),
        ("muscles: j", actuated('<muscle joint="j" lengthrange="-1 1"/>')),
        ("dampers", actuated('<damper joint="j" kv="1" ctrlrange="0 1"/>')),
        ("DC motors", actuated('<dcmotor joint="j" motorconst="1" resistance="2"/>')),
        ("dynamics", actuated('<position joint="j" timeconst="0.1"/>')),
        ("Actuator damping", actuated('<position joint="j" damping="1"/>')),
        ("actuator armature", actuated('<position joint="j" armature="1"/>')),
        ("actuators of slides", actuated('<position joint="j"/>', '<joint name="j" type="slide"/>')),
        ("free root's joints", actuated('<motor joint="j"/>', '<freejoint name="j"/>')),
        ("for adhesion", actuated('<adhesion body="arm" ctrlrange="0 1"/>')),
        ("polynomial terms of springs", {"joint": '<joint stiffness="0 2 3"/>'}),
        ("polynomial terms of damping", {"joint": '<joint damping="0 2 3"/>'}),
        ("armature", {"joint": '<joint armature="1"/>'}),
        ("condim", {"limb": LIMB.replace("/>", ' condim="6"/>')}),
        ("`margin`", {"limb": LIMB.replace("/>", ' margin="0.01"/>')}),
        ("gravcomp", {"body": 'gravcomp="1"'}),
        ("disabled flags: limit, contact", {"more": '<option><flag limit="disable" contact="disable"/></option>'}),
        ("viscosity", {"more": '<option viscosity="0.1"/>'}),
    ],
)
def test_the_report_names_what_is_lost_and_only_then(words, keys):
    assert words in " ".join(import_mjcf(arm(**keys))[1])
    assert not any(word in " ".join(import_mjcf(arm())[1]) for word in (words, "Dropped", "Ignored"))


@pytest.mark.parametrize("joint", ["", '<joint name="boom"/>', "<freejoint/>"])
def test_root_free_frees_the_figure_and_nothing_else(cli, joint):
    path = written(WALKER.format(f'{joint}<geom size=".1"/>'))
    status, report, _ = cli("import", str(path), "-o", "free.yaml", "--root", "free")
    rig = rigsim.load_rig("free.yaml")
    assert (status, rig.root, len(rig.joints), "boom" in report) == (0, "torso", 2, "boom" in joint)
    assert [name for name, body in rig.bodies.items() if body.motion == "static"] == ["target"]
    assert rig.bodies["torso"].mass == pytest.approx(mujoco.MjModel.from_xml_path(str(path)).body("torso").mass[0])
    assert ("--root free" in " ".join(import_mjcf(path)[1])) == ("free" not in joint)


def test_a_root_that_cannot_be_freed_is_refused():
    with pytest.raises(rigsim.DefinitionError, match=r"m\.xml.*torso has no mass"):
        rigsim.import_rig(written(WALKER.format("")), root="free")
    with pytest.raises(rigsim.UsageError, match="root must be free"):
        rigsim.import_rig("m.xml", root="loose")
    with pytest.raises(rigsim.UsageError, match="root is for MJCF"):
        rigsim.import_rig("walk.bvh", root="free")


@pytest.mark.parametrize(
    "ranges", [["-150 -50"], ["200 300"], ["-20 20", "30 60"], ["10 50", "-70 -20", "15 25"], ["10 50", "-9 9", "-9 9"]]
)
def test_the_pose_in_range_is_in_range(ranges):
    axes = ("0 1 0", "1 0 0", "0 0 1")
    rig = rigsim.import_rig(
        arm("".join(f'<joint axis="{a}" range="{r}"/>' for a, r in zip(axes, ranges, strict=False)))
    )
    for pose in ("rest", "in_range"):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            rigsim.World(rigsim.Scene(characters={"c": rigsim.Character(rig, pose=pose)}))
        assert any("outside its limits" in str(warning.message) for warning in caught) == (pose == "rest")


def test_the_pose_in_range_stands_on_the_floor():
    rig = rigsim.import_rig(
        arm("<freejoint/>", f'<geom size=".04"/><body><joint axis="0 1 0" range="30 60"/>{LIMB}</body>')
    )
    assert rig.poses["in_range"].offset == pytest.approx((0, 0, 0.4 * np.sin(np.radians(30))))
