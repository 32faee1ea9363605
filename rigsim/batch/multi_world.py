"""Several scenes as one: each is a copy under a prefixed name, in a realm that meets no other."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar

import numpy as np

from rigsim.documents.named import Named
from rigsim.errors import RigsimError
from rigsim.kernels.data.tables import STATIC
from rigsim.kernels.dynamics.integration import HUGE, UNIT_TOLERANCE
from rigsim.kernels.lanes.core import Array
from rigsim.kernels.lanes.vectors import Quat
from rigsim.model import WORLD, Body, Custom, Model, Scene
from rigsim.world.commands.characters import commands_of
from rigsim.world.commands.queue import Command, carry_out
from rigsim.world.packing.templates import SURFACE, realms
from rigsim.world.stepping.simulation import Simulation, describe_failure

M = TypeVar("M", bound=Model)
_SETTINGS = ("rate", "substeps", "ground", "sleep", "dimension")
_NAMING_KEYS = ("body_a", "body_b", "fixed_body_a", "fixed_body_b", "character", "body", "joint")


def prefixed(copy: int, name: str) -> str:
    return name if name == WORLD else f"{copy}/{name}"


def unprefixed(name: str) -> str:
    return name.partition("/")[2]


def shared_settings(scenes: Iterable[Scene]) -> list[Hashable]:
    """Return a key for each scene. Those with equal keys can be copies in one world."""
    known: dict[int, bool] = {}

    def key(scene: Scene) -> Hashable:
        rigs = [character.rig for character in scene.characters.values()]
        known.update({id(rig): _bounces(rig.bodies.values()) for rig in rigs if id(rig) not in known})
        bouncy = _bounces(scene.bodies.values()) or any(known[id(rig)] for rig in rigs)
        return *(getattr(scene, setting) for setting in _SETTINGS), bouncy or scene.restitution > 0

    return [key(scene) for scene in scenes]


def _bounces(bodies: Iterable[Body]) -> bool:
    return any(shape.restitution for body in bodies if body.collide for shape in body.shapes)


def _renamed(copy: int, model: M) -> M:
    """Return a joint or a timeline entry that names a copy's things."""
    if isinstance(model, Custom):
        bodies = Named({alias: prefixed(copy, name) for alias, name in model.bodies.items()})
        return model.model_copy(update={"bodies": bodies})
    names = {key: name for key in _NAMING_KEYS if (name := model.__dict__.get(key))}
    return model.model_copy(update={key: prefixed(copy, name) for key, name in names.items()})


def _merged(scenes: Sequence[Scene]) -> Scene:
    """Each scene has been checked, so their union is not checked again. It has no timeline."""
    copies = list(enumerate(scenes))
    return scenes[0].model_copy(
        update={
            "bodies": Named({prefixed(n, name): body for n, scene in copies for name, body in scene.bodies.items()}),
            "characters": Named({prefixed(n, name): c for n, scene in copies for name, c in scene.characters.items()}),
            "joints": Named({prefixed(n, name): _renamed(n, j) for n, s in copies for name, j in s.joints.items()}),
            "no_collide": tuple((prefixed(n, a), prefixed(n, b)) for n, scene in copies for a, b in scene.no_collide),
            "timeline": (),
            "expect": (),
        }
    )


def _rows_by_owner(owners: Array, count: int) -> list[Array]:
    order = np.argsort(owners, kind="stable")
    return np.split(order, np.searchsorted(owners[order], np.arange(count)))[1:]


class Copies(Simulation):
    """A simulation of scenes with equal `shared_settings`. Each copy has its own clock, and fails by itself."""

    def __init__(self, scenes: Sequence[Scene], threads: int) -> None:
        super().__init__(_merged(scenes), threads)
        w, count = self.arrays, len(scenes)
        self.scenes, self.errors = scenes, dict[int, str]()
        self.is_running, self.starts = np.ones(count, bool), np.zeros(count, np.int64)
        """For each copy: whether it moves, and the world's frame at which it began."""
        self.cluster_owners = np.array([-1, *(int(unit.name.partition("/")[0]) for unit in self.layout.packed[1:])])
        self.body_owners = self.cluster_owners[w.body_links["cluster"]]
        self.joint_owners = np.maximum(*(self.body_owners[w.joint_ends[end]] for end in ("body_a", "body_b")))
        for name, tie in self.layout.ties.items():
            self.joint_owners[tie.row] = int(name.partition("/")[0])
        self.body_rows = _rows_by_owner(self.body_owners, count)
        """For each copy, in the order of a `World`."""
        self._settle_realms()
        self._first_states = w.bodies.copy()
        self._scripts = [self._script(copy, scene) for copy, scene in enumerate(scenes)]
        self._due: dict[int, dict[int, list[Command]]] = {}
        self._is_stale = False
        for copy in range(count):
            self.restart(copy)

    def _settle_realms(self) -> None:
        """Give each copy its own gravity, ground, and default surface. Realm 0 is the fixed world's."""
        w = self.arrays
        w.clusters["realm"], w.realms = self.cluster_owners + 1, realms([self.scene, *self.scenes])
        self.solver.share()
        shapes = w.shapes[1:]
        for field in SURFACE:
            inherited = np.concatenate([unit.template.inherited[field] for unit in self.layout.packed])
            shapes[field][inherited] = w.realms[field][self.body_owners[shapes["body"][inherited]] + 1]

    def _script(self, copy: int, scene: Scene) -> dict[int, list[Command]]:
        script: dict[int, list[Command]] = {}
        for cue in scene.timeline:
            script.setdefault(cue.frame, []).extend(commands_of(self.layout, _renamed(copy, cue), from_timeline=True))
        return script

    def restart(self, copy: int) -> None:
        """Set a copy's clock to 0, with its whole timeline to come."""
        self._unschedule(copy)
        self.errors.pop(copy, None)
        self.is_running[copy], self.starts[copy] = True, self.frame
        for frame, commands in self._scripts[copy].items():
            self._due.setdefault(self.frame + frame, {})[copy] = commands

    def _unschedule(self, copy: int) -> None:
        for frame in self._scripts[copy]:
            self._due.get(int(self.starts[copy]) + frame, {}).pop(copy, None)

    def reconnect(self) -> None:
        """Wait for the step, as many copies may ask in one frame."""
        self.rate_again()
        self._is_stale = True

    def begin_step(self) -> None:
        """Apply the entries with which each copy's next frame begins."""
        for copy, commands in self._due.pop(self.frame, {}).items():
            try:
                carry_out(self, *commands)
            except RigsimError as error:
                self.errors[copy] = str(error).replace(prefixed(copy, ""), "")
                self.park([copy])

    def step(self) -> None:
        self.begin_step()
        if self._is_stale:
            self._is_stale = False
            super().reconnect()
        if not self.advance():
            self._park_failures()
        self.events = self._rated().break_overloaded(self)

    def _park_failures(self) -> None:
        w = self.arrays
        with np.errstate(all="ignore"):  # as `store_bodies` decides it
            x, y, z = (abs(w.bodies["position"]) + abs(w.bodies["velocity"]) + abs(w.bodies["spin"])).T
            turn = Quat(*w.bodies["rotation"].T)
            lost = ~((x + y + z < np.float32(HUGE)) & (abs(turn.dot(turn) - 1) < np.float32(UNIT_TOLERANCE)))
        failed = np.unique(self.body_owners[lost]).tolist()
        for copy in failed:
            rows = self.body_rows[copy]
            names = [unprefixed(self.layout.body_names[row]) for row in rows]
            self.errors[copy] = describe_failure(w.bodies[rows], names, self.frame - int(self.starts[copy]))
        self.park(failed)
        w.options[0].failed = 0

    def chosen(self, copies: Sequence[int] | Array) -> Array:
        """Return a mask to index with owners. The fixed world's owner is −1, which is never chosen."""
        mask = np.zeros(len(self.scenes) + 1, bool)
        mask[np.asarray(copies, np.int64)] = True
        return mask

    def park(self, copies: Sequence[int]) -> None:
        """Make some copies scenery, in a finite state, so that they cost nothing and harm nothing."""
        w, mask = self.arrays, self.chosen(copies)
        bodies, clusters, joints = mask[self.body_owners], mask[self.cluster_owners], mask[self.joint_owners]
        w.bodies[bodies] = self._first_states[bodies]
        w.bodies["velocity"][bodies] = w.bodies["spin"][bodies] = w.clusters["cached"][clusters] = 0
        w.clusters["motion"][clusters], w.joint_states[joints], w.joint_ends["kind"][joints] = STATIC, 0, -1
        w.clocks["busy"][clusters[w.playbacks["cluster"]]] = 0
        self.is_running[list(copies)] = False
        for copy in copies:
            self._unschedule(copy)
