# Two characters on one rig. The second has one slot overridden: a longer left leg whose knee will hardly bend.
# Halfway through the override is removed, and the slot is native again.
format: scene/1
ground: true
characters:
  native: {rig: humanoid, mode: normal, clip: walk, root: follow, position: [0, -0.6, 0.05]}
  edited:
    rig: humanoid
    mode: normal
    clip: walk
    root: follow
    position: [0, 0.6, 0.05]
    overrides:
      knee_l:
        anchor_b: [0, 0, -0.45]
        angular_source: authored
        angular: {swing: limited_hinge, swing_limit: [0, 15deg]}
timeline:
  - {frame: 150, character: edited, clear_override: knee_l}
