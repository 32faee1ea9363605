"""A humanoid skeleton as a rig with the bundled humanoid's names, slots, rest pose and joint frames."""

from collections.abc import Callable
from math import sqrt
from operator import attrgetter
from typing import Any

import numpy as np

from rigsim.documents.values import Range
from rigsim.exchange.anatomy.bind_pose import Stance
from rigsim.exchange.anatomy.bone_map import NECK, PARENTS, SPINE, parent_among
from rigsim.exchange.importing.capsule_fit import skin_by_body
from rigsim.exchange.importing.humanoid_shapes import humanoid_rods
from rigsim.exchange.importing.unscaled_rig import Draft, figures, weighed
from rigsim.exchange.readers.skeleton import SkeletonFile
from rigsim.maths.tuples import DEGREE
from rigsim.model import Angular, Cone, Drive, Joint, Rig, load_rig

_HEIGHT, _MASS = 1.8, 75.0
"""The bundled humanoid's."""
_EXTRA = {
    "spine": 10,
    "neck": 12,
    "head": 15,
    "clavicle": 12,
    "upper": 20,
    "hand": 15,
    "thigh": 18,
    "foot": 18,
    "toe": 10,
}
"""Degrees added to each range: captured motion carries its markers' errors, and piles some bends into one joint."""
_TOE_FRICTION = 0.4
"""In N·m. With less, the light toes of a figure that lies on its face may never come to rest."""
_WIDEST = 160
_STRENGTH = 2.0
"""Captured motion is brisker than the bundled humanoid's drives are made for."""


def usual_mass(height: float) -> float:
    """Return a mass between those of constant density and of a constant body mass index."""
    size = height / _HEIGHT
    return figures(_MASS * size * size * sqrt(size))


def humanoid_draft(file: SkeletonFile, stance: Stance) -> Draft:
    origins = stance.positions()
    rods = humanoid_rods(origins, skin_by_body(file, stance.tree, stance.bones, stance.fits))
    middle = (origins["thigh_l"] + origins["thigh_r"]) / 2
    return Draft(stance.bones, stance.fits, origins, rods, stance.axes, stance.frame, middle)


def _widened(merged: list[Joint], extra: float, torque: float, damping: float) -> Angular:
    """Return one block for both modes. It has the ranges of the empty slots above the first joint too."""
    usual = merged[0].angular
    friction = max(usual.friction, _TOE_FRICTION if merged[0].body_a.startswith("toe") else 0.0)
    own = usual.replace(friction=figures(friction * torque), damping=figures(usual.damping * damping))

    def total(pick: Callable[[Any], Range]) -> list[float]:
        normal = np.sum([pick(joint.angular) for joint in merged], axis=0) / DEGREE
        limp = np.sum([pick(joint.ragdoll_angular or joint.angular) for joint in merged], axis=0) / DEGREE
        low, high = max(min(normal[0] - extra, limp[0]), -_WIDEST), min(max(normal[1] + extra, limp[1]), _WIDEST)
        return [round(low) * DEGREE, round(high) * DEGREE]

    if isinstance(own.swing_limit, tuple):
        return own.replace(swing_limit=total(attrgetter("swing_limit")))
    cone = Cone(y=total(attrgetter("swing_limit.y")), z=total(attrgetter("swing_limit.z")))
    return own.replace(swing_limit=cone, twist_limit=total(attrgetter("twist_limit")))


def humanoid_rig(file: SkeletonFile, draft: Draft, scale: float, mass: float) -> Rig:
    model, bodies = load_rig("humanoid"), draft.bodies(scale)
    shares = dict.fromkeys(bodies, 0.0)
    for name, body in model.bodies.items():
        if name in bodies or name in SPINE + NECK or not name.startswith(("upper_arm", "forearm")):
            shares[name if name in bodies else parent_among(name, bodies)] += body.mass or 0.0
    size = draft.height * scale / _HEIGHT
    torque = size * mass / _MASS
    damping, held, joints = torque * sqrt(size), {joint.body_a: joint for joint in model.joints.values()}, {}
    for name, joint in model.joints.items():
        if (child := joint.body_a) not in bodies:
            continue
        merged, parent = [joint], parent_among(child, bodies)
        while (above := PARENTS[merged[-1].body_a]) != parent and child in SPINE + NECK:
            merged.append(held[above])
        extra = _EXTRA.get("spine" if child == "chest" else child.partition("_")[0], 3)
        drive = joint.drive or Drive()
        joints[name] = Joint(
            body_a=child,
            body_b=parent,
            slot=joint.slot,
            anchor=bodies[child].position,
            rotation_a=joint.rotation_a,
            rotation_b=joint.rotation_b,
            angular=_widened(merged, extra, torque, damping),
            drive=Drive(
                stiffness=figures(drive.stiffness * torque * _STRENGTH),
                damping=figures(drive.damping * damping * _STRENGTH),
                max_torque=figures((drive.max_torque or 0.0) * torque * _STRENGTH),
            ),
        )
    return draft.rig(file, scale, weighed(bodies, shares, mass), joints, model.no_collide)
