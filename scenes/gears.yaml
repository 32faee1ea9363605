# A gear train in two dimensions. A motor turns the small gear, and each drives the next at half its speed.
format: scene/1
dimension: 2d
bodies:  # each gear is drawn as a cross, and an `angle` joint stands in for the teeth
  small:
    position: [0, 0, 1]
    collide: false
    shapes: [{type: box, size: [0.3, 0.05, 0.04]}, {type: box, size: [0.04, 0.05, 0.3]}]
  middle:
    position: [0.45, 0, 1]
    collide: false
    shapes: [{type: box, size: [0.6, 0.05, 0.05]}, {type: box, size: [0.05, 0.05, 0.6]}]
  large:
    position: [1.35, 0, 1]
    collide: false
    shapes: [{type: box, size: [1.2, 0.05, 0.06]}, {type: box, size: [0.06, 0.05, 1.2]}]
joints:
  drive: {type: hinge, body_a: small, body_b: world, anchor: [0, 0, 1], motor: {speed: 4, max_torque: 0.5}}
  middle_axle: {type: hinge, body_a: middle, body_b: world, anchor: [0.45, 0, 1]}
  large_axle: {type: hinge, body_a: large, body_b: world, anchor: [1.35, 0, 1]}
  first_mesh: {type: angle, body_a: small, body_b: middle, ratio: -0.5}
  second_mesh: {type: angle, body_a: middle, body_b: large, ratio: -0.5}
