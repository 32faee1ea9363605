"""The keys of reflexes that a character never comes to use."""

from collections.abc import Iterator
from typing import NamedTuple

from rigsim.authoring.checks.finding import Finding
from rigsim.authoring.checks.location import Location
from rigsim.model.characters.character import Character
from rigsim.model.scene import Scene
from rigsim.model.timeline import Cue, in_order

_LIMP = "it is never in normal mode. Add `mode: normal`"


class _Stage(NamedTuple):
    """How a character is directed, from one entry to its next."""

    given: Character | Cue
    place: Location
    is_normal: bool
    root: str
    reflexes: tuple[str, ...]
    gets_up: bool

    def after(self, cue: Cue, place: Location) -> "_Stage":
        reflexes = self.reflexes if cue.reflexes is None else cue.reflexes
        gets_up = cue.get_up or "get_up" in reflexes
        is_normal = gets_up or cue.recover or (cue.mode == "normal" if cue.mode else self.is_normal)
        return _Stage(cue, place, is_normal, cue.root or self.root, reflexes, gets_up)


def _unused(place: Location, reason: str, value: object = None) -> Finding:
    return place.finding("unused-setting", reason, 1, "keys", value)


def _check_life(stages: list[_Stage]) -> Iterator[Finding]:
    """A get-up that an earlier entry began may still be under way, so any counts."""
    gets_up = any(stage.gets_up for stage in stages)
    if getattr(stages[0].given, "get_up_clips", None) and not gets_up:
        reason = "has no effect, because it never gets up. Add the reflex `get_up`, or remove this."
        yield _unused(stages[0].place.at("get_up_clips"), reason)
    for index, (given, place, *_) in enumerate(stages):
        later = [stage for stage in stages[index:] if stage.is_normal]
        if given.assist and not (gets_up or any(stage.root == "assisted" for stage in later)):
            reason = "has no effect, because it is never assisted in normal mode, and never gets up."
            yield _unused(place.at("assist"), f"{reason} Add `root: assisted` or the reflex `get_up`, or remove this.")
        if given.reflexes and "balance" in given.reflexes:
            later = [stage for stage in later if "balance" in stage.reflexes]
            if all(stage.root == "follow" for stage in later):
                cause = "its root always follows. Make that free or assisted" if later else _LIMP
                others = [name for name in given.reflexes if name != "balance"]
                value = others if others or isinstance(given, Cue) else None
                yield _unused(place.at("reflexes"), f"balance has no effect, because {cause}, or remove it.", value)


def check_reflexes(scene: Scene, location: Location) -> Iterator[Finding]:
    lives: dict[str, list[_Stage]] = {}
    for name, own in scene.characters.items():
        place, gets_up = location.at("characters", name), "get_up" in own.reflexes
        lives[name] = [_Stage(own, place, gets_up or own.mode == "normal", own.root, own.reflexes, gets_up)]
    for index, cue in in_order(scene.timeline):
        if cue.character:
            lives[cue.character].append(lives[cue.character][-1].after(cue, location.at("timeline", index)))
    for stages in lives.values():
        yield from _check_life(stages)
