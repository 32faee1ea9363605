"""A rig: the template from which characters are made."""

from collections.abc import Iterator, Mapping
from itertools import count
from typing import Annotated, Any, Self

from pydantic import PlainValidator, PrivateAttr
from pydantic import ValidatorFunctionWrapHandler as Handler

from rigsim.documents import bounds
from rigsim.documents.base import FileModel, setting
from rigsim.documents.context import current
from rigsim.documents.faults import Fault, KeyPath, ValidationFailure, suggestion
from rigsim.documents.named import Named, read_named, salvage
from rigsim.documents.origins import Origin
from rigsim.documents.values import Pairs, read_key
from rigsim.errors import DefinitionError
from rigsim.maths.pose import Pose
from rigsim.model.bodies.body import Body
from rigsim.model.bodies.shapes import Faceted
from rigsim.model.characters.extension import Extension
from rigsim.model.characters.mirror import Mirror, mirror_body, mirror_joint, mirror_of
from rigsim.model.characters.posture import REST, Posture
from rigsim.model.characters.profiles.profile import Profiles
from rigsim.model.characters.profiles.selection import slot_count
from rigsim.model.characters.profiles.tuning import Tuning, refuse
from rigsim.model.characters.provenance import Provenance
from rigsim.model.characters.rig_origins import with_entries
from rigsim.model.characters.rig_parts import check_changed_parts, check_parts
from rigsim.model.files import read_shared
from rigsim.model.joints.general import Joint
from rigsim.model.joints.local_frames import resolve_all
from rigsim.model.joints.references import WORLD, check_references


def _bodies(value: object) -> Named[Body]:
    return read_named(value, Body.read, bounds.RIG_BODIES)


def _joints(value: object) -> Named[Joint]:
    return read_named(value, Joint.read, bounds.SLOTS)


def _poses(value: object) -> Named[Posture]:
    return read_named(value, Posture.read, bounds.SLOTS)


def read_rig(value: object) -> "Rig":
    return read_shared(Rig, value)


class Rig(FileModel):
    """Bodies in their rest pose, and their joints.

    Once built, both sides exist, its base and its profiles are merged in, and joints are in slot order.
    """

    FORMAT = "rig/1"

    bodies: Annotated[Mapping[str, Body], PlainValidator(_bodies)] = setting(..., "The bodies by name, in rig space.")
    joints: Annotated[Mapping[str, Joint], PlainValidator(_joints)] = setting(Named(), "The joints by name.")
    no_collide: Pairs = setting((), "Pairs of bodies that have no contacts with each other.")
    mirror: Mirror | None = setting(None, "Makes one side from the other, across the XZ plane.")
    poses: Annotated[Mapping[str, Posture], PlainValidator(_poses)] = setting(
        Named(), "Poses for drives to hold, by name."
    )
    skeleton: Provenance | None = setting(None, "The file that the rig was imported from, and each body's bone there.")
    extends: Annotated["Rig", PlainValidator(read_rig)] | None = setting(
        None, "A rig to start from: its path, or a name such as humanoid. This one then adds to it and changes it."
    )
    profiles: Profiles = setting((), "Profiles to apply, in order: their paths, or ones written here.")
    _base: "Rig | None" = PrivateAttr(None)
    """The rig that it extends."""
    _listed: Profiles = PrivateAttr(())
    """If it was made for a character, the profiles that the character listed."""
    _merged_files: tuple[str, ...] = PrivateAttr(())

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

    @property
    def _files(self) -> set[str]:
        """Every file that went into it."""
        shapes = (shape for body in self.bodies.values() for shape in body.shapes if isinstance(shape, Faceted))
        own = [self.source.file] if self.source else []
        return {*own, *self._merged_files, *(file for shape in shapes for file in shape.files)}

    @classmethod
    def _from_mapping(cls, data: Mapping[Any, Any], handler: Handler) -> Self:
        home = current().origin_of(data)
        if data.get("extends") is None:
            rig = super()._from_mapping(data, handler)
            tuning = Tuning(rig.bodies, rig.joints, with_entries(home, home, data, rig.bodies, rig.joints))
        else:
            rig, tuning = cls._extended(data, handler, home)
        base, profiles = rig.extends, rig.profiles
        for index, profile in enumerate(profiles):
            tuning.apply(profile, profile._origin if profile._origin.source else Origin(home=("profiles", index)))
        rig._origins = tuning.origin
        if base or profiles:
            refuse(check_changed_parts(tuning.bodies, tuning.joints, tuning.origin))
            files = {profile.source.file for profile in profiles if profile.source} | (base or rig)._files
            rig.__dict__.update(bodies=Named(tuning.bodies), joints=_in_order(tuning.joints), extends=None, profiles=())
            rig._base, rig._merged_files = base, tuple(sorted(files))
            rig._warnings = (*(base._warnings if base else ()), *tuning.warnings)
            current().warn(tuning.warnings)
        return rig

    @classmethod
    def _extended(cls, data: Mapping[Any, Any], handler: Handler, home: Origin) -> tuple[Self, Tuning]:
        """Bodies change before anything is added, and joints after, so that a joint finds its bodies in place."""
        cls._sort_keys({"format": data.get("format", cls.FORMAT)})
        base, mirror = read_key(data, "extends", read_rig), mirror_of(data)
        extension = Extension(data, vars(base))
        if mirror and not any(mirror.image(name) for name in extension.names):
            raise ValidationFailure(
                [Fault(("mirror", "from"), f"has no effect: no name here is marked {mirror.source}.")]
            )
        tuning = Tuning(base.bodies, base.joints, base._origin)
        tuning.change("bodies", extension.changes["bodies"], mirror, home.at("bodies"))
        rig = super()._from_mapping(extension.settings(tuning.bodies) | {"extends": base}, handler)
        bodies, joints = (
            {name: part for name, part in getattr(rig, key).items() if name in added or name not in getattr(base, key)}
            for key, added in extension.added.items()
        )
        tuning = Tuning(rig.bodies, rig.joints, with_entries(tuning.origin, home, data, bodies, joints))
        tuning.change("joints", extension.changes["joints"], mirror, home.at("joints"))
        return rig, tuning

    def _images(self, mirror: Mirror, section: str) -> dict[str, str]:
        """Return the bodies or joints to make, with their originals. Those of its base have had their turn."""
        return mirror.images(getattr(self, section), getattr(self.extends, section, ()))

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
        images = self._images(self.mirror, "bodies") if self.mirror else {}
        yield from check_parts(self.bodies, self.joints, self.no_collide, images)
        if self.mirror is not None:
            yield from self._check_mirror(self.mirror)

    @classmethod
    def _check_remains(cls, settings: Mapping[str, Any]) -> Iterator[Fault]:
        try:
            mirror = mirror_of(settings)
        except ValidationFailure:
            return  # Which bodies exist is unknown.
        if bodies := salvage(settings.get("bodies"), Body.read, bounds.RIG_BODIES):
            images = mirror.images(bodies) if mirror else {}
            yield from check_parts(bodies, settings.get("joints"), settings.get("no_collide"), images)

    def _check_mirror(self, mirror: Mirror) -> Iterator[Fault]:
        bodies, joints = self._images(mirror, "bodies"), self._images(mirror, "joints")
        if not (bodies or joints or self.extends):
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
            bodies |= {image: mirror_body(bodies[name]) for image, name in self._images(mirror, "bodies").items()}
        joints = resolve_all(self.joints, lambda name: Pose(bodies[name].position, bodies[name].rotation))
        for index, (name, joint) in enumerate(joints.items()):
            joints[name] = joint.replace(slot=index) if joint.slot is None else joint
        if mirror is not None:
            first, inherited = (slot_count(self.extends.joints), self.extends.no_collide) if self.extends else (0, ())
            joints |= _mirrored_joints(joints, self._images(mirror, "joints"), mirror, bodies, first)
            images = [(mirror.opposite(a), mirror.opposite(b)) for a, b in pairs if (a, b) not in inherited]
            written = {frozenset(pair) for pair in pairs}
            pairs += tuple(pair for pair in images if frozenset(pair) not in written and set(pair) <= bodies.keys())
        self.__dict__.update(bodies=Named(bodies), joints=_in_order(joints), no_collide=pairs, mirror=None)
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


def _in_order(joints: Mapping[str, Joint]) -> Named[Joint]:
    return Named(dict(sorted(joints.items(), key=lambda entry: entry[1].slot or 0)))


def _mirrored_joints(
    joints: Mapping[str, Joint], images: Mapping[str, str], mirror: Mirror, bodies: Mapping[str, Body], first: int
) -> dict[str, Joint]:
    """Return the joints to make. In the order of their originals, they take the lowest free slots from `first`."""
    taken = {joint.slot for joint in joints.values()}
    free = (slot for slot in count(first) if slot not in taken)
    try:
        return {image: mirror_joint(joints[name], mirror, bodies, next(free)) for image, name in images.items()}
    except DefinitionError as error:
        raise ValidationFailure([Fault(("mirror",), f"makes an invalid joint: {error.problems[0]}", True)]) from None
