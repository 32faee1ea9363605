"""A skeleton as one tree of points, for finding its limbs."""

from collections.abc import Sequence
from copy import copy

import numpy as np

from rigsim.exchange.anatomy.bone_names import MARKS, meaning
from rigsim.exchange.readers.skeleton import Skeleton, Transforms, ancestry, below
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array

_DEFORMING = 8
"""If this many bones are named as Rigify's deforming ones, the others are only its controls."""
_STRAYS = 5
_REMOTE = 0.2
"""A loose bone this far from all others, as a share of the skeleton's size, is a control or a prop, and on no limb."""


class BoneTree:
    """The bones in one pose. Those that the file leaves loose hang from the nearest bone of the rest."""

    def __init__(self, skeleton: Skeleton, local: Transforms) -> None:
        self.names, self.meanings = skeleton.names, [meaning(name) for name in skeleton.names]
        self._place(skeleton, local)
        bones = [bone for bone in range(len(self.names)) if bone not in skeleton.holders]
        deforming = [bone for bone in bones if self.names[bone].startswith("DEF-")]
        kept = dict.fromkeys(deforming if len(deforming) >= _DEFORMING else bones)
        self.parents = {bone: skeleton.parents[bone] if skeleton.parents[bone] in kept else -1 for bone in kept}
        self._index()
        self._gather_feet()
        self._adopt(self.children[-1])
        self._gather_strays()
        self._lower_limbs()

    def _place(self, skeleton: Skeleton, local: Transforms) -> None:
        self.world = skeleton.forward(local)
        self.heads = self.world.translations
        self.tips = {
            bone: self.heads[bone] + r.rotate(self.world.rotations[bone], self.world.scales[bone] * tip)
            for bone, tip in skeleton.tips.items()
            if tip.any()
        }

    def posed(self, skeleton: Skeleton, local: Transforms) -> "BoneTree":
        """Return the same tree in another pose."""
        tree = copy(self)
        tree._place(skeleton, local)
        tree._index()
        return tree

    def _gather_feet(self) -> None:
        """Hang a foot that is an IK target, and so is not on its leg, from the shin that ends at it."""
        size, parts = np.ptp(self.heads[self.order], axis=0).max(), [own.part for own in self.meanings]
        thighs = {
            shin: self.distance(shin, thigh)
            for shin, thigh in self.parents.items()
            if thigh >= 0 and parts[shin] not in MARKS and all(parts[end] in MARKS for end in self.below(shin)[1:])
        }
        thighs = {shin: length for shin, length in thighs.items() if length > 0.1 * size}
        misses = {  # how far each bone is from where an ankle would be, in thighs
            shin: r.length(self.heads - 2 * self.heads[shin] + self.heads[self.parents[shin]])[:, 0] / length
            for shin, length in thighs.items()
        }

        def is_foot(bone: int, shin: int) -> bool:
            holders = [above for above in self.line(bone) if above not in self.line(shin)]
            is_loose = holders and all(self.distance(bone, above) < 0.8 * thighs[shin] for above in holders)
            is_aside = all(own[bone] > misses[shin][bone] + 0.03 for other, own in misses.items() if other != shin)
            return bool(is_loose and is_aside and self.reach[bone] < thighs[shin] and shin not in self.line(bone))

        found = {}
        for shin, own in misses.items():
            if feet := [bone for bone in self.order if own[bone] < 0.75 and is_foot(bone, shin)]:
                found[shin] = min((own[bone] - (parts[bone] == "foot"), bone) for bone in feet)[1]
        for shin, foot in found.items():
            if foot not in self.line(shin):
                self.parents |= dict.fromkeys(self.children[shin], foot) | {foot: shin}
        self._index()

    def _gather_strays(self) -> None:
        """Join up limbs that all hang from a mark on the floor, as when a rig's controls were left out."""
        root = self.order[0]
        far = [bone for bone in self.children[root] if self.distance(bone, root) > 0.3 * self.reach[root]]
        if sum(self.reach[bone] > 0.1 * self.reach[root] for bone in far) >= _STRAYS and far == self.children[root]:
            self._adopt(far)

    def _lower_limbs(self) -> None:
        """A 3ds Max biped hangs its arms from the neck and its legs from the spine. Hang them one bone lower."""
        for bone in self.order:
            if (parent := self.parents[bone]) >= 0 and (lower := self.parents[parent]) >= 0:
                own, above, beneath = (self.meanings[each] for each in (bone, parent, lower))
                is_leg = (own.part, above.part, beneath.part) == ("thigh", "spine", "pelvis")
                if is_leg or (own.side and above == ("neck", "")):
                    self.parents[bone] = lower
        self._index()

    def _index(self) -> None:
        self.children: dict[int, list[int]] = {bone: [] for bone in (-1, *self.parents)}
        for bone, parent in self.parents.items():
            self.children[parent].append(bone)
        self.order = self.below(-1)[1:]
        self.reach: dict[int, float] = {}
        """The length of the longest way out from each bone's head."""
        for bone in reversed(self.order):
            own = float(r.length(self.tips[bone] - self.heads[bone])[0]) if bone in self.tips else 0.0
            self.reach[bone] = max([own, *(self.extent(child) for child in self.children[bone])])

    def _adopt(self, tops: list[int]) -> None:
        if len(tops) < 2:
            return
        spans = self.heads.copy()  # from each head to its first child's
        for bone in self.parents:
            spans[bone] = self.heads[(self.children[bone] or [bone])[0]] - self.heads[bone]

        def distances(points: Array, bones: list[int]) -> Array:
            return r.from_segment(points[:, None] - self.heads[bones], spans[bones])[..., 0]

        middle = r.mean(self.heads[tops])[None]
        long = [top for top in tops if self.reach[top] >= 0.4 * max(self.reach[each] for each in tops)]
        trunk = min(long, key=lambda top: distances(middle, self.below(top)).min())
        best, nearest = np.full(len(tops), np.inf), np.zeros(len(tops), int)
        size = np.ptp(self.heads[self.order], axis=0).max()
        waiting, joined = np.array(tops) != trunk, trunk
        while waiting.any():
            found = distances(self.heads[tops], bones := self.below(joined))
            nearest = np.where(found.min(axis=1) < best, np.array(bones)[found.argmin(axis=1)], nearest)
            best = np.minimum(best, found.min(axis=1))
            index = int(np.argmin(np.where(waiting, best, np.inf)))
            joined, waiting[index] = tops[index], False
            self.parents[joined] = int(nearest[index]) if best[index] < _REMOTE * size else trunk
        self._index()

    def rehang(self, bones: Sequence[int], parent: int) -> None:
        self.parents |= dict.fromkeys(bones, parent)
        self._index()

    def hang_from(self, bone: int) -> None:
        """Make a bone the root, turning round the links above it."""
        line = self.line(bone)
        self.parents |= dict(zip(line, [*line[1:], -1], strict=True))
        self._index()

    def distance(self, a: int, b: int) -> float:
        return float(r.length(self.heads[a] - self.heads[b])[0])

    def extent(self, bone: int) -> float:
        """Return the length of the longest way out through a bone, from its parent's head."""
        return self.reach[bone] + self.distance(bone, self.parents[bone])

    def below(self, bone: int) -> list[int]:
        return below(self.children, bone)

    def line(self, bone: int) -> list[int]:
        return ancestry(self.parents, bone)

    def fork(self, bones: Sequence[int]) -> int:
        """Return the last bone that carries all of these."""
        first, *others = map(self.line, bones)
        return [bone for bone in first if all(bone in line for line in others)][-1]

    def between(self, top: int, bone: int) -> list[int]:
        """Return the bones after `top` on the way to another, that one included."""
        line = self.line(bone)
        return line[line.index(top) + 1 :] if top in line else [bone]

    def onward(self, bone: int) -> list[int]:
        """Return a bone and those on the longest way out from it."""
        found = [bone]
        while self.children[found[-1]]:
            found.append(max(self.children[found[-1]], key=self.extent))
        return found

    def named(self, bones: Sequence[int], part: str) -> list[int]:
        return [bone for bone in bones if self.meanings[bone].part == part]
