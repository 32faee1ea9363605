"""A skeleton and its motion as a file has them: in the file's own units and axes."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, NoReturn

import numpy as np

from rigsim.documents import bounds
from rigsim.errors import DefinitionError, Problem
from rigsim.maths import affine
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array

FILE_BYTES = 1 << 30
LARGEST = 1e12
"""No number in a file may be larger, so that squares and products stay finite."""


class Transforms(NamedTuple):
    """Each bone's translation (..., bones, 3), rotation (..., bones, 4) and scale (..., bones, 3)."""

    translations: Array
    rotations: Array
    scales: Array

    def at(self, index: Any) -> "Transforms":
        """Index the first axis: the frames, if there are any."""
        return Transforms(*(part[index] for part in self))


class Skin(NamedTuple):
    """Vertices (n, 3) in file space at rest, with the bones (n, k) that move each and their weights (n, k)."""

    vertices: Array
    bones: Array
    weights: Array
    is_rigid: Array
    """For each vertex, whether its mesh simply hangs from its bone."""
    triangles: Array

    @property
    def movers(self) -> Array:
        """The bone that moves each vertex most."""
        return np.take_along_axis(self.bones, self.weights.argmax(axis=1)[:, None], axis=1)[:, 0]


def is_uneven(scales: Array) -> Array:
    """Say which scales (..., 3) stretch some axes more than others, by more than an exporter's rounding."""
    return np.asarray(np.ptp(abs(scales), axis=-1) > 1e-5 * abs(scales).max(axis=-1))


def ancestry(parents: Sequence[int] | Mapping[int, int], bone: int) -> list[int]:
    """Return the bones from a root down to this one."""
    line = [bone]
    while parents[line[-1]] >= 0:
        line.append(parents[line[-1]])
    return line[::-1]


def below(children: Sequence[list[int]] | Mapping[int, list[int]], bone: int) -> list[int]:
    """Return a bone and all that it carries."""
    found = [bone]
    for each in found:
        found += children[each]
    return found


@dataclass(frozen=True, eq=False)
class Skeleton:
    """A forest of bones, in which a parent comes before its children. The parent of a root is −1."""

    names: tuple[str, ...]
    """Unique, and usable as names in a rig. See `usable_names`."""
    parents: tuple[int, ...]
    rest: Transforms
    """Relative to the parent. If there is a skin, it is the pose that the skin was bound in."""
    tips: dict[int, Array]
    """Where a bone ends, in its own frame, if the file says."""
    holders: frozenset[int] = frozenset()
    """Those that are not the figure's bones: an armature that carries them, or the lesser roots of a BVH file."""
    is_bound: bool = False
    """Whether a mesh was bound in the rest pose, which can then be trusted to be a neutral one."""

    @cached_property
    def children(self) -> list[list[int]]:
        found: list[list[int]] = [[] for _ in self.parents]
        for bone, parent in enumerate(self.parents):
            if parent >= 0:
                found[parent].append(bone)
        return found

    def ancestry(self, bone: int) -> list[int]:
        return ancestry(self.parents, bone)

    def below(self, bone: int) -> list[int]:
        return below(self.children, bone)

    def placings(self, local: Transforms) -> Array:
        """Return each bone's placing in file space (..., bones, 4, 3), given transforms relative to the parents."""
        found = affine.placing(*local)
        for bone, parent in enumerate(self.parents):
            if parent >= 0:
                found[..., bone, :, :] = affine.within(found[..., parent, :, :], found[..., bone, :, :])
        return found

    def forward(self, local: Transforms) -> Transforms:
        """Return transforms in file space, given those relative to the parents.

        Under an uneven scale the heads are exact, but the shear of the bones' own axes is left out.
        A scale that mirrors comes back as negative on all three axes, with the half turn that makes up for it.
        """
        positions, rotations, scales = (np.array(part, float) for part in local)
        if (scales < 0).any():
            signs = np.where(scales < 0, -1.0, 1.0)
            signs *= signs.prod(axis=-1, keepdims=True)
            half_turns = np.concatenate([signs > 0, np.zeros_like(signs[..., :1])], axis=-1)
            rotations = np.where((signs > 0).all(axis=-1, keepdims=True), rotations, r.multiply(rotations, half_turns))
            scales *= signs
        for bone, parent in enumerate(self.parents):
            if parent >= 0:
                own, above = np.s_[..., bone, :], np.s_[..., parent, :]
                positions[own] = positions[above] + r.rotate(rotations[above], scales[above] * positions[own])
                rotations[own] = r.multiply(rotations[above], rotations[own])
                scales[own] *= scales[above]
        if is_uneven(local.scales).any():
            placings = self.placings(local)
            positions, scales = placings[..., 3, :], np.copysign(r.length(placings[..., :3, :])[..., 0], scales)
        return Transforms(positions, rotations, scales)


class Motion(NamedTuple):
    """Rising times (frames,) in seconds from 0, and every bone's transform relative to its parent at each."""

    times: Array
    local: Transforms


@dataclass(frozen=True, eq=False)
class SkeletonFile:
    """What BVH and glTF files have in common."""

    path: Path
    digest: str
    skeleton: Skeleton
    clips: tuple[str, ...]
    """The names of its motions. One with no name is called by its number, from 0."""
    other_digests: tuple[str, ...] = field(default=(), kw_only=True)
    """Those that an older rig may have for it, made when line ends still counted."""

    def has_digest(self, digest: str) -> bool:
        return digest in (self.digest, *self.other_digests)

    @property
    def contents(self) -> tuple[bytes, ...]:
        """What the reader needs to make it again: the file in its own format, and then any files that it names."""
        raise NotImplementedError

    def motion(self, index: int = 0) -> Motion:
        raise NotImplementedError

    def skin(self) -> Skin | None:
        return None

    def pose(self, frame: int | None) -> Transforms:
        """Return the local transforms at a frame of the first motion, or at rest for None."""
        return self.skeleton.rest if frame is None else self.motion().local.at(frame)


def refuse(path: Path, message: str, key: str = "", line: int | None = None, column: int | None = None) -> NoReturn:
    raise DefinitionError([Problem(message, key, str(path), line, column)]) from None


def read_content(path: Path) -> bytes:
    try:
        if path.exists() and not path.is_file():
            refuse(path, "this is not a file.")
        if path.stat().st_size > FILE_BYTES:
            refuse(path, f"is larger than the limit of {FILE_BYTES >> 20} MiB.")
        return path.read_bytes()
    except (OSError, ValueError) as error:
        refuse(path, f"cannot be read: {getattr(error, 'strerror', error)}.")


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """Open a file that is read in pieces, and so may be of any size."""
    try:
        if path.exists() and not path.is_file():
            refuse(path, "this is not a file.")
        if not path.stat().st_size:
            refuse(path, "the file is empty. Export it again.")
        with path.open("rb") as file:
            yield file
    except OSError as error:
        refuse(path, f"cannot be read: {error.strerror}.")


def digest_of(*contents: bytes) -> str:
    return hashlib.sha256(b"".join(contents)).hexdigest()[:16]


def text_digests(text: bytes, *others: bytes) -> tuple[str, tuple[str, ...]]:
    """Return a text file's digest, in which line ends do not count, and its `other_digests`."""
    plain = re.sub(rb"\r+\n?", b"\n", text)
    return digest_of(plain, *others), (digest_of(text, *others), digest_of(plain.replace(b"\n", b"\r\n"), *others))


def usable_names(written: Iterable[str]) -> tuple[str, ...]:
    """Return names that a rig can hold. Those that repeat get _2, _3 and so on."""
    names: dict[str, None] = {}
    for given in written:
        stem = "".join(c if c.isprintable() else "_" for c in given)[: bounds.NAME_LENGTH - 16].strip() or "bone"
        name, count = stem, 1
        while name in names:
            count += 1
            name = f"{stem}_{count}"
        names[name] = None
    return tuple(names)
