"""Whether a clip's file has a rig's own skeleton, and its motion on the bones of that rig's file."""

from collections.abc import Sequence

import numpy as np

from rigsim.exchange.readers.skeleton import Skeleton, SkeletonFile, Transforms
from rigsim.maths import arrays as r
from rigsim.model import Rig
from rigsim.model.characters.provenance import Take

_ALIGNED = 0.9
"""The cosine within which two files' bones point the same way from their parents."""


def _counterparts(names: Sequence[str], others: Sequence[str]) -> dict[int, int]:
    """Return the place among `others` of each name that is there. A namespace, as in mixamorig1:Hips, may differ."""
    bare = {name.rpartition(":")[2]: place for place, name in enumerate(others)}
    exact = {name: place for place, name in enumerate(others)}
    places = (exact.get(name, bare.get(name.rpartition(":")[2])) for name in names)
    return {own: place for own, place in enumerate(places) if place is not None}


def take_of(rig: Rig, file: SkeletonFile, index: int) -> Take | None:
    """Return where a motion is, if its file has every bone of the rig's bodies."""
    names = [entry.bone for entry in rig.skeleton.bones.values()] if rig.skeleton else []
    if not names or len(_counterparts(names, file.skeleton.names)) < len(names):
        return None
    return Take(file=file.path, digest=file.digest, name=file.clips[index])


def carried_over(local: Transforms, theirs: Skeleton, ours: Skeleton, held: Transforms) -> Transforms | None:
    """Return motion on our skeleton, or None if its bones have other axes. Bones that only we have stay as `held`."""
    twins = _counterparts(ours.names, theirs.names)
    own = [bone for bone, twin in twins.items() if twins.get(ours.parents[bone], -1) == theirs.parents[twin]]
    other = [twins[bone] for bone in own]
    offsets, given = ours.rest.translations[own], theirs.rest.translations[other]
    is_below = [ours.parents[bone] >= 0 and ours.parents[bone] not in ours.holders for bone in own]
    lengths = np.minimum(r.length(offsets), r.length(given))[:, 0] * is_below
    telling = lengths > 1e-4 * lengths.max(initial=0)
    if telling.any() and np.mean(r.dot(r.unit(offsets), r.unit(given))[telling] > _ALIGNED) < 0.8:
        return None
    units = np.median(r.length(offsets[telling]) / r.length(given[telling])) if telling.any() else 1.0
    found = Transforms(*(np.repeat(part[None], len(local.rotations), axis=0) for part in held))
    found.translations[:, own] = offsets + (local.translations[:, other] - given) * units
    found.rotations[:, own], found.scales[:, own] = local.rotations[:, other], local.scales[:, other]
    return found
