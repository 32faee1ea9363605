"""A character: one rig, placed in a scene, and the keys by which it is directed."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Annotated, Any, Literal, get_args
from weakref import WeakValueDictionary

from pydantic import PlainValidator

from rigsim.documents import bounds, scalars
from rigsim.documents.base import Model, setting
from rigsim.documents.context import current
from rigsim.documents.faults import Fault, KeyPath, ValidationFailure, suggestion
from rigsim.documents.named import Named, read_named
from rigsim.documents.values import AngularVelocity, Point, Rotation, Velocity, choices, numbers
from rigsim.errors import DefinitionError
from rigsim.maths.memo import memoised
from rigsim.maths.tuples import IDENTITY, ZERO, Vector, X, Z, rotate
from rigsim.model.characters.clip import Clip, Seconds, fitted
from rigsim.model.characters.overrides import Override, check_slots_once, slot_name
from rigsim.model.characters.posture import REST, Posture
from rigsim.model.characters.profiles.profile import Profile, Profiles
from rigsim.model.characters.reflexes import Assist, Reflexes, check_reflex
from rigsim.model.characters.rig import Rig, check_posture, read_rig
from rigsim.model.files import read_shared

Mode = Literal["normal", "ragdoll"]
Root = Literal["free", "follow", "assisted"]


def read_pose(value: object) -> str | Posture:
    return Posture.read(value) if isinstance(value, Posture | Mapping) else scalars.name(value)


def read_strength(value: object) -> float:
    return scalars.number(value, 0, bounds.STRENGTH)


ModeName = Annotated[Mode, choices(get_args(Mode))]
RootName = Annotated[Root, choices(get_args(Root))]
PoseName = Annotated[str | Posture, PlainValidator(read_pose)]
ClipName = Annotated[Clip, PlainValidator(partial(read_shared, Clip))]
ClipSpeed = Annotated[float, numbers(0, bounds.CLIP_SPEED)]
Strength = Annotated[float, PlainValidator(read_strength)]
Limbs = Annotated[Mapping[str, float], PlainValidator(partial(read_named, read=read_strength, most=bounds.SLOTS))]
Overrides = Annotated[
    Mapping[str, Override], PlainValidator(partial(read_named, read=Override.read, most=bounds.SLOTS))
]

MEANINGS = {
    "mode": "Whether joints use `angular` (normal) or `ragdoll_angular` (ragdoll).",
    "pose": "The pose that the drives hold: rest, one of the rig's `poses`, or one written here.",
    "clip": "The clip that the drives follow: a YAML, BVH, FBX or glTF file, a bundled name, or one written here.",
    "clip_start": "The time in the clip at which to begin.",
    "clip_end": "The time in the clip at which to stop, and hold still. Left out, it plays to its end or loops.",
    "clip_speed": "How fast the clip plays; 1 is as it was made.",
    "clip_velocity": "Travel that is added to a clip that runs in place, in rig space, at a clip_speed of 1.",
    "root": "Whether the root is free, or in normal mode is carried along the clip (follow) or pulled (assisted).",
    "assist": "The most help that the root is given, when it is assisted or gets up.",
    "reflexes": "What the character does by itself: any of balance, brace and get_up.",
    "strength": "Scales every drive in the present mode. It starts as 1 in normal mode and 0 in ragdoll mode.",
    "limbs": "Further scales the drives of a joint and of all beyond it, by that joint's name or slot.",
    "overrides": "Changes to single slots, by joint name or slot number.",
}
AssistCaps = Annotated[Assist, PlainValidator(Assist.read)]


class GetUpClips(Model):
    """Clips to get up by, in place of the bundled ones. Each begins lying down, and ends standing."""

    front: ClipName | None = setting(None, "The clip that begins face down.")
    back: ClipName | None = setting(None, "The clip that begins face up.")


class Character(Model):
    """An instance of a rig. It starts in its pose, or where its clip starts."""

    rig: Annotated[Rig, PlainValidator(read_rig)] = setting(..., "A rig, its path, or a name such as humanoid.")
    position: Point = setting(ZERO, "Where the rig's origin is placed.", "m")
    rotation: Rotation = setting(IDENTITY, "How the rig is turned about its origin.")
    velocity: Velocity = setting(ZERO, "The starting velocity of the whole character's centre of mass.", "m/s")
    angular_velocity: AngularVelocity = setting(ZERO, "The starting spin about that centre, in world axes.", "rad/s")
    mode: ModeName = setting("ragdoll", MEANINGS["mode"])
    pose: PoseName | None = setting(None, MEANINGS["pose"])
    clip: ClipName | None = setting(None, MEANINGS["clip"])
    clip_start: Seconds = setting(0.0, MEANINGS["clip_start"], "s")
    clip_end: Seconds | None = setting(None, MEANINGS["clip_end"], "s")
    clip_speed: ClipSpeed = setting(1.0, MEANINGS["clip_speed"])
    root: RootName = setting("free", MEANINGS["root"])
    strength: Strength | None = setting(None, MEANINGS["strength"])
    limbs: Limbs = setting(Named(), MEANINGS["limbs"])
    overrides: Overrides = setting(Named(), MEANINGS["overrides"])
    reflexes: Reflexes = setting((), MEANINGS["reflexes"])
    assist: AssistCaps | None = setting(None, MEANINGS["assist"])
    get_up_clips: Annotated[GetUpClips, PlainValidator(GetUpClips.read)] | None = setting(
        None, "Clips to get up by, from its `front` and its `back`, in place of the bundled ones."
    )
    clip_velocity: Velocity | None = setting(None, MEANINGS["clip_velocity"], "m/s")
    profiles: Profiles = setting((), "Profiles to apply to its rig, in order: their paths, or ones written here.")

    @property
    def _as_listed(self) -> dict[str, Any]:
        """Its `rig` and its `profiles`, before they were merged."""
        return {"rig": self.rig._base if self.rig._listed else self.rig, "profiles": self.rig._listed}

    @property
    def _get_ups(self) -> dict[str, Clip]:
        return {side: clip for side, clip in self.get_up_clips or () if clip}

    @property
    def _clips(self) -> dict[KeyPath, Clip]:
        """Every clip that it names, by its key."""
        played: dict[KeyPath, Clip] = {("clip",): self.clip} if self.clip else {}
        return played | {("get_up_clips", side): clip for side, clip in self._get_ups.items()}

    def _assemble(self) -> None:
        if self.profiles:
            self.__dict__.update(rig=_profiled(self.rig, self.profiles), profiles=())

    def _check(self) -> Iterator[Fault]:
        yield from check_direction(self.rig, self)
        for side, clip in self._get_ups.items():
            try:
                yield from _check_get_up(self.rig, fitted(clip, self.rig), side)
            except DefinitionError as error:
                yield Fault(("get_up_clips", side), str(error))

    def _resolve(self) -> None:
        self.__dict__.update(clip=self.clip and fitted(self.clip, self.rig))
        if get_ups := {side: fitted(clip, self.rig) for side, clip in self._get_ups.items()}:
            self.__dict__.update(get_up_clips=GetUpClips(**get_ups))


@memoised
def _variants(rig: Rig) -> WeakValueDictionary[object, Rig]:
    """Return the rigs in use that profiles have made of this one."""
    return WeakValueDictionary()


def _profiled(rig: Rig, profiles: tuple[Profile, ...]) -> Rig:
    """Return a rig with profiles applied. Characters that list the same ones get the same object, and one template."""
    key = tuple((profile, profile._origin.source) for profile in profiles)
    if (result := _variants(rig).get(key)) is None:
        result = _variants(rig)[key] = Rig.read({"extends": rig, "profiles": profiles})
        result._listed = profiles
    current().warn(result._warnings[len(rig._warnings) :])
    return result


def posture_of(rig: Rig, pose: str | Posture | None) -> Posture:
    return pose if isinstance(pose, Posture) else rig.poses.get(pose or REST, Posture())


def limb_name(rig: Rig, key: object) -> str:
    """Return the joint at which a limb begins. The limb may be named by that joint, its slot, or its first body."""
    held = (name for name, joint in rig.joints.items() if joint.body_a == key and key not in rig.joints)
    return next(held, None) or slot_name(rig, key)


def _check_joints(rig: Rig, clip: Clip, path: KeyPath) -> Iterator[Fault]:
    for name in clip.joint_names:
        if name not in rig.joints:
            yield Fault(path, f"moves {name}, but this rig has no such joint. {suggestion(name, rig.joints)}")


def _check_get_up(rig: Rig, clip: Clip, side: str) -> Iterator[Fault]:
    path, turns = ("get_up_clips", side), [key.rotation for key in clip.keys if key.rotation] or [IDENTITY]
    yield from _check_joints(rig, clip, path)
    if rotate(turns[0], Z)[2] > 0.9:
        yield Fault(path, "begins with the root upright. Give a clip that starts lying down.")
    elif rotate(turns[0], X)[2] * (1 if side == "back" else -1) < -0.3:
        yield Fault(path, f"begins lying on its {'front' if side == 'back' else 'back'}. Give it as that.")
    elif rotate(turns[-1], Z)[2] < 0.7:
        yield Fault(path, "does not end with the root upright. Give a clip that ends standing.")


def _check_travel(clip: Clip, velocity: Vector, loops: bool) -> Iterator[Fault]:
    farthest = max(map(abs, velocity)) * clip.duration + max(abs(x) for key in clip.keys for x in key.offset or ZERO)
    if any(velocity) and not clip.duration:
        yield Fault(("clip_velocity",), "has no effect on a clip of one key. Add a later key.", True)
    elif velocity[2] and loops:
        yield Fault(("clip_velocity",), "has a z, but a loop travels only along the floor. Make the z 0.")
    elif farthest > bounds.DISTANCE:
        yield Fault(("clip_velocity",), f"takes the clip {farthest:.3g} m away; the limit is {bounds.DISTANCE:g}.")


def _check_clip(rig: Rig, given: Any) -> Iterator[Fault]:
    try:
        clip = fitted(given.clip, rig)
    except DefinitionError as error:
        yield Fault(("clip",), str(error))
        return
    past = f"is past the end of the clip, which lasts {clip.duration:g} s."
    if given.clip_start > clip.duration and not (clip.loop and clip.duration):
        yield Fault(("clip_start",), past)
    if given.clip_end is not None and given.clip_end > clip.duration * (1 + 1e-5):  # as it is printed
        yield Fault(("clip_end",), past)
    elif given.clip_end is not None and given.clip_end < given.clip_start:
        yield Fault(("clip_end",), f"is before clip_start, which is {given.clip_start:g} s.")
    if given.clip_velocity is not None:
        yield from _check_travel(clip, given.clip_velocity, clip.loop and given.clip_end is None)
    yield from _check_joints(rig, clip, ("clip",))


def check_direction(rig: Rig, given: Any) -> Iterator[Fault]:
    """Yield what does not fit a rig, among the keys that a character and a timeline entry share."""
    if given.clip is None:
        for key, default in (("clip_start", 0), ("clip_end", None), ("clip_speed", 1), ("clip_velocity", None)):
            if getattr(given, key) != default:
                yield Fault((key,), "has no effect without `clip`. Add that, or remove this.", True)
    else:
        if given.pose is not None:
            yield Fault(("pose",), "has no effect, because `clip` is given. Keep one of the two.", True)
        yield from _check_clip(rig, given)
    if isinstance(given.pose, Posture):
        yield from check_posture(rig, given.pose, ("pose",))
    elif given.pose not in (None, REST) and given.pose not in rig.poses:
        yield Fault(("pose",), f"this rig has no pose named {given.pose}. {suggestion(given.pose, [REST, *rig.poses])}")
    for key in given.limbs:
        try:
            limb_name(rig, key)
        except ValidationFailure as failure:
            yield from (fault._replace(on_key=True) for fault in failure.under("limbs", key))
    yield from check_slots_once(rig, given.overrides, ("overrides",))
    for reflex in given.reflexes or ():
        yield from check_reflex(rig, reflex, "reflexes")
    if getattr(given, "get_up", False):
        yield from check_reflex(rig, "get_up", "get_up")
    if given.root == "assisted" and (motion := rig.bodies[rig.root].motion) != "dynamic":
        yield Fault(("root",), f"cannot be assisted, as the rig's root, {rig.root}, is {motion}. Use follow.")
