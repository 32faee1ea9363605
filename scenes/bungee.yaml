# A bungee cord: a rope with a soft end stop. It catches the jumper, stretches, and snaps.
format: scene/1
ground: true
characters:
  jumper: {rig: humanoid, position: [0.4, 0, 7.5], rotation: {axis: [0, 1, 0], angle: 120deg}, velocity: [1, 0, 0]}
joints:
  cord:
    type: distance
    body_a: jumper.shin_l
    body_b: world
    anchor_a: [0, 0, -0.38]
    anchor_b: [0, 0, 8]
    length: [0, 3]
    softness: {frequency: 4, damping_ratio: 0.1}
    break_force: 2500
    break_window: 0.05
