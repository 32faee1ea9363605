# Getting up from lying face down, for any rig with the humanoid's joint names.
# The get_up reflex scales it to the rig, and mirrors it when that suits the way that the body lies.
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
  - time: 0.35  # hands under the shoulders
    offset: [0, 0, -0.88]
    rotation: {euler: [0, 92deg, 0]}
    joints: {lumbar: 0, thoracic: 0, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: {y: 3deg, z: -36deg}, elbow_l: 122deg, wrist_l: {z: -50deg},
             shoulder_r: {y: 3deg, z: 36deg}, elbow_r: 122deg, wrist_r: {z: 50deg},
             hip_l: 0, knee_l: 0, ankle_l: -17deg, ball_l: -40deg,
             hip_r: 0, knee_r: 0, ankle_r: -17deg, ball_r: -40deg}
  - time: 0.83  # pushing up
    offset: [0, 0, -0.72]
    rotation: {euler: [0, 76deg, 0]}
    joints: {lumbar: 0, thoracic: 0, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: {y: 64deg, z: -36deg}, elbow_l: 31deg, wrist_l: {z: -50deg},
             shoulder_r: {y: 64deg, z: 36deg}, elbow_r: 31deg, wrist_r: {z: 50deg},
             hip_l: {y: 20deg, z: -5deg}, knee_l: 53deg, ankle_l: -19deg, ball_l: -40deg,
             hip_r: {y: 20deg, z: 5deg}, knee_r: 53deg, ankle_r: -19deg, ball_r: -40deg}
  - time: 1.28  # on all fours
    offset: [0, 0, -0.5]
    rotation: {euler: [0, 71deg, 0]}
    joints: {lumbar: 14deg, thoracic: 0, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: {y: 78deg, z: -15deg}, elbow_l: 16deg, wrist_l: {z: -50deg},
             shoulder_r: {y: 78deg, z: 15deg}, elbow_r: 16deg, wrist_r: {z: 50deg},
             hip_l: {y: 84deg, z: -1deg}, knee_l: 108deg, ankle_l: -19deg, ball_l: -50deg,
             hip_r: {y: 84deg, z: 1deg}, knee_r: 108deg, ankle_r: -19deg, ball_r: -50deg}
  - time: 1.55  # the left foot comes forward
    offset: [0, 0, -0.48]
    rotation: {euler: [0, 58deg, 0]}
    joints: {lumbar: 25deg, thoracic: 8deg, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: {y: 88deg, z: 18deg}, elbow_l: 3deg, wrist_l: {z: -50deg},
             shoulder_r: {y: 94deg, z: -4deg}, elbow_r: 4deg, wrist_r: {z: 50deg},
             hip_l: {y: 114deg, z: -6deg}, knee_l: 133deg, ankle_l: -12deg, ball_l: -10deg,
             hip_r: {y: 54deg, z: 4deg}, knee_r: 104deg, ankle_r: -18deg, ball_r: -55deg}
  - time: 1.89  # the knee leaves the floor
    offset: [0, 0, -0.4]
    rotation: {euler: [0, 53deg, 0]}
    joints: {lumbar: 21deg, thoracic: 8deg, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: {y: 73deg, z: -26deg}, elbow_l: 19deg, wrist_l: 0,
             shoulder_r: {y: 80deg, z: 7deg}, elbow_r: 22deg, wrist_r: 0,
             hip_l: {y: 114deg, z: -1deg}, knee_l: 88deg, ankle_l: -16deg, ball_l: 0,
             hip_r: {y: 77deg, z: 12deg}, knee_r: 88deg, ankle_r: -19deg, ball_r: -50deg}
  - time: 2.26  # rising
    offset: [0, 0, -0.18]
    rotation: {euler: [0, 27deg, 0]}
    joints: {lumbar: 19deg, thoracic: 6deg, neck_base: -6deg, neck_mid: 0, skull: 0,
             shoulder_l: {y: 19deg, z: 2deg}, elbow_l: 47deg, wrist_l: 0,
             shoulder_r: {y: 19deg, z: 9deg}, elbow_r: 22deg, wrist_r: 0,
             hip_l: {y: 58deg, z: 2deg}, knee_l: 51deg, ankle_l: -13deg, ball_l: 0,
             hip_r: {y: 58deg, z: -2deg}, knee_r: 51deg, ankle_r: -19deg, ball_r: -14deg}
  - time: 2.53  # nearly up
    offset: [0, 0, -0.04]
    rotation: {euler: [0, 16deg, 0]}
    joints: {lumbar: 7deg, thoracic: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: 12deg, z: -7deg}, elbow_l: 32deg, wrist_l: 0,
             shoulder_r: {y: -4deg, z: -12deg}, elbow_r: 17deg, wrist_r: 0,
             hip_l: {y: 44deg, z: -4deg}, knee_l: 39deg, ankle_l: -2deg, ball_l: 0,
             hip_r: {y: 26deg, z: -5deg}, knee_r: 12deg, ankle_r: -13deg, ball_r: 0}
  - time: 2.78  # standing
    offset: [0, 0, -0.02]
    rotation: {euler: [0, 11deg, 0]}
    joints: {lumbar: -1deg, thoracic: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: -21deg, z: 1deg}, elbow_l: 14deg, wrist_l: 0,
             shoulder_r: {y: -17deg, z: 14deg}, elbow_r: 11deg, wrist_r: 0,
             hip_l: {z: 3deg}, knee_l: 5deg, ankle_l: -14deg, ball_l: 0,
             hip_r: {z: 1deg}, knee_r: 7deg, ankle_r: -12deg, ball_r: 0}
