"""Finding which frame on each body a file's poses are of. Engines differ, and only the right one closes the joints."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rigsim.errors import RigsimError
from rigsim.exchange.baking.bones import Binding
from rigsim.exchange.baking.sources import skeleton_file
from rigsim.exchange.comparing.file_poses import FilePoses
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array
from rigsim.model import Character, Rig, mass_frame
from rigsim.model.characters.overrides import effective_slot, slot_name

_TURNS = r.SQUARE_TURNS[np.argsort(-abs(r.SQUARE_TURNS[:, 3]), kind="stable")]
"""Engines exchange the axes of bodies as they do the world's. No turn is first."""


class BodyFrames(NamedTuple):
    """The frame that a file gives, (bodies, 3) and (bodies, 4), in each body's authored frame."""

    name: str
    positions: Array
    rotations: Array
    turn: Array = r.IDENTITY

    def authored(self, poses: FilePoses) -> FilePoses:
        turns = r.multiply(poses.rotations, r.inverse(r.multiply(self.rotations, self.turn)))
        return poses._replace(positions=poses.positions - r.rotate(turns, self.positions), rotations=turns)

    def __str__(self) -> str:
        return self.name + " with their axes exchanged" * bool(abs(self.turn[3]) < 0.9)


def _of_binding(name: str, rig: Rig, binding: Binding) -> BodyFrames:
    positions, rotations = np.zeros((len(rig.bodies), 3)), np.tile(r.IDENTITY, (len(rig.bodies), 1))
    for grip in binding.grips.values():
        if grip.host is None:
            positions[grip.body], rotations[grip.body] = grip.position, grip.rotation
    return BodyFrames(name, positions, rotations)


def usual_frames(rig: Rig, path: Path) -> Iterator[BodyFrames]:
    """Yield the frames that `bake` and `export` write, and those that engines keep."""
    origins, unturned = np.zeros((len(rig.bodies), 3)), np.tile(r.IDENTITY, (len(rig.bodies), 1))
    centres = np.array([mass_frame(body).center for body in rig.bodies.values()])
    axes = {"bodies": unturned}
    if origin := rig.skeleton:
        axes["bones"] = np.array([origin.bones[b].rotation if b in origin.bones else r.IDENTITY for b in rig.bodies])
    for name, rotations in axes.items():
        yield BodyFrames(name, origins, rotations)
    for name, rotations in axes.items():
        yield BodyFrames(f"{name} at their centres of mass", centres, rotations)
    yield _of_binding("bones at the joints", rig, Binding.to_bodies(rig))
    if origin and path.suffix.lower() == ".bvh" and not origin.file.lower().endswith(".bvh"):
        try:  # BVH has no rest rotations, so those of the rig's own skeleton are needed.
            source = Binding.to_file(rig, origin, skeleton_file("", origin, None, path))
        except RigsimError:
            return
        yield _of_binding("bones", rig, source.flattened())


class Fit(NamedTuple):
    """How well some poses close a character's joints."""

    frames: BodyFrames
    error: float
    """The mean gap in a typical frame, as a share of the mean bone. No one joint adds more than a bone."""
    size: float
    """How many times the rig's size the poses look."""
    gaps: Array
    """m, by joint."""

    def is_as_good_as(self, best: Fit) -> bool:
        return self.error <= 1.25 * best.error + 0.01


class Linkage:
    """A character's joints whose anchors must coincide."""

    def __init__(self, character: Character, path: Path) -> None:
        rig, bodies = character.rig, list(character.rig.bodies)
        overrides = {slot_name(rig, key): override for key, override in character.overrides.items()}
        slots = [effective_slot(name, joint, overrides.get(name), character.mode) for name, joint in rig.joints.items()]
        slots = [slot for slot in slots if slot.enabled and "free" not in (slot.linear.x, slot.linear.y, slot.linear.z)]
        self.names, self.usual = [slot.name for slot in slots], list(usual_frames(rig, path))
        self._a, self._b = ([bodies.index(getattr(slot, end)) for slot in slots] for end in ("body_a", "body_b"))
        self._anchors = [
            np.reshape([getattr(slot, end) for slot in slots], (-1, 3)) for end in ("anchor_a", "anchor_b")
        ]
        self._bone = float(r.length(self._anchors).sum(axis=0).mean()) if slots else 0.0

    def fit(self, poses: FilePoses, may_scale: bool = False) -> Fit:
        """Return the first of the usual frames that is as good as any."""
        if self._bone < 1e-9:
            return Fit(self.usual[0], 0.0, 1.0, np.zeros(len(self.names)))
        fits = [fit for frames in self.usual for fit in self._turned(frames, poses, may_scale)]
        best = min(fits, key=lambda fit: fit.error)
        return next(fit for fit in fits if fit.is_as_good_as(best))

    def _turned(self, frames: BodyFrames, poses: FilePoses, may_scale: bool) -> Iterator[Fit]:
        turns = r.multiply(poses.rotations, r.inverse(r.multiply(frames.rotations, _TURNS[:, None, None])))
        arm_a, arm_b = (
            r.rotate(turns[:, :, ends], anchors - frames.positions[ends])
            for ends, anchors in zip((self._a, self._b), self._anchors, strict=True)
        )
        given, wanted = poses.positions[:, self._a] - poses.positions[:, self._b], arm_b - arm_a
        for turn, spans in zip(_TURNS, wanted, strict=True):
            is_long = r.length(spans) > 0.1 * self._bone
            size = float(np.median(r.length(given)[is_long] / r.length(spans)[is_long])) if is_long.any() else 1.0
            gaps = r.length(given / (size if may_scale and size else 1) - spans)[..., 0]
            error = float(np.median(np.minimum(gaps / self._bone, 1).mean(axis=1)))
            yield Fit(frames._replace(turn=turn), error, size, np.median(gaps, axis=0))
