"""The models of an FBX file as a tree, each with one translation, rotation and scale.

FBX places a model by  T · Roff · Rp · Rpre · R · Rpost⁻¹ · Rp⁻¹ · Soff · Sp · S · Sp⁻¹,  where T, R and S are its
translation, rotation and scale, Rp and Sp the pivots of the last two, and Roff and Soff their offsets.
"""

from collections.abc import Mapping
from math import pi

import numpy as np

from rigsim.exchange.readers.fbx_objects import Document, Item
from rigsim.exchange.readers.skeleton import LARGEST, Transforms
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array

PLACING = (
    *("Lcl Translation", "Lcl Rotation", "Lcl Scaling", "PreRotation", "PostRotation"),
    *("RotationOffset", "RotationPivot", "ScalingOffset", "ScalingPivot"),
)
"""The properties that place a model."""
_BONES = ("LimbNode", "Limb", "Root")
_XYZ = (0, 1, 2)
_ORDERS = (_XYZ, (0, 2, 1), (1, 2, 0), (1, 0, 2), (2, 0, 1), (2, 1, 0), _XYZ)
"""The axes in the order that they are turned about. The last, "spheric", is XYZ too."""
_INHERITANCE = _AXIS_BY_AXIS, _WHOLE, _SKIP_PARENT = "RrSs", "RSrs", "Rrs"
_MODEL_BYTES = 4096


def euler(degrees: r.Like, order: r.Like = _XYZ) -> Array:
    """Return the rotation of angles (..., 3) about X, Y and Z, which are applied in an order (..., 3)."""
    axes = np.eye(3)[np.asarray(order)]
    turns = r.about(axes, r.dot(axes, np.asarray(degrees)[..., None, :]) * (pi / 180))
    return r.multiply(turns[..., 2, :], turns[..., 1, :], turns[..., 0, :])


def _over(dividend: Array, divisor: Array) -> Array:
    return np.asarray(dividend / np.where(divisor == 0, 1.0, divisor))


def _parents(document: Document) -> dict[Item, Item | None]:
    """Return each model's parent, with parents before their children."""
    models = document.all("Model")
    children = {model: model.held("Model") for model in models}
    held = {child for own in children.values() for child in own}
    parents: dict[Item, Item | None] = {}
    waiting: list[tuple[Item, Item | None]] = [(model, None) for model in reversed(models) if model not in held]
    while waiting:
        model, parent = waiting.pop()
        if model in parents:
            model.fail("has two parents. Export the file without instanced groups.")
        parents[model] = parent
        waiting += [(child, model) for child in reversed(children[model])]
    for model in models:
        if model not in parents:
            model.fail("is its own ancestor, or hangs from a model that is. Export the file again.")
    return parents


def skin_of(geometry: Item) -> list[tuple[Item, Item]]:
    """Return the clusters of a mesh's skin, each with its bone."""
    clusters = (part for skin in geometry.held("Deformer", "Skin")[:1] for part in skin.held("Deformer", "Cluster"))
    return [(cluster, bone) for cluster in clusters for bone in cluster.held("Model")[:1]]


class Tree:
    """The bones, rigid meshes and empty nodes of a file, and all that carries them. The parent of a root is −1."""

    def __init__(self, document: Document) -> None:
        above = _parents(document)
        self.meshes = {model: geometry for model in above for geometry in model.held("Geometry", "Mesh")[:1]}
        self.skins = {model: skin for model, geometry in self.meshes.items() if (skin := skin_of(geometry))}
        bones = {model for model in above if model.kind in _BONES}
        bones |= {bone for skin in self.skins.values() for _, bone in skin}
        kept: set[Item | None] = {*bones, *(self.meshes.keys() - self.skins.keys())}
        for model in reversed(above):
            if model in kept or model.kind == "Null":
                kept |= {model, above[model]}
        self.models = [model for model in above if model in kept]
        document.root.spend(_MODEL_BYTES * len(self.models))
        self.index = {model: node for node, model in enumerate(self.models)}
        self.parents = [-1 if (parent := above[model]) is None else self.index[parent] for model in self.models]
        self.bones = [node for node, model in enumerate(self.models) if model in bones]
        if not self.models:
            document.root.fail("there are no bones in it, so there is no skeleton. Export the armature too.")
        self.saved = {
            name: np.array([model.vector(name, float(name == "Lcl Scaling")) for model in self.models])
            for name in PLACING
        }
        # Without RotationActive, a model's rotation order and its pre- and post-rotations are not in force.
        active = [m.get("RotationActive", 0) and not m.get("RotationSpaceForLimitOnly", 0) for m in self.models]
        self._active = np.array(active, bool)[:, None]
        self._orders = np.where(self._active, [model.choice("RotationOrder", _ORDERS) for model in self.models], _XYZ)
        self._inheritance = [model.choice("InheritType", _INHERITANCE) for model in self.models]
        self.rest, self.stretches = self.posed({})
        """`stretches` are the scales that the nodes lack at rest, which their meshes must make up for."""

    def posed(self, animated: Mapping[str, Array]) -> tuple[Transforms, Array]:
        """Return each node's transform in its parent, with some properties (..., nodes, 3) in place of those saved."""
        shift, angles, scale, before, after, turn_offset, turn_pivot, scale_offset, scale_pivot = (
            animated.get(name, self.saved[name]) for name in PLACING
        )
        before, after = euler(before * self._active), euler(after * self._active)
        rotation = r.unit(r.multiply(before, euler(angles, self._orders), r.inverse(after)))
        arm = scale_offset + scale_pivot - scale * scale_pivot - turn_pivot
        translation = shift + turn_offset + turn_pivot + r.rotate(rotation, arm)
        rotation = np.broadcast_to(rotation, (*translation.shape[:-1], 4))
        local, stretches = self._inherited(Transforms(translation, rotation, scale + np.zeros_like(translation)))
        for part in (*local, stretches):
            for node in np.nonzero(~(abs(part) <= LARGEST))[-2][:1]:
                self.models[node].fail("its position or scale is far too large. Export the file again.")
        return local, stretches

    def _inherited(self, local: Transforms) -> tuple[Transforms, Array]:
        """Restate scales for children that inherit the whole of their parent's transform, as in glTF.

        A child of another kind has to undo its parent's scale, and can only do so if that is even. So such a parent
        keeps an even scale, and the stretch that is left over moves its children. Positions and rotations are exact.
        """
        translations, rotations, scales = local
        undone = {parent for parent, how in zip(self.parents, self._inheritance, strict=True) if how != _WHOLE}
        passed, own, kept, stretches = (np.ones_like(scales) for _ in range(4))
        for node, (parent, how) in enumerate(zip(self.parents, self._inheritance, strict=True)):
            here, above = np.s_[..., node, :], np.s_[..., parent, :]
            if parent >= 0 and how != _WHOLE:
                passed[here] = own[above] if how == _AXIS_BY_AXIS else passed[above]
            own[here] = scales[here] * passed[here]
            kept[here] = np.sort(own[here])[..., 1:2] if node in undone else own[here]
            stretches[here] = np.where(own[here] == kept[here], 1.0, _over(own[here], kept[here]))
            scales[here] = kept[here]
            if parent >= 0:
                translations[here] *= stretches[above]
                scales[here] = kept[here] * stretches[above] if how == _WHOLE else _over(kept[here], kept[above])
        return Transforms(translations, rotations, scales), stretches


def to_metres(settings: Item) -> Transforms:
    """Return the transform from the file's unit and axes to metres, with Y up and Z in front."""
    names = ("CoordAxis", "UpAxis", "FrontAxis")
    axes = [settings.choice(name, (r.X, r.Y, r.Z), usual) for usual, name in enumerate(names)]
    signs = [-1.0 if settings.get(f"{name}Sign", 1) < 0 else 1.0 for name in names]
    x, y, z = (np.array(axes) * np.array(signs)[:, None]).T
    if not (handedness := float(r.dot(r.cross(x, y), z)[0])):
        settings.fail("CoordAxis, UpAxis and FrontAxis must be three different axes. Export the file again.")
    if not 1e-6 <= (centimetres := settings.get("UnitScaleFactor", 1.0)) <= 1e9:
        settings.fail(f"UnitScaleFactor is {centimetres:g}, which is not the length of a unit. Export the file again.")
    rotation = r.from_axes(handedness * x, handedness * y)
    return Transforms(np.zeros(3), rotation, np.full(3, handedness * centimetres / 100))
