"""Summing up an attempt for each set of clusters that touch or are joined."""

from __future__ import annotations

from typing import Any

import numpy as np

from rigsim.kernels.collision.contact_cache import cluster_of, owning_cluster
from rigsim.kernels.collision.margins import widen_margin
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tables import DYNAMIC
from rigsim.kernels.data.tuning import DYNAMIC_DEPTH_SCALE, HUGE, MOST_WIDENINGS
from rigsim.kernels.islands import NONE, root_of
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.paces import pace_of


@scalar_kernel
def _worse(known: Any, found: Any) -> float:
    """Not a number is the worst."""
    return max(np.float64(known), np.float64(found)) if found < HUGE else HUGE


@scalar_kernel
def _add_bodies(w: Arrays, number: int, root: int) -> None:
    cluster, attempt, errors = w.clusters[number], w.attempts[number], w.errors[root]
    common = w.motions[w.cluster_rows[root].body_row + w.clusters[root].first_body].velocity
    distance, turn, momentum, speed = 0.0, 0.0, 0.0, 0.0
    for body in range(cluster.first_body, cluster.last_body):
        row = w.cluster_rows[number].body_row + body
        travel = w.travels[row]
        for axis in range(3):
            speed = max(speed, np.float64(abs(w.motions[row].velocity[axis] - common[axis])))
        distance, turn = _worse(distance, travel.distance), _worse(turn, travel.turn)
        momentum += np.float64(travel.momentum)
        errors.was_raised |= travel.was_raised != 0
    errors.bodies += cluster.last_body - cluster.first_body
    errors.momentum = np.float64(errors.momentum) + momentum
    errors.turn, errors.speed = _worse(errors.turn, turn), _worse(errors.speed, speed)
    if max(distance, turn) >= HUGE:
        errors.joints = HUGE
    elif distance > cluster.margin and attempt.widenings < MOST_WIDENINGS and widen_margin(w, number, distance):
        errors.outran, attempt.widenings = 1, attempt.widenings + 1


@scalar_kernel
def _add_joints(w: Arrays, cluster: Any, errors: Any) -> None:
    worst, elastic, stiffening, load, count = 0.0, 0.0, 0.0, 0.0, 0
    has_least = cluster.last_body - cluster.first_body == 1
    for place in range(cluster.first_joint, cluster.last_joint):
        if w.joint_ends[w.joint_order[place]].kind != NONE:
            joint, count = w.joint_errors[w.joint_order[place]], 1
            worst, elastic = _worse(worst, joint.error), _worse(elastic, joint.elastic)
            stiffening, load = _worse(stiffening, joint.stiffening), _worse(load, joint.load)
            has_least |= joint.is_compliant > 0.0
            errors.is_anchored |= joint.is_anchored > 0.0
    errors.joints, errors.elastic = _worse(errors.joints, worst), _worse(errors.elastic, elastic)
    errors.elastic_sum, errors.jointed = np.float64(errors.elastic_sum) + elastic, errors.jointed + count
    errors.stiffening, errors.load = _worse(errors.stiffening, stiffening), _worse(errors.load, load)
    errors.least_substeps = max(errors.least_substeps, w.options[0].prop_substeps if has_least else 0)


@scalar_kernel
def _add_contacts(w: Arrays) -> None:
    for place in range(w.counts[0].contacts):
        contact, found = w.contacts[place], w.contact_errors[place]
        if contact.total > 0.0:
            a, b = cluster_of(w, contact.shape_a).motion, cluster_of(w, contact.shape_b).motion
            errors = w.errors[root_of(w, owning_cluster(w, contact))]
            error = np.float64(found.depth) / np.float64(w.options[0].depth_tolerance)
            error /= DYNAMIC_DEPTH_SCALE if a == DYNAMIC and b == DYNAMIC else 1.0
            if error <= 1.0:
                errors.depth = _worse(errors.depth, error)
            elif found.depth > found.first_depth:  # otherwise it is an overlap that is being undone
                errors.sinking = _worse(errors.sinking, error)
            errors.forces[min(a, b)] = _worse(errors.forces[min(a, b)], found.force)
            errors.impulses[min(a, b)] = _worse(errors.impulses[min(a, b)], contact.total)


@scalar_kernel
def collect_errors(w: Arrays) -> None:
    """Fill `errors` for the root of each set. With a fixed count, only the bodies' travel is looked at."""
    own, is_controlled = w.counts[0].own, not w.options[0].substeps
    for place in range(own):
        w.errors[w.group_clusters[place]] = w.blank_errors[0]
    for place in range(own):
        number = w.group_clusters[place]
        root = root_of(w, number)
        cluster, errors = w.clusters[number], w.errors[root]
        errors.pace = max(errors.pace, pace_of(w, cluster))
        _add_bodies(w, number, root)
        if is_controlled:
            _add_joints(w, cluster, errors)
    if is_controlled:
        _add_contacts(w)
