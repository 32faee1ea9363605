# A walk. One arm goes limp and comes back, then a shove knocks the walker down, and it stands up and walks on.
format: scene/1
frames: 520
ground: true
characters:
  walker: {rig: humanoid, mode: normal, clip: walk, root: follow}
timeline:
  - {frame: 60, character: walker, limbs: {shoulder_l: 0}, blend: 0.3}
  - {frame: 130, character: walker, limbs: {shoulder_l: 1}, blend: 0.3}
  - {frame: 180, character: walker, mode: ragdoll}
  - {frame: 180, body: walker.chest, impulse: [60, 70, 0]}
  - {frame: 400, character: walker, recover: true}
