"""Holding another engine's frames against a scene."""

from __future__ import annotations

import os

from rigsim.exchange.comparing.loading import Reading, load_frames
from rigsim.exchange.comparing.names import NameMap
from rigsim.model import Rig, Scene
from rigsim.model.loading import load_rig_or_scene, scene_around, scene_of
from rigsim.model.output_files import PathLike
from rigsim.replay.compare import tolerance_of, window_of
from rigsim.replay.frame_report import ACROSS_ENGINES, WINDOW, FrameComparison


def compare_frames(
    frames: PathLike,
    scene: Scene | Rig | PathLike,
    *,
    window: int = WINDOW,
    tolerance_mm: float | None = None,
    tolerance_deg: float | None = None,
    first: int | None = None,
    last: int | None = None,
    rate: float | None = None,
    scale: float | None = None,
    up: str | None = None,
    handedness: str | None = None,
    names: NameMap | None = None,
    character: str | None = None,
    start: int | None = None,
) -> FrameComparison:
    """Audit poses from CSV, BVH, glTF or FBX against a scene's rigs, then run the scene from them in windows.

    A rig stands for a limp character on the ground. `rate` is the file's frames a second, `scale` its unit in metres,
    `up` an axis such as "y", and `handedness` "right" or "left". `names` maps the scene's bodies to the file's names.
    `start` is the scene's frame at which the file begins; `first` and `last` are the scene's frames too.
    """
    loaded = load_rig_or_scene(scene) if isinstance(scene, str | os.PathLike) else scene
    scene = scene_around(loaded, "ragdoll") if isinstance(loaded, Rig) else scene_of(loaded)
    length, mm, deg = window_of(window, tolerance_of(tolerance_mm, tolerance_deg, False), ACROSS_ENGINES)
    given = load_frames(frames, scene, Reading(rate, scale, up, handedness, names, character, start))
    span = given.span(first, last)
    from rigsim.replay.resimulation import resimulate  # The solver loads only once the input is known to be good.

    return resimulate(given, scene, span, length, mm, deg)
