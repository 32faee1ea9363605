"""Keyframed clips: where drives pull over time."""

import hashlib
import json
from collections.abc import Iterator
from typing import Annotated, Any, Protocol

from pydantic import PlainValidator, PrivateAttr

from rigsim import hooks
from rigsim.documents import bounds
from rigsim.documents.base import FileModel, Model, setting
from rigsim.documents.faults import Fault
from rigsim.documents.named import Named
from rigsim.documents.values import Flag, Point, Rotation, each, numbers
from rigsim.model.characters.posture import JOINTS_MEANING, OFFSET_MEANING, TURN_MEANING, JointRotations, Posture
from rigsim.model.characters.provenance import Take
from rigsim.model.characters.rig import Rig

Seconds = Annotated[float, numbers(0, bounds.SECONDS)]


class Key(Model):
    """One moment of a clip. What it leaves out is interpolated between the keys that do give it."""

    time: Seconds = setting(..., "When, from the start of the clip.", "s")
    joints: JointRotations = setting(Named(), JOINTS_MEANING)
    offset: Point | None = setting(None, OFFSET_MEANING, "m")
    rotation: Rotation | None = setting(None, TURN_MEANING)


def _keys(value: object) -> tuple[Key, ...]:
    return each(value, Key.read, "a list of keys, such as [{time: 0, joints: {knee_l: 30deg}}]")


class ImportedClip(Protocol):
    """One motion of a BVH, FBX or glTF file, on that file's own skeleton. A clip is made from it anew for each rig."""

    def clip_for(self, rig: Rig | None) -> "Clip":
        """Without a rig, it is for the bundled humanoid, or for the rig of a skeleton that is no humanoid."""

    def to_plain(self) -> tuple[Any, ...]:
        """Return the plain data from which `hooks.restore_clip` makes it again, without its file."""


class Clip(FileModel):
    """Keyframed motion. It ends at its last key."""

    FORMAT = "clip/1"

    keys: Annotated[tuple[Key, ...], PlainValidator(_keys)] = setting(..., "The keys, in order of time from 0.")
    loop: Flag = setting(True, "Whether it starts again, with the root going on from where it got to.")
    take: Take | None = setting(None, "The motion that it was made from, if that is of the rig's own skeleton.")
    _digest: str = PrivateAttr("")
    _joint_names: tuple[str, ...] = PrivateAttr(())
    _imported: ImportedClip | None = PrivateAttr(None)

    @property
    def duration(self) -> float:
        return self.keys[-1].time

    @property
    def joint_names(self) -> tuple[str, ...]:
        """The joints that any key gives."""
        return self._joint_names

    @property
    def digest(self) -> str:
        """A name that depends only on the contents."""
        if not self._digest:
            document = self.to_document()
            document.get("take", {}).pop("file", None)
            self._digest = hashlib.sha256(json.dumps(document).encode()).hexdigest()[:16]
        return self._digest

    def _check(self) -> Iterator[Fault]:
        if not self.keys:
            yield Fault(("keys",), "is empty. A clip needs at least one key.")
        elif self.keys[0].time != 0:
            yield Fault(("keys", 0, "time"), "a clip starts at 0. Write `time: 0` here, or add a key before it.")
        for index, (before, key) in enumerate(zip(self.keys, self.keys[1:], strict=False), 1):
            if key.time < before.time + 1e-6:
                yield Fault(
                    ("keys", index, "time"), f"is not after the key before it, at {before.time:g} s. Sort the keys."
                )

    def _resolve(self) -> None:
        self._joint_names = tuple(dict.fromkeys(name for key in self.keys for name in key.joints))

    def _to_pickle(self) -> dict[str, Any]:
        imported = self._imported and self._imported.to_plain()
        return super()._to_pickle() | {"_imported": imported, "take": self.take and self.take.to_document()}

    @classmethod
    def _from_pickle(cls, values: dict[str, Any]) -> dict[str, Any]:
        imported = values.pop("_take", None) or values.get("_imported")  # `_take` is the first release's name.
        restored = hooks.restore_clip(*imported) if isinstance(imported, tuple) else imported
        take = values.get("take") and Take.from_document(values["take"])
        return super()._from_pickle(values) | {"_imported": restored, "take": take}


def fitted(clip: Clip, rig: Rig) -> Clip:
    """Return a clip as a rig plays it. Only one from a BVH, FBX or glTF file depends on the rig."""
    return clip if clip._imported is None else clip._imported.clip_for(rig)


def still(posture: Posture) -> Clip:
    """Return a pose as a clip of one key."""
    return Clip(keys=[Key(time=0, joints=posture.joints, offset=posture.offset, rotation=posture.rotation)])
