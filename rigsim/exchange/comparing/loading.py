"""From a file of poses to the authored frames of a scene's bodies."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from rigsim.documents import bounds, scalars
from rigsim.documents.arguments import argument, whole
from rigsim.exchange.comparing.axes import Axes, turn_up
from rigsim.exchange.comparing.body_frames import BodyFrames, Linkage
from rigsim.exchange.comparing.diagnosis import body_frames_of, check_speeds, check_up
from rigsim.exchange.comparing.file_poses import FilePoses, from_motion, from_rows
from rigsim.exchange.comparing.names import NameMap, match_names
from rigsim.exchange.importing.skeleton_rig import read_axis
from rigsim.exchange.motion.imported_clip import read_clip
from rigsim.exchange.readers.pose_table import read_pose_table
from rigsim.exchange.readers.skeleton import refuse
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array
from rigsim.model import Scene
from rigsim.model.files import split_reference
from rigsim.model.output_files import PathLike, as_path
from rigsim.replay.outside_frames import OutsideFrames
from rigsim.replay.phrases import some

_TABLES = (".csv", ".tsv", ".txt")


def holds_poses(name: str) -> bool:
    return name.lower().endswith(_TABLES) or split_reference(name) is not None


@dataclass(frozen=True)
class Reading:
    """How to read a file of poses. None is what is usual for its kind."""

    rate: float | None = None
    scale: float | None = None
    up: str | None = None
    handedness: str | None = None
    names: NameMap | None = None
    character: str | None = None
    start: int | None = None

    def axes(self, usual: Axes) -> Axes:
        if self.scale is not None:
            usual = usual._replace(scale=argument("scale", self.scale, partial(scalars.number, low=1e-9, high=1e9)))
        if self.up is not None:
            usual = usual._replace(rotation=turn_up(read_axis(self.up)), position=np.zeros(3))
        hand = argument("handedness", self.handedness or "right", partial(scalars.choice, options=("right", "left")))
        return usual._replace(is_left_handed=hand == "left")


def _axes_of_motion(path: Path, scene: Scene, found: dict[str, str]) -> Axes:
    """Motion on an imported character's own bones is in the space of its file, as `bake` writes it."""
    for name, character in scene.characters.items():
        origin, root = character.rig.skeleton, character.rig.root
        if origin and found.get(f"{name}.{root}", f"{name}.{root}") != f"{name}.{root}":
            axes = Axes(origin.scale, np.array(origin.rotation), np.array(origin.position))
            if origin.file.lower().endswith(".bvh") and path.suffix.lower() != ".bvh":
                return axes._replace(
                    scale=1.0,
                    rotation=r.multiply(axes.rotation, r.between(r.Y, r.rotate(r.inverse(axes.rotation), r.Z))),
                )
            return axes
    return Axes(rotation=turn_up(r.Y))


def _authored(path: Path, scene: Scene, bodies: list[str], poses: FilePoses, axes: Axes) -> tuple[FilePoses, list[str]]:
    """Return the poses as authored frames in the world, and what they were of."""
    world, places = axes.into_world(poses), {body: place for place, body in enumerate(bodies)}
    chosen: dict[int, BodyFrames] = {}
    for name, character in scene.characters.items():
        if f"{name}.{character.rig.root}" in places:
            own = np.s_[:, [places.pop(f"{name}.{body}") for body in character.rig.bodies]]
            if (rig := id(character.rig)) not in chosen:
                chosen[rig] = body_frames_of(path, name, Linkage(character, path), poses.at(own), axes)
            world.positions[own], world.rotations[own], *_ = chosen[rig].authored(world.at(own))
    for frames in list(chosen.values())[:1]:  # A prop has no joints to tell by, so it is taken to be as they are.
        props = np.s_[:, list(places.values())]
        turn = frames.turn if frames.name.startswith("bodies") else r.IDENTITY
        world.rotations[props] = r.multiply(world.rotations[props], r.inverse(turn))
    return world, list(dict.fromkeys(map(str, chosen.values()))) or ["bodies"]


def load_frames(given: PathLike, scene: Scene, reading: Reading) -> OutsideFrames:
    """Read CSV, or `fall.bvh` or `hero.glb#Fall`."""
    path, reference = as_path(given), split_reference(os.fspath(given))
    slowest, fastest = bounds.RATE
    rate = reading.rate and argument("rate", reading.rate, partial(scalars.number, low=slowest, high=fastest))
    start = None if reading.start is None else whole("start", reading.start, 0, bounds.FRAMES)
    notes: list[str] = []
    seconds: Array
    if reference:
        path = as_path(reference[0])
        clip = read_clip(path, reference[1])
        found = match_names(scene, path, clip.file.skeleton.names, reading.character, reading.names)
        seconds, poses = from_motion(clip.file, clip.index, list(found.values()))
        seconds, usual = np.arange(len(seconds)) / rate if rate else seconds, _axes_of_motion(path, scene, found)
        rate = rate or round(1 / float(np.median(np.diff(seconds))), 2)
    elif path.suffix.lower() in _TABLES:
        rows = read_pose_table(path)
        found = match_names(scene, path, dict.fromkeys(rows.names), reading.character, reading.names)
        numbers, poses = from_rows(rows, list(found.values()))
        rate, usual = rate or scene.rate, Axes()
        seconds = numbers / rate
        if spare := [name for name in dict.fromkeys(rows.names) if name not in found.values()]:
            notes.append(f"These are no moving bodies of the scene, and are left out: {some(spare)}.")
        if rows.unused:
            notes.append(f"These columns are not used: {some(rows.unused)}.")
    else:
        refuse(path, "this kind of file is not read as poses. Give CSV, BVH, glTF or FBX; for a recording, use replay.")
    if start is None and seconds[0] * scene.rate > scene.frames:
        notes.append("It begins after the scene's last frame, so it is taken to begin at frame 0. See --start.")
        start = 0
    frames = seconds * scene.rate if start is None else (seconds - seconds[0]) * scene.rate + start
    axes = reading.axes(usual)
    world, kinds = _authored(path, scene, list(found), poses, axes)
    if scene.ground and reading.up is None:
        check_up(path, poses, axes)
    check_speeds(path, world, seconds, rate)
    if abs(world.positions).max() > bounds.DISTANCE:
        refuse(path, f"a body is over {bounds.DISTANCE:g} m from the origin. Check --scale.")
    read_as = f"{' and '.join(kinds)}; {axes}; {rate:g} frames a second"
    return OutsideFrames(path, tuple(found), np.round(frames, 3), *world, read_as, tuple(notes))
