"""One thing that looks wrong, and the report of many."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from rigsim.documents.faults import KeyPath, dotted
from rigsim.errors import DefinitionError, Problem

Severity = Literal["error", "warning"]

INVALID, UNUSED_PROFILE = "invalid", "unused-profile"
SEVERITIES: dict[str, Severity] = {
    INVALID: "error",
    "anchor-gap": "error",
    "impossible-inertia": "error",
    "outside-limit": "warning",
    "inside-ground": "warning",
    "overlap": "warning",
    "mass-ratio": "warning",
    "asymmetry": "warning",
    "wrong-bend": "warning",
    "hips-coincide": "warning",
    "zero-speed-limit": "warning",
    "twist-near-180": "warning",
    "weak-drive": "warning",
    "angle-unit": "warning",
    "centimetres": "warning",
    "on-its-side": "warning",
    "in-place": "warning",
    "unused-override": "warning",
    "unused-setting": "warning",
    UNUSED_PROFILE: "warning",
    "dropped-drive": "warning",
}
_BARE = re.compile(r"-?[\w.]+")


def _flow(value: Any) -> str:
    """Spell a value as YAML on one line."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if isinstance(value, str) and _BARE.fullmatch(value) and value.lower() != "null":
        return value
    return json.dumps(value, ensure_ascii=False)


@dataclass(frozen=True)
class Finding:
    """One thing that looks wrong. Lines and columns count from 1, and are None where there is no file."""

    code: str
    severity: Severity
    message: str
    key: str = ""
    file: str | None = None
    line: int | None = None
    column: int | None = None
    amount: float | None = None
    unit: str = ""
    suggested_key: KeyPath = ()
    """The keys that lead to where `suggested_value` goes. Empty if no one key mends it."""
    suggested_value: Any = field(default=None, hash=False)
    """In the spelling of files. With a key, None means to remove it; without one, this is a factor for every length."""

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part is not None)
        text = str(Problem(str(Problem(self.message, self.key)), f"{self.severity}[{self.code}]", place or None))
        if not self.suggested_key:
            return text
        if self.suggested_value is None:
            return f"{text}\n    remove {dotted(self.suggested_key)}"
        return f"{text}\n    try {dotted(self.suggested_key)}: {_flow(self.suggested_value)}"


def findings_of(error: DefinitionError) -> list[Finding]:
    """Return the reasons why a file does not load."""
    return [Finding(INVALID, "error", **asdict(problem)) for problem in error.problems]


@dataclass(frozen=True)
class Report:
    """The findings in some files."""

    files: Sequence[str]
    findings: Sequence[Finding]

    def count(self, severity: Severity) -> int:
        return sum(finding.severity == severity for finding in self.findings)

    def to_document(self) -> dict[str, Any]:
        counts = {"errors": self.count("error"), "warnings": self.count("warning")}
        return {"files": list(self.files), **counts, "findings": [asdict(finding) for finding in self.findings]}

    def __str__(self) -> str:
        counts = {"file": len(self.files), "error": self.count("error"), "warning": self.count("warning")}
        files, errors, warnings = (f"{number} {noun}{'s' * (number != 1)}" for noun, number in counts.items())
        verdict = f"{errors}, {warnings}" if self.findings else "nothing found"
        return "\n".join([*map(str, self.findings), f"{files} checked: {verdict}."])
