# Getting up from lying face down, for any rig with the humanoid's joint names.
# The get_up reflex scales it to the rig, and mirrors it when that suits the way that the body lies.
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
  - time: 0.16  # the arms sweep out
    offset: [0, 0, -0.83]
    rotation: {euler: [0, 110deg, 0]}
    joints: {lumbar: 0, thoracic: 0, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: {y: -24deg, z: -83deg, twist: -40deg}, elbow_l: 56deg, wrist_l: 0,
             shoulder_r: {y: -24deg, z: 83deg, twist: 40deg}, elbow_r: 56deg, wrist_r: 0,
             hip_l: 0, knee_l: 0, ankle_l: 27deg,
             hip_r: 0, knee_r: 0, ankle_r: 27deg, ball_r: 0}
  - time: 0.52  # hands beside the shoulders
    offset: [0, 0, -0.82]
    rotation: {euler: [0, 88deg, 0]}
    joints: {lumbar: -6deg, thoracic: 0, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: {y: 34deg, z: -50deg, twist: -35deg}, elbow_l: 122deg, wrist_l: {z: -50deg},
             shoulder_r: {y: 34deg, z: 50deg, twist: 35deg}, elbow_r: 122deg, wrist_r: {z: 50deg},
             hip_l: 0, knee_l: 0, ankle_l: 23deg,
             hip_r: 0, knee_r: 0, ankle_r: 23deg, ball_r: 0}
  - time: 0.68  # pushing up
    offset: [0, 0, -0.69]
    rotation: {euler: [0, 70deg, 0]}
    joints: {lumbar: 0, thoracic: 0, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: {y: 70deg, z: -15deg}, elbow_l: 35deg, wrist_l: {z: -50deg},
             shoulder_r: {y: 70deg, z: 15deg}, elbow_r: 35deg, wrist_r: {z: 50deg},
             hip_l: {y: 17deg, z: 5deg}, knee_l: 34deg, ankle_l: 40deg,
             hip_r: {y: 17deg, z: -5deg}, knee_r: 34deg, ankle_r: 40deg, ball_r: 0}
  - time: 1.17  # on all fours
    offset: [0, 0, -0.45]
    rotation: {euler: [0, 77deg, 0]}
    joints: {lumbar: 3deg, thoracic: 0, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: {y: 104deg, z: -8deg}, elbow_l: 3deg, wrist_l: {z: -50deg},
             shoulder_r: {y: 104deg, z: 8deg}, elbow_r: 3deg, wrist_r: {z: 50deg},
             hip_l: {y: 89deg, z: -10deg}, knee_l: 101deg, ankle_l: 37deg,
             hip_r: {y: 89deg, z: 10deg}, knee_r: 101deg, ankle_r: 37deg, ball_r: 0}
  - time: 1.41  # sitting back towards the heels
    offset: [0, 0, -0.6]
    rotation: {euler: [0, 47deg, 0]}
    joints: {lumbar: 5deg, thoracic: 4deg, neck_base: -8deg, neck_mid: -6deg, skull: 0,
             shoulder_l: {y: 78deg, z: -5deg}, elbow_l: 11deg, wrist_l: {z: -50deg},
             shoulder_r: {y: 80deg, z: 24deg}, elbow_r: 3deg, wrist_r: {z: 50deg},
             hip_l: {y: 90deg, z: -8deg}, knee_l: 133deg, ankle_l: 33deg,
             hip_r: 95deg, knee_r: 133deg, ankle_r: 36deg, ball_r: 0}
  - time: 1.65  # kneeling up
    offset: [0, 0, -0.49]
    rotation: {euler: [0, 10deg, 0]}
    joints: {lumbar: 8deg, thoracic: 2deg, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: 18deg, z: -46deg}, elbow_l: 17deg, wrist_l: 0,
             shoulder_r: {y: 23deg, z: 12deg}, elbow_r: 37deg, wrist_r: 0,
             hip_l: {y: 21deg, z: -13deg}, knee_l: 119deg, ankle_l: 0,
             hip_r: {y: 31deg, z: -10deg}, knee_r: 123deg, ankle_r: 29deg, ball_r: 0}
  - time: 1.81  # the left leg swings
    offset: [0, 0, -0.41]
    rotation: {euler: [0, -9deg, 0]}
    joints: {lumbar: {y: 7deg, z: -6deg}, thoracic: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: 16deg, z: -40deg}, elbow_l: 41deg, wrist_l: 0,
             shoulder_r: {y: 9deg, z: 29deg}, elbow_r: 47deg, wrist_r: 0,
             hip_l: {y: 53deg, z: -36deg}, knee_l: 133deg, ankle_l: -15deg,
             hip_r: {y: 11deg, z: 5deg}, knee_r: 104deg, ankle_r: 16deg, ball_r: -20deg}
  - time: 2  # half kneeling
    offset: [0, 0, -0.46]
    rotation: {euler: [0, 4deg, 0]}
    joints: {lumbar: 8deg, thoracic: 4deg, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: 22deg, z: -13deg}, elbow_l: 41deg, wrist_l: 0,
             shoulder_r: {y: -2deg, z: 10deg}, elbow_r: 46deg, wrist_r: 0,
             hip_l: {y: 114deg, z: -31deg}, knee_l: 113deg, ankle_l: -8deg,
             hip_r: {y: 17deg, z: -2deg}, knee_r: 106deg, ankle_r: -17deg, ball_r: -55deg}
  - time: 2.17  # leaning over the left foot
    offset: [0, 0, -0.39]
    rotation: {euler: [0, 18deg, 0]}
    joints: {lumbar: 21deg, thoracic: 10deg, neck_base: -8deg, neck_mid: -6deg, skull: 0,
             shoulder_l: {y: 35deg, z: -12deg}, elbow_l: 38deg, wrist_l: 0,
             shoulder_r: {y: 20deg, z: -7deg}, elbow_r: 35deg, wrist_r: 0,
             hip_l: {y: 114deg, z: 1deg}, knee_l: 110deg, ankle_l: -9deg,
             hip_r: {y: 11deg, z: -8deg}, knee_r: 82deg, ankle_r: -16deg, ball_r: -55deg}
  - time: 2.5  # rising on it
    offset: [0, 0, -0.24]
    rotation: {euler: [0, 23deg, 0]}
    joints: {lumbar: 13deg, thoracic: 6deg, neck_base: -6deg, neck_mid: 0, skull: 0,
             shoulder_l: {y: 21deg, z: -27deg}, elbow_l: 40deg, wrist_l: 0,
             shoulder_r: {y: 26deg, z: -7deg}, elbow_r: 22deg, wrist_r: 0,
             hip_l: {y: 72deg, z: -1deg}, knee_l: 85deg, ankle_l: -14deg,
             hip_r: {y: 4deg, z: 4deg}, knee_r: 63deg, ankle_r: -8deg, ball_r: -35deg}
  - time: 2.66  # the right foot follows
    offset: [0, 0, -0.07]
    rotation: {euler: [0, 20deg, 0]}
    joints: {lumbar: 0, thoracic: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: 18deg, z: -13deg}, elbow_l: 18deg, wrist_l: 0,
             shoulder_r: {y: 15deg, z: -30deg}, elbow_r: 36deg, wrist_r: 0,
             hip_l: {y: 36deg, z: 5deg}, knee_l: 26deg, ankle_l: -14deg,
             hip_r: {y: 23deg, z: 5deg}, knee_r: 40deg, ankle_r: -19deg, ball_r: 0}
  - time: 2.9  # standing
    offset: [0, 0, -0.06]
    rotation: {euler: [0, 8deg, 0]}
    joints: {lumbar: -2deg, thoracic: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: 11deg, z: 1deg}, elbow_l: 3deg, wrist_l: 0,
             shoulder_r: {y: 18deg, z: -7deg}, elbow_r: 14deg, wrist_r: 0,
             hip_l: {y: 17deg, z: -2deg}, knee_l: 19deg, ankle_l: -15deg,
             hip_r: {y: 11deg, z: 4deg}, knee_r: 12deg, ankle_r: -19deg, ball_r: 0}
