"""The constants of the reflexes, for a figure of 75 kg whose hips are 0.93 m high.

Each is scaled to another figure by its unit: lengths go with the height of the hips, times with its square root, and
masses with the mass. `tools/reflexes/tune.py` searches for those of balance, the assisted root and bracing.
"""

from __future__ import annotations

from functools import lru_cache
from math import sqrt

from rigsim.kernels.data.animation import records

MASS, HIP_HEIGHT, HEIGHT = 75.0, 0.93, 1.8
MAX_FORCE, MAX_TORQUE = 300.0, 200.0

CONSTANTS: dict[str, tuple[float, str]] = {
    # Sensing
    "least_hit": (5.0, "N·s"),  # that is told as an event
    "stun": (60.0, "N·s"),  # a hit of this size dazes it fully
    "regain": (0.8, "s"),  # from fully dazed to well
    "knockout": (108.0, "N·s"),  # at which it gives up at once, and saves its head
    "shock_time": (0.1, "s"),  # within which hits add up to that
    "fall_speed": (3.5, "m/s"),  # downwards, at which it knows that it is falling
    "topple": (0.15, "m"),  # with no balance, it is falling once the capture point is this far beyond its feet
    # Standing
    "stand_gain": (1.69, ""),  # the centre of pressure is at the capture point, plus this times its error
    "alert_gain": (0.682, ""),  # the same, after a step
    "spin_share": (1.29, ""),  # how much angular momentum counts in the capture point
    "sole_middle": (0.435, ""),  # from the heel, as a share of the sole's length
    "sole_length": (0.87, ""),  # how far from there the centre of pressure may be asked to go, likewise
    "sure_length": (0.464, ""),  # and how far it truly can
    "sole_width": (2.31, ""),  # the same, as a share of half the width
    "rest_ahead": (-0.0171, "m"),  # of the middle of the soles, where the centre of mass comes to rest
    "yaw_hold": (0.701, ""),  # how firmly an ankle keeps its shin from turning about the upright
    "standing_flinch": (1.28, ""),  # like `flinch`
    "descend": (0.881, ""),  # how early in a step down it lowers its hips
    "crouch": (-0.0435, "m"),  # while alert
    "sink": (-0.354, ""),  # of the drop that the landing needs, the share taken during the swing
    "late_sink": (2.5, ""),  # and towards its end
    "sink_onset": (0.486, ""),  # the share of the swing at which the one gives way to the other
    "groping": (0.218, "m"),  # lower still, for each swing's time that the foot is overdue
    "rising": (0.961, "m/s"),  # the fastest that it straightens up
    "lean_x": (-0.583, "1/m"),  # of the pelvis, for the capture point's distance beyond the support
    "lean_y": (-1.19, "1/m"),
    "bend_y": (1.11, "1/m"),  # of each joint of the spine, likewise
    "stoop": (0.179, ""),  # rad, while alert
    "slope_lean": (0.972, ""),  # rad towards the hill, for the sine of its slope
    "hike": (0.957, ""),  # and of the upper hip, across one
    "level": (0.41, ""),  # of the pelvis's tilt, the share that the hips are asked to remove
    "firmness": (2.35, ""),  # a leg holds the hips' height fully once it bears the weight over this
    "knee_slack": (0.00288, ""),  # the share of a leg's length that is not used
    "heave": (0.835, ""),  # on one leg, the share of the weight that is pushed
    "give": (0.0646, ""),  # the share of sinking that is not damped
    "arms_out": (0.58, ""),  # rad, while alert
    "arms_forward": (0.3, ""),
    "arms_x": (-1.83, "1/m"),  # more of that, for the capture point's distance
    "elbows": (0.66, ""),
    "lost_reach": (0.9, "m"),  # balance is given up once the capture point is this far beyond the support
    # Stepping
    "trigger": (0.0268, "m"),  # it steps once the capture point is this far beyond the support
    "dither": (0.1, "s"),  # or has been beyond the true soles for this long
    "step_boldness": (0.941, ""),  # how far the larger soles count in planning a step
    "swing_time": (0.269, "s"),
    "hurry": (0.388, "s/m"),  # off that, for the capture point's distance
    "least_swing": (0.196, "s"),
    "pause": (0.0117, "s"),  # between steps
    "lift": (0.0461, "m"),
    "press": (0.00671, "m"),  # how far below the floor the foot is aimed
    "arrive": (1.01, ""),  # the share of the swing at which the foot is over its target
    "toe_up": (-0.0152, ""),  # rad
    "beyond_x": (-0.284, ""),  # overstep, as a share of the capture point's distance
    "beyond_y": (-0.186, ""),
    "outward": (0.0816, "m"),
    "gap": (0.134, "m"),  # the least between the feet, sideways
    "reach": (0.442, "m"),  # the most from the hip
    "long_step": (0.133, ""),  # in choosing a foot, the cost of a step's length
    "same_foot": (0.298, "m"),  # and of using one foot twice
    "patience": (0.0541, "s"),  # of balance, before it brings its feet together
    "shift": (0.0893, "m"),  # how near to the other foot the capture point must first come
    "tidy_time": (0.281, "s"),
    # An assisted root
    "stiffness": (11600.0, "N/m"),
    "run_stiffness": (5640.0, "N/m"),  # from 3.6 m/s
    "damping": (1120.0, "N·s/m"),
    "turn_stiffness": (4450.0, "N·m"),
    "turn_damping": (210.0, "N·m·s"),
    "slack": (0.6, ""),  # the share of the help that a daze removes
    "flinch": (12.0, ""),  # by how much a daze divides the strength of the upper body
    "drift": (0.712, "1/s"),  # at which the path moves over to a character that is dazed, or held back
    "leeway": (0.1, "m"),  # how far back that is
    "lost_distance": (0.4, "m"),
    "lost_time": (0.05, "s"),  # and further by what the clip travels in this
    "handover": (0.23, "m"),  # with balance: the capture point's error at which that takes over
    "stumble_daze": (0.3, ""),  # and the least daze at which it does
    "running": (2.0, "m/s"),  # and the most speed
    "clearance": (0.00601, "m"),  # added under a swinging foot
    "swing_speed": (0.633, "m/s"),  # above which a foot of the clip begins to count as swinging
    "swing_share": (0.493, ""),  # of the root's speed, which is added to that
    "swing_range": (0.693, "m/s"),
    "swing_rate": (10.7, "1/s"),
    "swing_truth": (0.212, ""),  # the share of the pelvis's error that a swinging leg makes up for
    "swing_height": (0.645, ""),  # the same for its height
    "swing_turn": (0.698, ""),  # and for its attitude
    "stance_truth": (0.0247, ""),
    "stance_turn": (-0.214, ""),
    "push": (0.0976, ""),  # how much further a standing leg stretches, for the root's sag
    "push_damping": (3.03e-05, "s"),
    "grip": (0.0323, ""),  # the share of a planted foot's sliding in the clip that is taken out
    "release": (17.1, "1/s"),  # at which a swinging foot gives that back
    "waiting": (15.0, "1/m"),  # how much a clip slows, for the height of a root in flight above it
    "soar": (0.0419, "m"),  # beyond this
    "catch": (0.104, ""),  # the share of the capture point's error by which a swinging foot is moved
    "limp": (0.04, "m"),  # under the foot of a stiff leg, as it swings round
    "swing_toe": (0.11, ""),  # rad
    "foresight": (0.0673, "s"),  # how far ahead a swinging foot looks for the floor
    "tread_rate": (51.6, "1/s"),  # at which it follows what it finds
    "settle": (0.00808, "m"),  # how far below the clip the root is aimed
    "dip": (0.312, ""),  # and lower still, by this share of the height between its feet
    "steady": (0.12, "s"),  # of balance, before it goes on
    "resuming": (0.5, "s"),  # for its clip to come back up to speed
    "veer": (1.5, "1/m"),  # rad for each metre, as it turns back to its course
    # Bracing
    "landed_speed": (0.9, "m/s"),  # below which it has come down
    "landing_tilt": (1.76, ""),  # how much the way down counts in choosing a pose, as the floor comes near
    "brace_strength": (1.0, ""),
    "brace_time": (0.12, "s"),  # to reach the pose
    "leg_strength": (0.48, ""),
    "arm_reach": (1.59, ""),  # an arm's aim, ahead for each unit down
    "arm_spread": (0.65, ""),
    "arm_bend": (0.61, ""),  # rad
    "anticipation": (0.11, "s"),  # how much speed counts in the way that it is falling
    "hold": (0.1, "s"),  # once down, before it lowers itself
    "lowering": (0.5, "s"),
    "relaxing": (0.5, "s"),
    # Getting up
    "stillness": (0.1, "s"),  # of lying, before it begins
    "still_speed": (0.2, "m/s"),
    "rise_fade": (0.45, "s"),  # from the pose that it lies in to the clip
    "rein": (0.27, ""),  # rad: the most that a target leads its joint
    "limb_speed": (5.0, "m/s"),  # at which a limb's drive only brakes it
    "onset": (0.3, "s"),  # of the help
    "raised_from": (0.38, ""),  # the share of its height at which the body begins to be brought over its feet
    "raised_range": (0.06, ""),
    "footed_from": (0.42, ""),  # and the cosine of the root's tilt
    "footed_range": (0.21, ""),
    "base_margin": (0.25, ""),  # the least share of the weight that is aimed at each leg
    "lagging": (0.87, ""),  # the cosine of the root's tilt from the clip, below which the clip slows
    "astray": (0.22, "m"),  # from the centre of mass to the feet, beyond which the clip slows
    "standing_fade": (0.1, "s"),
    "helped_trigger": (0.15, "m"),  # added to `trigger` while it is helped
    "weaning": (1.0, "s"),  # over which the help fades, once balance has it
    "lift_stiffness": (1850.0, "N/m"),
    "centring": (1140.0, "N/m"),  # of the centre of mass, over the feet
    "centring_damping": (370.0, "N·s/m"),
    "rise_stiffness": (294.0, "N·m"),
    "rise_damping": (46.2, "N·m·s"),
    # The figure's own units, for the few numbers that need no name
    "metre": (1.0, "m"),
    "second": (1.0, "s"),
}
TUNING = records(**dict.fromkeys(CONSTANTS, "f8"))


def scale_of(unit: str, mass: float, hip_height: float) -> float:
    """Return by how much a quantity of the reference figure is multiplied for another."""
    size = hip_height / HIP_HEIGHT
    factors, scale = {"N": mass / MASS, "m": size, "s": sqrt(size), "1": 1.0, "": 1.0}, 1.0
    above, _, below = unit.partition("/")
    for part in above.split("·"):
        scale *= factors[part]
    return scale / factors[below]


@lru_cache(maxsize=256)
def tuning_for(mass: float, hip_height: float) -> tuple[float, ...]:
    return tuple(value * scale_of(unit, mass, hip_height) for value, unit in CONSTANTS.values())
