// Reading a .glb, and the little geometry that its nodes need.
// A placing is four vectors: where the X, Y and Z axes go, and the origin.

import { readFileSync } from "node:fs";

export const scaled = (v, factor) => v.map((part) => part * factor);
export const sum = (...vectors) => vectors.reduce((a, b) => a.map((part, i) => part + b[i]));
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

const AXES = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];
const direction = (placing, v) => sum(...v.map((part, i) => scaled(placing[i], part)));
const point = (placing, v) => sum(direction(placing, v), placing[3]);
export const product = (outer, inner) => inner.map((v, i) => (i < 3 ? direction : point)(outer, v));

export function placingOf({ matrix, translation = [0, 0, 0], rotation = [0, 0, 0, 1], scale = [1, 1, 1] }) {
  if (matrix) return [0, 4, 8, 12].map((start) => matrix.slice(start, start + 3));
  const turned = (v) => sum(v, scaled(cross(rotation, sum(cross(rotation, v), scaled(v, rotation[3]))), 2));
  return [...AXES.map((axis, i) => scaled(turned(axis), scale[i])), translation];
}

/** Splits a placing into a rigid frame and a scale. A mirror counts as a negative scale on all three axes. */
export function decompose([x, y, z, origin]) {
  const scale = [x, y, z].map((axis) => Math.hypot(...axis) * Math.sign(dot(cross(x, y), z)));
  return { frame: [...[x, y, z].map((axis, i) => scaled(axis, 1 / scale[i])), origin], scale };
}

/** Inverts a rigid frame. */
export function inverse([x, y, z, origin]) {
  const inward = (v) => [dot(x, v), dot(y, v), dot(z, v)];
  return [...AXES.map(inward), scaled(inward(origin), -1)];
}

export function readGlb(path) {
  const bytes = readFileSync(path);
  if (bytes.toString("latin1", 0, 4) !== "glTF") throw new Error(`${path} is not a .glb file.`);
  const length = bytes.readUInt32LE(12);
  const gltf = JSON.parse(bytes.toString("utf8", 20, 20 + length));

  /** Lists a mesh's vertices. */
  const vertices = (mesh) =>
    gltf.meshes[mesh].primitives.flatMap(({ attributes }) => {
      const accessor = gltf.accessors[attributes.POSITION];
      const view = gltf.bufferViews[accessor.bufferView];
      const start = 28 + length + (view.byteOffset ?? 0) + (accessor.byteOffset ?? 0);
      const vertex = (_, n) => [0, 4, 8].map((part) => bytes.readFloatLE(start + n * (view.byteStride ?? 12) + part));
      return Array.from({ length: accessor.count }, vertex);
    });
  return { gltf, vertices };
}
