"""The capsules of an imported humanoid: the bundled one's, stretched over other bones or fitted to a skin."""

from collections.abc import Mapping
from itertools import product

import numpy as np

from rigsim.exchange.anatomy.bind_pose import limb_axes
from rigsim.exchange.anatomy.bone_map import NECK, SPINE
from rigsim.exchange.anatomy.limbs import ARM, LEG
from rigsim.exchange.importing.capsule_fit import Rod, bounds, fitted
from rigsim.exchange.importing.flesh import FEW
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array

_RADII = {"neck": 0.05, "clavicle": 0.048, "upper_arm": 0.044, "forearm": 0.036, "thigh": 0.075, "shin": 0.052}
"""In metres, for a figure of 1.8 m, as are all the lengths that are multiplied by `metre` below."""
_HEEL = 0.085
_ANKLE_TO = {"upper_arm_l": 1.37, "upper_arm_r": 1.37, "head": 1.52}


class _Shaper:
    def __init__(self, joints: Mapping[str, Array], skin: Mapping[str, Array]) -> None:
        self.at, self.skin = joints, {body: points + joints[body] for body, points in skin.items()}
        self.rods: dict[str, list[Rod]] = {}
        self.hips = (joints["thigh_l"] + joints["thigh_r"]) / 2
        top = next(body for body in _ANKLE_TO if body in joints)
        self.metre = max(float(joints[top][2] - self._end(LEG, "l")[2]) / _ANKLE_TO[top], self._leg() / 1.2)
        arms = [joints[body] for body in ("upper_arm_l", "upper_arm_r") if body in joints]
        self.top = r.mean(np.array(arms)) if arms else joints[top] - 0.15 * self.metre * r.Z
        self.shoulder = min((abs(float(arm[1] - self.hips[1])) for arm in arms), default=0.2 * self.metre)

    def _leg(self) -> float:
        return float(r.length(self._end(LEG, "l") - self.at["thigh_l"])[0])

    def _end(self, limb: tuple[str, str, str], side: str) -> Array:
        upper, lower, end = (f"{part}_{side}" for part in limb)
        return self.at[end] if end in self.at else 2 * self.at[lower] - self.at[upper]

    def _link(self, body: str, end: Array, radius: float, most: float = np.inf) -> None:
        """Give a body one capsule that reaches both of its joints."""
        rod = Rod(self.at[body], end, radius * self.metre)
        if body in self.skin and (end != rod.start).any():
            rod = fitted(self.skin[body], end - rod.start, (rod.start, end))
        self.rods[body] = [rod._replace(radius=min(rod.radius, max(most, 0.6 * rod.radius)))]

    def trunk(self) -> None:
        """Stack capsules that lie across the body, from the hips to the shoulders."""
        m, bodies = self.metre, [body for body in SPINE if body in self.at]
        bottom, top = self.hips[2] - 0.02 * m, max(self.top[2], self.hips[2] + 0.1 * m)
        cuts = [bottom, *(np.clip(self.at[body][2], bottom + 0.1 * m, top - 0.1 * m) for body in bodies[1:]), top]
        skin = np.concatenate([np.zeros((0, 3)), *(self.skin[body] for body in bodies if body in self.skin)])
        for body, low, high in zip(bodies, cuts, cuts[1:], strict=False):
            count = min(max(round((high - low) / (0.15 * m)), 1), 8)
            self.rods[body] = []
            for z in low + (high - low) * (np.arange(count) + 0.5) / count:
                if len(near := skin[abs(skin[:, 2] - z) < 0.07 * m]) >= FEW:
                    self.rods[body].append(self._filling(near, z, skin[:, 2]))
                    continue
                x = self.hips[0] + (self.top[0] - self.hips[0]) * (z - bottom) / (top - bottom)
                room = max(self.shoulder - 0.05 * m + 0.2 * (top - z - 0.1 * m), 0.08 * m)  # for the arms to hang
                width = min((0.17 if body == "pelvis" else 0.15) * m, room)
                radius, centre = min(0.1 * m, width), np.array([x, self.hips[1], z])
                self.rods[body].append(Rod(centre - (width - radius) * r.Y, centre + (width - radius) * r.Y, radius))

    def _filling(self, ring: Array, z: float, heights: Array) -> Rod:
        """Return a level capsule that fills a slice of the trunk's skin, and stays between its top and its bottom."""
        first, last = bounds(ring)
        half = np.maximum(last - first, 0.06 * self.metre) * (0.5, 0.5, 0)
        radius = float(half[:2].min())
        inset = min(0.85 * radius, np.ptp(heights) / 2)
        z = min(max(z, heights.min() + inset), heights.max() - inset)
        centre, span = np.array([(first[0] + last[0]) / 2, self.hips[1], z]), np.maximum(half - radius, 0)
        return Rod(centre - span, centre + span, radius)

    def head(self) -> None:
        m, bodies = self.metre, [body for body in NECK[1:] if body in self.at]
        for body, after in zip(bodies, [*bodies[1:], None], strict=False):
            start = self.at[body]
            if body != "head":
                self.rods[body] = [Rod(start, self.at[after] if after else start + 0.1 * m * r.Z, _RADII["neck"] * m)]
            elif body in self.skin:
                self.rods[body] = [fitted(self.skin[body], r.Z)]
            else:
                crown = max(self.top[2] + 0.26 * m, start[2] + 0.04 * m)
                upper = np.array([start[0] + 0.015 * m, start[1], crown])
                self.rods[body] = [Rod(upper - max(0.04 * m, crown - start[2] - 0.09 * m) * r.Z, upper, 0.09 * m)]

    def limbs(self) -> None:
        m = self.metre
        for limb, side in product((ARM, LEG), "lr"):
            upper, lower, end = (f"{part}_{side}" for part in limb)
            along = limb_axes(limb, side)[0]
            room = abs(self.at["thigh_l"][1] - self.hips[1]) - 0.01 * m if limb is LEG else np.inf
            if upper in self.at:
                self._link(upper, self.at.get(lower, self.at[upper] + 0.5 * m * along), _RADII[limb[0]], room)
            if lower in self.at:
                self._link(lower, self._end(limb, side), _RADII[limb[1]], room)
            if end in self.at and limb is ARM:
                plain = Rod(self.at[end] + 0.025 * m * along, self.at[end] + 0.14 * m * along, 0.033 * m)
                self.rods[end] = [fitted(self.skin[end], along) if end in self.skin else plain]
            if limb is ARM and (collar := f"clavicle_{side}") in self.at:
                start = self.at[collar]
                reach = self.at.get(upper, start) - start
                self.rods[collar] = [Rod(start + 0.12 * reach, start + 0.94 * reach, _RADII["clavicle"] * m)]

    def _foot_box(self, side: str) -> tuple[Array, Array]:
        m, ankle = self.metre, self.at[f"foot_{side}"]
        if points := [self.skin[body] for body in (f"foot_{side}", f"toe_{side}") if body in self.skin]:
            low, high = bounds(every := np.concatenate(points))
            low[2] = every[:, 2].min()
            low[0] = min(low[0], ankle[0] - _HEEL * m)  # The heel may follow the shin's bone, and standing needs one.
            return low, high
        ball = self.at.get(f"toe_{side}", ankle + m * np.array([0.14, 0, -0.05]))
        sole, y = min(ball[2] - 0.02 * m, ankle[2] - 0.05 * m), (ankle[1] + ball[1]) / 2
        tip = max(ball[0] + 0.06 * m, ankle[0] + 0.16 * m)
        return np.array([ankle[0] - _HEEL * m, y - 0.053 * m, sole]), np.array([tip, y + 0.053 * m, ankle[2]])

    def feet(self) -> None:
        """Give each foot two capsules side by side, for a flat sole, and put both soles on one floor."""
        m, boxes = self.metre, {side: self._foot_box(side) for side in "lr" if f"foot_{side}" in self.at}
        floor = min((low[2] for low, _ in boxes.values()), default=0.0)
        for side, (low, high) in boxes.items():
            foot, shin, toe = (f"{part}_{side}" for part in ("foot", "shin", "toe"))
            y, half = (low[1] + high[1]) / 2, max((high[1] - low[1]) / 2, 0.02 * m)
            radius = float(0.66 * half)
            heel, tip = low[0] + radius, max(high[0] - radius, low[0] + radius)
            ball = max(tip - 1.3 * radius, (heel + tip) / 2) if toe in self.at else tip
            z, out = floor + radius, half - radius
            self.rods[foot] = [Rod(np.array([heel, y + d, z]), np.array([ball, y + d, z]), radius) for d in (out, -out)]
            if (ankle := self.at[foot])[2] > floor + 0.11 * m:  # A high ankle would leave a gap.
                self.rods[foot].append(Rod(ankle, np.array([ankle[0], y, z + radius]), radius))
            if toe in self.at:
                self.rods[toe] = [Rod(np.array([tip, y - out, z]), np.array([tip, y + out, z]), radius)]
            rod = self.rods[shin][0]  # The shin must stay clear of the floor.
            self.rods[shin] = [rod._replace(end=rod.end + max(floor + 0.035 * m + rod.radius - rod.end[2], 0) * r.Z)]


def humanoid_rods(joints: Mapping[str, Array], skin: Mapping[str, Array]) -> dict[str, list[Rod]]:
    """Return each body's capsules, given its origin in the standard pose and its vertices about that origin."""
    shaper = _Shaper(joints, skin)
    shaper.trunk()
    shaper.head()
    shaper.limbs()
    shaper.feet()
    return {body: shaper.rods.get(body) or [Rod(at, at, 0.03 * shaper.metre)] for body, at in joints.items()}
