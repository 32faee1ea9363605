# Getting up from lying face down, for any rig with the humanoid's joint names. The get_up reflex scales it to the rig.
format: clip/1
loop: false
keys:
  - time: 0  # face down
    offset: [0, 0, -0.85]
    rotation: {euler: [0, 90deg, 0], order: xyz}
    joints: {lumbar: 0, thoracic: 0, sternal: 0, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: {y: -5deg, z: -30deg}, elbow_l: 135deg, wrist_l: {z: -50deg},
             shoulder_r: {y: -5deg, z: 30deg}, elbow_r: 135deg, wrist_r: {z: 50deg},
             hip_l: 0, knee_l: 0, ankle_l: -15deg, ball_l: -40deg,
             hip_r: 0, knee_r: 0, ankle_r: -15deg, ball_r: -40deg}
  - time: 0.35  # hands under the shoulders
    offset: [0, 0, -0.85]
    rotation: {euler: [0, 90deg, 0], order: xyz}
    joints: {lumbar: 0, thoracic: 0, sternal: 0, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: {y: -5deg, z: -30deg}, elbow_l: 135deg, wrist_l: {z: -50deg},
             shoulder_r: {y: -5deg, z: 30deg}, elbow_r: 135deg, wrist_r: {z: 50deg},
             hip_l: 0, knee_l: 0, ankle_l: -15deg, ball_l: -40deg,
             hip_r: 0, knee_r: 0, ankle_r: -15deg, ball_r: -40deg}
  - time: 0.8  # pushing up
    offset: [0, 0, -0.72]
    rotation: {euler: [0, 70deg, 0], order: xyz}
    joints: {lumbar: 0, thoracic: 0, sternal: 0, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: {y: 55deg, z: -10deg}, elbow_l: 50deg, wrist_l: {z: -50deg},
             shoulder_r: {y: 55deg, z: 10deg}, elbow_r: 50deg, wrist_r: {z: 50deg},
             hip_l: 20deg, knee_l: 45deg, ankle_l: -15deg, ball_l: -40deg,
             hip_r: 20deg, knee_r: 45deg, ankle_r: -15deg, ball_r: -40deg}
  - time: 1.25  # on all fours
    offset: [0, 0, -0.47]
    rotation: {euler: [0, 75deg, 0], order: xyz}
    joints: {lumbar: 8deg, thoracic: 0, sternal: 0, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: 85deg, elbow_l: 10deg, wrist_l: {z: -50deg},
             shoulder_r: 85deg, elbow_r: 10deg, wrist_r: {z: 50deg},
             hip_l: 90deg, knee_l: 100deg, ankle_l: -19deg, ball_l: -50deg,
             hip_r: 90deg, knee_r: 100deg, ankle_r: -19deg, ball_r: -50deg}
  - time: 1.75  # rocking back onto the feet
    offset: [0, 0, -0.47]
    rotation: {euler: [0, 50deg, 0], order: xyz}
    joints: {lumbar: 22deg, thoracic: 16deg, sternal: 10deg, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: 95deg, elbow_l: 5deg, wrist_l: 0,
             shoulder_r: 95deg, elbow_r: 5deg, wrist_r: 0,
             hip_l: {y: 112deg, z: -8deg}, knee_l: 125deg, ankle_l: -19deg, ball_l: -40deg,
             hip_r: {y: 112deg, z: 8deg}, knee_r: 125deg, ankle_r: -19deg, ball_r: -40deg}
  - time: 2.2  # half way up
    offset: [0, 0, -0.35]
    rotation: {euler: [0, 37deg, 0], order: xyz}
    joints: {lumbar: 22deg, thoracic: 16deg, sternal: 10deg, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: 70deg, elbow_l: 20deg, wrist_l: 0,
             shoulder_r: 70deg, elbow_r: 20deg, wrist_r: 0,
             hip_l: {y: 108deg, z: -8deg}, knee_l: 95deg, ankle_l: -19deg, ball_l: 0,
             hip_r: {y: 108deg, z: 8deg}, knee_r: 95deg, ankle_r: -19deg, ball_r: 0}
  - time: 2.6  # nearly up
    offset: [0, 0, -0.14]
    rotation: {euler: [0, 28deg, 0], order: xyz}
    joints: {lumbar: 10deg, thoracic: 6deg, sternal: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: 30deg, elbow_l: 30deg, wrist_l: 0,
             shoulder_r: 30deg, elbow_r: 30deg, wrist_r: 0,
             hip_l: {y: 68deg, z: -3deg}, knee_l: 58deg, ankle_l: -18deg, ball_l: 0,
             hip_r: {y: 68deg, z: 3deg}, knee_r: 58deg, ankle_r: -18deg, ball_r: 0}
  - time: 3.05  # standing
    offset: [0, 0, -0.005]
    rotation: {euler: [0, 0, 0], order: xyz}
    joints: {lumbar: 0, thoracic: 0, sternal: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: 0, elbow_l: 10deg, wrist_l: 0,
             shoulder_r: 0, elbow_r: 10deg, wrist_r: 0,
             hip_l: 6deg, knee_l: 12deg, ankle_l: -6deg, ball_l: 0,
             hip_r: 6deg, knee_r: 12deg, ankle_r: -6deg, ball_r: 0}
