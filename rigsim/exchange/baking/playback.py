"""What a character played through a run, and the motion that this gives to bones with no body."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rigsim.exchange.readers.skeleton import Transforms
from rigsim.kernels.data import reflexes
from rigsim.kernels.data.animation import FROM_CLIP
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array
from rigsim.model import Clip

if TYPE_CHECKING:
    from rigsim.world import Instance, WorldState

Sampler = Callable[[Array], Transforms]
"""Gives the bones (times, bones) at some times of a clip."""


def _left_by_reflexes(state: WorldState, name: str) -> Array:
    """Return the share of each body that is its clip's. Balance has the legs, and a fall or a get-up has them all."""
    w, character = state.arrays, state.packed.characters[name]
    reaction, shares = w.reactions[character.number], np.ones(len(character.rig.bodies))
    if not w.figures[character.number].has:
        return shares
    if reaction.phase == reflexes.STANDING:
        shares[character.template.ends[w.joint_figures["part"][character.joints] == reflexes.LEG, 0]] = 0
    is_taken = reaction.phase >= reflexes.DOWN or reaction.recovering == reflexes.FROM_FALL
    return shares * (0 if is_taken else reaction.clock / reaction.fade if reaction.clock < reaction.fade else 1)


class Moment(NamedTuple):
    """A character in one frame."""

    instance: Instance
    clip: Clip
    time: float
    step: float
    """Seconds that the clip moves on in a frame."""
    blend: float
    """The share that is left of a blend into the clip."""
    pull: Array
    """(bodies,): 0 for one that is limp or that a reflex has, rising to 1 as its drive's strength returns."""

    @classmethod
    def of(cls, state: WorldState, name: str) -> Moment:
        w, character = state.arrays, state.packed.characters[name]
        clock, control = w.clocks[character.number], character.control
        strengths, goals = w.drive_targets["strength"][character.joints], w.joint_aims["goal"][character.joints]
        shares = strengths / np.maximum(np.maximum(strengths, goals), 1e-30)
        pull = np.full(len(character.rig.bodies), shares.max(initial=control.follows))
        pull[character.template.ends[:, 0]] = shares
        pull *= _left_by_reflexes(state, character.name)
        left = 1 - clock.blended / clock.blend if clock.blended < clock.blend else 0.0
        playing = state.packed.library.clips[control.clip], float(clock.time), control.speed / state.scene.rate
        return cls(character, *playing, left * left * (3 - 2 * left), pull * (clock.source == FROM_CLIP))

    def is_cut_from(self, before: Moment) -> bool:
        """Say whether a clip was started in this frame. The same one going on, held back or at its end, was not."""
        has_jumped = not -1e-6 <= self.time - before.time <= self.step + 1e-6
        return self.clip is not before.clip or (has_jumped and self.blend > before.blend)


def _stretches(moments: list[Moment | None], first: int) -> Iterator[range]:
    """Yield the runs of frames in which one clip goes on, and the same bodies follow it. One starts at `first`."""
    cuts = {0, first, len(moments)}
    for frame, (before, now) in enumerate(pairwise(moments), 1):
        if before is None or now is None:
            cuts |= set() if before is now else {frame}
        elif (
            now.instance is not before.instance or now.is_cut_from(before) or ((now.pull > 0) ^ (before.pull > 0)).any()
        ):
            cuts.add(frame)
    return (range(start, stop) for start, stop in pairwise(sorted(cuts)))


def _where(chosen: Array, these: Transforms, those: Transforms) -> Transforms:
    return Transforms(*(np.where(chosen[:, None], a, b) for a, b in zip(these, those, strict=True)))


def played_bones(
    moments: list[Moment | None], first: int, held: Transforms, bodies: Array, sampler: Callable[[Clip], Sampler | None]
) -> Transforms:
    """Return the bones in each frame from `first` on, given the body that each goes limp with.

    A bone that follows no clip keeps its last pose. When it takes one up, it blends in as a joint does.
    """
    last, found, share = held, [], np.zeros(len(bodies))
    lead = Transforms(0 * held.translations, np.tile(r.IDENTITY, (len(bodies), 1)), 0 * held.scales)
    for frames in _stretches(moments, first):
        run = [moment for moment in moments[frames.start : frames.stop] if moment]
        if run and (sample := sampler(run[0].clip)):
            run = run if frames.start >= first else [run[0], run[-1]]
            clip, before = (
                sample(np.array([moment.time for moment in run])),
                moments[frames.start - 1] if frames.start else None,
            )
            start, pulls = clip.at(0), np.array([moment.pull[bodies] for moment in run])
            if before is None or before.instance is not run[0].instance:  # Limp or not, it starts in its clip's pose.
                last, is_new = start, np.ones(len(bodies), bool)
            else:
                is_new = run[0].is_cut_from(before) | (before.pull[bodies] == 0)
            turn = r.multiply(r.inverse(start.rotations), last.rotations)
            lead = _where(is_new, Transforms(last[0] - start[0], turn, last[2] - start[2]), lead)
            left = 1 - pulls * (1 - np.array([moment.blend for moment in run]))[:, None]
            shares = np.minimum.accumulate(np.minimum(left, np.where(is_new, 1.0, share)))[..., None]
            turns = r.multiply(clip.rotations, r.slerp(r.IDENTITY, lead.rotations, shares))
            blended = Transforms(clip[0] + lead[0] * shares, turns, clip[2] + lead[2] * shares)
            poses, share = _where(pulls[0] > 0, blended, last), shares[-1, :, 0]
        else:
            poses = Transforms(*(np.broadcast_to(part, (len(frames), *part.shape)) for part in last))
        last = poses.at(-1)
        found += [poses] if frames.start >= first else []
    return Transforms(*map(np.concatenate, zip(*found, strict=True)))
