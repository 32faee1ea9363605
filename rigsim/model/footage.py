"""Clips from BVH and glTF files. Such a clip keeps the motion that it came from, and is made anew for each rig."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from rigsim.model.animation import Clip
    from rigsim.model.rig import Rig

_REFERENCE = re.compile(r"(.*?\.(?:bvh|gltf|glb|vrm))(?:#(.+))?", re.IGNORECASE | re.DOTALL)


class Take(Protocol):
    """One motion of a file, on the file's own skeleton."""

    def clip_for(self, rig: Rig | None) -> Clip:
        """Without a rig, it is for the bundled humanoid, or for the rig of a skeleton that is no humanoid."""


def split_reference(text: str) -> tuple[str, str | None] | None:
    """Return the path and the clip's name in `hero.glb#Run`, or None if the text names no such kind of file."""
    return (match[1], match[2]) if (match := _REFERENCE.fullmatch(text)) else None


def fitted(clip: Clip, rig: Rig) -> Clip:
    """Return a clip as a rig plays it. Only one from a BVH or glTF file depends on the rig."""
    return clip if clip._take is None else clip._take.clip_for(rig)
