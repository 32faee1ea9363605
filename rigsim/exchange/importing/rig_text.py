"""A rig as short, commented YAML for a person to edit."""

import json
import os
import re
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from rigsim.maths import tuples as g
from rigsim.maths.pose import Pose
from rigsim.model import Joint, Rig

_WIDTH = 120
_AMOUNTS = ("mass", "density", "inertia", "stiffness", "damping", "max_torque", "friction", "radius", "size")
"""These keep four figures, however small. Most other numbers keep five decimals."""
_ANGLES = ("swing_limit", "twist_limit")
_ANGLE = re.compile(r"(.*)(deg|rad)")


def _name(text: str) -> str:
    is_plain = re.fullmatch(r"[A-Za-z_][\w./-]*", text, re.ASCII) and yaml.safe_load(text) == text
    return text if is_plain else json.dumps(text, ensure_ascii=False)


def _number(value: float, key: str) -> str:
    if key in _AMOUNTS or key == "scale":
        figures = 9 if key == "scale" else 6 if key in ("mass", "inertia") else 4
        return np.format_float_positional(value, figures, fractional=False, trim="-")
    decimals = 9 if key == "points" else 5  # With fewer, a hull's flat faces would break into triangles.
    return np.format_float_positional(round(value, decimals) + 0.0, trim="-")


def _flow(value: Any, key: str = "") -> str:
    """Return a value on one line. `key` is the key that it belongs to."""
    if isinstance(value, Mapping):
        inner = (f"{_name(k)}: {_flow(item, key if key in _ANGLES else k)}" for k, item in value.items())
        return "{" + ", ".join(inner) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(_flow(item, key) for item in value) + "]"
    if not isinstance(value, str):
        return str(value).lower() if isinstance(value, bool | int) else _number(value, key)
    if key in _ANGLES and (angle := _ANGLE.fullmatch(value)):
        return _number(round(float(angle[1]) / (g.DEGREE if angle[2] == "rad" else 1), 2), "") + "deg"
    return _name(value)


def _wrapped(items: Sequence[Any], key: str, indent: str) -> list[str]:
    """Return the inside of a list, with as many items on a line as fit."""
    text = ", ".join(_flow(item, key).replace(" ", "\0") for item in items)
    rows = textwrap.wrap(text, _WIDTH - len(indent), break_long_words=False, break_on_hyphens=False)
    return [indent + row.replace("\0", " ") for row in rows]


def _item(value: Any, indent: str) -> list[str]:
    """Return one item of a list. Only a hull takes several lines."""
    if not isinstance(value, Mapping) or "points" not in value:
        return [f"{indent}- {_flow(value)}"]
    others = _flow({key: item for key, item in value.items() if key != "points"}).removesuffix("}")
    return [f"{indent}- {others}, points: [", *_wrapped(value["points"], "points", indent + "  "), f"{indent}  ]}}"]


def _entry(key: str, value: Any, indent: str) -> list[str]:
    """Return one key on one line, or spread over several if it is too long."""
    line = f"{indent}{_name(key)}: {_flow(value, key)}"
    if len(line) > _WIDTH and key.endswith("angular"):
        rows = [f"{indent}{key}: {{"]
        for part in (f"{k}: {_flow(item, k)}, " for k, item in value.items()):
            rows += [f"{indent}  "] * (len(rows[-1] + part) > _WIDTH or part.startswith("twist:"))
            rows[-1] += part
        return [row.rstrip() for row in (*rows[:-1], rows[-1][:-2] + "}")]
    if len(line) > _WIDTH and isinstance(value, Mapping):
        return [f"{indent}{_name(key)}:", *(row for k, item in value.items() for row in _entry(k, item, indent + "  "))]
    if len(line) > _WIDTH and isinstance(value, list):
        return [f"{indent}{_name(key)}:", *(row for item in value for row in _item(item, indent + "  "))]
    return [line]


def _joint(rig: Rig, joint: Joint) -> dict[str, Any]:
    """Return a joint's keys, with anchors and frames in rig space where its two sides agree at rest."""
    keys = joint.to_document()
    a, b = (Pose(rig.bodies[name].position, rig.bodies[name].rotation) for name in (joint.body_a, joint.body_b))
    head = {"slot": keys.pop("slot"), "body_a": keys.pop("body_a"), "body_b": keys.pop("body_b")}
    anchor, frame = a.point_outward(joint.anchor_a), a.frame_outward(joint.rotation_a)
    if g.norm(g.sub(anchor, b.point_outward(joint.anchor_b))) < 1e-7:
        head["anchor"] = anchor
        keys = {key: value for key, value in keys.items() if key not in ("anchor_a", "anchor_b")}
    if g.norm(g.multiply(g.conjugate(frame), b.frame_outward(joint.rotation_b))[:3]) < 1e-7:
        head |= {"twist_axis": g.rotate(frame, g.X), "hinge_axis": g.rotate(frame, g.Y)}
        keys = {key: value for key, value in keys.items() if key not in ("rotation_a", "rotation_b")}
    return head | keys


def _comment(text: str) -> list[str]:
    printable = "".join(c if c.isprintable() else " " for c in text)
    return [f"# {line}".rstrip() for line in textwrap.wrap(printable, _WIDTH - 2, subsequent_indent="  ") or [""]]


def rig_text(rig: Rig, comments: Sequence[str], folder: Path = Path()) -> str:
    """Return the text of a rig file that will lie in `folder`. Each comment is a paragraph at the top."""
    document = rig.to_document()
    lines = [line for comment in comments for line in _comment(comment)]
    lines += [f"format: {rig.FORMAT}", "", "# Z is up. Lengths are in metres and masses in kilograms.", "bodies:"]
    for name, body in document["bodies"].items():
        lines += _entry(name, body, "  ")
    if rig.joints:
        lines += ["", "# body_a is the child and body_b the parent. anchor and the two axes are in rig space."]
        lines += ["joints:"]
    for name, joint in rig.joints.items():
        lines += _entry(name, _joint(rig, joint), "  ")
    if rig.no_collide:
        lines += ["", "no_collide: [", *_wrapped(rig.no_collide, "", "  "), "  ]"]
    if rig.poses:
        lines += ["", "poses:", *(row for name, pose in document["poses"].items() for row in _entry(name, pose, "  "))]
    if rig.skeleton is not None:
        try:
            file = Path(os.path.relpath(rig.skeleton.file, os.path.realpath(folder))).as_posix()
        except ValueError:  # It is on another drive.
            file = rig.skeleton.file
        lines += ["", "# The skeleton that this came from. Clips and `rigsim bake` use it to match bodies with bones."]
        lines += _entry("skeleton", document["skeleton"] | {"file": file}, "")
    return "\n".join(lines) + "\n"
