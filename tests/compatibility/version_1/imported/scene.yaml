format: scene/1
ground: true
characters:
  hero: {rig: hero.yaml, mode: normal, clip: walk.bvh, root: follow}
timeline:
  - {frame: 5, character: hero, clip: walk.bvh, clip_end: 0.9, clip_start: 0.1, strength: 0.8}
