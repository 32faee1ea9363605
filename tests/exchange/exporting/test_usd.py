"""The UsdPhysics export, under USD's validators, and read back by its physics parser, which they do not replace."""

import numpy as np
import pytest
from exchange.baked import matrices
from exchange.exporting import rigs
from exchange.exporting.rigs import OPEN, RIGS, Link, Part, corners, reach, rig_named, tensor

import rigsim

pytest.importorskip("pxr")
from pxr import Usd, UsdGeom, UsdPhysics, UsdShade, UsdValidation


def name_of(prim):
    return prim.GetMetadata("displayName") or prim.GetName()


def world(prim):
    return np.array(UsdGeom.XformCache().GetLocalToWorldTransform(prim)).T


def pose(position, q):
    return matrices(position, [*q.imaginary, q.real])


def shape_of(prim):
    get, kind = (lambda key: prim.GetAttribute(key).Get()), prim.GetTypeName()
    material = UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial("physics")[0]
    friction = UsdPhysics.MaterialAPI(material).GetDynamicFrictionAttr().Get()
    if kind in ("Mesh", "Cube"):
        assert kind == "Cube" or get("physics:approximation") == "convexHull"
        return reach(get("points") if kind == "Mesh" else corners(get("size")), 0, world(prim)), friction
    span = np.eye(3)["XYZ".index(get("axis"))] * get("height") if kind == "Capsule" else 0
    return reach(corners(span), get("radius"), world(prim)), friction


def part_of(prim):
    own, mass = UsdPhysics.MassAPI(prim), None
    if not UsdPhysics.RigidBodyAPI(prim).GetKinematicEnabledAttr().Get():
        axes = world(prim) @ pose(own.GetCenterOfMassAttr().Get(), own.GetPrincipalAxesAttr().Get())
        mass = own.GetMassAttr().Get(), axes[:3, 3], tensor(own.GetDiagonalInertiaAttr().Get(), axes[:3, :3])
    return Part(
        world(prim), mass, [shape_of(each) for each in prim.GetChildren() if each.HasAPI(UsdPhysics.CollisionAPI)]
    )


def link_of(stage, joint):
    """Angles are in degrees, and angular gains per degree."""
    bodies = [stage.GetPrimAtPath(path) for path in (joint.body1, joint.body0)]
    local = (
        (joint.localPose1Position, joint.localPose1Orientation),
        (joint.localPose0Position, joint.localPose0Orientation),
    )
    frames = [world(body) @ pose(*own) for body, own in zip(bodies, local, strict=True)]
    ranges, drives = [(0, 0)] * 6, {}
    if isinstance(joint, UsdPhysics.D6JointDesc):
        places = {
            getattr(UsdPhysics.JointDOF, f"{kind}{axis}"): 3 * (kind == "Rot") + n
            for kind in ("Trans", "Rot")
            for n, axis in enumerate("XYZ")
        }
        ranges, drives = [OPEN] * 6, {places[pair.first] - 3: pair.second for pair in joint.jointDrives}
        for pair in joint.jointLimits:
            ranges[places[pair.first]] = (
                (pair.second.lower, pair.second.upper) if pair.second.lower <= pair.second.upper else (0, 0)
            )
    elif isinstance(joint, UsdPhysics.RevoluteJointDesc):
        assert joint.axis == UsdPhysics.Axis.X
        ranges[3] = (joint.limit.lower, joint.limit.upper) if joint.limit.enabled else OPEN
        drives = {0: joint.drive} if joint.drive.enabled else {}
    gains = {
        axis: (
            *np.degrees([drive.stiffness, drive.damping]),
            drive.forceLimit if drive.forceLimit < 1e38 else np.inf,
            np.radians(drive.targetPosition),
        )
        for axis, drive in sorted(drives.items())
    }
    return Link(
        tuple(map(name_of, bodies)), frames, ranges[:3], [tuple(np.radians(each)) for each in ranges[3:]], False, gains
    )


def check(rig, mode="ragdoll"):
    exported = rigsim.export_rig(rig, "out.usda", mode=mode)
    stage = Usd.Stage.Open("out.usda")
    stage.Reload()
    validators = UsdValidation.ValidationRegistry().GetOrLoadAllValidators()
    assert any("Physics" in each.GetMetadata().name for each in validators)
    assert [error.GetMessage() for error in UsdValidation.ValidationContext(validators).Validate(stage)] == []
    assert (UsdGeom.GetStageUpAxis(stage), UsdGeom.GetStageMetersPerUnit(stage)) == ("Z", 1)
    bodies = [prim for prim in stage.Traverse() if prim.HasAPI(UsdPhysics.RigidBodyAPI)]
    parse = getattr(UsdPhysics, "UsdPhysicsLoadStageFromPrimRange", None) or UsdPhysics.LoadUsdPhysicsFromRange
    parsed = [each for _, found in parse(stage, ["/"]).values() for each in found]
    joints = {
        name_of(stage.GetPrimAtPath(each.primPath)): each for each in parsed if isinstance(each, UsdPhysics.JointDesc)
    }
    parts, links = {name_of(prim): part_of(prim) for prim in bodies}, {n: link_of(stage, j) for n, j in joints.items()}
    apart = {frozenset(links[name].ends) for name, joint in joints.items() if not joint.collisionEnabled}
    for prim in bodies:
        others = (
            UsdPhysics.FilteredPairsAPI(prim).GetFilteredPairsRel().GetTargets()
            if prim.HasAPI(UsdPhysics.FilteredPairsAPI)
            else ()
        )
        apart |= {frozenset((name_of(prim), name_of(stage.GetPrimAtPath(other)))) for other in others}
    rigs.check_bodies(rig, parts)
    rigs.check_joints(rig, links, exported, mode)
    rigs.check_filters(rig, parts, apart)
    return exported, joints, links


@pytest.mark.parametrize("name", [name for name in RIGS if name != "mocap"])
def test_it_holds_the_rig_and_is_valid(name):
    check(rig_named(name))


def test_drives_fixed_bodies_breaking_and_whole_turns():
    exported, joints, links = check(rigs.gadget("static"), "normal")
    assert joints["weld"].breakForce == 900 and np.degrees(links["winch"].angular[0]) == pytest.approx([-400, 400])
    assert not any("break_force" in remark or "stops" in remark for remark in exported.losses)
    assert exported.losses["The format has no `break_error`"] == ("weld",)


def test_names_become_identifiers_that_differ():
    names = ["a b", "a_b", "a:b", "1st", 'é"', "ü\\"]
    bodies = {name: rigsim.Body(position=(n, 0, 0), shapes=[rigsim.Sphere(radius=0.1)]) for n, name in enumerate(names)}
    joints = {name: rigsim.Joint(body_a=name, body_b="a b", anchor=(0, 1, 0)) for name in names[1:]}
    exported, *_ = check(rigsim.Rig(bodies=bodies, joints=joints))
    assert "1st to _1st" in exported.losses["Renamed, with the original as displayName"]
