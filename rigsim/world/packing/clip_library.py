"""The clips that a world knows, and the arrays from which its characters play them."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.record_arrays import fill
from rigsim.model import Character, Clip, Cue, Key, Rig
from rigsim.model.characters.character import posture_of
from rigsim.model.characters.clip import fitted, still
from rigsim.model.characters.kinematics import posture_at, rest_rotation, travelling
from rigsim.world.packing.tracks import Tracks, pack_clip


class PackedClip(NamedTuple):
    tracks: Tracks
    first_key: int
    first_track: int


@lru_cache(maxsize=16)
def _cut(clip: Clip, end: float) -> Clip:
    """Return a clip up to a moment. Its first and last keys give everything, so that nothing between them changes."""
    first, last = (Key(time=time, **dict(posture_at(clip, time, wraps=False))) for time in (0.0, end))
    inner = [key for key in clip.keys[1:] if key.time < end - 2e-6]
    return Clip(keys=[first, *inner, last] if end > 2e-6 else [first], loop=False, take=clip.take)


class ClipLibrary:
    def __init__(self) -> None:
        self.clips: dict[str, Clip] = {}
        self._poses: dict[tuple[int, object], Clip] = {}
        self._by_rig: dict[tuple[int, str], PackedClip] = {}
        self._packed: dict[tuple[str, tuple[str, ...], bytes], PackedClip] = {}
        """By all that decides a clip's tracks, so that the variants of a rig share them."""
        self._keys = self._tracks = 0

    def clip_of(self, rig: Rig, given: Character | Cue) -> Clip:
        """Return the clip, or the pose as a clip, that a character or a timeline entry names."""
        if given.clip is not None:
            clip = travelling(fitted(given.clip, rig), given.clip_velocity)
            return clip if given.clip_end is None else _cut(clip, given.clip_end)
        if (id(rig), given.pose) not in self._poses:
            self._poses[id(rig), given.pose] = still(posture_of(rig, given.pose))
        return self._poses[id(rig), given.pose]

    def add(self, clip: Clip) -> str:
        self.clips.setdefault(clip.digest, clip)
        return clip.digest

    def pack(self, rig: Rig, digest: str) -> PackedClip:
        """Return a clip as packed for a rig, and where it will be in the arrays."""
        return self._by_rig.get((id(rig), digest)) or self.shelve(rig, self.clips[digest])

    def shelve(self, rig: Rig, clip: Clip) -> PackedClip:
        """The same, for a clip that need not be among those that commands can name."""
        if (id(rig), clip.digest) not in self._by_rig:
            rest = np.array([rest_rotation(rig, joint) for joint in rig.joints.values()])
            if (key := (clip.digest, tuple(rig.joints), rest.tobytes())) not in self._packed:
                tracks = pack_clip(clip, rig)
                self._packed[key] = PackedClip(tracks, self._keys, self._tracks)
                self._keys, self._tracks = self._keys + len(tracks.keys), self._tracks + tracks.tracks.size
            self._by_rig[id(rig), clip.digest] = self._packed[key]
        return self._by_rig[id(rig), clip.digest]

    def upload(self, w: Arrays) -> None:
        """Bring the arrays up to date with the shelves."""
        if "keys" not in w.held or len(w.keys) != self._keys:
            fill(w, "keys", [packed_clip.tracks.keys for packed_clip in self._packed.values()])
            fill(w, "tracks", [np.ravel(packed_clip.tracks.tracks) for packed_clip in self._packed.values()])
