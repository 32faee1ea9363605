"""A rig or a lone body as the solver's records. One template serves every instance."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import sqrt

import numpy as np

from rigsim.kernels import tables
from rigsim.kernels.lanes.core import Array
from rigsim.kernels.lanes.vectors import Quat, Vec3
from rigsim.model import Body, Character, Joint, MassFrame, Rig, Scene, mass_frame
from rigsim.model import geometry as g
from rigsim.model.joint import Pose
from rigsim.model.overlap import Solid, overlaps, solid

_MOTIONS = {"static": tables.STATIC, "kinematic": tables.KINEMATIC, "dynamic": tables.DYNAMIC}
_SMALLEST_RADIUS = 0.05
"""m: a body with no shapes still counts as moving when it spins."""


def inward(frame: MassFrame) -> Pose:
    """Return the authored frame as seen from the mass frame."""
    own = Pose(frame.center, frame.rotation)
    return Pose(own.point_inward(g.ZERO), own.frame_inward(g.IDENTITY))


def _mass_row(body: Body, frame: MassFrame, parts: Sequence[Solid]) -> tuple[object, ...]:
    x, y, z = frame.inertia
    dynamic = body.motion == "dynamic"
    inverse = (1 / frame.mass, (1 / x, 1 / y, 1 / z), ((y - z) / x, (z - x) / y, (x - y) / z)) if dynamic else (0, 0, 0)
    radius = max(
        (g.norm(part.center) + g.norm(part.half_size) + part.radius for part in parts), default=_SMALLEST_RADIUS
    )
    half_size = [
        max((abs(g.dot(p.center, axis)) + p.reach(axis) for p in parts), default=0) for axis in (g.X, g.Y, g.Z)
    ]
    return (*inverse, radius, half_size, *inward(frame))


def shape_row(part: Solid, friction: float, restitution: float, body: int) -> tuple[object, ...]:
    axis = g.rotate(part.rotation, g.X)
    return (
        part.center,
        part.radius,
        axis,
        *part.half_size,
        part.rotation,
        sqrt(friction),
        restitution,
        body,
        not part.radius,
    )


class Template:
    """Bodies in their rest pose, numbered from 0."""

    def __init__(self, bodies: Mapping[str, Body], scene: Scene, rig: Rig | None = None) -> None:
        self.rig, self.definitions = rig, list(bodies.values())
        self.joints: Mapping[str, Joint] = rig.joints if rig else {}
        self.index = {name: number for number, name in enumerate(bodies)}
        self.frames = [mass_frame(body) for body in self.definitions]
        self.motion = max(_MOTIONS[body.motion] for body in self.definitions)
        masses, shapes, centres, rotations = [], [], [], []
        for number, (body, frame) in enumerate(zip(self.definitions, self.frames, strict=True)):
            parts = [solid(shape).placed(inward(frame)) for shape in body.shapes]
            masses.append(_mass_row(body, frame, parts))
            for shape, part in zip(body.shapes if body.collide else (), parts, strict=False):
                friction = scene.friction if shape.friction is None else shape.friction
                restitution = scene.restitution if shape.restitution is None else shape.restitution
                shapes.append(shape_row(part, friction, restitution, number))
            authored = Pose(body.position, body.rotation)
            centres.append(authored.point_outward(frame.center))
            rotations.append(authored.frame_outward(frame.rotation))
        self.masses, self.shapes = np.array(masses, tables.BodyMass.dtype), np.array(shapes, tables.Shape.dtype)
        self.centres, self.rotations = Vec3(*np.transpose(centres)), Quat(*np.transpose(rotations))
        self.excluded = np.array(self._excluded(rig) if rig else [], np.int64).reshape(-1, 2)
        self.centre_of_mass, total = g.ZERO, 0.0
        for frame, centre in zip(self.frames, centres, strict=True):
            self.centre_of_mass, total = g.add(self.centre_of_mass, g.scale(centre, frame.mass)), total + frame.mass
        self.centre_of_mass = g.scale(self.centre_of_mass, 1 / total if total else 0.0)

    def _excluded(self, rig: Rig) -> list[tuple[int, int]]:
        """Return the pairs that never collide, apart from those that a joint decides."""
        allowed = [{self.index[j.body_a], self.index[j.body_b]} for j in rig.joints.values() if j.collide]
        overlapping = [(a, b) for a, b, _ in overlaps(self.definitions) if {a, b} not in allowed]
        return overlapping + [(self.index[a], self.index[b]) for a, b in rig.no_collide]

    def start(self, placed: Character | Body) -> Array:
        """Return the states with which an instance begins."""
        if isinstance(placed, Body):
            return body_states(self.centres, self.rotations, Vec3(*placed.velocity), Vec3(*placed.angular_velocity))
        turn, spin = Quat(*placed.rotation), Vec3(*placed.angular_velocity)
        velocity = Vec3(*placed.velocity) + spin.cross(turn.rotate(self.centres - Vec3(*self.centre_of_mass)))
        states = body_states(Vec3(*placed.position) + turn.rotate(self.centres), turn * self.rotations, velocity, spin)
        fixed = [body.motion == "static" for body in self.definitions]
        states["velocity"][fixed] = states["spin"][fixed] = 0
        return states


def body_states(position: Vec3, rotation: Quat, velocity: Vec3, spin: Vec3) -> Array:
    """Return records for mass frames given in float64."""
    states = np.zeros(np.size(position.x), tables.BodyState.dtype)
    for name, value in {"position": position, "rotation": rotation, "velocity": velocity, "spin": spin}.items():
        for axis, part in enumerate(value):
            states[name][:, axis] = part + 0.0
    for axis, part in enumerate(position):
        states["position_rest"][:, axis] = part - states["position"][:, axis].astype(np.float64)
    return states
