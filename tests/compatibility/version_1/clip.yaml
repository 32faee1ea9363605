format: clip/1
loop: true
keys:
  - {time: 0, offset: [0, 0, 0], joints: {hip_l: 15deg, hip_r: -15deg, neck: {y: 5deg, z: -5deg, twist: 0}}}
  - {time: 0.4, rotation: {axis: [0, 0, 1], angle: 4deg}, joints: {hip_l: -15deg, neck: [0, 0, 0, 1]}}
  - {time: 0.5, joints: {hip_r: {axis: [0, 1, 0], angle: 15deg}}}
  - {time: 0.8, offset: [0.5, 0, 0]}
