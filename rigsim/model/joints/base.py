"""The keys that every joint has, and those of a joint between two anchors."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, ClassVar

from rigsim.documents import bounds, scalars
from rigsim.documents.base import Model, setting
from rigsim.documents.faults import Fault, ValidationFailure
from rigsim.documents.values import Effort, Flag, Name, Point, numbers
from rigsim.maths.tuples import ZERO

BREAK_KEYS = {
    "break_force": "It breaks when its mean force is above this.",
    "break_torque": "It breaks when its mean torque is above this.",
    "break_error": "It breaks when it is further than this from where it should be, in metres or in radians.",
    "break_window": "How long force and torque are averaged over, for breaking. Left out, one frame.",
}
BreakError = Annotated[float, numbers(0, bounds.DISTANCE)]
BreakWindow = Annotated[float, numbers(0, bounds.BREAK_WINDOW)]

NO_TORQUE = dict.fromkeys(("max_torque", "break_torque"), "it exerts no torque of its own")
NO_FORCE = dict.fromkeys(("max_force", "break_force"), "it exerts only torque")


class Softness(Model):
    """Makes a joint give like a damped spring, whatever masses it holds."""

    frequency: Annotated[float, numbers(*bounds.FREQUENCY)] = setting(..., "How fast it would oscillate.", "Hz")
    damping_ratio: Annotated[float, numbers(0, bounds.DAMPING_RATIO)] = setting(1.0, "1 just stops overshoot.")


class JointBase(Model):
    """What all joints share."""

    TYPE: ClassVar[str] = "general"
    LIVE: ClassVar[tuple[str, ...]] = ("enabled", "collide", "softness", "max_force", "max_torque", *BREAK_KEYS)
    """The fields that can change while it is in a world."""
    UNUSED: ClassVar[Mapping[str, str]] = {}
    """The shared keys that this type refuses, each with the reason."""
    SHORTHAND: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    """The keys in world space, each with the keys that it sets."""

    enabled: Flag = setting(True, "Whether it acts at all.")
    collide: Flag = setting(False, "Whether the two bodies have contacts with each other.")
    softness: Softness | None = setting(None, "Left out, the joint is stiff.")
    max_force: Effort | None = setting(None, "The most force that it exerts; beyond that it gives way.", "N")
    max_torque: Effort | None = setting(None, "The most torque that it exerts; beyond that it gives way.", "N·m")
    break_force: Effort | None = setting(None, BREAK_KEYS["break_force"], "N")
    break_torque: Effort | None = setting(None, BREAK_KEYS["break_torque"], "N·m")
    break_error: BreakError | None = setting(None, BREAK_KEYS["break_error"])
    break_window: BreakWindow | None = setting(None, BREAK_KEYS["break_window"], "s")

    @property
    def ends(self) -> tuple[str, ...]:
        """The names of its bodies."""
        raise NotImplementedError

    def to_document(self) -> dict[str, Any]:
        own = super().to_document()
        shared = {key: own.pop(key) for key in JointBase.model_fields if key in own}
        return ({} if self.TYPE == JointBase.TYPE else {"type": self.TYPE}) | own | shared

    @classmethod
    def _sort_keys(cls, data: Mapping[Any, Any]) -> tuple[dict[str, Any], list[Fault]]:
        try:
            scalars.choice(data.get("type", cls.TYPE), [cls.TYPE])
        except ValidationFailure:
            message = f"a {cls.TYPE} joint is needed here."
            if cls.TYPE == JointBase.TYPE:
                message = "only a scene's joints have types. Remove it, and use `linear` and `angular`."
            raise ValidationFailure([Fault(("type",), message)]) from None
        return super()._sort_keys({key: value for key, value in data.items() if key != "type"})

    def _check(self) -> Iterator[Fault]:
        for key, reason in self.UNUSED.items():
            if getattr(self, key) is not None:
                yield Fault((key,), f"has no effect on this {self.TYPE} joint, because {reason}. Remove it.", True)
        for short, keys in self.SHORTHAND.items():
            for key in keys if getattr(self, short) is not None else ():
                if key in self.model_fields_set and getattr(self, key) is not None:
                    yield Fault((key,), f"has no effect, because `{short}` sets it. Keep one of the two.", True)


class _Bodies(Model):
    body_a: Name = setting(..., "The name of the child body.")
    body_b: Name = setting(..., "The name of the parent body.")


class Pair(JointBase, _Bodies):  # In this order, the two bodies are the first fields.
    """A joint between a child body A and a parent body B."""

    @property
    def ends(self) -> tuple[str, ...]:
        return (self.body_a, self.body_b)


class Anchored(Pair):
    """A joint between a point on A and a point on B."""

    LIVE = (*Pair.LIVE, "anchor_a", "anchor_b")
    SHORTHAND: ClassVar[Mapping[str, tuple[str, ...]]] = {
        "anchor": ("anchor_a", "anchor_b", "world_anchor_a", "world_anchor_b"),
        "world_anchor_a": ("anchor_a",),
        "world_anchor_b": ("anchor_b",),
    }

    anchor_a: Point = setting(ZERO, "The anchor in A's authored frame.", "m")
    anchor_b: Point = setting(ZERO, "The anchor in B's authored frame.", "m")
    anchor: Point | None = setting(None, "Shorthand for both anchors: one point in rig or world space.", "m")
    world_anchor_a: Point | None = setting(None, "Shorthand for anchor_a, in rig or world space.", "m")
    world_anchor_b: Point | None = setting(None, "Shorthand for anchor_b, in rig or world space.", "m")
