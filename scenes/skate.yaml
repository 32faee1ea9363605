# A rider balances on a board by its drives alone, rolls into a kerb, goes limp, tumbles, and gets up.
format: scene/1
frames: 420
ground: true
bodies:
  kerb: {motion: static, position: [7.4, 0, 0.06], shapes: [{type: box, size: [6, 6, 0.12]}]}
characters:
  board: {rig: skateboard, mode: normal, velocity: [4, 0, 0]}
  rider:
    rig: humanoid
    mode: normal
    pose: crouch
    position: [0, 0, 0.1]
    rotation: {axis: [0, 0, 1], angle: -90deg}
    velocity: [4, 0, 0]
timeline:
  - {frame: 66, character: rider, mode: ragdoll}
  - {frame: 330, character: rider, recover: true, pose: rest}
