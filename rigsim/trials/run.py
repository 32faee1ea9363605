"""Running trials: a scene's expectations, or the standard set for a rig."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple, TypeVar

from rigsim.documents import scalars
from rigsim.documents.arguments import argument, seed_of, thread_count
from rigsim.documents.faults import Fault, dotted
from rigsim.documents.named import Named
from rigsim.errors import DefinitionError, Problem, SimulationError, UsageError
from rigsim.maths import tuples as g
from rigsim.model import Body, Character, Rig, Scene, load_rig
from rigsim.model.loading import load_rig_or_scene
from rigsim.model.output_files import PathLike
from rigsim.replay.recorder import record
from rigsim.trials.measuring import measure_scenes, misfits
from rigsim.trials.report import TrialReport
from rigsim.trials.results import Check, TrialResult
from rigsim.trials.standard import standard_trials
from rigsim.trials.subject import Trial
from rigsim.world import World

Placed = TypeVar("Placed", Body, Character)
_NUDGE_SPEED, _NUDGE_SPIN = 0.05, 0.1
"""m/s and rad/s: the most that a variation adds along each axis."""
_FEWEST_TO_COMPARE, _USUAL_TO_COMPARE, _MOST_VARIATIONS = 8, 16, 100_000


def varied(scene: Scene, seed: int, variation: int) -> Scene:
    """Return a scene whose characters, or else whose dynamic bodies, start with slightly other velocities."""
    random = Random(f"{seed}/{variation}").random  # Python promises this one sequence for good.

    def nudged(placed: Placed) -> Placed:
        if isinstance(placed, Body) and placed.motion != "dynamic":
            return placed
        x, y, z, about_x, about_y, about_z = (2 * random() - 1 for _ in range(6))
        if scene.dimension == "2d":
            y = about_x = about_z = 0.0
        velocity = g.add(placed.velocity, g.scale((x, y, z), _NUDGE_SPEED))
        spin = g.add(placed.angular_velocity, g.scale((about_x, about_y, about_z), _NUDGE_SPIN))
        return placed.model_copy(update={"velocity": velocity, "angular_velocity": spin})

    if not variation:
        return scene
    section = "characters" if scene.characters else "bodies"
    return scene.model_copy(update={section: Named({n: nudged(each) for n, each in getattr(scene, section).items()})})


def _with_rig(scene: Scene, rig: Rig, name: str) -> Scene:
    """Put a rig in place of the one that is most like it, by the names of their bodies. Profiles stay listed."""
    if not scene.characters:
        raise UsageError(f"{name}: this scene has no character, so there is no rig to compare with another.")
    listed = {key: each._as_listed for key, each in scene.characters.items()}
    held = max((own["rig"] for own in listed.values()), key=lambda own: len(own.bodies.keys() & rig.bodies))
    try:
        characters = {
            key: each.replace(**listed[key] | {"rig": rig}) if listed[key]["rig"] == held else each
            for key, each in scene.characters.items()
        }
        return scene.replace(characters=characters)
    except DefinitionError as error:
        raise DefinitionError(f"{name}: the rig to compare with does not fit this scene.\n{error}") from None


def _checked(scene: Scene) -> Scene:
    faults = list(misfits(scene, scene.expect, scene.frames))
    if not scene.expect:
        faults = [Fault((), "is missing, so there is nothing to test. Add such as [{measure: joint_gap, max: 0.02}].")]
    problems = [
        scene.source.problem(("expect", *path), message)
        if scene.source
        else Problem(message, dotted(("expect", *path)))
        for path, message, _ in faults
    ]
    if problems:
        raise DefinitionError(problems)
    return scene


def _name_of(given: object, kind: str) -> str:
    if isinstance(given, Rig | Scene):
        return given.source.file if given.source else kind
    if not isinstance(given, str | os.PathLike):
        raise UsageError(f"Expected a rig, a scene, a path or a bundled name, not {type(given).__name__}.")
    return os.fspath(given)


class Plan(NamedTuple):
    """The trials of one rig or scene, checked and ready to run."""

    name: str
    trials: list[Trial]
    others: dict[str, Scene]
    """The same trials for the other rig."""
    variations: int
    seed: int
    against: str | None

    @classmethod
    def of(
        cls, subject: Rig | Scene | PathLike, variations: int | None, seed: int | None, against: Rig | PathLike | None
    ) -> Plan:
        name = _name_of(subject, type(subject).__name__.lower())
        loaded = subject if isinstance(subject, Rig | Scene) else load_rig_or_scene(subject)
        other = against if against is None or isinstance(against, Rig) else load_rig(against)
        given = (_USUAL_TO_COMPARE if other else 1) if variations is None else variations
        count = argument("variations", given, lambda value: scalars.whole(value, 1, _MOST_VARIATIONS))
        if seed is not None and count == 1:
            raise UsageError("seed: it chooses among variations, so ask for 2 or more variations too.")
        seed = seed_of(seed)
        if other and count < _FEWEST_TO_COMPARE:
            raise UsageError(f"variations: comparing rigs needs their spread, so ask for {_FEWEST_TO_COMPARE} or more.")
        if isinstance(loaded, Scene):
            trials = [Trial(Path(name).stem, _checked(loaded))]
            others = {trials[0].name: _with_rig(loaded, other, name)} if other else {}
        else:
            trials = standard_trials(loaded)
            others = {trial.name: trial.scene for trial in (standard_trials(other) if other else ()) if trial.scene}
        if not any(trial.scene for trial in trials):
            raise UsageError(f"{name}: no standard trial applies to this rig, as {trials[2].note}.")
        # A world refuses what cannot be built, and warns of a poor start, such as anchors that are apart.
        World(next(trial.scene for trial in trials if trial.scene))
        return cls(name, trials, others, count, seed, None if other is None else _name_of(against, "the other rig"))

    @property
    def scenes(self) -> list[Scene]:
        return [*(trial.scene for trial in self.trials if trial.scene), *self.others.values()]

    def run(self, trial: Trial, threads: int) -> TrialResult:
        if trial.scene is None:
            return TrialResult(trial.name, note=trial.note)
        expect, count = trial.scene.expect, self.variations
        scenes = [varied(trial.scene, self.seed, number) for number in range(count)]
        other = self.others.get(trial.name)
        others = [varied(other, self.seed, number) for number in range(count)] if other else []
        outcomes = measure_scenes(scenes + others, expect, trial.scene.frames, threads)
        columns = [[outcome.readings[index] for outcome in outcomes] for index in range(len(expect))]
        checks = [Check(each, column[:count], column[count:]) for each, column in zip(expect, columns, strict=True)]
        errors = {number: outcome.error for number, outcome in enumerate(outcomes[:count]) if outcome.error}
        return TrialResult(trial.name, scenes, checks, errors, trial.note)

    def report(self, results: list[TrialResult]) -> TrialReport:
        return TrialReport(self.name, results, self.variations, self.seed, self.against)


def run_trials(
    subject: Rig | Scene | PathLike,
    *,
    variations: int | None = None,
    seed: int | None = None,
    against: Rig | PathLike | None = None,
    threads: int = 1,
) -> TrialReport:
    """Run a scene's expectations, or the standard trials for a rig.

    Each runs from `variations` slightly different starts: one by default, or 16 if it is compared `against` a rig.
    """
    plan, threads = Plan.of(subject, variations, seed, against), thread_count(threads)
    return plan.report([plan.run(trial, threads) for trial in plan.trials])


def record_failures(reports: Sequence[TrialReport], folder: Path) -> None:
    """Record each failed check's worst variation, and the first that blew up, as `FILE-TRIAL[-VARIATION].rigrec`."""
    taken: set[str] = set()
    for report, trial in ((each, trial) for each in reports for trial in each.trials):
        failed = {check.variation for check in trial.checks if not check.expectation.holds(check.worst.value)}
        for number in sorted(failed.union(list(trial.errors)[:1])):
            parts = [*dict.fromkeys([Path(report.name).stem, trial.name]), *[str(number)] * (report.variations > 1)]
            name = re.sub(r"[^\w-]+", "_", "-".join(parts))
            while name.lower() in taken:
                name += "_"
            taken.add(name.lower())
            try:
                folder.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise UsageError(f"{folder}: this folder cannot be made: {error.strerror}.") from None
            world, path = World(trial.scenes[number]), folder / f"{name}.rigrec"
            with contextlib.suppress(SimulationError), record(world, path):
                world.step(world.scene.frames)
            trial.recordings.append(str(path))
