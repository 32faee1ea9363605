"""Running a scene with many values, and keeping one row of measures for each run."""

from __future__ import annotations

import contextlib
import math
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from typing import Any

from rigsim.documents.arguments import thread_count
from rigsim.errors import RigsimError, SimulationError, UsageError
from rigsim.interrupts import deferred_interrupt
from rigsim.model import Measure, Scene
from rigsim.model.output_files import PathLike
from rigsim.sweeps import plot
from rigsim.sweeps.keeping import run_and_keep
from rigsim.sweeps.outputs import Outputs
from rigsim.sweeps.plan import Plan, Row, run_task
from rigsim.sweeps.table import Table
from rigsim.sweeps.threads import POLL_SECONDS, processors

_LANES = 8
_CHUNK_BODIES = 1500  # enough to fill the lanes and outweigh Python, and few enough to stay in cache
_CHUNK_BODY_FRAMES = 1_000_000  # bounds what an interruption loses
_CHUNKS_AHEAD = 1024
_BYTES_AHEAD = 1 << 30  # of meshes in the tasks that an executor holds
_SHARES = 8  # the least number of chunks for an executor, whose size cannot be asked


class Sweep:
    """The result of `rigsim.sweep`."""

    def __init__(self, plan: Plan, rows: list[Row]) -> None:
        self._plan = plan
        self.rows = rows
        """One dict for each run, in order, with the table's columns as keys. An empty cell is None."""

    def scene(self, row: int) -> Scene:
        """Return the scene of one row. Run alone, it gives the same bits."""
        return self._plan.scene(row)

    def plot(self, path: PathLike) -> None:
        """Draw each measure against what was varied, as PNG, SVG or PDF."""
        plot.write_plot(self._plan, self.rows, plot.check_plot(self._plan, path))

    def __repr__(self) -> str:
        return f"<Sweep of {len(self.rows):,} rows: {', '.join(self._plan.columns)}>"


def _chunk_size(scene: Scene, rows: int, workers: int) -> int:
    bodies = max(1, len(scene.bodies) + sum(len(character.rig.bodies) for character in scene.characters.values()))
    most = max(1, _CHUNK_BODIES // bodies)
    size = min(most, max(_LANES, _CHUNK_BODY_FRAMES // (bodies * max(1, scene.frames))))
    size = size - size % _LANES or size
    return min(size, max(1, math.ceil(rows / workers / _LANES)) * _LANES)


def _run_rows(
    plan: Plan, rows: Sequence[int], threads: int | None, executor: Executor | None
) -> Generator[list[Row], None, None]:
    """Yield rows in order, a chunk at a time. Closing this cancels the chunks that have not begun.

    Ctrl-C is raised between chunks. Inside an executor's own code it could leave a lock in the wrong state.
    """
    workers = _SHARES if executor else threads or processors()
    pool = executor or ThreadPoolExecutor(workers, "rigsim-sweep")
    size, sent = _chunk_size(plan.base, len(rows), workers), plan.table_bytes() if executor else 0
    ahead = min(_CHUNKS_AHEAD, max(2 * _SHARES, _BYTES_AHEAD // max(sent, 1)))
    work = run_and_keep if sent else run_task
    waiting = deque(rows[first : first + size] for first in range(0, len(rows), size))
    running: deque[tuple[Sequence[int], Future[Any]]] = deque()

    def advance() -> list[Any] | None:
        """Return the oldest chunk's results if they are ready. Otherwise submit one more chunk, or wait a little."""
        try:
            if running and running[0][1].done():
                return list(running[0][1].result())
            if waiting and len(running) < ahead:
                chunk = waiting.popleft()
                running.append((chunk, pool.submit(work, plan.task(chunk))))
            else:
                wait([running[0][1]], POLL_SECONDS)
            return None
        except Exception as error:
            if executor is None or isinstance(error, RigsimError):
                raise
            cause = " ".join(f"{type(error).__name__} {error}".split())
            raise SimulationError(f"The workers failed, and the sweep stops here: {cause}") from error

    with deferred_interrupt() as interrupted:
        try:
            while (waiting or running) and not interrupted.is_set():
                if (results := advance()) is not None:
                    yield [plan.row(row, *result) for row, result in zip(running.popleft()[0], results, strict=True)]
        finally:
            for _, future in reversed(running):
                future.cancel()
            if executor is None:
                pool.shutdown(wait=False)
    if interrupted.is_set():
        raise KeyboardInterrupt


class Sweeping:
    """The rows of a sweep that are done, and the running of the rest. A file is continued, and gets every row."""

    def __init__(
        self, plan: Plan, chosen: Sequence[int], output: PathLike | None, threads: int | None, executor: Executor | None
    ) -> None:
        self._chosen, self._table = chosen, None if output is None else Table(plan, output)
        self.done, self.wanted = (self._table.rows, range(plan.count)) if self._table else ([], chosen)
        self.left = self.wanted[len(self.done) :]
        self._chunks = _run_rows(plan, self.left, threads, executor)

    def chunks(self) -> Iterator[list[Row]]:
        """Run the rows that are left, and yield each chunk once it is kept."""
        for chunk in self._chunks:
            if self._table:
                self._table.add(chunk)
            self.done += chunk
            yield chunk

    @property
    def chosen_rows(self) -> list[Row]:
        return [self.done[number] for number in self._chosen] if self._table else self.done

    def close(self) -> None:
        try:
            self._chunks.close()
        finally:
            if self._table:
                self._table.close()


def sweep(
    scene: Scene | PathLike,
    values: Mapping[str, object],
    measures: Iterable[Measure | Mapping[str, Any] | str] | None = None,
    *,
    samples: int | None = None,
    seed: int | None = None,
    frames: int | None = None,
    output: PathLike | None = None,
    rows: Iterable[int] | str | None = None,
    sheet: PathLike | None = None,
    record: PathLike | None = None,
    threads: int | None = None,
    executor: Executor | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Sweep:
    """Run a scene with every combination of `values`, or with `samples` random ones, and measure each run.

    `values` maps each path to a sequence, or to text such as "0:1:5" or "uniform(0, 1)". `output` is a CSV file,
    which is continued if this sweep began it. `progress` is called with the rows done and the rows in all.

    `rows` chooses the rows to return, to draw as the PNG `sheet`, and to `record` in a folder. Only they are run,
    unless there is an `output`, which is always completed.
    """
    if not isinstance(values, Mapping) or not all(isinstance(path, str) for path in values):
        raise UsageError('values must map paths to their values, as in {"friction": [0.2, 0.8]}.')
    if executor is not None and not isinstance(executor, Executor):
        advice = " For Dask, pass client.get_executor()." if hasattr(executor, "get_executor") else ""
        raise UsageError(f"executor: a {type(executor).__name__} is not a concurrent.futures.Executor.{advice}")
    if executor is not None and threads is not None:
        raise UsageError("threads has no effect with an executor. Keep one of the two.")
    if progress is not None and not callable(progress):
        raise UsageError("progress must be a function of the rows done and the rows in all.")
    threads = None if threads is None else thread_count(threads)
    plan = Plan(scene, list(values.items()), measures, samples, seed, frames)
    outputs = Outputs(plan, rows, sheet, record, output)
    with contextlib.closing(Sweeping(plan, outputs.numbers, output, threads, executor)) as sweeping:
        for _ in sweeping.chunks():
            if progress:
                progress(len(sweeping.done), len(sweeping.wanted))
    outputs.draw(sweeping.chosen_rows, threads)
    outputs.record()
    return Sweep(plan, sweeping.chosen_rows)
