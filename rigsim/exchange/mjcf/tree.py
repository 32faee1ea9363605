"""Which of MuJoCo's bodies move as one, which are merged, and which of them can touch."""

from __future__ import annotations

from typing import Any

import numpy as np

from rigsim.exchange.mjcf.model import Notes, label

_MASS_SHARE, _INERTIA_SHARE = 0.05, 1e-3
"""Of what is welded together. A weld to a body with less is too weak to carry the rest."""


class Tree:
    """The bodies' hierarchy, by MuJoCo's numbers. The world is 0, and a parent comes before its children."""

    def __init__(self, model: Any, free_root: bool, notes: Notes) -> None:
        self.model = model
        self.parents: list[int] = model.body_parentid.tolist()
        self.main = max(np.flatnonzero(model.body_parentid == 0).tolist()[1:], key=self._importance)
        """The child of the world that heads the figure, rather than a prop or a target."""
        self.welds = [0] * model.nbody
        """For each body, the first of those that it moves with."""
        for body in range(1, model.nbody):
            moves = model.body_jntnum[body] or (free_root and body == self.main)
            self.welds[body] = body if moves else self.welds[self.parents[body]]
        self.owners = list(range(model.nbody))
        """For each body, itself, or the one that it is merged into."""
        self._merge(notes)

    def _importance(self, top: int) -> tuple[int, bool, float]:
        model = self.model
        jointed = np.count_nonzero(model.body_jntnum[model.body_rootid == top])
        return int(jointed), bool(model.body_mocapid[top] < 0), float(model.body_subtreemass[top])

    def _merge(self, notes: Notes) -> None:
        sizes = np.column_stack([self.model.body_mass, self.model.body_inertia.max(axis=1)])
        least = np.zeros_like(sizes)
        np.add.at(least, self.welds, sizes * (_MASS_SHARE, _INERTIA_SHARE))
        for body, (parent, weld) in enumerate(zip(self.parents, self.welds, strict=True)):
            if not parent or weld == body:
                continue
            owner = self.owners[parent]
            if not sizes[body, 0]:
                remark = "Merged bodies with no mass and no joint into their parents"
            elif weld and (sizes[[body, owner]] < least[weld]).any():
                remark = "Merged welded bodies into parents that are far lighter or heavier"
            else:
                continue
            self.owners[body] = owner
            sizes[owner] += sizes[body]
            notes.add(remark, label(self.model, "body", body))

    def members(self, body: int) -> list[int]:
        return [other for other, owner in enumerate(self.owners) if owner == body]

    def _geoms(self, body: int) -> Any:
        return np.array(self.owners)[self.model.geom_bodyid] == body

    def are_paired(self, a: int, b: int) -> bool:
        """Whether a <pair> makes two bodies collide, whatever the filters say."""
        ours, theirs, one, two = self._geoms(a), self._geoms(b), self.model.pair_geom1, self.model.pair_geom2
        return bool((ours[one] & theirs[two] | ours[two] & theirs[one]).any())

    def may_touch(self, a: int, b: int) -> bool:
        """Apply MuJoCo's filters to two bodies, with all that is merged into them."""
        if self.are_paired(a, b):
            return True
        model, ours, theirs = self.model, self._geoms(a), self._geoms(b)
        weld_a, weld_b = self.welds[a], self.welds[b]
        above_a, above_b = self.welds[self.parents[weld_a]], self.welds[self.parents[weld_b]]
        if weld_a == weld_b or (weld_a and weld_b and (weld_a == above_b or weld_b == above_a)):
            return False
        kinds, likes = model.geom_contype, model.geom_conaffinity
        masks = (kinds[ours, None] & likes[theirs]) | (likes[ours, None] & kinds[theirs])
        holders = model.geom_bodyid[ours, None], model.geom_bodyid[theirs]
        signatures = (np.minimum(*holders) << 16) + np.maximum(*holders)
        return bool(masks[~np.isin(signatures, model.exclude_signature)].any())
