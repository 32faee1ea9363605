"""How far shapes extend in a direction, as for standing a body on the floor."""

from rigsim.maths import arrays as r
from rigsim.maths import tuples as g
from rigsim.maths.tuples import Vector
from rigsim.model.bodies.body import Body
from rigsim.model.bodies.overlap import colliders
from rigsim.model.bodies.shapes import Faceted


def reaches(body: Body, direction: Vector) -> list[float]:
    """Return how far each colliding shape extends from the origin along a unit vector, where the body stands."""
    found = []
    for part in colliders(body):
        if isinstance(part.shape, Faceted):
            inward, corners = g.rotate(g.conjugate(body.rotation), direction), part.shape.surface.vertices.values
            found.append(g.dot(body.position, direction) + float(r.dot(corners, inward).max()))
        else:
            found.append(g.dot(part.solid.center, direction) + part.solid.reach(direction))
    return found
