"""Several scenes as one: each is a copy under a prefixed name, and none meets another."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np

from rigsim.documents.named import Named
from rigsim.errors import RigsimError
from rigsim.kernels.data.tables import STATIC
from rigsim.maths.arrays import Array
from rigsim.model import WORLD, Body, Custom, Model, Scene
from rigsim.world import (
    Breaker,
    Command,
    WorldState,
    apply_commands,
    commands_by_frame,
    describe_failure,
    take_events,
    warn_of_wall,
)

M = TypeVar("M", bound=Model)
_SETTINGS = ("rate", "substeps", "tolerance", "max_substeps", "ground", "sleep", "dimension")
_NAMING_KEYS = ("body_a", "body_b", "fixed_body_a", "fixed_body_b", "character", "body", "joint", "relative_to")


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
    """Return a body, a joint or a timeline entry that names a copy's things."""
    if isinstance(model, Custom):
        bodies = Named({alias: prefixed(copy, name) for alias, name in model.bodies.items()})
        return model.model_copy(update={"bodies": bodies})
    names = {key: name for key in _NAMING_KEYS if (name := model.__dict__.get(key))}
    return model.model_copy(update={key: prefixed(copy, name) for key, name in names.items()}) if names else model


def _merged(scenes: Sequence[Scene]) -> Scene:
    """Each scene has been checked, so their union is not checked again. It has no timeline."""
    copies = list(enumerate(scenes))
    return scenes[0].model_copy(
        update={
            "bodies": Named({prefixed(n, name): _renamed(n, b) for n, s in copies for name, b in s.bodies.items()}),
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


class MultiWorld:
    """One state for scenes with equal `shared_settings`. Each copy has its own clock, and fails by itself."""

    def __init__(self, scenes: Sequence[Scene], threads: int) -> None:
        self.state = WorldState(_merged(scenes), threads)
        self.events: list[dict[str, Any]] = []
        """The breaks and the reactions of the last step."""
        self._breaker = Breaker(self.state)
        w, count = self.state.arrays, len(scenes)
        self.scenes, self.errors = scenes, dict[int, str]()
        self.is_running, self.starts = np.ones(count, bool), np.zeros(count, np.int64)
        """For each copy: whether it moves, and the world's frame at which it began."""
        self.cluster_owners = np.array(
            [-1, *(int(instance.name.partition("/")[0]) for instance in self.state.packed.packed_instances[1:])]
        )
        self.body_owners = self.cluster_owners[w.body_topology["cluster"]]
        self.joint_owners = np.maximum(*(self.body_owners[w.joint_ends[end]] for end in ("body_a", "body_b")))
        for name, joint in self.state.packed.scene_joints.items():
            self.joint_owners[joint.row] = int(name.partition("/")[0])
        self.body_rows = _rows_by_owner(self.body_owners, count)
        """For each copy, in the order of a `World`."""
        self.state.separate(self.cluster_owners + 1, [self.state.scene, *scenes])  # Scene 0 is the fixed world's.
        self._first_states = w.bodies.copy()
        self._scripts = [
            commands_by_frame(self.state.packed, (_renamed(copy, cue) for cue in scene.timeline))
            for copy, scene in enumerate(scenes)
        ]
        self._due: dict[int, dict[int, list[Command]]] = {}
        for copy in range(count):
            self.restart(copy)

    def restart(self, copy: int) -> None:
        """Set a copy's clock to 0, with its whole timeline to come."""
        self._unschedule(copy)
        self.errors.pop(copy, None)
        self.is_running[copy], self.starts[copy] = True, self.state.frame
        for frame, commands in self._scripts[copy].items():
            self._due.setdefault(self.state.frame + frame, {})[copy] = commands

    def _unschedule(self, copy: int) -> None:
        for frame in self._scripts[copy]:
            self._due.get(int(self.starts[copy]) + frame, {}).pop(copy, None)

    def begin_step(self) -> None:
        """Apply the entries with which each copy's next frame begins."""
        for copy, commands in self._due.pop(self.state.frame, {}).items():
            try:
                apply_commands(self.state, *commands)
            except RigsimError as error:
                self.errors[copy] = str(error).replace(prefixed(copy, ""), "")
                self.freeze([copy])

    def step(self) -> None:
        self.begin_step()
        if not self.state.advance():
            self._freeze_failures()
        self.events = self._breaker.break_overloaded() + take_events(self.state)
        stops = [
            (unprefixed(name), unprefixed(wall), self.state.frame - int(self.starts[int(name.partition("/")[0])]))
            for name, wall in self.state.stopped
        ]
        for stop in dict.fromkeys(stops):
            warn_of_wall(*stop)

    def _freeze_failures(self) -> None:
        w = self.state.arrays
        failed = np.unique(self.body_owners[self.state.find_failed()]).tolist()
        for copy in failed:
            rows = self.body_rows[copy]
            names = [unprefixed(self.state.packed.body_names[row]) for row in rows]
            self.errors[copy] = describe_failure(w.bodies[rows], names, self.state.frame - int(self.starts[copy]))
        self.freeze(failed)
        w.options[0].failed = 0

    def chosen(self, copies: Sequence[int] | Array) -> Array:
        """Return a mask to index with owners. The fixed world's owner is −1, which is never chosen."""
        mask = np.zeros(len(self.scenes) + 1, bool)
        mask[np.asarray(copies, np.int64)] = True
        return mask

    def freeze(self, copies: Sequence[int]) -> None:
        """Make some copies static, in a finite state, so that they cost nothing and harm nothing."""
        w, mask = self.state.arrays, self.chosen(copies)
        bodies, clusters, joints = mask[self.body_owners], mask[self.cluster_owners], mask[self.joint_owners]
        w.bodies[bodies] = self._first_states[bodies]
        w.bodies["velocity"][bodies] = w.bodies["spin"][bodies] = w.clusters["cached"][clusters] = 0
        w.clusters["motion"][clusters], w.joint_states[joints], w.joint_ends["kind"][joints] = STATIC, 0, -1
        w.clocks["busy"][clusters[w.playbacks["cluster"]]] = 0
        self.is_running[list(copies)] = False
        for copy in copies:
            self._unschedule(copy)
