"""What a world is made of, and where each thing lies in the arrays."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rigsim.kernels.data.joints import JointSettings
from rigsim.kernels.data.record_arrays import stack
from rigsim.maths.arrays import Array
from rigsim.model import AnyJoint, Body, Character, Joint, Rig, Scene
from rigsim.model.characters.overrides import angular_in
from rigsim.model.characters.reflexes import LEGS
from rigsim.world.packing.character_control import CharacterControl
from rigsim.world.packing.general_joints import joint_settings
from rigsim.world.packing.stature import stature_of
from rigsim.world.packing.templates import Template


class RigTemplate(Template):
    """A template with a rig's native joints, in slot order."""

    def __init__(self, rig: Rig, scene: Scene) -> None:
        super().__init__(rig.bodies, scene, rig)
        self.root, self.joint_index = self.index[rig.root], {name: row for row, name in enumerate(rig.joints)}
        self.stature = stature_of(self, self.root)
        self._native: dict[str, Array] = {}
        ends = [(self.index[joint.body_a], self.index[joint.body_b]) for joint in rig.joints.values()]
        self.ends = np.array(ends, np.int64).reshape(-1, 2)
        self.collide = np.array([joint.collide for joint in rig.joints.values()], bool)
        self.enabled = np.array([joint.enabled for joint in rig.joints.values()], bool)

    def settings_of(self, joint: Joint, mode: str = "normal") -> Array:
        frames = (self.frames[self.index[end]] for end in (joint.body_a, joint.body_b))
        return joint_settings(joint, angular_in(joint, mode), *frames)

    def native_settings(self, mode: str) -> Array:
        if mode not in self._native:
            self._native[mode] = stack(
                [self.settings_of(joint, mode) for joint in self.joints.values()], JointSettings.dtype
            )
        return self._native[mode]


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
