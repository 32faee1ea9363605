"""Trials as JUnit XML: a suite for each file, and a case for each expectation."""

from __future__ import annotations

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from rigsim.trials.report import TrialReport, describe
from rigsim.trials.results import TrialResult

JUNIT_MARK = b'<testsuites name="rigsim"'
_COUNTS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def _text(text: str) -> str:
    """A file's name may hold characters that XML cannot."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def _add_cases(suite: Element, file: str, trial: TrialResult) -> None:
    if not trial.scenes:
        SubElement(SubElement(suite, "testcase", classname=file, name=trial.name), "skipped", message=trial.note)
    for check in trial.checks:
        case = SubElement(suite, "testcase", classname=file, name=f"{trial.name}: {check.expectation.label}")
        if trial.errors:
            number, message = next(iter(trial.errors.items()))
            SubElement(case, "error", message=_text(f"variation {number}: {message}"))
        elif not check.passed:
            SubElement(case, "failure", message=describe(check)).text = "\n".join(map(_text, trial.recordings))
        SubElement(case, "system-out").text = describe(check)


def junit_xml(reports: Sequence[TrialReport]) -> bytes:
    root = Element("testsuites", name="rigsim")
    for report in reports:
        suite = SubElement(root, "testsuite", name=_text(report.name))
        for trial in report.trials:
            _add_cases(suite, _text(report.name), trial)
    for element in (root, *root):
        element.attrib |= {key: str(len(element.findall(f".//{tag}"))) for key, tag in _COUNTS.items()}
    indent(root)
    return bytes(tostring(root, "utf-8", xml_declaration=True)) + b"\n"
