"""Immutable, validated rigs and scenes, and reading them from files."""

from rigsim.model.animation import Clip, Key, Posture
from rigsim.model.base import Model
from rigsim.model.body import Body
from rigsim.model.character import Character
from rigsim.model.freedom import SWING_MODES, TWIST_MODES, Angular, Cone, Drive, Linear
from rigsim.model.joint import Joint
from rigsim.model.loading import load_clip, load_rig, load_scene
from rigsim.model.mass import MassFrame, mass_frame
from rigsim.model.mirror import Mirror
from rigsim.model.overrides import Override, SlotDefinition
from rigsim.model.references import WORLD
from rigsim.model.rig import Rig
from rigsim.model.scene import Scene
from rigsim.model.shapes import Box, Capsule, Shape, Sphere
from rigsim.model.timeline import Cue

__all__ = [
    "SWING_MODES",
    "TWIST_MODES",
    "WORLD",
    "Angular",
    "Body",
    "Box",
    "Capsule",
    "Character",
    "Clip",
    "Cone",
    "Cue",
    "Drive",
    "Joint",
    "Key",
    "Linear",
    "MassFrame",
    "Mirror",
    "Model",
    "Override",
    "Posture",
    "Rig",
    "Scene",
    "Shape",
    "SlotDefinition",
    "Sphere",
    "load_clip",
    "load_rig",
    "load_scene",
    "mass_frame",
]
