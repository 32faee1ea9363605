"""The takes of an FBX file, sampled into glTF animations."""

from typing import Any, NamedTuple

import numpy as np

from rigsim.exchange.glb import Glb
from rigsim.exchange.readers.fbx_curves import Curve
from rigsim.exchange.readers.fbx_nodes import PLACING, Tree
from rigsim.exchange.readers.fbx_objects import Document, Item
from rigsim.exchange.readers.skeleton import Transforms
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array

_TICKS, _NEW_TICKS = 46_186_158_000, 141_120_000  # a second
_SPARSE, _RATE = 1 / 20, 60
"""Keys that are further apart than this many seconds get samples between them, at least this many a second."""
_JUMP = 0.002  # s that the jump of a constant key takes
_SAMPLE_BYTES = 40
_CHANNEL_BYTES = 1024
_AT_ONCE = 1 << 16  # samples of nodes
_AXES = ("d|X", "d|Y", "d|Z")


class _Channel(NamedTuple):
    """One component of one property of one node."""

    name: str
    node: int
    axis: int


def _ticks_per_second(document: Document) -> int:
    """From FBX 2019.5 on, the header may choose another unit of time."""
    header = document.root.find("FBXHeaderExtension")
    flags = header.find("OtherFlags") if header else None
    choice = flags.find("TCDefinition") if flags else None
    return _NEW_TICKS if choice and choice.value(0, int) != 127 else _TICKS


def _times(take: Item, curves: list[Curve], ticks: int) -> Array:
    """Return the times of the keys that are in the take's own span, and those needed between them."""
    keys = np.unique(np.concatenate([part for curve in curves for part in (curve.times, curve.jumps(_JUMP))]))
    first, last = min(curve.times[0] for curve in curves), max(curve.times[-1] for curve in curves)
    start, stop = max(first, take.get("LocalStart", 0) / ticks), min(last, take.get("LocalStop", 0) / ticks)
    start, stop = (start, stop) if start < stop else (first, last)
    keys = np.unique(np.concatenate([[start, stop], keys[(keys > start) & (keys < stop)]]))
    gaps = np.diff(keys)
    pieces = np.where(gaps > _SPARSE + 1e-6, np.ceil(gaps * _RATE - 1e-3), 1).astype(np.int64)
    take.record.spend(_SAMPLE_BYTES * int(pieces.sum()))
    steps = np.arange(pieces.sum()) - np.repeat(np.cumsum(pieces) - pieces, pieces)
    times = np.append(np.repeat(keys[:-1], pieces) + steps * np.repeat(gaps / pieces, pieces), stop)
    return np.asarray(times[np.diff((times - start).astype(np.float32), prepend=-1.0) > 1e-6])


class _Takes:
    def __init__(self, document: Document, tree: Tree) -> None:
        self.tree, self.ticks = tree, _ticks_per_second(document)
        self.targets: dict[Item, list[tuple[str, int]]] = {}
        for node, model in enumerate(tree.models):
            for group, name in model.attached("AnimationCurveNode"):
                if name in PLACING:
                    self.targets.setdefault(group, []).append((name, node))

    def _channels(self, layer: Item) -> tuple[dict[_Channel, Curve], dict[_Channel, float]]:
        """Return a layer's curves, and the values that it gives to channels that have none."""
        curves, levels = {}, {}
        for group in layer.held("AnimationCurveNode"):
            for name, node in self.targets.get(group, ()):
                given = {to: curve.record for curve, to in group.attached("AnimationCurve")}
                for axis, part in enumerate(_AXES):
                    group.record.spend(_CHANNEL_BYTES)
                    if part in given and len(given[part].child("KeyTime").integers()):
                        curves[_Channel(name, node, axis)] = Curve(given[part], self.ticks)
                    else:
                        saved = float(self.tree.saved[name][node, axis])
                        levels[_Channel(name, node, axis)] = group.get(part, saved)
        return curves, levels

    def _sampled(self, curves: dict[_Channel, Curve], levels: dict[_Channel, float], times: Array) -> Transforms:
        values = levels | {channel: curve.at(times) for channel, curve in curves.items()}
        animated = {name: np.tile(self.tree.saved[name], (len(times), 1, 1)) for name in {key.name for key in values}}
        for (name, node, axis), value in values.items():
            animated[name][:, node, axis] = value
        return Transforms(*(part.astype(np.float32) for part in self.tree.posed(animated)[0]))

    def animation(self, take: Item, glb: Glb) -> dict[str, Any] | None:
        layers = (self._channels(layer) for layer in take.held("AnimationLayer") if not layer.get("Mute", 0))
        if not (keyed := [layer for layer in layers if layer[0]]):
            return None
        if len(keyed) > 1:
            take.warn(f"has {len(keyed)} animation layers, and only the first is read. Merge them, and export again.")
        tree, (curves, levels) = self.tree, keyed[0]
        times = _times(take, list(curves.values()), self.ticks)
        take.record.spend(_SAMPLE_BYTES * len(times) * len(tree.models))
        runs = np.array_split(times, min(len(times), 1 + len(times) * len(tree.models) // _AT_ONCE))
        sampled = (self._sampled(curves, levels, run) for run in runs)
        translations, rotations, scales = map(np.concatenate, zip(*sampled, strict=True))
        parts = {"translation": translations, "rotation": r.continuous(rotations), "scale": scales}
        clock, moved = glb.accessor(times - times[0], bounded=True), {channel.node for channel in curves}
        samplers: list[dict[str, int]] = []
        channels = []
        for (path, part), rest in zip(parts.items(), tree.rest, strict=True):
            differs = (part != rest.astype(np.float32)).any(axis=(0, 2))
            for node in range(len(tree.models)):
                if differs[node] or (path == "rotation" and node in moved):
                    channels.append({"sampler": len(samplers), "target": {"node": node, "path": path}})
                    samplers.append({"input": clock, "output": glb.accessor(part[:, node])})
        return {"name": take.name, "samplers": samplers, "channels": channels}


def add_takes(glb: Glb, document: Document, tree: Tree) -> None:
    """Add each take that has keys for the tree, whose nodes must be the document's first."""
    takes = _Takes(document, tree)
    for take in document.all("AnimationStack"):
        if animation := takes.animation(take, glb):
            glb.add("animations", animation)
