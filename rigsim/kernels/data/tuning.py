"""The solver's constants. Changing one moves bits, so it raises SOLVER_REVISION."""

from __future__ import annotations

from typing import NamedTuple


class Softness(NamedTuple):
    """How a sweep treats a row: Δλ = −mass_scale · m · (rate + bias · error / h) − leak · λ."""

    bias: float
    mass_scale: float
    leak: float


class Sweep(NamedTuple):
    linear: Softness
    angular: Softness


DEFAULT_SUBSTEPS = 16
CORRECTING = Sweep(linear=Softness(0.8, 1.0, 0.3), angular=Softness(0.8, 1.0, 0.3))
"""A load parts a row by leak / bias · h · λ / m. Unless leak > bias / (2 + bias), a mode that the sweeps converge on
slowly, such as a light body between heavy ones, grows. So a high bias gives the stiffest joint that is stable."""
LINKING = Softness(0.3, 1.0, 0.14)
"""Corrects joints that are built from rows. It is gentler, since a rope's direction flips as it runs out."""
RELAXING = Sweep(linear=Softness(0.0, 1.0, 0.0), angular=Softness(0.0, 1.0, 0.0))
"""Takes back the speed that the bias added."""
CLOSING_SPEED, CLOSING_SPIN = 3.0, 20.0
"""m/s and rad/s: the most that correcting a joint's error adds. It bounds no motion of the bodies' own."""
CONTACT_BIAS, CONTACT_LEAK = 0.3, 0.2
"""A leak under half the bias lets slowly converging modes grow, and a stack of boxes then shivers."""
SOFT_DEPTH, LOADED_LEAK = 0.001, 0.02
"""Deeper than this many metres a contact leaks less, so that a hard landing does not sink."""
CHORD_TURN = 0.25
"""rad: a body that turns this far in one substep is too fast for the second-order term, which fades out."""
STRAIN_ONSET, STRAIN_TURN = 0.5, 0.25
"""rad: a body whose joints' loads could turn it by the first in one substep is given inertia to make it the second."""
FIRST_STRAIN_ONSET = 3.0
"""rad: the onset in a frame's first substep, whose workspaces are reported and should hold a body's own inertia."""
TORN_GAP = 0.05
"""m: a joint that is this far open carries only half of its speed limits' impulse into the next substep."""
SWEEP_ONSET, SWEEP_FADE = 0.03, 0.2
"""m: when a slide swings its anchor this far in one substep, its carried impulse starts to fade, over the second."""

EASE_SPIN = 3.0
"""rad/s: how fast a new limit closes on a joint that is outside it."""
EASE_SPEED = 0.5
"""m/s: the same for a moved anchor."""
PUSH_OUT_SPEED = 1.0
"""m/s: the fastest that overlapping shapes are moved apart."""
BOUNCE_SPEED = 0.25
"""m/s: slower impacts do not bounce."""
BOUNCE_SWEEPS = 8

MARGIN = 0.005
"""m: shapes this close are candidates for contact even at rest."""
SURPRISE = 0.25
"""The share of its speed that a moving shape is expected to gain towards another in one frame."""
WHIP = 1.5
"""The same against the ground and scenery, where a miss would let a limb through."""
FRANTIC_SPEED = 20.0
"""m/s: past this, a joint can whip a light body by any amount, so the ground is a candidate at any height."""

SLEEP_SPEED = 0.01
"""m/s"""
SLEEP_DRIFT = 0.05
"""m/s: a body that corrections move faster than this is not still, whatever its velocity."""
SLEEP_ACCELERATION = 0.05
"""m/s²: under this, the reactions on a body are within 0.5% of its weight of those at rest."""
SLEEP_TIME = 0.5
"""s"""
GROUP_BODIES = 184
"""A group takes islands until it has this many bodies. It changes no result."""
