# Getting up from lying face up, for any rig with the humanoid's joint names. The get_up reflex scales it to the rig.
format: clip/1
loop: false
keys:
  - time: 0  # face up
    offset: [0, 0, -0.86]
    rotation: {euler: [0, -90deg, 0]}
    joints: {lumbar: 0, thoracic: 0, sternal: 0, neck_base: 10deg, neck_mid: 8deg, skull: 0,
             shoulder_l: {y: 5deg, z: -25deg}, elbow_l: 50deg, wrist_l: 0,
             shoulder_r: {y: 5deg, z: 25deg}, elbow_r: 50deg, wrist_r: 0,
             hip_l: 25deg, knee_l: 50deg, ankle_l: 0,
             hip_r: 25deg, knee_r: 50deg, ankle_r: 0, ball_r: 0}
  - time: 0.3  # the right arm and knee lead
    offset: [0, 0, -0.85]
    rotation: {euler: [-85deg, -65deg, 86deg]}
    joints: {lumbar: {y: 8deg, twist: 5deg}, thoracic: {y: 8deg, twist: 10deg}, sternal: {y: 5deg, twist: 12deg},
             neck_base: 16deg, neck_mid: 12deg, skull: 0,
             shoulder_l: {z: -45deg}, elbow_l: 70deg, wrist_l: 0,
             shoulder_r: {y: 70deg, z: -15deg}, elbow_r: 50deg, wrist_r: 0,
             hip_l: {y: 40deg, z: -15deg}, knee_l: 70deg, ankle_l: 0,
             hip_r: {y: 65deg, z: -15deg}, knee_r: 85deg, ankle_r: 0, ball_r: 0}
  - time: 0.7  # on the left elbow
    offset: [0, 0, -0.81]
    rotation: {euler: [-75deg, -5deg, 89deg]}
    joints: {lumbar: {y: 8deg, z: -10deg, twist: 5deg}, thoracic: {y: 6deg, z: -10deg, twist: 12deg}, sternal: {y: 4deg, z: -8deg, twist: 15deg},
             neck_base: {z: -10deg}, neck_mid: 0, skull: 0,
             shoulder_l: {y: 45deg, z: -55deg}, elbow_l: 85deg, wrist_l: {z: -50deg},
             shoulder_r: {y: 70deg, z: -5deg}, elbow_r: 55deg, wrist_r: {z: 50deg},
             hip_l: 80deg, knee_l: 105deg, ankle_l: 0,
             hip_r: 80deg, knee_r: 105deg, ankle_r: 0, ball_r: 0}
  - time: 1.1  # pushing up on both hands
    offset: [0, 0, -0.65]
    rotation: {euler: [-65deg, 42deg, 107deg]}
    joints: {lumbar: {y: 8deg, z: -8deg, twist: 5deg}, thoracic: {y: 4deg, z: -8deg, twist: 10deg}, sternal: {z: -5deg, twist: 12deg},
             neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: {y: 65deg, z: -25deg}, elbow_l: 35deg, wrist_l: {z: -50deg},
             shoulder_r: 75deg, elbow_r: 20deg, wrist_r: {z: 50deg},
             hip_l: 95deg, knee_l: 112deg, ankle_l: 25deg,
             hip_r: 95deg, knee_r: 112deg, ankle_r: 25deg, ball_r: 0}
  - time: 1.45  # on all fours
    offset: [0, 0, -0.47]
    rotation: {euler: [0, 78deg, 180deg]}
    joints: {lumbar: 8deg, thoracic: 0, sternal: 0, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: 92deg, elbow_l: 10deg, wrist_l: {z: -50deg},
             shoulder_r: 92deg, elbow_r: 10deg, wrist_r: {z: 50deg},
             hip_l: {y: 88deg, z: -6deg}, knee_l: 98deg, ankle_l: 35deg,
             hip_r: {y: 88deg, z: 6deg}, knee_r: 98deg, ankle_r: 35deg, ball_r: 0}
  - time: 1.8  # sitting back towards the heels
    offset: [0, 0, -0.55]
    rotation: {euler: [0, 52deg, 180deg]}
    joints: {lumbar: 6deg, thoracic: 4deg, sternal: 0, neck_base: -8deg, neck_mid: -6deg, skull: 0,
             shoulder_l: {y: 72deg, z: -10deg}, elbow_l: 10deg, wrist_l: {z: -50deg},
             shoulder_r: {y: 72deg, z: 10deg}, elbow_r: 10deg, wrist_r: {z: 50deg},
             hip_l: {y: 95deg, z: -6deg}, knee_l: 133deg, ankle_l: 38deg,
             hip_r: {y: 95deg, z: 6deg}, knee_r: 133deg, ankle_r: 38deg, ball_r: 0}
  - time: 2.15  # kneeling up
    offset: [0, 0, -0.47]
    rotation: {euler: [0, 4deg, 180deg]}
    joints: {lumbar: 2deg, thoracic: 2deg, sternal: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: 15deg, z: -20deg}, elbow_l: 30deg, wrist_l: 0,
             shoulder_r: {y: 15deg, z: 20deg}, elbow_r: 30deg, wrist_r: 0,
             hip_l: {y: 32deg, z: -10deg}, knee_l: 124deg, ankle_l: 10deg,
             hip_r: {y: 28deg, z: -3deg}, knee_r: 116deg, ankle_r: 30deg, ball_r: 0}
  - time: 2.35  # the left leg swings
    offset: [0, 0, -0.42]
    rotation: {euler: [0, 0, 180deg]}
    joints: {lumbar: {y: 2deg, z: -6deg}, thoracic: 0, sternal: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: 10deg, z: -30deg}, elbow_l: 35deg, wrist_l: 0,
             shoulder_r: {y: 10deg, z: 30deg}, elbow_r: 35deg, wrist_r: 0,
             hip_l: {y: 85deg, z: -32deg}, knee_l: 134deg, ankle_l: -19deg,
             hip_r: {y: 8deg, z: 3deg}, knee_r: 104deg, ankle_r: 15deg, ball_r: -20deg}
  - time: 2.55  # half kneeling
    offset: [0, 0, -0.43]
    rotation: {euler: [0, 6deg, 180deg]}
    joints: {lumbar: 6deg, thoracic: 4deg, sternal: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: 20deg, z: -20deg}, elbow_l: 45deg, wrist_l: 0,
             shoulder_r: {y: 20deg, z: 20deg}, elbow_r: 45deg, wrist_r: 0,
             hip_l: {y: 102deg, z: -14deg}, knee_l: 98deg, ankle_l: -10deg,
             hip_r: 8deg, knee_r: 112deg, ankle_r: -19deg, ball_r: -55deg}
  - time: 2.85  # leaning over the left foot
    offset: [0, 0, -0.4]
    rotation: {euler: [0, 26deg, 180deg]}
    joints: {lumbar: 14deg, thoracic: 10deg, sternal: 0, neck_base: -8deg, neck_mid: -6deg, skull: 0,
             shoulder_l: {y: 40deg, z: -10deg}, elbow_l: 50deg, wrist_l: 0,
             shoulder_r: {y: 40deg, z: 10deg}, elbow_r: 50deg, wrist_r: 0,
             hip_l: {y: 112deg, z: -8deg}, knee_l: 100deg, ankle_l: -19deg,
             hip_r: {y: 22deg, z: 4deg}, knee_r: 80deg, ankle_r: -19deg, ball_r: -55deg}
  - time: 3.25  # rising on it
    offset: [0, 0, -0.17]
    rotation: {euler: [0, 30deg, 180deg]}
    joints: {lumbar: 10deg, thoracic: 6deg, sternal: 0, neck_base: -6deg, neck_mid: 0, skull: 0,
             shoulder_l: {y: 20deg, z: -10deg}, elbow_l: 35deg, wrist_l: 0,
             shoulder_r: {y: 20deg, z: 10deg}, elbow_r: 35deg, wrist_r: 0,
             hip_l: {y: 72deg, z: -3deg}, knee_l: 60deg, ankle_l: -18deg,
             hip_r: {y: 24deg, z: 6deg}, knee_r: 52deg, ankle_r: -10deg, ball_r: -35deg}
  - time: 3.55  # the right foot follows
    offset: [0, 0, -0.05]
    rotation: {euler: [0, 12deg, 180deg]}
    joints: {lumbar: 4deg, thoracic: 0, sternal: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: 10deg, z: -8deg}, elbow_l: 25deg, wrist_l: 0,
             shoulder_r: {y: 10deg, z: 8deg}, elbow_r: 25deg, wrist_r: 0,
             hip_l: {y: 30deg, z: -3deg}, knee_l: 28deg, ankle_l: -10deg,
             hip_r: {y: 24deg, z: 7deg}, knee_r: 42deg, ankle_r: -16deg, ball_r: 0}
  - time: 3.8  # standing
    offset: [0, 0, -0.02]
    rotation: {euler: [0, 4deg, 180deg]}
    joints: {lumbar: 1deg, thoracic: 0, sternal: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: 4deg, elbow_l: 12deg, wrist_l: 0,
             shoulder_r: 4deg, elbow_r: 12deg, wrist_r: 0,
             hip_l: {y: 14deg, z: -4deg}, knee_l: 17deg, ankle_l: -7deg,
             hip_r: {y: 9deg, z: 4deg}, knee_r: 16deg, ankle_r: -11deg, ball_r: 0}
