"""Readers for single values, as files spell them and as Python passes them.

A file's scalars arrive as text, and the key decides what they mean. That is why a body may be called `no` or `045`.
"""

import math
import numbers
import re
from collections.abc import Sequence

import numpy as np

from rigsim.documents import bounds
from rigsim.documents.context import current
from rigsim.documents.faults import ValidationFailure, shown, suggestion
from rigsim.maths.tuples import DEGREE

_DECIMAL = r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?"
_NUMBER = re.compile(_DECIMAL)
_OTHER_BASE = re.compile(r"0x[0-9a-f]{1,16}|0o[0-7]{1,22}")
_WITH_UNIT = re.compile(rf"({_DECIMAL})\s*([a-z°º].*)")
_ANGLE_UNITS = dict.fromkeys(("deg", "degree", "degrees", "°", "º"), DEGREE) | dict.fromkeys(
    ("rad", "radian", "radians"), 1.0
)
_SPEED_UNITS = {f"{unit}/s": factor for unit, factor in _ANGLE_UNITS.items()}
_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def _tidy(text: str) -> str:
    return text.strip().lower().replace("−", "-").replace("–", "-")


def _parse(text: str) -> float:
    tidy = _tidy(text)
    if _NUMBER.fullmatch(tidy):
        return float(tidy)
    if _OTHER_BASE.fullmatch(tidy):
        return float(int(tidy, 0))
    if tidy.lstrip("+-.") in ("nan", "inf", "infinity"):
        raise ValidationFailure(f"{shown(text)} is not a finite number. Write an ordinary number.")
    fix = "Write one such as 2, 0.5 or 1e-3."
    if re.fullmatch(r"[-+]?[0-9]+,[0-9]+.*", tidy):
        fix = "Use a point for decimals, and no thousands separator."
    elif _WITH_UNIT.fullmatch(tidy):
        fix = "Write it in SI units (m, kg, s), with no unit after it."
    raise ValidationFailure(f"{shown(text)} is not a number. {fix}")


def number(value: object, low: float = -math.inf, high: float = math.inf) -> float:
    """Read a finite number between two inclusive bounds."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, str):
        result = _parse(value)
    elif isinstance(value, float | int | numbers.Real) and not isinstance(value, bool):
        try:
            result = float(value)
        except OverflowError:
            result = math.inf
    else:
        raise ValidationFailure(f"{shown(value)} is not a number. Write one such as 2, 0.5 or 1e-3.")
    if not math.isfinite(result):
        raise ValidationFailure(f"{shown(value)} is not a finite number. Write an ordinary number.")
    if not low <= result <= high:
        raise ValidationFailure(f"{shown(value)} is out of range. Write a number from {low:g} to {high:g}.")
    return result + 0.0  # Turns −0 into 0, so that equal definitions have equal bits.


def whole(value: object, low: int, high: int) -> int:
    result = number(value, low, high)
    if not result.is_integer():
        raise ValidationFailure(
            f"{shown(value)} is not a whole number. Write {math.floor(result)} or {math.ceil(result)}."
        )
    return int(result)


def _converted(value: object, units: dict[str, float], fix: str) -> float | None:
    """Return a value that carries a unit in SI units, or None if it carries none."""
    if not isinstance(value, str) or _NUMBER.fullmatch(_tidy(value)):
        return None
    match = _WITH_UNIT.fullmatch(_tidy(value))
    if match is None or match[2] not in units:
        raise ValidationFailure(f"{shown(value)} {fix}")
    return number(match[1]) * units[match[2]] + 0.0


def angle(value: object, low: float = -bounds.ANGLE, high: float = bounds.ANGLE) -> float:
    """Read an angle as radians. Only Python may leave the unit out."""
    result = _converted(value, _ANGLE_UNITS, "is not an angle. Write one such as 30deg or 0.5rad.")
    if result is None:
        result = number(value)
        if result != 0 and (isinstance(value, str) or current().is_document):
            raise ValidationFailure(f"{shown(value)} has no unit. Write {shown(value)}deg or {shown(value)}rad.")
    if not low - 1e-5 <= result <= high + 1e-5:  # The slack admits π rounded up, as float32 has it.
        hint = "" if isinstance(value, str) else " Python takes radians."
        raise ValidationFailure(
            f"{shown(value)} is out of range. Write an angle from {low / DEGREE:g}deg to {high / DEGREE:g}deg.{hint}"
        )
    return result


def spell_angle(radians: float) -> str:
    """Spell an angle so that it reads back with the same bits: in degrees where that is exact."""
    degrees = round(radians / DEGREE, 6)
    return f"{repr(degrees).removesuffix('.0')}deg" if degrees * DEGREE == radians else f"{radians!r}rad"


def angular_speed(value: object, low: float, high: float) -> float:
    """Read an angular speed as rad/s, which a bare number already is."""
    result = _converted(value, _SPEED_UNITS, "is not an angular speed. Write a number in rad/s, or such as 90deg/s.")
    return number(value if result is None else result, low, high)


def flag(value: object) -> bool:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, str) and _tidy(value) in _FLAGS:
        return _FLAGS[_tidy(value)]
    raise ValidationFailure(f"{shown(value)} is neither true nor false. Write one of the two.")


def choice(value: object, options: Sequence[str], numbered: bool = False) -> str:
    """Read one of `options` in any case, or with `numbered` its index."""
    if type(value) is str and value in options:
        return value
    text = re.sub(r"(?<=[a-z])[- ]", "_", _tidy(shown(value)))
    for index, option in enumerate(options):
        if text in (option, option.replace("_", "")) or (numbered and text in (f"{index}", f"{index}.0")):
            return option
    raise ValidationFailure(f"{shown(value)} is not allowed here. {suggestion(value, options)}")


def name(value: object) -> str:
    if not isinstance(value, str | int | np.integer) or isinstance(value, bool):
        raise ValidationFailure(f"{shown(value)} is not a name. Write text, in quotes if need be.")
    text = str(value) if isinstance(value, str) else shown(value)
    if not 0 < len(text) <= bounds.NAME_LENGTH or not text.isprintable() or text != text.strip():
        raise ValidationFailure(
            f"{shown(repr(text))} is not a usable name. "
            f"Use 1 to {bounds.NAME_LENGTH} printable characters, with no space at either end."
        )
    return text
