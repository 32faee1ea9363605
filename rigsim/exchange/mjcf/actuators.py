"""What MuJoCo's actuators give to the drive of the joint that they turn."""

from __future__ import annotations

from math import inf
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from rigsim.exchange.mjcf.model import BALL, PARALLEL, Notes, label, vector
from rigsim.maths import tuples as g
from rigsim.maths.tuples import Vector

_UNLIKE_A_DRIVE = {
    "MUSCLE": "muscles",
    "DCMOTOR": "DC motors",
    "AFFINE": "dampers and other actuators with a variable gain",
    "USER": "actuators that need a program's own code",
}
"""By the type of gain."""


class Actuation(NamedTuple):
    """In the joint's own units."""

    stiffness: float = 0.0
    damping: float = 0.0
    max_torque: float = inf
    drag: float = 0.0
    """Damping that acts with the power off too."""


def _kind(model: Any, part: str, actuator: int) -> str:
    """Return MuJoCo's name for an actuator's type of Trn, Dyn, Gain or Bias."""
    import mujoco

    number = int(getattr(model, f"actuator_{part.lower()}type")[actuator])
    return str(getattr(mujoco, f"mjt{part}")(number).name.partition("_")[2])


def actuators_by_joint(model: Any, notes: Notes) -> dict[int, list[int]]:
    found: dict[int, list[int]] = {}
    for actuator, (target, reference) in enumerate(model.actuator_trnid.tolist()):
        through = _kind(model, "Trn", actuator)
        if through.startswith("JOINT") or (through == "SO3" and reference < 0):
            found.setdefault(target, []).append(actuator)
        else:
            what = "muscles" if _kind(model, "Gain", actuator) == "MUSCLE" else "motors and other actuators"
            where = {"TENDON": "on tendons", "BODY": "for adhesion"}.get(through, "on sites")
            notes.add(f"Dropped {what} {where}", label(model, "actuator", actuator))
    return found


def _drive(model: Any, actuator: int, gear: float, cap: float, name: str, notes: Notes) -> tuple[float, float, float]:
    """Return one actuator's stiffness, damping and top torque. `cap` is the joint's own limit."""
    own, group = model.actuator(actuator), int(model.actuator_group[actuator])
    if 0 <= group <= 30 and model.opt.disableactuator >> group & 1:
        notes.add("Dropped actuators of disabled groups", name)
        return 0.0, 0.0, 0.0
    for part in ("Gain", "Bias"):
        if (kind := _kind(model, part, actuator)) in _UNLIKE_A_DRIVE and (part, kind) != ("Bias", "AFFINE"):
            notes.add(f"Dropped {_UNLIKE_A_DRIVE[kind]}", name)
            return 0.0, 0.0, 0.0
    constant, position, velocity = own.biasprm[:3].tolist() if own.biastype[0] else (0.0, 0.0, 0.0)
    if constant or position > 0 or velocity > 0:
        notes.add("Dropped an actuator's constant bias, or its negative stiffness or damping", name)
    if own.dyntype[0]:
        notes.add("Dropped actuator dynamics, such as filters and integrators", name)
    limits = own.forcerange.tolist() if own.forcelimited[0] else [-inf, inf]
    if position < 0 or velocity < 0:
        if own.ctrllimited.any():
            notes.add("Dropped the `ctrlrange` of servos, as drives take any target", name)
    elif own.ctrllimited.all() and own.ctrlrange.size:
        reach = own.gainprm[0] * own.ctrlrange
        limits = np.clip([reach.min(), reach.max()], *limits).tolist()
    most = min(gear * max(map(abs, limits)), cap)
    if -limits[0] != limits[1] and _kind(model, "Trn", actuator) != "SO3":
        notes.add("An actuator that is stronger one way now has that torque both ways", name)
    if position >= 0 and velocity >= 0:
        if most == inf:
            notes.add("Dropped torque motors that have no limit; give these joints a `drive`", name)
            return 0.0, 0.0, 0.0
        notes.add("Torque motors gave only a drive's `max_torque`, which needs a `stiffness` to act", name)
    return gear * gear * max(-position, 0.0), gear * gear * max(-velocity, 0.0), most


def _gears(model: Any, actuator: int, is_ball: bool) -> list[Vector]:
    """Return the axes that an actuator turns about, each as long as its gear ratio."""
    if _kind(model, "Trn", actuator) == "SO3":
        return [g.X, g.Y, g.Z]
    gear = vector(model.actuator(actuator).gear.ravel()[:3])
    return [gear if is_ball else (gear[0], 0.0, 0.0)]


def actuation(model: Any, joint: int, actuators: list[int], notes: Notes) -> Actuation:
    """Add up the actuators about each axis of a joint, and take the mean over its driven axes."""
    name, is_ball = label(model, "joint", joint), model.jnt_type[joint] == BALL
    shared = float(abs(model.jnt_actfrcrange[joint]).max()) if model.jnt_actfrclimited[joint] else inf
    axes: dict[Vector, tuple[float, ...]] = {}
    drags = getattr(model, "actuator_damping", np.zeros(len(model.actuator_trnid)))
    for actuator in actuators:
        for gear in _gears(model, actuator, is_ball):
            if not (ratio := g.norm(gear)):
                notes.add("Dropped actuators whose `gear` is zero", name)
                continue
            if drag := ratio * ratio * float(drags[actuator]):
                notes.add("Actuator damping became part of the joint's damping", name)
            if any(row := (*_drive(model, actuator, ratio, shared, name, notes), drag)):
                axis = next((axis for axis in axes if abs(g.dot(axis, gear)) > PARALLEL * ratio), g.unit(gear))
                axes[axis] = tuple(a + b for a, b in zip(axes.get(axis, (0.0,) * 4), row, strict=True))
    rows = list(axes.values())
    if is_ball and rows and (len(rows) != 3 or len(set(rows)) > 1):
        notes.add("Averaged the actuators of a ball joint, whose drive is the same about every axis", name)
    mean = Actuation(*(fmean(column) * max(len(rows) / 3, 1) for column in zip(*rows, strict=True)))
    return mean._replace(max_torque=min(mean.max_torque or inf, shared))
