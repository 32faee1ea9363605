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
  - time: 0.61  # the right arm and knee lead
    offset: [0, 0, -0.9]
    rotation: {euler: [-73deg, -66deg, 74deg]}
    joints: {lumbar: {y: 12deg, twist: 5deg}, thoracic: {y: 8deg, twist: 10deg}, sternal: {y: 5deg, twist: 12deg},
             neck_base: 16deg, neck_mid: 12deg, skull: 0,
             shoulder_l: {y: 15deg, z: -23deg}, elbow_l: 67deg, wrist_l: 0,
             shoulder_r: {y: 61deg, z: 2deg}, elbow_r: 63deg, wrist_r: 0,
             hip_l: {y: 48deg, z: -15deg}, knee_l: 51deg, ankle_l: 0,
             hip_r: {y: 79deg, z: -18deg}, knee_r: 85deg, ankle_r: 0, ball_r: 0}
  - time: 0.99  # on the left elbow
    offset: [0, 0, -0.89]
    rotation: {euler: [-78deg, -12deg, 87deg]}
    joints: {lumbar: {y: 13deg, z: -10deg, twist: 5deg}, thoracic: {y: 6deg, z: -10deg, twist: 12deg}, sternal: {y: 4deg, z: -8deg, twist: 15deg},
             neck_base: {z: -10deg}, neck_mid: 0, skull: 0,
             shoulder_l: {y: 65deg, z: -67deg}, elbow_l: 85deg, wrist_l: {z: -50deg},
             shoulder_r: {y: 60deg, z: 7deg}, elbow_r: 47deg, wrist_r: {z: 50deg},
             hip_l: {y: 78deg, z: 2deg}, knee_l: 116deg, ankle_l: 0,
             hip_r: {y: 75deg, z: 5deg}, knee_r: 111deg, ankle_r: 0, ball_r: 0}
  - time: 1.19  # pushing up on both hands
    offset: [0, 0, -0.6]
    rotation: {euler: [-70deg, 53deg, 107deg]}
    joints: {lumbar: {y: 1deg, z: -8deg, twist: 5deg}, thoracic: {y: 4deg, z: -8deg, twist: 10deg}, sternal: {z: -5deg, twist: 12deg},
             neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: {y: 57deg, z: -21deg}, elbow_l: 50deg, wrist_l: {z: -50deg},
             shoulder_r: {y: 76deg, z: 10deg}, elbow_r: 12deg, wrist_r: {z: 50deg},
             hip_l: {y: 88deg, z: 5deg}, knee_l: 109deg, ankle_l: 32deg,
             hip_r: {y: 114deg, z: -2deg}, knee_r: 111deg, ankle_r: 25deg, ball_r: 0}
  - time: 1.44  # on all fours
    offset: [0, 0, -0.44]
    rotation: {euler: [0, 80deg, 180deg]}
    joints: {lumbar: 11deg, thoracic: 0, sternal: 0, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: {y: 82deg, z: 16deg}, elbow_l: 3deg, wrist_l: {z: -50deg},
             shoulder_r: {y: 84deg, z: -21deg}, elbow_r: 13deg, wrist_r: {z: 50deg},
             hip_l: {y: 114deg, z: -4deg}, knee_l: 109deg, ankle_l: 32deg,
             hip_r: {y: 87deg, z: 1deg}, knee_r: 95deg, ankle_r: 31deg, ball_r: 0}
  - time: 1.73  # sitting back towards the heels
    offset: [0, 0, -0.58]
    rotation: {euler: [0, 48deg, 180deg]}
    joints: {lumbar: 6deg, thoracic: 4deg, sternal: 0, neck_base: -8deg, neck_mid: -6deg, skull: 0,
             shoulder_l: {y: 67deg, z: -14deg}, elbow_l: 19deg, wrist_l: {z: -50deg},
             shoulder_r: {y: 78deg, z: 19deg}, elbow_r: 3deg, wrist_r: {z: 50deg},
             hip_l: {y: 88deg, z: -5deg}, knee_l: 125deg, ankle_l: 31deg,
             hip_r: {y: 81deg, z: -4deg}, knee_r: 133deg, ankle_r: 33deg, ball_r: 0}
  - time: 1.89  # kneeling up
    offset: [0, 0, -0.53]
    rotation: {euler: [0, 12deg, 180deg]}
    joints: {lumbar: 7deg, thoracic: 2deg, sternal: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: 12deg, z: -34deg}, elbow_l: 33deg, wrist_l: 0,
             shoulder_r: {y: 26deg, z: 10deg}, elbow_r: 26deg, wrist_r: 0,
             hip_l: {y: 22deg, z: -8deg}, knee_l: 133deg, ankle_l: -2deg,
             hip_r: {y: 30deg, z: -4deg}, knee_r: 114deg, ankle_r: 24deg, ball_r: 0}
  - time: 2.05  # the left leg swings
    offset: [0, 0, -0.41]
    rotation: {euler: [0, -6deg, 180deg]}
    joints: {lumbar: {y: 10deg, z: -6deg}, thoracic: 0, sternal: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: 10deg, z: -42deg}, elbow_l: 52deg, wrist_l: 0,
             shoulder_r: {y: 11deg, z: 36deg}, elbow_r: 38deg, wrist_r: 0,
             hip_l: {y: 55deg, z: -40deg}, knee_l: 129deg, ankle_l: -15deg,
             hip_r: 4deg, knee_r: 102deg, ankle_r: 16deg, ball_r: -20deg}
  - time: 2.21  # half kneeling
    offset: [0, 0, -0.44]
    rotation: {euler: [0, 6deg, 180deg]}
    joints: {lumbar: -4deg, thoracic: 4deg, sternal: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: 17deg, z: 1deg}, elbow_l: 44deg, wrist_l: 0,
             shoulder_r: {y: -5deg, z: 20deg}, elbow_r: 37deg, wrist_r: 0,
             hip_l: {y: 112deg, z: -35deg}, knee_l: 117deg, ankle_l: -13deg,
             hip_r: {y: 15deg, z: -9deg}, knee_r: 108deg, ankle_r: -19deg, ball_r: -55deg}
  - time: 2.42  # leaning over the left foot
    offset: [0, 0, -0.41]
    rotation: {euler: [0, 21deg, 180deg]}
    joints: {lumbar: 19deg, thoracic: 10deg, sternal: 0, neck_base: -8deg, neck_mid: -6deg, skull: 0,
             shoulder_l: {y: 44deg, z: -21deg}, elbow_l: 30deg, wrist_l: 0,
             shoulder_r: {y: 21deg, z: -5deg}, elbow_r: 36deg, wrist_r: 0,
             hip_l: {y: 114deg, z: -8deg}, knee_l: 90deg, ankle_l: -8deg,
             hip_r: {y: 11deg, z: -5deg}, knee_r: 74deg, ankle_r: -16deg, ball_r: -55deg}
  - time: 2.77  # rising on it
    offset: [0, 0, -0.27]
    rotation: {euler: [0, 19deg, 180deg]}
    joints: {lumbar: 11deg, thoracic: 6deg, sternal: 0, neck_base: -6deg, neck_mid: 0, skull: 0,
             shoulder_l: {y: 24deg, z: -23deg}, elbow_l: 44deg, wrist_l: 0,
             shoulder_r: {y: 21deg, z: -5deg}, elbow_r: 22deg, wrist_r: 0,
             hip_l: {y: 67deg, z: 3deg}, knee_l: 78deg, ankle_l: -19deg,
             hip_r: {y: 6deg, z: 5deg}, knee_r: 60deg, ankle_r: -6deg, ball_r: -35deg}
  - time: 2.93  # the right foot follows
    offset: [0, 0, -0.02]
    rotation: {euler: [0, 11deg, 180deg]}
    joints: {lumbar: 0, thoracic: 0, sternal: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: 35deg, z: -4deg}, elbow_l: 17deg, wrist_l: 0,
             shoulder_r: {y: 10deg, z: -24deg}, elbow_r: 11deg, wrist_r: 0,
             hip_l: {y: 26deg, z: 2deg}, knee_l: 19deg, ankle_l: -14deg,
             hip_r: {y: 7deg, z: 17deg}, knee_r: 27deg, ankle_r: -19deg, ball_r: 0}
  - time: 3.19  # standing
    offset: [0, 0, -0.07]
    rotation: {euler: [0, 6deg, 180deg]}
    joints: {lumbar: -7deg, thoracic: 0, sternal: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: 3deg, z: 3deg}, elbow_l: 3deg, wrist_l: 0,
             shoulder_r: {y: 18deg, z: -4deg}, elbow_r: 3deg, wrist_r: 0,
             hip_l: {y: 4deg, z: 3deg}, knee_l: 19deg, ankle_l: -13deg,
             hip_r: {y: 6deg, z: -3deg}, knee_r: 25deg, ankle_r: -19deg, ball_r: 0}
