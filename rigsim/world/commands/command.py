"""A command: a change to a running world as plain data, which is what makes any run replayable."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Command:
    """One change, applied at the top of a step. `values` is plain data that JSON can hold."""

    kind: str
    target: str
    values: Mapping[str, Any] = field(default_factory=dict)
    from_timeline: bool = False

    def to_document(self) -> dict[str, Any]:
        return dict(vars(self))

    @property
    def subject(self) -> tuple[str, str]:
        """What it is about: a joint of the scene, or an instance, which is a body or a whole character."""
        if self.kind.endswith("_joint"):
            return "joint", self.target
        return ("instance", self.target.partition(".")[0])
