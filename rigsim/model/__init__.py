"""Immutable, validated rigs and scenes, and reading them from files."""

from rigsim.model.animation import Clip, Key, Posture
from rigsim.model.base import Model
from rigsim.model.body import Body
from rigsim.model.character import Character
from rigsim.model.custom import Custom
from rigsim.model.expectations import Expectation, Measure
from rigsim.model.freedom import SWING_MODES, TWIST_MODES, Angular, Cone, Drive, Linear
from rigsim.model.joint import Joint
from rigsim.model.joint_keys import Softness
from rigsim.model.joint_types import (
    Angle,
    AnyJoint,
    Distance,
    Hinge,
    Line,
    Motor,
    Pivot,
    Pulley,
    Slider,
    SpeedMotor,
    Spring,
    Weld,
)
from rigsim.model.loading import load_clip, load_rig, load_scene
from rigsim.model.mass import MassFrame, mass_frame
from rigsim.model.mirror import Mirror
from rigsim.model.overrides import Override, SlotDefinition
from rigsim.model.references import WORLD
from rigsim.model.resolving import resolve_joint
from rigsim.model.rig import Rig
from rigsim.model.scene import Scene
from rigsim.model.shapes import Box, Capsule, Shape, Sphere
from rigsim.model.timeline import Cue

__all__ = [
    "SWING_MODES",
    "TWIST_MODES",
    "WORLD",
    "Angle",
    "Angular",
    "AnyJoint",
    "Body",
    "Box",
    "Capsule",
    "Character",
    "Clip",
    "Cone",
    "Cue",
    "Custom",
    "Distance",
    "Drive",
    "Expectation",
    "Hinge",
    "Joint",
    "Key",
    "Line",
    "Linear",
    "MassFrame",
    "Measure",
    "Mirror",
    "Model",
    "Motor",
    "Override",
    "Pivot",
    "Posture",
    "Pulley",
    "Rig",
    "Scene",
    "Shape",
    "Slider",
    "SlotDefinition",
    "Softness",
    "SpeedMotor",
    "Sphere",
    "Spring",
    "Weld",
    "load_clip",
    "load_rig",
    "load_scene",
    "mass_frame",
    "resolve_joint",
]
