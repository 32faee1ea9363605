"""The rules that hold between a rig's bodies and joints."""

from collections.abc import Iterator, Mapping

from rigsim.documents import bounds, scalars
from rigsim.documents.faults import Fault, ValidationFailure, suggestion
from rigsim.documents.origins import Origin
from rigsim.maths.tuples import ZERO
from rigsim.model.bodies.body import Body
from rigsim.model.bodies.shapes import Sheet
from rigsim.model.joints.general import Joint
from rigsim.model.joints.references import WORLD, check_references, entries_of, setting_of


def check_parts(
    written: Mapping[str, Body | None], joints: object, no_collide: object, images: Mapping[str, str]
) -> Iterator[Fault]:
    bodies = {**written, **{image: written[name] for image, name in images.items()}}

    def find(name: str) -> Body | None:
        if name in bodies:
            return bodies[name]
        if name == WORLD:
            raise ValidationFailure(
                "a rig can name only its own bodies. Tie a character to the world in the scene's `joints`."
            )
        raise ValidationFailure(f"this rig has no body named {name}. {suggestion(name, bodies)}")

    for name, body in written.items():
        if name == WORLD:
            yield Fault(("bodies", name), "this name is reserved for the fixed world. Rename the body.", True)
        for key in ("velocity", "angular_velocity"):
            if getattr(body, key, ZERO) != ZERO:
                yield Fault(("bodies", name, key), "has no effect in a rig. Set it on the scene's character.", True)
        if body and body.relative_to is not None:
            yield Fault(("bodies", name, "relative_to"), "is for a scene's bodies. Place this one in rig space.", True)
        for index, shape in enumerate(body.shapes if body else ()):
            if isinstance(shape, Sheet):
                message = f"a {shape.TYPE} is for a scene's scenery. In a rig, use hull."
                yield Fault(("bodies", name, "shapes", index, "type"), message)
    yield from check_references(joints, no_collide, find)
    yield from _check_slots(joints)
    for name, joint in entries_of(joints):
        for key in ("softness", "max_force", "max_torque"):
            if setting_of(joint, key) is not None:
                yield Fault(("joints", name, key), "is for a scene's joints. In a rig, use `drive` to give way.", True)


def _check_slots(joints: object) -> Iterator[Fault]:
    owners: dict[int, str] = {}
    for index, (name, joint) in enumerate(entries_of(joints)):
        given = setting_of(joint, "slot")
        try:
            slot = scalars.whole(index if given is None else given, 0, bounds.SLOTS - 1)
        except ValidationFailure:
            continue
        if owners.setdefault(slot, name) != name:
            origin = ", its place in the file," if given is None else ""
            yield Fault(
                ("joints", name, "slot"), f"slot {slot}{origin} is taken by {owners[slot]}. Give it a free one."
            )


def check_changed_parts(
    bodies: Mapping[str, Body], joints: Mapping[str, Joint], origin: Origin
) -> Iterator[tuple[Origin, str]]:
    """Yield what changes have made wrong with a rig that was sound, each with the change to blame."""
    latest_last = dict(sorted(joints.items(), key=lambda entry: origin.at("joints", entry[0], "slot").rank))
    for path, message, _ in check_parts(bodies, latest_last, (), {}):
        causes = [origin.at(*path)]
        if len(path) == 2 and path[0] == "joints":  # Neither of its bodies moves.
            ends = zip(("body_a", "body_b"), joints[str(path[1])].ends, strict=True)
            causes = [at for key, end in ends for at in (origin.at(*path, key), origin.at("bodies", end, "motion"))]
            message = f"{path[1]} {message}"
        yield max((cause.latest() for cause in causes), key=lambda cause: cause.rank), message
