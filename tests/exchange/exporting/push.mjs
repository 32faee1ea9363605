// Pushes each joint of a .glb against each of its limits in Jolt, and prints where its two bodies come to rest.

import { placingOf, readGlb, scaled } from "../../../examples/jolt/glb.js";
import { Jolt, addRagdoll, createWorld, vec3, xyz } from "../../../examples/jolt/ragdoll.js";

const glb = readGlb(process.argv[2]);
for (const joint of glb.gltf.extensions.KHR_physics_rigid_bodies.physicsJoints) joint.drives = joint.extras = undefined;
const world = createWorld();
const control = world.GetPhysicsSystem().GetBodyInterface();
world.GetPhysicsSystem().SetGravity(vec3([0, 0, 0]));
const { bodies, joints } = addRagdoll(world, glb, placingOf({}));
const poseOf = ({ body }) => [...xyz(body.GetPosition()), ...xyz(body.GetRotation()), body.GetRotation().GetW()];
const starts = bodies.map(poseOf);
const stops = [];

for (const joint of joints) {
  const [parent, child] = [joint.parent.owner, joint.child.owner];
  // Only this joint and its twin for travel act, with no friction or damping. The parent is held, and nothing collides.
  for (const other of joints) {
    const isTwin = other.child.owner === child && other.parent.owner === parent;
    for (const constraint of other.constraints) constraint.SetEnabled(isTwin);
  }
  for (const { linearAxes, angularAxes, min, max } of joint.limits) {
    for (const axis of min < max ? (linearAxes ?? angularAxes) : []) {
      for (const way of [-1, 1]) {
        bodies.forEach(({ body }, index) => {
          const [place, turn] = [new Jolt.RVec3(...starts[index].slice(0, 3)), new Jolt.Quat(...starts[index].slice(3))];
          const type = body === child.body ? Jolt.EMotionType_Dynamic : Jolt.EMotionType_Kinematic;
          body.SetIsSensor(true);
          control.SetMotionType(body.GetID(), type, Jolt.EActivation_Activate);
          control.SetPositionRotationAndVelocity(body.GetID(), place, turn, vec3([0, 0, 0]), vec3([0, 0, 0]));
        });
        // The push is a speed in m/s or rad/s, given back before every step, for longer than the whole range takes.
        const speed = linearAxes ? 0.3 : 3;
        const steps = ((Math.max(max, 0) - Math.min(min, 0)) / speed) * 240 + 30;
        const push = vec3(scaled(joint.parent.frame[axis], way * speed));
        const anchor = new Jolt.RVec3(...joint.parent.frame[3]);
        const [still, arm] = [vec3([0, 0, 0]), vec3([0, 0, 0])];
        for (let step = 0; step < steps; step++) {
          arm.Set(...xyz(child.body.GetCenterOfMassPosition().SubRVec3(anchor)));
          child.body.SetLinearVelocity(linearAxes ? push : push.Cross(arm));
          child.body.SetAngularVelocity(linearAxes ? still : push);
          world.Step(1 / 240, 1);
        }
        stops.push({ joint: joint.name, isLinear: !!linearAxes, axis, way, child: poseOf(child), parent: poseOf(parent) });
      }
    }
  }
}
console.log(JSON.stringify(stops));
