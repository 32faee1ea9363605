"""The MJCF export, as MuJoCo compiles and runs it, and imported again."""

import warnings
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from exchange.baked import matrices
from exchange.exporting import rigs
from exchange.exporting.rigs import RIGS, Part, approx, corners, frames_of, label, limits_in, reach, rig_named, turn_of
from scipy.spatial.transform import Rotation

import rigsim
from rigsim.exchange.exporting.fitting import distances, reach_beyond
from rigsim.exchange.exporting.regions import allowed
from rigsim.model import mass_frame

mujoco = pytest.importorskip("mujoco")


def compiled(rig, file="out.xml", **options):
    exported = rigsim.export_rig(rig, file, **options)
    model = mujoco.MjModel.from_xml_path(file)
    mujoco.mj_forward(model, data := mujoco.MjData(model))
    return model, data, exported


def pose(position, matrix):
    return matrices(position, Rotation.from_matrix(matrix.reshape(3, 3)).as_quat())


def shape_of(model, data, geom):
    own, placing = model.geom(geom), pose(data.geom_xpos[geom], data.geom_xmat[geom])
    if (mesh := own.dataid[0]) >= 0:
        return reach(model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]], 0, placing), own.friction[
            0
        ]
    if own.type[0] == mujoco.mjtGeom.mjGEOM_BOX:
        return reach(corners(2 * own.size), 0, placing), own.friction[0]
    return reach(corners([0, 0, 2 * own.size[1]]), own.size[0], placing), own.friction[0]


def parts_of(model, data):
    found = {}
    for body in range(1, model.nbody):
        mass = (
            model.body_mass[body],
            data.xipos[body],
            rigs.tensor(model.body_inertia[body], data.ximat[body].reshape(3, 3)),
        )
        shapes = [
            shape_of(model, data, geom) for geom in np.flatnonzero((model.geom_bodyid == body) & model.geom_contype)
        ]
        found[model.body(body).name] = Part(
            pose(data.xpos[body], data.xmat[body]), mass if model.body_dofnum[model.body_weldid[body]] else None, shapes
        )
    return found


def touching(model, data):
    """Return the pairs of bodies that MuJoCo makes contacts for, once each shape is a sphere in reach of all."""
    model.geom_margin[:], model.pair_margin[:], model.geom_type[1:] = 100, 100, int(mujoco.mjtGeom.mjGEOM_SPHERE)
    model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_MIDPHASE
    mujoco.mj_setConst(model, data)
    mujoco.mj_kinematics(model, data)
    mujoco.mj_collision(model, data)
    return {frozenset(model.body(body).name for body in model.geom_bodyid[geoms]) for geoms in data.contact.geom}


def joint_states(model, data, rig, name):
    """Return a joint's rotations and travels with MuJoCo's joints at the ends and the middles of their ranges."""
    joint, states = rig.joints[name], []
    names = {name + suffix for suffix in ("", "_y", "_z", "_twist", "_travel_x", "_travel_y", "_travel_z")}
    own = [each for each in map(model.joint, range(model.njnt)) if each.name in names and len(each.qpos0) == 1]
    for values in product(*(np.linspace(*(each.range if each.limited[0] else (-2, 2)), 3) for each in own)):
        data.qpos[:] = model.qpos0
        data.qpos[[each.qposadr[0] for each in own]] = values
        mujoco.mj_kinematics(model, data)
        a, b = (pose(data.body(label(rig, end)).xpos, data.body(label(rig, end)).xmat) for end in joint.ends)
        a = np.linalg.inv(b) @ a @ matrices(joint.anchor_a, joint.rotation_a)
        linear = matrices(joint.anchor_b, joint.linear_rotation_b or joint.rotation_b)
        states.append(
            ((Rotation.from_quat(joint.rotation_b).inv() * turn_of(a)).as_quat(), (np.linalg.inv(linear) @ a)[:3, 3])
        )
    return map(np.array, zip(*states, strict=True))


def check_ranges(model, data, rig, exported):
    for name, joint in rig.joints.items():
        turns, travels = joint_states(model, data, rig, name)
        ranges = [{"locked": (0, 0), "free": (-2, 2)}.get(axis, axis) for _, axis in joint.linear]
        assert approx(np.array(ranges)) == np.array([travels.min(axis=0), travels.max(axis=0)]).T, name
        if (row := exported.limits[name])["form"] != "ball":
            assert np.ptp(turns, axis=0).any() == (row["form"] != "locked"), name
            beyond = np.degrees(distances(turns, allowed(limits_in(joint, "ragdoll")))).max()
            assert 0.6 * row["gained_deg"] <= beyond <= row["gained_deg"] + 0.3, name


@pytest.mark.parametrize("name", [name for name in RIGS if name != "mocap"])
def test_mujoco_has_the_same_rig(name):
    rig = rig_named(name)
    model, data, exported = compiled(rig)
    rigs.check_bodies(rig, parts := parts_of(model, data))
    check_ranges(model, data, rig, exported)
    pairs = {frozenset(pair) for pair in combinations(parts, 2)} - touching(model, data)
    rigs.check_filters(rig, parts, pairs)


def test_a_chain_that_hangs_from_its_child_end_is_reversed():
    rig = rig_named("humanoid")
    hand = rig.bodies["hand_l"]
    rig = rig.replace(
        bodies={**rig.bodies, "hand_l": rigsim.Body(position=hand.position, shapes=hand.shapes, motion="kinematic")}
    )
    model, data, exported = compiled(rig)
    assert model.body(model.body("pelvis").parentid[0]).name == "spine_1" and model.nmocap == 1
    rigs.check_bodies(rig, parts_of(model, data))
    check_ranges(model, data, rig, exported)


@pytest.mark.parametrize(
    ("name", "mode"), [(name, "ragdoll") for name in RIGS if name not in ("gadget", "skinned")] + [("mocap", "normal")]
)
def test_it_drops_and_settles(name, mode):
    model, data, _ = compiled(rig_named(name), mode=mode)
    start = data.subtree_com[1, 2]
    data.qpos[2] += 1
    mujoco.mju_quatIntegrate(data.qpos[3:7], np.array([0.17, 0.35, 0]), 1)
    mujoco.mj_step(model, data, 4000)
    before = data.xipos.copy()
    mujoco.mj_step(model, data, 250)
    assert not data.warning.number.any() and 0 < data.subtree_com[1, 2] < max(start, 0.6)
    assert np.linalg.norm(data.xipos - before, axis=1).max() < 0.025  # 5 cm a second, as rigsim's own `settle_time`


def test_drives_act_only_in_normal_mode():
    for mode, torque in (("normal", -2), ("ragdoll", 0)):
        model, data, _ = compiled(rig_named("gadget"), f"{mode}.xml", mode=mode)
        data.joint("past_half").qpos = 0.1
        mujoco.mj_forward(model, data)
        assert data.joint("past_half").qfrc_actuator[0] == pytest.approx(torque)


@pytest.mark.parametrize("name", [name for name in RIGS if name != "mocap"])
def test_importing_it_gives_the_rig_again(name):
    rig = rig_named(name)
    exported = rigsim.export_rig(rig, "out.xml", mode="normal")
    with warnings.catch_warnings(action="ignore"):
        back = rigsim.import_rig("out.xml")
    lift = matrices(
        np.subtract(rig.bodies[rig.root].position, back.bodies[label(rig, rig.root)].position), (0, 0, 0, 1)
    )
    assert lift[:2, 3] == approx([0, 0]) and len(back.bodies) == len(rig.bodies)
    for body, own in rig.bodies.items():
        other = back.bodies[label(rig, body)]
        assert lift @ rigs.rest(back, label(rig, body)) == approx(rigs.rest(rig, body))
        for shapes in zip(own.shapes, other.shapes, strict=True):
            assert rigs.reach_of(shapes[1], np.eye(4)) == approx(rigs.reach_of(shapes[0], np.eye(4)), 1e-4), body
        for key in ("mass", "center", "inertia"):
            assert np.sort(getattr(mass_frame(other), key), None) == approx(
                np.sort(getattr(mass_frame(own), key), None)
            )
    by_child = {joint.body_a: joint for joint in back.joints.values()}
    for key, joint in rig.joints.items():
        other, row, angular = by_child[label(rig, joint.body_a)], exported.limits[key], joint.angular
        if row["form"] == "locked":
            assert (other.angular, other.linear) == (angular, joint.linear)
            continue
        ours, theirs = frames_of(rig, joint), frames_of(back, other)
        a, b = (tuple((turn_of(own).inv() * turn_of(new)).as_quat()) for own, new in zip(ours, theirs, strict=True))
        again = replace(allowed(other.angular), frame_a=a, frame_b=b)
        differs = max(reach_beyond(again, allowed(angular)), reach_beyond(allowed(angular), again))
        assert differs <= (
            0.1 if row["form"] in ("hinge", "3 hinges") else max(row["gained_deg"], row["lost_deg"]) + 0.5
        ), key
        assert back.joints[key] is other and (lift @ theirs[0])[:3, 3] == approx(ours[0][:3, 3]), key
        assert (other.angular.friction, other.angular.damping) == approx((angular.friction, angular.damping)), key
        assert (other.drive, other.collide) == (joint.drive, joint.collide), key
    scenes = [rigsim.Scene(characters={"c": rigsim.Character(each)}) for each in (rig, back)]
    assert rigs.apart_in_rigsim(scenes[0], "c") == rigs.apart_in_rigsim(scenes[1], "c")


@pytest.mark.parametrize(
    ("keys", "form", "gained"),
    [
        ({}, "weld", 0),
        ({"angular": {"swing": "hinge"}}, "2 connects", 0),
        ({"angular": {"swing": "cone", "swing_limit": "30deg", "twist": "free"}}, "connect", 150),
    ],
)
def test_a_loop_is_held_by_equality_constraints(keys, form, gained):
    ball = {"shapes": [{"type": "sphere", "radius": 0.05}]}
    bodies = {"post": ball | {"motion": "static", "position": [0, 0, 2]}, "arm": ball | {"position": [0.5, 0, 2]}}
    ends = {"body_a": "arm", "body_b": "post"}
    joints = {"free": ends | {"linear": dict.fromkeys("xyz", "free"), "angular": {"swing": "free", "twist": "free"}}}
    joints["loop"] = ends | {"anchor": [0.2, 0, 2]} | keys
    model, data, exported = compiled(rigsim.Rig.from_document({"bodies": bodies, "joints": joints}))
    mujoco.mj_step(model, data, 150)
    anchor = pose(data.body("arm").xpos, data.body("arm").xmat) @ [-0.3, 0, 0, 1]
    assert anchor[:3] == approx([0.2, 0, 2], 0.005) and (data.body("arm").xpos[2] > 1.99) == (form == "weld")
    assert exported.limits["loop"] == {"form": form, "gained_deg": approx(gained, 0.5), "lost_deg": 0}


def test_what_mujoco_would_refuse_is_mended_and_reported():
    rig = rigsim.Rig(bodies={'<a & "b">': rigsim.Body(mass=1, inertia=(1, 2, 5))})
    model, _, exported = compiled(rig)
    assert model.body('<a & "b">').inertia == approx([2, 3, 5])
    assert exported.losses == {
        "Raised two moments of inertia to add up to the third, as MuJoCo demands": ('<a & "b">',)
    }


def test_a_chain_too_deep_for_mujoco_is_refused():
    bodies = {f"b{n}": rigsim.Body(position=(n, 0, 0), mass=1, inertia=(1, 1, 1)) for n in range(491)}
    joints = {f"j{n}": rigsim.Joint(body_a=f"b{n}", body_b=f"b{n - 1}", anchor=(n, 0, 0)) for n in range(1, 491)}
    with pytest.raises(rigsim.UsageError, match="b490 hangs by a chain of over 490"):
        rigsim.export_rig(rigsim.Rig(bodies=bodies, joints=joints), "out.xml")
    del bodies["b490"], joints["j490"]
    assert compiled(rigsim.Rig(bodies=bodies, joints=joints))[0].nbody == 491
