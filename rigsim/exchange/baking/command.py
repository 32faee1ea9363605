"""Writing a recording as an animation, or as tables of measures."""

from __future__ import annotations

import os
import warnings
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from numbers import Real
from pathlib import Path
from typing import Any

from rigsim.documents import bounds
from rigsim.errors import RigsimWarning, UsageError
from rigsim.exchange.baking.bones import Binding
from rigsim.exchange.baking.bvh import skeleton_bvh
from rigsim.exchange.baking.gltf import skeleton_glb
from rigsim.exchange.baking.measures import Measures
from rigsim.exchange.baking.run import Clock, Life, lives_of
from rigsim.exchange.baking.shapes import shapes_glb
from rigsim.exchange.readers.bvh import Bvh
from rigsim.exchange.readers.formats import read_skeleton_file
from rigsim.exchange.readers.gltf import Gltf
from rigsim.exchange.readers.skeleton import SkeletonFile
from rigsim.model.characters.provenance import Provenance
from rigsim.model.output_files import PathLike, as_path, check_output, write_whole
from rigsim.replay.recording import Recording, opened

_ANIMATIONS, _TABLES = (".glb", ".bvh"), (".csv", ".npz")


@dataclass(frozen=True)
class Baked:
    """What was written."""

    file: str
    frames: int
    rate: float
    contents: str

    def to_document(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        return f"{self.file}: {self.contents}; {self.frames:,} frames at {self.rate:g} a second"


def _warn(message: str) -> None:
    warnings.warn(message, RigsimWarning, stacklevel=4)


def _source(life: Life, origin: Provenance, given: PathLike | None, recording: Recording) -> SkeletonFile:
    """Read the file that a rig was imported from: as given, where it was, or beside the recording."""
    places = [Path(origin.file), recording.path.parent / origin.file.replace("\\", "/").rpartition("/")[2]]
    path = next(filter(os.path.isfile, places), None) if given is None else as_path(given)
    if path is None:
        raise UsageError(
            f"{life.name} was imported from {origin.file}, which is not there. "
            "Say where it is with --skeleton FILE, or write the rig's own bodies with --shapes."
        )
    return read_skeleton_file(path)


def _animation(
    recording: Recording, output: Path, clock: Clock, lives: Sequence[Life], skeleton: PathLike | None, shapes: bool
) -> tuple[bytes, str]:
    cast, is_bvh, title = [life for life in lives if life.rig], output.suffix.lower() == ".bvh", recording.path.stem
    names = list(dict.fromkeys(life.name for life in cast))
    imported = [life.name for life in cast if life.rig and life.rig.skeleton and not shapes]
    if skeleton is not None and not imported:
        raise UsageError("--skeleton has no effect, as no character here was imported from BVH or glTF. Leave it out.")
    if not is_bvh and skeleton is None and (not imported or len(names) > 1):
        if not lives:
            raise UsageError(f"{recording.path} has no bodies, so there is nothing to bake.")
        if imported:
            _warn(f"There are several characters, so these are shapes. For a skeleton, add --character {imported[0]}.")
        count = sum(len(life.bodies) for life in lives)
        return shapes_glb(lives, clock, title), f"the shapes of {count:,} {'body' if count == 1 else 'bodies'}"
    if len(names) != 1:
        advice = f"Choose one with --character: {', '.join(names[:10])}." if names else "Bake it to .glb."
        raise UsageError(f"{recording.path} has {len(names):,} characters, and this file holds one skeleton. {advice}")
    life, rig = cast[0], cast[0].rig
    assert rig is not None
    if len(cast) > 1 or not life.present.all():
        _warn(f"{life.name} is not there with this rig in every frame. Its skeleton keeps still in the others.")
    if rig.skeleton is None or shapes:
        return skeleton_bvh(Binding.to_bodies(rig), life, clock, None), f"{life.name}, with a bone for each body"
    file = _source(life, rig.skeleton, skeleton, recording)
    check_output(output, [file.path])
    binding = Binding.to_file(rig, rig.skeleton, file)
    if not file.has_digest(rig.skeleton.digest):
        _warn(f"{file.path} is not the same as when {life.name}'s rig was imported. Check that the bones still fit.")
    if not is_bvh:
        content = skeleton_glb(binding, life, clock, file if isinstance(file, Gltf) else None, title)
    elif isinstance(file, Bvh):
        content = skeleton_bvh(binding, life, clock, file)
    else:
        content = skeleton_bvh(binding.flattened(), life, clock, None)
    return content, f"{life.name} on the skeleton of {file.path.name}"


def bake(
    recording: Recording | PathLike,
    output: PathLike,
    *,
    rate: float | None = None,
    character: str | None = None,
    skeleton: PathLike | None = None,
    shapes: bool = False,
) -> Baked:
    """Write a recording's motion as .glb or .bvh, or its slots' measures as .csv or .npz.

    An imported character goes onto its original skeleton; `skeleton` is that file, if it has moved. Anything else,
    or anything at all with `shapes`, is written as the rig's own bodies. `rate` is in frames a second.
    """
    kind, (slowest, fastest) = as_path(output).suffix.lower(), bounds.RATE
    if kind not in _ANIMATIONS + _TABLES:
        raise UsageError(f"{output}: the name must end in .glb or .bvh for motion, or in .csv or .npz for measures.")
    if rate is not None and (isinstance(rate, bool) or not isinstance(rate, Real) or not slowest <= rate <= fastest):
        raise UsageError(f"rate: {rate!r} is not a number of frames a second from {slowest:g} to {fastest:,.0f}.")
    if character is not None and not isinstance(character, str):
        raise UsageError(f"character: expected a name, not {type(character).__name__}.")
    if kind in _TABLES and (shapes or skeleton is not None):
        raise UsageError(f"--shapes and --skeleton have no effect on a {kind} file. Leave them out.")
    if shapes and skeleton is not None:
        raise UsageError("--skeleton has no effect with --shapes. Keep one of the two.")
    recording = opened(recording)
    path, clock = check_output(output, [recording.path]), Clock.of(recording, None if rate is None else float(rate))
    if kind in _ANIMATIONS:
        content, what = _animation(recording, path, clock, lives_of(recording, clock, character), skeleton, shapes)
    elif clock.rate > recording.scene.rate:
        raise UsageError(
            f"rate: measures are not interpolated, so it cannot pass the scene's {recording.scene.rate:g}."
        )
    else:
        measures = Measures.of(recording, clock, character)
        content = measures.to_csv() if kind == ".csv" else measures.to_npz()
        what = f"the measures of {len(measures.slots):,} slots"
    write_whole(path, content)
    return Baked(str(path), len(clock.frames), clock.rate, what)
