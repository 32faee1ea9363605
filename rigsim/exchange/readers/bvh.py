"""Reading BVH."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NoReturn

import numpy as np

from rigsim.documents import bounds
from rigsim.documents.decoding import decode
from rigsim.exchange.readers.skeleton import (
    LARGEST,
    Motion,
    Skeleton,
    SkeletonFile,
    Transforms,
    read_content,
    refuse,
    text_digests,
    usable_names,
)
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array
from rigsim.maths.tuples import DEGREE

_CHANNELS = [axis + kind for kind in ("position", "rotation", "scale") for axis in "XYZ"]
_WORD = re.compile(r"[{}]|[^\s{}]+")
_NAME = re.compile(r"(?:[^\n{]|(?<=[^\0-\x7f])\{(?=.*\n\s*\{))*")
"""In Shift JIS and its like, half of a letter may be a brace."""
_MOTION_WORD = re.compile(r"[^\s:]+")


@dataclass(frozen=True, eq=False)
class Bvh(SkeletonFile):
    """A BVH file. Bones are in the file's order, and `skeleton.tips` holds the end sites."""

    hierarchy: str
    """The text before MOTION, with LF line ends."""
    written: tuple[str, ...]
    """Each bone's name as the file spells it."""
    encoding: str
    """The one that gives those names their bytes again."""
    channels: tuple[tuple[str, ...], ...]
    """Each bone's, spelled as `Xposition` and `Zrotation`. The rotation listed first is the outermost."""
    adds_offsets: bool
    """Whether position channels are added to OFFSET. Otherwise they replace it."""
    frame_time: float
    values: Array
    """(frames, channels), as written."""

    @cached_property
    def contents(self) -> tuple[bytes, ...]:
        heading = f"{self.hierarchy}MOTION\nFrames: {len(self.values)}\nFrame Time: {self.frame_time!r}"
        return ("\n".join([heading, *(" ".join(map(repr, row)) for row in self.values.tolist())]).encode(),)

    def motion(self, index: int = 0) -> Motion:
        return self._motion

    @cached_property
    def _motion(self) -> Motion:
        frames = len(self.values)
        moves, turns, scales = (np.repeat(part[None], frames, axis=0) for part in self.skeleton.rest)
        columns = iter(self.values.T)
        for bone, channels in enumerate(self.channels):
            for channel, column in zip(channels, columns, strict=False):
                axis = "XYZ".index(channel[0])
                if channel.endswith("rotation"):
                    turns[:, bone] = r.multiply(turns[:, bone], r.about(np.eye(3)[axis], column[:, None] * DEGREE))
                elif channel.endswith("position"):
                    moves[:, bone, axis] = column + (moves[:, bone, axis] if self.adds_offsets else 0.0)
                else:
                    scales[:, bone, axis] = column
        return Motion(np.arange(frames) * self.frame_time, Transforms(moves, turns, scales))


class _Words:
    """A cursor in the text, which knows its line and column."""

    def __init__(self, path: Path, text: str) -> None:
        self.path, self.text = path, text
        self.pattern = _WORD
        self.start = self.end = 0

    def fail(self, message: str) -> NoReturn:
        line, column = self.text.count("\n", 0, self.start) + 1, self.start - self.text.rfind("\n", 0, self.start)
        refuse(self.path, message, "", line, column)

    def peek(self) -> str:
        match = self.pattern.search(self.text, self.end)
        return match[0] if match else ""

    def take(self, wanted: str) -> str:
        match = self.pattern.search(self.text, self.end)
        if match is None:
            self.start = len(self.text.rstrip())
            self.fail(f"the file ends where {wanted} should be. It may have been cut short; export it again.")
        self.start, self.end = match.span()
        return match[0]

    def expect(self, *options: str) -> str:
        wanted = " or ".join(options)
        word = self.take(wanted)
        for option in options:
            if option.lower() == word.lower():
                return option
        self.fail(f"expected {wanted}, but found {word[:40]!r}.")

    def number(self, wanted: str) -> float:
        word = self.take(wanted)
        try:
            if abs(value := float(word.replace(",", "."))) <= LARGEST:
                return value
        except ValueError:
            pass
        self.fail(f"expected {wanted}, but found {word[:40]!r}.")

    def count(self, wanted: str) -> int:
        value = self.number(wanted)
        if value < 0 or value != int(value):
            self.fail(f"{wanted} must be a whole number, 0 or more, not {value:g}.")
        return int(value)

    def offset(self) -> Array:
        return np.array([self.number("a number of OFFSET's three") for _ in range(3)])

    def name(self) -> str:
        """Return all up to the brace or the end of the line, since a name may hold spaces."""
        found = _NAME.match(self.text, self.end)
        assert found is not None
        self.end = found.end()
        return found[0].strip(" \t") or ("" if self.peek() == "{" else self.take("a name"))


@dataclass
class _Bone:
    name: str
    parent: int
    offset: Array | None = None
    channels: list[str] | None = None
    tips: list[Array] = field(default_factory=list)


def _read_bones(words: _Words) -> list[_Bone]:
    bones: list[_Bone] = []
    inside = -1
    words.expect("HIERARCHY")
    while True:
        if inside < 0:
            word = words.expect(*(("MOTION", "ROOT") if bones else ("ROOT",)))
        elif bones[inside].offset is None:
            word = words.expect("OFFSET", *(("CHANNELS",) if bones[inside].channels is None else ()))
        else:
            is_open = bones[inside].channels is None and inside == len(bones) - 1
            word = words.expect(*(("CHANNELS",) if is_open else ()), "JOINT", "End", "}")
        if word == "MOTION":
            return bones
        if word in ("ROOT", "JOINT"):
            if len(bones) == bounds.RIG_BODIES:
                words.fail(f"there are more joints than the limit of {bounds.RIG_BODIES:,}.")
            bones.append(_Bone(words.name(), inside))
            inside = len(bones) - 1
            words.expect("{")
        elif word == "OFFSET":
            bones[inside].offset = words.offset()
        elif word == "CHANNELS":
            bones[inside].channels = [words.expect(*_CHANNELS) for _ in range(words.count("the number of channels"))]
        elif word == "End":
            words.name()
            words.expect("{")
            words.expect("OFFSET")
            bones[inside].tips.append(words.offset())
            words.expect("}")
        else:
            inside = bones[inside].parent


def _read_values(words: _Words, frames: int, width: int) -> Array:
    body = words.text[words.end :].replace(",", ".")
    try:
        values = np.array(body.split(), float)
        rows = {len(line.split()) for line in body.split("\n")} - {0}
        # Some exporters wrap long frames, so lines are only suspect when there is one to a frame.
        is_ragged = len(rows) > 1 and sum(bool(line.strip()) for line in body.split("\n")) == frames
        if len(values) == frames * width and (abs(values) <= LARGEST).all() and not is_ragged:
            return values.reshape(frames, width)
    except ValueError:
        pass
    words.pattern, found = _WORD, 0
    for line in re.compile(r"\S.*").finditer(words.text, words.end):
        for _ in (row := _WORD.findall(line[0])):
            words.number("a finite number")
        words.start, found = line.start(), found + 1
        if found > frames:
            words.fail(f"there are more frames than the {frames:,} that `Frames:` gives. Correct that number.")
        if len(row) != width:
            advice = "Check CHANNELS" if words.peek() else "The file may have been cut short; export it again"
            words.fail(f"frame {found - 1} has {len(row)} values, but the joints have {width} channels. {advice}.")
    words.fail(f"the file ends after {found:,} of its {frames:,} frames. Export it again, or correct `Frames:`.")


def _adds_offsets(bones: list[_Bone], first_frame: Array) -> bool:
    """Tell from the joints below the root: their positions stay near OFFSET, or else near zero."""
    values, evidence = iter(first_frame), 0.0
    for bone in bones:
        for channel, value in zip(bone.channels or (), values, strict=False):
            if bone.parent >= 0 and bone.offset is not None and channel.endswith("position"):
                evidence += abs(value - bone.offset["XYZ".index(channel[0])]) - abs(value)
    return bool(evidence > 0)


def read_bvh(path: Path, contents: tuple[bytes, ...] = ()) -> Bvh:
    content = contents[0] if contents else read_content(path)
    decoded = decode(content)
    text = re.sub(r"\r+\n?", "\n", decoded.text.lstrip("\ufeff").rstrip("\x00\x1a"))
    words = _Words(path, text)
    bones = _read_bones(words)
    decoded.warn_unless_unicode(path)
    hierarchy = words.text[: words.start]
    words.pattern = _MOTION_WORD
    words.expect("Frames")
    frames = words.count("the number of frames")
    words.expect("Frame")
    words.expect("Time")
    frame_time = words.number("the time of one frame")
    if frames > 1 and not 1e-5 <= frame_time <= bounds.SECONDS / frames:
        words.fail(f"a frame cannot last {frame_time:g} s. Write the seconds from one to the next, such as 0.008333.")
    channels = tuple(tuple(bone.channels or ()) for bone in bones)
    if not (width := sum(map(len, channels))):
        frames = 0
    values = _read_values(words, frames, width)
    count = len(bones)
    skeleton = Skeleton(
        usable_names(bone.name.replace("\xa0", " ").strip() for bone in bones),
        tuple(bone.parent for bone in bones),
        Transforms(np.array([bone.offset for bone in bones]), np.tile(r.IDENTITY, (count, 1)), np.ones((count, 3))),
        {index: bone.tips[0] for index, bone in enumerate(bones) if bone.tips},
    )
    trees = [skeleton.below(root) for root, parent in enumerate(skeleton.parents) if parent < 0]
    largest = max(trees, key=len)
    skeleton = replace(skeleton, holders=frozenset(range(count)).difference(largest))
    adds = frames > 0 and _adds_offsets(bones, values[0])
    clips = ("0",) if frames else ()
    written, (digest, others) = tuple(bone.name for bone in bones), text_digests(content)
    spelling = hierarchy, written, "utf_8" if decoded.is_unicode else decoded.encoding
    return Bvh(path, digest, skeleton, clips, *spelling, channels, adds, frame_time, values, other_digests=others)
