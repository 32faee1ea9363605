// Builds the bodies and joints of KHR_physics_rigid_bodies in Jolt.
// Jolt's objects are not garbage collected. This program is short-lived and frees none; a game must call Jolt.destroy.

import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { decompose, inverse, placingOf, product, scaled, sum } from "./glb.js";

// Unlike a plain import, this also looks in NODE_PATH.
const module = await import(pathToFileURL(createRequire(import.meta.url).resolve("jolt-physics")));
export const Jolt = await module.default();

const PHYSICS = "KHR_physics_rigid_bodies";
const LAYER = 0;
const TRANSLATION = ["X", "Y", "Z"].map((axis) => Jolt[`SixDOFConstraintSettings_EAxis_Translation${axis}`]);
const ROTATION = ["X", "Y", "Z"].map((axis) => Jolt[`SixDOFConstraintSettings_EAxis_Rotation${axis}`]);

export const vec3 = (v) => new Jolt.Vec3(...v);
export const xyz = (v) => [v.GetX(), v.GetY(), v.GetZ()];

function mat44(columns) {
  const matrix = Jolt.Mat44.prototype.sIdentity();
  columns.slice(0, 3).forEach((column, i) => matrix.SetColumn3(i, vec3(column)));
  return matrix;
}

const quat = (frame) => mat44(frame).GetQuaternion().Normalized();

/** Makes a world with one layer, set up for a ragdoll as near to rigsim's as Jolt's settings allow. */
export function createWorld() {
  const settings = new Jolt.JoltSettings();
  const pairs = (settings.mObjectLayerPairFilter = new Jolt.ObjectLayerPairFilterTable(1));
  const layers = (settings.mBroadPhaseLayerInterface = new Jolt.BroadPhaseLayerInterfaceTable(1, 1));
  pairs.EnableCollision(LAYER, LAYER);
  layers.MapObjectToBroadPhaseLayer(LAYER, new Jolt.BroadPhaseLayer(0));
  settings.mObjectVsBroadPhaseLayerFilter = new Jolt.ObjectVsBroadPhaseLayerFilterTable(layers, 1, pairs, 1);
  const world = new Jolt.JoltInterface(settings);
  const system = world.GetPhysicsSystem();
  const tuning = { mNumVelocitySteps: 20, mNumPositionSteps: 4, mPenetrationSlop: 0.001, mAllowSleeping: false };
  system.SetPhysicsSettings(Object.assign(system.GetPhysicsSettings(), tuning, { mMinVelocityForRestitution: 0.25 }));
  system.SetGravity(vec3([0, -9.81, 0]));
  return world;
}

export function addFloor(world, friction) {
  const box = new Jolt.BoxShape(vec3([100, 1, 100]), 0);
  const place = [new Jolt.RVec3(0, -1, 0), new Jolt.Quat(0, 0, 0, 1)];
  const settings = new Jolt.BodyCreationSettings(box, ...place, Jolt.EMotionType_Static, LAYER);
  settings.mFriction = friction;
  world.GetPhysicsSystem().GetBodyInterface().CreateAndAddBody(settings, Jolt.EActivation_DontActivate);
}

function shapeSettings({ gltf, vertices }, geometry, scale) {
  const size = scale.map(Math.abs);
  if (geometry.shape === undefined) {
    if (!geometry.convexHull) throw new Error("A moving body's mesh must have convexHull.");
    const hull = Object.assign(new Jolt.ConvexHullShapeSettings(), { mMaxConvexRadius: 0 });
    for (const vertex of vertices(geometry.mesh ?? gltf.nodes[geometry.node].mesh)) {
      hull.mPoints.push_back(vec3(vertex.map((part, i) => part * scale[i])));
    }
    return hull;
  }
  const { type, sphere, capsule, box } = gltf.extensions.KHR_implicit_shapes.shapes[geometry.shape];
  if (sphere) return new Jolt.SphereShapeSettings(sphere.radius * size[0]);
  if (capsule) return new Jolt.CapsuleShapeSettings((capsule.height / 2) * size[1], capsule.radiusTop * size[0]);
  if (box) return new Jolt.BoxShapeSettings(vec3(box.size.map((edge, i) => (edge / 2) * size[i])), 0);
  throw new Error(`This example has no ${type} shape.`);
}

/** Joins a body's colliders into one shape, whose centre of mass is the file's. */
function bodyShape(glb, node, colliders) {
  const compound = colliders.length ? new Jolt.StaticCompoundShapeSettings() : new Jolt.EmptyShapeSettings();
  for (const { frame, scale, collider } of colliders) {
    const local = product(inverse(node.frame), frame);
    compound.AddShape(vec3(local[3]), quat(local), shapeSettings(glb, collider.geometry, scale), 0);
  }
  const centroid = xyz(compound.Create().Get().GetCenterOfMass());
  const centre = node.motion.centerOfMass?.map((part, i) => part * node.scale[i]) ?? centroid;
  return new Jolt.OffsetCenterOfMassShapeSettings(vec3(sum(centre, scaled(centroid, -1))), compound).Create().Get();
}

function addBody(system, glb, node, colliders, group) {
  const { isKinematic, mass, inertiaDiagonal, inertiaOrientation } = node.motion;
  const shape = bodyShape(glb, node, colliders);
  const type = isKinematic ? Jolt.EMotionType_Kinematic : Jolt.EMotionType_Dynamic;
  const settings = new Jolt.BodyCreationSettings(shape, new Jolt.RVec3(...node.frame[3]), quat(node.frame), type, LAYER);
  // A Jolt body has one material, so it takes its first collider's.
  const material = glb.gltf.extensions[PHYSICS].physicsMaterials?.[colliders[0]?.collider.physicsMaterial];
  Object.assign(settings, {
    mFriction: material?.dynamicFriction ?? 0.6,
    mRestitution: material?.restitution ?? 0,
    mCollisionGroup: group,
    mLinearDamping: 0,
    mAngularDamping: 0,
    mMaxAngularVelocity: 1000,
    mApplyGyroscopicForce: true,
    mOverrideMassProperties: Jolt.EOverrideMassProperties_MassAndInertiaProvided,
  });
  settings.mMassPropertiesOverride.SetMassAndInertiaOfSolidBox(vec3([1, 1, 1]), 1);
  const body = system.GetBodyInterface().CreateBody(settings);
  if (!isKinematic) {
    const axes = new Jolt.Quat(...(inertiaOrientation ?? [0, 0, 0, 1]));
    body.GetMotionProperties().SetInverseMass(1 / mass);
    body.GetMotionProperties().SetInverseInertia(vec3(inertiaDiagonal.map((moment) => 1 / moment)), axes);
  }
  system.GetBodyInterface().AddBody(body.GetID(), Jolt.EActivation_Activate);
  return body;
}

/** Returns a joint with no limits yet between two nodes' frames. */
function sixDofSettings(...ends) {
  const settings = Object.assign(new Jolt.SixDOFConstraintSettings(), { mSwingType: Jolt.ESwingType_Pyramid });
  ends.forEach(({ frame: [x, y, , origin] }, i) => {
    settings[`mPosition${i + 1}`] = new Jolt.RVec3(...origin);
    settings[`mAxisX${i + 1}`] = vec3(x);
    settings[`mAxisY${i + 1}`] = vec3(y);
  });
  return settings;
}

function setLimit(settings, { linearAxes, angularAxes, min, max }) {
  const axes = linearAxes?.map((axis) => TRANSLATION[axis]) ?? angularAxes.map((axis) => ROTATION[axis]);
  const isCone = axes.length > 1 && max > 0;
  if (isCone && String(angularAxes) !== "1,2") throw new Error("Jolt's only limit of several axes is a cone about X.");
  if (isCone) settings.mSwingType = Jolt.ESwingType_Cone;
  for (const axis of axes) {
    if (!min && !max) settings.MakeFixedAxis(axis);
    else settings.SetLimitedAxis(axis, isCone ? -max : min, max + 1e-5); // Jolt fixes an empty range at 0.
  }
}

function setDrives(constraint, drives) {
  const half = [0, 0, 0];
  for (const { type, axis, positionTarget = 0, stiffness = 0, damping = 0, maxForce = 3e38 } of drives) {
    if (type !== "angular") throw new Error("This example has only angular drives.");
    const motor = Object.assign(constraint.GetMotorSettings(ROTATION[axis]), {
      mMinTorqueLimit: -maxForce,
      mMaxTorqueLimit: maxForce,
    });
    // A trace of stiffness keeps a pure damper switched on.
    const spring = { mMode: Jolt.ESpringMode_StiffnessAndDamping, mStiffness: stiffness || 1e-6, mDamping: damping };
    Object.assign(motor.mSpringSettings, spring);
    constraint.SetMotorState(ROTATION[axis], Jolt.EMotorState_Position);
    half[axis] = positionTarget / 2;
  }
  const [[sx, sy, sz], [cx, cy, cz]] = [half.map(Math.sin), half.map(Math.cos)];
  const swing = new Jolt.Quat(0, sy * cz, cy * sz, cy * cz).Normalized();
  constraint.SetTargetOrientationCS(swing.MulQuat(new Jolt.Quat(sx, 0, 0, cx)));
}

function addJoint(system, { name, limits = [], drives = [], extras }, parent, child) {
  const add = (settings) => {
    const constraint = Jolt.castObject(settings.Create(parent.owner.body, child.owner.body), Jolt.SixDOFConstraint);
    system.AddConstraint(constraint);
    return constraint;
  };
  const constraints = [];
  // The draft has no joint friction. A Jolt axis has either that or a motor, so it gets a constraint of its own.
  if (extras?.rigsim?.friction) {
    constraints.push(add(sixDofSettings(parent, child)));
    for (const axis of ROTATION) constraints[0].SetMaxFriction(axis, extras.rigsim.friction);
  }
  const settings = sixDofSettings(parent, child);
  for (const limit of limits) setLimit(settings, limit);
  constraints.push(add(settings));
  setDrives(constraints.at(-1), drives);
  return { name, limits, parent, child, constraints };
}

/** Lists the scene's nodes by index, each with its frame in the world and the moving node that owns it. */
function placeNodes(gltf, placing) {
  const nodes = new Map();
  const visit = (index, above, owner) => {
    const { name, children = [], extensions } = gltf.nodes[index];
    const own = product(above, placingOf(gltf.nodes[index]));
    const node = { name, ...decompose(own), ...extensions?.[PHYSICS] };
    node.owner = node.motion ? node : owner;
    nodes.set(index, node);
    for (const child of children) visit(child, own, node.owner);
  };
  for (const root of gltf.scenes[gltf.scene ?? 0].nodes) visit(root, placing);
  return nodes;
}

function refuses(filter, other) {
  const systems = other?.collisionSystems ?? [];
  if (filter?.collideWithSystems) return !systems.some((system) => filter.collideWithSystems.includes(system));
  return systems.some((system) => filter?.notCollideWithSystems?.includes(system));
}

/** Adds a file's moving bodies and their joints to a world, with the file's scene at `placing`. */
export function addRagdoll(world, glb, placing) {
  const system = world.GetPhysicsSystem();
  const { physicsJoints, collisionFilters } = glb.gltf.extensions[PHYSICS];
  const nodes = placeNodes(glb.gltf, placing);
  const bodies = [...nodes.values()].filter((node) => node.motion);
  const table = new Jolt.GroupFilterTable(bodies.length);
  bodies.forEach((node, index) => {
    const colliders = [...nodes.values()].filter((other) => other.collider && other.owner === node);
    node.body = addBody(system, glb, node, colliders, new Jolt.CollisionGroup(table, 0, index));
    node.filter = collisionFilters?.[colliders[0]?.collider.collisionFilter];
    bodies.slice(0, index).forEach(({ filter }, other) => {
      if (refuses(node.filter, filter) || refuses(filter, node.filter)) table.DisableCollision(index, other);
    });
  });
  const joints = [...nodes.values()].filter((node) => node.joint).map((parent) => {
    const child = nodes.get(parent.joint.connectedNode);
    if (!parent.joint.enableCollision) table.DisableCollision(bodies.indexOf(parent.owner), bodies.indexOf(child.owner));
    return addJoint(system, physicsJoints[parent.joint.joint], parent, child);
  });
  return { bodies, joints };
}
