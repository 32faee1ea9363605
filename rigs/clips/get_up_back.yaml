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
             hip_l: 25deg, knee_l: 50deg, ankle_l: 0, ball_l: 0,
             hip_r: 25deg, knee_r: 50deg, ankle_r: 0, ball_r: 0}
  - time: 0.3  # the right arm and knee lead
    offset: [0, 0, -0.85]
    rotation: {euler: [-85deg, -65deg, 86deg]}
    joints: {lumbar: {y: 8deg, twist: 5deg}, thoracic: {y: 8deg, twist: 10deg}, sternal: {y: 5deg, twist: 12deg},
             neck_base: 16deg, neck_mid: 12deg, skull: 0,
             shoulder_l: {z: -45deg}, elbow_l: 70deg, wrist_l: 0,
             shoulder_r: {y: 70deg, z: -15deg}, elbow_r: 50deg, wrist_r: 0,
             hip_l: {y: 40deg, z: -15deg}, knee_l: 70deg, ankle_l: 0, ball_l: 0,
             hip_r: {y: 65deg, z: -15deg}, knee_r: 85deg, ankle_r: 0, ball_r: 0}
  - time: 0.7  # on the left elbow
    offset: [0, 0, -0.81]
    rotation: {euler: [-75deg, -5deg, 89deg]}
    joints: {lumbar: {y: 8deg, z: -10deg, twist: 5deg}, thoracic: {y: 6deg, z: -10deg, twist: 12deg}, sternal: {y: 4deg, z: -8deg, twist: 15deg},
             neck_base: {z: -10deg}, neck_mid: 0, skull: 0,
             shoulder_l: {y: 45deg, z: -55deg}, elbow_l: 85deg, wrist_l: {z: -50deg},
             shoulder_r: {y: 70deg, z: -5deg}, elbow_r: 55deg, wrist_r: {z: 50deg},
             hip_l: 80deg, knee_l: 105deg, ankle_l: 0, ball_l: 0,
             hip_r: 80deg, knee_r: 105deg, ankle_r: 0, ball_r: 0}
  - time: 1.1  # pushing up on both hands
    offset: [0, 0, -0.65]
    rotation: {euler: [-65deg, 42deg, 107deg]}
    joints: {lumbar: {y: 8deg, z: -8deg, twist: 5deg}, thoracic: {y: 4deg, z: -8deg, twist: 10deg}, sternal: {z: -5deg, twist: 12deg},
             neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: {y: 65deg, z: -25deg}, elbow_l: 35deg, wrist_l: {z: -50deg},
             shoulder_r: 75deg, elbow_r: 20deg, wrist_r: {z: 50deg},
             hip_l: 95deg, knee_l: 112deg, ankle_l: -10deg, ball_l: -30deg,
             hip_r: 95deg, knee_r: 112deg, ankle_r: -10deg, ball_r: -30deg}
  - time: 1.45  # on all fours
    offset: [0, 0, -0.47]
    rotation: {euler: [0, 78deg, 180deg]}
    joints: {lumbar: 8deg, thoracic: 0, sternal: 0, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: 92deg, elbow_l: 10deg, wrist_l: {z: -50deg},
             shoulder_r: 92deg, elbow_r: 10deg, wrist_r: {z: 50deg},
             hip_l: {y: 88deg, z: -6deg}, knee_l: 100deg, ankle_l: -19deg, ball_l: -50deg,
             hip_r: {y: 88deg, z: 6deg}, knee_r: 100deg, ankle_r: -19deg, ball_r: -50deg}
  - time: 1.9  # the left foot comes forward
    offset: [0, 0, -0.45]
    rotation: {euler: [0, 68deg, 180deg]}
    joints: {lumbar: 14deg, thoracic: 8deg, sternal: 0, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: 92deg, elbow_l: 8deg, wrist_l: {z: -50deg},
             shoulder_r: 92deg, elbow_r: 8deg, wrist_r: {z: 50deg},
             hip_l: {y: 114deg, z: -14deg}, knee_l: 125deg, ankle_l: -5deg, ball_l: -10deg,
             hip_r: {y: 65deg, z: 6deg}, knee_r: 90deg, ankle_r: -19deg, ball_r: -55deg}
  - time: 2.25  # the knee leaves the floor
    offset: [0, 0, -0.37]
    rotation: {euler: [0, 48deg, 180deg]}
    joints: {lumbar: 14deg, thoracic: 8deg, sternal: 0, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: 70deg, elbow_l: 20deg, wrist_l: 0,
             shoulder_r: 70deg, elbow_r: 20deg, wrist_r: 0,
             hip_l: {y: 114deg, z: -10deg}, knee_l: 95deg, ankle_l: -19deg, ball_l: 0,
             hip_r: {y: 62deg, z: 6deg}, knee_r: 82deg, ankle_r: -19deg, ball_r: -50deg}
  - time: 2.65  # rising
    offset: [0, 0, -0.15]
    rotation: {euler: [0, 28deg, 180deg]}
    joints: {lumbar: 10deg, thoracic: 6deg, sternal: 0, neck_base: -6deg, neck_mid: 0, skull: 0,
             shoulder_l: 25deg, elbow_l: 35deg, wrist_l: 0,
             shoulder_r: 25deg, elbow_r: 35deg, wrist_r: 0,
             hip_l: {y: 72deg, z: -4deg}, knee_l: 58deg, ankle_l: -14deg, ball_l: 0,
             hip_r: {y: 42deg, z: 6deg}, knee_r: 46deg, ankle_r: -19deg, ball_r: -14deg}
  - time: 2.95  # nearly up
    offset: [0, 0, -0.05]
    rotation: {euler: [0, 10deg, 180deg]}
    joints: {lumbar: 4deg, thoracic: 0, sternal: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: 10deg, elbow_l: 25deg, wrist_l: 0,
             shoulder_r: 10deg, elbow_r: 25deg, wrist_r: 0,
             hip_l: {y: 32deg, z: -5deg}, knee_l: 28deg, ankle_l: -6deg, ball_l: 0,
             hip_r: {y: 14deg, z: 5deg}, knee_r: 22deg, ankle_r: -18deg, ball_r: 0}
  - time: 3.2  # standing
    offset: [0, 0, -0.02]
    rotation: {euler: [0, 4deg, 180deg]}
    joints: {lumbar: 1deg, thoracic: 0, sternal: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: 4deg, elbow_l: 12deg, wrist_l: 0,
             shoulder_r: 4deg, elbow_r: 12deg, wrist_r: 0,
             hip_l: {y: 19deg, z: -5deg}, knee_l: 18deg, ankle_l: -3deg, ball_l: 0,
             hip_r: {y: 3deg, z: 5deg}, knee_r: 14deg, ankle_r: -15deg, ball_r: 0}
