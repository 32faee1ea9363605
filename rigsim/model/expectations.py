"""What can be measured in a run, and what a scene says must hold."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, NamedTuple, Protocol

from pydantic import PlainValidator, ValidationInfo, field_validator

from rigsim.documents import bounds, scalars
from rigsim.documents.base import Model, plain, setting
from rigsim.documents.faults import Fault, ValidationFailure, shown, suggestion
from rigsim.documents.values import Name, choices, each, is_list
from rigsim.model.bodies.body import Body
from rigsim.model.characters.character import Character
from rigsim.model.characters.overrides import slot_name


class Quantity(NamedTuple):
    unit: str
    scopes: tuple[str, ...]
    """The keys, besides `character`, that can narrow it."""
    statistic: str = "max"
    """The usual one."""


_OF_JOINTS, _OF_BODIES = ("slot", "joint"), ("body",)
QUANTITIES = {
    "joint_gap": Quantity("m", _OF_JOINTS),
    "limit_excess": Quantity("rad", _OF_JOINTS),
    "joint_force": Quantity("N", _OF_JOINTS),
    "joint_torque": Quantity("N·m", _OF_JOINTS),
    "tracking_error": Quantity("rad", ("slot",)),
    "broken_joints": Quantity("", _OF_JOINTS),
    "misses": Quantity("", _OF_JOINTS),
    "substeps": Quantity("", _OF_BODIES),
    "penetration": Quantity("m", _OF_BODIES),
    "jitter": Quantity("m/s", _OF_BODIES),
    "peak_acceleration": Quantity("m/s²", _OF_BODIES),
    "settle_time": Quantity("s", _OF_BODIES, "final"),
    "energy_gained": Quantity("J", _OF_BODIES),
    "position": Quantity("m", _OF_BODIES, "final"),
    "assist_force": Quantity("N", ()),
    "assist_torque": Quantity("N·m", ()),
    "steps": Quantity("", ()),
    "falls": Quantity("", ()),
    "standing": Quantity("", (), "final"),
}
AXES = ("x", "y", "z")
_STATISTICS = ("max", "min", "mean", "final")
_END = "end"


def _statistic(value: object) -> str:
    text = shown(value).strip().lower()
    if text[:1] == "p" and text[1:2].isdigit():
        return "p" + repr(scalars.number(text[1:], 0, 100)).removesuffix(".0")
    return scalars.choice(value, (*_STATISTICS, "p99"))


def _window(value: object) -> tuple[int, int | None]:
    def frame(given: object) -> int | None:
        is_end = given is None or (isinstance(given, str) and given == _END)
        return None if is_end else scalars.whole(given, 0, bounds.FRAMES)

    first, last = each(value, frame, "[first, last] or [first, end]", 2) if is_list(value) else (frame(value),) * 2
    if first is None:
        raise ValidationFailure("must begin at a frame's number. For the last frame alone, write `statistic: final`.")
    if last is not None and last < max(first, 1):
        raise ValidationFailure("holds no frame. The first frame of a run is 1, and the last comes after the first.")
    return first, last


class Measure(Model):
    """One number from a run. Each frame gives the worst among the chosen joints or bodies; a statistic sums them up."""

    measure: Annotated[str, choices(tuple(QUANTITIES))] = setting(..., "What to measure, such as joint_gap.")
    character: Name | None = setting(None, "Only this character.")
    slot: Name | None = setting(None, "Only this slot, by name or number.")
    body: Name | None = setting(None, "Only this body or part.")
    joint: Name | None = setting(None, "Only this joint of the scene.")
    frames: Annotated[tuple[int, int | None], PlainValidator(_window)] | None = setting(
        None, "One frame, [first, last] or [first, end]. Left out, the whole run; for jitter, its last second."
    )
    statistic: Annotated[str, PlainValidator(_statistic)] | None = setting(
        None, "max, min, mean, final, or a percentile such as p99. Left out, max; for position and standing, final."
    )
    axis: Annotated[str, choices(AXES)] | None = setting(None, "Which coordinate of a position.")

    @property
    def unit(self) -> str:
        """The SI unit of its values. A count has none."""
        return QUANTITIES[self.measure].unit

    @property
    def summary(self) -> str:
        """The statistic in force."""
        return self.statistic or QUANTITIES[self.measure].statistic

    @property
    def label(self) -> str:
        """A name for a column, such as `joint_gap` or `position:rider.head:z:min:60-end`."""
        scope = ".".join(name for name in (self.character, self.slot, self.body, self.joint) if name)
        window = self.frames and f"{self.frames[0]}-{self.frames[1] or _END}"
        return ":".join(part for part in (self.measure, scope, self.axis, self.statistic, window) if part)

    def window(self, rate: float, frames: int) -> tuple[int, int]:
        """Return its first and last frame in a run of that length, or raise a ValidationFailure."""
        first, last = self.frames or (max(frames - round(rate) + 1, 0) if self.measure == "jitter" else 0, None)
        if (needed := max(first, last or 1)) > frames:
            raise ValidationFailure(
                [Fault(("frames",), f"needs frame {needed}, but the run has {frames}. Run for longer.")]
            )
        return first, last or frames

    def _check(self) -> Iterator[Fault]:
        scopes = QUANTITIES[self.measure].scopes
        for key in (*_OF_JOINTS, *_OF_BODIES):
            if getattr(self, key) is not None and key not in scopes:
                yield Fault((key,), f"cannot narrow {self.measure}. Use {' or '.join(('character', *scopes))}.", True)
        if self.joint is not None and (self.character is not None or self.slot is not None):
            yield Fault(("joint",), "is a joint of the scene, so it takes no `character` or `slot`.", True)
        if self.measure == "position" and self.axis is None:
            yield Fault(("axis",), "is missing. A position needs x, y or z.")
        if self.measure != "position" and self.axis is not None:
            yield Fault(("axis",), f"has no effect on {self.measure}. Remove it.", True)
        if self.measure == "settle_time" and self.statistic is not None:
            yield Fault(("statistic",), "has no effect, as a run has one settle_time. Remove it.", True)

    def _spell(self, name: str, value: Any) -> Any:
        if name == "frames":
            return [value[0], value[1] or _END]
        return scalars.spell_angle(value) if name in ("min", "max") and self.unit == "rad" else plain(value)


class Expectation(Measure):
    """A measure, and the bounds that it must keep."""

    min: float | None = setting(None, "The least that the measure may be.")
    max: float | None = setting(None, "The most that the measure may be.")

    @field_validator("min", "max", mode="plain")
    @classmethod
    def _read_bound(cls, value: object, info: ValidationInfo) -> float | None:
        if value is None or "measure" not in info.data:  # the measure's own mistake is reported
            return None
        return scalars.angle(value) if QUANTITIES[info.data["measure"]].unit == "rad" else scalars.number(value)

    def holds(self, value: float) -> bool:
        return (self.min is None or value >= self.min) and (self.max is None or value <= self.max)

    def _check(self) -> Iterator[Fault]:
        yield from super()._check()
        if self.min is None and self.max is None:
            yield Fault((), "expects nothing. Add `max` or `min`.")
        elif self.min is not None and self.max is not None and self.min > self.max:
            yield Fault(("min",), "is above `max`, so nothing can pass. Swap them.")


class Contents(Protocol):
    """What a measure can name in a scene."""

    @property
    def bodies(self) -> Mapping[str, Body]: ...
    @property
    def characters(self) -> Mapping[str, Character]: ...
    @property
    def joints(self) -> Mapping[str, object]: ...


class Subjects(NamedTuple):
    """The joints or the bodies of a scene that a measure covers."""

    own: list[str]
    """The scene's own."""
    parts: Mapping[str, str | None]
    """By character: one slot or part, or None for all."""


def _require(key: str, kind: str, name: str, known: Mapping[str, Any], owner: str = "this scene") -> None:
    if name not in known:
        raise ValidationFailure([Fault((key,), f"{owner} has no {kind} named {name}. {suggestion(name, known)}")])


def _one_of_each(measure: Measure, scene: Contents, characters: list[str], body: str | None) -> dict[str, str | None]:
    """Return the named slot or part of each character that has it. One at least must."""
    key, found, faults = "body" if body else "slot", dict[str, str | None](), []
    for name in characters:
        rig = scene.characters[name].rig
        try:
            if body:
                _require(key, "part", body, rig.bodies, name)
            found[name] = body or slot_name(rig, measure.slot)
        except ValidationFailure as failure:
            faults.append(Fault((key,), failure.faults[0].message))
    if not found:
        raise ValidationFailure(faults[:1] or [Fault((key,), "this scene has no characters.")])
    return found


def subjects_of(measure: Measure, scene: Contents) -> Subjects:
    """Return what a measure covers, or raise a ValidationFailure if it names what the scene lacks."""
    character, body = measure.character, measure.body
    if measure.joint is not None:
        _require("joint", "joint", measure.joint, scene.joints)
        return Subjects([measure.joint], {})
    if body is not None and character is None:
        owner, dot, part = body.partition(".")
        if body in scene.bodies:
            return Subjects([body], {})
        if dot and owner in scene.characters:
            character, body = owner, part
        elif not any(body in each.rig.bodies for each in scene.characters.values()):
            parts = {f"{name}.{part}": None for name, each in scene.characters.items() for part in each.rig.bodies}
            _require("body", "body", body, {**scene.bodies, **parts})
    if character is not None:
        _require("character", "character", character, scene.characters)
    characters = list(scene.characters) if character is None else [character]
    if body is not None or measure.slot is not None:
        return Subjects([], _one_of_each(measure, scene, characters, body))
    scopes = () if character else QUANTITIES[measure.measure].scopes
    own = [name for name, each in scene.bodies.items() if each.motion == "dynamic"] if "body" in scopes else []
    return Subjects(list(scene.joints) if "joint" in scopes else own, dict.fromkeys(characters))


def check_expectations(expectations: Sequence[Expectation], scene: Contents) -> Iterator[Fault]:
    for index, expectation in enumerate(expectations):
        scopes = QUANTITIES[expectation.measure].scopes
        kind = "bodies" if "body" in scopes else "joints" if scopes else "characters"
        try:
            own, parts = subjects_of(expectation, scene)
            if not own and not any(not scopes or getattr(scene.characters[name].rig, kind) for name in parts):
                raise ValidationFailure(f"covers no {kind}, so it could never fail. Remove it.")
        except ValidationFailure as failure:
            yield from failure.under("expect", index)
