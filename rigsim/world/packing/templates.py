"""A rig or a lone body as the solver's records. One template serves every instance."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import nan, sqrt
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from rigsim.kernels.data import tables
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.record_arrays import stack
from rigsim.kernels.data.tuning import SHAPELESS_RADIUS
from rigsim.kernels.lanes.vectors import Quat, Vec3
from rigsim.maths import tuples as g
from rigsim.maths.arrays import Array
from rigsim.maths.memo import memoised
from rigsim.maths.pose import Pose
from rigsim.model import Body, MassFrame, Rig, Scene, mass_frame
from rigsim.model.bodies.mass import inward
from rigsim.model.bodies.overlap import Solid, solid
from rigsim.model.bodies.shapes import Faceted

Motions: TypeAlias = tuple[Vec3, Quat, Vec3, Vec3]
"""Bodies' centres, mass frames, velocities and spins, in float64."""
_MOTIONS = {"static": tables.STATIC, "kinematic": tables.KINEMATIC, "dynamic": tables.DYNAMIC}
_SHAPE_TYPES = {
    "sphere": tables.CAPSULE,
    "capsule": tables.CAPSULE,
    "box": tables.BOX,
    "hull": tables.HULL,
    "mesh": tables.MESH,
    "heightfield": tables.MESH,
}
SURFACE = ("root_friction", "restitution")


def _planar_frame(body: Body) -> MassFrame:
    """Return a mass frame along the world's axes, with the moment about Y for all three."""
    frame = mass_frame(body)
    x, y, z = g.rotate(g.conjugate(g.multiply(body.rotation, frame.rotation)), g.Y)
    moment = g.dot(frame.inertia, (x * x, y * y, z * z))
    return frame._replace(rotation=g.conjugate(body.rotation), inertia=(moment, moment, moment))


def _mass_row(body: Body, frame: MassFrame, parts: Sequence[Solid]) -> tuple[object, ...]:
    x, y, z = frame.inertia
    dynamic = body.motion == "dynamic"
    inverse = (1 / frame.mass, (1 / x, 1 / y, 1 / z), ((y - z) / x, (z - x) / y, (x - y) / z)) if dynamic else (0, 0, 0)
    radius = max(
        (g.norm(part.center) + g.norm(part.half_size) + part.radius for part in parts), default=SHAPELESS_RADIUS
    )
    half_size = [
        max((abs(g.dot(p.center, axis)) + p.reach(axis) for p in parts), default=0) for axis in (g.X, g.Y, g.Z)
    ]
    return (*inverse, radius, half_size, *inward(frame))


def shape_row(shape_type: int, part: Solid, friction: float | None, restitution: float | None) -> tuple[object, ...]:
    """Return a shape of body 0. A friction or restitution that is left to the scene is NaN."""
    axis = g.rotate(part.rotation, g.X)
    return (
        part.center,
        part.radius,
        axis,
        *part.half_size,
        part.rotation,
        nan if friction is None else sqrt(friction),
        nan if restitution is None else restitution,
        0,
        shape_type,
        0,
    )


def scene_parameters(scenes: Sequence[Scene]) -> Array:
    rows = [(s.gravity, g.norm(s.gravity) / (s.rate * s.rate), sqrt(s.friction), s.restitution) for s in scenes]
    return np.array(rows, tables.SceneParameters.dtype)


class _Packed(NamedTuple):
    """One body's share of a template."""

    frame: MassFrame
    pose: Pose
    """Of its mass frame."""
    mass: Array
    shapes: Array


@memoised
def _packed_body(body: Body, is_planar: bool) -> _Packed:
    frame = _planar_frame(body) if is_planar else mass_frame(body)
    parts, authored = [solid(shape).placed(inward(frame)) for shape in body.shapes], Pose(body.position, body.rotation)
    shapes = [
        shape_row(_SHAPE_TYPES[shape.TYPE], part, shape.friction, shape.restitution)
        for shape, part in zip(body.shapes if body.collide else (), parts, strict=False)
    ]
    return _Packed(
        frame,
        Pose(authored.point_outward(frame.center), authored.frame_outward(frame.rotation)),
        np.array([_mass_row(body, frame, parts)], tables.BodyMass.dtype),
        np.array(shapes, tables.Shape.dtype),
    )


class Template:
    """Bodies in their rest pose, numbered from 0."""

    def __init__(self, bodies: Mapping[str, Body], scene: Scene, rig: Rig | None = None) -> None:
        self.rig, self.definitions = rig, list(bodies.values())
        self.index = {name: number for number, name in enumerate(bodies)}
        self.is_planar = is_planar = scene.dimension == "2d"
        frames, poses, masses, shapes = zip(*(_packed_body(body, is_planar) for body in self.definitions), strict=True)
        self.frames: list[MassFrame] = list(frames)
        self.poses: list[Pose] = list(poses)
        """Of the mass frames."""
        self.motion = max(_MOTIONS[body.motion] for body in self.definitions)
        self.masses, self.shapes = stack(masses, tables.BodyMass.dtype), stack(shapes, tables.Shape.dtype)
        self.shapes["body"] = np.repeat(np.arange(len(shapes)), [len(own) for own in shapes])
        colliding = (shape for body in self.definitions if body.collide for shape in body.shapes)
        self.faceted = [shape for shape in colliding if isinstance(shape, Faceted)]
        self.inherited = {field: np.isnan(self.shapes[field]) for field in SURFACE}
        """Which shapes take each field from the scene."""
        for field, value in zip(SURFACE, (sqrt(scene.friction), scene.restitution), strict=True):
            self.shapes[field][self.inherited[field]] = value
        if is_planar:
            self.masses["inverse_inertia"][:, ::2] = 0

    def start(self, placed: Any) -> Array:
        """Return the states with which an instance of this definition begins, in its rest pose."""
        centre, rotation = self.poses[0]
        return body_states(Vec3(*centre), Quat(*rotation), Vec3(*placed.velocity), Vec3(*placed.angular_velocity))


def placed_states(motions: Motions, origin: Vec3, turn: Quat) -> Array:
    """Return records for bodies given in rig space."""
    centres, rotations, velocities, spins = motions
    position = origin + turn.rotate(centres)
    return body_states(position, turn * rotations, turn.rotate(velocities), turn.rotate(spins))


def mass_pose(state: Any) -> Pose:
    """Return a body's mass frame in float64."""
    position = g.add(tuple(state.position.tolist()), tuple(state.position_rest.tolist()))
    return Pose(position, g.normalize(tuple(state.rotation.tolist())))


def lowest_points(w: Arrays, rows: slice) -> Array:
    """Return the height of the lowest point of each of a run of shapes."""
    shapes = w.shapes[rows]
    states = w.bodies[shapes["body"]]
    turn = Quat(*states["rotation"].T)
    half_size = Vec3(shapes["half_length"], shapes["half_width"], shapes["half_height"])
    reach = (turn * Quat(*shapes["rotation"].T)).axes().reach(half_size).z + shapes["radius"]
    heights: Array = states["position"][:, 2] + turn.rotate(Vec3(*shapes["centre"].T)).z - reach
    for row in np.flatnonzero(shapes["type"] >= tables.HULL).tolist():
        shape, own = shapes[row], Quat(*states["rotation"][row])
        surface, axes = w.surfaces[shape.surface], (own * Quat(*shape.rotation)).axes()
        corners = axes @ Vec3(*w.vertices[surface.first_vertex : surface.last_vertex].T)
        heights[row] = states["position"][row, 2] + own.rotate(Vec3(*w.masses[shape.body].origin)).z + corners.z.min()
    return heights


def body_states(position: Vec3, rotation: Quat, velocity: Vec3, spin: Vec3) -> Array:
    """Return records for mass frames given in float64."""
    states = np.zeros(np.shape(position.x) or 1, tables.BodyState.dtype)
    numbers, fields = states[..., None].view(np.float32), tables.BodyState.fields
    for name, value in {"position": position, "rotation": rotation, "velocity": velocity, "spin": spin}.items():
        for word, part in enumerate(value, fields[name].start):
            numbers[..., word] = part + 0.0
    for word, part in enumerate(position, fields["position_rest"].start):
        numbers[..., word] = part - np.float64(np.float32(part + 0.0))
    return states
