"""No setting is silently ignored: changing any field changes the motion, or is refused."""

import copy

import pytest

from rigsim import Angular, Body, DefinitionError, Joint, Linear, Scene, World

from .rigs import state_bits

TURNED = {"axis": [1, 2, 3], "angle": "3deg"}
CONE = {"swing": "cone", "swing_limit": "20deg", "twist": "limited", "twist_limit": ["-10deg", "10deg"]}
BALL = {"type": "sphere", "radius": 0.1}
ARM = {"position": [0.25, 0, 0], "shapes": [BALL]}
JOINT = {"body_a": "a", "body_b": "b", "anchor_b": [0.25, 0, 0], "linear": {"x": [-0.2, 0.01]}, "angular": CONE}
SCENE = {
    "format": "scene/1",
    "ground": True,
    "gravity": [-5, 0, -9],
    "bodies": {
        "a": ARM | {"position": [0.25, 0, 0.1], "velocity": [-3, 1, 0], "angular_velocity": [30, 20, 10]},
        "b": {"position": [0, 0, 0.1], "shapes": [BALL]},
        "c": {"position": [0, 0.3, 0.1], "shapes": [BALL]},
    },
    "joints": {"j": JOINT},
}
SHORT = {"joints": {"j": {"body_a": "a", "body_b": "b", "anchor": [0.1, 0, 0.1], "angular": CONE}}}

# A new value for each field.
CHANGES = {
    Body: {
        "position": [0.26, 0, 0.1],
        "rotation": TURNED,
        "relative_to": "c",
        "motion": "kinematic",
        "mass": 1,
        "density": 500,
        "center_of_mass": [0, 0.01, 0],
        "inertia": [0.02, 0.02, 0.03],
        "inertia_rotation": TURNED,
        "shapes": [BALL | {"radius": 0.09}],
        "collide": False,
        "velocity": [0, 0, 1],
        "angular_velocity": [0, 0, 1],
    },
    Joint: {
        "slot": 3,
        "body_a": "c",
        "body_b": "c",
        "anchor_a": [0, 0.01, 0],
        "anchor_b": [0.25, 0.01, 0],
        "rotation_a": TURNED,
        "rotation_b": TURNED,
        "linear_rotation_b": TURNED,
        "linear": {},
        "angular": {},
        "ragdoll_angular": {"swing": "free"},
        "drive": {"stiffness": 10},
        "collide": True,
        "anchor": [0.1, 0.05, 0.1],
        "twist_axis": [1, 1, 0],
        "hinge_axis": [1, 1, 0],
        "world_anchor_a": [0.25, 0.01, 0.1],
        "world_anchor_b": [0.25, 0.01, 0.1],
        "enabled": False,
        "softness": {"frequency": 2},
        "max_force": 1,
        "max_torque": 0.01,
        "break_force": 1,
        "break_torque": 0.01,
        "break_error": 1e-7,
        "break_window": 0.1,
    },
    Angular: {
        "swing": "free",
        "swing_limit": "10deg",
        "twist": "free",
        "twist_limit": ["-5deg", "5deg"],
        "swing_speed_limit": 1,
        "twist_speed_limit": 1,
        "friction": 0.1,
        "damping": 0.1,
    },
    Linear: {"x": "locked", "y": "free", "z": [-0.01, 0.01]},
}
PLACES = {
    Body: ["bodies", "a"],
    Joint: ["joints", "j"],
    Angular: ["joints", "j", "angular"],
    Linear: ["joints", "j", "linear"],
}
REFUSED = {"relative_to", "slot", "ragdoll_angular", "anchor", "world_anchor_b", "inertia_rotation", "swing", "twist"}


def changed(document, kind, **keys):
    block = document = copy.deepcopy(document)
    for key in PLACES[kind]:
        block = block[key]
    block.update(keys)
    return document


def outcome(document):
    world = World(Scene.from_document(document))
    world.step(20)
    return state_bits(world)


@pytest.mark.filterwarnings("ignore::rigsim.RigsimWarning")
@pytest.mark.parametrize(("kind", "field"), [(kind, field) for kind in CHANGES for field in kind.model_fields])
def test_changing_a_field_changes_the_motion_or_is_refused(kind, field):
    scene = changed(SCENE, Joint, break_force=100) if field == "break_window" else SCENE
    document = changed(scene, kind, **{field: CHANGES[kind][field]})
    if field in REFUSED:
        with pytest.raises(DefinitionError, match=field):
            outcome(document)
    else:
        assert outcome(document) != outcome(scene)


@pytest.mark.filterwarnings("ignore::rigsim.RigsimWarning")
@pytest.mark.parametrize(
    ("kind", "field", "document"),
    [
        (Joint, "anchor", SCENE | SHORT),
        (Joint, "world_anchor_b", SCENE | {"joints": {"j": {"body_a": "a", "body_b": "b"}}}),
        (Body, "inertia_rotation", changed(SCENE, Body, inertia=[0.02, 0.03, 0.04])),
        (Angular, "swing", changed(SCENE, Joint, angular={})),
        (Angular, "twist", changed(SCENE, Joint, angular={})),
    ],
)
def test_a_field_that_was_refused_acts_where_it_is_allowed(kind, field, document):
    assert outcome(changed(document, kind, **{field: CHANGES[kind][field]})) != outcome(document)


def test_ragdoll_angular_acts_in_a_rig():
    def character(**keys):
        rig = {"format": "rig/1", "bodies": {"a": ARM, "b": {"shapes": [BALL]}}, "joints": {"j": JOINT | keys}}
        rig["bodies"]["b"]["motion"] = "static"
        rig["bodies"]["a"] = ARM | {"center_of_mass": [0.05, 0, 0]}
        return {"format": "scene/1", "characters": {"c": {"rig": rig}}}

    assert outcome(character(ragdoll_angular={"swing": "free"})) != outcome(character())
