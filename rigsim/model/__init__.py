"""Immutable, validated rigs and scenes, and reading them from files."""

from rigsim.model.base import Model
from rigsim.model.body import Body
from rigsim.model.character import Character
from rigsim.model.freedom import SWING_MODES, TWIST_MODES, Angular, Cone, Drive, Linear
from rigsim.model.joint import Joint
from rigsim.model.loading import load_rig, load_scene
from rigsim.model.mass import MassFrame, mass_frame
from rigsim.model.mirror import Mirror
from rigsim.model.references import WORLD
from rigsim.model.rig import Rig
from rigsim.model.scene import Scene
from rigsim.model.shapes import Box, Capsule, Shape, Sphere

__all__ = [
    "SWING_MODES",
    "TWIST_MODES",
    "WORLD",
    "Angular",
    "Body",
    "Box",
    "Capsule",
    "Character",
    "Cone",
    "Drive",
    "Joint",
    "Linear",
    "MassFrame",
    "Mirror",
    "Model",
    "Rig",
    "Scene",
    "Shape",
    "Sphere",
    "load_rig",
    "load_scene",
    "mass_frame",
]
