"""Box3D as shipped in the robox3d wheel. Its public API has no ball joint, so this uses the private _ffi."""

import numpy as np
from robox3d._ffi import ffi, lib, shim
from scene import BALL, DT, FRICTION, GRAVITY, GROUND_BOX, HINGE

ref = ffi.addressof


class Box3D:
    def __init__(self, scene, substeps=4, hertz=60):
        wd = lib.b3DefaultWorldDef()
        wd.gravity, wd.enableSleep, wd.workerCount = (0, 0, -GRAVITY), False, 1
        self.world, self.substeps = lib.b3CreateWorld(ref(wd)), substeps
        bd, sd = lib.b3DefaultBodyDef(), lib.b3DefaultShapeDef()
        sd.baseMaterial.friction = FRICTION
        fixed = lib.b3CreateBody(self.world, ref(bd))
        for b in [GROUND_BOX] * scene.ground + scene.walls.tolist():
            box = lib.b3MakeOffsetBoxHull(*b[3:], b[:3])
            lib.b3CreateHullShape(fixed, ref(sd), ref(box, "base"))
        if scene.mesh:
            points, triangles = scene.mesh[0].astype(np.float32), scene.mesh[1].astype(np.int32)
            md = ffi.new("b3MeshDef*", {"vertexCount": len(points), "triangleCount": len(triangles)})
            md.vertices, md.indices = ffi.from_buffer("b3Vec3[]", points), ffi.from_buffer("int32_t[]", triangles)
            md.identifyEdges = True
            lib.b3CreateMeshShape(fixed, ref(sd), lib.b3CreateMesh(md, ffi.NULL, 0), (1, 1, 1))
        bd.type, sd.filter.groupIndex = lib.b3_dynamicBody, 0 if scene.self_collision else -1
        rigs = []
        for states in scene.state.tolist():
            rigs.append([])
            for s, (half, radius, sd.density) in zip(states, scene.shapes.tolist(), strict=False):
                bd.position, bd.rotation, bd.linearVelocity, bd.angularVelocity = s[:3], (s[3:6], s[6]), s[7:10], s[10:]
                rigs[-1].append(lib.b3CreateBody(self.world, ref(bd)))
                lib.b3CreateCapsuleShape(
                    rigs[-1][-1], ref(sd), ffi.new("b3Capsule*", ((0, -half, 0), (0, half, 0), radius))
                )
        for rig in rigs:
            for a, b, kind, pa, qa, pb, qb, cone, lo, hi in scene.joint_rows():
                if kind == HINGE:
                    jd, create = lib.b3DefaultRevoluteJointDef(), lib.b3CreateRevoluteJoint
                    jd.enableLimit, jd.lowerAngle, jd.upperAngle = True, lo, hi
                else:
                    jd, create = lib.b3DefaultSphericalJointDef(), lib.b3CreateSphericalJoint
                    jd.enableConeLimit = jd.enableTwistLimit = kind == BALL
                    jd.coneAngle, jd.lowerTwistAngle, jd.upperTwistAngle = cone, lo, hi
                jd.base.bodyIdA, jd.base.bodyIdB, jd.base.constraintHertz = fixed if a < 0 else rig[a], rig[b], hertz
                jd.base.localFrameA, jd.base.localFrameB = (pa, (qa[:3], qa[3])), (pb, (qb[:3], qb[3]))
                create(self.world, ref(jd))
            for a, b in scene.exclude:
                jd = lib.b3DefaultFilterJointDef()
                jd.base.bodyIdA, jd.base.bodyIdB = rig[a], rig[b]
                lib.b3CreateFilterJoint(self.world, ref(jd))
        self.ids = ffi.new("b3BodyId[]", [b for rig in rigs for b in rig])
        self.pose, self.vel = (np.zeros((len(self.ids), k), np.float32) for k in (7, 6))

    def step(self):
        lib.b3World_Step(self.world, DT, self.substeps)

    def read(self):
        shim.rxBodyGetPoses(self.ids, len(self.ids), ffi.from_buffer("float[]", self.pose))
        shim.rxBodyGetVelocities(self.ids, len(self.ids), ffi.from_buffer("float[]", self.vel))
        return np.concatenate([self.pose, self.vel[:, :3]], 1)
