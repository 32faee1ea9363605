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
    offset: [0, 0, -0.89]
    rotation: {euler: [0, 112deg, 0]}
    joints: {lumbar: 0, thoracic: 0, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: {y: -28deg, z: -82deg, twist: -40deg}, elbow_l: 42deg, wrist_l: 0,
             shoulder_r: {y: -28deg, z: 82deg, twist: 40deg}, elbow_r: 42deg, wrist_r: 0,
             hip_l: 0, knee_l: 0, ankle_l: 23deg,
             hip_r: 0, knee_r: 0, ankle_r: 23deg, ball_r: 0}
  - time: 0.5  # hands beside the shoulders
    offset: [0, 0, -0.84]
    rotation: {euler: [0, 94deg, 0]}
    joints: {lumbar: -1deg, thoracic: 0, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: {y: 30deg, z: -67deg, twist: -35deg}, elbow_l: 133deg, wrist_l: {z: -50deg},
             shoulder_r: {y: 30deg, z: 67deg, twist: 35deg}, elbow_r: 133deg, wrist_r: {z: 50deg},
             hip_l: 0, knee_l: 0, ankle_l: 23deg,
             hip_r: 0, knee_r: 0, ankle_r: 23deg, ball_r: 0}
  - time: 0.7  # pushing up
    offset: [0, 0, -0.74]
    rotation: {euler: [0, 65deg, 0]}
    joints: {lumbar: 0, thoracic: 0, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: {y: 60deg, z: -6deg}, elbow_l: 33deg, wrist_l: {z: -50deg},
             shoulder_r: {y: 60deg, z: 6deg}, elbow_r: 33deg, wrist_r: {z: 50deg},
             hip_l: {y: 23deg, z: 2deg}, knee_l: 50deg, ankle_l: 40deg,
             hip_r: {y: 23deg, z: -2deg}, knee_r: 50deg, ankle_r: 40deg, ball_r: 0}
  - time: 1.24  # on all fours
    offset: [0, 0, -0.45]
    rotation: {euler: [0, 81deg, 0]}
    joints: {lumbar: 3deg, thoracic: 0, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: {y: 104deg, z: 1deg}, elbow_l: 15deg, wrist_l: {z: -50deg},
             shoulder_r: {y: 104deg, z: -1deg}, elbow_r: 15deg, wrist_r: {z: 50deg},
             hip_l: {y: 88deg, z: -3deg}, knee_l: 99deg, ankle_l: 40deg,
             hip_r: {y: 88deg, z: 3deg}, knee_r: 99deg, ankle_r: 40deg, ball_r: 0}
  - time: 1.53  # sitting back towards the heels
    offset: [0, 0, -0.58]
    rotation: {euler: [0, 48deg, 0]}
    joints: {lumbar: 6deg, thoracic: 4deg, neck_base: -8deg, neck_mid: -6deg, skull: 0,
             shoulder_l: {y: 67deg, z: -14deg}, elbow_l: 19deg, wrist_l: {z: -50deg},
             shoulder_r: {y: 78deg, z: 19deg}, elbow_r: 3deg, wrist_r: {z: 50deg},
             hip_l: {y: 88deg, z: -5deg}, knee_l: 125deg, ankle_l: 31deg,
             hip_r: {y: 81deg, z: -4deg}, knee_r: 133deg, ankle_r: 33deg, ball_r: 0}
  - time: 1.69  # kneeling up
    offset: [0, 0, -0.53]
    rotation: {euler: [0, 12deg, 0]}
    joints: {lumbar: 7deg, thoracic: 2deg, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: 12deg, z: -34deg}, elbow_l: 33deg, wrist_l: 0,
             shoulder_r: {y: 26deg, z: 10deg}, elbow_r: 26deg, wrist_r: 0,
             hip_l: {y: 22deg, z: -8deg}, knee_l: 133deg, ankle_l: -2deg,
             hip_r: {y: 30deg, z: -4deg}, knee_r: 114deg, ankle_r: 24deg, ball_r: 0}
  - time: 1.85  # the left leg swings
    offset: [0, 0, -0.41]
    rotation: {euler: [0, -6deg, 0]}
    joints: {lumbar: {y: 10deg, z: -6deg}, thoracic: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: 10deg, z: -42deg}, elbow_l: 52deg, wrist_l: 0,
             shoulder_r: {y: 11deg, z: 36deg}, elbow_r: 38deg, wrist_r: 0,
             hip_l: {y: 55deg, z: -40deg}, knee_l: 129deg, ankle_l: -15deg,
             hip_r: 4deg, knee_r: 102deg, ankle_r: 16deg, ball_r: -20deg}
  - time: 2.01  # half kneeling
    offset: [0, 0, -0.44]
    rotation: {euler: [0, 6deg, 0]}
    joints: {lumbar: -4deg, thoracic: 4deg, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: 17deg, z: 1deg}, elbow_l: 44deg, wrist_l: 0,
             shoulder_r: {y: -5deg, z: 20deg}, elbow_r: 37deg, wrist_r: 0,
             hip_l: {y: 112deg, z: -35deg}, knee_l: 117deg, ankle_l: -13deg,
             hip_r: {y: 15deg, z: -9deg}, knee_r: 108deg, ankle_r: -19deg, ball_r: -55deg}
  - time: 2.22  # leaning over the left foot
    offset: [0, 0, -0.41]
    rotation: {euler: [0, 21deg, 0]}
    joints: {lumbar: 19deg, thoracic: 10deg, neck_base: -8deg, neck_mid: -6deg, skull: 0,
             shoulder_l: {y: 44deg, z: -21deg}, elbow_l: 30deg, wrist_l: 0,
             shoulder_r: {y: 21deg, z: -5deg}, elbow_r: 36deg, wrist_r: 0,
             hip_l: {y: 114deg, z: -8deg}, knee_l: 90deg, ankle_l: -8deg,
             hip_r: {y: 11deg, z: -5deg}, knee_r: 74deg, ankle_r: -16deg, ball_r: -55deg}
  - time: 2.57  # rising on it
    offset: [0, 0, -0.27]
    rotation: {euler: [0, 19deg, 0]}
    joints: {lumbar: 11deg, thoracic: 6deg, neck_base: -6deg, neck_mid: 0, skull: 0,
             shoulder_l: {y: 24deg, z: -23deg}, elbow_l: 44deg, wrist_l: 0,
             shoulder_r: {y: 21deg, z: -5deg}, elbow_r: 22deg, wrist_r: 0,
             hip_l: {y: 67deg, z: 3deg}, knee_l: 78deg, ankle_l: -19deg,
             hip_r: {y: 6deg, z: 5deg}, knee_r: 60deg, ankle_r: -6deg, ball_r: -35deg}
  - time: 2.73  # the right foot follows
    offset: [0, 0, -0.02]
    rotation: {euler: [0, 11deg, 0]}
    joints: {lumbar: 0, thoracic: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: 35deg, z: -4deg}, elbow_l: 17deg, wrist_l: 0,
             shoulder_r: {y: 10deg, z: -24deg}, elbow_r: 11deg, wrist_r: 0,
             hip_l: {y: 26deg, z: 2deg}, knee_l: 19deg, ankle_l: -14deg,
             hip_r: {y: 7deg, z: 17deg}, knee_r: 27deg, ankle_r: -19deg, ball_r: 0}
  - time: 2.99  # standing
    offset: [0, 0, -0.07]
    rotation: {euler: [0, 6deg, 0]}
    joints: {lumbar: -7deg, thoracic: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: 3deg, z: 3deg}, elbow_l: 3deg, wrist_l: 0,
             shoulder_r: {y: 18deg, z: -4deg}, elbow_r: 3deg, wrist_r: 0,
             hip_l: {y: 4deg, z: 3deg}, knee_l: 19deg, ankle_l: -13deg,
             hip_r: {y: 6deg, z: -3deg}, knee_r: 25deg, ankle_r: -19deg, ball_r: 0}
