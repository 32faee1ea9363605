# A bead on a helix, with a character hanging from it. The helix is two expressions, each held at 0.
format: scene/1
ground: true
bodies:
  bead: {position: [0.6, 0, 4], mass: 5, shapes: [{type: sphere, radius: 0.08}]}
characters:
  rider: {rig: humanoid, position: [0.6, 0, 2.1]}
joints:
  helix:
    type: custom
    bodies: [bead]
    expression:
      - a.position.x - radius * cos((a.position.z - top) * turn)
      - a.position.y - radius * sin((a.position.z - top) * turn)
    parameters: {radius: 0.6, top: 4, turn: 6}
  strap: {type: distance, body_a: rider.chest, body_b: bead, anchor_a: [-0.1, 0, 0.15], length: [0, 0.6]}
