# A 140 kg weight falls, and hauls a limp character up by one hand through a pulley.
format: scene/1
ground: true
bodies:
  weight: {position: [0, -1.5, 1.9], mass: 140, shapes: [{type: box, size: [0.35, 0.35, 0.35]}]}
characters:
  rider: {rig: humanoid, position: [0.9, 0.5, 0.12], rotation: {axis: [0, 1, 0], angle: -90deg}}
joints:
  hoist:
    type: pulley
    body_a: weight
    body_b: rider.hand_l
    anchor_a: [0, 0, 0.175]
    anchor_b: [0, 0.02, -0.1]
    fixed_a: [0, -1.5, 4]
    fixed_b: [0, 0.5, 4]
    ratio: 0.6  # the hand rises 1 m for each 0.6 m that the weight falls
