"""A rigid body."""

from collections.abc import Iterator
from typing import Annotated, Literal, get_args

from pydantic import PlainValidator

from rigsim.documents import bounds
from rigsim.documents.base import Model, setting
from rigsim.documents.faults import Fault, ValidationFailure
from rigsim.documents.values import (
    AngularVelocity,
    Flag,
    Name,
    Point,
    Rotation,
    Velocity,
    choices,
    each,
    numbers,
    vectors,
)
from rigsim.maths.memo import memoised
from rigsim.maths.tuples import IDENTITY, ZERO, Vector, scale
from rigsim.model.bodies.mass import MassFrame, mass_of
from rigsim.model.bodies.shapes import Shape, Sheet, read_shape

Motion = Literal["dynamic", "kinematic", "static"]

DEFAULT_DENSITY = 1000.0  # kg/m³
MASS_KEYS = ("mass", "density", "center_of_mass", "inertia", "inertia_rotation")


def _shapes(value: object) -> tuple[Shape, ...]:
    if isinstance(value, list | tuple) and len(value) > bounds.BODY_SHAPES:
        raise ValidationFailure(f"has {len(value):,} shapes; the limit is {bounds.BODY_SHAPES:,}. Split the body.")
    return each(value, read_shape, "[{type: sphere, radius: 0.1}], with the brackets")


class Body(Model):
    """A rigid body. Its shapes, centre of mass and joint anchors are all given in its authored frame."""

    position: Point = setting(ZERO, "The authored frame's origin, in rig or world space.", "m")
    rotation: Rotation = setting(IDENTITY, "The authored frame's orientation, in rig or world space.")
    motion: Annotated[Motion, choices(get_args(Motion))] = setting(
        "dynamic", "Whether forces move it (dynamic), it keeps its velocity (kinematic), or it stays put (static)."
    )
    mass: Annotated[float, numbers(*bounds.MASS)] | None = setting(
        None, "The total mass. Left out, it comes from the density.", "kg"
    )
    density: Annotated[float, numbers(*bounds.DENSITY)] | None = setting(
        None, f"The shapes' density, in place of a mass. With neither, it is {DEFAULT_DENSITY:g}.", "kg/m³"
    )
    center_of_mass: Point | None = setting(None, "The centre of mass. Left out, it is the shapes' centroid.", "m")
    inertia: Annotated[Vector, vectors(*bounds.INERTIA)] | None = setting(
        None, "The principal moments about the centre of mass. Left out, they come from the shapes.", "kg·m²"
    )
    inertia_rotation: Rotation = setting(IDENTITY, "The principal axes that `inertia` refers to.")
    shapes: Annotated[tuple[Shape, ...], PlainValidator(_shapes)] = setting((), "The collision shapes.")
    collide: Flag = setting(True, "Whether the body has contacts.")
    velocity: Velocity = setting(ZERO, "The starting velocity of the centre of mass, in world axes.", "m/s")
    angular_velocity: AngularVelocity = setting(ZERO, "The starting angular velocity, in world axes.", "rad/s")
    relative_to: Name | None = setting(
        None,
        "A character's part, such as hero.hand_r, in whose frame `position` and `rotation` are as the scene starts.",
    )

    def _check(self) -> Iterator[Fault]:
        given = self._settings()
        if self.motion == "dynamic":
            yield from self._check_mass()
        else:
            for key in MASS_KEYS + (("velocity", "angular_velocity") if self.motion == "static" else ()):
                if key in given:
                    yield Fault((key,), f"has no effect on a {self.motion} body. Remove it, or change `motion`.", True)
        for index, shape in enumerate(() if self.collide else self.shapes):
            for key in ("friction", "restitution"):
                if getattr(shape, key) is not None:
                    yield Fault(("shapes", index, key), "has no effect with `collide: false`. Remove one.", True)

    def _check_mass(self) -> Iterator[Fault]:
        if self.mass is not None and self.density is not None:
            yield Fault(("density",), "has no effect when `mass` is given. Keep one of the two.", True)
        if self.inertia is None and self.inertia_rotation != IDENTITY:
            yield Fault(("inertia_rotation",), "has no effect without `inertia`. Add that, or remove this.", True)
        for index, shape in enumerate(self.shapes):
            if isinstance(shape, Sheet):
                message = f"a {shape.TYPE} has no volume, so it cannot be on a dynamic body: use hull."
                yield Fault(("shapes", index, "type"), f"{message} For scenery, give the body `motion: static`.")
                return
        if not self.shapes and (self.mass is None or self.inertia is None):
            yield Fault((), "a dynamic body needs `shapes`, or both `mass` and `inertia`. Add them.", True)
            return
        frame = mass_frame(self)
        for what, amounts, (low, high), unit in (
            ("mass", (frame.mass,), bounds.MASS, "kg"),
            ("moment of inertia", frame.inertia, bounds.INERTIA, "kg·m²"),
        ):
            for amount in amounts:
                if not low <= amount <= high:
                    message = f"these give a {what} of {amount:.3g} {unit}, outside {low:g} to {high:g}."
                    yield Fault(("shapes",), f"{message} Check that sizes are in metres.", True)
                    return


@memoised
def mass_frame(body: Body) -> MassFrame:
    """Return a body's mass frame. Static and kinematic bodies have no mass, and keep their authored frame.

    Overlapping shapes each count in full. An authored centre of mass moves the centre and leaves the moments alone.
    """
    if body.motion != "dynamic":
        return MassFrame(0.0, ZERO, IDENTITY, ZERO)
    solid = mass_of(body.shapes)
    mass = body.mass or solid.mass * (body.density or DEFAULT_DENSITY)
    center = solid.center if body.center_of_mass is None else body.center_of_mass
    if body.inertia is not None:
        return MassFrame(mass, center, body.inertia_rotation, body.inertia)
    return MassFrame(mass, center, solid.rotation, scale(solid.inertia, mass / solid.mass))
