"""Where clips pass a rig's limits, and the overrides that would admit them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from rigsim.authoring.checks.finding import Report
from rigsim.authoring.slot_listing import one_line
from rigsim.errors import UsageError
from rigsim.exchange.motion.limits_fit import SLACK, Course, admitting, angles_of, courses, too_fast
from rigsim.maths.arrays import Array
from rigsim.maths.tuples import DEGREE
from rigsim.model import Angular, Clip, Joint, Rig, load_clip, load_rig
from rigsim.model.files import kind_of

_RUNS_SHOWN = 6
_WORDING = {
    "swing": "passes its swing limit by up to {:.1f}deg",
    "hinge": "leaves its hinge by up to {:.1f}deg",
    "twist": "passes its twist limit by up to {:.1f}deg",
    "swing_speed": "passes its swing speed limit by up to {:.3g} rad/s",
    "twist_speed": "passes its twist speed limit by up to {:.3g} rad/s",
}


@dataclass(frozen=True)
class Breach:
    """One limit of one slot in one clip. A frame is one of the clip's keys, with the time until the next."""

    clip: str
    slot: int
    joint: str
    limit: str
    amount: float
    unit: str
    worst_frame: int
    worst_time: float
    frames: list[tuple[int, int]]
    """The first and last of each run."""

    def __str__(self) -> str:
        runs = [str(first) if first == last else f"{first}-{last}" for first, last in self.frames[:_RUNS_SHOWN]]
        more = f" and {len(self.frames) - _RUNS_SHOWN} more runs" if len(self.frames) > _RUNS_SHOWN else ""
        return (
            f"{self.clip}: slot {self.slot}, {self.joint}, {_WORDING[self.limit].format(self.amount)} "
            f"(frame {self.worst_frame}, {self.worst_time:.2f} s), in frames {', '.join(runs)}{more}."
        )


def _runs(frames: Array) -> list[tuple[int, int]]:
    return [(int(run[0]), int(run[-1])) for run in np.split(frames, np.flatnonzero(np.diff(frames) > 1) + 1)]


def _breaches(clip: str, name: str, joint: Joint, course: Course) -> Iterator[Breach]:
    angular = joint.angular
    found = [(kind, over > SLACK, over / DEGREE, "deg") for kind, over in angles_of(angular, course).excesses.items()]
    for kind, speeds in course.speeds().items():
        over = speeds - getattr(angular, f"{kind}_speed_limit")
        found.append((f"{kind}_speed", too_fast(angular, kind, speeds), over, "rad/s"))
    for kind, outside, over, unit in found:
        if outside.any():
            worst = int(over.argmax())
            when = int(course.keys[worst]), float(course.times[worst])
            frames = _runs(np.unique(course.keys[outside]))
            yield Breach(clip, joint.slot or 0, name, kind, float(over[worst]), unit, *when, frames)


class ClipReport:
    """Some clips, by name, against a rig's limits in `normal` mode. It prints after the rig's own findings."""

    @classmethod
    def of_files(cls, rigs: Sequence[str], clips: Sequence[str], findings: Report) -> ClipReport:
        if len(rigs) != 1 or kind_of(rigs[0]) != "rig":
            raise UsageError("--clip holds a clip against one rig. Write: rigsim check RIG --clip FILE")
        rig = load_rig(rigs[0])
        return cls(rig, {name: load_clip(name, rig) for name in clips}, findings)

    def __init__(self, rig: Rig, clips: Mapping[str, Clip], findings: Report) -> None:
        self._findings = findings
        self.names, every = list(clips), {title: courses(rig, clip) for title, clip in clips.items()}
        self.breaches = [
            breach
            for title, found in every.items()
            for name, course in found.items()
            for breach in _breaches(title, name, rig.joints[name], course)
        ]
        self._blocks: dict[str, Angular] = {}
        for name in sorted({breach.joint for breach in self.breaches}, key=list(rig.joints).index):
            self._blocks[name] = admitting(
                rig.joints[name].angular, [own[name] for own in every.values() if name in own]
            )

    @property
    def overrides(self) -> dict[str, Any]:
        blocks = self._blocks.items()
        return {name: {"angular_source": "authored", "angular": block.to_document()} for name, block in blocks}

    def to_document(self) -> dict[str, Any]:
        own = {"clips": self.names, "breaches": list(map(asdict, self.breaches)), "overrides": self.overrides}
        return self._findings.to_document() | own

    def __str__(self) -> str:
        if not self.breaches:
            return f"{self._findings}\n{', '.join(self.names)}: within every limit."
        lines = [
            str(self._findings),
            *map(str, self.breaches),
            "# To admit the motion, give the character these:",
            "overrides:",
        ]
        return "\n".join(lines + [f"  {one_line(name)}: {one_line(keys)}" for name, keys in self.overrides.items()])
