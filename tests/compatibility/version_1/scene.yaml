format: scene/1
rate: 120
substeps: 8
frames: 40
gravity: [0, 0, -9.8]
friction: 0.7
ground: true
rigs: {doll: rig.yaml}
clips: {stride: clip.yaml}
bodies:
  ball: {position: [2, 0, 0.2], velocity: [0, 0, -0.3], mass: 1, shapes: [{type: sphere, radius: 0.1}]}
  lamp: {position: [-2, 0, 2], angular_velocity: [0, 0, 1], mass: 2, shapes: [{type: sphere, radius: 0.1}]}
  drone: {motion: kinematic, position: [0, -3, 2], velocity: [1, 0, 0], shapes: [{type: sphere, radius: 0.2}]}
  post: {motion: static, position: [4, 0, 0.5], shapes: [{type: sphere, radius: 0.3}]}
characters:
  ann:
    rig: doll
    position: [0, 0, 0.05]
    mode: normal
    clip: stride
    clip_start: 0.1
    clip_speed: 1.2
    root: follow
    overrides:
      0: {anchor_b: [0, 0.1, -0.16]}
      hip_r: {angular_source: authored, angular: {swing: hinge}, drive: {stiffness: 200, damping: 10}}
  bob: {rig: rig.yaml, position: [0, 2, 0.01], rotation: {axis: [0, 0, 1], angle: 90deg}, mode: normal, pose: bow, strength: 0.8}
joints:
  cord: {type: distance, body_a: lamp, body_b: world, anchor_b: [-2, 0, 3], length: [0, 1], break_force: 400, break_window: 0.05}
  leash: {type: distance, body_a: bob.trunk, body_b: post, length: [0, 6]}
no_collide: [[ball, ann.trunk]]
timeline:
  - {frame: 5, character: ann, limbs: {hip_l: 0.5}, blend: 0.3}
  - {frame: 12, character: ann, overrides: {neck: {anchor_a: [0, 0, -0.11]}}}
  - {frame: 14, joint: cord, set: {break_force: 5}}
  - {frame: 18, body: ann.head, impulse: [0.5, 0, 0], angular_impulse: [0, 0, 0.01], point: [0, 0, 1.2]}
  - {frame: 24, character: ann, mode: ragdoll, clear_override: [neck]}
  - {frame: 28, character: bob, recover: true}
expect:
  - {measure: joint_gap, max: 0.05}
  - {measure: limit_excess, slot: hip_l, max: 10deg}
  - {measure: position, body: ann.head, axis: z, frames: [10, end], statistic: min, min: 0.5}
