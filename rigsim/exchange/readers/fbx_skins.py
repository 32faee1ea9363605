"""The skins of an FBX file: the pose that they were bound in, and their weights."""

from collections import Counter

import numpy as np

from rigsim.documents import bounds
from rigsim.exchange.glb import Glb
from rigsim.exchange.readers.fbx_nodes import Tree
from rigsim.exchange.readers.fbx_objects import Document, Item
from rigsim.exchange.readers.fbx_records import DAMAGED, Record
from rigsim.exchange.readers.skeleton import LARGEST
from rigsim.maths import affine
from rigsim.maths.arrays import Array

_JOINT_BYTES, _NODE_BYTES = 512, 64


def _matrix(record: Record) -> Array:
    if len(rows := record.rows(4)) != 4:
        record.fail(f"must be 16 numbers. {DAMAGED}")
    return rows[:, :3]


def _influences(clusters: list[tuple[Item, int]], count: int) -> dict[str, Array]:
    """Return the JOINTS and WEIGHTS of each point, in as many sets of four as it takes, with the heaviest first."""
    parts = [(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))]
    for cluster, joint in clusters:
        if indexes := cluster.record.find("Indexes"):
            own, shares = indexes.indices(count), cluster.record.child("Weights").rows(1)[:, 0]
            if len(own) != len(shares):
                cluster.record.fail(f"has {len(shares):,} weights for {len(own):,} vertices. {DAMAGED}")
            parts.append((own[shares > 0], np.full((shares > 0).sum(), joint), shares[shares > 0]))
    points, joints, weights = map(np.concatenate, zip(*parts, strict=True))
    order = np.lexsort((joints, -weights, points))
    points, joints, weights = points[order], joints[order], weights[order]
    ranks = np.arange(len(points)) - np.searchsorted(points, points)
    sets = int(ranks.max(initial=0)) // 4 + 1
    clusters[0][0].record.spend(24 * sets * count)
    used, shares = np.zeros((count, 4 * sets), "<u2"), np.zeros((count, 4 * sets), "<f4")
    used[points, ranks], shares[points, ranks] = joints, weights / np.bincount(points, weights)[points]
    tables = {"JOINTS": used, "WEIGHTS": shares}
    return {f"{name}_{n}": table[:, 4 * n : 4 * n + 4] for n in range(sets) for name, table in tables.items()}


class Skins:
    """Adds skins to a document whose first nodes are the tree's. Their meshes are stored in metres, as bound."""

    def __init__(self, glb: Glb, document: Document, tree: Tree, to_metres: Array) -> None:
        self.glb, self.tree, self.to_metres = glb, tree, to_metres
        self.stretches = affine.placing(np.zeros((len(tree.models), 3)), np.eye(4)[3], tree.stretches)
        given = {
            document.items.get(entry.child("Node").value(0, int)): entry.child("Matrix")
            for pose in document.all("Pose", "BindPose")
            for entry in pose.record.all("PoseNode")
        }
        for skin in reversed(tree.skins.values()):
            given |= {bone: cluster.record.child("TransformLink") for cluster, bone in skin}
        local, bones = affine.placing(*tree.rest), set(tree.bones)
        self.bound = np.concatenate([local, to_metres[None]])
        """Where each node was when the skins were bound. One that the file leaves out goes with its parent."""
        self.armatures: list[int] = []
        """For each node, the one that holds its topmost bone, or else that bone. It is −1 above the bones."""
        for node, (model, parent) in enumerate(zip(tree.models, tree.parents, strict=True)):
            self.bound[node] = affine.within(self.bound[parent], local[node])
            if model in given and affine.determinant(matrix := _matrix(given[model])):
                unstretched = affine.within(matrix, affine.inverse(self.stretches[node]))
                self.bound[node] = affine.within(to_metres, unstretched)
            armature = self.armatures[parent] if parent >= 0 else -1
            self.armatures.append(armature if armature >= 0 or node not in bones else node if parent < 0 else parent)
        self._skinned: set[int] = set()

    def _add(self, owner: Item, armatures: set[int], binds: dict[int, Array]) -> tuple[int, list[int]]:
        """Add a skin with all the bones of some armatures, so that other programs see each of them as a bone."""
        joints = [bone for bone in self.tree.bones if self.armatures[bone] in armatures]
        if len(joints) > bounds.RIG_BODIES:
            owner.fail(f"its skeleton has {len(joints):,} bones; the limit is {bounds.RIG_BODIES:,}.")
        self._skinned |= armatures
        owner.record.spend(_JOINT_BYTES * len(joints) + _NODE_BYTES * (len(self.tree.models) + len(self.tree.skins)))
        matrices = np.tile(np.eye(4), (len(joints), 1, 1))
        usual = affine.inverse(self.bound[joints])
        matrices[:, :, :3] = [binds.get(joint, own) for joint, own in zip(joints, usual, strict=True)]
        if not (abs(matrices) <= LARGEST).all():
            owner.fail("the bind pose of its skeleton is far too large or small. Bind and export it again.")
        return self.glb.add("skins", {"joints": joints, "inverseBindMatrices": self.glb.accessor(matrices)}), joints

    def add(self, model: Item, point_count: int) -> tuple[int, Array, dict[str, Array]]:
        """Add a model's skin. Return its index, where the model was when bound, and its points' attributes."""
        clusters = [(cluster, self.tree.index[bone]) for cluster, bone in self.tree.skins[model]]
        # A cluster's Transform takes the mesh into its bone's frame, and its TransformLink takes that into the file's.
        into_bones = {bone: _matrix(cluster.record.child("Transform")) for cluster, bone in clusters}
        link = _matrix(clusters[0][0].record.child("TransformLink"))
        placing = affine.within(self.to_metres, affine.within(link, into_bones[clusters[0][1]]))
        if not affine.determinant(placing):
            model.fail("was bound with a scale of zero. Bind and export it again.")
        back, armatures = affine.inverse(placing), {self.armatures[bone] for bone in into_bones}
        binds = {
            bone: affine.within(self.stretches[bone], affine.within(matrix, back))
            for bone, matrix in into_bones.items()
        }
        skin, joints = self._add(model, armatures, binds)
        return skin, placing, _influences([(cluster, joints.index(bone)) for cluster, bone in clusters], point_count)

    def add_bare(self) -> None:
        """Give the largest armature a skin even if it moves no mesh, as that is how glTF says which nodes are bones."""
        for armature, _ in Counter(self.armatures[bone] for bone in self.tree.bones).most_common(1):
            if armature not in self._skinned:
                self._add(self.tree.models[armature], {armature}, {})
