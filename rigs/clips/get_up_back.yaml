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
             hip_l: 25deg, knee_l: 50deg, ankle_l: 0,
             hip_r: 25deg, knee_r: 50deg, ankle_r: 0, ball_r: 0}
  - time: 0.6  # the right arm and knee lead
    offset: [0, 0, -0.88]
    rotation: {euler: [-87deg, -67deg, 88deg]}
    joints: {lumbar: {y: 10deg, twist: 5deg}, thoracic: {y: 8deg, twist: 10deg}, sternal: {y: 5deg, twist: 12deg},
             neck_base: 16deg, neck_mid: 12deg, skull: 0,
             shoulder_l: {y: 9deg, z: -22deg}, elbow_l: 69deg, wrist_l: 0,
             shoulder_r: {y: 43deg, z: 1deg}, elbow_r: 71deg, wrist_r: 0,
             hip_l: {y: 43deg, z: -14deg}, knee_l: 53deg, ankle_l: 0,
             hip_r: {y: 70deg, z: -13deg}, knee_r: 81deg, ankle_r: 0, ball_r: 0}
  - time: 0.95  # on the left elbow
    offset: [0, 0, -0.89]
    rotation: {euler: [-70deg, -8deg, 87deg]}
    joints: {lumbar: {y: 7deg, z: -10deg, twist: 5deg}, thoracic: {y: 6deg, z: -10deg, twist: 12deg}, sternal: {y: 4deg, z: -8deg, twist: 15deg},
             neck_base: {z: -10deg}, neck_mid: 0, skull: 0,
             shoulder_l: {y: 55deg, z: -56deg}, elbow_l: 94deg, wrist_l: {z: -50deg},
             shoulder_r: {y: 54deg, z: -3deg}, elbow_r: 52deg, wrist_r: {z: 50deg},
             hip_l: {y: 90deg, z: 7deg}, knee_l: 118deg, ankle_l: 0,
             hip_r: {y: 74deg, z: 1deg}, knee_r: 110deg, ankle_r: 0, ball_r: 0}
  - time: 1.27  # pushing up on both hands
    offset: [0, 0, -0.61]
    rotation: {euler: [-66deg, 59deg, 111deg]}
    joints: {lumbar: {z: -8deg, twist: 5deg}, thoracic: {y: 4deg, z: -8deg, twist: 10deg}, sternal: {z: -5deg, twist: 12deg},
             neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: {y: 52deg, z: -32deg}, elbow_l: 55deg, wrist_l: {z: -50deg},
             shoulder_r: {y: 87deg, z: 15deg}, elbow_r: 9deg, wrist_r: {z: 50deg},
             hip_l: {y: 89deg, z: 1deg}, knee_l: 109deg, ankle_l: 32deg,
             hip_r: {y: 113deg, z: -6deg}, knee_r: 127deg, ankle_r: 26deg, ball_r: 0}
  - time: 1.47  # on all fours
    offset: [0, 0, -0.44]
    rotation: {euler: [0, 75deg, 180deg]}
    joints: {lumbar: 20deg, thoracic: 0, sternal: 0, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: {y: 84deg, z: 7deg}, elbow_l: 22deg, wrist_l: {z: -50deg},
             shoulder_r: {y: 82deg, z: -22deg}, elbow_r: 9deg, wrist_r: {z: 50deg},
             hip_l: {y: 104deg, z: -3deg}, knee_l: 110deg, ankle_l: 40deg,
             hip_r: {y: 88deg, z: 9deg}, knee_r: 90deg, ankle_r: 31deg, ball_r: 0}
  - time: 1.71  # sitting back towards the heels
    offset: [0, 0, -0.6]
    rotation: {euler: [0, 47deg, 180deg]}
    joints: {lumbar: 5deg, thoracic: 4deg, sternal: 0, neck_base: -8deg, neck_mid: -6deg, skull: 0,
             shoulder_l: {y: 78deg, z: -5deg}, elbow_l: 11deg, wrist_l: {z: -50deg},
             shoulder_r: {y: 80deg, z: 24deg}, elbow_r: 3deg, wrist_r: {z: 50deg},
             hip_l: {y: 90deg, z: -8deg}, knee_l: 133deg, ankle_l: 33deg,
             hip_r: 95deg, knee_r: 133deg, ankle_r: 36deg, ball_r: 0}
  - time: 1.95  # kneeling up
    offset: [0, 0, -0.49]
    rotation: {euler: [0, 10deg, 180deg]}
    joints: {lumbar: 8deg, thoracic: 2deg, sternal: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: 18deg, z: -46deg}, elbow_l: 17deg, wrist_l: 0,
             shoulder_r: {y: 23deg, z: 12deg}, elbow_r: 37deg, wrist_r: 0,
             hip_l: {y: 21deg, z: -13deg}, knee_l: 119deg, ankle_l: 0,
             hip_r: {y: 31deg, z: -10deg}, knee_r: 123deg, ankle_r: 29deg, ball_r: 0}
  - time: 2.11  # the left leg swings
    offset: [0, 0, -0.41]
    rotation: {euler: [0, -9deg, 180deg]}
    joints: {lumbar: {y: 7deg, z: -6deg}, thoracic: 0, sternal: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: 16deg, z: -40deg}, elbow_l: 41deg, wrist_l: 0,
             shoulder_r: {y: 9deg, z: 29deg}, elbow_r: 47deg, wrist_r: 0,
             hip_l: {y: 53deg, z: -36deg}, knee_l: 133deg, ankle_l: -15deg,
             hip_r: {y: 11deg, z: 5deg}, knee_r: 104deg, ankle_r: 16deg, ball_r: -20deg}
  - time: 2.3  # half kneeling
    offset: [0, 0, -0.46]
    rotation: {euler: [0, 4deg, 180deg]}
    joints: {lumbar: 8deg, thoracic: 4deg, sternal: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: 22deg, z: -13deg}, elbow_l: 41deg, wrist_l: 0,
             shoulder_r: {y: -2deg, z: 10deg}, elbow_r: 46deg, wrist_r: 0,
             hip_l: {y: 114deg, z: -31deg}, knee_l: 113deg, ankle_l: -8deg,
             hip_r: {y: 17deg, z: -2deg}, knee_r: 106deg, ankle_r: -17deg, ball_r: -55deg}
  - time: 2.47  # leaning over the left foot
    offset: [0, 0, -0.39]
    rotation: {euler: [0, 18deg, 180deg]}
    joints: {lumbar: 21deg, thoracic: 10deg, sternal: 0, neck_base: -8deg, neck_mid: -6deg, skull: 0,
             shoulder_l: {y: 35deg, z: -12deg}, elbow_l: 38deg, wrist_l: 0,
             shoulder_r: {y: 20deg, z: -7deg}, elbow_r: 35deg, wrist_r: 0,
             hip_l: {y: 114deg, z: 1deg}, knee_l: 110deg, ankle_l: -9deg,
             hip_r: {y: 11deg, z: -8deg}, knee_r: 82deg, ankle_r: -16deg, ball_r: -55deg}
  - time: 2.8  # rising on it
    offset: [0, 0, -0.24]
    rotation: {euler: [0, 23deg, 180deg]}
    joints: {lumbar: 13deg, thoracic: 6deg, sternal: 0, neck_base: -6deg, neck_mid: 0, skull: 0,
             shoulder_l: {y: 21deg, z: -27deg}, elbow_l: 40deg, wrist_l: 0,
             shoulder_r: {y: 26deg, z: -7deg}, elbow_r: 22deg, wrist_r: 0,
             hip_l: {y: 72deg, z: -1deg}, knee_l: 85deg, ankle_l: -14deg,
             hip_r: {y: 4deg, z: 4deg}, knee_r: 63deg, ankle_r: -8deg, ball_r: -35deg}
  - time: 2.96  # the right foot follows
    offset: [0, 0, -0.07]
    rotation: {euler: [0, 20deg, 180deg]}
    joints: {lumbar: 0, thoracic: 0, sternal: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: 18deg, z: -13deg}, elbow_l: 18deg, wrist_l: 0,
             shoulder_r: {y: 15deg, z: -30deg}, elbow_r: 36deg, wrist_r: 0,
             hip_l: {y: 36deg, z: 5deg}, knee_l: 26deg, ankle_l: -14deg,
             hip_r: {y: 23deg, z: 5deg}, knee_r: 40deg, ankle_r: -19deg, ball_r: 0}
  - time: 3.2  # standing
    offset: [0, 0, -0.06]
    rotation: {euler: [0, 8deg, 180deg]}
    joints: {lumbar: -2deg, thoracic: 0, sternal: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: 11deg, z: 1deg}, elbow_l: 3deg, wrist_l: 0,
             shoulder_r: {y: 18deg, z: -7deg}, elbow_r: 14deg, wrist_r: 0,
             hip_l: {y: 17deg, z: -2deg}, knee_l: 19deg, ankle_l: -15deg,
             hip_r: {y: 11deg, z: 4deg}, knee_r: 12deg, ankle_r: -19deg, ball_r: 0}
