# Getting up from lying face up, for any rig with the humanoid's joint names. The get_up reflex scales it to the rig.
format: clip/1
loop: false
keys:
  - time: 0  # face up
    offset: [0, 0, -0.86]
    rotation: {euler: [0, -88deg, 0], order: xyz}
    joints: {lumbar: 0, thoracic: 0, sternal: 0, neck_base: 10deg, neck_mid: 8deg, skull: 0,
             shoulder_l: {y: -20deg, z: -20deg}, elbow_l: 60deg,
             shoulder_r: {y: -20deg, z: 20deg}, elbow_r: 60deg,
             hip_l: 25deg, knee_l: 50deg, ankle_l: 0,
             hip_r: 25deg, knee_r: 50deg, ankle_r: 0}
  - time: 0.35  # knees drawn up
    offset: [0, 0, -0.86]
    rotation: {euler: [0, -85deg, 0], order: xyz}
    joints: {lumbar: 0, thoracic: 0, sternal: 0, neck_base: 15deg, neck_mid: 12deg, skull: 0,
             shoulder_l: {y: -25deg, z: -20deg}, elbow_l: 70deg,
             shoulder_r: {y: -25deg, z: 20deg}, elbow_r: 70deg,
             hip_l: 35deg, knee_l: 70deg, ankle_l: 0,
             hip_r: 35deg, knee_r: 70deg, ankle_r: 0}
  - time: 0.9  # sitting up
    offset: [0, 0, -0.86]
    rotation: {euler: [0, -35deg, 0], order: xyz}
    joints: {lumbar: 22deg, thoracic: 16deg, sternal: 10deg, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: -35deg, z: -15deg}, elbow_l: 15deg,
             shoulder_r: {y: -35deg, z: 15deg}, elbow_r: 15deg,
             hip_l: {y: 85deg, z: -8deg}, knee_l: 105deg, ankle_l: 15deg,
             hip_r: {y: 85deg, z: 8deg}, knee_r: 105deg, ankle_r: 15deg}
  - time: 1.3  # pushing off the hands
    offset: [0, 0, -0.77]
    rotation: {euler: [0, -20deg, 0], order: xyz}
    joints: {lumbar: 22deg, thoracic: 16deg, sternal: 10deg, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: -15deg, z: -15deg}, elbow_l: 5deg,
             shoulder_r: {y: -15deg, z: 15deg}, elbow_r: 5deg,
             hip_l: {y: 112deg, z: -8deg}, knee_l: 133deg, ankle_l: -5deg,
             hip_r: {y: 112deg, z: 8deg}, knee_r: 133deg, ankle_r: -5deg}
  - time: 1.8  # squatting
    offset: [0, 0, -0.55]
    rotation: {euler: [0, 5deg, 0], order: xyz}
    joints: {lumbar: 22deg, thoracic: 16deg, sternal: 10deg, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: 85deg, elbow_l: 15deg,
             shoulder_r: 85deg, elbow_r: 15deg,
             hip_l: {y: 112deg, z: -8deg}, knee_l: 128deg, ankle_l: -19deg,
             hip_r: {y: 112deg, z: 8deg}, knee_r: 128deg, ankle_r: -19deg}
  - time: 2.25  # half way up
    offset: [0, 0, -0.35]
    rotation: {euler: [0, 37deg, 0], order: xyz}
    joints: {lumbar: 22deg, thoracic: 16deg, sternal: 10deg, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: 70deg, elbow_l: 20deg,
             shoulder_r: 70deg, elbow_r: 20deg,
             hip_l: {y: 108deg, z: -8deg}, knee_l: 95deg, ankle_l: -19deg,
             hip_r: {y: 108deg, z: 8deg}, knee_r: 95deg, ankle_r: -19deg}
  - time: 2.65  # nearly up
    offset: [0, 0, -0.14]
    rotation: {euler: [0, 28deg, 0], order: xyz}
    joints: {lumbar: 10deg, thoracic: 6deg, sternal: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: 30deg, elbow_l: 30deg,
             shoulder_r: 30deg, elbow_r: 30deg,
             hip_l: {y: 68deg, z: -3deg}, knee_l: 58deg, ankle_l: -18deg,
             hip_r: {y: 68deg, z: 3deg}, knee_r: 58deg, ankle_r: -18deg}
  - time: 3.1  # standing
    offset: [0, 0, -0.005]
    rotation: {euler: [0, 0, 0], order: xyz}
    joints: {lumbar: 0, thoracic: 0, sternal: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: 0, elbow_l: 10deg,
             shoulder_r: 0, elbow_r: 10deg,
             hip_l: 6deg, knee_l: 12deg, ankle_l: -6deg,
             hip_r: 6deg, knee_r: 12deg, ankle_r: -6deg}
