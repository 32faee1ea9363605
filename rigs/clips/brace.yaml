# The poses of the brace reflex, one to a key. While it falls, the reflex aims the shoulders and elbows itself.
format: clip/1
loop: false
keys:
  - time: 0  # falling forwards
    joints: {lumbar: -5deg, thoracic: -4deg, sternal: -3deg, neck_base: -17deg, neck_mid: -17deg, skull: -17deg,
             shoulder_l: 0, elbow_l: 0, wrist_l: {z: -45deg},
             shoulder_r: 0, elbow_r: 0, wrist_r: {z: 45deg},
             hip_l: {y: 9deg, z: 3deg}, knee_l: 86deg, ankle_l: -14deg,
             hip_r: {y: 9deg, z: -3deg}, knee_r: 86deg, ankle_r: -14deg}
  - time: 1  # falling backwards
    joints: {lumbar: 19deg, thoracic: 16deg, sternal: 13deg, neck_base: 20deg, neck_mid: 15deg, skull: 11deg,
             shoulder_l: 0, elbow_l: 0, wrist_l: {z: -45deg},
             shoulder_r: 0, elbow_r: 0, wrist_r: {z: 45deg},
             hip_l: {y: 10deg, z: -6deg}, knee_l: 63deg, ankle_l: 16deg,
             hip_r: {y: 10deg, z: 6deg}, knee_r: 63deg, ankle_r: 16deg}
  - time: 2  # falling to the left
    joints: {lumbar: {y: 6deg, z: -9deg}, thoracic: {y: 5deg, z: -9deg}, sternal: {y: 4deg, z: -7deg},
             neck_base: {y: -7deg, z: -14deg}, neck_mid: {y: -6deg, z: -14deg}, skull: {z: -7deg},
             shoulder_l: 0, elbow_l: 0, wrist_l: {z: -45deg},
             shoulder_r: 0, elbow_r: 0, wrist_r: {z: 45deg},
             hip_l: {y: 16deg, z: -25deg}, knee_l: 118deg, ankle_l: 0,
             hip_r: 60deg, knee_r: 95deg, ankle_r: 0}
  - time: 3  # falling to the right
    joints: {lumbar: {y: 6deg, z: 9deg}, thoracic: {y: 5deg, z: 9deg}, sternal: {y: 4deg, z: 7deg},
             neck_base: {y: -7deg, z: 14deg}, neck_mid: {y: -6deg, z: 14deg}, skull: {z: 7deg},
             shoulder_l: 0, elbow_l: 0, wrist_l: {z: -45deg},
             shoulder_r: 0, elbow_r: 0, wrist_r: {z: 45deg},
             hip_l: 60deg, knee_l: 95deg, ankle_l: 0,
             hip_r: {y: 16deg, z: 25deg}, knee_r: 118deg, ankle_r: 0}
  - time: 4  # lying down
    joints: {lumbar: 0, thoracic: 0, sternal: 0, neck_base: 1deg, neck_mid: 0, skull: 0,
             shoulder_l: {y: 70deg, z: -68deg}, elbow_l: 132deg, wrist_l: 0,
             shoulder_r: {y: 70deg, z: 68deg}, elbow_r: 132deg, wrist_r: 0,
             hip_l: 15deg, knee_l: 30deg, ankle_l: 0,
             hip_r: 15deg, knee_r: 30deg, ankle_r: 0}
