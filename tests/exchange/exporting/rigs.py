"""Rigs to export, and what any file of one must hold, whatever its format."""

import warnings
from functools import cache
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pytest
from exchange.baked import matrices
from exchange.figures import Figure
from scipy.spatial.transform import Rotation

import rigsim
from rigsim.exchange.exporting.fitting import reach_beyond
from rigsim.exchange.exporting.regions import Region, allowed
from rigsim.model import mass_frame

DIRECTIONS = Rotation.random(24, rng=0).apply([1, 0, 0])
OPEN = (-np.inf, np.inf)
_FOLDER = TemporaryDirectory()
_HUB = np.array([0, 0, 0.6])
_TILT = {"euler": ["20deg", "-35deg", "50deg"]}
_SHAPES = [
    {"type": "sphere", "radius": 0.08, "center": [0.01, 0, 0.02], "friction": 0.9, "restitution": 0.3},
    {"type": "capsule", "from": [0, 0, 0], "to": [0.1, 0.05, 0.02], "radius": 0.05},
    {"type": "box", "size": [0.1, 0.16, 0.2], "center": [0, 0.02, 0], "rotation": _TILT},
    {"type": "hull", "points": [[0.1, 0, -0.05], [-0.1, 0.1, -0.05], [-0.1, -0.1, -0.05], [0, 0.02, 0.12]]},
]


def _degrees(low, high):
    return [f"{low}deg", f"{high}deg"]


def _limits(swing, limit=None, twist=None, **more):
    keys = {"swing": swing} | ({"swing_limit": limit} if limit else {}) | more
    return {"angular": keys | ({"twist": "limited", "twist_limit": _degrees(*twist)} if twist else {})}


JOINTS = {
    "weld": {"break_force": 900, "break_error": 0.2},
    "wheel": _limits("hinge", swing_speed_limit=50, friction=0.1),
    "past_half": _limits("limited_hinge", _degrees(-20, 250)) | {"drive": {"stiffness": 20, "damping": 2}},
    "winch": _limits("limited_hinge", _degrees(-400, 400)),
    "universal": _limits("limited_hinge", _degrees(-30, 60), (-10, 40), damping=0.2),
    "swivel": _limits("locked", None, (-50, 20)) | {"collide": True},
    "round": _limits("cone", "40deg", (-35, 35)) | {"drive": {"stiffness": 30, "damping": 1, "max_torque": 9}},
    "lopsided": _limits("cone", {"y": _degrees(-10, 100), "z": _degrees(-45, 15)}, (-20, 60)),
    "off_centre": _limits("cone", {"y": _degrees(20, 70), "z": _degrees(10, 60)}, (-15, 15)),
    "flat": _limits("cone", {"y": _degrees(0, 0), "z": _degrees(-60, 25)}),
    "ball": {"angular": {"swing": "free", "twist": "free"}, "drive": {"stiffness": 5, "damping": 0.5}},
    "piston": _limits("limited_hinge", _degrees(-15, 45)) | {"linear": {"x": [-0.02, 0.1]}},
    "askew": _limits("cone", "20deg") | {"linear": {"y": [-0.05, 0.01], "z": [0, 0.03]}, "linear_rotation_b": _TILT},
}


def gadget(root="dynamic"):
    """Every kind of shape and of joint, on a ring of parts round a hub."""
    hub = {"position": _HUB.tolist(), "rotation": _TILT, "shapes": _SHAPES, "motion": root}
    bodies, joints = {"hub": hub | ({"mass": 30, "inertia": [2, 3, 4]} if root == "dynamic" else {})}, {}
    for number, (name, keys) in enumerate(JOINTS.items()):
        way = Rotation.from_euler("z", number * 360 / len(JOINTS), degrees=True).apply([1, 0, 0.1])
        turn = Rotation.random(rng=number).as_quat().tolist()
        body = {"position": (way + _HUB).tolist(), "rotation": turn, "shapes": [_SHAPES[number % 4]], "mass": 2}
        bodies[f"{name}_part"] = body
        frames = {"anchor": (0.93 * way + _HUB).tolist(), "twist_axis": way.tolist()}
        joints[name] = {"body_a": f"{name}_part", "body_b": "hub"} | frames | keys
    bodies["wheel_part"] |= {
        "center_of_mass": [0.02, 0, 0.01],
        "inertia": [0.02, 0.03, 0.04],
        "inertia_rotation": _TILT,
    }
    bodies["winch_part"] |= {"shapes": [], "inertia": [0.01, 0.01, 0.01]}
    bodies["round_part"] |= {"collide": False}
    bodies["sunk"] = {"position": [0, 0, 0.62], "shapes": [_SHAPES[1]]}
    return rigsim.Rig.from_document({"bodies": bodies, "joints": joints, "no_collide": [["ball_part", "flat_part"]]})


def _imported(name, write):
    with warnings.catch_warnings(action="ignore"):
        return rigsim.import_rig(write(Path(_FOLDER.name) / name))


RIGS = {
    "humanoid": lambda: rigsim.load_rig("humanoid"),
    "skateboard": lambda: rigsim.load_rig("skateboard"),
    "gadget": gadget,
    "skinned": lambda: _imported("hero.glb", Figure(axes="z").glb),
    "mocap": lambda: _imported("walk.bvh", Figure("cmu", axes="z").bvh),
}


@cache
def rig_named(name):
    return RIGS[name]()


def label(rig, body):
    return rig.skeleton.bones[body].bone if rig.skeleton else body


def rest(rig, body):
    return matrices(rig.bodies[body].position, rig.bodies[body].rotation)


def turn_of(matrix):
    return Rotation.from_matrix(matrix[..., :3, :3])


def tensor(moments, axes):
    return axes @ np.diag(moments) @ axes.T


def reach(points, radius=0.0, placing=None):
    """Return how far a rounded hull extends along each of the directions."""
    placing = np.eye(4) if placing is None else placing
    return ((np.asarray(points) @ placing[:3, :3].T + placing[:3, 3]) @ DIRECTIONS.T).max(axis=0) + radius


def corners(size):
    return np.array(list(product((-0.5, 0.5), repeat=3))) * size


def reach_of(shape, placing):
    if isinstance(shape, rigsim.Box):
        return reach(corners(shape.size), 0, placing @ matrices(shape.center, shape.rotation))
    if isinstance(shape, rigsim.Hull):
        return reach(shape.points.values, 0, placing)
    return reach(
        [shape.start, shape.end] if isinstance(shape, rigsim.Capsule) else [shape.center], shape.radius, placing
    )


class Part(NamedTuple):
    """A body as a file has it, in rig space. One that is not dynamic has no mass."""

    pose: np.ndarray
    mass: tuple | None
    """Its mass, centre and inertia tensor."""
    shapes: list
    """The reach and the friction of each that collides."""


def check_bodies(rig, parts):
    assert set(parts) == {label(rig, name) for name in rig.bodies}
    for name, body in rig.bodies.items():
        part, pose, frame = parts[label(rig, name)], rest(rig, name), mass_frame(body)
        assert part.pose == approx(pose), name
        assert (part.mass is not None) == (body.motion == "dynamic")
        if part.mass:
            axes = pose @ matrices(frame.center, frame.rotation)
            assert part.mass[0] == approx(frame.mass, 1e-6 * frame.mass) and part.mass[1] == approx(axes[:3, 3]), name
            assert part.mass[2] == approx(tensor(frame.inertia, axes[:3, :3]), 1e-4 * max(frame.inertia)), name
        for shape, (extent, friction) in zip(body.shapes if body.collide else (), part.shapes, strict=True):
            assert extent == approx(reach_of(shape, pose)), name
            assert friction == approx(0.6 if shape.friction is None else shape.friction), name


def approx(value, tolerance=3e-5):
    return pytest.approx(value, abs=tolerance)


def limits_in(joint, mode):
    return (joint.ragdoll_angular if mode == "ragdoll" else None) or joint.angular


def frames_of(rig, joint):
    """Return the child's and the parent's angular frames, in rig space."""
    ends = (joint.body_a, joint.anchor_a, joint.rotation_a), (joint.body_b, joint.anchor_b, joint.rotation_b)
    return [rest(rig, body) @ matrices(anchor, rotation) for body, anchor, rotation in ends]


def apart_in_rigsim(scene, name):
    """Return the pairs of a character's solid bodies that the solver keeps apart."""
    with warnings.catch_warnings(action="ignore"):
        packed = rigsim.World(scene)._simulation.state.packed
    rig, w = scene.characters[name].rig, packed.arrays
    rows = {
        packed.row_of(f"{name}.{body}"): label(rig, body)
        for body, own in rig.bodies.items()
        if own.collide and own.shapes
    }
    return {
        frozenset((rows[row], rows[other]))
        for row in rows
        for other in w.excluded[w.body_topology[row]["first_excluded"] : w.body_topology[row]["last_excluded"]]
        if other in rows
    }


def check_filters(rig, parts, apart):
    scene = rigsim.Scene(characters={"c": rigsim.Character(rig)})
    assert {pair for pair in apart if all(parts[end].shapes for end in pair)} == apart_in_rigsim(scene, "c")


class Link(NamedTuple):
    """A 6-DOF joint as a file has it, in rig space and radians."""

    ends: tuple
    """The child and the parent."""
    frames: tuple
    linear: list
    angular: list
    is_cone: bool
    drives: dict
    """By axis, the stiffness, damping, cap and target."""


def pyramid_angles(turn):
    """Return the twist, and the swing about Y and Z, as Jolt and PhysX measure them."""
    x, _, _, w = turn.as_quat(canonical=True)
    twist = Rotation.from_quat([x, 0, 0, w])
    _, y, z, w = (turn * twist.inv()).as_quat(canonical=True)
    return np.array([twist.as_rotvec()[0], 2 * np.arctan2(y, w), 2 * np.arctan2(z, w)])


def _box(frame, ranges):
    """Return the reach of the places that an anchor may travel to."""
    return reach(list(product(*np.clip(ranges, -100, 100))), 0, frame)


def check_joints(rig, links, exported, mode):
    """The anchors and the travel are the rig's, and the rotations differ by just what the report says."""
    assert {name.removesuffix("_travel") for name in links} == set(rig.joints)
    for name, joint in rig.joints.items():
        link, ours, angular = links[name], frames_of(rig, joint), limits_in(joint, mode)
        slide = links.get(f"{name}_travel", link)
        assert link.ends == slide.ends == (label(rig, joint.body_a), label(rig, joint.body_b))
        for theirs in (link.frames, slide.frames):
            assert np.array(theirs)[:, :3, 3] == approx(np.array(ours)[:, :3, 3]), name
        linear = rest(rig, joint.body_b) @ matrices(joint.anchor_b, joint.linear_rotation_b or joint.rotation_b)
        ranges = [{"locked": (0, 0), "free": OPEN}.get(axis, axis) for _, axis in joint.linear]
        assert _box(slide.frames[1], slide.linear) == approx(_box(linear, ranges)), name
        assert slide is link or (link.linear, slide.angular) == ([OPEN] * 3, [OPEN] * 3)

        a, b = (
            tuple((turn_of(own).inv() * turn_of(other)).as_quat()) for own, other in zip(ours, link.frames, strict=True)
        )
        written = Region("cone" if link.is_cone else "pyramid", tuple(link.angular), frame_a=a, frame_b=b)
        found = reach_beyond(written, allowed(angular)), reach_beyond(allowed(angular), written)
        assert found == approx((exported.limits[name]["gained_deg"], exported.limits[name]["lost_deg"]), 0.25), name

        drive = joint.drive if mode == "normal" and joint.drive and joint.drive.stiffness else rigsim.Drive()
        at_rest = pyramid_angles(turn_of(link.frames[1]).inv() * turn_of(link.frames[0]))
        axes = [axis for axis, (low, high) in enumerate(link.angular) if low < high]
        assert list(link.drives) == (axes if drive.stiffness or angular.damping else []), name
        for axis, (*gains, target) in link.drives.items():
            wanted = drive.stiffness, drive.damping + angular.damping, drive.max_torque or np.inf
            assert np.allclose(gains, wanted, rtol=1e-5) and (not drive.stiffness or target == approx(at_rest[axis])), (
                name
            )
