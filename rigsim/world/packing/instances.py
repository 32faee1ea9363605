"""What a world is made of, and where each thing lies in the arrays."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from rigsim.maths.arrays import Array
from rigsim.model import AnyJoint, Body, Character, Joint
from rigsim.model.characters.reflexes import LEGS
from rigsim.world.packing.character_control import CharacterControl
from rigsim.world.packing.rig_templates import RigTemplate
from rigsim.world.packing.templates import Template


class Instance:
    """One cluster: a character, a lone body, or the fixed world."""

    cluster = first_body = first_serial = 0
    has_state = False
    """Whether it has been packed before, so that a repack must carry its state and not start it."""
    document: Mapping[str, Any] | None = None
    """What added it, if it is not the scene's own."""

    def __init__(self, name: str, definition: Character | Body, template: Template) -> None:
        self.name, self.definition, self.template = name, definition, template

    @property
    def bodies(self) -> slice:
        return slice(self.first_body, self.first_body + len(self.template.index))

    @property
    def body_names(self) -> list[str]:
        return [self.name]


class CharacterInstance(Instance):
    """A character."""

    definition: Character
    template: RigTemplate
    number = first_joint = 0

    def __init__(self, name: str, definition: Character, template: RigTemplate, control: CharacterControl) -> None:
        super().__init__(name, definition, template)
        self.rig, self.control = definition.rig, control
        self.windows: dict[str, Array] = {}
        """The recent impulses of the slots that have a `break_window`."""

    @property
    def root(self) -> int:
        return self.first_body + self.template.root

    def foot(self, side: int) -> str:
        """Return the name in the world of a humanoid's left or right foot."""
        return f"{self.name}.{self.rig.joints[LEGS[side][-1]].body_a}"

    @property
    def joints(self) -> slice:
        return slice(self.first_joint, self.first_joint + len(self.template.joints))

    @property
    def body_names(self) -> list[str]:
        return [f"{self.name}.{part}" for part in self.template.index]


@dataclass(eq=False)
class SceneJoint:
    """A joint of the scene, as opposed to a character's slot."""

    name: str
    definition: AnyJoint
    broken: bool = False
    row: int = 0
    rows: slice = field(default_factory=lambda: slice(0))
    ends: slice = field(default_factory=lambda: slice(0))
    id: int = 0
    is_added: bool = False
    has_state: bool = False
    lost: str | None = None
    """The body or character whose removal took it out of the world."""
    windows: dict[str, Array] = field(default_factory=dict)
    """Its recent impulses, under its own name, if it has a `break_window`."""

    @property
    def is_capped(self) -> bool:
        joint = self.definition
        return joint.TYPE != "motor" and (joint.max_force is not None or joint.max_torque is not None)

    @property
    def is_row_joint(self) -> bool:
        """Whether it is solved as a law's rows, and not by the general joint's own kernels."""
        return not isinstance(self.definition, Joint) or self.definition.softness is not None or self.is_capped


def owners_of(joint: AnyJoint) -> list[str]:
    """Return the names of the instances that a joint holds."""
    return list(dict.fromkeys(end.partition(".")[0] for end in joint.ends))
