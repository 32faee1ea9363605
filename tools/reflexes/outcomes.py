"""What the bars measure. Each function runs a crowd, and returns a row for each character."""

from functools import lru_cache

import numpy as np
from crowd import SHOVED_AT, Crowd

import rigsim
from rigsim.kernels.data import reflexes as names
from rigsim.kernels.lanes.vectors import Quat
from rigsim.maths.arrays import Array


def standing(crowd: Crowd) -> Array:
    """Whether it stands 4 s after the shove without having fallen, and how many steps it took."""
    for _ in crowd.frames(SHOVED_AT + 240):
        crowd.stop(crowd.counts["fall"] > 0)
    return np.stack([crowd.stands(), crowd.counts["step"]], axis=1)


@lru_cache(maxsize=64)
def _course(character: rigsim.Character, cues: tuple[rigsim.Cue, ...], frames: int) -> tuple[Array, Array]:
    """Return where a root that follows has its centre of mass, and its mass frame."""
    carried = character.replace(root="follow", reflexes=(), position=(0, 0, 0))
    crowd = Crowd([rigsim.Scene(characters={"a": carried}, timeline=[cue for cue in cues if cue.clip])])
    states = np.array([crowd.w.bodies[crowd.roots[0]].copy() for _ in crowd.frames(frames)])
    return states["position"], states["rotation"]


def following(crowd: Crowd, frames: int = 255) -> Array:
    """The RMS of the root's distance and angle from those of a twin that follows, the share of the force that
    it uses, the RMS change of its spin in a frame, and the share of the run that it missed by falling.

    On slopes and stairs only the distance along the level counts.
    """
    scenes, w = crowd.copies.scenes, crowd.w
    known = {id(each): _course(each.characters["a"], each.timeline, frames) for each in scenes}
    positions, rotations = (np.stack([known[id(each)][part] for each in scenes], axis=1) for part in range(2))
    squares, lasted, before = np.zeros((4, len(scenes))), np.zeros(len(scenes)), w.bodies["spin"][crowd.roots]
    counted = np.array([(1, 1, not each.bodies) for each in scenes])
    for frame in crowd.frames(frames):
        root, is_running = w.bodies[crowd.roots], crowd.copies.is_running.copy()
        apart = (root["position"] - positions[frame - 1]) * counted
        cosine = np.minimum(abs(Quat(*root["rotation"].T).dot(Quat(*rotations[frame - 1].T))), 1)
        share = np.linalg.norm(w.helps["force"], axis=1) / w.figures["max_force"]
        jolt, before = np.linalg.norm(root["spin"] - before, axis=1), root["spin"]
        squares += is_running * np.square([np.linalg.norm(apart, axis=1), 2 * np.arccos(cosine), share, jolt])
        lasted += is_running
        crowd.stop(crowd.counts["fall"] > 0)
    distance, angle, help_used, jitter = np.sqrt(squares / lasted)
    return np.stack(
        [distance, np.degrees(angle), help_used, jitter, (crowd.counts["fall"] > 0) * (1 - lasted / (frames + 1))],
        axis=1,
    )


def head_landing(crowd: Crowd, frames: int = 300) -> Array:
    """The fastest that the head comes down on a level floor, or 0 if it never touches; and whether it fell."""
    w, speeds, before = crowd.w, np.zeros(len(crowd.heads)), np.zeros(len(crowd.heads))
    for _ in crowd.frames(frames):
        touching = crowd.on_floor()[crowd.heads]
        speeds, before = np.maximum(speeds, before * touching), -w.bodies["velocity"][crowd.heads, 2]
    return np.stack([speeds, w.bodies["position"][crowd.heads, 2] < crowd.sizes], axis=1)


def getting_up(crowd: Crowd, frames: int = 720) -> Array:
    """The seconds from the first get-up's start, and from the shove, until it stands; ∞ if it never does. Then the most
    that any body moved in a frame while it got up, the mean share of the caps that was used, and the tries."""
    w, count = crowd.w, len(crowd.roots)
    began, stood, jump, used, before = np.zeros(count), np.full(count, np.inf), np.zeros(count), np.zeros(count), 0.0
    for frame in crowd.frames(frames):
        began[(began == 0) & (crowd.counts["get_up"] > 0)] = frame
        is_rising = (w.reactions["activity"] == names.GETTING_UP) & crowd.copies.is_running
        jump = np.maximum(jump, is_rising * crowd.most(np.linalg.norm(w.bodies["position"] - before, axis=1)))
        for name in ("force", "torque"):
            used += is_rising * 0.5 * np.linalg.norm(w.helps[name], axis=1) / w.figures[f"max_{name}"].clip(1e-9)
        is_up = (crowd.counts["stand"] > 0) & crowd.stands()
        stood[is_up] = frame
        crowd.stop(is_up)
        before = w.bodies["position"].copy()
    length = np.minimum(stood, frames) - began
    times = (stood - began) / 60, (stood - SHOVED_AT) / 60
    return np.stack([*times, jump, used / np.maximum(length, 1), crowd.counts["get_up"]], axis=1)
