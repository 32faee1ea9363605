"""Pickles that outlive the layout.

A pickle names each class by its module. Those of worlds and definitions name only `rigsim.NAME`, and hold the rest as
plain data. The first release's name the modules of its day, which `_MOVED` keeps finding.
"""

import sys
from functools import cache, partial
from importlib.machinery import ModuleSpec
from pkgutil import resolve_name
from types import ModuleType
from typing import Any, SupportsIndex

_MOVED: dict[str, dict[str, str]] = {
    "exchange.importing.command": {},
    "exchange.motion.clips": {"Take": "exchange.motion.imported_clip:ImportedClip"},
    "model.animation": {},
    "model.body": {},
    "model.character": {},
    "model.checks": {},
    "model.checks.finding": {},
    "model.custom": {},
    "model.freedom": {},
    "model.joint": {},
    "model.joint_keys": {},
    "model.joint_types": {},
    "model.named": {"*": "documents.named"},
    "model.overrides": {},
    "model.provenance": {"*": "model.characters.provenance"},
    "model.rig": {},
    "model.shapes": {},
    "model.source": {"*": "documents.positions"},
    "replay.blocks": {"*": "replay.container"},
    "replay.checks": {},
    "replay.comparison": {"Tolerance": "replay.report:DriftBounds", "*": "replay.report"},
    "replay.edits": {"*": "replay.scene_diff"},
    "replay.roster": {"Roster": "replay.manifest:Manifest", "*": "replay.manifest"},
    "trials.batch": {},
    "trials.sweep": {},
    "trials.sweep_paths": {"*": "sweeps.paths"},
    "trials.sweep_plan": {"*": "sweeps.plan"},
    "trials.sweep_values": {"*": "sweeps.values"},
    "trials.trial_report": {},
    "trials.trial_results": {"*": "trials.results"},
    "trials.trials": {},
    "world.bodies": {},
    "world.characters": {},
    "world.joints": {},
    "world.listeners": {},
    "world.slots": {},
    "world.user_laws": {},
    "world.world": {},
}
"""Each module that a released pickle can name and that has gone, and where its private classes are now: one by its
old name, or `*` for those that kept theirs. Public names need no entry, unless a private class had one first."""


def _is_public(name: str) -> bool:
    return name in sys.modules["rigsim"].__all__


def _find_moved(places: dict[str, str], name: str) -> Any:
    if name in places:
        return resolve_name(f"rigsim.{places[name]}")
    if _is_public(name):
        return resolve_name(f"rigsim:{name}")
    if "*" in places and not name.startswith("__"):
        return resolve_name(f"rigsim.{places['*']}:{name}")
    raise AttributeError(name)


class _MovedModules:
    """An import hook that makes each module of `_MOVED` when it is asked for."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        package, _, module = name.partition(".")
        loader: Any = self
        return ModuleSpec(name, loader, is_package=True) if package == "rigsim" and module in _MOVED else None

    def create_module(self, spec: ModuleSpec) -> None:
        """Python's usual empty module will do."""

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = partial(_find_moved, _MOVED[module.__name__.partition(".")[2]])


def find_moved_modules() -> None:
    sys.meta_path.append(_MovedModules())


@cache
class _PublicName:
    """Is pickled in place of a class, and is loaded as that class."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __reduce__(self) -> tuple[Any, ...]:
        return resolve_name, (f"rigsim:{self.name}",)


class PickledByPublicName:
    """A public class whose pickles call it `rigsim.NAME`. It must define `__copy__` and `__deepcopy__` too."""

    __slots__ = ()

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        kind = type(self)
        if kind.__module__.startswith("rigsim.") and _is_public(kind.__name__):
            return object.__new__, (_PublicName(kind.__name__),), self.__getstate__()
        return super().__reduce_ex__(protocol)
