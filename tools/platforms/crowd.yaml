# Work for several threads, which a lone character never is: reflexes, a mesh, a hull, and a heap that is one island.
format: scene/1
ground: true
frames: 180
bodies:
  level:
    motion: static
    shapes:
      - {type: mesh, file: ../../scenes/stairs.obj}
  rock:
    position: [-0.1, -0.55, 2.5]
    velocity: [1.8, 0, 0]
    shapes:
      - {type: hull, points: [[0.13, 0, 0], [-0.12, 0.03, 0], [0, 0.11, -0.05], [0, -0.12, -0.05], [0, 0, 0.11]]}
characters:
  tumbler: {rig: humanoid, position: [-0.1, 0.1, 2.08], velocity: [2.5, 0, 0.5], mode: ragdoll}
  bracer: {rig: humanoid, position: [-0.8, 0.1, 2.08], velocity: [3, 0, 0], mode: normal, reflexes: [brace]}
  stander_0: {rig: humanoid, position: [0, 6, 0], mode: normal, reflexes: [balance, brace]}
  stander_1: {rig: humanoid, position: [0, 9, 0], mode: normal, reflexes: [balance, brace]}
  walker_0: {rig: humanoid, position: [0, 12, 0], mode: normal, clip: walk, root: assisted, reflexes: [balance, brace, get_up]}
  walker_1: {rig: humanoid, position: [0, 15, 0], mode: normal, clip: walk, root: assisted, reflexes: [balance, brace, get_up]}
  faller_0: {rig: humanoid, position: [0, -6, 0.5], velocity: [1, 0, 0], mode: ragdoll}
  faller_1: {rig: humanoid, position: [0, -9, 1.0], velocity: [0, -1, 0], mode: ragdoll}
  faller_2: {rig: humanoid, position: [4, -9, 1.5], velocity: [1, 1, 0], mode: ragdoll}
  heap_0: {rig: humanoid, position: [8, 6, 0.3], rotation: {euler: [0, 90deg, 0], order: xyz}, mode: ragdoll}
  heap_1: {rig: humanoid, position: [8, 6, 0.8], rotation: {euler: [0, 90deg, 0], order: xyz}, mode: ragdoll}
  heap_2: {rig: humanoid, position: [8, 6, 1.3], rotation: {euler: [0, 90deg, 0], order: xyz}, mode: ragdoll}
timeline:
  - {frame: 20, body: stander_0.chest, impulse: [30, 5, 0]}
  - {frame: 25, body: stander_1.chest, impulse: [-120, 0, 0]}
  - {frame: 30, body: walker_0.chest, impulse: [-60, 10, 0]}
  - {frame: 35, body: walker_1.chest, impulse: [200, 40, 0]}
