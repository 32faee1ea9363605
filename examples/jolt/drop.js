// Drops the ragdoll of a .glb on a floor in Jolt, and writes its bodies' poses as CSV.

import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { placingOf, product, readGlb } from "./glb.js";
import { addFloor, addRagdoll, createWorld, xyz } from "./ragdoll.js";

const USAGE = `usage: node drop.js RAGDOLL.glb POSES.csv [options]
  --height M                    how far the file's origin is above the floor (1)
  --tilt X,Y,Z                  degrees about the world's X, then Y, then Z (10,0,-20)
  --frames N                    frames after frame 0, at 60 a second (300)
  --steps N                     Jolt's steps in each frame (8)
  --friction F                  the floor's (0.6)
  --limit JOINT[:AXIS]=MIN,MAX  another angular limit, in degrees; AXIS is x, y or z, and a hinge needs none
  --no-velocities               write poses alone`;
const DEGREE = Math.PI / 180;

function numbers(option, text, count) {
  const found = text.split(",").map((part) => (part.trim() ? Number(part) : NaN));
  if (found.length === count && found.every(Number.isFinite)) return found;
  throw new Error(`--${option}: ${text} is not ${count > 1 ? `${count} numbers with commas between` : "a number"}.`);
}

function wholeNumber(option, text, least) {
  if (/^\d+$/.test(text) && Number(text) >= least) return Number(text);
  throw new Error(`--${option}: ${text} is not a whole number from ${least} up.`);
}

function changeLimit(joints, text) {
  const [, name, letter, range] = text.match(/^(.+?)(?::([xyz]))?=([^=]*)$/) ?? [];
  const joint = joints.find((joint) => joint.name === name);
  if (!joint) throw new Error(`--limit ${text}: write JOINT=MIN,MAX with one of ${joints.map((j) => j.name).join(", ")}.`);
  const [min, max] = numbers("limit", range, 2).map((angle) => angle * DEGREE);
  if (min > max || min < -Math.PI || max > Math.PI) throw new Error(`--limit ${text}: give a rising range within ±180.`);
  const limitOf = (axis) => joint.limits?.find((limit) => limit.angularAxes?.includes(axis));
  const open = [0, 1, 2].filter((axis) => !limitOf(axis) || limitOf(axis).min < limitOf(axis).max);
  if (!letter && open.length !== 1) throw new Error(`--limit: ${name} is not a hinge. Name an axis, as in ${name}:y.`);
  const axis = letter ? "xyz".indexOf(letter) : open[0];
  const old = limitOf(axis);
  // The other axes of a shared limit, such as a round cone, keep its range as limits of their own.
  const others = old?.angularAxes.filter((other) => other !== axis).map((other) => ({ ...old, angularAxes: [other] }));
  joint.limits = [...(joint.limits ?? []).filter((limit) => limit !== old), ...(others ?? []), { angularAxes: [axis], min, max }];
}

function row(frame, { name, body }, withVelocities) {
  const turn = body.GetRotation();
  const values = [...xyz(turn), turn.GetW()];
  values.unshift(...xyz(body.GetPosition()));
  if (withVelocities) values.push(...xyz(body.GetLinearVelocity()), ...xyz(body.GetAngularVelocity()));
  const cell = /[",\n]/.test(name) ? `"${name.replaceAll('"', '""')}"` : name;
  return [frame, cell, ...values.map((value) => Number(value.toPrecision(9)))].join(",");
}

/** Writes a file. As in rigsim, a different one that has its name is kept as NAME.old, .old2 and so on. */
function write(path, text) {
  if (existsSync(path) && readFileSync(path, "utf8") !== text) {
    let kept = `${path}.old`;
    for (let number = 2; existsSync(kept); number++) kept = `${path}.old${number}`;
    renameSync(path, kept);
    console.error(`${path} was there already. The old file is kept as ${kept}.`);
  }
  writeFileSync(path, text);
}

function main() {
  const text = (fallback) => ({ type: "string", default: fallback });
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      height: text("1"),
      tilt: text("10,0,-20"),
      frames: text("300"),
      steps: text("8"),
      friction: text("0.6"),
      limit: { type: "string", multiple: true, default: [] },
      "no-velocities": { type: "boolean" },
    },
  });
  if (positionals.length !== 2) throw new Error(USAGE);
  const [input, output] = positionals;
  if (!output.toLowerCase().endsWith(".csv")) throw new Error(`${output}: the name must end in .csv.`);
  const glb = readGlb(input);
  const physics = glb.gltf.extensions?.KHR_physics_rigid_bodies;
  if (!physics) throw new Error(`${input} has no physics. Write it with rigsim export.`);
  for (const limit of values.limit) changeLimit(physics.physicsJoints ?? [], limit);

  const turns = numbers("tilt", values.tilt, 3).map((degrees, axis) => {
    const half = (degrees * DEGREE) / 2;
    return placingOf({ rotation: [0, 0, 0, Math.cos(half)].with(axis, Math.sin(half)) });
  });
  const lift = placingOf({ translation: [0, ...numbers("height", values.height, 1), 0] });
  const world = createWorld();
  addFloor(world, ...numbers("friction", values.friction, 1));
  const { bodies } = addRagdoll(world, glb, [lift, ...turns.reverse()].reduce(product));

  const [frames, steps] = [wholeNumber("frames", values.frames, 0), wholeNumber("steps", values.steps, 1)];
  const withVelocities = !values["no-velocities"];
  const lines = ["frame,body,x,y,z,qx,qy,qz,qw" + (withVelocities ? ",vx,vy,vz,wx,wy,wz" : "")];
  for (let frame = 0; frame <= frames; frame++) {
    if (frame) world.Step(1 / 60, steps);
    lines.push(...bodies.map((body) => row(frame, body, withVelocities)));
  }
  write(output, lines.join("\n") + "\n");
}

try {
  main();
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
}
