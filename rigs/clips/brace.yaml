# The poses of the brace reflex, one to a key. While it falls, the reflex aims the shoulders and elbows itself.
format: clip/1
loop: false
keys:
  - time: 0  # falling forwards
    joints: {lumbar: 0, thoracic: 0, sternal: 0, neck_base: -12deg, neck_mid: -12deg, skull: -10deg,
             shoulder_l: 0, elbow_l: 0, wrist_l: {z: -45deg},
             shoulder_r: 0, elbow_r: 0, wrist_r: {z: 45deg},
             hip_l: 45deg, knee_l: 80deg, ankle_l: 10deg,
             hip_r: 45deg, knee_r: 80deg, ankle_r: 10deg}
  - time: 1  # falling backwards
    joints: {lumbar: 22deg, thoracic: 18deg, sternal: 14deg, neck_base: 20deg, neck_mid: 15deg, skull: 11deg,
             shoulder_l: 0, elbow_l: 0, wrist_l: {z: -45deg},
             shoulder_r: 0, elbow_r: 0, wrist_r: {z: 45deg},
             hip_l: 75deg, knee_l: 85deg, ankle_l: 0,
             hip_r: 75deg, knee_r: 85deg, ankle_r: 0}
  - time: 2  # falling to the left
    joints: {lumbar: {y: 12deg, z: -9deg}, thoracic: {y: 10deg, z: -9deg}, sternal: {y: 6deg, z: -7deg},
             neck_base: {y: 5deg, z: -12deg}, neck_mid: {y: 4deg, z: -12deg}, skull: {z: -6deg},
             shoulder_l: 0, elbow_l: 0, wrist_l: {z: -45deg},
             shoulder_r: 0, elbow_r: 0, wrist_r: {z: 45deg},
             hip_l: 55deg, knee_l: 85deg, ankle_l: 0,
             hip_r: 55deg, knee_r: 85deg, ankle_r: 0}
  - time: 3  # falling to the right
    joints: {lumbar: {y: 12deg, z: 9deg}, thoracic: {y: 10deg, z: 9deg}, sternal: {y: 6deg, z: 7deg},
             neck_base: {y: 5deg, z: 12deg}, neck_mid: {y: 4deg, z: 12deg}, skull: {z: 6deg},
             shoulder_l: 0, elbow_l: 0, wrist_l: {z: -45deg},
             shoulder_r: 0, elbow_r: 0, wrist_r: {z: 45deg},
             hip_l: 55deg, knee_l: 85deg, ankle_l: 0,
             hip_r: 55deg, knee_r: 85deg, ankle_r: 0}
  - time: 4  # lying down
    joints: {lumbar: 0, thoracic: 0, sternal: 0, neck_base: 0, neck_mid: 0, skull: 0,
             shoulder_l: {y: 15deg, z: -40deg}, elbow_l: 120deg, wrist_l: 0,
             shoulder_r: {y: 15deg, z: 40deg}, elbow_r: 120deg, wrist_r: 0,
             hip_l: 15deg, knee_l: 30deg, ankle_l: 0,
             hip_r: 15deg, knee_r: 30deg, ankle_r: 0}
