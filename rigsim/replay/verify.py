"""The two checks: a recording against a new run, and against another recording."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from rigsim.documents.arguments import thread_count
from rigsim.errors import SimulationError, UsageError
from rigsim.kernels import SOLVER_REVISION
from rigsim.model import Scene
from rigsim.model.loading import scene_of
from rigsim.model.output_files import PathLike
from rigsim.replay.compare import WITHIN_WINDOWS, Comparer, blamed_first, solver_note, tolerance_of, window_of
from rigsim.replay.frames import Chunk, aligned
from rigsim.replay.ranking import rank
from rigsim.replay.recording import Recording, opened
from rigsim.replay.report import Comparison, DriftBounds
from rigsim.replay.scene_diff import find_edits, locate_edits


def _steps(recording: Recording, first: int | None, last: int | None) -> tuple[int, int]:
    """Return the first and last frame to compare. The frame at which recording began is given, not computed."""
    first, last = recording._span(first, last)
    return max(first, recording.first_frame + 1), last


def _check_full(recording: Recording, use: str) -> None:
    if recording.level != "full":
        raise UsageError(f"{recording.path} holds only hashes, and {use} needs every state. Use level full.")


def _tolerance(mm: object, deg: object, rebuild: bool, window: object) -> DriftBounds | None:
    if rebuild and window is not None:
        raise UsageError("--rebuild compares bits frame by frame, and --window compares motion. Give one of the two.")
    return tolerance_of(mm, deg, rebuild)


def _in_windows(
    recorded: Recording,
    scene: Scene | None,
    script: Recording,
    frames: range,
    window: int,
    tolerance: DriftBounds | None,
    threads: int,
    mismatch: str | None = None,
) -> Comparison:
    """Run the commands of `script`, in its own scene or another, from the states of `recorded`."""
    length, mm, deg = window_of(window, tolerance, WITHIN_WINDOWS)
    _check_full(recorded, "restarting in windows")
    from rigsim.replay.windows import WindowedRun  # The solver loads only once the input is known to be good.

    run = WindowedRun()
    if frames:
        run.run(recorded, scene or script.scene, script, frames, length, threads)
    windows, failures = rank(run.gauge.samples(), length, mm, deg), [*filter(None, [mismatch, run.failure])]
    changed = solver_note((recorded.solver_revision, SOLVER_REVISION))
    blamed = windows.ranking[0].name.partition(".")[::2] if windows.ranking else ()
    edits = find_edits(recorded._document, scene.to_document() if scene else script._document) + run.commands
    is_same = run.is_identical and not changed
    return Comparison(
        verdict="different" if failures or not windows.passed else "identical" if is_same else "close",
        frames=run.frames,
        joint_states=run.gauge.joint_states,
        words=0,
        hashes=0,
        first=None,
        edits=blamed_first(edits, blamed),
        drift=None,
        tolerance=DriftBounds(mm, deg),
        affected=(),
        rebuilt=False,
        solver_changed=bool(changed),
        notes=(*changed, *failures, *run.notes()),
        windows=windows,
    )


def _rerun(
    comparer: Comparer,
    pairs: Iterable[tuple[Chunk, Chunk]],
    source: Recording,
    scene: Scene | None,
    first: int,
    previous: Chunk | None,
    threads: int,
) -> None:
    """Run `source` on from a frame. Each pair is the frames to compare with, and those whose commands to give."""
    from rigsim.replay.rerun import Rerun  # The solver loads only once the input is known to be good.
    from rigsim.replay.seeking import seek

    rerun = Rerun(seek(source, first - 1, scene, threads), source.level == "hashes" and not previous, previous)
    try:
        for recorded, script in pairs:
            for pair in rerun.follow(recorded, script):
                comparer.see(*pair)
    except SimulationError as error:
        comparer.fail(f"The new run stopped. {error}")


def located(found: Comparison, scene: Scene | None) -> Comparison:
    """Return a comparison whose edits point into the files of the scene that was run."""
    return replace(found, edits=tuple(locate_edits(found.edits, scene))) if scene else found


def replay_recording(
    recording: Recording | PathLike,
    scene: Scene | PathLike | None = None,
    *,
    first: int | None = None,
    last: int | None = None,
    tolerance_mm: float | None = None,
    tolerance_deg: float | None = None,
    rebuild: bool = False,
    threads: int = 1,
    window: int | None = None,
) -> Comparison:
    """Run a recording again, or run `scene` with its commands, and compare the frames from `first` to `last`.

    With a tolerance, it passes if no body drifts further. With `rebuild`, each frame starts from the recorded
    state and only joints are compared, so that every affected joint is listed and no other. With `window`, it
    restarts from the recorded state after that many frames, and the tolerance bounds each joint's disagreement.
    """
    recording = opened(recording)
    tolerance = _tolerance(tolerance_mm, tolerance_deg, rebuild, window)
    threads = thread_count(threads)
    scene = None if scene is None else scene_of(scene)
    first, last = _steps(recording, first, last)
    if recording.stopped and recording.first_frame == recording.last_frame:
        raise UsageError(f"{recording.path} ends before its first step, so there is nothing to replay.")
    if window is not None:
        frames = range(first, last + 1)
        return located(_in_windows(recording, scene, recording, frames, window, tolerance, threads), scene)
    if rebuild:
        _check_full(recording, "rebuilding")
    comparer = Comparer((recording.solver_revision, SOLVER_REVISION), tolerance, rebuild)
    previous = next(recording._chunks(first - 1, first - 1)) if rebuild else None
    _rerun(comparer, ((c, c) for c in recording._chunks(first, last)), recording, scene, first, previous, threads)
    return located(comparer.conclude(recording._document, scene.to_document() if scene else recording._document), scene)


def diff_recordings(
    recorded: Recording | PathLike,
    current: Recording | PathLike,
    *,
    first: int | None = None,
    last: int | None = None,
    tolerance_mm: float | None = None,
    tolerance_deg: float | None = None,
    rebuild: bool = False,
    window: int | None = None,
) -> Comparison:
    """Compare two recordings as `replay_recording` would, had `current` been the new run.

    Nothing is simulated, unless `rebuild` or `window` asks for `current`'s scene to run from `recorded`'s states.
    """
    recorded, current = opened(recorded), opened(current)
    tolerance = _tolerance(tolerance_mm, tolerance_deg, rebuild, window)
    ours, theirs = _steps(recorded, first, last), _steps(current, first, last)
    first, last = max(ours[0], theirs[0]), min(ours[1], theirs[1])
    spans = [f"{r.path} has frames {r.first_frame} to {r.last_frame}" for r in (recorded, current)]
    mismatch = None if ours == theirs else f"{spans[0]}, but {spans[1]}."
    if window is not None:
        return _in_windows(recorded, None, current, range(first, last + 1), window, tolerance, 1, mismatch)
    revision = SOLVER_REVISION if rebuild else current.solver_revision
    comparer = Comparer((recorded.solver_revision, revision), tolerance, rebuild)
    if mismatch:
        comparer.fail(mismatch)
    pairs = aligned(recorded._chunks(first, last), current._chunks(first, last))
    if not rebuild:
        for pair in pairs:
            comparer.see(*pair)
    elif first <= last:
        _check_full(recorded, "rebuilding")
        _rerun(comparer, pairs, current, None, first, next(recorded._chunks(first - 1, first - 1)), 1)
    return comparer.conclude(recorded._document, current._document)
