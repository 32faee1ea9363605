"""Making one side of a rig from the other, by reflection in the XZ plane.

With M = diag(1, −1, 1), a point p becomes M p and a frame R becomes M R M. A mirrored frame's X and Z are the images
of the original's, and its Y is the opposite of the image. So turns about Y (hinges) keep their sign, while turns about
X and Z, and travel along Y, change theirs.
"""

from collections.abc import Iterator, Mapping

from rigsim.documents.base import Model, setting
from rigsim.documents.faults import Fault
from rigsim.documents.values import Name, Range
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

    def images(self, names: Mapping[str, object]) -> dict[str, str]:
        """Map the name of each entry to make to its original. An entry that is already written stands."""
        swapped = ((_swap(name, self.source, self.target), name) for name in names)
        return {image: name for image, name in swapped if image is not None and image not in names}

    def opposite(self, name: str) -> str:
        """Return the name on the other side, or the same name if it has no mark."""
        return _swap(name, self.source, self.target) or _swap(name, self.target, self.source) or name


def _swap(name: str, old: str, new: str) -> str | None:
    if name.endswith(old):
        return name.removesuffix(old) + new
    return new + name.removeprefix(old) if name.startswith(old) else None


def _point(p: Vector) -> Vector:
    return (p[0], -p[1], p[2])


def _frame(q: Quaternion) -> Quaternion:
    return (-q[0], q[1], -q[2], q[3])


def _reversed(bounds: Range) -> Range:
    return (-bounds[1], -bounds[0])


def _shape(shape: Shape) -> Shape:
    if isinstance(shape, Capsule):
        return shape.replace(start=_point(shape.start), end=_point(shape.end))
    if isinstance(shape, Box):
        return shape.replace(center=_point(shape.center), rotation=_frame(shape.rotation))
    if isinstance(shape, Hull):
        x, y, z = shape.scale
        return shape.replace(scale=(x, y, -z) if shape.up == "y" else (x, -y, z))
    assert isinstance(shape, Sphere)
    return shape.replace(center=_point(shape.center))


def mirror_body(body: Body) -> Body:
    return body.replace(
        position=_point(body.position),
        rotation=_frame(body.rotation),
        center_of_mass=body.center_of_mass and _point(body.center_of_mass),
        inertia_rotation=_frame(body.inertia_rotation),
        shapes=[_shape(shape) for shape in body.shapes],
    )


def _angular(angular: Angular) -> Angular:
    limit = angular.swing_limit
    return angular.replace(
        swing_limit=limit.replace(z=_reversed(limit.z)) if isinstance(limit, Cone) else limit,
        twist_limit=angular.twist_limit and _reversed(angular.twist_limit),
    )


class _Carrier:
    """Takes what is fixed in one body to its mirror image, fixed in another.

    It goes through rig space, unless the second body's frame is the exact image of the first's.
    """

    def __init__(self, original: Body, image: Body) -> None:
        self.original = Pose(original.position, original.rotation)
        self.image = Pose(image.position, image.rotation)
        self.is_exact = self.image == (_point(original.position), _frame(original.rotation))

    def point(self, local: Vector) -> Vector:
        return _point(local) if self.is_exact else self.image.point_inward(_point(self.original.point_outward(local)))

    def frame(self, local: Quaternion) -> Quaternion:
        return _frame(local) if self.is_exact else self.image.frame_inward(_frame(self.original.frame_outward(local)))


def mirror_joint(joint: Joint, mirror: Mirror, bodies: Mapping[str, Body], slot: int) -> Joint:
    """Return the image of a joint whose shorthand has been converted. `bodies` holds both sides."""
    body_a, body_b = mirror.opposite(joint.body_a), mirror.opposite(joint.body_b)
    a, b = _Carrier(bodies[joint.body_a], bodies[body_a]), _Carrier(bodies[joint.body_b], bodies[body_b])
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
        linear=joint.linear.replace(y=_reversed(travel) if isinstance(travel, tuple) else travel),
        angular=_angular(joint.angular),
        ragdoll_angular=joint.ragdoll_angular and _angular(joint.ragdoll_angular),
    )
