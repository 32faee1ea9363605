"""A short account of a run: its speed, its worst joints, and when it came to rest."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from math import degrees
from typing import Any

import numpy as np

from rigsim.kernels.jit.loader import running_time
from rigsim.replay.phrases import counted, some
from rigsim.replay.report import Peak
from rigsim.world import World, view_of


@dataclass
class Summary:
    """Filled in by `step`, a frame at a time."""

    rate: float
    frames: int = 0
    characters: int = 0
    bodies: int = 0
    joints: int = 0
    seconds: float = 0.0
    """Spent on stepping, and on recording if any; not on compiling, or on taking these measures."""
    joint_gap_mm: Peak | None = None
    limit_excess_deg: Peak | None = None
    mean_substeps: float = 0.0
    most_substeps: int = 0
    missed_frames: int = 0
    """How many ended with a joint outside the tolerance."""
    misses: dict[str, int] = field(default_factory=dict)
    """The first such frame of each joint."""
    interventions: dict[str, dict[str, int]] = field(default_factory=dict)
    """For each kind, in how many frames each character or body had it."""
    breaks: dict[str, list[int]] = field(default_factory=dict)
    falls: dict[str, list[int]] = field(default_factory=dict)
    stands: dict[str, list[int]] = field(default_factory=dict)
    """The frames in which each joint broke, and in which each character fell, and stood again."""
    rest_frame: int | None = None
    """The frame since which nothing has moved."""
    outputs: dict[str, str] = field(default_factory=dict)
    """The files written, by kind."""

    @classmethod
    def of(cls, world: World) -> Summary:
        state = view_of(world).state
        state.count_moving()
        return cls(world.scene.rate, 0, len(world.characters), len(world.bodies), len(state.arrays.joint_ends))

    def step(self, world: World) -> None:
        """Advance a world by one frame, and measure it."""
        start = running_time()
        world.step()
        self.seconds += running_time() - start
        self.frames += 1
        self._note_accuracy(world)
        self._note_events(world)
        state = view_of(world).state
        w = state.arrays
        if state.count_moving():
            self.rest_frame = None
        elif self.rest_frame is None:
            self.rest_frame = state.frame - 1
        if not (solved := w.joint_ends["kind"] >= 0).any():
            return
        reports = state.reports(slice(None))

        def worst(known: Peak | None, measure: str, scale: float) -> Peak:
            amounts = np.where(solved, reports[measure], -1)
            row = int(amounts.argmax())
            amount = scale * float(amounts[row])
            if known and amount <= known.amount:
                return known
            return Peak(amount, state.packed.joint_names[row], state.frame)

        self.joint_gap_mm = worst(self.joint_gap_mm, "gap", 1000)
        self.limit_excess_deg = worst(self.limit_excess_deg, "excess", degrees(1))

    def _note_events(self, world: World) -> None:
        told = {"break": self.breaks, "fall": self.falls, "stand": self.stands}
        for event in view_of(world).events:
            if event["type"] in told:
                told[event["type"]].setdefault(event.get("joint") or event["character"], []).append(world.frame)

    def _note_accuracy(self, world: World) -> None:
        substeps, misses = world.substeps, world.misses
        self.mean_substeps += (substeps - self.mean_substeps) / self.frames
        self.most_substeps, self.missed_frames = max(self.most_substeps, substeps), self.missed_frames + bool(misses)
        for miss in misses:
            self.misses.setdefault(miss.joint, world.frame)
        for name, kind in world.interventions:
            frames = self.interventions.setdefault(kind, {})
            frames[name] = frames.get(name, 0) + 1

    @property
    def frames_per_second(self) -> float | None:
        return self.frames / self.seconds if self.seconds else None

    def to_document(self) -> dict[str, Any]:
        document = asdict(self)
        del document["outputs"]
        return document | {"frames_per_second": self.frames_per_second} | self.outputs

    def __str__(self) -> str:
        contents = counted(self.characters, "character"), counted(self.bodies, "body", "bodies")
        heading = f"{counted(self.frames, 'frame')} ({self.frames / self.rate:.4g} s): {', '.join(contents)}"
        lines = (f"  {label:<14}{text}" for label, text in self._rows())
        return "\n".join([f"{heading}, {counted(self.joints, 'joint')}", *lines])

    def _rows(self) -> Iterator[tuple[str, str]]:
        if speed := self.frames_per_second:
            yield "speed", f"{speed:,.0f} frames a second, {speed / self.rate:,.1f} times real time"
        if self.most_substeps:
            yield "substeps", f"{self.mean_substeps:.3g} a frame on average, and at most {self.most_substeps}"
        peaks = (("joint gap", self.joint_gap_mm, "mm"), ("limit excess", self.limit_excess_deg, "deg"))
        for label, peak, unit in peaks:
            if peak:
                worst = f"at most {peak.amount:,.2f} {unit} ({peak.name}, frame {peak.frame})"
                yield label, worst if peak.amount else "none"
        if self.misses:
            joints = some([f"{joint} from frame {frame}" for joint, frame in self.misses.items()])
            yield "misses", f"outside the tolerance in {counted(self.missed_frames, 'frame')}: {joints}"
        for kind, frames in self.interventions.items():
            names = some([f"{name} in {counted(count, 'frame')}" for name, count in frames.items()])
            yield "intervened", f"{kind.replace('_', ' ')}: {names}"
        for label, told in (("broke", self.breaks), ("fell", self.falls), ("stood again", self.stands)):
            if times := sorted((frame, name) for name, frames in told.items() for frame in frames):
                yield label, some([f"{name} in frame {frame}" for frame, name in times])
        if self.rest_frame is not None:
            yield "at rest", f"from frame {self.rest_frame} ({self.rest_frame / self.rate:.2f} s)"
        elif self.frames:
            yield "at rest", "no: still moving at the end"
        yield from self.outputs.items()
