"""Tidying a file's text for the parser, and the parser's complaints into advice."""

import json
import re

import yaml

from rigsim.documents import bounds
from rigsim.errors import DefinitionError, Problem

TOO_DEEP = f"nested deeper than the limit of {bounds.NESTING}. Check the brackets."

_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]")
_SURROGATE_PAIR = re.compile(r"(?<!\\)\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}", re.IGNORECASE)


def tidied(text: str, file: str) -> str:
    """Return a file's text with LF line ends and ordinary spaces."""
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    if match := _CONTROL.search(text):
        line, column = text.count("\n", 0, match.start()) + 1, match.start() - text.rfind("\n", 0, match.start())
        message = f"the control character U+{ord(match[0]):04X} cannot be in YAML or JSON. Save plain text as UTF-8."
        raise DefinitionError([Problem(message, "", file, line, column)])
    if text.lstrip().startswith("{"):  # JSON allows two things that YAML parsers do not.
        text = _SURROGATE_PAIR.sub(lambda pair: json.loads(f'"{pair[0]}"'), text.replace("\t", " "))
    return re.sub(r"(?m)^[ \t]+(?=#|$)", lambda blank: " " * len(blank[0]), text) if "\t" in text else text


def quote_advice(key: str) -> str:
    return f'YAML takes a key that starts with * for an alias. For a wildcard, put it in quotes: "{key}".'


def syntax_problem(error: yaml.MarkedYAMLError, text: str, file: str) -> Problem:
    """Describe a syntax error, with its likely fix."""
    lines = text.split("\n")
    mark, opened = error.problem_mark, error.context_mark
    row, column = (min(mark.line, len(lines) - 1), mark.column) if mark else (0, 0)
    line, context = lines[row], error.context or ""
    indent = line[: len(line) - len(line.lstrip())]
    if "\t" in indent:
        return Problem("a tab is used to indent. Indent with spaces.", "", file, row + 1, indent.index("\t") + 1)
    if match := re.search(r"(?:^|[{,])\s*(\*[^\s:,{}]*):", line) if "alias" in context else None:
        return Problem(quote_advice(match[1]), "", file, row + 1, match.start(1) + 1)
    if "nesting depth" in (error.problem or ""):  # libyaml looks ahead, and may meet its own limit first.
        return Problem(TOO_DEEP, "", file, row + 1, column + 1)
    for number, stray in enumerate(lines[: row + 2], 1):
        if match := re.match(r"\s*(```|//|/\*)", stray):
            message = f"{match[1]} is not part of YAML or JSON. Remove the line, or start a comment with #."
            return Problem(message, "", file, number, match.start(1) + 1)
    for near in (opened.line if opened else row, row, row - 1):
        if 0 <= near < len(lines) and (match := re.match(r"\s*(?:- )?(\w+):(?=\S)", lines[near])):
            return Problem("no space follows the colon. Put one there.", match[1], file, near + 1, match.end())
    if "flow" in context and opened:
        fix = f"Check the commas, and that the bracket at line {opened.line + 1}, column {opened.column + 1} is closed."
    elif "quoted" in context and opened:
        fix = f"Close the quote that opens on line {opened.line + 1}, and write paths with forward slashes."
    elif "simple key" in context and opened:
        row, column, fix = opened.line, opened.column, "Write `key: value`."
    elif line[column : column + 1] == "\t":
        fix = "Replace the tab with a space."
    else:
        fix = "Check that this line is indented like its neighbours, and that each key ends in a colon and a space."
    return Problem(f"not valid YAML or JSON: {error.problem}. {fix}", "", file, row + 1, column + 1)
