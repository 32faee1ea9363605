"""The motion in a BVH or glTF file as an ordinary clip for one rig."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from rigsim.documents import bounds
from rigsim.documents.faults import shown, suggestion
from rigsim.documents.named import Named
from rigsim.documents.positions import Place, Source
from rigsim.exchange.anatomy.bind_pose import find_stance
from rigsim.exchange.anatomy.lead_in import without_lead_in
from rigsim.exchange.importing.skeleton_rig import skeleton_rig
from rigsim.exchange.motion.articulation import posed, root_offsets
from rigsim.exchange.motion.looping import closed
from rigsim.exchange.motion.retarget import aim
from rigsim.exchange.motion.same_skeleton import take_of
from rigsim.exchange.readers.formats import read_skeleton_file
from rigsim.exchange.readers.skeleton import SkeletonFile, refuse
from rigsim.maths import arrays as r
from rigsim.model import Clip, Key, Rig, load_rig


@dataclass(frozen=True)
class ImportedClip:
    """One motion of a file. Two are equal if their files are."""

    path: Path
    digest: str
    index: int
    file: SkeletonFile = field(compare=False)

    def clip_for(self, rig: Rig | None) -> Clip:
        """Return a key for each frame, starting on the floor at the rig's origin. It loops if it ends as it began."""
        return _convert(self, rig or _usual_rig(self))

    def to_plain(self) -> tuple[Any, ...]:
        return str(self.path), self.digest, self.index, self.file.contents


def read_clip(path: Path, name: str | None) -> ImportedClip:
    file = read_skeleton_file(path)
    return ImportedClip(path, file.digest, _choose(file, name), file)


def restore_clip(name: str, digest: str, index: int, contents: tuple[bytes, ...]) -> ImportedClip:
    """Make a motion again from `to_plain`. No file is opened."""
    file = replace(read_skeleton_file(Path(name), contents), digest=digest)
    return ImportedClip(file.path, digest, index, file)


@lru_cache(maxsize=16)
def _usual_rig(imported: ImportedClip) -> Rig:
    is_humanoid = find_stance(imported.file.skeleton, imported.file.motion(imported.index), {}) is not None
    return load_rig("humanoid") if is_humanoid else skeleton_rig(imported.file).rig


def _choose(file: SkeletonFile, name: str | None) -> int:
    if not file.clips:
        refuse(file.path, "it has no motion, only a skeleton. Give a file that is animated.")
    if name is None and len(file.clips) > 1:
        refuse(file.path, f"it has several clips: {', '.join(file.clips[:40])}. Add one, as in #{file.clips[0]}.")
    if name is None or name in file.clips:
        return file.clips.index(name) if name else 0
    if name in map(str, range(len(file.clips))):
        return int(name)
    if len(takes := [index for index, clip in enumerate(file.clips) if clip.endswith(f"|{name}")]) == 1:
        return takes[0]  # Blender names a take after its armature too, as in Armature|Run.
    refuse(file.path, f"it has no clip named {shown(name)}. {suggestion(name, file.clips)}")


@lru_cache(maxsize=16)
def _convert(imported: ImportedClip, rig: Rig) -> Clip:
    file, path, motion = imported.file, imported.path, without_lead_in(imported.file.motion(imported.index))
    joints, posture = posed(rig, wanted := aim(rig, file, motion))
    root = r.multiply(posture.turns[rig.root], r.inverse(rig.bodies[rig.root].rotation))
    offsets = root_offsets(rig, wanted, posture)
    if not (abs(offsets) <= bounds.DISTANCE / 2).all():
        refuse(path, "the root moves too far for the size of this skeleton. Check its position channels.")
    track = motion.times, r.short_way(r.unit(np.stack([*joints.values(), root], axis=1))) + 0.0, offsets + 0.0
    times, rotations, offsets = (cycle := closed(*track)) or track
    keys = [  # These are valid as they stand, and checking each would take most of the time.
        Key.model_construct(
            time=time,
            joints=Named(dict(zip(joints, map(tuple, row), strict=False))),
            offset=tuple(offset),
            rotation=tuple(row[-1]),
        )
        for time, row, offset in zip(times.tolist(), rotations.tolist(), offsets.tolist(), strict=True)
    ]
    clip = Clip(keys=keys, loop=cycle is not None, take=take_of(rig, file, imported.index))
    clip._source, clip._imported = Source(str(path), Place((1, 1), (1, 1), None)), imported
    return clip
