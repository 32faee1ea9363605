"""A humanoid skeleton as a rig with the bundled humanoid's names, slots, rest pose and joint frames."""

from collections.abc import Callable, Mapping, Sequence
from math import sqrt
from operator import attrgetter
from typing import Any

import numpy as np

from rigsim.documents.values import Range
from rigsim.exchange.anatomy.bind_pose import Stance
from rigsim.exchange.anatomy.bone_map import BODIES, NECK, PARENTS, SPINE, parent_among
from rigsim.exchange.importing import bone_bodies
from rigsim.exchange.importing.chains import chain_bones, chain_joint
from rigsim.exchange.importing.flesh import flesh_of
from rigsim.exchange.importing.humanoid_flesh import trimmed
from rigsim.exchange.importing.humanoid_shapes import humanoid_rods
from rigsim.exchange.importing.unscaled_rig import Draft, figures, loads, weighed
from rigsim.exchange.readers.skeleton import SkeletonFile, Skin
from rigsim.maths import arrays as r
from rigsim.maths.tuples import DEGREE
from rigsim.model import Angular, Body, Capsule, Cone, Drive, Joint, Rig, load_rig, mass_frame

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
"""Degrees added to each range of normal mode: captured motion has errors, and piles some bends into one joint."""
_TOE_FRICTION = 0.4
"""In N·m. With less, the light toes of a figure that lies on its face may never come to rest."""
_LIMP_HIP = (-10 * DEGREE, 98 * DEGREE)
"""How far a limp thigh swings back and forward. A person's does more only if the other one, or the pelvis, goes too."""
_WIDEST = 160
_HEEL = 0.05
"""The least that a heel is behind the centre of mass, as a share of that centre's height."""
_STRENGTH = 2.0
"""Captured motion is brisker than the bundled humanoid's drives are made for."""


def usual_mass(height: float) -> float:
    """Return a mass between those of constant density and of a constant body mass index."""
    size = height / _HEIGHT
    return figures(_MASS * size * size * sqrt(size))


def humanoid_draft(file: SkeletonFile, skin: Skin | None, stance: Stance, chains: Sequence[str]) -> Draft:
    tree, origins, fits = stance.tree, stance.positions(), dict(stance.fits)
    swinging = chain_bones(file, tree, chains, stance.bones, bone_bodies.fleshy_bones(skin))
    loose = bone_bodies.named_bodies(tree, swinging, (*BODIES, *load_rig("humanoid").joints))
    bones, turns = stance.bones | loose, {}
    parents = bone_bodies.parent_bodies(tree, bones) | {b: parent_among(b, origins) for b in list(origins)[1:]}
    parents = {body: parents[body] for body in list(bones)[1:]}
    for name, bone in loose.items():  # Each keeps its place on the body that it hangs from.
        above = bones[parent := parents[name]]
        turns[name] = r.multiply(fits[parent], r.inverse(tree.world.rotations[above]))
        fits[name] = r.multiply(turns[name], tree.world.rotations[bone])
        origins[name] = origins[parent] + r.rotate(turns[name], tree.heads[bone] - tree.heads[above])
    hands = [f"hand_{side}" if f"hand_{side}" in bones else f"forearm_{side}" for side in "lr"]
    flesh = trimmed(flesh_of(skin, tree, bones, fits, hands), {body: tree.names[bones[body]] for body in stance.bones})
    own = {body: points for body, points in flesh.bulk.items() if body not in loose}
    rods = humanoid_rods({body: origins[body] for body in stance.bones}, own)
    for name, bone in loose.items():
        ends = [origins[child] for child in loose if parents[child] == name]
        ends = ends or [origins[name] + r.rotate(turns[name], bone_bodies.far_end(tree, bone))]
        rods[name] = bone_bodies.bone_rods(origins[name], ends, flesh.bulk.get(name), tree.reach[bones["pelvis"]])
    middle = (origins["thigh_l"] + origins["thigh_r"]) / 2
    return Draft(bones, fits, origins, parents, rods, flesh, stance.axes, stance.frame, middle, list(loose))


def _blocks(merged: list[Joint], extra: float, torque: float, damping: float) -> tuple[Angular, Angular]:
    """Return the blocks of normal and ragdoll mode. They have the ranges of the empty slots above the joint too."""
    usual = merged[0].angular
    friction = max(usual.friction, _TOE_FRICTION if merged[0].body_a.startswith("toe") else 0.0)
    own = usual.replace(friction=figures(friction * torque), damping=figures(usual.damping * damping))

    def total(pick: Callable[[Any], Range], more: float) -> list[float]:
        normal = np.sum([pick(joint.angular) for joint in merged], axis=0) / DEGREE
        limp = np.sum([pick(joint.ragdoll_angular or joint.angular) for joint in merged], axis=0) / DEGREE
        low, high = max(min(normal[0] - more, limp[0]), -_WIDEST), min(max(normal[1] + more, limp[1]), _WIDEST)
        return [round(low) * DEGREE, round(high) * DEGREE]

    def block(more: float) -> Angular:
        if isinstance(own.swing_limit, tuple):
            return own.replace(swing_limit=total(attrgetter("swing_limit"), more))
        cone = Cone(y=total(attrgetter("swing_limit.y"), more), z=total(attrgetter("swing_limit.z"), more))
        return own.replace(swing_limit=cone, twist_limit=total(attrgetter("twist_limit"), more))

    limp = block(0)
    if merged[0].body_a.startswith("thigh") and isinstance(cone := limp.swing_limit, Cone):
        limp = limp.replace(swing_limit=cone.replace(y=_LIMP_HIP))
    return block(extra), limp


def _with_heels(bodies: dict[str, Body]) -> dict[str, Body]:
    """Lengthen the soles backwards, if the figure would topple over them."""
    masses = np.array([[body.mass] for body in bodies.values()])
    centres = np.array([np.add(body.position, mass_frame(body).center) for body in bodies.values()])
    x, _, z = r.mean(masses * centres) / r.mean(masses)
    for name in (name for name in ("foot_l", "foot_r") if name in bodies):
        heel, shapes = round(float(x - _HEEL * z) - bodies[name].position[0], 4), list(bodies[name].shapes)
        for index, sole in enumerate(shapes[:2]):
            if isinstance(sole, Capsule) and sole.start[0] > heel:
                shapes[index] = sole.replace(start=(heel, *sole.start[1:]))
        bodies[name] = bodies[name].replace(shapes=shapes)
    return bodies


def humanoid_rig(
    file: SkeletonFile, draft: Draft, scale: float, mass: float, shares: Mapping[str, float], is_human: bool
) -> Rig:
    """`shares` divides the mass. If the proportions are not human, joints that bear more are made stronger."""
    model, bodies = load_rig("humanoid"), _with_heels(weighed(draft.bodies(scale), shares, mass))
    size, borne = draft.height * scale / _HEIGHT, loads(bodies, draft.parents, 0.01 * draft.height * scale)
    usual, held, joints = loads(model.bodies, PARENTS, 0.01 * _HEIGHT), {j.body_a: j for j in model.joints.values()}, {}
    for name, joint in model.joints.items():
        if (child := joint.body_a) not in bodies:
            continue
        merged, parent = [joint], draft.parents[child]
        while (above := PARENTS[merged[-1].body_a]) != parent and child in SPINE + NECK:
            merged.append(held[above])
        torque = max(size * mass / _MASS, 0.0 if is_human else borne[child] / usual[child])
        damping, drive = torque * sqrt(size), joint.drive or Drive()
        extra = _EXTRA.get("spine" if child == "chest" else child.partition("_")[0], 3)
        angular, ragdoll_angular = _blocks(merged, extra, torque, damping)
        joints[name] = Joint(
            body_a=child,
            body_b=parent,
            slot=joint.slot,
            anchor=bodies[child].position,
            rotation_a=joint.rotation_a,
            rotation_b=joint.rotation_b,
            angular=angular,
            ragdoll_angular=ragdoll_angular,
            drive=Drive(
                stiffness=figures(drive.stiffness * torque * _STRENGTH),
                damping=figures(drive.damping * damping * _STRENGTH),
                max_torque=figures((drive.max_torque or 0.0) * torque * _STRENGTH),
            ),
        )
    for slot, name in enumerate(draft.chains, len(model.joints)):
        joints[name] = chain_joint(name, bodies[name], draft.parents[name], borne[name]).replace(slot=slot)
    return draft.rig(file, scale, bodies, joints, model.no_collide)
