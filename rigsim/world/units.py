"""What a world is made of, and where each thing lies in the arrays."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from rigsim.kernels.joints.words import JointSettings
from rigsim.kernels.lanes.core import Array
from rigsim.model import Body, Character, Joint, Rig, Scene
from rigsim.world.joint_records import joint_settings
from rigsim.world.templates import Template


class RigTemplate(Template):
    """A template with a rig's native joints, in slot order."""

    def __init__(self, rig: Rig, scene: Scene) -> None:
        super().__init__(rig.bodies, scene, rig)
        self._native: dict[str, Array] = {}
        ends = [(self.index[joint.body_a], self.index[joint.body_b]) for joint in rig.joints.values()]
        self.ends = np.array(ends, np.int64).reshape(-1, 2)
        self.collide = np.array([joint.collide for joint in rig.joints.values()], bool)

    def settings_of(self, joint: Joint, mode: str) -> Array:
        angular = joint.ragdoll_angular if mode == "ragdoll" and joint.ragdoll_angular else joint.angular
        return joint_settings(joint, angular, *(self.frames[self.index[end]] for end in (joint.body_a, joint.body_b)))

    def native_settings(self, mode: str) -> Array:
        if mode not in self._native:
            rows = [self.settings_of(joint, mode) for joint in self.joints.values()]
            self._native[mode] = stack(rows, JointSettings.dtype)
        return self._native[mode]


def stack(tables: list[Array], dtype: np.dtype[np.void]) -> Array:
    """Concatenate records as bytes: NumPy's own way is slow, and drops their padding."""
    return np.frombuffer(bytearray(b"".join(table.data for table in tables)), dtype)


@dataclass(eq=False)
class Unit:
    """A character, a lone body, or the fixed world: one cluster."""

    name: str
    definition: Character | Body
    template: Template
    cluster: int = 0
    first_body: int = 0
    first_joint: int = 0

    @property
    def bodies(self) -> slice:
        return slice(self.first_body, self.first_body + len(self.template.index))

    @property
    def joints(self) -> slice:
        return slice(self.first_joint, self.first_joint + len(self.template.joints))

    @property
    def body_names(self) -> list[str]:
        return [f"{self.name}.{part}" for part in self.template.index] if self.template.rig else [self.name]


@dataclass(eq=False)
class Tie:
    """A joint of the scene, as opposed to a character's slot."""

    name: str
    definition: Joint
    row: int = field(default=0)
