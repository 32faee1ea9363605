import copy
from pathlib import Path

import pytest
import yaml

import rigsim
from rigsim.model import files

DUMPER = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
HUMANOID = yaml.safe_load(files.bundled("rig")["humanoid"].read_text(encoding="utf-8"))


def put(document, path, value):
    """Set a key, or with None remove it."""
    *way, last = [int(part) if part.isdigit() else part for part in path.split(".")] if isinstance(path, str) else path
    for step, following in zip(way, [*way, last][1:], strict=True):
        empty = [] if isinstance(following, int) else {}
        document = document[step] if isinstance(document, list) else document.setdefault(step, empty)
    if value is None:
        del document[last]
    elif isinstance(document, list):
        document[last : last + 1] = [value]
    else:
        document[last] = copy.deepcopy(value)


class Draft:
    """A document that is written to a file each time that it is checked."""

    def __init__(self, path: Path, document, edits):
        self.path, self.document = path, copy.deepcopy(document)
        for key, value in edits.items():
            put(self.document, key, value)

    def check(self):
        self.path.write_text(yaml.dump(self.document, Dumper=DUMPER, sort_keys=False), encoding="utf-8")
        return rigsim.check(self.path)

    def finds(self, code, key, amount):
        """Assert that only this is wrong, that the line is the key's, and that the suggestions mend the file."""
        findings = self.check()
        first = findings[0]
        assert {finding.code for finding in findings} == {code}, findings
        assert (first.key, first.file) == (key, str(self.path))
        assert first.amount == pytest.approx(amount, rel=0.01)
        word = self.path.read_text(encoding="utf-8").splitlines()[first.line - 1][first.column - 1 :].partition(":")[0]
        assert word in key or key.endswith("]")
        for finding in findings:
            put(self.document, finding.suggested_key, finding.suggested_value)
        assert self.check() == []
        return findings


@pytest.fixture
def draft(tmp_path):
    return lambda document, edits={}, name="draft.yaml": Draft(tmp_path / name, document, edits)


@pytest.fixture
def humanoid():
    return copy.deepcopy(HUMANOID)


@pytest.fixture
def both_sides():
    """The humanoid with its right side and its local frames written out."""
    return rigsim.load_rig("humanoid").to_document()
