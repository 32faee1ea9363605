"""How far shapes extend in a direction, as for standing a body on the floor."""

from rigsim.maths import arrays as r
from rigsim.maths import tuples as g
from rigsim.maths.pose import Pose
from rigsim.maths.tuples import Vector
from rigsim.model.bodies.body import Body
from rigsim.model.bodies.overlap import solid
from rigsim.model.bodies.shapes import Faceted


def reaches(body: Body, direction: Vector) -> list[float]:
    """Return how far each colliding shape extends from the origin along a unit vector, where the body stands."""
    pose, found = Pose(body.position, body.rotation), []
    for shape in body.shapes if body.collide else ():
        if isinstance(shape, Faceted):
            inward = g.rotate(g.conjugate(body.rotation), direction)
            found.append(g.dot(body.position, direction) + float(r.dot(shape.surface.vertices.values, inward).max()))
        else:
            part = solid(shape).placed(pose)
            found.append(g.dot(part.center, direction) + part.reach(direction))
    return found
