# The bundled humanoid is shoved from a landing, and tumbles down a flight of stairs with a rock.
format: scene/1
ground: true
frames: 300
bodies:
  level:
    motion: static
    shapes:
      - {type: mesh, file: stairs.obj}
  rock:
    position: [-0.1, -0.55, 2.5]
    velocity: [1.8, 0, 0]
    angular_velocity: [0, 6, 0]
    shapes:
      - type: hull
        points:
          - [0.13, 0.02, 0.01]
          - [-0.12, 0.03, 0.03]
          - [0.01, 0.11, -0.02]
          - [0.02, -0.12, 0.02]
          - [0.04, 0.05, 0.11]
          - [-0.05, -0.05, 0.1]
          - [0.07, -0.05, -0.09]
          - [-0.07, -0.04, -0.09]
          - [-0.01, 0.05, -0.11]
characters:
  hero:
    rig: humanoid
    position: [-0.1, 0.1, 2.08]
    rotation: {euler: [0, 15deg, 10deg], order: xyz}
    velocity: [2.5, 0, 0.5]
    angular_velocity: [0, 2.5, 0]
    mode: ragdoll
