"""Every constant of the solver and of what it measures. Changing one moves bits, so it raises SOLVER_REVISION.

h: the substep.  λ: a row's impulse.  m: its effective mass.
"""

from __future__ import annotations

from typing import NamedTuple


class Softness(NamedTuple):
    """A soft step, as in Box2D: Δλ = −mass_scale · m · (rate + bias · error / h) − impulse_scale · λ.

    The last term is the impulse's *decay*.
    """

    bias: float
    mass_scale: float
    impulse_scale: float


class Iteration(NamedTuple):
    """How one pass of the solver treats a joint's rows."""

    linear: Softness
    angular: Softness


DEFAULT_SUBSTEPS = 16

# Joints

BIASED = Iteration(linear=Softness(0.8, 1.0, 0.3), angular=Softness(0.8, 1.0, 0.3))
"""A load opens a row by impulse_scale / bias · h · λ / m. Unless impulse_scale > bias / (2 + bias), a mode that
converges slowly, such as a light body between heavy ones, grows. So a high bias gives the stiffest stable joint."""
ROW_BIASED = Softness(0.3, 1.0, 0.14)
"""For row joints. It is gentler, since a rope's direction flips as it runs out."""
UNBIASED = Iteration(linear=Softness(0.0, 1.0, 0.0), angular=Softness(0.0, 1.0, 0.0))
"""The relax iteration, which takes back the speed that the bias added."""
MAX_LINEAR_BIAS, MAX_ANGULAR_BIAS = 3.0, 20.0
"""m/s and rad/s: the most that correcting a joint's error adds. It bounds no motion of the bodies' own."""
CHORD_TURN = 0.25
"""rad: a body that turns this far in one substep is too fast for the second-order term, which fades out."""
STICKING_SPIN = 1e-3
"""rad/s: slower than this, friction with strength to spare is rigid. Otherwise rounding would make a joint creep."""
TWIST_POLE = 0.03
"""1 + cos θ at 166° of swing. From here to 180°, where twist has no meaning, its limits open."""
SMALL_ANGLE = 0.05
"""rad: up to here an angle and its sine differ by 0.001°."""
EXPLICIT_SPRING_LIMIT = 0.25
"""A spring with (ω·h)² under this is taken at the start of the substep, which loses no energy."""
UNCAPPED = 1e15
"""N or N·m: stands for a cap that was left out."""

# Easing after an edit

EASE_SPIN = 3.0
"""rad/s: how fast a new limit closes on a joint that is outside it."""
EASE_SPEED = 0.5
"""m/s: the same for a moved anchor."""
EASE_RATE = 5.0
"""1/s: a row joint's large error closes at this share of itself."""
DEFAULT_BLEND = 0.25
"""s: how long a change of target takes, and a return of strength, unless told."""

# Overloaded joints

INERTIA_FLOOR_ONSET, INERTIA_FLOOR_TURN = 0.5, 0.25
"""rad: a body whose joints' loads could turn it by the first in one substep is given inertia to make it the second."""
INERTIA_FLOOR_FIRST_ONSET = 3.0
"""rad: the onset in a frame's first substep, whose workspaces are reported and should hold a body's own inertia."""
INERTIA_FLOOR_NEGLIGIBLE = 0.5
"""A floor under this share of a body's inertia is left out, so that most batches write nothing."""
SPEED_LIMIT_LOAD_GAP = 0.005
"""m: speed limits count towards the floor only in a joint this far open. In a closed one they may stop a body dead."""
WARM_START_FADE_GAP, WARM_START_FADE = 0.05, 0.5
"""A joint that is open by the first, in metres, warm-starts its speed limits with only the second's share."""
SLIDE_FADE_ONSET, SLIDE_FADE_RANGE = 0.03, 0.2
"""m: when a slide swings its anchor this far in one substep, its warm start begins to fade, over the second."""

# Regularisation

BLOCK_ROUNDING, SLIDING_BLOCK_ROUNDING = 2e-6, 4e-6
"""Added to the diagonal of an inverse mass matrix, as a share of its size, so rounding never makes a mass negative."""
LEAST_RESPONSE = 1e-3
"""Locked rows leave another row at least this share of its response, or rows that line up would have endless mass."""

# Contacts

CONTACT_BIAS, CONTACT_IMPULSE_SCALE = 0.3, 0.2
"""An impulse scale under half the bias lets slowly converging modes grow, and a stack of boxes then shivers."""
SOFT_DEPTH, LOADED_IMPULSE_SCALE = 0.001, 0.02
"""Deeper than this many metres a contact is stiffer, so that a hard landing does not sink."""
MAX_DEPENETRATION_SPEED = 1.0
"""m/s: the fastest that overlapping shapes are moved apart."""
RESTITUTION_THRESHOLD = 0.25
"""m/s: slower impacts do not bounce."""
RESTITUTION_ITERATIONS = 8
TOUCHING_IMPULSE = 1e-20
"""N·s: marks shapes that overlap as touching, even if parting them leaves no net impulse."""

# Collision

SPECULATIVE_MARGIN = 0.005
"""m: shapes this close get a speculative contact even at rest."""
DYNAMIC_MARGIN_SCALE = 0.25
"""The share of its speed that a moving shape is expected to gain towards another in one frame."""
STATIC_MARGIN_SCALE = 1.5
"""The same against the ground and static or kinematic bodies, where a miss would let a limb through."""
ALWAYS_GROUND_SPEED = 20.0
"""m/s: past this, a joint can fling a light body by any amount, so ground contacts are made at any height."""
BOX_SLOP = 1e-3
"""m: overlaps this thin are not hits, so a box slides over a seam and equal boxes stack on four corners."""
SECOND_FACE_SLOP = 0.25 * BOX_SLOP
"""m: a face of box A must separate by this much more than one of B to be chosen, so that the choice is steady."""
PARALLEL_EDGES = 1e-2
"""The sine below which two edges of boxes give no separating axis."""
PARALLEL_SEGMENTS = 1e-3
"""Below about 2° between two segments, their nearest point drifts to the middle instead of jumping between the ends."""
SHAPELESS_RADIUS = 0.05
"""m: a body with no shapes still counts as moving when it spins."""

# Sleep

SLEEP_SPEED = 0.01
"""m/s"""
SLEEP_DRIFT = 0.05
"""m/s: a body that corrections move faster than this is not still, whatever its velocity."""
SLEEP_ACCELERATION = 0.05
"""m/s²: under this, the reactions on a body are within 0.5% of its weight of those at rest."""
SLEEP_TIME = 0.5
"""s"""

# These change no bit of a run.

REST_SPEED = 0.05
"""m/s: a body is at rest while no point of it is faster than this."""
HUGE = 1e18
"""Past this a state counts as not finite: its square no longer fits a float32."""
UNIT_TOLERANCE = 0.01
"""A turn that overflows is normalised to a rotation of no length, whose words are all finite."""
GROUP_BODIES = 184
"""A group takes islands until it has this many bodies."""
