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


# Error control. An error is a share of its tolerance.

LEAST_SUBSTEPS = 4
USUAL_SUBSTEPS = 16
"""For what has no error to steer by: a first frame, a kinematic body, and joints that cannot be met. It is also the
least for a spring or a body on its own, whose flight, bounce and rest have errors that no joint shows."""
STEERED_SUBSTEPS = 64
"""Only a joint that misses takes the count past this."""
LEAST_REFINEMENT, MOST_REFINEMENT = 1.5, 8.0
AIM_WORST, AIM_TYPICAL = 0.8, 1 / 6
"""The errors that the count is steered to: of the worst joint, and the mean of each character's worst."""
MOST_LOOSENESS = 2.0
"""A tolerance that is k² times the default raises AIM_TYPICAL by k, and lowers LEAST_SUBSTEPS by k, up to this k.
Whoever loosens it wants speed, and needs less room for the frames in which a limb lands."""
AIM_STIFFENING, MOST_STIFFENING = 0.5, 2.0
"""(ω·h)² of the wobble that its joints' loads give a body: what is steered to, and what is done again."""
AIM_TURN, MOST_TURN = 0.2, 0.25
"""rad: the same for how far a body turns in a substep."""
SLENDERNESS = 10.0
"""A body whose moments of inertia differ by more than this should turn less. The relax iteration uses the inertia from
before the turn, so spin that it gives about the light axis would land on a heavy one, and make energy."""
AIM_COARSER = 0.8
"""A count comes down only if the errors would then be under this share of their aims, so that it does not flicker."""
LARGE_SET, AIM_LARGE = 128, 0.9
"""A set of this many bodies, such as a pile, takes the second for AIM_WORST of its joints and for AIM_COARSER: all of
it pays for one joint. It fills its own lanes, so its count need not be a rung."""
MOST_RISE = 1.2
"""Steering multiplies a count by no more than this. The peak of an impact has passed by the next frame."""
MEMORY, CALM_MEMORY, CALM_SPEED = 0.6, 0.97, 0.3
"""The share of a needed count that is remembered a frame later, and the same for what hangs, or moves as one to within
the third, in m/s. A count that rose and fell in time with a load's bounce would keep that going."""
DEPTH_TOLERANCE, DEPTH_TOLERANCE_RANGE, DYNAMIC_DEPTH_SCALE = 1.5, (0.002, 0.015), 2.0
"""How deep a contact may sink, in gap tolerances; the range of that in metres; and its scale between dynamic bodies."""
FORGIVEN_MOST, FORGIVEN_RATE = 0.8, 1.0
"""The most error that a finer substep forgives, and how much of that is taken up in a second."""
YIELDING_SUBSTEPS = 32
"""Contacts give only once this many have failed. With fewer, a hard landing would go through the floor."""
LEAST_CAP_SHARE, CAP_RELEASE = 0.05, 4.0
"""A cap falls at most to this share in one attempt. It is lifted once it is that many times the force."""
BYSTANDER_SHARE, CAUSE_SHARE = 0.25, 0.02
"""Contacts are not made to give if their force is under the first share of another kind's. Their cap is not lowered
further once it is under the second share of the joints' load."""
SQUEEZE, CRUSH = 3.0, 10.0
"""Contacts give only if their impulse is the first times what the bodies' momentum changed by: it is no impact.
At the second, a kinematic body's give with no further proof that they are the cause."""
HELPED = 0.8
"""A lower cap has helped if it left no more than this share of the error."""
USUAL_ARM = 0.1
"""m: puts torques beside forces."""
MOST_ATTEMPTS = 10
PROBE_FRAMES = 8
"""How often a very high count is tried against a lower one."""
EXCUSE, EXCUSED_FRAMES = 1.5, 64
"""A miss that nothing helps is put up with until it changes by this factor, or for that many frames."""

# Joints

BIASED = Iteration(linear=Softness(0.8, 1.0, 0.3), angular=Softness(0.8, 1.0, 0.3))
"""A load opens a row by impulse_scale / bias · h · λ / m. Unless impulse_scale > bias / (2 + bias), a mode that
converges slowly, such as a light body between heavy ones, grows. So a high bias gives the stiffest stable joint."""
UNBIASED = Iteration(linear=Softness(0.0, 1.0, 0.0), angular=Softness(0.0, 1.0, 0.0))
"""The relax iteration, which takes back the speed that the bias added."""
MAX_LINEAR_BIAS, MAX_ANGULAR_BIAS = 3.0, 20.0
"""m/s and rad/s: the most that correcting a joint's error adds. It bounds no motion of the bodies' own."""
GENTLE_SPEED, GENTLE_RATE = 0.1, 10.0
"""After a miss, or where refining has run out, a gap closes at the first, in m/s, or at the second times itself a
second. A chain that snapped its gaps shut would fling what hangs from it."""
CHORD_TURN = 0.35
"""rad: a joint's second-order term fades with the square of a body's turn in one substep, and is gone at this.
Taken in full, it would leave an error of the fourth order that makes energy; this way the error loses some."""
KINK = 0.9
"""A row that keeps less than this share of its direction through a substep has met a corner, such as a length that
passes through zero. It gets no second-order term."""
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
INERTIA_FLOOR_RELEASE = 0.9
"""The share of added inertia that lasts to the next substep. A row's stiffness goes with its mass, so inertia that came
and went in time with a wobble would pump energy in."""
INERTIA_FLOOR_NEGLIGIBLE = 0.5
"""A floor under this share of a body's inertia is left out, so that most batches write nothing."""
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
PARTING_SPEED, PARTING_SHARE = 0.1, 0.75
"""A contact that is parting faster than the first, in m/s, sheds the second's share of its impulse in a substep."""
CURVED_CONTACT_TURN = 0.03
"""rad: contacts allow for the curve of a body's points if it turns this far in a substep."""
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
MARGIN_GROWTH, MOST_WIDENINGS = 2.0, 4
"""A frame in which a body outran its margin is done again with this many times its travel, at most so many times."""
BOX_SLOP = 1e-3
"""m: overlaps this thin are not hits, so a box slides over a seam and equal boxes stack on four corners."""
SECOND_FACE_SLOP = 0.25 * BOX_SLOP
"""m: a face of box A must separate by this much more than one of B to be chosen, so that the choice is steady."""
TUMBLING_REACH = 0.5
"""Boxes that may move this share of their least half-size get contacts at their other corners too."""
PARALLEL_EDGES = 1e-2
"""The sine below which two edges of boxes give no separating axis."""
PARALLEL_SEGMENTS = 1e-3
"""Below about 2° between two segments, their nearest point drifts to the middle instead of jumping between the ends."""
SHAPELESS_RADIUS = 0.05
"""m: a body with no shapes still counts as moving when it spins."""

# Meshes and hulls

LEAST_AREA = 1e-14
"""m²: a triangle with less than half of this has no normal, and is passed over."""
SHARP_FOLD, FLAT_FOLD = 0.0437, 1e-4
"""Tangents of half the angle between two faces. An edge that is convex by more than the first, 5°, has contacts of its
own. Under the second it is flat."""
CRACK_FOLD = 14.0
"""A hollow whose faces are within 8° of shut is a crack, which nothing enters."""
GRAZING_COSINE = 0.9
"""A box or hull that just touches a triangle, from farther off its normal than this, is passing it by."""
SAME_SIDE_COSINE = 0.5
"""Directions that are nearer than this to a triangle's normal, or to its opposite, say which side is meant."""
FACE_SPREAD = 0.046
"""A face counts past a convex edge that is not sharp by this share of the height above it, so no gap opens there."""
LEAST_GIVE = 2e-5
"""m: it counts this far past any other, for the sake of rounding."""
EDGE_GATE = 0.02
"""The sine by which a sharp edge's normal may lean over one of its faces."""
SEAM_WIDTH = 0.002
"""m: an edge is joined to whatever lies this near."""
PROBE_SPACING, MOST_PROBES = 0.1, 16
"""A sharp edge is searched once, every so many metres, for parts of its own mesh that cover it. One that is too long
for that is searched whenever something is near."""
MOST_NEIGHBOURS = 32
"""It is tested against no more shapes than this, and stays sharp where others meet it."""
HIDDEN_DEPTH = 0.005
"""m: a box or hull that is no deeper than this in one face does not meet the faces that are hidden behind it."""
LEAST_VICINITY_SHAPES, VICINITY_TRIANGLES = 4, 256
"""That many shapes of a cluster share one search for triangles, if it finds no more than so many."""
FEW_FACETS, MOST_FACETS = 48, 512
"""A capsule has a contact for each triangle in reach, up to the first, or the second if it may go as far as its radius.
Past that, only the points that bear it are kept. The same goes for runs of sharp edges."""
MOST_PATCHES, PATCH_STEPS = 32, 10
"""Those are kept for so many normals, each rounded to this many steps along an axis."""
LEAST_TILT = 0.02
"""rad: the points that bear a shape are those that would be deepest if it were tilted by at least this."""
SAME_POINT = 5e-4
"""m"""
MOST_ADVANCES = 8
"""How often two shapes are moved on to the plane between them, to find when they meet."""
CORE_SHARE = 0.9
"""A fast box or hull also meets a mesh as a ball of this share of its inner radius, which no tumble can get past."""

# Floors and walls, for a root that follows. A length is a share of the height at which the root stands.

STEP_HEIGHT = 0.4
"""What is higher than this is a wall, and what is lower is a step."""
WALKABLE_COSINE = 0.64
"""A slope of over 50° is a wall."""
FLOOR_TOLERANCE = 0.08
"""A character that is placed, or that its clip lifts, no higher than this above a floor stands on it."""
FLOOR_LAG, FLOOR_LOOK_AHEAD = 0.2, 0.3
"""The floor's height is smoothed over this many seconds, or over this length if that is passed sooner."""
FOOTPRINT = 0.25
"""A root is held up until it is this far past an edge."""
LEVEL_ROUNDING = 1e-6
"""m: a floor that is level to within this moves no bit."""
LEG_RADIUS, WALL_MARGIN = 0.16, 0.06
"""The legs meet walls as a column of the first radius. They and the trunk stop short by the second."""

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
BLOCK_BODIES = 4 * GROUP_BODIES - 1
"""A large island's clusters take their own joints and contacts in blocks of about this size, which stay in cache."""
PREFETCH_ROWS = 256
"""A batch prefetches the rows of one that is at least this far ahead in the pool, which may outgrow the caches."""
LEAST_SHARE = 128
"""Bodies times substeps: less work than this is not worth another thread."""
