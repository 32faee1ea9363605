"""Compiling an MJCF file with MuJoCo, and reading plain values from the result."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from rigsim import extras
from rigsim.documents import bounds
from rigsim.errors import DefinitionError, Problem
from rigsim.maths import tuples as g
from rigsim.maths.tuples import Quaternion, Vector
from rigsim.model.joints.references import WORLD

FREE, BALL, SLIDE, HINGE = range(4)
PARALLEL = 0.98
"""The cosine beyond which two axes count as one."""
_LINE = re.compile(r",? ?\bline(?: number=| )(\d+)", re.IGNORECASE)
_SYNTAX = re.compile(r"Error=XML_(?:ERROR_)?(\w+)(?:.*name=(\S+))?")
_NAMES_SHOWN = 6


def vector(values: Iterable[float]) -> Vector:
    """Round to a nanometre, which keeps a rig readable."""
    x, y, z = (round(float(value), 9) + 0.0 for value in values)
    return x, y, z


def quaternion(values: Iterable[float]) -> Quaternion:
    """Reorder MuJoCo's w, x, y, z."""
    w, x, y, z = (round(float(value), 9) + 0.0 for value in values)
    return g.normalize((x, y, z, w))


def figures(value: float) -> float:
    return float(f"{value:.9g}")


def label(model: Any, kind: str, index: int) -> str:
    """Return what to call a body, joint, geom or actuator in the report."""
    return str(getattr(model, kind)(index).name or f"{kind} {index}")


def unused_name(wanted: str, taken: Iterable[str]) -> str:
    """Return a name that a rig allows, and that nothing else has."""
    used = {*taken, WORLD}
    stem = "".join(c if c.isprintable() else "_" for c in wanted.strip())[: bounds.NAME_LENGTH - 8] or "part"
    stem = f"_{stem}" if stem.isdigit() else stem
    return next(name for n in range(1, len(used) + 2) if (name := stem if n == 1 else f"{stem}_{n}") not in used)


class Notes:
    """What was approximated or dropped: each remark once, with the names that it is about."""

    def __init__(self) -> None:
        self._about: dict[str, dict[str, None]] = {}

    def add(self, remark: str, *names: str) -> None:
        self._about.setdefault(remark, {}).update(dict.fromkeys(names))

    def remarks(self) -> dict[str, tuple[str, ...]]:
        return {remark: tuple(names) for remark, names in self._about.items()}

    def lines(self) -> list[str]:
        return [remark_line(remark, names) for remark, names in self.remarks().items()]


def remark_line(remark: str, names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
    return f"{remark}: {', '.join(names[:_NAMES_SHOWN])}{more}." if names else f"{remark}."


def _problem(path: Path, complaint: str) -> Problem:
    line = _LINE.search(complaint)
    if syntax := _SYNTAX.search(complaint):
        near = f" at <{syntax[2]}>" if syntax[2] else ""
        message = f"not valid XML: {syntax[1].lower().replace('_', ' ')}{near}. Check that the file is whole."
    else:
        parts = _LINE.sub("", re.sub(r"^(XML Error|Error|ParseXML): ", "", complaint)).strip().splitlines()
        message = f"MuJoCo cannot compile this: {'; '.join(part.strip() for part in parts if part.strip())}."
    return Problem(message, file=str(path), line=max(int(line[1]), 1) if line else None)


def compile_model(path: Path, notes: Notes) -> tuple[Any, Any]:
    """Return MuJoCo's model, and its data in the rest pose."""
    extras.require("mjcf", "Reading MJCF")
    import mujoco

    if not path.is_file():
        raise DefinitionError([Problem("this is not a file." if path.exists() else "no such file.", file=str(path))])
    usual = mujoco.get_mju_user_warning()
    mujoco.set_mju_user_warning(lambda text: notes.add(f"MuJoCo warns: {text.rstrip('.')}"))  # or it writes a log file
    try:
        model = mujoco.MjModel.from_xml_path(str(path))
        data = mujoco.MjData(model)
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
    except (ValueError, mujoco.FatalError) as error:
        raise DefinitionError([_problem(path, str(error))]) from None
    finally:
        mujoco.set_mju_user_warning(usual)
    return model, data
