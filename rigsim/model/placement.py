"""Where a scene's bodies and parts start, and bodies that are placed in a part's own space."""

from collections.abc import Iterator, Mapping

from rigsim.documents.faults import Fault, suggestion
from rigsim.maths import tuples as g
from rigsim.maths.pose import Pose
from rigsim.model.bodies.body import Body
from rigsim.model.characters.character import Character
from rigsim.model.characters.kinematics import start_joints, start_poses
from rigsim.model.joints.references import WORLD


def check_relative(bodies: Mapping[str, Body | None], characters: Mapping[str, Character | None]) -> Iterator[Fault]:
    for name, body in bodies.items():
        if body is None or body.relative_to is None:
            continue
        owner, _, part = body.relative_to.partition(".")
        if owner in characters and ((named := characters[owner]) is None or part in named.rig.bodies):
            continue
        parts = [f"{other}.{part}" for other, each in characters.items() if each for part in each.rig.bodies]
        advice = suggestion(body.relative_to, parts) if parts else "This scene has no characters."
        yield Fault(("bodies", name, "relative_to"), f"{body.relative_to} is not a character's part. {advice}")


def pose_within(outer: Pose, body: Body) -> Pose:
    return Pose(outer.point_outward(body.position), g.normalize(outer.frame_outward(body.rotation)))


class Placement:
    """The authored frames of a checked scene's bodies and parts, in the world."""

    def __init__(self, bodies: Mapping[str, Body], characters: Mapping[str, Character]) -> None:
        self._bodies, self._characters = bodies, characters
        self._started: dict[str, dict[str, Pose]] = {}

    def at_start(self, name: str) -> Pose:
        """With each character in the pose that it starts in."""
        owner, dot, part = name.partition(".")
        if not dot:
            return self.at_rest(name)
        if owner not in self._started:
            character = self._characters[owner]
            self._started[owner] = start_poses(character, start_joints(owner, character))
        return self._started[owner][part]

    def at_rest(self, name: str) -> Pose:
        """With each character in its rest pose. A body is always where it starts."""
        owner, dot, part = name.partition(".")
        if dot:
            character = self._characters[owner]
            origin, body = Pose(character.position, character.rotation), character.rig.bodies[part]
            return Pose(origin.point_outward(body.position), origin.frame_outward(body.rotation))
        if name == WORLD:
            return Pose()
        body = self._bodies[name]
        if body.relative_to is None:
            return Pose(body.position, body.rotation)
        return pose_within(self.at_start(body.relative_to), body)
