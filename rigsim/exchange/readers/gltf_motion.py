"""Reading one animation of a glTF file."""

from collections.abc import Mapping

import numpy as np

from rigsim.exchange.readers.gltf_data import Container, Entry
from rigsim.exchange.readers.skeleton import Motion, Transforms
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array

PATHS = ("translation", "rotation", "scale")
_CURVE_RATE = 60
"""Samples a second that are added between keys, where a straight line would not do."""
_FRAMES = 200_000
_SAME_TIME = 2e-7
"""Two keys whose times differ by a smaller share are one: a 32-bit float can hardly tell them apart.
So are any within two microseconds."""


class _Curve:
    """One sampler of an animation."""

    def __init__(self, data: Container, sampler: Entry, width: int) -> None:
        self.times, self.values = data.array(sampler, "input", 1)[:, 0], data.array(sampler, "output", width)
        self.kind = sampler.get("interpolation", str, "LINEAR")
        if self.kind not in ("LINEAR", "STEP", "CUBICSPLINE"):
            sampler.fail("interpolation", "must be LINEAR, STEP or CUBICSPLINE.")
        if not len(self.times) or (np.diff(self.times) < 0).any():
            sampler.fail("input", "must hold at least one time, in rising order.")
        if len(self.values) != len(self.times) * (3 if self.kind == "CUBICSPLINE" else 1):
            sampler.fail("output", f"has {len(self.values):,} values for {len(self.times):,} times.")
        self.is_bent = self.kind == "CUBICSPLINE"
        if self.is_bent:
            self.arriving, self.values, self.leaving = (self.values[part::3] for part in range(3))
        if width == 4 and (r.length(self.values) < 1e-6).any():
            sampler.fail("output", "holds a rotation of no length.")

    def at(self, times: Array) -> Array:
        before = np.maximum(np.searchsorted(self.times, times, "right") - 1, 0)
        after = np.minimum(before + 1, len(self.times) - 1)
        span = (self.times[after] - self.times[before])[:, None]
        t = np.clip((times - self.times[before])[:, None] / np.maximum(span, 1e-12), 0, 1) * (self.kind != "STEP")
        start, end, is_rotation = self.values[before], self.values[after], self.values.shape[1] == 4
        if self.is_bent:
            slopes = span * t * (1 - t) * ((1 - t) * self.leaving[before] - t * self.arriving[after])
            found = start + (end - start) * (t * t * (3 - 2 * t)) + slopes
        else:
            found = r.slerp(start, end, t) if is_rotation else start + (end - start) * t
        return r.unit(found) if is_rotation else np.asarray(found)


def _sample_times(animation: Entry, curves: list[_Curve]) -> Array:
    """Return 0, every key's time, and more where keys are far apart or a curve is bent."""
    keys = np.unique(np.concatenate([np.zeros(1), *(curve.times for curve in curves)]))
    if (keys[-1] - keys[0]) * _CURVE_RATE + len(keys) > _FRAMES:
        animation.fail("", f"is too long: it has {len(keys):,} keys over {keys[-1] - keys[0]:g} s. Split it.")
    keys = keys[np.diff(keys, prepend=-np.inf) > _SAME_TIME * np.maximum(abs(keys), 10)]
    if np.diff(keys).max(initial=0) <= 1 / 20 and not any(curve.is_bent for curve in curves):
        return np.asarray(keys)
    more = keys[0] + np.arange(int((keys[-1] - keys[0]) * _CURVE_RATE)) / _CURVE_RATE
    is_clear = np.searchsorted(keys, more - 1e-3) == np.searchsorted(keys, more + 1e-3)
    return np.asarray(np.union1d(keys, more[is_clear]))


def animated(data: Container) -> set[tuple[int, str]]:
    """Return each node and path that the document's animations move."""
    targets = (part.entry("target") for clip in data.root.entries("animations") for part in clip.entries("channels"))
    return {(target.get("node", int, -1), target.get("path", str, "")) for target in targets}


def read_motion(data: Container, index: int, bones: Mapping[int, int], saved: Transforms) -> Motion:
    """`bones` gives each node's bone. What the animation leaves alone stays as `saved`."""
    animation = data.root.entries("animations")[index]
    samplers, curves = animation.entries("samplers"), {}
    for channel in animation.entries("channels"):
        target = channel.entry("target")
        if (node := target.get("node", int, -1)) in bones and (path := target.get("path", str)) in PATHS:
            sampler = samplers[channel.index("sampler", len(samplers))]
            curves[PATHS.index(path), bones[node]] = _Curve(data, sampler, 3 + (path == "rotation"))
    times = _sample_times(animation, list(curves.values()))
    local = Transforms(*(np.repeat(part[None], len(times), axis=0) for part in saved))
    for (part, bone), curve in curves.items():
        local[part][:, bone] = curve.at(times)
    return Motion(times - times[0], local)
