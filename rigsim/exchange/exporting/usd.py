"""Writing a character as a UsdPhysics stage: in metres and kilograms, with Z up, and angles in degrees."""

from __future__ import annotations

import re
from math import degrees, radians
from typing import Any

from rigsim.exchange.exporting.description import Material, Ragdoll, claim
from rigsim.exchange.exporting.losses import Losses
from rigsim.exchange.exporting.regions import FREE, LOCKED
from rigsim.exchange.exporting.six_dof import SixDof, six_dofs
from rigsim.maths.pose import Pose
from rigsim.maths.tuples import Quaternion
from rigsim.model import Box, Hull, Shape, mass_frame
from rigsim.model.bodies.overlap import solid

BREAKS = ("break_force", "break_torque")


class _Writer:
    def __init__(self, ragdoll: Ragdoll, losses: Losses) -> None:
        from pxr import Gf, Sdf, Usd, UsdGeom, UsdPhysics, UsdShade

        self._gf, self._sdf, self._geom, self._physics, self._shade = Gf, Sdf, UsdGeom, UsdPhysics, UsdShade
        self._ragdoll, self._losses, self.stage = ragdoll, losses, Usd.Stage.CreateInMemory()
        self._taken: dict[str, set[str]] = {}
        self._materials: dict[Material, Any] = {}
        self.bodies: dict[str, Any] = {}
        UsdGeom.SetStageUpAxis(self.stage, UsdGeom.Tokens.z)
        UsdGeom.SetStageMetersPerUnit(self.stage, 1.0)
        UsdPhysics.SetStageKilogramsPerUnit(self.stage, 1.0)
        top = self._define(UsdGeom.Xform, self.stage.GetPseudoRoot(), ragdoll.name).GetPrim()
        self.stage.SetDefaultPrim(top)
        self._scopes = {
            kind: self._define(UsdGeom.Scope, top, kind).GetPrim() for kind in ("bodies", "joints", "materials")
        }

    def _define(self, schema: Any, parent: Any, name: str, is_users: bool = False) -> Any:
        """Define a prim under a name that is an identifier, and that no sibling has."""
        legal = re.sub(r"^(?=\d)", "_", re.sub(r"[^A-Za-z0-9_]", "_", name))
        own = claim(legal, self._taken.setdefault(str(parent.GetPath()), set()))
        made = schema.Define(self.stage, parent.GetPath().AppendChild(own))
        if is_users and own != name:
            made.GetPrim().SetMetadata("displayName", name)
            self._losses.add("Renamed, with the original as displayName", f"{name} to {own}")
        return made

    def _rotation(self, q: Quaternion) -> Any:
        return self._gf.Quatf(q[3], *q[:3])

    def _place(self, prim: Any, pose: Pose) -> None:
        prim.AddTranslateOp().Set(pose.position)
        prim.AddOrientOp().Set(self._rotation(pose.rotation))

    def _material(self, material: Material) -> Any:
        if material not in self._materials:
            self._materials[material] = self._define(self._shade.Material, self._scopes["materials"], "material")
            own = self._physics.MaterialAPI.Apply(self._materials[material].GetPrim())
            own.CreateStaticFrictionAttr(material.friction)
            own.CreateDynamicFrictionAttr(material.friction)
            own.CreateRestitutionAttr(material.restitution)
        return self._materials[material]

    def _add_shape(self, body: Any, shape: Shape) -> Any:
        part, geom = solid(shape), self._geom
        if isinstance(shape, Hull):
            made, hull = self._define(geom.Mesh, body, "hull"), shape.polytope
            made.CreatePointsAttr(hull.vertices.tolist())
            made.CreateFaceVertexCountsAttr([3] * len(hull.triangles))
            made.CreateFaceVertexIndicesAttr(hull.triangles.ravel().tolist())
            made.CreateSubdivisionSchemeAttr(geom.Tokens.none)
        elif isinstance(shape, Box):
            made = self._define(geom.Cube, body, "box")
            made.CreateSizeAttr(1.0)
        elif part.half_size[0]:
            made = self._define(geom.Capsule, body, "capsule")
            made.CreateAxisAttr(geom.Tokens.x)
            made.CreateHeightAttr(2 * part.half_size[0])
        else:
            made = self._define(geom.Sphere, body, "sphere")
        if part.radius:
            made.CreateRadiusAttr(part.radius)
        if not isinstance(shape, Hull):
            self._place(made, Pose(part.center, part.rotation))
        if isinstance(shape, Box):
            made.AddScaleOp().Set(shape.size)
        made.CreateExtentAttr(geom.Boundable.ComputeExtentFromPlugins(made, 0))
        return made.GetPrim()

    def add_body(self, name: str) -> None:
        body, physics = self._ragdoll.bodies[name], self._physics
        made = self._define(self._geom.Xform, self._scopes["bodies"], self._ragdoll.labels[name], is_users=True)
        self._place(made, self._ragdoll.poses[name])
        prim = self.bodies[name] = made.GetPrim()
        rigid = physics.RigidBodyAPI.Apply(prim)
        if body.motion == "dynamic":
            frame, mass = mass_frame(body), physics.MassAPI.Apply(prim)
            mass.CreateMassAttr(frame.mass)
            mass.CreateCenterOfMassAttr(frame.center)
            mass.CreateDiagonalInertiaAttr(frame.inertia)
            mass.CreatePrincipalAxesAttr(self._rotation(frame.rotation))
        else:
            rigid.CreateKinematicEnabledAttr(True)
        if body.motion == "static":
            self._losses.add("Static bodies are kinematic", name)
        for shape in body.shapes:
            collider = self._add_shape(prim, shape)
            if body.collide:
                physics.CollisionAPI.Apply(collider)
                material = self._material(self._ragdoll.material_of(shape))
                self._shade.MaterialBindingAPI.Apply(collider).Bind(material, materialPurpose="physics")
                if isinstance(shape, Hull):
                    physics.MeshCollisionAPI.Apply(collider).CreateApproximationAttr(physics.Tokens.convexHull)

    def keep_apart(self, a: str, b: str) -> None:
        pairs = self._physics.FilteredPairsAPI.Apply(self.bodies[a]).CreateFilteredPairsRel()
        pairs.AddTarget(self.bodies[b].GetPath())

    def _limited_joint(self, joint: SixDof) -> tuple[Any, list[str]]:
        """Return the plainest joint that has these limits, and its names for the drives about X, Y and Z."""
        physics, (twist, *swing) = self._physics, joint.angular.ranges
        is_plain = joint.linear == (LOCKED,) * 3 and swing == [LOCKED] * 2
        schema = physics.Joint if not is_plain else physics.FixedJoint if twist == LOCKED else physics.RevoluteJoint
        made = self._define(schema, self._scopes["joints"], joint.name, is_users=True)
        if schema is physics.RevoluteJoint:
            made.CreateAxisAttr(physics.Tokens.x)
            if twist != FREE:
                made.CreateLowerLimitAttr(degrees(twist[0]))
                made.CreateUpperLimitAttr(degrees(twist[1]))
        if is_plain:
            return made, ["angular"]
        for kind, ranges, unit in (("trans", joint.linear, 1.0), ("rot", joint.angular.ranges, degrees(1))):
            for axis, bounds in zip("XYZ", ranges, strict=True):
                if bounds != FREE:  # A low limit above the high one locks an axis.
                    limit = physics.LimitAPI.Apply(made.GetPrim(), kind + axis)
                    limit.CreateLowAttr(1.0 if bounds == LOCKED else bounds[0] * unit)
                    limit.CreateHighAttr(-1.0 if bounds == LOCKED else bounds[1] * unit)
        return made, ["rotX", "rotY", "rotZ"]

    def add_joint(self, joint: SixDof) -> None:
        """Body 0 is the parent, as the second frame is measured from the first."""
        (made, axes), slot = self._limited_joint(joint), joint.slot
        made.CreateBody0Rel().AddTarget(self.bodies[slot.body_b].GetPath())
        made.CreateBody1Rel().AddTarget(self.bodies[slot.body_a].GetPath())
        made.CreateLocalPos0Attr(joint.frame_b.position)
        made.CreateLocalRot0Attr(self._rotation(joint.frame_b.rotation))
        made.CreateLocalPos1Attr(joint.frame_a.position)
        made.CreateLocalRot1Attr(self._rotation(joint.frame_a.rotation))
        made.CreateCollisionEnabledAttr(frozenset(slot.ends) not in self._ragdoll.apart)
        for axis, target in joint.targets.items():
            drive = self._physics.DriveAPI.Apply(made.GetPrim(), axes[axis])
            drive.CreateTypeAttr(self._physics.Tokens.force)
            drive.CreateTargetPositionAttr(degrees(target))
            drive.CreateStiffnessAttr(joint.drive.stiffness * radians(1))
            drive.CreateDampingAttr(joint.drive.damping * radians(1))
            if joint.drive.max_torque:
                drive.CreateMaxForceAttr(joint.drive.max_torque)
        if slot.break_force is not None:
            made.CreateBreakForceAttr(slot.break_force)
        if slot.break_torque is not None:
            made.CreateBreakTorqueAttr(slot.break_torque)
        if extras := {key: value for key, value in joint.extras.items() if key not in BREAKS}:
            made.GetPrim().SetCustomDataByKey("rigsim", extras)


def as_usda(ragdoll: Ragdoll, losses: Losses) -> bytes:
    writer = _Writer(ragdoll, losses)
    for name in ragdoll.bodies:
        writer.add_body(name)
    for pair in ragdoll.filtered_pairs():
        writer.keep_apart(*pair)
    for joint in six_dofs(ragdoll, losses, has_round_cones=False, has_revolutes=True):
        writer.add_joint(joint)
    return str(writer.stage.GetRootLayer().ExportToString()).encode()
