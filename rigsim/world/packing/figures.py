"""What reflexes know of a rig: its masses, its joints in rig space, its limbs and its soles."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rigsim.kernels.data import reflexes as names
from rigsim.kernels.data.reflex_tuning import HEIGHT, HIP_HEIGHT
from rigsim.maths import tuples as g
from rigsim.maths.arrays import Array
from rigsim.maths.memo import memoised
from rigsim.maths.pose import Pose
from rigsim.model import Joint, Rig
from rigsim.model.bodies.overlap import colliders
from rigsim.model.bodies.reach import reaches
from rigsim.model.characters.kinematics import rest_poses
from rigsim.model.characters.reflexes import ARMS, LEGS, unfit_for
from rigsim.world.packing.rig_templates import RigTemplate

_SOLE = 0.02
"""What comes within this share of the hips' height of a foot's lowest point is its sole."""
_FOOT = 0.15
"""In a rig that is no humanoid, a body is a foot if it comes within this share of the root's height of the floor."""


class Figure(NamedTuple):
    """The records of one rig, with its bodies and joints numbered from 0."""

    whole: Array
    bodies: Array
    joints: Array


def _depths(rig: Rig) -> dict[str, float]:
    """Return how far below the origin each body that collides reaches."""
    return {name: max(found) for name, body in rig.bodies.items() if (found := reaches(body, (0.0, 0.0, -1.0)))}


def _sole(rig: Rig, ankle: g.Vector, feet: list[str], floor: float, margin: float) -> tuple[float, ...]:
    """A capsule touches the floor under its axis, so its radius does not count."""
    solids = [part.solid for name in feet for part in colliders(rig.bodies[name])]
    low = [solid for solid in solids if solid.center[2] - solid.reach(g.Z) < floor + margin] or solids

    def extent(axis: g.Vector) -> float:
        return max(g.dot(g.sub(solid.center, ankle), axis) + solid.reach(axis) - solid.radius for solid in low)

    width = 0.5 * (extent(g.Y) + extent((0.0, -1.0, 0.0)))
    return -extent((-1.0, 0.0, 0.0)), extent(g.X), max(width, 0.5 * margin), ankle[2] - floor


def _path_to(rig: Rig, body: str) -> list[str]:
    """Return the joints between a body and the root."""
    holding, path = {joint.body_a: name for name, joint in rig.joints.items()}, list[str]()
    while body in holding and holding[body] not in path:
        path.append(holding[body])
        body = rig.joints[path[-1]].body_b
    return path


def frames_of(joint: Joint, poses: Mapping[str, Pose]) -> tuple[g.Quaternion, g.Quaternion]:
    """Return the turns from rig space to B's angular frame, and from A's to rig space."""
    frame_b = poses[joint.body_b].frame_outward(joint.rotation_b)
    return g.conjugate(frame_b), poses[joint.body_a].frame_outward(joint.rotation_a)


def _joint_records(template: RigTemplate, rig: Rig, centres: list[g.Vector], places: dict[str, g.Vector]) -> Array:
    records: Array = np.zeros(len(rig.joints), names.JOINT_FIGURE)
    poses = rest_poses(rig.bodies)
    records["child"], records["parent"] = template.ends.T
    for record, (name, joint) in zip(records, rig.joints.items(), strict=True):
        record.into, record.out_of = frames_of(joint, poses)
        record.anchor_a, record.anchor_b = (g.sub(places[name], centres[end]) for end in (record.child, record.parent))
        record.stiffness = joint.drive.stiffness if joint.drive else 0.0
    return records


def _add_humanoid(figure: Figure, template: RigTemplate, rig: Rig, places: dict[str, g.Vector]) -> None:
    whole, rows, depths = figure.whole[0], template.joint_index, _depths(rig)
    feet = [[rig.joints[name].body_a for name in rig.limb(leg[-1])] for leg in LEGS]
    floor = -max(depths[bodies[0]] for bodies in feet)
    whole.has_legs, whole.legs = 1, [[rows[name] for name in leg] for leg in LEGS]
    whole.hip_height = max(0.5 * (places["hip_l"][2] + places["hip_r"][2]) - floor, 1e-3)
    whole.height = max(reach for body in rig.bodies.values() for reach in reaches(body, g.Z)) - floor
    whole.half_stance = 0.5 * (places["hip_l"][1] - places["hip_r"][1])
    whole.balls = [rows.get(f"ball_{side}", -1) for side in "lr"]
    for side, leg in enumerate(LEGS):
        whole.soles[side] = _sole(rig, places[leg[-1]], feet[side], -depths[feet[side][0]], _SOLE * whole.hip_height)
        figure.bodies["foot"][[template.index[name] for name in feet[side]]] = side + 1
        figure.joints["part"][[rows[name] for name in rig.limb(leg[0])]] = names.LEG
        for name, below in pairwise(leg):
            figure.joints[rows[name]].bone = g.sub(places[below], places[name])
    if not unfit_for(rig, "brace"):
        left, right = (_path_to(rig, rig.joints[arm[0]].body_b) for arm in ARMS)
        spine = [name for name in left if name in right]
        whole.has_arms, whole.arms = 1, [[rows[name] for name in arm] for arm in ARMS]
        whole.chest, whole.spine_joints = template.index[rig.joints[spine[0]].body_a if spine else rig.root], len(spine)
        figure.joints["part"][[rows[name] for name in spine]] = names.SPINE


def _add_creature(figure: Figure, template: RigTemplate, rig: Rig, root_height: float) -> None:
    whole, depths = figure.whole[0], _depths(rig)
    floor = -max(depths.values(), default=0.0)
    size = max(g.norm(g.sub(body.position, rig.bodies[rig.root].position)) for body in rig.bodies.values())
    whole.hip_height = max(root_height - floor, size) or HIP_HEIGHT
    whole.height = whole.hip_height * HEIGHT / HIP_HEIGHT
    for name, depth in depths.items():
        if -depth < floor + _FOOT * whole.hip_height:
            figure.bodies[template.index[name]].foot = 1
            figure.joints["part"][[template.joint_index[joint] for joint in _path_to(rig, name)]] = names.LEG


@memoised
def figure_of(template: RigTemplate, rig: Rig) -> Figure:
    poses = rest_poses(rig.bodies)
    frames = [
        Pose(pose.point_outward(frame.center), pose.frame_outward(frame.rotation))
        for pose, frame in zip(poses.values(), template.frames, strict=True)
    ]
    places = {name: poses[joint.body_a].point_outward(joint.anchor_a) for name, joint in rig.joints.items()}
    bodies, joints = (
        np.zeros(len(frames), names.BODY_FIGURE),
        _joint_records(template, rig, [f.position for f in frames], places),
    )
    bodies["mass"] = [
        frame.mass * (body.motion == "dynamic")
        for frame, body in zip(template.frames, template.definitions, strict=True)
    ]
    bodies["to_attitude"] = [g.conjugate(frame.rotation) for frame in frames]
    figure = Figure(np.zeros(1, names.FIGURE), bodies, joints)
    figure.whole[0].mass = np.cumsum(bodies["mass"])[-1]
    if unfit_for(rig, "balance"):
        _add_creature(figure, template, rig, frames[template.root].position[2])
    else:
        _add_humanoid(figure, template, rig, places)
    return figure
