# Getting up from lying face down, for any rig with the humanoid's joint names. The get_up reflex scales it to the rig.
format: clip/1
loop: false
keys:
  - time: 0  # face down
    offset: [0, 0, -0.85]
    rotation: {euler: [0, 90deg, 0]}
    joints: {lumbar: 0, thoracic: 0, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: {y: 15deg, z: -45deg}, elbow_l: 135deg, wrist_l: {z: -50deg},
             shoulder_r: {y: 15deg, z: 45deg}, elbow_r: 135deg, wrist_r: {z: 50deg},
             hip_l: 0, knee_l: 0, ankle_l: -15deg, ball_l: -40deg,
             hip_r: 0, knee_r: 0, ankle_r: -15deg, ball_r: -40deg}
  - time: 0.25  # hands under the shoulders
    offset: [0, 0, -0.85]
    rotation: {euler: [0, 90deg, 0]}
    joints: {lumbar: 0, thoracic: 0, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: {y: 15deg, z: -45deg}, elbow_l: 135deg, wrist_l: {z: -50deg},
             shoulder_r: {y: 15deg, z: 45deg}, elbow_r: 135deg, wrist_r: {z: 50deg},
             hip_l: 0, knee_l: 0, ankle_l: -15deg, ball_l: -40deg,
             hip_r: 0, knee_r: 0, ankle_r: -15deg, ball_r: -40deg}
  - time: 0.65  # pushing up
    offset: [0, 0, -0.72]
    rotation: {euler: [0, 70deg, 0]}
    joints: {lumbar: 0, thoracic: 0, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: {y: 70deg, z: -15deg}, elbow_l: 45deg, wrist_l: {z: -50deg},
             shoulder_r: {y: 70deg, z: 15deg}, elbow_r: 45deg, wrist_r: {z: 50deg},
             hip_l: 20deg, knee_l: 45deg, ankle_l: -15deg, ball_l: -40deg,
             hip_r: 20deg, knee_r: 45deg, ankle_r: -15deg, ball_r: -40deg}
  - time: 1.1  # on all fours
    offset: [0, 0, -0.47]
    rotation: {euler: [0, 78deg, 0]}
    joints: {lumbar: 8deg, thoracic: 0, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: 92deg, elbow_l: 10deg, wrist_l: {z: -50deg},
             shoulder_r: 92deg, elbow_r: 10deg, wrist_r: {z: 50deg},
             hip_l: {y: 88deg, z: -6deg}, knee_l: 100deg, ankle_l: -19deg, ball_l: -50deg,
             hip_r: {y: 88deg, z: 6deg}, knee_r: 100deg, ankle_r: -19deg, ball_r: -50deg}
  - time: 1.55  # the left foot comes forward
    offset: [0, 0, -0.45]
    rotation: {euler: [0, 68deg, 0]}
    joints: {lumbar: 14deg, thoracic: 8deg, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: 92deg, elbow_l: 8deg, wrist_l: {z: -50deg},
             shoulder_r: 92deg, elbow_r: 8deg, wrist_r: {z: 50deg},
             hip_l: {y: 114deg, z: -14deg}, knee_l: 125deg, ankle_l: -5deg, ball_l: -10deg,
             hip_r: {y: 65deg, z: 6deg}, knee_r: 90deg, ankle_r: -19deg, ball_r: -55deg}
  - time: 1.9  # the knee leaves the floor
    offset: [0, 0, -0.37]
    rotation: {euler: [0, 48deg, 0]}
    joints: {lumbar: 14deg, thoracic: 8deg, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: 70deg, elbow_l: 20deg, wrist_l: 0,
             shoulder_r: 70deg, elbow_r: 20deg, wrist_r: 0,
             hip_l: {y: 114deg, z: -10deg}, knee_l: 95deg, ankle_l: -19deg, ball_l: 0,
             hip_r: {y: 62deg, z: 6deg}, knee_r: 82deg, ankle_r: -19deg, ball_r: -50deg}
  - time: 2.3  # rising
    offset: [0, 0, -0.15]
    rotation: {euler: [0, 28deg, 0]}
    joints: {lumbar: 10deg, thoracic: 6deg, neck_base: -6deg, neck_mid: 0, skull: 0,
             shoulder_l: 25deg, elbow_l: 35deg, wrist_l: 0,
             shoulder_r: 25deg, elbow_r: 35deg, wrist_r: 0,
             hip_l: {y: 72deg, z: -4deg}, knee_l: 58deg, ankle_l: -14deg, ball_l: 0,
             hip_r: {y: 42deg, z: 6deg}, knee_r: 46deg, ankle_r: -19deg, ball_r: -14deg}
  - time: 2.6  # nearly up
    offset: [0, 0, -0.05]
    rotation: {euler: [0, 10deg, 0]}
    joints: {lumbar: 4deg, thoracic: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: 10deg, elbow_l: 25deg, wrist_l: 0,
             shoulder_r: 10deg, elbow_r: 25deg, wrist_r: 0,
             hip_l: {y: 32deg, z: -5deg}, knee_l: 28deg, ankle_l: -6deg, ball_l: 0,
             hip_r: {y: 14deg, z: 5deg}, knee_r: 22deg, ankle_r: -18deg, ball_r: 0}
  - time: 2.85  # standing
    offset: [0, 0, -0.02]
    rotation: {euler: [0, 4deg, 0]}
    joints: {lumbar: 1deg, thoracic: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: 4deg, elbow_l: 12deg, wrist_l: 0,
             shoulder_r: 4deg, elbow_r: 12deg, wrist_r: 0,
             hip_l: {y: 19deg, z: -5deg}, knee_l: 18deg, ankle_l: -3deg, ball_l: 0,
             hip_r: {y: 3deg, z: 5deg}, knee_r: 14deg, ankle_r: -15deg, ball_r: 0}
