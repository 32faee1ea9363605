"""Where a humanoid's hips, shoulders and limbs are, and what that says about its pose."""

import numpy as np

from rigsim.exchange.anatomy.bone_map import Bones
from rigsim.exchange.anatomy.limbs import LEG, Limb
from rigsim.exchange.readers.skeleton import Skeleton, Transforms
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array


class Landmarks:
    """A humanoid's landmarks in file space. Every array has one row for each of a number of poses."""

    def __init__(self, skeleton: Skeleton, world: Transforms, bones: Bones) -> None:
        self.skeleton, self.world, self.bones = skeleton, world, bones
        self.hips = (self.at("thigh_l") + self.at("thigh_r")) / 2
        tops = [body for body in ("upper_arm_l", "upper_arm_r") if body in bones]
        self.top = r.mean(
            np.array([self.at(body) for body in (tops if len(tops) == 2 or "head" not in bones else ["head"])])
        )
        self.feet = (self.beyond(LEG, "l") + self.beyond(LEG, "r")) / 2
        self.legs = [r.unit(self.beyond(LEG, side) - self.at(f"thigh_{side}")) for side in "lr"]
        self.trunk, self.up = r.unit(self.top - self.hips), r.unit(self.top - self.feet)
        apart = self.at("thigh_l") - self.at("thigh_r")
        self.shoulders = r.unit(self.at(tops[0]) - self.at(tops[1])) if len(tops) == 2 else r.unit(apart)
        self.left = r.unit(apart + 1e-3 * r.length(self.top - self.hips) * self.shoulders)

    def at(self, body: str) -> Array:
        return self.world.translations[:, self.bones[body]]

    def turn(self, body: str) -> Array:
        return self.world.rotations[:, self.bones[body]]

    def beyond(self, limb: Limb, side: str) -> Array:
        """Return the wrist or the ankle, or where one would be."""
        lower, end = (f"{part}_{side}" for part in limb[1:])
        if end in self.bones:
            return self.at(end)
        bone = self.bones[lower]
        if children := self.skeleton.children[bone]:
            return self.world.translations[:, children[0]]
        if bone in self.skeleton.tips and self.skeleton.tips[bone].any():
            return self.at(lower) + r.rotate(self.turn(lower), self.world.scales[:, bone] * self.skeleton.tips[bone])
        return self.at(lower) + r.rotate(
            self.turn(lower), self.world.scales[:, bone] * self.skeleton.rest.translations[bone]
        )

    def toes(self, side: str) -> Array:
        """Return the way from an ankle to its toes. It is zero if no bone shows that."""
        if (foot := self.bones.get(f"foot_{side}")) is None:
            return np.zeros(self.hips.shape)
        last = self.bones.get(f"toe_{side}", (self.skeleton.children[foot] or [foot])[0])
        (heads, turns, scales), tip = self.world, self.skeleton.tips.get(last, np.zeros(3))
        return np.asarray(heads[:, last] + r.rotate(turns[:, last], scales[:, last] * tip) - heads[:, foot])

    def segments(self, limb: Limb, side: str) -> tuple[Array, Array]:
        first, middle = self.at(f"{limb[0]}_{side}"), self.at(f"{limb[1]}_{side}")
        return r.unit(middle - first), r.unit(self.beyond(limb, side) - middle)

    def straightness(self) -> Array:
        """Return 1 for a pose whose legs both continue its trunk, and 0 or less if either is square to it."""
        return np.asarray(np.minimum(*(-r.dot(leg, self.trunk) for leg in self.legs))[:, 0])

    def on_all_fours(self) -> Array:
        """Say where the legs stand side by side, square to the trunk."""
        found = [(abs(r.dot(leg, self.trunk)) < 0.6) & (abs(r.dot(leg, self.left)) < 0.6) for leg in self.legs]
        return np.asarray((found[0] & found[1] & (abs(r.dot(self.trunk, self.left)) < 0.5))[:, 0])

    def standing(self) -> Array:
        """Return a score that is highest for the pose most like standing at attention."""
        score = r.dot(self.left, self.shoulders) - abs(r.dot(self.left, self.up)) / 4
        for side in "lr":
            score = score - r.dot(np.add(*self.segments(LEG, side)), self.trunk) / 2
        return np.asarray(score[:, 0])

    def forwardness(self) -> float:
        """Return how far toes and knees point the way that left and right imply, as a share of a leg."""
        total, ahead = 0.0, r.unit(r.cross(self.left, self.trunk))
        for side in "lr":
            hip, ankle = self.at(f"thigh_{side}"), self.beyond(LEG, side)
            lead = r.without(self.at(f"shin_{side}") - hip, r.unit(ankle - hip))
            lead = lead + r.without(self.toes(side), r.unit(ankle - hip))
            thigh = np.maximum(r.length(self.at(f"shin_{side}") - hip), 1e-30)
            total += float(r.mean(r.dot(lead, ahead) / thigh)[0]) / 4
        return total
