"""Writing a character's motion as BVH."""

import io
import warnings
from collections.abc import Sequence
from dataclasses import replace
from math import pi

import numpy as np

from rigsim.errors import RigsimWarning
from rigsim.exchange.baking.bones import Binding
from rigsim.exchange.baking.following import follow
from rigsim.exchange.baking.run import Clock, Life
from rigsim.exchange.readers.bvh import Bvh
from rigsim.exchange.readers.skeleton import Skeleton, Transforms
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array

_MOVES, _TURNS = ("Xposition", "Yposition", "Zposition"), ("Zrotation", "Xrotation", "Yrotation")
_STILL = 1e-4  # m, or rad


def euler_angles(rotations: Array, axes: Sequence[int]) -> Array:
    """Return (frames, 3) angles about three different axes, the outermost first, that never jump by a turn.

    The first angle is fixed only up to a half turn, so the one nearest to the frame before is taken.
    """
    i, j, k = axes
    sign, basis = 1.0 if (j - i) % 3 == 1 else -1.0, np.eye(3)
    last = r.rotate(rotations, basis[k])
    is_clear = np.hypot(last[:, j], last[:, k]) > 1e-7
    latest = np.maximum.accumulate(np.where(is_clear, np.arange(1, len(last) + 1), 0))
    first = np.unwrap(np.r_[0.0, np.arctan2(-sign * last[:, j], last[:, k])][latest], period=pi)
    rest = r.multiply(r.about(basis[i], -first[:, None]), rotations)
    last, middle = r.rotate(rest, basis[k]), r.rotate(r.inverse(rest), basis[j])
    others = np.arctan2(sign * last[:, i], last[:, k]), np.arctan2(sign * middle[:, i], middle[:, j])
    return np.column_stack([first, *np.unwrap(others)])


def _numbers(values: Array) -> str:
    return " ".join(np.format_float_positional(value + 0.0, trim="-") for value in np.round(values, 8))


def _hierarchy(skeleton: Skeleton, channels: Sequence[Sequence[str]], order: Sequence[int]) -> str:
    lines, inside = ["HIERARCHY"], list[int]()

    def close(until: int) -> None:
        while inside and inside[-1] != until:
            bone, indent = inside.pop(), "\t" * len(inside)
            if bone in skeleton.tips or not skeleton.children[bone]:
                tip = skeleton.tips.get(bone, skeleton.rest.translations[bone] / 2)
                lines.extend(f"{indent}\t{line}" for line in ("End Site", "{", f"\tOFFSET {_numbers(tip)}", "}"))
            lines.append(indent + "}")

    for bone in order:
        close(skeleton.parents[bone])
        own = [f"{'JOINT' if inside else 'ROOT'} {skeleton.names[bone]}", "{"]
        own.append(f"\tOFFSET {_numbers(skeleton.rest.translations[bone])}")
        own.append("\t" + " ".join(["CHANNELS", str(len(channels[bone])), *channels[bone]]))
        lines += ["\t" * len(inside) + line for line in own]
        inside.append(bone)
    close(-1)
    return "\n".join(lines) + "\n"


def skeleton_bvh(binding: Binding, life: Life, played: Transforms, clock: Clock, source: Bvh | None) -> bytes:
    """With a source, keep its hierarchy word for word, unless the motion needs channels that it lacks."""
    skeleton = binding.skeleton
    tops = [0, *(bone for bone in binding.grips if binding.carrier(bone) is None)]
    given = source.channels if source else [_MOVES * (bone in tops) + _TURNS for bone in range(len(skeleton.names))]
    sliding = {bone for bone, own in enumerate(given) if set(own) >= set(_MOVES)}
    local = clock.sample(follow(binding, life, played, sliding))
    channels, columns = [], []
    for bone, own in enumerate(given):
        moves, offset = local.translations[:, bone], skeleton.rest.translations[bone]
        order = list(dict.fromkeys(name for name in (*own, *_TURNS) if name in _TURNS))
        angles = euler_angles(local.rotations[:, bone], ["XYZ".index(name[0]) for name in order])
        turned = [name for name in own if name in _TURNS]
        if len(set(turned)) < len(turned) or (abs(angles[:, len(turned) :]) > _STILL).any():
            own = (*(name for name in own if name not in _TURNS), *order)
        if any(abs(moves - offset)[:, n].max() * binding.scale > _STILL and _MOVES[n] not in own for n in range(3)):
            own = (*_MOVES, *(name for name in own if name not in _MOVES))
        values = np.hstack([moves - offset * bool(source and source.adds_offsets), np.degrees(angles)])
        by_name = dict(zip((*_MOVES, *order), values.T, strict=True))
        by_name |= {f"{axis}scale": local.scales[:, bone, n] for n, axis in enumerate("XYZ")}
        channels.append(own)
        columns.append([by_name[name] for name in own])

    changed = [name for name, own, old in zip(skeleton.names, channels, given, strict=True) if own != old]
    if changed and source:
        message = f"These joints were given more channels than in {source.path.name}, to stay with the simulation"
        warnings.warn(f"{message}: {', '.join(changed)}.", RigsimWarning, stacklevel=4)
    depth_first = sorted(range(len(given)), key=skeleton.ancestry)
    file = io.StringIO()
    named = replace(skeleton, names=source.written) if source else skeleton
    file.write(source.hierarchy if source and not changed else _hierarchy(named, channels, depth_first))
    file.write(f"MOTION\nFrames: {len(clock.frames)}\nFrame Time: {1 / clock.rate:.9f}\n")
    np.savetxt(file, np.column_stack([column for bone in depth_first for column in columns[bone]]), "%.6f")
    return file.getvalue().encode(source.encoding if source else "utf_8")
