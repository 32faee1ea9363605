"""A short account of a run: its speed, its worst joints, and when it came to rest."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from math import degrees
from time import perf_counter
from typing import Any

import numpy as np

from rigsim.replay.report import Peak, counted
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
    """Spent on stepping, and on recording if any; not on taking these measures."""
    joint_gap_mm: Peak | None = None
    limit_excess_deg: Peak | None = None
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
        start = perf_counter()
        world.step()
        self.seconds += perf_counter() - start
        self.frames += 1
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
        peaks = (("joint gap", self.joint_gap_mm, "mm"), ("limit excess", self.limit_excess_deg, "deg"))
        for label, peak, instance in peaks:
            if peak:
                worst = f"at most {peak.amount:,.2f} {instance} ({peak.name}, frame {peak.frame})"
                yield label, worst if peak.amount else "none"
        if self.rest_frame is not None:
            yield "at rest", f"from frame {self.rest_frame} ({self.rest_frame / self.rate:.2f} s)"
        elif self.frames:
            yield "at rest", "no: still moving at the end"
        yield from self.outputs.items()
