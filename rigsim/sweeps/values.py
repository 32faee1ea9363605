"""The values that one path takes: a list, a range or a distribution.

Ranges are exact fractions rounded once. Random numbers are hashes, shaped in decimal arithmetic, so they are the
same with any NumPy or libm, and a row's do not depend on any other row.
"""

from __future__ import annotations

import hashlib
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from decimal import Context, Decimal, localcontext
from fractions import Fraction
from itertools import count, islice, pairwise
from typing import Any

import numpy as np

from rigsim.documents import parser, scalars
from rigsim.documents.faults import ValidationFailure, shown, suggestion
from rigsim.documents.table_references import referenced, summarised
from rigsim.errors import DefinitionError, UsageError
from rigsim.model import Model

MOST_ROWS = 1_000_000
_QUANTITY = re.compile(r"\s*([-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?)\s*((?:deg|°|rad)(?:/s)?)?\s*", re.I)
_RANGE = re.compile(r"\s*[-−+.0-9][^,]*?(:|\.\.).*", re.S)
_CALL = re.compile(r"\s*([\w-]+)\s*\((.*)\)\s*", re.S)
_RUN_TOGETHER = re.compile(rf"{_QUANTITY.pattern}[\s;:]{_QUANTITY.pattern}(?:[\s;:].*)?", re.I | re.S)
_SPLIT_NUMBER = re.compile(r"[-+]?(?:0|[1-9][0-9]*),0[0-9][0-9.]*")
_DISTRIBUTIONS = {"uniform": "LOW, HIGH", "loguniform": "LOW, HIGH", "normal": "MEAN, DEVIATION"}
_BITS = 53
_ARITHMETIC = Context(prec=25, rounding="ROUND_HALF_EVEN", Emin=-9999, Emax=9999, traps=[])


def quantity(value: object) -> tuple[float, str] | None:
    """Return a value's number and unit, if it is a finite number with or without one."""
    match = _QUANTITY.fullmatch(str(value).replace("−", "-")) if isinstance(value, str | int | float) else None
    if match is None or not math.isfinite(float(match[1])):
        return None
    return float(match[1]) + 0.0, (match[2] or "").lower().replace("°", "deg")


def _shared_unit(quantities: Iterable[tuple[float, str]]) -> str | None:
    units = {unit for number, unit in quantities if unit or number}  # 0 goes with any unit.
    return None if len(units) > 1 else next(iter(units), "")


def _spell_number(number: float, unit: str = "") -> str:
    return repr(number).removesuffix(".0") + unit


def spell(value: Any) -> str:
    """Return a value as one line of YAML. A rig or a clip goes by its file, or else by a hash."""
    if isinstance(value, Model):
        if not hasattr(value, "source"):
            return spell(summarised(value.to_document()))
        return value.source.file if value.source else f"{type(value).__name__.lower()} {fingerprint(value)}"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {spell(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(spell, value)) + "]"
    if value is None or isinstance(value, bool):
        return json.dumps(value)
    return str(value) if str(value).isprintable() else repr(str(value))


def fingerprint(data: object) -> str:
    """Return a short hash of plain data and definitions."""
    text = json.dumps(data, default=lambda model: referenced(model.to_document(), {}))
    return hashlib.blake2b(text.encode(), digest_size=6).hexdigest()


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if value is not None and not isinstance(value, str | int | float | Model):
        raise ValidationFailure(f"a {type(value).__name__} is not a value that a scene can hold.")
    return value


def read_list(text: str) -> list[Any]:
    """Read values with commas between them, each as a file would spell it."""
    try:
        data, _, problems = parser.parse(f"[{text}\n]".encode(errors="backslashreplace"), "")
    except DefinitionError as error:
        data, problems = None, list(error.problems)
    if problems or not isinstance(data, list):
        raise ValidationFailure(
            f"{shown(text)} cannot be read. Put commas between values, close each bracket, and put a space after "
            "a colon, as in 1,2 or [0,0,1],[0,0,2] or {stiffness: 5}."
        )
    return data


def _list(text: str) -> list[Any]:
    """Read a list, unless its commas seem to be meant as parts of numbers or of a distribution."""
    values = read_list(text)
    pieces = [value if isinstance(value, str) else "" for value in values]
    for first, second in pairwise(pieces):
        if _SPLIT_NUMBER.fullmatch(pair := f"{first},{second}") and pair in text:
            raise ValidationFailure(
                f"{pair} would be two values. Write a number with no comma in it, as in 1000 or 0.05."
            )
    for piece in pieces:
        if _RUN_TOGETHER.fullmatch(piece):
            raise ValidationFailure(
                f"{shown(piece)} is not one value. Put commas between values, and points in decimals."
            )
        if piece.count("(") != piece.count(")"):
            raise ValidationFailure(
                f"{shown(text)} cannot be read. Write a list as 1,2 and a distribution as uniform(1,2)."
            )
    return values


def _ends(texts: list[str]) -> tuple[float, float, str]:
    found = [quantity(text) for text in texts]
    first, second = found
    if first is None or second is None:
        raise ValidationFailure(f"{shown(texts[found.index(None)])} is not a number. Write one such as 0.5 or 30deg.")
    if (unit := _shared_unit([first, second])) is None:
        raise ValidationFailure(f"{texts[0].strip()} and {texts[1].strip()} need the same unit.")
    return first[0], second[0], unit


def _range(text: str) -> list[str]:
    if len(parts := text.split(":")) != 3:
        raise ValidationFailure(f"{shown(text)} is not a range. Write FIRST:LAST:COUNT, such as 0:1:5.")
    first, last, unit = _ends(parts[:2])
    try:
        steps = scalars.whole(parts[2], 2, MOST_ROWS) - 1
    except ValidationFailure:
        raise ValidationFailure(
            f"a range ends with how many values it has, from 2 to {MOST_ROWS:,}, as in 0:1:5."
        ) from None
    start, span = Fraction(repr(first)), Fraction(repr(last)) - Fraction(repr(first))
    return [_spell_number(float(start + span * step / steps), unit) for step in range(steps + 1)]


def _words(key: str) -> Iterator[int]:
    for number in count():
        digest = hashlib.blake2b(f"{key} {number}".encode(), digest_size=8).digest()
        yield int.from_bytes(digest, "big") >> (64 - _BITS)


def _shaped(name: str, first: Decimal, second: Decimal, words: Iterator[int]) -> Decimal:
    shares = (Decimal(word) / (1 << _BITS) for word in words)
    if name == "uniform":
        return first + (second - first) * next(shares)
    if name == "loguniform":
        return first * ((second / first).ln() * next(shares)).exp()
    while True:  # Marsaglia's polar method
        u, v = 2 * next(shares) - 1, 2 * next(shares) - 1
        if 0 < (square := u * u + v * v) < 1:
            return first + second * u * (-2 * square.ln() / square).sqrt()


@dataclass(frozen=True)
class Axis:
    """A path, with its list of values or its distribution."""

    path: str
    values: list[Any]
    distribution: tuple[str, float, float] | None = None
    unit: str | None = None
    """The unit of every value, empty for bare numbers; None unless they are all numbers in one unit."""
    is_whole: bool = False

    @property
    def column(self) -> str:
        return f"{self.path} ({self.unit})" if self.unit else self.path

    def draw(self, key: str) -> Any:
        """Return the random value that belongs to a key."""
        if self.distribution is None:
            return self.values[next(_words(key)) * len(self.values) >> _BITS]
        name, first, second = self.distribution
        with localcontext(_ARITHMETIC):
            number = float(_shaped(name, Decimal(repr(first)), Decimal(repr(second)), _words(key)))
        return _spell_number(number, self.unit or "")

    def cell(self, value: Any) -> float | str:
        found = None if self.unit is None else quantity(value)
        return spell(value) if found is None else int(found[0]) if self.is_whole else found[0]


def _distribution(path: str, name: str, arguments: list[str]) -> Axis:
    if name not in _DISTRIBUTIONS:
        raise ValidationFailure(f"{shown(name)} is not a distribution. {suggestion(name, _DISTRIBUTIONS)}")
    if len(arguments) != 2:
        raise ValidationFailure(f"{name} takes two numbers. Write {name}({_DISTRIBUTIONS[name]}).")
    first, second, unit = _ends(arguments)
    if name == "normal" and second < 0:
        raise ValidationFailure("a deviation cannot be negative.")
    if name != "normal" and first > second:
        raise ValidationFailure("the low end is above the high end. Swap them.")
    if name == "loguniform" and first <= 0:
        raise ValidationFailure("loguniform needs both ends above 0.")
    return Axis(path, [], (name, first, second), unit)


def read_axis(path: str, given: object) -> Axis:
    """Read text as `--set` spells it, or else any sequence of values, or one value."""
    try:
        if isinstance(given, str):
            if call := _CALL.fullmatch(given):
                return _distribution(path, call[1].lower(), call[2].split(","))
            is_range = _RANGE.fullmatch(given) and "/" not in given.replace("/s", "")  # ../hero.yaml is a file.
            values = _range(given) if is_range else _list(given)
        elif isinstance(given, Set):
            raise ValidationFailure("a set has no order. Give a list.")
        elif isinstance(given, Iterable) and not isinstance(given, Mapping | Model) and getattr(given, "ndim", True):
            values = [_plain(value) for value in islice(given, MOST_ROWS + 1)]
        else:
            values = [_plain(given)]
        if not values:
            raise ValidationFailure("has no values. Give some, such as 0.2,0.5 or 0:1:5.")
    except ValidationFailure as failure:
        raise UsageError(f"{path}: {failure.faults[0].message}") from None
    numbers = [found for value in values if (found := quantity(value))]
    unit = _shared_unit(numbers) if len(numbers) == len(values) else None
    return Axis(path, values, None, unit, all(number.is_integer() and abs(number) < 1e15 for number, _ in numbers))
