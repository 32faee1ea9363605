# A street skateboard of 3.4 kg: a deck, two trucks and four wheels.
#
# The nose points to +X, and the origin is on the floor under the middle of the deck.
# The top of the deck is at z = 0.1, so place a rider's origin 0.1 above the board's.
# Give the board `mode: normal`. Its bushings are drives, which are slack in ragdoll mode.
# Like a real board, it gets speed wobbles unless the weight is forward. At 60 frames a second, a rigid 75 kg load
# runs true at 10 m/s in the middle, and at 20 m/s when it is 5 cm ahead.
format: rig/1

# Trucks and wheels have several times their real inertia, except about a wheel's axle, so that their joints stay
# firm under a rider 375 times a wheel's mass.
bodies:
  deck:
    position: [0, 0, 0.09]
    mass: 1.6
    shapes: [{type: box, size: [0.8, 0.21, 0.02], friction: 1.5}]  # grip tape

  # A truck's body is its hanger and axle. The baseplate counts as part of the deck.
  truck_front: &truck
    position: [0.22, 0, 0.03]
    mass: 0.5
    inertia: [0.005, 0.005, 0.005]
    shapes: [{type: capsule, from: [0, -0.055, 0], to: [0, 0.055, 0], radius: 0.012, friction: 0.2}]
  truck_rear: {<<: *truck, position: [-0.22, 0, 0.03]}

  # A wheel is a sphere of 60 mm. There is no rolling resistance: add `friction` to a wheel's joint for some.
  wheel_front_l: &wheel
    position: [0.22, 0.09, 0.03]
    mass: 0.2
    inertia: [0.0006, 0.0001, 0.0006]  # Y is the axle
    shapes: [{type: sphere, radius: 0.03, friction: 1.2}]  # urethane
  wheel_front_r: {<<: *wheel, position: [0.22, -0.09, 0.03]}
  wheel_rear_l: {<<: *wheel, position: [-0.22, 0.09, 0.03]}
  wheel_rear_r: {<<: *wheel, position: [-0.22, -0.09, 0.03]}

joints:
  # Each truck turns about an axis that rises at 45° towards its own end of the board. With the wheels on the
  # floor, leaning the deck then steers the axles by the same angle, in opposite senses, into the lean.
  truck_front:
    body_a: truck_front
    body_b: deck
    anchor: [0.22, 0, 0.03]
    twist_axis: [0, 1, 0]
    hinge_axis: [1, 0, 1]
    angular: &kingpin {swing: limited_hinge, swing_limit: [-20deg, 20deg], damping: 1}
    # With the bushings slack, friction keeps the deck from tipping under its own weight.
    ragdoll_angular: &slack {<<: *kingpin, friction: 0.5}
    drive: &bushings {stiffness: 60}  # N·m/rad: raise it to tighten the trucks
  truck_rear:
    body_a: truck_rear
    body_b: deck
    anchor: [-0.22, 0, 0.03]
    twist_axis: [0, 1, 0]
    hinge_axis: [-1, 0, 1]
    angular: *kingpin
    ragdoll_angular: *slack
    drive: *bushings

  # `hinge` turns without end about Y and holds the wheel square on its axle; `free` would let it flop over.
  # The speed limit is in rad/s, and 2000 is 60 m/s. Zero would be a brake.
  wheel_front_l:
    body_a: wheel_front_l
    body_b: truck_front
    anchor: [0.22, 0.09, 0.03]
    angular: &bearing {swing: hinge, twist: locked, swing_speed_limit: 2000}
  wheel_front_r: {body_a: wheel_front_r, body_b: truck_front, anchor: [0.22, -0.09, 0.03], angular: *bearing}
  wheel_rear_l: {body_a: wheel_rear_l, body_b: truck_rear, anchor: [-0.22, 0.09, 0.03], angular: *bearing}
  wheel_rear_r: {body_a: wheel_rear_r, body_b: truck_rear, anchor: [-0.22, -0.09, 0.03], angular: *bearing}
