"""A slot's measures, in the units that the page shows."""

from __future__ import annotations

import numpy as np

from rigsim.kernels.lanes.core import Array
from rigsim.model import Angular, Cone
from rigsim.view.frame_history import Film, Shot

MEASURES = ("swing Y", "swing Z", "twist", "gap", "limits", "drive")
"""Three angles in degrees, a gap in mm, and two torques in N·m."""
_PER_UNIT = np.array([np.degrees(1)] * 3 + [1000, 1, 1])


def measures(shot: Shot, joint: str) -> Array:
    """Return them in the order of `MEASURES`. A joint that is not there reads zero."""
    if (row := shot.cast.joint_rows.get(joint)) is None:
        return np.zeros(len(MEASURES))
    report, torques = shot.reports[row], np.linalg.norm(shot.torques[:, row], axis=1)
    values: Array = _PER_UNIT * [report["swing_y"], report["swing_z"], report["twist"], report["gap"], *torques]
    return values


def history(film: Film, joint: str, frames: range) -> dict[str, Array]:
    return dict(zip(MEASURES, np.transpose([measures(film.shot(frame), joint) for frame in frames]), strict=True))


def _range(limit: float | tuple[float, float] | Cone) -> str:
    if isinstance(limit, Cone):
        return f"Y {_range(limit.y)}, Z {_range(limit.z)}"
    return " to ".join(f"{end:.4g}°" for end in np.degrees(np.atleast_1d(limit)))


def _spelled(angular: Angular, key: str) -> str:
    mode, limit = getattr(angular, key), getattr(angular, f"{key}_limit")
    return str(mode) if limit is None else f"{mode}, {_range(limit)}"


def describe(shot: Shot, joint: str) -> dict[str, str]:
    cast = shot.cast
    if (row := cast.joint_rows.get(joint)) is None:
        return {"State": "not in the scene in this frame"}
    y, z, twist, gap, limits, drive = np.round(measures(shot, joint), 1) + 0.0
    character, _, slot = joint.partition(".")
    angular = cast.roles[character].slot(slot).angular
    states = {
        "overridden": cast.overridden[row],
        "disabled": cast.disabled[row],
        "broken": cast.broken[row],
        "at its limit": shot.at_limit[row].any(),
    }
    return {
        "State": ", ".join(state for state, holds in states.items() if holds) or "native",
        "Joins": " to ".join(cast.body_names[cast.ends[end][row]].partition(".")[2] for end in ("body_a", "body_b")),
        "Swing": _spelled(angular, "swing"),
        "Twist": _spelled(angular, "twist"),
        "Angles": f"Y {y:.1f}°, Z {z:.1f}°, twist {twist:.1f}°",
        "Gap": f"{gap:.1f} mm",
        "Torque": f"limits {limits:.1f}, drive {drive:.1f} N·m",
    }
