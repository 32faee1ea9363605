"""Running many one-character scenes at once, and reading what became of each."""

from collections.abc import Iterator, Sequence
from math import cos, radians, sin, sqrt

import numpy as np

import rigsim
from rigsim.batch.multi_world import MultiWorld
from rigsim.kernels.collision.contact_cache import cached_rows
from rigsim.kernels.data import reflexes as names
from rigsim.kernels.data.reflex_tuning import CONSTANTS, HIP_HEIGHT, MASS, scale_of
from rigsim.kernels.lanes.vectors import Quat, Z
from rigsim.maths.arrays import Array
from rigsim.model import mass_frame

SHOVED_AT = 30
_TILE = 200.0


def size_of(rig: rigsim.Rig) -> float:
    return rig.bodies["thigh_l"].position[2] / HIP_HEIGHT


def shove(rig: rigsim.Rig, degrees: float, impulse: float, frame: int = SHOVED_AT) -> rigsim.Cue:
    """Return a push on the chest, which is `impulse` for the bundled humanoid. 0° is forwards, and 90° to the left."""
    impulse *= sum(mass_frame(body).mass for body in rig.bodies.values()) / MASS * sqrt(size_of(rig))
    way = cos(radians(degrees)), sin(radians(degrees))
    return rigsim.Cue(frame=frame, body="a.chest", impulse=(impulse * way[0], impulse * way[1], 0))


def scene(rig: rigsim.Rig, *cues: rigsim.Cue, slope: float = 0, downhill: float = 0, **keys: object) -> rigsim.Scene:
    """Return a character on a floor that falls by `slope` degrees in the direction `downhill`."""
    turn = {"axis": [-sin(radians(downhill)), cos(radians(downhill)), 0], "angle": f"{slope}deg"}
    floor = rigsim.Body(motion="static", rotation=turn, shapes=[rigsim.Box((_TILE, _TILE, 2), center=(0, 0, -1))])
    raised = 0.16 * size_of(rig) * sin(radians(abs(slope)))  # so that no foot starts inside it
    character = rigsim.Character(rig, **{"mode": "normal", "position": (0, 0, raised)} | keys)
    return rigsim.Scene(
        ground=not slope, bodies={"floor": floor} if slope else {}, characters={"a": character}, timeline=cues
    )


def flight(start: float, rise: float, steps: int = 6, tread: float = 0.3) -> rigsim.Body:
    """Return stairs along X that go up from the ground to a landing; or for a negative rise, down from one."""
    boxes = []
    for step in range(steps):
        edge = start + tread * (step if rise > 0 else steps - 1 - step)
        centre = (edge + (5 if rise > 0 else -5), 0, abs(rise) * (step + 0.5))
        boxes.append(rigsim.Box((10, 4, abs(rise)), center=centre))
    return rigsim.Body(motion="static", shapes=boxes)


class Crowd:
    """Scenes that all have a ground, or all a slope. `constants` may give each its own row of CONSTANTS."""

    def __init__(self, scenes: Sequence[rigsim.Scene], constants: Array | None = None) -> None:
        self.copies = MultiWorld(scenes, 1)
        self.w, characters = self.copies.state.arrays, list(self.copies.state.packed.characters.values())
        self.heads = np.array([each.first_body + each.template.index["head"] for each in characters])
        self.chests = np.array([each.first_body + each.template.index["chest"] for each in characters])
        self.roots, self.clusters = self.w.playbacks["root"].copy(), self.w.playbacks["cluster"].copy()
        self.sizes = np.array([size_of(each.rig) for each in characters])
        self.counts = {name: np.zeros(len(scenes), int) for name in names.EVENTS}
        self._tunings = None
        if constants is not None:
            figures = [(float(f.mass), float(f.hip_height)) for f in self.w.figures]
            scales = {each: [scale_of(unit, *each) for _, unit in CONSTANTS.values()] for each in set(figures)}
            self._tunings = constants * np.array([scales[each] for each in figures])

    def frames(self, count: int) -> Iterator[int]:
        """Step, and yield the number of each frame that has run."""
        for frame in range(1, count + 1):
            self.copies.begin_step()
            if self._tunings is not None:
                self.w.tunings.view(np.float64).reshape(self._tunings.shape)[:] = self._tunings
            self.copies.step()
            for bit, name in enumerate(names.EVENTS if self.copies.state.has_events else ()):
                self.counts[name] += self.w.reactions["events"] >> bit & 1
            yield frame
            if not self.copies.is_running.any():
                return

    def stop(self, mask: Array) -> None:
        if (mask & self.copies.is_running).any():
            self.copies.freeze(np.flatnonzero(mask & self.copies.is_running).tolist())

    def attitudes(self, bodies: Array) -> Quat:
        return Quat(*self.w.bodies["rotation"][bodies].T) * Quat(*self.w.body_figures["to_attitude"][bodies].T)

    def uprightness(self) -> Array:
        """Return the cosine of each chest's tilt."""
        return self.attitudes(self.chests).rotate(Z).z

    def most(self, values: Array) -> Array:
        """Return the greatest of each character's, given a value for each body."""
        return np.maximum.reduceat(values, self.w.clusters["first_body"])[self.clusters]

    def on_floor(self) -> Array:
        """Return a mask of the bodies that touch something fixed."""
        w, mask = self.w, np.zeros(len(self.w.bodies), bool)
        rows = cached_rows(w)
        a, b = (w.shapes["body"][w.cache[end][rows]] for end in ("shape_a", "shape_b"))
        mask[a[w.masses["inverse_mass"][b] == 0]] = mask[b[w.masses["inverse_mass"][a] == 0]] = True
        return mask

    def stands(self) -> Array:
        """Say who is upright and still, on its feet alone, with no help."""
        reactions = self.w.reactions
        is_alone = (reactions["pressure"] == 0) & ~self.w.helps["force"].any(axis=1)
        is_up = (reactions["phase"] < names.DOWN) & (self.uprightness() > 0.95) & self.copies.is_running
        return is_up & is_alone & (self.most(np.linalg.norm(self.w.bodies["velocity"], axis=1)) < 0.15)
