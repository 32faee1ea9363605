format: scene/1
frames: 40
ground: true
tolerance: {gap: 0.004, angle: 4deg}
max_substeps: 48
bodies:
  ramp: {motion: static, position: [0, -4, 0], shapes: [{type: mesh, file: ramp.obj, scale: 0.01, up: y, friction: 0.9, restitution: 0.1}]}
  hills: {motion: static, position: [8, 0, 0], shapes: [{type: heightfield, file: hills.png, size: [3, 3], height: 0.4, friction: 0.8, restitution: 0.2}]}
  shelf: {motion: kinematic, position: [-5, 0, 1], shapes: [{type: mesh, vertices: [[-1, -1, 0], [1, -1, 0], [0, 1, 0]], triangles: [[0, 1, 2]]}]}
  dip: {motion: static, position: [-8, 0, 0], shapes: [{type: heightfield, size: [2, 2], heights: [[0.2, 0.2], [0.1, 0.1]]}]}
  rock: {position: [0, -4, 0.25], shapes: [{type: hull, file: rock.obj, scale: [0.1, 0.1, -0.1], up: y, friction: 0.5, restitution: 0.3}]}
  pebble: {position: [8, 0, 0.1], shapes: [{type: hull, points: [[0, 0, 0], [0.1, 0, 0], [0, 0.1, 0], [0, 0, 0.1]]}]}
  torch: {relative_to: ann.hand_r, position: [0.1, 0, 0], mass: 0.3, shapes: [{type: sphere, radius: 0.03}]}
characters:
  ann:
    rig: rig.yaml
    mode: normal
    clip: walk
    root: assisted
    reflexes: [balance, brace, get_up]
    assist: {max_force: 280, max_torque: 190}
    get_up_clips: {front: get_up_front, back: get_up_back}
  bob:
    rig: humanoid
    position: [0, 3, 0]
    mode: normal
    clip: {keys: [{time: 0, joints: {knee_l: 0}}, {time: 1, joints: {knee_l: 10deg}}]}
    clip_velocity: [0.2, 0, 0]
    root: follow
    profiles: [soft.yaml, {bodies: {chest: {mass: {times: 1.2}}}}]
joints:
  grip: {type: weld, body_a: torch, body_b: ann.hand_r, anchor_b: [0.1, 0, 0]}
timeline:
  - {frame: 12, character: ann, assist: {max_force: 250}}
  - {frame: 14, body: ann.chest, impulse: [40, 0, 0]}
  - {frame: 15, character: bob, clip: walk, clip_velocity: [0.1, 0, 0], reflexes: [brace]}
  - {frame: 38, character: bob, get_up: true}
expect:
  - {measure: misses, max: 0}
  - {measure: substeps, max: 48}
  - {measure: falls, character: ann, max: 0}
  - {measure: steps, character: ann, max: 3}
  - {measure: standing, character: ann, min: 0}
  - {measure: assist_force, character: ann, max: 300}
  - {measure: assist_torque, character: ann, max: 200}
