"""A rig: the template from which characters are made."""

from collections.abc import Iterator, Mapping
from itertools import count
from typing import Annotated, Any

from pydantic import PlainValidator

from rigsim.documents import bounds, scalars
from rigsim.documents.base import FileModel, setting
from rigsim.documents.faults import Fault, KeyPath, ValidationFailure, suggestion
from rigsim.documents.named import Named, read_named, salvage
from rigsim.documents.values import Pairs
from rigsim.errors import DefinitionError
from rigsim.maths.pose import Pose
from rigsim.maths.tuples import ZERO
from rigsim.model.bodies.body import Body
from rigsim.model.bodies.shapes import Sheet
from rigsim.model.characters.mirror import Mirror, mirror_body, mirror_joint
from rigsim.model.characters.posture import REST, Posture
from rigsim.model.characters.provenance import Provenance
from rigsim.model.joints.general import Joint
from rigsim.model.joints.local_frames import resolve_all
from rigsim.model.joints.references import WORLD, check_references, entries_of, setting_of


def _bodies(value: object) -> Named[Body]:
    return read_named(value, Body.read, bounds.RIG_BODIES)


def _joints(value: object) -> Named[Joint]:
    return read_named(value, Joint.read, bounds.SLOTS)


def _poses(value: object) -> Named[Posture]:
    return read_named(value, Posture.read, bounds.SLOTS)


class Rig(FileModel):
    """Bodies in their rest pose, and their joints. Once built, both sides exist and joints are in slot order."""

    FORMAT = "rig/1"

    bodies: Annotated[Mapping[str, Body], PlainValidator(_bodies)] = setting(..., "The bodies by name, in rig space.")
    joints: Annotated[Mapping[str, Joint], PlainValidator(_joints)] = setting(Named(), "The joints by name.")
    no_collide: Pairs = setting((), "Pairs of bodies that have no contacts with each other.")
    mirror: Mirror | None = setting(None, "Makes one side from the other, across the XZ plane.")
    poses: Annotated[Mapping[str, Posture], PlainValidator(_poses)] = setting(
        Named(), "Poses for drives to hold, by name."
    )
    skeleton: Provenance | None = setting(None, "The file that the rig was imported from, and each body's bone there.")

    @property
    def root(self) -> str:
        """The first body that is no joint's child."""
        children = {joint.body_a for joint in self.joints.values()}
        return next((name for name in self.bodies if name not in children), next(iter(self.bodies)))

    def limb(self, joint: str) -> list[str]:
        """Return a joint's name, and those of all the joints beyond it."""
        found = [joint]
        for name in found:
            child = self.joints[name].body_a
            found += [other for other, held in self.joints.items() if held.body_b == child and other not in found]
        return found

    def _to_pickle(self) -> dict[str, Any]:
        return super()._to_pickle() | {"skeleton": self.skeleton and self.skeleton.to_document()}

    @classmethod
    def _from_pickle(cls, values: dict[str, Any]) -> dict[str, Any]:
        skeleton = values["skeleton"]
        restored = Provenance.from_document(skeleton) if isinstance(skeleton, dict) else skeleton
        return super()._from_pickle(values) | {"skeleton": restored}

    def _check(self) -> Iterator[Fault]:
        if not self.bodies:
            yield Fault(("bodies",), "is empty. A rig needs at least one body.")
        yield from _check_parts(self.bodies, self.joints, self.no_collide, self.mirror)
        if self.mirror is not None:
            yield from self._check_mirror(self.mirror)

    @classmethod
    def _check_remains(cls, settings: Mapping[str, Any]) -> Iterator[Fault]:
        try:
            mirror = None if settings.get("mirror") is None else Mirror.read(settings["mirror"])
        except ValidationFailure:
            return  # Which bodies exist is unknown.
        if bodies := salvage(settings.get("bodies"), Body.read, bounds.RIG_BODIES):
            yield from _check_parts(bodies, settings.get("joints"), settings.get("no_collide"), mirror)

    def _check_mirror(self, mirror: Mirror) -> Iterator[Fault]:
        bodies, joints = mirror.images(self.bodies), mirror.images(self.joints)
        if not bodies and not joints:
            message = f"has no effect: no name marked {mirror.source} lacks its other side. Check the mark."
            yield Fault(("mirror", "from"), message)
        if len(self.bodies) + len(bodies) > bounds.RIG_BODIES or len(self.joints) + len(joints) > bounds.SLOTS:
            message = f"makes too much: a rig may have {bounds.RIG_BODIES:,} bodies and {bounds.SLOTS:,} joints."
            yield Fault(("mirror",), message, True)
        if any(len(name) > bounds.NAME_LENGTH or (name.isdigit() and name in joints) for name in bodies | joints):
            yield Fault(("mirror", "to"), "makes a name that is too long or all digits. Choose another mark.")
        if WORLD in bodies:
            yield Fault(("mirror", "to"), "makes a body called world, which is reserved. Choose another mark.")
        held = {joint.body_a for joint in self.joints.values()}
        for name in joints.values():
            held.add(mirror.opposite(self.joints[name].body_a))
            for key in ("body_a", "body_b"):
                end = getattr(self.joints[name], key)
                other = mirror.opposite(end)
                if end in self.bodies and other not in self.bodies and other not in bodies:
                    yield Fault(("joints", name, key), f"the mirrored joint needs a body {other}. Add it.")
        for name, joint in self.joints.items():
            if (other := mirror.opposite(joint.body_a)) in bodies and other not in held:
                message = f"is not mirrored, so {other} would hang loose. Mark the joint's name with {mirror.source}."
                yield Fault(("joints", name), message, True)

    def _resolve(self) -> None:
        bodies, pairs = dict(self.bodies), self.no_collide
        mirror = self.mirror
        if mirror is not None:
            bodies |= {image: mirror_body(bodies[name]) for image, name in mirror.images(bodies).items()}
        joints = resolve_all(self.joints, lambda name: Pose(bodies[name].position, bodies[name].rotation))
        for index, (name, joint) in enumerate(joints.items()):
            joints[name] = joint.replace(slot=index) if joint.slot is None else joint
        if mirror is not None:
            joints |= _mirrored_joints(joints, mirror, bodies)
            images = [(mirror.opposite(a), mirror.opposite(b)) for a, b in pairs]
            written = {frozenset(pair) for pair in pairs}
            pairs += tuple(pair for pair in images if frozenset(pair) not in written and set(pair) <= bodies.keys())
        in_slot_order = dict(sorted(joints.items(), key=lambda entry: entry[1].slot or 0))
        self.__dict__.update(bodies=Named(bodies), joints=Named(in_slot_order), no_collide=pairs, mirror=None)
        if mirror is not None and (faults := list(check_references(self.joints, (), bodies.get))):
            raise ValidationFailure(faults)
        faults = [fault for name, pose in self.poses.items() for fault in check_posture(self, pose, ("poses", name))]
        for name in self.skeleton.bones if self.skeleton else ():
            if name not in bodies:
                message = f"this rig has no such body. {suggestion(name, bodies)}"
                faults.append(Fault(("skeleton", "bones", name), message, True))
        if REST in self.poses:
            faults.append(Fault(("poses", REST), "this name is reserved for the rest pose. Choose another.", True))
        if faults:
            raise ValidationFailure(faults)


def check_posture(rig: Rig, posture: Posture, path: KeyPath) -> Iterator[Fault]:
    for name in posture.joints:
        if name not in rig.joints:
            yield Fault((*path, "joints", name), f"this rig has no such joint. {suggestion(name, rig.joints)}", True)


def _mirrored_joints(joints: Mapping[str, Joint], mirror: Mirror, bodies: Mapping[str, Body]) -> dict[str, Joint]:
    """Return the joints to make. In the order of their originals, they take the lowest free slots."""
    taken = {joint.slot for joint in joints.values()}
    free = (slot for slot in count() if slot not in taken)
    try:
        images = mirror.images(joints)
        return {image: mirror_joint(joints[name], mirror, bodies, next(free)) for image, name in images.items()}
    except DefinitionError as error:
        raise ValidationFailure([Fault(("mirror",), f"makes an invalid joint: {error.problems[0]}", True)]) from None


def _check_parts(
    written: Mapping[str, Body | None], joints: object, no_collide: object, mirror: Mirror | None
) -> Iterator[Fault]:
    images = mirror.images(written) if mirror else {}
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
