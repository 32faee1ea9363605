"""A rig's joints and bodies through a motion, many frames at once, and where that motion's floor is."""

from collections.abc import Mapping
from functools import reduce
from typing import NamedTuple

import numpy as np

from rigsim.exchange.motion.retarget import Aim, descent
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array
from rigsim.maths.swing_twist import decompose
from rigsim.model import Body, Joint, Rig
from rigsim.model.bodies.overlap import solid
from rigsim.model.bodies.shapes import Hull
from rigsim.model.characters.kinematics import rest_rotation

_FLOOR = 0.15
"""If no sole ever lies flat, the share of frames in which the figure is taken to be on the floor, or in it."""
_FLAT = 0.96
"""The cosine of the tilt within which a sole lies flat."""
_SOLE = 0.015
"""A body that is within this share of the rig's height from its lowest point is stood on."""


class Posture(NamedTuple):
    """Each body's rotation (frames, 4) and origin (frames, 3), with the root's origin at zero."""

    turns: dict[str, Array]
    places: dict[str, Array]

    def place(self, joint: Joint, turn: Array) -> None:
        """Add a joint's child, given the joint's rotation."""
        above = self.turns[joint.body_b]
        own = self.turns[joint.body_a] = r.multiply(above, joint.rotation_b, turn, r.inverse(joint.rotation_a))
        self.places[joint.body_a] = self.head(joint) - r.rotate(own, joint.anchor_a)

    def head(self, joint: Joint) -> Array:
        return np.asarray(self.places[joint.body_b] + r.rotate(self.turns[joint.body_b], joint.anchor_b))


def posed(rig: Rig, wanted: Aim) -> tuple[dict[str, Array], Posture]:
    """Return the joints' rotations that come nearest to what is wanted, and the posture that they give."""
    root, joints = wanted.rotations.get(rig.root, next(iter(wanted.rotations.values()))), {}
    posture = Posture({rig.root: root}, {rig.root: np.zeros((len(root), 3))})
    for body, name in list(descent(rig).items())[1:]:
        joint = rig.joints[str(name)]
        if body not in wanted.rotations:
            posture.place(joint, np.array(rest_rotation(rig, joint)))
            continue
        above = r.multiply(posture.turns[joint.body_b], joint.rotation_b)
        turn = r.multiply(r.inverse(above), wanted.rotations[body], joint.rotation_a)
        if joint.angular.twist == "locked" and joint.angular.swing in ("hinge", "limited_hinge", "locked"):
            _, turn = decompose(turn, r.Y * (joint.angular.swing != "locked"))
        joints[name] = turn
        posture.place(joint, turn)
    return {name: joints[name] for name in rig.joints if name in joints}, posture


def _lowest(body: Body, turn: Array) -> Array:
    """Return the height of a body's lowest point above its origin."""
    up, lows = r.rotate(r.inverse(turn), r.Z), []
    for shape in body.shapes:
        if isinstance(shape, Hull):
            lows.append(reduce(np.minimum, (r.dot(up, corner)[..., 0] for corner in shape.polytope.vertices)))
        else:
            part = solid(shape)
            reach = r.dot(abs(r.rotate(r.inverse(part.rotation), up)), part.half_size)[..., 0]
            lows.append(r.dot(up, part.center)[..., 0] - reach - part.radius)
    return np.asarray(np.min(lows, axis=0)) if lows else np.zeros(turn.shape[:-1])


def _floor(rig: Rig, turns: Mapping[str, Array], lows: Mapping[str, Array]) -> Array:
    """Return the floor's height in each frame. It is where most soles lie flat, or lower while a body dips under."""
    bodies = {name: rig.bodies[name] for name in lows}
    resting = {name: body.position[2] + float(_lowest(body, np.array(body.rotation))) for name, body in bodies.items()}
    near, lowest = _SOLE * np.ptp(list(resting.values())), np.min(list(lows.values()), axis=0)
    soles = [name for name, height in resting.items() if height <= min(resting.values()) + near]
    # Feet that are level in a leap are far above where they otherwise are.
    highest = np.sort(np.min([lows[name] for name in soles], axis=0))[int(_FLOOR * len(lowest))] + 8 * near
    flat = np.zeros(len(lowest), int)
    for name in soles:
        tilt = r.rotate(r.multiply(turns[name], r.inverse(bodies[name].rotation)), r.Z)[:, 2]
        is_planted = (lows[name] <= highest) | (abs(np.diff(lows[name], append=np.inf)) < 1e-3 * near)
        flat += (tilt > _FLAT) & (lows[name] <= lowest + near) & is_planted
    heights = np.sort(lowest[flat == flat.max()])
    if flat.any():  # It may go on to stand on a box.
        return np.asarray(np.minimum(lowest, np.median(heights[heights <= heights[0] + 4 * near])))
    return np.asarray(np.minimum(lowest, heights[int(_FLOOR * len(heights))]))


def root_offsets(rig: Rig, wanted: Aim, posture: Posture) -> Array:
    """Return how far the root is from its rest, so that the motion starts above the origin and is on the floor."""
    held = descent(rig)
    heads = [
        posture.head(rig.joints[name]) if (name := held[body]) else posture.places[body] for body in wanted.carried
    ]
    offsets = wanted.path - r.mean(np.array(heads))
    swinging = (rig.skeleton.bones.keys() if rig.skeleton else set()) - wanted.rotations.keys()
    solids = [name for name in posture.turns if rig.bodies[name].shapes and name not in swinging] or list(posture.turns)
    lows = {n: offsets[:, 2] + posture.places[n][:, 2] + _lowest(rig.bodies[n], posture.turns[n]) for n in solids}
    floor = _floor(rig, posture.turns, lows) + rig.bodies[rig.root].position[2]
    return np.asarray(offsets - r.joined((offsets[0, 0], offsets[0, 1], floor)))
