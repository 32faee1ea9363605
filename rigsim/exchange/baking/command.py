"""Writing a recording as an animation, or as tables of measures."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from numbers import Real
from typing import Any

from rigsim.documents import bounds, scalars
from rigsim.documents.arguments import argument
from rigsim.errors import UsageError
from rigsim.exchange.baking.animations import as_bvh, as_glb
from rigsim.exchange.baking.measures import Measures
from rigsim.exchange.baking.poses import poses_csv
from rigsim.exchange.baking.run import Clock, Run, lives_of
from rigsim.model.output_files import PathLike, as_path, check_output, write_whole
from rigsim.replay.phrases import counted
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


def _take_names(recordings: Sequence[Recording], take: str | Sequence[str] | None) -> list[str]:
    if take is None:
        names = [recording.path.stem for recording in recordings]
    else:
        names = [argument("take", name, scalars.name) for name in (take if isinstance(take, list | tuple) else [take])]
    if len(names) != len(recordings):
        raise UsageError(
            f"take: give one name for each recording, in the same order: {len(recordings)}, not {len(names)}."
        )
    for name in names:
        if names.count(name) > 1:
            raise UsageError(f"Two takes would be named {name}. Give each its own name with --take.")
    return names


def bake(
    recording: Recording | PathLike | Sequence[Recording | PathLike],
    output: PathLike,
    *,
    rate: float | None = None,
    character: str | None = None,
    skeleton: PathLike | None = None,
    shapes: bool = False,
    take: str | Sequence[str] | None = None,
    first: int | None = None,
    last: int | None = None,
    props: bool = False,
    poses: bool = False,
) -> Baked:
    """Write a recording's motion as .glb or .bvh, or its slots' measures as .csv or .npz.

    An imported character goes onto its original skeleton; `skeleton` is that file, if it has moved. Anything else,
    or anything at all with `shapes`, is written as the rig's own bodies. `rate` is in frames a second, and `first`
    and `last` are the frames to keep. A .glb may hold a list of recordings, and the `props` beside a skeleton.
    With `take`, which names each recording's animation, the source's own animations are kept. With `poses`, a .csv
    holds each moving body's pose and velocities.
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
    if poses and kind != ".csv":
        raise UsageError(f"{output}: --poses writes CSV. Give a name that ends in .csv.")
    if shapes and skeleton is not None:
        raise UsageError("--skeleton has no effect with --shapes. Keep one of the two.")
    given: Sequence[Any] = recording if isinstance(recording, list | tuple) else [recording]
    if not given:
        raise UsageError("recording: the list is empty. Give at least one.")
    if kind != ".glb" and (len(given) > 1 or take is not None or props):
        raise UsageError(f"A {kind} file cannot hold several recordings, a --take or --props. Bake to .glb for those.")
    recordings = [opened(each) for each in given]
    names, path = _take_names(recordings, take), check_output(output, [each.path for each in recordings])
    clocks = [Clock.of(each, float(rate or recordings[0].scene.rate), first, last) for each in recordings]
    if kind in _ANIMATIONS:
        runs = [
            Run(name, each.path, clock, lives_of(each, clock, character))
            for name, each, clock in zip(names, recordings, clocks, strict=True)
        ]
        if kind == ".bvh":
            content, what = as_bvh(runs[0], path, skeleton, shapes)
        else:
            content, what = as_glb(runs, path, skeleton, shapes, props, take is not None)
        what += f", as {', '.join(names)}" if take is not None or len(names) > 1 else ""
    elif poses:
        content, count = poses_csv(recordings[0], clocks[0], character)
        what = f"the poses of {counted(count, 'body', 'bodies')}"
    elif clocks[0].rate > (own := recordings[0].scene.rate):
        raise UsageError(f"rate: measures are not interpolated, so it cannot pass the scene's {own:g}.")
    else:
        measures = Measures.of(recordings[0], clocks[0], character)
        content = measures.to_csv() if kind == ".csv" else measures.to_npz()
        what = f"the measures of {len(measures.slots):,} slots"
    write_whole(path, content)
    return Baked(str(path), sum(len(clock.frames) for clock in clocks), clocks[0].rate, what)
