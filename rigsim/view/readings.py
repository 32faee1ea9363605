"""A slot's measures, in the units that the page shows."""

from __future__ import annotations

import numpy as np

from rigsim.maths.arrays import Array
from rigsim.model import Angular, Cone
from rigsim.view.frame_history import Frame, FrameHistory

MEASURES = ("swing Y", "swing Z", "twist", "gap", "limits", "drive")
"""Three angles in degrees, a gap in mm, and two torques in N·m."""
CHANGING = ("State", "Angles", "Gap", "Torque")
"""The rows of `describe` that change as a run plays. If they came and went, all below them would jump."""
_PER_UNIT = np.array([np.degrees(1)] * 3 + [1000, 1, 1])


def measures(state: Frame, joint: str) -> Array:
    """Return them in the order of `MEASURES`. A joint that is not there reads zero."""
    if (row := state.contents.joint_rows.get(joint)) is None:
        return np.zeros(len(MEASURES))
    report, torques = state.reports[row], np.linalg.norm(state.torques[:, row], axis=1)
    values: Array = _PER_UNIT * [report["swing_y"], report["swing_z"], report["twist"], report["gap"], *torques]
    return values


def series(history: FrameHistory, joint: str, frames: range) -> dict[str, Array]:
    return dict(zip(MEASURES, np.transpose([measures(history.at(frame), joint) for frame in frames]), strict=True))


def _range(limit: float | tuple[float, float] | Cone) -> str:
    if isinstance(limit, Cone):
        return f"Y {_range(limit.y)}, Z {_range(limit.z)}"
    return " to ".join(f"{end:.6g}°" for end in np.degrees(np.atleast_1d(limit)))


def _spelled(angular: Angular, key: str) -> str:
    mode, limit = getattr(angular, key), getattr(angular, f"{key}_limit")
    return str(mode) if limit is None else f"{mode}, {_range(limit)}"


def describe(state: Frame, joint: str, is_tuned: bool = False) -> dict[str, str]:
    contents = state.contents
    if (row := contents.joint_rows.get(joint)) is None:
        return {"State": "not in the scene in this frame"}
    y, z, twist, gap, limits, drive = np.round(measures(state, joint), 1) + 0.0
    character, _, slot = joint.partition(".")
    angular = contents.characters[character].slot(slot).angular
    states = {
        "tuned": is_tuned,
        "overridden": contents.overridden[row],
        "disabled": contents.disabled[row],
        "broken": contents.broken[row],
        "at its limit": state.at_limit[row].any(),
    }
    return {
        "State": ", ".join(word for word, holds in states.items() if holds) or "native",
        "Joins": " to ".join(
            contents.body_names[contents.ends[end][row]].partition(".")[2] for end in ("body_a", "body_b")
        ),
        "Swing": _spelled(angular, "swing"),
        "Twist": _spelled(angular, "twist"),
        "Angles": f"Y {y:.1f}°, Z {z:.1f}°, twist {twist:.1f}°",
        "Gap": f"{gap:.1f} mm",
        "Torque": f"limits {limits:.1f}, drive {drive:.1f} N·m",
    }


def settings(state: Frame, joint: str) -> dict[str, str]:
    """Return what a slot is set to besides its limits, for when there are no controls that show it."""
    if joint not in state.contents.joint_rows:
        return {}
    character, _, name = joint.partition(".")
    slot = state.contents.characters[character].slot(name)
    rows = {"Friction": f"{slot.angular.friction:g}, damping {slot.angular.damping:g}", "Drive": "none"}
    if drive := slot.drive:
        cap = "" if drive.max_torque is None else f", at most {drive.max_torque:g}"
        rows["Drive"] = f"{drive.stiffness:g}, damping {drive.damping:g}{cap}"
    for label, anchor in (("Anchor A", slot.anchor_a), ("Anchor B", slot.anchor_b)):
        rows[label] = ", ".join(f"{round(part, 6) + 0.0:g}" for part in anchor) + " m"
    return rows
