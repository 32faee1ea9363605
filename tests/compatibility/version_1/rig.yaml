format: rig/1
mirror: {from: _l, to: _r}
bodies:
  trunk:
    position: [0, 0, 0.8]
    mass: 10
    center_of_mass: [0, 0, 0.02]
    inertia: [0.2, 0.15, 0.1]
    inertia_rotation: {axis: [0, 0, 1], angle: 10deg}
    shapes: [{type: sphere, radius: 0.15, center: [0, 0, 0.05]}]
  head:
    position: [0, 0, 1.15]
    rotation: {euler: [0, 5deg, 0], order: zyx}
    density: 800
    collide: false
    shapes: [{type: sphere, radius: 0.1}]
  leg_l:
    position: [0, 0.1, 0.65]
    mass: 4
    shapes: [{type: capsule, from: [0, 0, -0.05], to: [0, 0, -0.6], radius: 0.05, friction: 0.9}]
joints:
  neck:
    slot: 4
    body_a: head
    body_b: trunk
    anchor: [0, 0, 1.03]
    twist_axis: [0, 0, 1]
    angular: {swing: cone, swing_limit: {y: [-20deg, 40deg], z: [-0.3rad, 0.3rad]}, twist: limited, twist_limit: [-1rad, 1rad]}
    ragdoll_angular: {swing: 1, swing_limit: 50deg, twist: free, twist_speed_limit: 720deg/s, damping: 0.1}
    drive: {stiffness: 80, damping: 4}
    break_torque: 900
    break_window: 0.05
  hip_l:
    slot: 0
    body_a: leg_l
    body_b: trunk
    anchor_b: [0, 0.1, -0.15]
    rotation_a: {axis: [0, 1, 0], angle: 90deg}
    rotation_b: [0, 0.7071068, 0, 0.7071068]
    linear_rotation_b: [0, 0, 0, 1]
    angular: {swing: limited_hinge, swing_limit: [-60deg, 60deg], swing_speed_limit: 30, friction: 0.5}
    drive: {stiffness: 300, damping: 20, max_torque: 150}
no_collide: [[leg_l, leg_r]]
poses:
  bow: {offset: [0, 0, -0.01], joints: {neck: {y: 25deg, twist: 5deg}}}
