format: profile/1
mirror: {from: _l, to: _r}
slots:
  hip_l: {angular: {twist_limit: [-20deg, 10deg]}}
  knee_*: {ragdoll_angular: {swing_limit: [0, 110deg]}}
  4: {drive: {max_torque: none}}
  "*": {drive: {stiffness: {times: 0.9}}}
bodies:
  head: {mass: 6, shapes: {0: {radius: 0.1}}}
