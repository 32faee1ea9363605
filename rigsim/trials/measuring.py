"""Running many scenes at once, and reading measures from each."""

from __future__ import annotations

import hashlib
from collections.abc import Hashable, Iterator, Sequence
from math import ceil, inf
from typing import NamedTuple

import numpy as np

from rigsim.batch.multi_world import MultiWorld, prefixed, shared_settings, unprefixed
from rigsim.documents.faults import Fault, ValidationFailure, dotted
from rigsim.errors import Problem, RigsimError
from rigsim.kernels.data import probes as m
from rigsim.kernels.data.record_arrays import runs, stack
from rigsim.kernels.jit.loader import runner
from rigsim.kernels.probes import measure_frame
from rigsim.maths import tuples as g
from rigsim.maths.arrays import Array
from rigsim.model import Scene
from rigsim.model.expectations import AXES, Measure, subjects_of
from rigsim.world import Simulation, figure_of

_KINDS = {
    "joint_gap": m.GAP,
    "limit_excess": m.EXCESS,
    "joint_force": m.FORCE,
    "joint_torque": m.TORQUE,
    "tracking_error": m.TRACKING,
    "broken_joints": m.BROKEN,
    "misses": m.MISSES,
    "substeps": m.SUBSTEPS,
    "penetration": m.DEPTH,
    "jitter": m.SPEED,
    "peak_acceleration": m.ACCELERATION,
    "settle_time": m.SETTLING,
    "energy_gained": m.ENERGY,
    "position": m.CENTRE,
    "assist_force": m.HELP_FORCE,
    "assist_torque": m.HELP_TORQUE,
    "steps": m.STEPS,
    "falls": m.FALLS,
    "standing": m.STANDING,
}
_COUNTED = {"step": "has_stepped", "fall": "has_fallen"}
_MOST_COPIES = 2048
"""In one world. More would only take more memory."""


class Reading(NamedTuple):
    value: float
    """In the measure's unit. The settle time of something that never settles is infinite."""
    frame: int | None
    """When it had that value; for a mean, when it was highest."""
    where: str | None
    """The slot, joint, body or character that decided it then."""


class Outcome(NamedTuple):
    readings: tuple[Reading, ...]
    """One for each measure. After an error, their values are NaN."""
    error: str | None
    digest: str
    """A hash of the final body states; empty after an error."""


def _failure(error: str, measures: Sequence[Measure]) -> Outcome:
    return Outcome((Reading(np.nan, None, None),) * len(measures), error, "")


def digest_of(bodies: Array) -> str:
    """Return a hash of body records, leaving out the fixed world's."""
    fields = ("position", "position_rest", "rotation", "velocity", "spin")
    return hashlib.sha256(b"".join(bodies[field].tobytes() for field in fields)).hexdigest()[:16]


class _Probes:
    """The probes of a world's copies, a row of them for each."""

    def __init__(self, copies: MultiWorld, measures: Sequence[Measure], lengths: Sequence[int]) -> None:
        self._copies, self._measures, w = copies, measures, copies.state.arrays
        self._joint_names = copies.state.packed.joint_names
        self._joint_rows = {name: row for row, name in enumerate(self._joint_names)}
        w.allocate(gauges=len(w.bodies), joint_misses=len(w.joint_ends), broken_at=len(w.joint_ends))
        masses = stack([instance.template.masses for instance in copies.state.packed.packed_instances], w.masses.dtype)
        for field, inverse in (("mass", masses["inverse_mass"]), ("inertia", masses["inverse_inertia"])):
            np.divide(1.0, inverse, out=w.gauges[field], where=inverse > 0, dtype=np.float64)
        self._characters = list(copies.state.packed.characters)
        w.allocate(pulls=len(w.joint_ends), character_gauges=len(self._characters))
        if any(measure.measure == "standing" for measure in measures):
            self._find_feet()
        w.allocate(probes=len(lengths) * len(measures), extremes=3 * len(lengths) * len(measures))
        rows, samples = [np.zeros(0, np.int64)], 0
        for number, probe in enumerate(w.probes):
            copy, measure = number // len(measures), measures[number % len(measures)]
            first, last = measure.window(copies.state.scene.rate, lengths[copy])
            probe.kind, probe.first_frame, probe.last_frame = _KINDS[measure.measure], first, last
            rows.append(self._rows(copy, measure))
            if measure.axis:
                probe.axis = AXES.index(measure.axis)
                probe.kind = m.ORIGIN if measure.body and len(rows[-1]) == 1 else m.CENTRE
            probe.first_sample = samples if measure.summary[0] == "p" else -1
            samples += last - max(first, 1) + 1 if measure.summary[0] == "p" else 0
        w.probes["lowest_energy"], w.probed = inf, np.concatenate(rows)
        runs(w.probes, "row", [len(own) for own in rows[1:]])
        w.allocate(samples=samples)
        self._kinds = sum(1 << kind for kind in set(w.probes["kind"].tolist()))

    def _find_feet(self) -> None:
        w = self._copies.state.arrays
        for character in self._copies.state.packed.characters.values():
            bodies = figure_of(character.template, character.rig).bodies
            w.gauges["is_foot"][character.bodies] = bodies["foot"] > 0
            turn = tuple(bodies["to_attitude"][character.template.root].tolist())
            w.character_gauges[character.number].up = g.rotate(turn, g.Z)

    def _rows(self, copy: int, measure: Measure) -> Array:
        packed, of_joints = self._copies.state.packed, _KINDS[measure.measure] < m.DEPTH
        own, parts = subjects_of(measure, self._copies.scenes[copy])
        if _KINDS[measure.measure] >= m.HELP_FORCE:
            return np.array([packed.characters[prefixed(copy, name)].number for name in parts], np.int64)
        rows = [(self._joint_rows if of_joints else packed.body_rows)[prefixed(copy, name)] for name in own]
        for name, part in parts.items():
            character = packed.characters[prefixed(copy, name)]
            run, index = (
                (character.joints, character.template.joint_index)
                if of_joints
                else (character.bodies, character.template.index)
            )
            rows += range(run.start, run.stop) if part is None else [run.start + index[part]]
        if measure.measure == "tracking_error":  # a slot with no drive counts only if none has one
            rows = np.compress(packed.arrays.joint_settings["drive_stiffness"][rows] > 0, rows).tolist() or rows
        return np.array(rows, np.int64)

    def measure(self) -> None:
        state = self._copies.state
        gauges = state.arrays.character_gauges
        gauges["has_stepped"] = gauges["has_fallen"] = 0
        for event in self._copies.events:
            if event["type"] == "break":
                state.arrays.broken_at[self._joint_rows[event["joint"]]] = state.frame
            elif event["type"] in _COUNTED:
                gauges[_COUNTED[event["type"]]][state.packed.characters[event["character"]].number] = 1
        if self._kinds:
            runner(measure_frame)(state.arrays, state.frame, self._kinds)

    def readings(self, copy: int) -> tuple[Reading, ...]:
        return tuple(self._reading(*entry) for entry in enumerate(self._measures, copy * len(self._measures)))

    def _reading(self, number: int, measure: Measure) -> Reading:
        w, statistic = self._copies.state.arrays, measure.summary
        kind, _, _, _, first, last, first_sample, _, total, *_ = w.probes[number].item()
        count = last - max(first, 1) + 1
        if first_sample >= 0:  # the nearest rank, so that it is a value which some frame had
            samples = w.samples[first_sample : first_sample + count]
            rank = max(ceil(round(float(statistic[1:]) * count / 100, 9)), 1)
            sample = samples[np.argsort(samples["value"], kind="stable")[rank - 1]]
        else:
            sample = w.extremes[3 * number + {"min": m.LOWEST, "final": m.LATEST}.get(statistic, m.HIGHEST)]
        value, frame, row = sample.item()
        if kind == m.SETTLING:
            value = inf if frame == last else max(frame - first, 0) / self._copies.state.scene.rate
        names = self._joint_names if kind < m.DEPTH else self._copies.state.packed.body_names
        names = self._characters if kind >= m.HELP_FORCE else names
        where = unprefixed(names[row]) if frame and row >= 0 else None
        return Reading(total / count if statistic == "mean" else value, frame or None, where)


def _run(copies: MultiWorld, measures: Sequence[Measure], lengths: Sequence[int]) -> list[Outcome]:
    probes, outcomes = _Probes(copies, measures, lengths), {}
    endings: dict[int, list[int]] = {}
    for copy, length in enumerate(lengths):
        endings.setdefault(length, []).append(copy)
    while True:
        probes.measure()
        if ended := [copy for copy in endings.get(copies.state.frame, ()) if copies.is_running[copy]]:
            for copy in ended:
                digest = digest_of(copies.state.arrays.bodies[copies.body_rows[copy]])
                outcomes[copy] = Outcome(probes.readings(copy), None, digest)
            copies.freeze(ended)
        if not copies.is_running.any():
            return [outcomes.get(copy) or _failure(copies.errors[copy], measures) for copy in range(len(lengths))]
        copies.step()


def misfits(scene: Scene, measures: Sequence[Measure], frames: int) -> Iterator[Fault]:
    """Yield why a run of a scene cannot be measured so. Each path begins with the measure's index."""
    for index, measure in enumerate(measures):
        try:
            measure.window(scene.rate, frames)
            own, parts = subjects_of(measure, scene)
            if measure.axis and not own:
                rigs = [(scene.characters[name].rig.bodies, part) for name, part in parts.items()]
                covered = [body for held, part in rigs for body in ([held[part]] if part else held.values())]
                if not (measure.body and len(covered) == 1) and all(body.motion != "dynamic" for body in covered):
                    raise ValidationFailure("covers no dynamic body, so there is no centre of mass. Name one `body`.")
        except ValidationFailure as failure:
            yield from failure.under(index)


def _misfit(scene: Scene, measures: Sequence[Measure], frames: int) -> str | None:
    for (index, *path), message, _ in misfits(scene, measures, frames):
        return str(Problem(message, dotted((measures[int(index)].label, *path))))
    return None


def _build_error(scene: Scene) -> str | None:
    try:
        Simulation(scene, 1)
    except RigsimError as error:
        return str(error)
    return None


def _groups(scenes: Sequence[Scene], numbers: Sequence[int]) -> Iterator[list[int]]:
    groups: dict[Hashable, list[int]] = {}
    for number, key in zip(numbers, shared_settings(scenes[number] for number in numbers), strict=True):
        groups.setdefault(key, []).append(number)
    for group in groups.values():
        yield from (group[first : first + _MOST_COPIES] for first in range(0, len(group), _MOST_COPIES))


def measure_scenes(
    scenes: Sequence[Scene], measures: Sequence[Measure], frames: int | None = None, threads: int = 1
) -> list[Outcome]:
    """Run each scene for `frames`, or else for its own, in as few worlds as their settings allow.

    A scene's outcome is the same to the bit whatever runs beside it. One that fails has an `error`, and raises nothing.
    """
    lengths = [scene.frames if frames is None else frames for scene in scenes]
    errors = [_misfit(scene, measures, length) for scene, length in zip(scenes, lengths, strict=True)]
    outcomes: dict[int, Outcome] = {}
    waiting = list(_groups(scenes, [number for number, error in enumerate(errors) if error is None]))
    while waiting:
        group = waiting.pop()
        try:
            copies = MultiWorld([scenes[number] for number in group], threads)
        except RigsimError as error:
            for number in group:
                errors[number] = _build_error(scenes[number])
            if len(sound := [number for number in group if errors[number] is None]) == len(group):
                outcomes |= dict.fromkeys(group, _failure(str(error), measures))
            elif sound:
                waiting.append(sound)
        else:
            outcomes |= zip(group, _run(copies, measures, [lengths[number] for number in group]), strict=True)
    return [outcomes.get(number) or _failure(error or "", measures) for number, error in enumerate(errors)]
