"""Posing bones that keep their lengths so that they stay near bodies whose joints have gaps."""

from dataclasses import dataclass

import numpy as np

from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array

WIDEST_GAP = 0.05  # m: past this a joint has come apart
_STEADYING = 0.02  # m: a bone shorter than this is hardly turned to aim at its child
_LEVER = 0.1  # m: turning a bone by a radian counts as much as shifting the skeleton this far
_SPARE = 0.0002  # m that a head is brought inside its bound by, at first
_NUDGES = 300


def _turned(turn: Array, spin: Array) -> Array:
    return r.multiply(r.about(r.unit(spin), r.length(spin)), turn)


def _aimed(turn: Array, arms: Array, wanted: Array) -> Array:
    """Turn a bone a little more, so that its arms (frames, n, 3) come nearest to where they are wanted.

    Least squares: (Σ |a|² I − a aᵀ + steadying² I) ω = Σ a × wanted.
    """
    spread = (r.dot(arms, arms)[..., None] * np.eye(3) - arms[..., None] * arms[..., None, :]).sum(axis=1)
    pull = r.cross(arms, wanted).sum(axis=1)
    return _turned(turn, np.linalg.solve(spread + _STEADYING**2 * np.eye(3), pull[..., None])[..., 0])


@dataclass(frozen=True)
class Chains:
    """Bones in metres, parents first, and where their bodies have them."""

    parents: Array
    """(bones,): −1 for one that may go anywhere."""
    arms: Array
    """(bones, 3): each head in its parent's frame."""
    heads: Array
    """(frames, bones, 3)"""
    turns: Array
    """(frames, bones, 4)"""
    bounds: Array
    """(frames, bones): how far each head may be from its body."""

    def fitted(self) -> tuple[Array, Array, Array]:
        """Return heads and turns that are within bounds, and which bones slide: no more than need to."""
        reaches = r.rotate(self.turns[:, self.parents], self.arms)
        gaps = r.length(self.heads - self.heads[:, self.parents] - reaches)[..., 0]
        slides = (self.parents < 0) | (gaps.max(axis=0) > WIDEST_GAP)
        while True:
            heads, turns = self._aim(slides)
            if (excess := self._nudge(heads, turns, slides).max(axis=1)).max() <= 0:
                return heads, turns, slides
            slides[np.where(slides, -1.0, gaps[excess.argmax()]).argmax()] = True

    def _aim(self, slides: Array) -> tuple[Array, Array]:
        """Aim each bone at its children, so that gaps across a limb do not add up."""
        heads, turns = self.heads.copy(), self.turns.copy()
        for bone in np.unique(self.parents[~slides]):
            children = np.flatnonzero((self.parents == bone) & ~slides)
            head, arms = heads[:, bone, None], self.arms[children]
            turns[:, bone] = _aimed(turns[:, bone], r.rotate(turns[:, bone, None], arms), heads[:, children] - head)
            heads[:, children] = head + r.rotate(turns[:, bone, None], arms)
        return heads, turns

    def _nudge(self, heads: Array, turns: Array, slides: Array) -> Array:
        """Share out the gaps along a limb, which aiming cannot mend, and return how far out each head still is.

        In each frame, the head that is farthest out is brought in by the least shift and turns of the bones above it.
        """
        lines = np.eye(len(slides))  # [a, b] is 1 if b's arm is on the way to a
        for bone in np.flatnonzero(~slides):
            lines[bone] += lines[self.parents[bone]]
        holds = 1.0 * ((self.parents == np.arange(len(slides))[:, None]) & ~slides)
        excess = r.length(self.heads - heads)[..., 0] - self.bounds
        for spare in np.geomspace(_SPARE, _SPARE / 50, _NUDGES):
            if not len(frames := np.flatnonzero(excess.max(axis=1) > 0)):
                break
            worst = excess[frames].argmax(axis=1)
            way, line = r.unit(self.heads[frames, worst] - heads[frames, worst])[:, None], lines[worst][..., None]
            levers = holds @ (line * r.cross(r.rotate(turns[frames][:, self.parents], self.arms), way)) / _LEVER
            step = (excess[frames, worst] + spare)[:, None, None] / (1 + r.dot(levers, levers).sum(1, keepdims=True))
            turns[frames] = _turned(turns[frames], step * levers / _LEVER)
            reaches = r.rotate(turns[frames][:, self.parents], self.arms)
            heads[frames] = lines @ np.where(slides[:, None], heads[frames] + line * step * way, reaches)
            excess[frames] = r.length(self.heads[frames] - heads[frames])[..., 0] - self.bounds[frames]
        return excess
