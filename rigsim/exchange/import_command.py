"""Making a rig from a BVH, FBX, glTF or MJCF file, and writing it."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from rigsim.documents import scalars
from rigsim.documents.faults import ValidationFailure, shown
from rigsim.errors import DefinitionError, RigsimWarning, UsageError
from rigsim.exchange.anatomy.user_bone_map import BoneMap
from rigsim.exchange.importing.rig_text import rig_text
from rigsim.exchange.importing.skeleton_rig import Imported, read_axis, skeleton_rig
from rigsim.exchange.mjcf.rig import import_mjcf
from rigsim.exchange.motion.clearance import cleared
from rigsim.exchange.motion.limits_fit import fit_limits
from rigsim.exchange.readers.formats import read_skeleton_file
from rigsim.model import Clip, Rig, load_clip
from rigsim.model.characters.clip import fitted
from rigsim.model.files import split_reference
from rigsim.model.output_files import PathLike, as_path, check_output, write_whole

_HEIGHTS, _MASSES = (0.05, 20.0), (0.001, 1e6)


@dataclass(frozen=True)
class Written:
    """What `rigsim import` reports."""

    file: str
    bodies: int
    joints: int
    mass: float
    bones: dict[str, str]
    notes: list[str]
    doubts: list[str]

    def to_document(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        heading = f"{self.file}: {self.bodies} bodies, {self.joints} joints, {self.mass:.3g} kg"
        return "\n  ".join([heading, *self.notes, *(f"Unsure: {doubt}" for doubt in self.doubts)])


def _amount(name: str, value: object, bounds: tuple[float, float], unit: str) -> float | None:
    try:
        return None if value is None else scalars.number(value, *bounds)
    except ValidationFailure:
        raise UsageError(f"{name} must be from {bounds[0]:g} to {bounds[1]:g} {unit}, not {shown(value)}.") from None


def _import(
    path: PathLike,
    height: float | None,
    mass: float | None,
    up: str | None,
    bones: BoneMap | None,
    clips: Sequence[Clip | PathLike],
    root: str | None,
    chains: Sequence[str],
) -> Imported:
    file, source = as_path(path), None
    height, mass = _amount("height", height, _HEIGHTS, "metres"), _amount("mass", mass, _MASSES, "kilograms")
    if root is not None and (not isinstance(root, str) or root != "free"):
        raise UsageError(f"root must be free, or be left out, not {shown(root)}.")
    if file.suffix.lower() in (".xml", ".mjcf"):
        if any(option is not None for option in (height, mass, up, bones)):
            raise UsageError(
                f"{file}: MJCF gives its own sizes, masses and axes. Leave out height, mass, up and bones."
            )
        if chains:
            raise UsageError(f"{file}: MJCF gives its own joints, so leave out the chains.")
        rig, notes, doubts = Imported(*import_mjcf(file, free_root=root is not None), [])
    elif root is not None:
        raise UsageError(f"{file}: root is for MJCF. A skeleton's root is always free, so leave it out.")
    else:
        axis = None if up is None else read_axis(up)
        try:
            rig, notes, doubts = skeleton_rig(source := read_skeleton_file(file), height, mass, axis, bones, chains)
        except DefinitionError as error:
            raise DefinitionError(p if p.file else replace(p, file=str(file)) for p in error.problems) from None
    played = [fitted(clip, rig) if isinstance(clip, Clip) else load_clip(clip, rig) for clip in clips]
    if played:
        rig, changes = fit_limits(rig, played)
        notes = notes + changes
    if source is not None:
        rig, changes = cleared(rig, source, played)
        notes = notes + changes
    return Imported(rig, notes, doubts)


def import_rig(
    path: PathLike,
    *,
    height: float | None = None,
    mass: float | None = None,
    up: str | None = None,
    bones: BoneMap | None = None,
    fit_limits: Sequence[Clip | PathLike] = (),
    root: str | None = None,
    chains: Sequence[str] = (),
) -> Rig:
    """Make a rig from a BVH, FBX, glTF or MJCF file. A guess that may be wrong gives a `RigsimWarning`.

    `height` is in metres and `mass` in kilograms. `up` is the file's axis, such as "z" or "-y".
    `bones` gives bones by the humanoid's body names, or is the path of a YAML file that does.
    `fit_limits` lists clips to take the joints' ranges from.
    `root="free"` frees an MJCF model that is fixed to the world.
    `chains` lists the first bone of each ponytail, tail or cape that should swing.
    """
    if not isinstance(chains, list | tuple) or not all(isinstance(name, str) for name in chains):
        raise UsageError('chains must be a list of bones\' names, such as ["Ponytail1"].')
    if not isinstance(fit_limits, list | tuple):
        raise UsageError('fit_limits must be a list of clips, such as ["walk.bvh"].')
    imported = _import(path, height, mass, up, bones, fit_limits, root, chains)
    for doubt in imported.doubts:
        warnings.warn(f"{path}: {doubt}", RigsimWarning, stacklevel=2)
    return imported.rig


def import_to_file(
    path: str,
    output: str,
    *,
    height: float | None,
    mass: float | None,
    up: str | None,
    bones: str | None,
    clips: Sequence[str],
    root: str | None = None,
    chains: Sequence[str] = (),
) -> Written:
    inputs = [path, *([bones] if bones else []), *((split_reference(clip) or [clip])[0] for clip in clips)]
    target = check_output(output, inputs)
    if target.suffix.lower() not in (".yaml", ".yml"):
        raise UsageError(f"{output}: a rig is written as YAML, so the name must end in .yaml.")
    rig, notes, doubts = _import(path, height, mass, up, bones, clips, root, chains)
    comments = [f"Imported from {as_path(path).name}.", *notes, *doubts]
    write_whole(target, rig_text(rig, comments, target.parent).encode("utf-8", "backslashreplace"))
    mapped = {body: entry.bone for body, entry in rig.skeleton.bones.items()} if rig.skeleton else {}
    total = round(sum(body.mass or 0.0 for body in rig.bodies.values()), 6)
    return Written(os.fspath(target), len(rig.bodies), len(rig.joints), total, mapped, notes, doubts)
