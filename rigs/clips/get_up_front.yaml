# Getting up from lying face down, for any rig with the humanoid's joint names. The get_up reflex scales it to the rig.
format: clip/1
loop: false
keys:
  - time: 0  # face down
    offset: [0, 0, -0.85]
    rotation: {euler: [0, 90deg, 0]}
    joints: {lumbar: 0, thoracic: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: -20deg, z: -35deg}, elbow_l: 10deg, wrist_l: 0,
             shoulder_r: {y: -20deg, z: 35deg}, elbow_r: 10deg, wrist_r: 0,
             hip_l: 0, knee_l: 0, ankle_l: 30deg,
             hip_r: 0, knee_r: 0, ankle_r: 30deg, ball_r: 0}
  - time: 0.25  # the arms sweep out
    offset: [0, 0, -0.85]
    rotation: {euler: [0, 90deg, 0]}
    joints: {lumbar: 0, thoracic: 0, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: {y: -22deg, z: -85deg, twist: -40deg}, elbow_l: 50deg, wrist_l: 0,
             shoulder_r: {y: -22deg, z: 85deg, twist: 40deg}, elbow_r: 50deg, wrist_r: 0,
             hip_l: 0, knee_l: 0, ankle_l: 30deg,
             hip_r: 0, knee_r: 0, ankle_r: 30deg, ball_r: 0}
  - time: 0.45  # hands beside the shoulders
    offset: [0, 0, -0.85]
    rotation: {euler: [0, 88deg, 0]}
    joints: {lumbar: -6deg, thoracic: 0, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: {y: 18deg, z: -70deg, twist: -35deg}, elbow_l: 120deg, wrist_l: {z: -50deg},
             shoulder_r: {y: 18deg, z: 70deg, twist: 35deg}, elbow_r: 120deg, wrist_r: {z: 50deg},
             hip_l: 0, knee_l: 0, ankle_l: 30deg,
             hip_r: 0, knee_r: 0, ankle_r: 30deg, ball_r: 0}
  - time: 0.8  # pushing up
    offset: [0, 0, -0.72]
    rotation: {euler: [0, 68deg, 0]}
    joints: {lumbar: 0, thoracic: 0, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: {y: 72deg, z: -22deg}, elbow_l: 45deg, wrist_l: {z: -50deg},
             shoulder_r: {y: 72deg, z: 22deg}, elbow_r: 45deg, wrist_r: {z: 50deg},
             hip_l: 15deg, knee_l: 35deg, ankle_l: 35deg,
             hip_r: 15deg, knee_r: 35deg, ankle_r: 35deg, ball_r: 0}
  - time: 1.2  # on all fours
    offset: [0, 0, -0.47]
    rotation: {euler: [0, 78deg, 0]}
    joints: {lumbar: 8deg, thoracic: 0, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: 92deg, elbow_l: 10deg, wrist_l: {z: -50deg},
             shoulder_r: 92deg, elbow_r: 10deg, wrist_r: {z: 50deg},
             hip_l: {y: 88deg, z: -6deg}, knee_l: 98deg, ankle_l: 35deg,
             hip_r: {y: 88deg, z: 6deg}, knee_r: 98deg, ankle_r: 35deg, ball_r: 0}
  - time: 1.55  # sitting back towards the heels
    offset: [0, 0, -0.55]
    rotation: {euler: [0, 52deg, 0]}
    joints: {lumbar: 6deg, thoracic: 4deg, neck_base: -8deg, neck_mid: -6deg, skull: 0,
             shoulder_l: {y: 72deg, z: -10deg}, elbow_l: 10deg, wrist_l: {z: -50deg},
             shoulder_r: {y: 72deg, z: 10deg}, elbow_r: 10deg, wrist_r: {z: 50deg},
             hip_l: {y: 95deg, z: -6deg}, knee_l: 133deg, ankle_l: 38deg,
             hip_r: {y: 95deg, z: 6deg}, knee_r: 133deg, ankle_r: 38deg, ball_r: 0}
  - time: 1.9  # kneeling up
    offset: [0, 0, -0.47]
    rotation: {euler: [0, 4deg, 0]}
    joints: {lumbar: 2deg, thoracic: 2deg, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: 15deg, z: -20deg}, elbow_l: 30deg, wrist_l: 0,
             shoulder_r: {y: 15deg, z: 20deg}, elbow_r: 30deg, wrist_r: 0,
             hip_l: {y: 32deg, z: -10deg}, knee_l: 124deg, ankle_l: 10deg,
             hip_r: {y: 28deg, z: -3deg}, knee_r: 116deg, ankle_r: 30deg, ball_r: 0}
  - time: 2.1  # the left leg swings
    offset: [0, 0, -0.42]
    rotation: {euler: [0, 0, 0]}
    joints: {lumbar: {y: 2deg, z: -6deg}, thoracic: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: 10deg, z: -30deg}, elbow_l: 35deg, wrist_l: 0,
             shoulder_r: {y: 10deg, z: 30deg}, elbow_r: 35deg, wrist_r: 0,
             hip_l: {y: 85deg, z: -32deg}, knee_l: 134deg, ankle_l: -19deg,
             hip_r: {y: 8deg, z: 3deg}, knee_r: 104deg, ankle_r: 15deg, ball_r: -20deg}
  - time: 2.3  # half kneeling
    offset: [0, 0, -0.43]
    rotation: {euler: [0, 6deg, 0]}
    joints: {lumbar: 6deg, thoracic: 4deg, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: 20deg, z: -20deg}, elbow_l: 45deg, wrist_l: 0,
             shoulder_r: {y: 20deg, z: 20deg}, elbow_r: 45deg, wrist_r: 0,
             hip_l: {y: 102deg, z: -14deg}, knee_l: 98deg, ankle_l: -10deg,
             hip_r: 8deg, knee_r: 112deg, ankle_r: -19deg, ball_r: -55deg}
  - time: 2.6  # leaning over the left foot
    offset: [0, 0, -0.4]
    rotation: {euler: [0, 26deg, 0]}
    joints: {lumbar: 14deg, thoracic: 10deg, neck_base: -8deg, neck_mid: -6deg, skull: 0,
             shoulder_l: {y: 40deg, z: -10deg}, elbow_l: 50deg, wrist_l: 0,
             shoulder_r: {y: 40deg, z: 10deg}, elbow_r: 50deg, wrist_r: 0,
             hip_l: {y: 112deg, z: -8deg}, knee_l: 100deg, ankle_l: -19deg,
             hip_r: {y: 22deg, z: 4deg}, knee_r: 80deg, ankle_r: -19deg, ball_r: -55deg}
  - time: 3  # rising on it
    offset: [0, 0, -0.17]
    rotation: {euler: [0, 30deg, 0]}
    joints: {lumbar: 10deg, thoracic: 6deg, neck_base: -6deg, neck_mid: 0, skull: 0,
             shoulder_l: {y: 20deg, z: -10deg}, elbow_l: 35deg, wrist_l: 0,
             shoulder_r: {y: 20deg, z: 10deg}, elbow_r: 35deg, wrist_r: 0,
             hip_l: {y: 72deg, z: -3deg}, knee_l: 60deg, ankle_l: -18deg,
             hip_r: {y: 24deg, z: 6deg}, knee_r: 52deg, ankle_r: -10deg, ball_r: -35deg}
  - time: 3.3  # the right foot follows
    offset: [0, 0, -0.05]
    rotation: {euler: [0, 12deg, 0]}
    joints: {lumbar: 4deg, thoracic: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: 10deg, z: -8deg}, elbow_l: 25deg, wrist_l: 0,
             shoulder_r: {y: 10deg, z: 8deg}, elbow_r: 25deg, wrist_r: 0,
             hip_l: {y: 30deg, z: -3deg}, knee_l: 28deg, ankle_l: -10deg,
             hip_r: {y: 24deg, z: 7deg}, knee_r: 42deg, ankle_r: -16deg, ball_r: 0}
  - time: 3.55  # standing
    offset: [0, 0, -0.02]
    rotation: {euler: [0, 4deg, 0]}
    joints: {lumbar: 1deg, thoracic: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: 4deg, elbow_l: 12deg, wrist_l: 0,
             shoulder_r: 4deg, elbow_r: 12deg, wrist_r: 0,
             hip_l: {y: 14deg, z: -4deg}, knee_l: 17deg, ankle_l: -7deg,
             hip_r: {y: 9deg, z: 4deg}, knee_r: 16deg, ankle_r: -11deg, ball_r: 0}
