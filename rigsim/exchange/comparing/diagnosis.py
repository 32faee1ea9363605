"""Saying so when a file is being read in the wrong way, which would otherwise look like a broken rig."""

from __future__ import annotations

from itertools import product
from pathlib import Path

import numpy as np

from rigsim.exchange.comparing.axes import Axes, turn_up
from rigsim.exchange.comparing.body_frames import BodyFrames, Fit, Linkage
from rigsim.exchange.comparing.file_poses import FilePoses
from rigsim.exchange.readers.skeleton import refuse
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array
from rigsim.replay.phrases import some

_SAMPLES, _UNFIT = 9, 0.25
_UNITS = {1.0: "metres", 0.1: "decimetres", 0.01: "centimetres", 0.001: "millimetres", 0.0254: "inches", 0.3048: "feet"}
_SUNK, _ALOFT = -0.1, 0.3  # m, of the lowest origin


def _w_last(poses: FilePoses) -> FilePoses:
    return poses._replace(rotations=np.roll(poses.rotations, -1, axis=-1))


def _other_unit(axes: Axes, size: float) -> str:
    scale = axes.scale / size
    for length, name in _UNITS.items():
        if abs(scale / length - 1) < 0.02:
            return f"They look to be in another unit, {name}. Give --scale {length:g}."
    return f"They look to be in another unit, or {size:.3g} times the rig's size. Give --scale {scale:.4g}."


def body_frames_of(path: Path, name: str, linkage: Linkage, poses: FilePoses, axes: Axes) -> BodyFrames:
    """Return the frames that close a character's joints, or refuse the file and say what reading would."""
    sample = poses.at(np.unique(np.linspace(0, len(poses.positions) - 1, _SAMPLES).astype(int)))
    fits: dict[tuple[bool, bool, bool], Fit] = {}
    for scaled, w_first, mirrored in sorted(product((False, True), repeat=3), key=sum):
        reading = axes._replace(is_left_handed=axes.is_left_handed != mirrored)
        fit = linkage.fit(reading.into_world(_w_last(sample) if w_first else sample), scaled)
        if not fits and fit.error < 0.01:
            return fit.frames
        fits[scaled, w_first, mirrored] = fit
    best, plain = min(fits.values(), key=lambda fit: fit.error), fits[False, False, False]
    (scaled, w_first, mirrored), fit = next(entry for entry in fits.items() if entry[1].is_as_good_as(best))
    if best.error > _UNFIT:
        worst = [f"{linkage.names[n]} by {1000 * plain.gaps[n]:,.0f} mm" for n in np.argsort(-plain.gaps)]
        message = f"these poses are not of {name}'s rig: they open {some(worst)}."
        refuse(path, f"{message} Check the names, and that each pose is in the world, not relative to its parent.")
    hand = "right" if axes.is_left_handed else "left"
    causes = [
        f"They look mirrored. Give --handedness {hand}." * mirrored,
        "Their quaternions look to be in w-first order. Name those columns qw, qx, qy, qz." * w_first,
        _other_unit(axes, fit.size) if scaled else "",
    ]
    if any(causes):
        refuse(path, f"read as {axes}, the frames do not close {name}'s joints. {' '.join(filter(None, causes))}")
    return fit.frames


def check_up(path: Path, poses: FilePoses, axes: Axes) -> None:
    """Refuse poses that go well under the ground, if with another axis up they would come down to it and stop."""

    def lowest(reading: Axes) -> float:
        return float(reading.into_world(poses).positions[..., 2].min())

    if lowest(axes) < _SUNK:
        for up in (r.Y, r.Z):
            if _SUNK < lowest(other := axes._replace(rotation=turn_up(up))) < _ALOFT:
                message = f"with {axes.up.upper()} up, bodies go {-lowest(axes):.2f} m under the ground."
                refuse(path, f"{message} The frames look to have {other.up.upper()} up. Give --up {other.up}.")


def _ratio(given: Array | None, steps: Array) -> float:
    """Return how many times the speeds that the poses show the given ones are, where the bodies move briskly."""
    if given is None:
        return 1.0
    stated, shown = r.length(given[1:] + given[:-1]) / 2, r.length(steps)
    brisk = shown > max(0.2 * shown.max(), 0.05)
    return float(np.median(stated[brisk] / shown[brisk])) if brisk.any() else 1.0


def check_speeds(path: Path, poses: FilePoses, seconds: Array, rate: float) -> None:
    """Refuse velocities that are not those of the poses. `poses` is in the world."""
    spans = np.diff(seconds)[:, None, None]
    turned = r.angle(r.multiply(poses.rotations[1:], r.inverse(poses.rotations[:-1])))
    linear = _ratio(poses.velocities, np.diff(poses.positions, axis=0) / spans)
    if not 0.87 < linear < 1.15:
        message = f"at {rate:g} frames a second, its velocities are {linear:.3g} times those that its poses show."
        advice = f"give --rate {rate * linear:.0f}" if 0.1 < linear < 10 else "give --rate"
        refuse(path, f"{message} If its rate is another, {advice}. If not, mend or remove vx, vy and vz.")
    if not 0.6 < (angular := _ratio(poses.spins, turned / spans)) < 1.6:
        cause = "They look to be in degrees. " * (40 < angular < 80)
        message = f"its angular velocities are {angular:.3g} times those that its poses show. {cause}"
        refuse(path, f"{message}Write wx, wy and wz in rad/s, or remove them.")
