"""Which runs a sweep has, and the task that turns some of them into rows."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from rigsim.documents.arguments import seed_of, whole
from rigsim.documents.faults import KeyPath, ValidationFailure, dotted, shown
from rigsim.documents.table_references import referenced
from rigsim.errors import DefinitionError, Problem, UsageError
from rigsim.model import Expectation, Measure, Model, Rig, Scene, load_clip, load_profile, load_rig
from rigsim.model.bodies.shapes import Faceted, Shape, read_shape
from rigsim.model.expectations import subjects_of
from rigsim.model.loading import scene_of
from rigsim.model.output_files import PathLike, files_of
from rigsim.sweeps.paths import Template
from rigsim.sweeps.values import MOST_ROWS, Axis, fingerprint, read_axis, read_list, spell

Cell: TypeAlias = int | float | bool | str | None
Row: TypeAlias = dict[str, Cell]

_USUAL = ("joint_gap", "limit_excess", "penetration", "settle_time", "peak_acceleration")
_LOADERS: dict[object, Callable[[str], object]] = {"rig": load_rig, "clip": load_clip, "profiles": load_profile}


def read_measure(given: object) -> Measure:
    """Read a measure, a mapping of its keys, or text such as `limit_excess,slot=knee_l`."""
    try:
        if not isinstance(given, str):
            return Measure.read(given)
        text = given if given.lstrip().startswith("{") else "{measure: " + re.sub(r"\s*=\s*", ": ", given) + "}"
        first, *others = read_list(text)
        if others:
            raise ValidationFailure("this is several measures. Give each on its own.")
        return Measure.read(first)
    except ValidationFailure as failure:
        causes = (": ".join([*map(str, fault.path), fault.message]) for fault in failure.faults)
        raise UsageError("\n".join(f"measure {shown(given)}: {cause}" for cause in causes)) from None


def _measures(scene: Scene, given: Iterable[object] | None) -> list[Measure]:
    if given is None:
        return list(scene.expect) or [Measure(measure=name) for name in _USUAL]
    several = isinstance(given, Iterable) and not isinstance(given, str | Mapping | Measure)
    if not (measures := [read_measure(item) for item in (given if several else [given])]):
        raise UsageError("measures is empty. Name some, or leave it out.")
    return measures


def _names_a_file(value: object) -> bool:
    return isinstance(value, Mapping) and "file" in value


def _with_files(value: Any, loaded: Mapping[str, Any]) -> Any:
    """Return a value with what was loaded in place of each file's name, or the error of one that could not be."""
    if isinstance(value, list) and loaded:
        items = [_with_files(item, loaded) for item in value]
        return next((item for item in items if isinstance(item, DefinitionError)), items)
    name = spell(value) if _names_a_file(value) else value
    return loaded.get(name, value) if isinstance(name, str) else value


def _shape(value: object, target: KeyPath) -> Shape | DefinitionError:
    try:
        return read_shape(value)
    except ValidationFailure as failure:
        return DefinitionError(Problem(fault.message, dotted(fault.path)) for fault in failure.under(*target))


@dataclass(frozen=True)
class Task:
    """Some runs, with all that a worker needs. It reads no file."""

    template: Template
    values: list[list[Any]]
    measures: list[Measure]
    solver_revision: int


def run_task(task: Task) -> list[tuple[list[float] | None, str | None, str | None]]:
    """Return each run's readings, digest and error."""
    from rigsim.kernels import SOLVER_REVISION
    from rigsim.trials.measuring import measure_scenes

    if task.solver_revision != SOLVER_REVISION:
        raise UsageError(
            f"A worker has solver revision {SOLVER_REVISION} and this sweep has {task.solver_revision}. "
            "Install the same rigsim everywhere."
        )
    results: dict[int, tuple[list[float] | None, str | None, str | None]] = {}
    scenes: dict[int, Scene] = {}
    rigs: dict[Any, Any] = {}
    for index, values in enumerate(task.values):
        try:
            scenes[index] = _variant(task.template, values, rigs)
        except DefinitionError as error:
            results[index] = (None, None, str(error))
    outcomes = measure_scenes(list(scenes.values()), task.measures) if scenes else []
    for index, outcome in zip(scenes, outcomes, strict=True):
        if outcome.error:
            results[index] = (None, None, str(outcome.error))
        else:
            results[index] = ([float(reading.value) for reading in outcome.readings], outcome.digest, None)
    return [results[index] for index in range(len(task.values))]


def _variant(template: Template, values: Sequence[Any], rigs: dict[Any, Any]) -> Scene:
    for value in values:
        if isinstance(value, DefinitionError):  # a file that could not be loaded
            raise DefinitionError(value.problems)
    return template.fill(values, rigs)


class Plan:
    """A sweep, checked and ready to run. Any row's values can be had without those of the others."""

    def __init__(
        self,
        scene: Scene | PathLike,
        settings: Sequence[tuple[str, object]],
        measures: Iterable[object] | None = None,
        samples: int | None = None,
        seed: int | None = None,
        frames: int | None = None,
    ) -> None:
        scene = scene_of(scene)
        if not settings:
            raise UsageError("There is nothing to vary. Give a path and its values, as in --set friction=0.2,0.8.")
        self.inputs = files_of(scene)
        self.measures = _measures(scene, measures)
        self.base = scene.replace(expect=(), frames=scene.frames if frames is None else frames)
        self.template = Template(self.base, [path for path, _ in settings])
        if frames is not None and [("frames",)] in self.template.targets:
            raise UsageError("frames is both fixed and swept. Keep one of the two.")
        self._check_measures()
        self.axes = [read_axis(path, given) for path, given in settings]
        self.seed = None if samples is None else seed_of(seed)
        self.count = self._grid(seed) if samples is None else whole("samples", samples, 1, MOST_ROWS)
        self._loaded: list[dict[str, Any]] = [self._load(index, axis) for index, axis in enumerate(self.axes)]
        self.expectations = [measure for measure in self.measures if isinstance(measure, Expectation)]
        self.labels = list(dict.fromkeys(measure.label for measure in self.measures))
        verdict = ["passed"] if self.expectations else []
        self.columns = ["row", *(axis.column for axis in self.axes), *self.labels, *verdict, "error", "digest", "sweep"]
        self._keys = [fingerprint(targets) for targets in self.template.targets]

        from rigsim.kernels import SOLVER_REVISION

        self._revision = SOLVER_REVISION
        files = [[str(found) if isinstance(found, Exception) else found for found in f.values()] for f in self._loaded]
        tried = [[axis.values, axis.distribution, axis.unit] for axis in self.axes]
        self._deciding = [self.base, self._keys, tried, files, self.seed, self.measures]
        self.identity = self._identity(self._revision)
        """Names all that decides a row. The number of samples does not, so a sample can be extended."""

    def _identity(self, revision: int) -> str:
        return "s" + fingerprint([*self._deciding, revision])

    def identities(self) -> Iterator[str]:
        """Yield `identity`, and then what it was under each earlier solver."""
        return map(self._identity, range(self._revision, 0, -1))

    def _check_measures(self) -> None:
        """Refuse what no row could measure. Where that depends on a row's values, the row reports it."""
        targets = [target for targets in self.template.targets for target in targets]
        named = [target for target in targets if target[0] in ("bodies", "characters", "joints")]
        for measure in self.measures:
            try:
                if ("frames",) not in targets:
                    measure.window(self.base.rate, self.base.frames)
                if not any(len(target) < 3 or (target[2] == "rig" and len(target) < 5) for target in named):
                    subjects_of(measure, self.base)
            except ValidationFailure as failure:
                raise UsageError(f"measure {measure.label}: {failure.faults[0].message}") from None

    def _grid(self, seed: int | None) -> int:
        for axis in self.axes:
            if axis.distribution:
                raise UsageError(f"{axis.path}: a distribution needs a number of samples. Add --samples N.")
        if seed is not None:
            raise UsageError("A seed has no effect on a grid. Add --samples N, or remove the seed.")
        if (count := math.prod(len(axis.values) for axis in self.axes)) > MOST_ROWS:
            raise UsageError(f"This grid has {count:,} rows; the limit is {MOST_ROWS:,}. Try --samples N.")
        return count

    def _load(self, index: int, axis: Axis) -> dict[str, Any]:
        """Read once, here, the rigs, profiles, clips or shapes' files that an axis names."""
        target, loaded = self.template.targets[index][0], dict[str, Any]()
        if target[-2:-1] == ("shapes",):
            loaded = {spell(value): _shape(value, target) for value in axis.values if _names_a_file(value)}
            self.inputs.update(file for shape in loaded.values() if isinstance(shape, Faceted) for file in shape.files)
        is_whole = len(target) == 3 or (len(target) == 4 and target[2] == "profiles")
        if (load := _LOADERS.get(target[2]) if is_whole else None) is None:
            return loaded
        items = (item for value in axis.values for item in (value if isinstance(value, list) else [value]))
        for name in dict.fromkeys(item for item in items if isinstance(item, str)):
            self.inputs.add(name)
            try:
                loaded[name] = load(name)
            except DefinitionError as error:
                loaded[name] = error
        self.inputs.update(file for rig in loaded.values() if isinstance(rig, Rig) for file in files_of(rig))
        return loaded

    def values(self, row: int) -> list[Any]:
        if self.seed is not None:
            return [axis.draw(f"{self.seed} {row} {key}") for axis, key in zip(self.axes, self._keys, strict=True)]
        values = []
        for axis in reversed(self.axes):
            row, index = divmod(row, len(axis.values))
            values.append(axis.values[index])
        return values[::-1]

    def _ready(self, values: list[Any]) -> list[Any]:
        return [_with_files(value, loaded) for value, loaded in zip(values, self._loaded, strict=True)]

    def scene(self, row: int) -> Scene:
        return _variant(self.template, self._ready(self.values(whole("row", row, 0, self.count - 1))), {})

    def task(self, rows: Sequence[int]) -> Task:
        return Task(self.template, [self._ready(self.values(row)) for row in rows], self.measures, self._revision)

    def table_bytes(self) -> int:
        """Return the most that meshes and the like can add to a pickled task."""
        tables: dict[str, str] = {}
        tried = [value for axis in self.axes for value in axis.values]
        for value in (self.base, *tried, *(found for loaded in self._loaded for found in loaded.values())):
            if isinstance(value, Model):
                referenced(value.to_document(), tables)
        return sum(map(len, tables.values()))

    def opening(self, row: int) -> list[Cell]:
        """Return the cells of a row that are known before it runs."""
        return [row, *(axis.cell(value) for axis, value in zip(self.axes, self.values(row), strict=True))]

    def row(self, number: int, readings: list[float] | None, digest: str | None, error: str | None) -> Row:
        row: Row = dict.fromkeys(self.columns)
        row.update(zip(self.columns, self.opening(number), strict=False))
        found = list(zip(self.measures, readings or (), strict=False))
        row.update((measure.label, value) for measure, value in found)
        if self.expectations:
            row["passed"] = not error and all(m.holds(value) for m, value in found if isinstance(m, Expectation))
        return row | {"error": error and " ".join(error.split()), "digest": digest, "sweep": self.identity}
