# A walker stumbles at a hit, and goes on. A hard one throws it down the stairs: it braces, gets up and walks on.
format: scene/1
frames: 660
ground: true
bodies:
  stairs:
    motion: static
    shapes:
      - {type: box, size: [6.0, 3, 0.17], center: [-3.0, 0, 0.595]}
      - {type: box, size: [6.3, 3, 0.17], center: [-2.85, 0, 0.425]}
      - {type: box, size: [6.6, 3, 0.17], center: [-2.7, 0, 0.255]}
      - {type: box, size: [6.9, 3, 0.17], center: [-2.55, 0, 0.085]}
characters:
  hero:
    rig: humanoid
    position: [-4.2, 0, 0.68]
    mode: normal
    clip: walk
    root: assisted
    reflexes: [balance, brace, get_up]
timeline:
  - {frame: 70, body: hero.chest, impulse: [-60, 10, 0]}
  - {frame: 250, body: hero.chest, impulse: [110, 25, 0]}
