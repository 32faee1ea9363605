"""A rig as the solver's records: its bodies' template, its native joints, and how a character starts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from rigsim.kernels.data.joints import JointSettings
from rigsim.kernels.data.record_arrays import stack
from rigsim.kernels.lanes.vectors import ZERO, Quat, Vec3
from rigsim.maths.arrays import Array
from rigsim.model import Character, Joint, Rig, Scene
from rigsim.model.bodies.overlap import overlaps
from rigsim.model.characters.overrides import angular_in
from rigsim.world.packing.general_joints import joint_settings
from rigsim.world.packing.stature import stature_of
from rigsim.world.packing.templates import Motions, Template, placed_states


class RigTemplate(Template):
    """A template with a rig's native joints, in slot order."""

    def __init__(self, rig: Rig, scene: Scene) -> None:
        super().__init__(rig.bodies, scene, rig)
        self.joints: Mapping[str, Joint] = rig.joints
        centres, rotations = zip(*self.poses, strict=True)
        self.centres, self.rotations = Vec3(*np.transpose(centres)), Quat(*np.transpose(rotations))
        weights = np.array([frame.mass for frame in self.frames])
        self.weights = weights / (np.cumsum(weights)[-1] or 1.0)
        self.fixed = np.array([body.motion == "static" for body in self.definitions])
        self.excluded = np.array(self._excluded(rig), np.int64).reshape(-1, 2)
        self.root, self.joint_index = self.index[rig.root], {name: row for row, name in enumerate(rig.joints)}
        self.stature = stature_of(self, rig)
        self._native: dict[str, Array] = {}
        ends = [(self.index[joint.body_a], self.index[joint.body_b]) for joint in rig.joints.values()]
        self.ends = np.array(ends, np.int64).reshape(-1, 2)
        self.collide = np.array([joint.collide for joint in rig.joints.values()], bool)
        self.enabled = np.array([joint.enabled for joint in rig.joints.values()], bool)

    def _excluded(self, rig: Rig) -> list[tuple[int, int]]:
        """Return the pairs that never collide, apart from those that a joint decides."""
        allowed = [{self.index[j.body_a], self.index[j.body_b]} for j in rig.joints.values() if j.collide]
        overlapping = [(a, b) for a, b, _ in overlaps(self.definitions) if {a, b} not in allowed]
        return overlapping + [(self.index[a], self.index[b]) for a, b in rig.no_collide]

    def settings_of(self, joint: Joint, mode: str = "normal") -> Array:
        frames = (self.frames[self.index[end]] for end in (joint.body_a, joint.body_b))
        return joint_settings(joint, angular_in(joint, mode), *frames)

    def native_settings(self, mode: str) -> Array:
        if mode not in self._native:
            self._native[mode] = stack(
                [self.settings_of(joint, mode) for joint in self.joints.values()], JointSettings.dtype
            )
        return self._native[mode]

    def at_rest(self) -> Motions:
        return self.centres, self.rotations, ZERO, ZERO

    def start(self, placed: Character) -> Array:
        states: Array = self.start_all([placed], self.at_rest())[0]
        return states

    def start_all(self, characters: Sequence[Character], motions: Motions) -> Array:
        """Return the (characters, bodies) states with which they begin, given those of the bodies in rig space."""
        position, rotation, velocity, angular_velocity = (
            np.array([getattr(character, key) for character in characters], np.float64).T[..., None]
            for key in ("position", "rotation", "velocity", "angular_velocity")
        )
        (centres, rotations, velocities, spins), back = motions, Quat(*rotation).inverse()
        spin, weights = back.rotate(Vec3(*angular_velocity)), self.weights
        middle = Vec3(*(np.cumsum(part * weights)[-1] for part in centres))  # unlike sum, cumsum has one order
        velocities = velocities + back.rotate(Vec3(*velocity)) + spin.cross(centres - middle)
        states = placed_states((centres, rotations, velocities, spins + spin), Vec3(*position), Quat(*rotation))
        states["velocity"][:, self.fixed] = states["spin"][:, self.fixed] = 0
        return states
