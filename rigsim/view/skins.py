"""The skins of imported characters: finding them, and drawing them on their bodies."""

from __future__ import annotations

import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rigsim import hooks
from rigsim.errors import RigsimError, RigsimWarning
from rigsim.maths.arrays import Array
from rigsim.model import Rig, Scene
from rigsim.model.characters.provenance import Provenance, find_source, source_places
from rigsim.view.draw_list import SKIN, DrawList
from rigsim.view.meshes import Mesh
from rigsim.view.notes import noting

if TYPE_CHECKING:
    from rigsim.view.frame_history import Contents, Frame, FrameHistory

SOLID, SEE_THROUGH, OFF = "solid", "see-through", "off"
OPACITIES = {SEE_THROUGH: 0.6, SOLID: 1.0, OFF: 0.0}
MOST_TRIANGLES = 3_000_000
"""Of all the skins in one frame."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Skin(Mesh):
    """As a mesh it is a point, with a copy at each body of each character. `skins.js` bends the model to those."""

    model: bytes
    """A GLB, as `hooks.read_bound_skin` describes it."""
    triangles: int
    bodies: int


def _source_of(rig: Rig) -> str | None:
    """A BVH file has only bones."""
    return rig.skeleton.file if rig.skeleton and not rig.skeleton.file.lower().endswith(".bvh") else None


def skin_files(scene: Scene, viewed: str) -> set[str]:
    """Return every place where the skins of a scene's characters are looked for."""
    files = filter(None, {_source_of(character.rig) for character in scene.characters.values()})
    return {os.fspath(place) for file in files for place in source_places(file, [Path(viewed).parent])}


@dataclass(frozen=True)
class _Wearer:
    """Rigs that differ only in their joints or shapes wear the same skin."""

    rig: Rig = field(compare=False)
    origin: Provenance | None
    bodies: tuple[str, ...]


@lru_cache(16)
def _read(wearer: _Wearer, path: Path, stamp: tuple[int, int]) -> tuple[Skin | None, list[str]]:
    """Return a skin and what there is to say about it. Tuning runs a scene often, so they are kept by `stamp`."""
    with noting() as notes:
        found = hooks.read_bound_skin(wearer.rig, path)
    point = np.zeros((1, 3)), np.zeros((1, 3), int)
    return found and Skin(*point, model=found[0], triangles=found[1], bodies=len(wearer.bodies)), notes


def _skin_of(name: str, rig: Rig, folders: Sequence[Path]) -> tuple[Skin | None, list[str]]:
    if (file := _source_of(rig)) is None:
        return None, []
    lead = f"{name} is drawn without its skin."
    if (path := find_source(file, folders)) is None:
        return None, [f"{lead} It was imported from {file}, which is not there. Put it beside the file being viewed."]
    try:
        status = os.stat(path)
        return _read(_Wearer(rig, rig.skeleton, tuple(rig.bodies)), path, (status.st_mtime_ns, status.st_size))
    except (RigsimError, OSError) as error:
        return None, [f"{lead} {error}"]


class Skins:
    """The skin of each character in a run that has one. Any that cannot be had is left out, with a warning."""

    def __init__(self, history: FrameHistory, viewed: str) -> None:
        """A source that is no longer where it was is looked for beside the `viewed` file."""
        self._rows: dict[Contents, dict[Skin, Array]] = {}
        by_rig: dict[int, Skin | None] = {}
        notes: list[str] = []
        for contents in dict.fromkeys(state.contents for state in history.frames):
            rows, triangles = dict[Skin, list[int]](), 0
            for name, view in contents.characters.items():
                if id(view.rig) not in by_rig:
                    by_rig[id(view.rig)], said = _skin_of(name, view.rig, [Path(viewed).parent])
                    notes += said
                if (skin := by_rig[id(view.rig)]) and triangles + skin.triangles > MOST_TRIANGLES:
                    notes.append(
                        f"Some characters are drawn without skins, which would pass {MOST_TRIANGLES:,} triangles."
                    )
                elif skin:
                    rows.setdefault(skin, []).extend(range(view.bodies.start, view.bodies.stop))
                    triangles += skin.triangles
            if rows:
                self._rows[contents] = {skin: np.array(own) for skin, own in rows.items()}
        for note in dict.fromkeys(notes):
            warnings.warn(note, RigsimWarning, stacklevel=2)

    def __bool__(self) -> bool:
        return bool(self._rows)

    def draw(self, draw_list: DrawList, state: Frame, opacity: float) -> Array:
        """Draw them, and return which bodies they cover."""
        covered, authored = np.zeros(len(state.bodies), bool), state.contents.authored
        for skin, rows in self._rows.get(state.contents, {}).items() if opacity else ():
            at = state.bodies[rows].moved(authored.position[rows]).turned(authored.rotation[rows])
            draw_list.add(SKIN, skin, at, 1, 255, opacity)
            covered[rows] = True
        return covered
