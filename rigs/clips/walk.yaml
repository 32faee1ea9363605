# One stride of a walk at 1.2 m/s, for any rig with the humanoid's joint names. The left heel lands at time 0.
# `offset` moves the root; a looping clip goes on from where it got to.
format: clip/1
keys:
  - time: 0
    offset: [0, 0, -0.005]
    joints: {hip_l: 24deg, knee_l: 5deg, ankle_l: 0, ball_l: 0, shoulder_l: -20deg, elbow_l: 12deg,
             hip_r: -14deg, knee_r: 10deg, ankle_r: -5deg, ball_r: -20deg, shoulder_r: 16deg, elbow_r: 32deg}
  - time: 0.07
    offset: [0.084, 0, 0.002]
    joints: {hip_l: 22deg, knee_l: 10deg, ankle_l: 2deg, ball_l: 0, shoulder_l: -19deg, elbow_l: 13deg,
             hip_r: -12deg, knee_r: 24deg, ankle_r: 7deg, ball_r: -27deg, shoulder_r: 15deg, elbow_r: 31deg}
  - time: 0.14
    offset: [0.168, 0, -0.019]
    joints: {hip_l: 19deg, knee_l: 16deg, ankle_l: 3deg, ball_l: 0, shoulder_l: -15deg, elbow_l: 15deg,
             hip_r: -5deg, knee_r: 42deg, ankle_r: 14deg, ball_r: -25deg, shoulder_r: 11deg, elbow_r: 29deg}
  - time: 0.21
    offset: [0.252, 0, -0.003]
    joints: {hip_l: 13deg, knee_l: 15deg, ankle_l: 0, ball_l: 0, shoulder_l: -9deg, elbow_l: 18deg,
             hip_r: 6deg, knee_r: 56deg, ankle_r: 8deg, ball_r: -13deg, shoulder_r: 5deg, elbow_r: 26deg}
  - time: 0.28
    offset: [0.336, 0, -0.001]
    joints: {hip_l: 6deg, knee_l: 10deg, ankle_l: -4deg, ball_l: 0, shoulder_l: -2deg, elbow_l: 22deg,
             hip_r: 16deg, knee_r: 58deg, ankle_r: -2deg, ball_r: 0, shoulder_r: -2deg, elbow_r: 22deg}
  - time: 0.35
    offset: [0.42, 0, -0.001]
    joints: {hip_l: 0, knee_l: 7deg, ankle_l: -7deg, ball_l: 0, shoulder_l: 5deg, elbow_l: 26deg,
             hip_r: 23deg, knee_r: 45deg, ankle_r: -5deg, ball_r: 3deg, shoulder_r: -9deg, elbow_r: 18deg}
  - time: 0.42
    offset: [0.504, 0, -0.004]
    joints: {hip_l: -6deg, knee_l: 5deg, ankle_l: -9deg, ball_l: -3deg, shoulder_l: 11deg, elbow_l: 29deg,
             hip_r: 26deg, knee_r: 26deg, ankle_r: -3deg, ball_r: 0, shoulder_r: -15deg, elbow_r: 15deg}
  - time: 0.49
    offset: [0.588, 0, -0.009]
    joints: {hip_l: -11deg, knee_l: 5deg, ankle_l: -10deg, ball_l: -11deg, shoulder_l: 15deg, elbow_l: 31deg,
             hip_r: 26deg, knee_r: 11deg, ankle_r: -2deg, ball_r: -1deg, shoulder_r: -19deg, elbow_r: 13deg}
  - time: 0.56
    offset: [0.672, 0, -0.005]
    joints: {hip_l: -14deg, knee_l: 10deg, ankle_l: -5deg, ball_l: -20deg, shoulder_l: 16deg, elbow_l: 32deg,
             hip_r: 24deg, knee_r: 5deg, ankle_r: 0, ball_r: 0, shoulder_r: -20deg, elbow_r: 12deg}
  - time: 0.63
    offset: [0.756, 0, 0.002]
    joints: {hip_l: -12deg, knee_l: 24deg, ankle_l: 7deg, ball_l: -27deg, shoulder_l: 15deg, elbow_l: 31deg,
             hip_r: 22deg, knee_r: 10deg, ankle_r: 2deg, ball_r: 0, shoulder_r: -19deg, elbow_r: 13deg}
  - time: 0.7
    offset: [0.84, 0, -0.019]
    joints: {hip_l: -5deg, knee_l: 42deg, ankle_l: 14deg, ball_l: -25deg, shoulder_l: 11deg, elbow_l: 29deg,
             hip_r: 19deg, knee_r: 16deg, ankle_r: 3deg, ball_r: 0, shoulder_r: -15deg, elbow_r: 15deg}
  - time: 0.77
    offset: [0.924, 0, -0.003]
    joints: {hip_l: 6deg, knee_l: 56deg, ankle_l: 8deg, ball_l: -13deg, shoulder_l: 5deg, elbow_l: 26deg,
             hip_r: 13deg, knee_r: 15deg, ankle_r: 0, ball_r: 0, shoulder_r: -9deg, elbow_r: 18deg}
  - time: 0.84
    offset: [1.008, 0, -0.001]
    joints: {hip_l: 16deg, knee_l: 58deg, ankle_l: -2deg, ball_l: 0, shoulder_l: -2deg, elbow_l: 22deg,
             hip_r: 6deg, knee_r: 10deg, ankle_r: -4deg, ball_r: 0, shoulder_r: -2deg, elbow_r: 22deg}
  - time: 0.91
    offset: [1.092, 0, -0.001]
    joints: {hip_l: 23deg, knee_l: 45deg, ankle_l: -5deg, ball_l: 3deg, shoulder_l: -9deg, elbow_l: 18deg,
             hip_r: 0, knee_r: 7deg, ankle_r: -7deg, ball_r: 0, shoulder_r: 5deg, elbow_r: 26deg}
  - time: 0.98
    offset: [1.176, 0, -0.004]
    joints: {hip_l: 26deg, knee_l: 26deg, ankle_l: -3deg, ball_l: 0, shoulder_l: -15deg, elbow_l: 15deg,
             hip_r: -6deg, knee_r: 5deg, ankle_r: -9deg, ball_r: -3deg, shoulder_r: 11deg, elbow_r: 29deg}
  - time: 1.05
    offset: [1.26, 0, -0.009]
    joints: {hip_l: 26deg, knee_l: 11deg, ankle_l: -2deg, ball_l: -1deg, shoulder_l: -19deg, elbow_l: 13deg,
             hip_r: -11deg, knee_r: 5deg, ankle_r: -10deg, ball_r: -11deg, shoulder_r: 15deg, elbow_r: 31deg}
  - time: 1.12
    offset: [1.344, 0, -0.005]
    joints: {hip_l: 24deg, knee_l: 5deg, ankle_l: 0, ball_l: 0, shoulder_l: -20deg, elbow_l: 12deg,
             hip_r: -14deg, knee_r: 10deg, ankle_r: -5deg, ball_r: -20deg, shoulder_r: 16deg, elbow_r: 32deg}
