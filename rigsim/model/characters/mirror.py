"""Making one side of a rig from the other, by reflection in the XZ plane.

With M = diag(1, −1, 1), a point p becomes M p and a frame R becomes M R M. A mirrored frame's X and Z are the images
of the original's, and its Y is the opposite of the image. So turns about Y (hinges) keep their sign, while turns about
X and Z, and travel along Y, change theirs.
"""

from collections.abc import Container, Iterator, Mapping
from typing import Any

from rigsim.documents.base import Model, setting
from rigsim.documents.faults import Fault
from rigsim.documents.values import Name, Range, read_key
from rigsim.maths.pose import Pose
from rigsim.maths.tuples import Quaternion, Vector
from rigsim.model.bodies.body import Body
from rigsim.model.bodies.shapes import Box, Capsule, Hull, Shape, Sphere
from rigsim.model.joints.general import Joint
from rigsim.model.joints.limits import Angular, Cone


class Mirror(Model):
    """Marks the side that is written and the side to make. A mark ends a name, or else begins it."""

    source: Name = setting(..., "The mark on the names of the side that is written, such as _l.", key="from")
    target: Name = setting(..., "The mark on the names of the side to make, such as _r.", key="to")

    def _check(self) -> Iterator[Fault]:
        if self.source == self.target:
            yield Fault(("to",), "is the same as `from`. Write two marks, such as {from: _l, to: _r}.")

    def image(self, name: str) -> str | None:
        """Return the name on the side to make, if this one is on the side that is written."""
        return _swap(name, self.source, self.target)

    def images(self, names: Mapping[str, object], inherited: Container[str] = ()) -> dict[str, str]:
        """Map the name of each entry to make to its original. An entry that is already written stands."""
        swapped = ((self.image(name), name) for name in names if name not in inherited)
        return {image: name for image, name in swapped if image is not None and image not in names}

    def opposite(self, name: str) -> str:
        """Return the name on the other side, or the same name if it has no mark."""
        return _swap(name, self.source, self.target) or _swap(name, self.target, self.source) or name


def mirror_of(rig: Mapping[Any, Any]) -> Mirror | None:
    """Return the marks of a rig that is not built yet."""
    return None if rig.get("mirror") is None else read_key(rig, "mirror", Mirror.read)


def _swap(name: str, old: str, new: str) -> str | None:
    if name.endswith(old):
        return name.removesuffix(old) + new
    return new + name.removeprefix(old) if name.startswith(old) else None


def mirror_point(p: Vector) -> Vector:
    return (p[0], -p[1], p[2])


def mirror_frame(q: Quaternion) -> Quaternion:
    return (-q[0], q[1], -q[2], q[3])


def reversed_range(bounds: Range) -> Range:
    return (-bounds[1], -bounds[0])


def mirror_shape(shape: Shape) -> Shape:
    if isinstance(shape, Capsule):
        return shape.replace(start=mirror_point(shape.start), end=mirror_point(shape.end))
    if isinstance(shape, Box):
        return shape.replace(center=mirror_point(shape.center), rotation=mirror_frame(shape.rotation))
    if isinstance(shape, Hull):
        x, y, z = shape.scale
        return shape.replace(scale=(x, y, -z) if shape.up == "y" else (x, -y, z))
    assert isinstance(shape, Sphere)
    return shape.replace(center=mirror_point(shape.center))


def mirror_body(body: Body) -> Body:
    return body.replace(
        position=mirror_point(body.position),
        rotation=mirror_frame(body.rotation),
        center_of_mass=body.center_of_mass and mirror_point(body.center_of_mass),
        inertia_rotation=mirror_frame(body.inertia_rotation),
        shapes=[mirror_shape(shape) for shape in body.shapes],
    )


def _angular(angular: Angular) -> Angular:
    limit = angular.swing_limit
    return angular.replace(
        swing_limit=limit.replace(z=reversed_range(limit.z)) if isinstance(limit, Cone) else limit,
        twist_limit=angular.twist_limit and reversed_range(angular.twist_limit),
    )


class Carrier:
    """Takes what is fixed in one body to its mirror image, fixed in another.

    It goes through rig space, unless the second body's frame is the exact image of the first's.
    """

    def __init__(self, original: Body, image: Body) -> None:
        self.original = Pose(original.position, original.rotation)
        self.image = Pose(image.position, image.rotation)
        self.is_exact = self.image == (mirror_point(original.position), mirror_frame(original.rotation))

    def point(self, local: Vector) -> Vector:
        return (
            mirror_point(local)
            if self.is_exact
            else self.image.point_inward(mirror_point(self.original.point_outward(local)))
        )

    def frame(self, local: Quaternion) -> Quaternion:
        return (
            mirror_frame(local)
            if self.is_exact
            else self.image.frame_inward(mirror_frame(self.original.frame_outward(local)))
        )


def mirror_joint(joint: Joint, mirror: Mirror, bodies: Mapping[str, Body], slot: int) -> Joint:
    """Return the image of a joint whose shorthand has been converted. `bodies` holds both sides."""
    body_a, body_b = mirror.opposite(joint.body_a), mirror.opposite(joint.body_b)
    a, b = Carrier(bodies[joint.body_a], bodies[body_a]), Carrier(bodies[joint.body_b], bodies[body_b])
    travel = joint.linear.y
    return joint.replace(
        slot=slot,
        body_a=body_a,
        body_b=body_b,
        anchor_a=a.point(joint.anchor_a),
        anchor_b=b.point(joint.anchor_b),
        rotation_a=a.frame(joint.rotation_a),
        rotation_b=b.frame(joint.rotation_b),
        linear_rotation_b=joint.linear_rotation_b and b.frame(joint.linear_rotation_b),
        linear=joint.linear.replace(y=reversed_range(travel) if isinstance(travel, tuple) else travel),
        angular=_angular(joint.angular),
        ragdoll_angular=joint.ragdoll_angular and _angular(joint.ragdoll_angular),
    )
