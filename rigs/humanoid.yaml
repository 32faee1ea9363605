# An adult of 75 kg and 1.8 m: 23 bodies and 22 joints. Copy this file to start a rig of your own.
#
# Z is up, the figure faces +X, and its left is +Y. The origin is on the floor between its feet.
# Lengths are in metres and masses in kilograms. Angles carry their unit.
format: rig/1

# Only the left side is written. Every body and joint named ..._l gets a mirror image named ..._r.
mirror: {from: _l, to: _r}

# A body's position is where it joins its parent, and its shapes are measured from there.
# Inertia and the centre of mass come from the shapes. Each limb's capsule reaches both of its joints,
# so that nothing thin can slip between two limbs.
bodies:
  pelvis:
    position: [0, 0, 0.97]
    mass: 10.2
    shapes: [{type: capsule, from: [0, -0.065, 0], to: [0, 0.065, 0], radius: 0.105}]
  spine_1:
    position: [0, 0, 1.05]
    mass: 5.4
    shapes: [{type: capsule, from: [0, -0.045, 0.05], to: [0, 0.045, 0.05], radius: 0.095}]
  spine_2:
    position: [0, 0, 1.17]
    mass: 6.2
    shapes: [{type: capsule, from: [0, -0.05, 0.06], to: [0, 0.05, 0.06], radius: 0.1}]
  chest:
    position: [0, 0, 1.29]
    mass: 9.3
    shapes: [{type: capsule, from: [0, -0.055, 0.095], to: [0, 0.055, 0.095], radius: 0.11}]
  neck_1:
    position: [0, 0, 1.5]
    mass: 0.6
    shapes: [{type: capsule, from: [0, 0, 0], to: [0, 0, 0.05], radius: 0.05}]
  neck_2:
    position: [0, 0, 1.55]
    mass: 0.6
    shapes: [{type: capsule, from: [0, 0, 0], to: [0, 0, 0.05], radius: 0.048}]
  head:
    position: [0, 0, 1.6]
    mass: 4.5
    shapes: [{type: capsule, from: [0.015, 0, 0.07], to: [0.015, 0, 0.11], radius: 0.09}]
  clavicle_l:
    position: [0, 0.03, 1.45]
    mass: 1.0
    shapes: [{type: capsule, from: [0, 0.02, 0], to: [0, 0.16, 0], radius: 0.048}]
  upper_arm_l:
    position: [0, 0.2, 1.45]
    mass: 2.0
    shapes: [{type: capsule, from: [0, 0, 0], to: [0, 0.058, -0.29], radius: 0.044}]
  forearm_l:
    position: [0, 0.258, 1.16]
    mass: 1.2
    shapes: [{type: capsule, from: [0, 0, 0], to: [0, 0.052, -0.26], radius: 0.036}]
  hand_l:
    position: [0, 0.31, 0.9]
    mass: 0.45
    shapes: [{type: capsule, from: [0, 0.005, -0.025], to: [0, 0.028, -0.14], radius: 0.033}]
  thigh_l:
    position: [0, 0.09, 0.93]
    mass: 9.9
    shapes: [{type: capsule, from: [0, 0, -0.02], to: [0, 0, -0.4], radius: 0.075}]
  shin_l:
    position: [0, 0.09, 0.5]
    mass: 3.45
    shapes: [{type: capsule, from: [0, 0, 0], to: [0, 0, -0.41], radius: 0.052}]
  foot_l:
    position: [0, 0.09, 0.08]
    mass: 0.9
    shapes:  # side by side, for a flat sole
      - {type: capsule, from: [-0.035, 0.018, -0.045], to: [0.125, 0.018, -0.045], radius: 0.035}
      - {type: capsule, from: [-0.035, -0.018, -0.045], to: [0.125, -0.018, -0.045], radius: 0.035}
  toe_l:
    position: [0.14, 0.09, 0.03]
    mass: 0.2
    shapes: [{type: capsule, from: [0.03, -0.022, 0], to: [0.03, 0.022, 0], radius: 0.03}]

# body_a is the child and body_b the parent. anchor, twist_axis and hinge_axis are in rig space.
# The twist axis (the joint's X) runs along the child. The hinge axis is the joint's Y, and Z completes the frame.
# Angles are measured from this rest pose by the right-hand rule; a cone's y and z are ranges of turn about Y and Z.
#
# linear_rotation_b orients the three linear axes in the parent's frame, apart from the angular frame.
# They are all locked here. To let a joint give, add for instance `linear: {z: [-0.002, 0.002]}`.
#
# `angular` is the range that a person uses, and `ragdoll_angular` the wider one into which a limp body can be pushed.
# Friction is in N·m, damping in N·m·s/rad, and a drive's stiffness in N·m/rad.
joints:
  # Spine and neck: +y bends forward, +z bends to the left, +twist turns to the left.
  lumbar:
    slot: 0
    body_a: spine_1
    body_b: pelvis
    anchor: [0, 0, 1.05]
    twist_axis: [0, 0, 1]
    hinge_axis: [0, 1, 0]
    linear_rotation_b: [0, 0, 0, 1]
    angular:
      swing: cone
      swing_limit: {y: [-12deg, 28deg], z: [-12deg, 12deg]}
      twist: limited
      twist_limit: [-6deg, 6deg]
      friction: 2
      damping: 1
    ragdoll_angular:
      swing: cone
      swing_limit: {y: [-15deg, 33deg], z: [-15deg, 15deg]}
      twist: limited
      twist_limit: [-9deg, 9deg]
      friction: 2
      damping: 1
    drive: {stiffness: 2000, damping: 150, max_torque: 400}
  thoracic:
    slot: 1
    body_a: spine_2
    body_b: spine_1
    anchor: [0, 0, 1.17]
    twist_axis: [0, 0, 1]
    hinge_axis: [0, 1, 0]
    linear_rotation_b: [0, 0, 0, 1]
    angular:
      swing: cone
      swing_limit: {y: [-10deg, 22deg], z: [-12deg, 12deg]}
      twist: limited
      twist_limit: [-14deg, 14deg]
      friction: 2
      damping: 1
    ragdoll_angular:
      swing: cone
      swing_limit: {y: [-13deg, 27deg], z: [-15deg, 15deg]}
      twist: limited
      twist_limit: [-17deg, 17deg]
      friction: 2
      damping: 1
    drive: {stiffness: 1800, damping: 120, max_torque: 350}
  sternal:
    slot: 2
    body_a: chest
    body_b: spine_2
    anchor: [0, 0, 1.29]
    twist_axis: [0, 0, 1]
    hinge_axis: [0, 1, 0]
    linear_rotation_b: [0, 0, 0, 1]
    angular:
      swing: cone
      swing_limit: {y: [-8deg, 18deg], z: [-10deg, 10deg]}
      twist: limited
      twist_limit: [-18deg, 18deg]
      friction: 2
      damping: 1
    ragdoll_angular:
      swing: cone
      swing_limit: {y: [-10deg, 22deg], z: [-13deg, 13deg]}
      twist: limited
      twist_limit: [-21deg, 21deg]
      friction: 2
      damping: 1
    drive: {stiffness: 1500, damping: 100, max_torque: 300}
  neck_base:
    slot: 3
    body_a: neck_1
    body_b: chest
    anchor: [0, 0, 1.5]
    twist_axis: [0, 0, 1]
    hinge_axis: [0, 1, 0]
    linear_rotation_b: [0, 0, 0, 1]
    angular:
      swing: cone
      swing_limit: {y: [-18deg, 22deg], z: [-14deg, 14deg]}
      twist: limited
      twist_limit: [-15deg, 15deg]
      friction: 0.5
      damping: 0.2
    ragdoll_angular:
      swing: cone
      swing_limit: {y: [-21deg, 26deg], z: [-17deg, 17deg]}
      twist: limited
      twist_limit: [-18deg, 18deg]
      friction: 0.5
      damping: 0.2
    drive: {stiffness: 300, damping: 15, max_torque: 60}
  neck_mid:
    slot: 4
    body_a: neck_2
    body_b: neck_1
    anchor: [0, 0, 1.55]
    twist_axis: [0, 0, 1]
    hinge_axis: [0, 1, 0]
    linear_rotation_b: [0, 0, 0, 1]
    angular:
      swing: cone
      swing_limit: {y: [-18deg, 16deg], z: [-14deg, 14deg]}
      twist: limited
      twist_limit: [-18deg, 18deg]
      friction: 0.5
      damping: 0.2
    ragdoll_angular:
      swing: cone
      swing_limit: {y: [-21deg, 20deg], z: [-17deg, 17deg]}
      twist: limited
      twist_limit: [-21deg, 21deg]
      friction: 0.5
      damping: 0.2
    drive: {stiffness: 250, damping: 12, max_torque: 50}
  skull:
    slot: 5
    body_a: head
    body_b: neck_2
    anchor: [0, 0, 1.6]
    twist_axis: [0, 0, 1]
    hinge_axis: [0, 1, 0]
    linear_rotation_b: [0, 0, 0, 1]
    angular:
      swing: cone
      swing_limit: {y: [-22deg, 12deg], z: [-8deg, 8deg]}
      twist: limited
      twist_limit: [-38deg, 38deg]
      friction: 0.5
      damping: 0.2
    ragdoll_angular:
      swing: cone
      swing_limit: {y: [-25deg, 15deg], z: [-11deg, 11deg]}
      twist: limited
      twist_limit: [-42deg, 42deg]
      friction: 0.5
      damping: 0.2
    drive: {stiffness: 200, damping: 10, max_torque: 40}

  # The left arm. Mirrored joints take the lowest free slots, so the right arm gets 10 to 13.
  collar_l:  # +y shrugs, +z brings the shoulder forward
    slot: 6
    body_a: clavicle_l
    body_b: chest
    anchor: [0, 0.03, 1.45]
    twist_axis: [0, 1, 0]
    hinge_axis: [1, 0, 0]
    linear_rotation_b: [0, 0, 0, 1]
    angular:
      swing: cone
      swing_limit: {y: [-8deg, 30deg], z: [-15deg, 20deg]}
      twist: limited
      twist_limit: [-8deg, 8deg]
      friction: 1.5
      damping: 0.5
    ragdoll_angular:
      swing: cone
      swing_limit: {y: [-10deg, 35deg], z: [-20deg, 25deg]}
      twist: limited
      twist_limit: [-10deg, 10deg]
      friction: 1.5
      damping: 0.5
    drive: {stiffness: 800, damping: 40, max_torque: 150}
  shoulder_l:  # +y raises the arm forward, -z raises it outward, +twist turns it inward
    slot: 7
    body_a: upper_arm_l
    body_b: clavicle_l
    anchor: [0, 0.2, 1.45]
    twist_axis: [0, 0.2, -1]
    hinge_axis: [0, -1, -0.2]
    linear_rotation_b: [0, 0, 0, 1]
    angular:
      swing: cone
      swing_limit: {y: [-50deg, 140deg], z: [-120deg, 35deg]}
      twist: limited
      twist_limit: [-60deg, 70deg]
      friction: 0.6
      damping: 0.25
    ragdoll_angular:
      swing: cone
      swing_limit: {y: [-60deg, 150deg], z: [-130deg, 45deg]}
      twist: limited
      twist_limit: [-70deg, 80deg]
      friction: 0.6
      damping: 0.25
    drive: {stiffness: 400, damping: 30, max_torque: 100}
  elbow_l:  # positive bends it
    slot: 8
    body_a: forearm_l
    body_b: upper_arm_l
    anchor: [0, 0.258, 1.16]
    twist_axis: [0, 0.2, -1]
    hinge_axis: [0, -1, -0.2]
    linear_rotation_b: [0, 0, 0, 1]
    angular: {swing: limited_hinge, swing_limit: [-2deg, 140deg], friction: 0.3, damping: 0.1}
    ragdoll_angular: {swing: limited_hinge, swing_limit: [-5deg, 150deg], friction: 0.3, damping: 0.1}
    drive: {stiffness: 200, damping: 12, max_torque: 70}
  wrist_l:  # +y tilts toward the thumb, +z toward the palm; the twist stands in for the forearm's
    slot: 9
    body_a: hand_l
    body_b: forearm_l
    anchor: [0, 0.31, 0.9]
    twist_axis: [0, 0.2, -1]
    hinge_axis: [0, -1, -0.2]
    linear_rotation_b: [0, 0, 0, 1]
    angular:
      swing: cone
      swing_limit: {y: [-30deg, 20deg], z: [-60deg, 70deg]}
      twist: limited
      twist_limit: [-70deg, 80deg]
      friction: 0.1
      damping: 0.02
    ragdoll_angular:
      swing: cone
      swing_limit: {y: [-35deg, 25deg], z: [-70deg, 80deg]}
      twist: limited
      twist_limit: [-80deg, 90deg]
      friction: 0.1
      damping: 0.02
    drive: {stiffness: 40, damping: 1.5, max_torque: 15}

  # The left leg. The right leg gets slots 18 to 21.
  hip_l:  # +y lifts the leg forward, -z lifts it outward, +twist turns the toes inward
    slot: 14
    body_a: thigh_l
    body_b: pelvis
    anchor: [0, 0.09, 0.93]
    twist_axis: [0, 0, -1]
    hinge_axis: [0, -1, 0]
    linear_rotation_b: [0, 0, 0, 1]
    angular:
      swing: cone
      swing_limit: {y: [-18deg, 115deg], z: [-45deg, 25deg]}
      twist: limited
      twist_limit: [-45deg, 35deg]
      friction: 1.5
      damping: 0.8
    ragdoll_angular:
      swing: cone
      swing_limit: {y: [-25deg, 125deg], z: [-50deg, 30deg]}
      twist: limited
      twist_limit: [-50deg, 40deg]
      friction: 1.5
      damping: 0.8
    drive: {stiffness: 1500, damping: 120, max_torque: 350}
  knee_l:  # positive bends it
    slot: 15
    body_a: shin_l
    body_b: thigh_l
    anchor: [0, 0.09, 0.5]
    twist_axis: [0, 0, -1]
    hinge_axis: [0, 1, 0]
    linear_rotation_b: [0, 0, 0, 1]
    angular: {swing: limited_hinge, swing_limit: [-2deg, 135deg], friction: 0.8, damping: 0.4}
    ragdoll_angular: {swing: limited_hinge, swing_limit: [-3deg, 145deg], friction: 0.8, damping: 0.4}
    drive: {stiffness: 1200, damping: 70, max_torque: 300}
  ankle_l:  # +y points the toes, +z turns them outward, -twist rolls the sole inward
    slot: 16
    body_a: foot_l
    body_b: shin_l
    anchor: [0, 0.09, 0.08]
    twist_axis: [1, 0, 0]
    hinge_axis: [0, 1, 0]
    linear_rotation_b: {axis: [0, 0, 1], angle: 90deg}
    angular:
      swing: cone
      swing_limit: {y: [-20deg, 45deg], z: [-15deg, 10deg]}
      twist: limited
      twist_limit: [-30deg, 15deg]
      friction: 0.4
      damping: 0.1
    ragdoll_angular:
      swing: cone
      swing_limit: {y: [-25deg, 50deg], z: [-20deg, 15deg]}
      twist: limited
      twist_limit: [-35deg, 20deg]
      friction: 0.4
      damping: 0.1
    drive: {stiffness: 900, damping: 30, max_torque: 200}
  ball_l:  # negative lifts the toes
    slot: 17
    body_a: toe_l
    body_b: foot_l
    anchor: [0.14, 0.09, 0.03]
    twist_axis: [1, 0, 0]
    hinge_axis: [0, 1, 0]
    linear_rotation_b: {axis: [0, 0, 1], angle: 90deg}
    angular: {swing: limited_hinge, swing_limit: [-60deg, 25deg], friction: 0.1, damping: 0.02}
    ragdoll_angular: {swing: limited_hinge, swing_limit: [-70deg, 30deg], friction: 0.1, damping: 0.02}
    drive: {stiffness: 60, damping: 1.5, max_torque: 30}

# Jointed pairs, and pairs that overlap in the rest pose, never collide. These only come close, and would rub.
no_collide:
  - [pelvis, spine_2]
  - [spine_1, chest]
  - [spine_1, thigh_l]
  - [chest, neck_2]
  - [neck_1, head]
  - [neck_1, clavicle_l]
  - [neck_2, clavicle_l]
  - [clavicle_l, clavicle_r]
  - [shin_l, toe_l]

# Poses for the drives to hold. A pose gives both sides: on the right, z and twist change sign.
poses:
  t_pose:
    joints: {shoulder_l: {z: -78.69deg}, shoulder_r: {z: 78.69deg}}
  crouch:  # feet apart and knees bent, as on a board
    offset: [-0.035, 0, -0.068]
    rotation: {axis: [0, 1, 0], angle: 10deg}
    joints:
      hip_l: {y: 33deg, z: -9deg}
      hip_r: {y: 33deg, z: 9deg}
      knee_l: 41deg
      knee_r: 41deg
      ankle_l: {y: -18deg, twist: -9deg}
      ankle_r: {y: -18deg, twist: 9deg}
      shoulder_l: {y: 15deg, z: -30deg}
      shoulder_r: {y: 15deg, z: 30deg}
      elbow_l: 35deg
      elbow_r: 35deg
