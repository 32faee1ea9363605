"""The keys, types and bounds that the drafts allow, which Khronos's validator does not know.

They stand in for the drafts' own schemas, which are not in this repository. Unlike those, they refuse an unknown key.
"""

import jsonschema
from exchange.exporting.physics_glb import PHYSICS


def _keys(*required, **keys):
    return {"type": "object", "properties": keys, "required": list(required), "additionalProperties": False}


def _list(item, least=1, most=2**31):
    return {"type": "array", "items": item, "minItems": least, "maxItems": most}


def _either(*keys):
    return {"oneOf": [{"required": [key]} for key in keys]}


_NUMBER, _FLAG, _TEXT = ({"type": kind} for kind in ("number", "boolean", "string"))
_AMOUNT, _POSITIVE, _INDEX = (
    _NUMBER | {"minimum": 0},
    _NUMBER | {"exclusiveMinimum": 0},
    {"type": "integer", "minimum": 0},
)
_AXIS = {"enum": [0, 1, 2]}
_AXES = _list(_AXIS) | {"uniqueItems": True}
_SHAPE = _keys(
    "type",
    type={"enum": ["sphere", "box", "capsule"]},
    sphere=_keys(radius=_POSITIVE),
    box=_keys(size=_list(_POSITIVE, 3, 3)),
    capsule=_keys(height=_POSITIVE, radiusTop=_AMOUNT, radiusBottom=_AMOUNT),
)
_MATERIAL = _keys(
    staticFriction=_AMOUNT,
    dynamicFriction=_AMOUNT,
    restitution=_AMOUNT,
    restitutionCombine={"enum": ["average", "minimum", "maximum", "multiply"]},
)
_FILTER = _keys(collisionSystems=_list(_TEXT), notCollideWithSystems=_list(_TEXT))
_LIMIT = _keys(linearAxes=_AXES, angularAxes=_AXES, min=_NUMBER, max=_NUMBER) | _either("linearAxes", "angularAxes")
_DRIVE = _keys(
    *("type", "mode", "axis"),
    type={"enum": ["linear", "angular"]},
    mode={"enum": ["force", "acceleration"]},
    axis=_AXIS,
    **dict.fromkeys(("positionTarget", "velocityTarget"), _NUMBER),
    **dict.fromkeys(("stiffness", "damping", "maxForce"), _AMOUNT),
)
_JOINT = _keys(name=_TEXT, limits=_list(_LIMIT), drives=_list(_DRIVE), extras={})
_SHARED = {
    "KHR_implicit_shapes": _keys("shapes", shapes=_list(_SHAPE)),
    PHYSICS: _keys(physicsMaterials=_list(_MATERIAL), collisionFilters=_list(_FILTER), physicsJoints=_list(_JOINT)),
}
# `mesh` is not the draft's key. It is written beside `node`, for the readers that look for it.
_GEOMETRY = _keys(shape=_INDEX, node=_INDEX, mesh=_INDEX, convexHull=_FLAG) | _either("shape", "node")
_NODE = _keys(
    motion=_keys(
        isKinematic=_FLAG,
        mass=_POSITIVE,
        centerOfMass=_list(_NUMBER, 3, 3),
        inertiaDiagonal=_list(_POSITIVE, 3, 3),
        inertiaOrientation=_list(_NUMBER, 4, 4),
    ),
    collider=_keys("geometry", geometry=_GEOMETRY, physicsMaterial=_INDEX, collisionFilter=_INDEX),
    joint=_keys("connectedNode", "joint", connectedNode=_INDEX, joint=_INDEX, enableCollision=_FLAG),
)


def check(document):
    for name, rules in _SHARED.items():
        jsonschema.validate(document["extensions"][name], rules)
    uses = [node["extensions"][PHYSICS] for node in document["nodes"] if PHYSICS in node.get("extensions", ())]
    jsonschema.validate(uses, _list(_NODE))
