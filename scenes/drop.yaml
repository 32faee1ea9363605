# The bundled humanoid, limp and tilted, falls about a metre onto the ground.
format: scene/1
ground: true
characters:
  rider:
    rig: humanoid
    position: [0, 0, 1]
    rotation: {euler: [10deg, 20deg, 0], order: xyz}
    mode: ragdoll
