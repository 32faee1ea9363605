"""What to do about an attempt's errors: refine and redo, let contacts give, give up, or keep it and plan ahead.

n: the count of substeps.  e: an error, as a share of its tolerance. A steady load's error goes with 1 / n².
Each function takes the root of a set of clusters, and its `Attempt` and `Errors`. The caller tells the others.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from rigsim.kernels.data import tuning as t
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.control import (
    CAPPED,
    DYNAMIC_CONTACTS,
    GAVE_UP,
    KINEMATIC_CONTACTS,
    PROBED,
    REFINED,
    STATIC_CONTACTS,
)
from rigsim.kernels.data.tables import DYNAMIC, KINEMATIC, STATIC
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.paces import rung_from, substeps_at


@scalar_kernel
def _within(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@scalar_kernel
def _worst(errors: Any) -> float:
    """A wobble or a turn that is too fast for the substep counts as a miss, before it has grown into one."""
    turn = np.float64(errors.turn) / t.MOST_TURN
    return max(np.float64(errors.joints), np.float64(errors.stiffening) / t.MOST_STIFFENING, turn)


@scalar_kernel
def _force(errors: Any, contacts: int) -> float:
    """Return the greatest force at some kinds of contact."""
    most = 0.0
    for motion in (STATIC, KINEMATIC, DYNAMIC):
        most = max(most, np.float64(errors.forces[motion])) if contacts >> motion & 1 else most
    return most


@scalar_kernel
def is_at_cap(root: Any, errors: Any) -> bool:
    return bool(root.yielding and _force(errors, root.yielding) > 0.99 * np.float64(root.force_cap))


@scalar_kernel
def _squeeze(root: Any, errors: Any, motion: int) -> float:
    """Return the impulse of the contacts with one kind of body, unless they give already or an impact explains it."""
    impulse = np.float64(errors.impulses[motion])
    return 0.0 if root.yielding >> motion & 1 or impulse < t.SQUEEZE * np.float64(errors.momentum) else impulse


@scalar_kernel
def _next_to_yield(root: Any, errors: Any) -> int:
    """Return the kind of contact that should give next, or 0.

    A kinematic body goes first, unless it has little to do with it. Static ones give only to a joint that is
    anchored: whatever is free can get out of their way, and must not fall through the floor.
    """
    kinematic, dynamic = _squeeze(root, errors, KINEMATIC), _squeeze(root, errors, DYNAMIC)
    static = _squeeze(root, errors, STATIC) if errors.is_anchored else 0.0
    least = t.BYSTANDER_SHARE * max(kinematic, dynamic, static)
    if kinematic > least or dynamic > least:
        return KINEMATIC_CONTACTS if kinematic > least else DYNAMIC_CONTACTS
    return STATIC_CONTACTS if static > 0.0 else 0


@scalar_kernel
def _refined(w: Arrays, count: int, error: float) -> int:
    """Aim at half the tolerance. An impact's error falls more slowly than a load's, about as n^−1.3."""
    excess = 2.0 * error
    factor = _within(np.sqrt(excess * np.sqrt(excess)), t.LEAST_REFINEMENT, t.MOST_REFINEMENT)
    return rung_from(w, count * factor, True)


@scalar_kernel
def _lower_cap(root: Any, attempt: Any, errors: Any, contacts: int) -> None:
    if contacts & ~root.yielding:
        root.yielding, attempt.failed_caps = root.yielding | contacts, 0
    root.force_cap = _force(errors, contacts) * _within(0.5 / np.float64(errors.joints), t.LEAST_CAP_SHARE, 0.5)
    attempt.remedy = CAPPED


@scalar_kernel
def _review_remedy(attempt: Any, errors: Any, count: int) -> None:
    """Note whether the last remedy helped.

    Constraints that contradict each other miss by as much at any count, while their impulses grow with n².
    An impact's impulse is the same at any count.
    """
    error, load = _worst(errors), np.float64(errors.load)
    before, load_before = np.float64(attempt.last_error), np.float64(attempt.last_load)
    if attempt.remedy == REFINED:
        ratio = count / attempt.last_substeps
        attempt.is_conflict = before < error * np.sqrt(ratio) < t.HUGE and load > ratio * load_before
    elif attempt.remedy == CAPPED:
        attempt.failed_caps += error > t.HELPED * before
        attempt.is_conflict = attempt.is_conflict and load > t.HELPED * load_before
    attempt.last_error, attempt.last_load = error, load


@scalar_kernel
def _try_remedy(w: Arrays, root: Any, attempt: Any, errors: Any) -> bool:
    """Choose how to redo an attempt in which a joint missed, and say whether there is a way."""
    count, error, most = substeps_at(w.counts[0].pace), _worst(errors), w.options[0].max_substeps
    _review_remedy(attempt, errors, count)
    may_yield = count >= t.YIELDING_SUBSTEPS and attempt.judged < t.MOST_ATTEMPTS and 1.0 < errors.joints < t.HUGE
    is_cause = is_at_cap(root, errors) and root.force_cap * w.frame_seconds[0] > t.CAUSE_SHARE * np.float64(errors.load)
    is_crushed = errors.impulses[KINEMATIC] > t.CRUSH * np.float64(errors.momentum)
    if may_yield and is_cause and (attempt.failed_caps < 2 or is_crushed):
        _lower_cap(root, attempt, errors, root.yielding)
    elif count < most:
        root.next_substeps, root.excused = _refined(w, count, error), 0.0
        attempt.remedy, attempt.last_substeps, attempt.failed_caps = REFINED, count, 0
    elif not attempt.last_substeps and most > t.USUAL_SUBSTEPS:
        root.next_substeps, attempt.remedy, attempt.last_substeps = most // 4, PROBED, count
    elif may_yield and (attempt.is_conflict or is_crushed) and _next_to_yield(root, errors):
        _lower_cap(root, attempt, errors, _next_to_yield(root, errors))
    elif attempt.is_conflict and count > t.USUAL_SUBSTEPS:
        root.next_substeps, root.excused, root.yielding = t.USUAL_SUBSTEPS, t.EXCUSE * error, 0
        attempt.remedy = GAVE_UP
    else:
        return False
    return True


@scalar_kernel
def must_redo(w: Arrays, root: Any, attempt: Any, errors: Any) -> bool:
    """Judge an attempt. If it fails, set the next one's pace and caps."""
    count = substeps_at(w.counts[0].pace)
    if w.options[0].substeps or attempt.remedy == GAVE_UP:
        return bool(errors.outran)
    if errors.was_raised and count > t.STEERED_SUBSTEPS and not root.missed_frames:
        root.missed_frames = 1  # Refining has run out. The redo is gentle.
        return True
    if _worst(errors) > max(1.0, np.float64(root.excused)):
        return _try_remedy(w, root, attempt, errors) or bool(errors.outran)
    limit = min(t.STEERED_SUBSTEPS, w.options[0].max_substeps)
    if errors.sinking > 0.0 and count < limit and not root.yielding and root.excused == 0.0:
        root.next_substeps = min(_refined(w, count, np.float64(errors.sinking)), limit)
        return True
    return bool(errors.outran)


@scalar_kernel
def _aim(errors: Any, usual: float) -> float:
    return t.AIM_LARGE if errors.bodies >= t.LARGE_SET else usual


@scalar_kernel
def _demand(w: Arrays, errors: Any) -> float:
    """Return the square of how many times the present count the next frame should have."""
    turn = np.float64(errors.turn) / t.AIM_TURN
    return max(
        np.float64(errors.elastic) / _aim(errors, t.AIM_WORST),
        np.float64(errors.elastic_sum) / (max(errors.jointed, 1) * np.float64(w.options[0].typical_error)),
        np.float64(errors.stiffening) / t.AIM_STIFFENING,
        min(max(np.float64(errors.depth), np.float64(errors.sinking)) / t.AIM_WORST, 1.0),
        turn * turn,
    )


@scalar_kernel
def _steer(w: Arrays, root: Any, errors: Any, count: int) -> int:
    demand = _demand(w, errors)
    needed = count * np.sqrt(demand / _aim(errors, t.AIM_COARSER))
    is_calm = errors.is_anchored or errors.speed < t.CALM_SPEED
    root.recent_substeps = max(min(needed, count), root.recent_substeps * (t.CALM_MEMORY if is_calm else t.MEMORY))
    if demand > 1.0:
        wanted = max(min(count * min(np.sqrt(demand), t.MOST_RISE), t.STEERED_SUBSTEPS), np.float64(count))
    else:
        wanted = _within(np.float64(root.recent_substeps), 0.5 * count, count)
    root.steady_frames = root.steady_frames + 1 if wanted > 0.85 * count and count > t.STEERED_SUBSTEPS else 0
    if root.steady_frames == t.PROBE_FRAMES:  # the error may be one that no count removes
        wanted = root.recent_substeps = 0.7 * count
        root.steady_frames = 0
    return rung_from(w, max(wanted, np.float64(errors.least_substeps)), errors.bodies < t.LARGE_SET)


@scalar_kernel
def _steer_cap(w: Arrays, root: Any, errors: Any, count: int) -> int:
    """While contacts give, it is their cap that holds the joints, so the count can come down."""
    wanted = rung_from(w, max(0.5 * count, t.YIELDING_SUBSTEPS), True)
    share = wanted / count
    root.force_cap *= min(share * share * t.AIM_WORST / max(np.float64(errors.joints), 1e-9), 2.0)
    return wanted


@scalar_kernel
def plan_next_frame(w: Arrays, root: Any, attempt: Any, errors: Any) -> None:
    count, error = substeps_at(w.counts[0].pace), _worst(errors)
    root.missed_frames = root.missed_frames % t.EXCUSED_FRAMES + 1 if error > 1.0 else 0
    if attempt.remedy == GAVE_UP:
        root.excused = t.EXCUSE * error
    if error <= 1.0 or t.EXCUSE * t.EXCUSE * error < root.excused or root.missed_frames == t.EXCUSED_FRAMES:
        root.excused = 0.0
    if error > 1.0:  # From a quarter, the next frame sees at little cost whether refining still helps.
        root.next_substeps = max(count // 4, min(count, t.USUAL_SUBSTEPS))
    elif is_at_cap(root, errors):
        root.next_substeps = _steer_cap(w, root, errors, count)
    else:
        root.next_substeps = _steer(w, root, errors, count)
    if not is_at_cap(root, errors) and t.CAP_RELEASE * _force(errors, root.yielding) < root.force_cap:
        root.yielding = 0
