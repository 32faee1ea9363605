"""The mirror image of a change, for the body or joint on the other side. Signs are as in `mirror.py`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from rigsim.documents.faults import Fault, ValidationFailure
from rigsim.maths import tuples as g
from rigsim.model.bodies.body import Body
from rigsim.model.characters.mirror import (
    Carrier,
    Mirror,
    mirror_body,
    mirror_frame,
    mirror_point,
    mirror_shape,
    reversed_range,
)
from rigsim.model.characters.profiles.changes import Change, is_factor
from rigsim.model.joints.general import Joint

Images = Mapping[str, Callable[[Any], Any]]

_USUAL = (True, False, True)
"""Whether a mirrored frame's X, Y and Z are the images of the original's, and not their opposites."""
_ALONG = 0.7
_SAME_FRAME = 0.996
"""The cosine of half of 10°, within which one body's frame is the image of another's."""
_FRAME_KEYS = ("rotation_a", "rotation_b", "twist_axis", "hinge_axis")
_SHAPE: Images = dict.fromkeys(("center", "from", "to"), mirror_point) | {"rotation": mirror_frame}
_SIDED = (tuple, Mapping)
_IN_BODY_FRAME = ("center_of_mass", "inertia_rotation", "shapes")


def _mapped(change: Change, images: Images) -> Change:
    """A factor, a word and a removal are the same on both sides."""
    return {
        key: images[key](value) if key in images and isinstance(value, _SIDED) and not is_factor(value) else value
        for key, value in change.items()
    }


def _senses(original: g.Quaternion, image: g.Quaternion) -> list[bool]:
    """Return `_USUAL` for two frames in rig space. A rig that was not made by mirroring may have an axis reversed."""
    cosines = [g.dot(mirror_point(g.rotate(original, axis)), g.rotate(image, axis)) for axis in (g.X, g.Y, g.Z)]
    return [cosine > 0 if abs(cosine) > _ALONG else usual for cosine, usual in zip(cosines, _USUAL, strict=True)]


def mirror_joint_change(
    change: Change, joint: Joint | None, image: Joint, mirror: Mirror, bodies: Mapping[str, Body]
) -> Change:
    """`joint` is the one that the change is written for, unless its slot is empty."""

    def senses(key: str) -> Sequence[bool]:
        if joint is None:
            return _USUAL
        pair = ((bodies[each.body_b].rotation, getattr(each, key) or each.rotation_b) for each in (joint, image))
        return _senses(*(g.multiply(outer, frame) for outer, frame in pair))

    is_turned = any(key in change for key in _FRAME_KEYS)
    x, y, z = _USUAL if is_turned else senses("rotation_b")
    follows = "linear_rotation_b" in change or (is_turned and not image.linear_rotation_b)
    along = _USUAL if follows else senses("linear_rotation_b")
    travel = {axis: reversed_range for axis, is_image in zip("xyz", along, strict=True) if not is_image}
    cone = {axis: reversed_range for axis, is_image in (("y", y), ("z", z)) if is_image}

    def swing(limit: Any) -> Any:
        return _mapped(limit, cone) if isinstance(limit, Mapping) else reversed_range(limit) if y else limit

    turns: Images = {"swing_limit": swing} | ({"twist_limit": reversed_range} if x else {})
    originals = [bodies[end] for end in joint.ends] if joint else [mirror_body(bodies[end]) for end in image.ends]
    a, b = (Carrier(original, bodies[end]) for original, end in zip(originals, image.ends, strict=True))
    images: Images = {
        **dict.fromkeys(("anchor", "world_anchor_a", "world_anchor_b", "twist_axis"), mirror_point),
        "hinge_axis": lambda axis: g.scale(mirror_point(axis), -1),
        **{"anchor_a": a.point, "rotation_a": a.frame},
        **{"anchor_b": b.point, "rotation_b": b.frame, "linear_rotation_b": b.frame},
        "linear": lambda block: _mapped(block, travel),
        **dict.fromkeys(("angular", "ragdoll_angular"), lambda block: _mapped(block, turns)),
    }
    ends = {key: mirror.opposite(change[key]) for key in ("body_a", "body_b") if key in change}
    return {key: value for key, value in _mapped(change, images).items() if key != "slot"} | ends


def _shapes(shapes: Any) -> Any:
    if isinstance(shapes, Mapping):
        return {selector: _mapped(change, _SHAPE) for selector, change in shapes.items()}
    return tuple(map(mirror_shape, shapes))


def mirror_body_change(change: Change, body: Body | None, image: Body) -> Change:
    images: Images = {
        **dict.fromkeys(("position", "center_of_mass"), mirror_point),
        **dict.fromkeys(("rotation", "inertia_rotation"), mirror_frame),
        "shapes": _shapes,
    }
    result = _mapped(change, images)
    cosine = abs(g.multiply(g.conjugate(image.rotation), mirror_frame(body.rotation))[3]) if body else 1.0
    for key in _IN_BODY_FRAME if cosine < _SAME_FRAME and "rotation" not in change else ():
        if result.get(key) != change.get(key):
            message = "cannot be mirrored, as the two bodies' frames are not mirror images. Write it for each side."
            raise ValidationFailure([Fault((key,), message)])
    return result


def without(change: Change, written: Change) -> Change:
    """Return a change without the keys that another one gives."""
    kept = {}
    for key, value in change.items():
        pair: tuple[Any, Any] = (value, written.get(key))
        if key not in written:
            kept[key] = value
        elif all(isinstance(each, Mapping) and not is_factor(each) for each in pair) and (rest := without(*pair)):
            kept[key] = rest
    return kept
