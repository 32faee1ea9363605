"""Choosing what to write of some recordings' motion: a character on its skeleton, or the bodies' shapes."""

from collections.abc import Sequence
from pathlib import Path

from rigsim.errors import UsageError
from rigsim.exchange.baking.bones import Binding
from rigsim.exchange.baking.bvh import skeleton_bvh
from rigsim.exchange.baking.gltf import SkeletonRun, skeleton_glb
from rigsim.exchange.baking.run import Life, Run
from rigsim.exchange.baking.shapes import shapes_glb
from rigsim.exchange.baking.sources import ClipFiles, skeleton_file, warn, warn_if_changed
from rigsim.exchange.readers.bvh import Bvh
from rigsim.exchange.readers.skeleton import SkeletonFile, Transforms
from rigsim.model.output_files import PathLike, check_output
from rigsim.replay.phrases import counted


def _only_character(run: Run) -> Life:
    if len(names := run.characters) != 1:
        advice = f"Choose one with --character: {', '.join(names[:10])}." if names else "Bake it to .glb."
        raise UsageError(f"{run.path} has {len(names):,} characters, and this file holds one skeleton. {advice}")
    life, *others = (life for life in run.lives if life.rig)
    if others or not life.present.all():
        warn(f"{life.name} is not there with this rig in every frame. Its skeleton keeps still in the others.")
    return life


def _on_skeleton(run: Run, output: Path, given: PathLike | None, is_bvh: bool) -> tuple[SkeletonRun, SkeletonFile]:
    life = _only_character(run)
    if life.rig is None or (origin := life.rig.skeleton) is None:
        raise UsageError(f"{run.path}: {life.name} was not imported from a skeleton. Bake it alone, or add --shapes.")
    file = skeleton_file(life.name, origin, given, run.path)
    check_output(output, [file.path])
    binding = Binding.to_file(life.rig, origin, file)
    warn_if_changed(file, origin, f"{life.name}'s rig")
    binding = binding.flattened() if is_bvh and not isinstance(file, Bvh) else binding
    return SkeletonRun(run, life, binding, ClipFiles(binding, file, origin, run.path).played(life)), file


def _imported(runs: Sequence[Run], skeleton: PathLike | None, shapes: bool) -> list[str]:
    found = [life.name for run in runs for life in run.lives if life.rig and life.rig.skeleton and not shapes]
    if skeleton is not None and not found:
        raise UsageError("--skeleton has no effect, as no character here was imported from a skeleton. Leave it out.")
    return found


def as_bvh(run: Run, output: Path, skeleton: PathLike | None, shapes: bool) -> tuple[bytes, str]:
    """Return a file's content, and what it holds in words."""
    if _imported([run], skeleton, shapes):
        (_, life, binding, played), file = _on_skeleton(run, output, skeleton, True)
        content = skeleton_bvh(binding, life, played, run.clock, file if isinstance(file, Bvh) else None)
        return content, f"{life.name} on the skeleton of {file.path.name}"
    life = _only_character(run)
    assert life.rig is not None
    binding = Binding.to_bodies(life.rig)
    still = Transforms(*(part[None].repeat(len(life.present), 0) for part in binding.gripped(binding.held)))
    return skeleton_bvh(binding, life, still, run.clock, None), f"{life.name}, with a bone for each body"


def as_glb(
    runs: Sequence[Run], output: Path, skeleton: PathLike | None, shapes: bool, props: bool, adds: bool
) -> tuple[bytes, str]:
    """The same. With `adds`, the source's own animations are kept."""
    imported = _imported(runs, skeleton, shapes)
    if skeleton is None and (not imported or any(len(run.characters) > 1 for run in runs)):
        for run in runs:
            if not run.lives:
                raise UsageError(f"{run.path} has no bodies, so there is nothing to bake.")
        if imported:
            warn(f"There are several characters, so these are shapes. For a skeleton, add --character {imported[0]}.")
        count = max(sum(len(life.bodies) for life in run.lives) for run in runs)
        return shapes_glb(runs), f"the shapes of {counted(count, 'body', 'bodies')}"
    bound, files = zip(*(_on_skeleton(run, output, skeleton, False) for run in runs), strict=True)
    for run, file in zip(runs, files, strict=True):
        if file.digest != files[0].digest:
            raise UsageError(
                f"{run.path} is on the skeleton of {file.path}, but {runs[0].path} is on that of {files[0].path}. "
                "Bake them to separate files."
            )
        if adds and run.name in file.clips:
            raise UsageError(f"{file.path} has an animation named {run.name} already. Choose another --take.")
    what = f"{bound[0].life.name} on the skeleton of {files[0].path.name}"
    if count := len({life.name for run in runs for life in run.props}):
        what += f", {'with' if props else 'without'} {counted(count, 'prop')}" + " (see --props)" * (not props)
    return skeleton_glb(bound, files[0], props, adds), what
