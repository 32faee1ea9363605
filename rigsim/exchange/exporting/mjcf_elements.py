"""The XML of an MJCF file."""

from collections.abc import Iterable
from typing import Any
from xml.etree.ElementTree import Element, SubElement

from rigsim.maths import tuples as g
from rigsim.maths.pose import Pose

FIRM = (0.005, 1)
"""The `solref` of limits, contacts and equalities. With MuJoCo's own, they would give far more than rigsim's."""


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    numbers = value if isinstance(value, Iterable) else [value]
    return " ".join(f"{round(number, 13) + 0.0:.12g}" for number in numbers)


def add(parent: Element, tag: str, **attributes: object) -> Element:
    return SubElement(parent, tag, {key: _text(value) for key, value in attributes.items() if value is not None})


def placed(pose: Pose) -> dict[str, Any]:
    x, y, z, w = pose.rotation
    return {"pos": pose.position, "quat": None if g.norm((x, y, z)) < 1e-12 else (w, x, y, z)}
