# Imported from walk.bvh.
# A humanoid: 11 bones became bodies, and 0 more ride along.
# Bones: pelvis=Hips, chest=Spine, head=Head, upper_arm_l=LeftArm, forearm_l=LeftForeArm, upper_arm_r=RightArm,
#   forearm_r=RightForeArm, thigh_l=LeftUpLeg, shin_l=LeftLeg, thigh_r=RightUpLeg, shin_r=RightLeg.
# Slots left empty: lumbar, thoracic, neck_base, neck_mid, collar_l, wrist_l, collar_r, wrist_r, ankle_l, ball_l,
#   ankle_r, ball_r.
# In the file, up is +Y and forward is +Z.
# It is 175.9 units tall, which is 1.76 m in centimetres.
# It weighs 70.8 kg, going by its size. Pass --mass to set that.
# Capsules are sized from the bones.
format: rig/1

# Z is up. Lengths are in metres and masses in kilograms.
bodies:
  pelvis:
    position: [0, 0, 0.94162]
    mass: 20.58
    shapes: [{type: capsule, from: [0, -0.0695, 0.0151], to: [0, 0.0695, 0.0151], radius: 0.0993}]
  chest:
    position: [0, 0, 1.04162]
    mass: 11.8
    shapes:
      - {type: capsule, from: [0, -0.0496, 0.0925], to: [0, 0.0496, 0.0925], radius: 0.0993}
      - {type: capsule, from: [0, -0.0397, 0.2775], to: [0, 0.0397, 0.2775], radius: 0.0993}
  head:
    position: [0.01, 0, 1.57162]
    mass: 4.248
    shapes: [{type: capsule, from: [0.0149, 0, 0.0584], to: [0.0149, 0, 0.0981], radius: 0.0893}]
  upper_arm_l:
    position: [0, 0.19, 1.41162]
    mass: 1.888
    shapes: [{type: capsule, from: [0, 0, 0], to: [0, 0.0569, -0.2844], radius: 0.0437}]
  forearm_l:
    position: [0, 0.24687, 1.12725]
    mass: 1.558
    shapes: [{type: capsule, from: [0, 0, 0], to: [0, 0.0569, -0.2844], radius: 0.0357}]
  upper_arm_r:
    position: [0, -0.19, 1.41162]
    mass: 1.888
    shapes: [{type: capsule, from: [0, 0, 0], to: [0, -0.0569, -0.2844], radius: 0.0437}]
  forearm_r:
    position: [0, -0.24687, 1.12725]
    mass: 1.558
    shapes: [{type: capsule, from: [0, 0, 0], to: [0, -0.0569, -0.2844], radius: 0.0357}]
  thigh_l:
    position: [0, 0.09, 0.89162]
    mass: 9.346
    shapes: [{type: capsule, from: [0, 0, 0], to: [0, 0, -0.42], radius: 0.0745}]
  shin_l:
    position: [0, 0.09, 0.47162]
    mass: 4.295
    shapes: [{type: capsule, from: [0, 0, 0], to: [0, 0, -0.42], radius: 0.0516}]
  thigh_r:
    position: [0, -0.09, 0.89162]
    mass: 9.346
    shapes: [{type: capsule, from: [0, 0, 0], to: [0, 0, -0.42], radius: 0.0745}]
  shin_r:
    position: [0, -0.09, 0.47162]
    mass: 4.295
    shapes: [{type: capsule, from: [0, 0, 0], to: [0, 0, -0.42], radius: 0.0516}]

# body_a is the child and body_b the parent. anchor and the two axes are in rig space.
joints:
  sternal:
    slot: 2
    body_a: chest
    body_b: pelvis
    anchor: [0, 0, 1.04162]
    twist_axis: [0, 0, 1]
    hinge_axis: [0, 1, 0]
    angular: {swing: cone, swing_limit: {y: [-40deg, 82deg], z: [-44deg, 44deg]},
      twist: limited, twist_limit: [-48deg, 48deg], friction: 1.85, damping: 0.912}
    drive: {stiffness: 2770, damping: 182, max_torque: 554}
  skull:
    slot: 5
    body_a: head
    body_b: chest
    anchor: [0.01, 0, 1.57162]
    twist_axis: [0, 0, 1]
    hinge_axis: [0, 1, 0]
    angular: {swing: cone, swing_limit: {y: [-73deg, 65deg], z: [-51deg, 51deg]},
      twist: limited, twist_limit: [-86deg, 86deg], friction: 0.461, damping: 0.182}
    drive: {stiffness: 369, damping: 18.2, max_torque: 73.8}
  shoulder_l:
    slot: 7
    body_a: upper_arm_l
    body_b: chest
    anchor: [0, 0.19, 1.41162]
    twist_axis: [0, 0.19612, -0.98058]
    hinge_axis: [0, -0.98058, -0.19612]
    angular: {swing: cone, swing_limit: {y: [-70deg, 160deg], z: [-140deg, 55deg]},
      twist: limited, twist_limit: [-80deg, 90deg], friction: 0.554, damping: 0.228}
    drive: {stiffness: 738, damping: 54.7, max_torque: 185}
  elbow_l:
    slot: 8
    body_a: forearm_l
    body_b: upper_arm_l
    anchor: [0, 0.24687, 1.12725]
    twist_axis: [0, 0.19612, -0.98058]
    hinge_axis: [0, -0.98058, -0.19612]
    angular: {swing: limited_hinge, swing_limit: [-5deg, 150deg], friction: 0.277, damping: 0.0912}
    drive: {stiffness: 369, damping: 21.9, max_torque: 129}
  shoulder_r:
    slot: 11
    body_a: upper_arm_r
    body_b: chest
    anchor: [0, -0.19, 1.41162]
    twist_axis: [0, -0.19612, -0.98058]
    hinge_axis: [0, -0.98058, 0.19612]
    angular: {swing: cone, swing_limit: {y: [-70deg, 160deg], z: [-55deg, 140deg]},
      twist: limited, twist_limit: [-90deg, 80deg], friction: 0.554, damping: 0.228}
    drive: {stiffness: 738, damping: 54.7, max_torque: 185}
  elbow_r:
    slot: 12
    body_a: forearm_r
    body_b: upper_arm_r
    anchor: [0, -0.24687, 1.12725]
    twist_axis: [0, -0.19612, -0.98058]
    hinge_axis: [0, -0.98058, 0.19612]
    angular: {swing: limited_hinge, swing_limit: [-5deg, 150deg], friction: 0.277, damping: 0.0912}
    drive: {stiffness: 369, damping: 21.9, max_torque: 129}
  hip_l:
    slot: 14
    body_a: thigh_l
    body_b: pelvis
    anchor: [0, 0.09, 0.89162]
    twist_axis: [0, 0, -1]
    hinge_axis: [0, -1, 0]
    angular: {swing: cone, swing_limit: {y: [-36deg, 133deg], z: [-63deg, 43deg]},
      twist: limited, twist_limit: [-63deg, 53deg], friction: 1.38, damping: 0.73}
    drive: {stiffness: 2770, damping: 219, max_torque: 646}
  knee_l:
    slot: 15
    body_a: shin_l
    body_b: thigh_l
    anchor: [0, 0.09, 0.47162]
    twist_axis: [0, 0, -1]
    hinge_axis: [0, 1, 0]
    angular: {swing: limited_hinge, swing_limit: [-5deg, 145deg], friction: 0.738, damping: 0.365}
    drive: {stiffness: 2210, damping: 128, max_torque: 554}
  hip_r:
    slot: 18
    body_a: thigh_r
    body_b: pelvis
    anchor: [0, -0.09, 0.89162]
    twist_axis: [0, 0, -1]
    hinge_axis: [0, -1, 0]
    angular: {swing: cone, swing_limit: {y: [-36deg, 133deg], z: [-43deg, 63deg]},
      twist: limited, twist_limit: [-53deg, 63deg], friction: 1.38, damping: 0.73}
    drive: {stiffness: 2770, damping: 219, max_torque: 646}
  knee_r:
    slot: 19
    body_a: shin_r
    body_b: thigh_r
    anchor: [0, -0.09, 0.47162]
    twist_axis: [0, 0, -1]
    hinge_axis: [0, 1, 0]
    angular: {swing: limited_hinge, swing_limit: [-5deg, 145deg], friction: 0.738, damping: 0.365}
    drive: {stiffness: 2210, damping: 128, max_torque: 554}

# The skeleton that this came from. Clips and `rigsim bake` use it to match bodies with bones.
skeleton:
  file: walk.bvh
  digest: "9df3bdfc8eacdd1a"
  scale: 0.01
  rotation: [0.5, 0.5, 0.5, 0.5]
  bones:
    pelvis: {bone: Hips, rotation: [0.5, 0.5, 0.5, 0.5]}
    chest: {bone: Spine, rotation: [0.5, 0.5, 0.5, 0.5]}
    head: {bone: Head, rotation: [0.5, 0.5, 0.5, 0.5]}
    upper_arm_l: {bone: LeftArm, rotation: [0.06968, 0.70367, 0.06968, 0.70367]}
    forearm_l: {bone: LeftForeArm, rotation: [0.06968, 0.70367, 0.06968, 0.70367]}
    upper_arm_r: {bone: RightArm, rotation: [0.70367, 0.06968, 0.70367, 0.06968]}
    forearm_r: {bone: RightForeArm, rotation: [0.70367, 0.06968, 0.70367, 0.06968]}
    thigh_l: {bone: LeftUpLeg, rotation: [0.5, 0.5, 0.5, 0.5]}
    shin_l: {bone: LeftLeg, rotation: [0.5, 0.5, 0.5, 0.5]}
    thigh_r: {bone: RightUpLeg, rotation: [0.5, 0.5, 0.5, 0.5]}
    shin_r: {bone: RightLeg, rotation: [0.5, 0.5, 0.5, 0.5]}
