"""What a guest must print for a check to pass. An exit status alone is never enough: an emulator can lose it."""

import json
import re
from subprocess import CompletedProcess
from typing import Any, NamedTuple


class Verdict(NamedTuple):
    passed: bool
    text: str


def _document(done: CompletedProcess[str]) -> dict[str, Any]:
    try:
        found = json.loads(done.stdout)
    except ValueError:
        return {}
    return found if isinstance(found, dict) else {}


def _no_report(done: CompletedProcess[str]) -> Verdict:
    output = (done.stdout[-3000:] + done.stderr[-3000:]).strip() or "It printed nothing."
    return Verdict(False, f"exit status {done.returncode}\n{output}")


def of_identity(done: CompletedProcess[str], system: str, processor: str, site: str) -> Verdict:
    """The guest is the platform that it is meant to be, and imports the wheel and no other rigsim."""
    if done.returncode or not (found := _document(done)):
        return _no_report(done)
    if (found["system"], found["processor"], found["site"]) != (system, processor, site):
        return Verdict(False, f"expected {system} on {processor} with rigsim in {site}, but found {found}")
    return Verdict(True, f"{system} on {processor}, Python {found['python']}, Numba {found['numba']}")


def of_replay(done: CompletedProcess[str]) -> Verdict:
    """Every bit is the same. `close` is not enough, and a warning that names the recording means it is cut short."""
    if "verdict" not in (found := _document(done)):
        return _no_report(done)
    if found["verdict"] != "identical":
        details = [*found["notes"], *([f"The first difference: {found['first']}"] if found["first"] else [])]
        return Verdict(False, "\n".join([f"{found['verdict']}, not identical", *details]))
    if done.returncode or ".rigrec" in done.stderr:
        return _no_report(done)
    if not (found["frames"] and found["words"] + found["hashes"]):
        return Verdict(False, "nothing was compared")
    return Verdict(True, f"identical: {found['frames']} frames, {found['words']:,} words, {found['hashes']:,} hashes")


def of_threads(done: CompletedProcess[str]) -> Verdict:
    """A replay is identical, and its work was in fact shared."""
    if not (verdict := of_replay(done)).passed:
        return verdict
    if not (started := re.search(r"^threads: (\d+)", done.stderr, re.MULTILINE)) or int(started[1]) < 2:
        return Verdict(False, "only one thread ran")
    return Verdict(True, f"{verdict.text}, with {started[1]} threads alive")


def of_control(done: CompletedProcess[str]) -> Verdict:
    """A replay of a slightly changed scene is different, so this platform is able to fail."""
    if "verdict" not in (found := _document(done)):
        return _no_report(done)
    if (found["verdict"], done.returncode) == ("different", 1) and found["first"]:
        return Verdict(True, "a changed scene is found different, as it must be")
    return Verdict(False, f"a changed scene was found {found['verdict']}, with exit status {done.returncode}")


def of_tests(done: CompletedProcess[str]) -> Verdict:
    summary = done.stdout.strip().rpartition("\n")[2]
    return Verdict(True, summary) if done.returncode == 0 and re.match(r"\d+ passed", summary) else _no_report(done)
