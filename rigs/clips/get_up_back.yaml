# Getting up from lying face up, for any rig with the humanoid's joint names.
# The get_up reflex scales it to the rig, and mirrors it when that suits the way that the body lies.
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
  - time: 0.41  # the right arm and knee lead
    offset: [0, 0, -0.85]
    rotation: {euler: [-90deg, -86deg, 90deg]}
    joints: {lumbar: {y: 14deg, twist: 5deg}, thoracic: {y: 8deg, twist: 10deg}, sternal: {y: 5deg, twist: 12deg},
             neck_base: 16deg, neck_mid: 12deg, skull: 0,
             shoulder_l: {y: 7deg, z: -18deg}, elbow_l: 70deg, wrist_l: 0,
             shoulder_r: {y: 39deg, z: -3deg}, elbow_r: 44deg, wrist_r: 0,
             hip_l: {y: 38deg, z: -9deg}, knee_l: 62deg, ankle_l: 0, ball_l: 0,
             hip_r: {y: 82deg, z: -15deg}, knee_r: 77deg, ankle_r: 0, ball_r: 0}
  - time: 0.84  # on the left elbow
    offset: [0, 0, -0.81]
    rotation: {euler: [-76deg, -7deg, 88deg]}
    joints: {lumbar: {y: 8deg, z: -10deg, twist: 5deg}, thoracic: {y: 6deg, z: -10deg, twist: 12deg}, sternal: {y: 4deg, z: -8deg, twist: 15deg},
             neck_base: {z: -10deg}, neck_mid: 0, skull: 0,
             shoulder_l: {y: 46deg, z: -68deg}, elbow_l: 93deg, wrist_l: {z: -50deg},
             shoulder_r: {y: 43deg, z: -7deg}, elbow_r: 71deg, wrist_r: {z: 50deg},
             hip_l: {y: 83deg, z: -2deg}, knee_l: 116deg, ankle_l: 0, ball_l: 0,
             hip_r: {y: 91deg, z: 3deg}, knee_r: 81deg, ankle_r: 0, ball_r: 0}
  - time: 1.09  # pushing up on both hands
    offset: [0, 0, -0.67]
    rotation: {euler: [-74deg, 55deg, 103deg]}
    joints: {lumbar: {y: 17deg, z: -8deg, twist: 5deg}, thoracic: {y: 4deg, z: -8deg, twist: 10deg}, sternal: {z: -5deg, twist: 12deg},
             neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: {y: 67deg, z: -21deg}, elbow_l: 45deg, wrist_l: {z: -50deg},
             shoulder_r: {y: 75deg, z: -2deg}, elbow_r: 21deg, wrist_r: {z: 50deg},
             hip_l: {y: 97deg, z: -10deg}, knee_l: 116deg, ankle_l: -10deg, ball_l: -30deg,
             hip_r: {y: 75deg, z: 3deg}, knee_r: 105deg, ankle_r: -5deg, ball_r: -30deg}
  - time: 1.51  # on all fours
    offset: [0, 0, -0.44]
    rotation: {euler: [0, 81deg, 180deg]}
    joints: {lumbar: 5deg, thoracic: 0, sternal: 0, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: {y: 93deg, z: -11deg}, elbow_l: 14deg, wrist_l: {z: -50deg},
             shoulder_r: {y: 78deg, z: -1deg}, elbow_r: 4deg, wrist_r: {z: 50deg},
             hip_l: {y: 87deg, z: -7deg}, knee_l: 95deg, ankle_l: -19deg, ball_l: -50deg,
             hip_r: {y: 88deg, z: 1deg}, knee_r: 89deg, ankle_r: -19deg, ball_r: -50deg}
  - time: 1.78  # the left foot comes forward
    offset: [0, 0, -0.48]
    rotation: {euler: [0, 58deg, 180deg]}
    joints: {lumbar: 25deg, thoracic: 8deg, sternal: 0, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: {y: 88deg, z: 18deg}, elbow_l: 3deg, wrist_l: {z: -50deg},
             shoulder_r: {y: 94deg, z: -4deg}, elbow_r: 4deg, wrist_r: {z: 50deg},
             hip_l: {y: 114deg, z: -6deg}, knee_l: 133deg, ankle_l: -12deg, ball_l: -10deg,
             hip_r: {y: 54deg, z: 4deg}, knee_r: 104deg, ankle_r: -18deg, ball_r: -55deg}
  - time: 2.12  # the knee leaves the floor
    offset: [0, 0, -0.4]
    rotation: {euler: [0, 53deg, 180deg]}
    joints: {lumbar: 21deg, thoracic: 8deg, sternal: 0, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: {y: 73deg, z: -26deg}, elbow_l: 19deg, wrist_l: 0,
             shoulder_r: {y: 80deg, z: 7deg}, elbow_r: 22deg, wrist_r: 0,
             hip_l: {y: 114deg, z: -1deg}, knee_l: 88deg, ankle_l: -16deg, ball_l: 0,
             hip_r: {y: 77deg, z: 12deg}, knee_r: 88deg, ankle_r: -19deg, ball_r: -50deg}
  - time: 2.49  # rising
    offset: [0, 0, -0.18]
    rotation: {euler: [0, 27deg, 180deg]}
    joints: {lumbar: 19deg, thoracic: 6deg, sternal: 0, neck_base: -6deg, neck_mid: 0, skull: 0,
             shoulder_l: {y: 19deg, z: 2deg}, elbow_l: 47deg, wrist_l: 0,
             shoulder_r: {y: 19deg, z: 9deg}, elbow_r: 22deg, wrist_r: 0,
             hip_l: {y: 58deg, z: 2deg}, knee_l: 51deg, ankle_l: -13deg, ball_l: 0,
             hip_r: {y: 58deg, z: -2deg}, knee_r: 51deg, ankle_r: -19deg, ball_r: -14deg}
  - time: 2.76  # nearly up
    offset: [0, 0, -0.04]
    rotation: {euler: [0, 16deg, 180deg]}
    joints: {lumbar: 7deg, thoracic: 0, sternal: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: 12deg, z: -7deg}, elbow_l: 32deg, wrist_l: 0,
             shoulder_r: {y: -4deg, z: -12deg}, elbow_r: 17deg, wrist_r: 0,
             hip_l: {y: 44deg, z: -4deg}, knee_l: 39deg, ankle_l: -2deg, ball_l: 0,
             hip_r: {y: 26deg, z: -5deg}, knee_r: 12deg, ankle_r: -13deg, ball_r: 0}
  - time: 3.01  # standing
    offset: [0, 0, -0.02]
    rotation: {euler: [0, 11deg, 180deg]}
    joints: {lumbar: -1deg, thoracic: 0, sternal: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: -21deg, z: 1deg}, elbow_l: 14deg, wrist_l: 0,
             shoulder_r: {y: -17deg, z: 14deg}, elbow_r: 11deg, wrist_r: 0,
             hip_l: {z: 3deg}, knee_l: 5deg, ankle_l: -14deg, ball_l: 0,
             hip_r: {z: 1deg}, knee_r: 7deg, ankle_r: -12deg, ball_r: 0}
