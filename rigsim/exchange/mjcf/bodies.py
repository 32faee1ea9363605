"""MuJoCo's bodies and geoms as a rig's bodies and shapes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from rigsim.documents import bounds
from rigsim.exchange.mjcf.hulls import SIDES, cylinder_corners, mesh_hull
from rigsim.exchange.mjcf.model import Notes, figures, label, quaternion, vector
from rigsim.maths import tuples as g
from rigsim.maths.arrays import Array
from rigsim.maths.pose import Pose
from rigsim.model import Body, Box, Capsule, Hull, MassFrame, Shape, Sphere, mass_frame
from rigsim.model.bodies.mass import combine

_PLANE, _HEIGHT_FIELD, _SPHERE, _CAPSULE, _ELLIPSOID, _CYLINDER, _BOX = range(7)
_AXES = (g.X, g.Y, g.Z)


def pose_of(data: Any, body: int) -> Pose:
    return Pose(vector(data.xpos[body]), quaternion(data.xquat[body]))


def _within(owner: Pose, holder: Pose, position: Array, rotation: Array) -> Pose:
    """Return a frame that MuJoCo gives in one body, as seen from another."""
    return Pose(
        owner.point_inward(holder.point_outward(vector(position))),
        owner.frame_inward(holder.frame_outward(quaternion(rotation))),
    )


def collides(model: Any, geom: int) -> bool:
    paired = geom in model.pair_geom1 or geom in model.pair_geom2
    return bool(model.geom_contype[geom] or model.geom_conaffinity[geom] or paired)


def _shape(model: Any, data: Any, geom: int, owner: Pose, notes: Notes) -> Shape | None:
    name, kind = label(model, "geom", geom), int(model.geom_type[geom])
    own = _within(owner, pose_of(data, model.geom_bodyid[geom]), model.geom_pos[geom], model.geom_quat[geom])
    size = vector(np.maximum(model.geom_size[geom], bounds.SIZE[0]))
    grip = {"friction": figures(model.geom_friction[geom, 0])} if collides(model, geom) else {}

    def capsule(axis: int, half_length: float, radius: float) -> Shape:
        if half_length < 1e-9:
            return Sphere(radius=radius, center=vector(own.position), **grip)
        start, end = (vector(own.point_outward(g.scale(_AXES[axis], way * half_length))) for way in (1, -1))
        return Capsule(start=start, end=end, radius=radius, **grip)

    def box(center: g.Vector, half: g.Vector) -> Shape:
        edges = vector(max(2 * part, bounds.SIZE[0]) for part in half)
        return Box(size=edges, center=vector(own.point_outward(center)), rotation=own.rotation, **grip)

    def hull(corners: Array) -> Shape:
        return Hull(points=[vector(own.point_outward(corner)) for corner in corners.tolist()], **grip)

    if kind in (_PLANE, _HEIGHT_FIELD):
        notes.add("Dropped planes and height fields", name)
        return None
    if kind in (_SPHERE, _CAPSULE):
        return capsule(2, size[1] if kind == _CAPSULE else 0.0, size[0])
    if kind == _BOX:
        return box(g.ZERO, size)
    if kind == _CYLINDER:
        notes.add(f"Cylinders became hulls with {SIDES} sides", name)
        return hull(cylinder_corners(size[0], size[1]))
    if (mesh := int(model.geom_dataid[geom])) >= 0 and kind != _ELLIPSOID and (found := mesh_hull(model, mesh)):
        notes.add("Meshes became their convex hulls", name)
        if found.left_out > bounds.SIZE[0]:
            notes.add("Hulls with fewer corners fall short of their meshes", f"{name} by {1e3 * found.left_out:.2g} mm")
        return hull(found.vertices)
    least, middle, most = sorted(size)
    if kind == _ELLIPSOID and middle < 2 * least:
        notes.add("Ellipsoids became capsules or spheres", name)
        return capsule(size.index(most), most - (least + middle) / 2, figures((least + middle) / 2))
    notes.add("Flat meshes and flat ellipsoids became their bounding boxes", name)
    return box(vector(model.geom_aabb[geom, :3]), vector(model.geom_aabb[geom, 3:]))


def _tensor(frame: MassFrame) -> Any:
    axes = np.array([g.rotate(frame.rotation, axis) for axis in _AXES])
    return np.einsum("k,ki,kj->ij", frame.inertia, axes, axes)


def _mass(model: Any, data: Any, members: Sequence[int]) -> MassFrame:
    """Return the mass of some bodies together, in the frame of the first."""
    parts = []
    for body in members:
        own = Pose(vector(model.body_ipos[body]), quaternion(model.body_iquat[body]))
        if body != members[0]:
            own = _within(pose_of(data, members[0]), pose_of(data, body), model.body_ipos[body], model.body_iquat[body])
        if body == members[0] or model.body_mass[body]:
            x, y, z = model.body_inertia[body].tolist()
            parts.append(MassFrame(float(model.body_mass[body]), own.position, own.rotation, (x, y, z)))
    mass, center, rotation, (x, y, z) = combine(parts) if parts[1:] else parts[0]
    return MassFrame(figures(mass), vector(center), rotation, (figures(x), figures(y), figures(z)))


def make_body(model: Any, data: Any, members: Sequence[int], is_fixed: bool, notes: Notes) -> Body:
    """Return the first of some bodies, with the shapes and the mass of them all."""
    index, pose = members[0], pose_of(data, members[0])
    geoms = np.flatnonzero(np.isin(model.geom_bodyid, members)).tolist()
    solid = [geom for geom in geoms if collides(model, geom)]
    if solid and len(solid) < len(geoms):
        notes.add("Dropped geoms that are only for show, on", label(model, "body", index))
    shapes = [shape for geom in solid or geoms if (shape := _shape(model, data, geom, pose, notes))]
    keys: dict[str, Any] = {"position": pose.position, "rotation": pose.rotation, "shapes": shapes}
    keys["collide"] = bool(solid) or not shapes
    if is_fixed:
        return Body(motion="static", **keys)
    wanted = _mass(model, data, members)
    if wanted.mass < bounds.MASS[0] or min(wanted.inertia) < bounds.INERTIA[0]:
        notes.add("Raised a mass or inertia to the least that a rig allows", label(model, "body", index))
        x, y, z = (max(moment, bounds.INERTIA[0]) for moment in wanted.inertia)
        wanted = wanted._replace(mass=max(wanted.mass, bounds.MASS[0]), inertia=(x, y, z))
    body = Body(
        mass=wanted.mass,
        center_of_mass=wanted.center,
        inertia=wanted.inertia,
        inertia_rotation=wanted.rotation,
        **keys,
    )
    if shapes and min(wanted.inertia) > 1e3 * bounds.INERTIA[0]:
        plain = Body(mass=wanted.mass, **keys)
        derived = mass_frame(plain)
        same_inertia = abs(_tensor(derived) - _tensor(wanted)).max() < 1e-6 * min(wanted.inertia)
        if same_inertia and g.norm(g.sub(derived.center, wanted.center)) < 1e-8:
            return plain
    return body
