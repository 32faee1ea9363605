format: clip/1
take: {file: nod.bvh, digest: 0123456789abcdef, name: nod}
keys:
  - {time: 0, joints: {neck_mid: 0}}
  - {time: 0.5, joints: {neck_mid: {axis: [0, 1, 0], angle: 10deg}}}
