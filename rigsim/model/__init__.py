"""Immutable, validated rigs and scenes, and reading them from files."""

from rigsim.documents.base import Model
from rigsim.model.bodies.body import Body, mass_frame
from rigsim.model.bodies.mass import MassFrame
from rigsim.model.bodies.shapes import Box, Capsule, HeightField, Hull, Mesh, Shape, Sphere
from rigsim.model.characters.character import Character, GetUpClips
from rigsim.model.characters.clip import Clip, Key
from rigsim.model.characters.mirror import Mirror
from rigsim.model.characters.overrides import Override, SlotDefinition
from rigsim.model.characters.posture import Posture
from rigsim.model.characters.profiles.profile import Profile
from rigsim.model.characters.reflexes import Assist
from rigsim.model.characters.rig import Rig
from rigsim.model.expectations import Expectation, Measure
from rigsim.model.joints.base import Softness
from rigsim.model.joints.catalogue import (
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
from rigsim.model.joints.custom import Custom
from rigsim.model.joints.general import Joint
from rigsim.model.joints.limits import SWING_MODES, TWIST_MODES, Angular, Cone, Drive, Linear
from rigsim.model.joints.local_frames import resolve_joint
from rigsim.model.joints.references import WORLD
from rigsim.model.loading import load_clip, load_profile, load_rig, load_scene
from rigsim.model.scene import Scene
from rigsim.model.timeline import Cue
from rigsim.model.tolerance import Tolerance

__all__ = [
    "SWING_MODES",
    "TWIST_MODES",
    "WORLD",
    "Angle",
    "Angular",
    "AnyJoint",
    "Assist",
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
    "GetUpClips",
    "HeightField",
    "Hinge",
    "Hull",
    "Joint",
    "Key",
    "Line",
    "Linear",
    "MassFrame",
    "Measure",
    "Mesh",
    "Mirror",
    "Model",
    "Motor",
    "Override",
    "Pivot",
    "Posture",
    "Profile",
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
    "Tolerance",
    "Weld",
    "load_clip",
    "load_profile",
    "load_rig",
    "load_scene",
    "mass_frame",
    "resolve_joint",
]
