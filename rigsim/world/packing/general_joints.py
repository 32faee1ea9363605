"""A general joint as the solver's records."""

from __future__ import annotations

from math import tau
from typing import Any

import numpy as np

from rigsim.kernels.data.joints import OPEN, JointSettings, JointState
from rigsim.kernels.data.tuning import UNCAPPED
from rigsim.kernels.dynamics.constraint import PINNED, SLIDING
from rigsim.maths.arrays import Array
from rigsim.maths.memo import memoised
from rigsim.model import WORLD, Angular, Cone, Joint, MassFrame
from rigsim.model.bodies.mass import inward

_NAMED_RANGES = {"locked": (0.0, 0.0), "free": (-OPEN, OPEN), "hinge": (-OPEN, OPEN)}


def _swing(angular: Angular) -> tuple[tuple[float, float], tuple[float, float], tuple[float, float]]:
    """Return the ranges about Y and Z, measured from the centre, and that centre."""
    limit = angular.swing_limit
    if isinstance(limit, Cone):
        y, z = (0.0 if low <= 0.0 <= high else (low + high) / 2 for low, high in (limit.y, limit.z))
        return (limit.y[0] - y, limit.y[1] - y), (limit.z[0] - z, limit.z[1] - z), (y, z)
    span = _NAMED_RANGES[angular.swing] if limit is None else limit if isinstance(limit, tuple) else (-limit, limit)
    return span, span if angular.swing in ("cone", "free") else (0.0, 0.0), (0.0, 0.0)


@memoised
def joint_settings(joint: Joint, angular: Angular, frame_a: MassFrame, frame_b: MassFrame) -> Array:
    """Return one record. Every frame goes through its body's mass frame, so moving that moves no joint."""
    a, b = inward(frame_a), inward(frame_b)
    linear = [
        _NAMED_RANGES[axis] if isinstance(axis, str) else axis
        for axis in (joint.linear.x, joint.linear.y, joint.linear.z)
    ]
    swing_y, swing_z, centre = _swing(angular)
    ranges = (angular.twist_limit or _NAMED_RANGES[angular.twist], swing_y, swing_z)
    values: dict[str, Any] = {
        "rotation_a": a.frame_outward(joint.rotation_a),
        "anchor_a": a.point_outward(joint.anchor_a),
        "rotation_b": b.frame_outward(joint.rotation_b),
        "anchor_b": b.point_outward(joint.anchor_b),
        "linear_rotation_b": b.frame_outward(joint.linear_rotation_b or joint.rotation_b),
        "linear_min": [low for low, _ in linear],
        "linear_max": [high for _, high in linear],
        "angular_min": [low for low, _ in ranges],
        "angular_max": [high for _, high in ranges],
        "centre_y": centre[0],
        "centre_z": centre[1],
        "is_hinge": angular.swing not in ("cone", "free"),
        "is_lopsided": isinstance(angular.swing_limit, Cone),
        "swing_speed_limit": angular.swing_speed_limit,
        "twist_speed_limit": angular.twist_speed_limit,
        "friction": angular.friction,
        "damping": angular.damping,
        "a_is_world": joint.body_a == WORLD,
        "b_is_world": joint.body_b == WORLD,
    }
    if drive := joint.drive:
        cap = UNCAPPED if drive.max_torque is None else drive.max_torque
        values |= {"drive_stiffness": drive.stiffness, "drive_damping": drive.damping, "drive_max_torque": cap}
    record = np.zeros(1, JointSettings.dtype)
    for name, value in values.items():
        record[name] = np.add(value, 0.0)  # −0 and 0 are one setting
    record.flags.writeable = False
    return record


def joint_kinds(settings: Array) -> Array:
    slides = (settings["linear_min"] != 0).any(axis=1) | (settings["linear_max"] != 0).any(axis=1)
    return np.where(slides, SLIDING, PINNED)


def fresh_states(settings: Array) -> Array:
    """Return the states of joints that have not been solved yet. They ease in from wherever they stand."""
    states = np.zeros(len(settings), JointState.dtype)
    low, high = settings["angular_min"], settings["angular_max"]
    nearest_turn = np.where(high - low < tau, (low + high) / 2, np.clip(0, low, high))
    states["twist"], states["hinge"] = nearest_turn[:, 0], nearest_turn[:, 1]
    states["normal_y"], states["linear_slack"], states["angular_slack"] = 1, OPEN, OPEN
    return states
