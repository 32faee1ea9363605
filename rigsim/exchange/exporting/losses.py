"""What a file cannot hold of a character. Each writer adds its own losses to those that all formats have."""

from collections.abc import Collection
from math import degrees

import numpy as np

from rigsim.exchange.exporting.description import Ragdoll
from rigsim.exchange.exporting.fitting import Fit, distances
from rigsim.exchange.exporting.regions import allowed
from rigsim.exchange.mjcf.model import Notes
from rigsim.maths import arrays as r
from rigsim.maths import tuples as g
from rigsim.model import Scene
from rigsim.model.characters.kinematics import relative_rotation
from rigsim.model.joints.base import BREAK_KEYS
from rigsim.model.joints.limits import DEFAULT_SPEED_LIMIT

_NOTICED = 1e-3  # m, or rad


class Losses(Notes):
    """Remarks with the names that they are about, and how each joint's angular limits were written."""

    def __init__(self) -> None:
        super().__init__()
        self.limits: dict[str, tuple[str, Fit]] = {}
        """By joint, the form in a word or two, and its fit."""


def _note_joints(ragdoll: Ragdoll, held: Collection[str], losses: Losses) -> None:
    for name, joint in ragdoll.joints.items():
        if joint.drive and not ragdoll.strengths[name]:
            losses.add("Drives have a strength of 0, as in ragdoll mode, so they are off", name)
        if min(joint.angular.swing_speed_limit, joint.angular.twist_speed_limit) < DEFAULT_SPEED_LIMIT:
            losses.add("The format has no speed limits", name)
        for key in BREAK_KEYS:
            if key not in held and getattr(joint, key) is not None:
                losses.add(f"The format has no `{key}`", name)
        rest = np.array([relative_rotation(joint, ragdoll.poses)])
        if (excess := degrees(distances(rest, allowed(joint.angular))[0])) > 1:
            remark = "The rest pose is outside these limits, and an engine may not ease them in"
            losses.add(remark, f"{name} by {excess:.0f} deg")


def _note_bodies(ragdoll: Ragdoll, losses: Losses) -> None:
    for name, body in ragdoll.bodies.items():
        position, rotation = ragdoll.poses[name]
        turned = r.angle(r.multiply(rotation, r.inverse(body.rotation))).item()
        if max(g.norm(g.sub(position, body.position)), turned) > _NOTICED:
            losses.add("Moved from the rest pose, to close their joints", name)
        if body.collide and any(ragdoll.material_of(s).friction != ragdoll.material.friction for s in body.shapes):
            losses.add("Two frictions combine by the engine's rule, not by their geometric mean", name)


def common_losses(scene: Scene, ragdoll: Ragdoll, held: Collection[str]) -> Losses:
    """`held` names the keys for breaking that the format has."""
    losses, character = Losses(), scene.characters[ragdoll.name]
    _note_joints(ragdoll, held, losses)
    _note_bodies(ragdoll, losses)
    for name in ragdoll.rig.joints:
        if name not in ragdoll.joints:
            losses.add("Left out the slots that are not enabled", name)
    parts = {f"{ragdoll.name}.{body}" for body in ragdoll.bodies}
    for name, joint in scene.joints.items():
        if not parts.isdisjoint(joint.ends):
            losses.add("Left out the scene's joints", name)
    directed: dict[str, object] = {"pose": character.pose, "clip": character.clip, "reflexes": character.reflexes}
    directed |= {
        "root": character.root != "free",
        "timeline": bool(scene.timeline),
        "dimension": scene.dimension != "3d",
    }
    if keys := [key for key, value in directed.items() if value]:
        losses.add("The character is written at rest and undirected, without these keys", *keys)
    return losses
