"""A rig before it has a size: bodies in the rig's axes and the file's units. Here it is scaled and stood up."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rigsim.authoring.checks.symmetry import twins
from rigsim.documents import bounds
from rigsim.exchange.importing.capsule_fit import Rod, box_round, mirrored
from rigsim.exchange.importing.flesh import Flesh
from rigsim.exchange.importing.padding import padded
from rigsim.exchange.readers.skeleton import SkeletonFile
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array
from rigsim.model import Body, Capsule, Joint, Rig, mass_frame
from rigsim.model.bodies.overlap import overlaps

GRAVITY = 9.81
_BARE, _BARE_SHARE = 0.022, 0.02
"""The most that skin should stick out of the capsules: in metres, and as a share of a small figure's height."""


def tidy(values: Array, places: int = 4) -> Any:
    return (np.round(values, places) + 0.0).tolist()


def figures(value: float) -> float:
    """Round to three significant figures."""
    return float(f"{value:.3g}")


@dataclass(frozen=True, eq=False)
class Draft:
    bones: Mapping[str, int]
    fits: Mapping[str, Array]
    """Each bone's rotation in its body's frame."""
    origins: Mapping[str, Array]
    parents: Mapping[str, str]
    rods: Mapping[str, list[Rod]]
    flesh: Flesh
    axes: Array
    """The turn from the rig's axes to the file's."""
    frame: int | None
    middle: Array
    """A point above the rig's origin."""
    chains: Collection[str]
    """The bodies that swing."""

    @property
    def ground(self) -> Array:
        """The point that becomes the rig's origin."""
        return np.array([*self.middle[:2], self.box()[0][2]])

    def box(self) -> tuple[Array, Array]:
        """Return the corners of the box round the figure. Its chains are not counted, as they give way."""
        return box_round([rod for body, own in self.rods.items() if body not in self.chains for rod in own])

    @property
    def height(self) -> float:
        low, high = self.box()
        own = {body: points for body, points in self.flesh.points.items() if body not in self.chains}
        crowns = [self.origins[body][2] + points[:, 2].max() for body, points in own.items()]
        return float(
            max(crowns if len(crowns) > (len(self.rods) - len(self.chains)) / 2 else [high[2], *crowns]) - low[2]
        )

    def padded(self, scale: float) -> tuple["Draft", dict[str, float]]:
        """Return it with capsules wherever skin is bare, and by how many metres any body's skin still sticks out."""
        tolerance, ground = min(_BARE / scale, _BARE_SHARE * self.height), self.ground
        rods, gaps = dict(self.rods), {}
        models = {later: earlier for earlier, later in twins(list(self.flesh.points))}
        sided = {body for pair in twins(rods) for body in pair}  # A limb swings away from the trunk's skin.
        for body, points in self.flesh.points.items():
            skin, own = points + self.origins[body], list(rods[body])
            if twin := models.get(body):  # Left and right stay alike, if their skins are.
                images = [
                    Rod(mirrored(rod.start, ground[1]), mirrored(rod.end, ground[1]), rod.radius)
                    for rod in rods[twin][len(self.rods[twin]) :]
                ]
                own += images if all(rod.distances(skin).min() < tolerance for rod in images) else []
            joined = [other for other in rods if other == self.parents.get(body)]
            joined += [o for o in rods if self.parents.get(o) == body and (body in sided or o not in sided)]
            rods[body], gaps[body] = padded(own, [rod for o in joined for rod in self.rods[o]], skin, tolerance, ground)
        return replace(self, rods=rods), {body: gap * scale for body, gap in gaps.items() if gap > 1.3 * tolerance}

    def bodies(self, scale: float) -> dict[str, Body]:
        """Return the bodies in metres, on the floor."""
        ground, found = self.ground, {}
        for name, origin in self.origins.items():
            shapes = [
                Capsule(
                    start=tidy((rod.start - origin) * scale),
                    end=tidy((rod.end - origin) * scale),
                    radius=max(round(float(rod.radius) * scale, 4), 10 * bounds.SIZE[0]),
                )
                for rod in self.rods[name]
            ]
            found[name] = Body(position=tidy((origin - ground) * scale, 5), shapes=shapes)
        return found

    def rig(
        self,
        file: SkeletonFile,
        scale: float,
        bodies: Mapping[str, Body],
        joints: Mapping[str, Joint],
        rubbing: Iterable[tuple[str, str]] = (),
    ) -> Rig:
        """Return the rig. Bodies that touch or nearly touch at rest are kept from colliding."""
        names, margin = list(bodies), 0.002 * self.height * scale
        swollen = [
            body.replace(shapes=[s.replace(radius=getattr(s, "radius", 0) + margin) for s in body.shapes])
            for body in bodies.values()
        ]
        pairs = {frozenset(pair): pair for pair in (*rubbing, *((names[a], names[b]) for a, b, _ in overlaps(swollen)))}
        jointed = {frozenset(joint.ends) for joint in joints.values()}
        bones = {
            body: {"bone": file.skeleton.names[bone], "rotation": tidy(r.short_way(r.unit(self.fits[body])), 6)}
            for body, bone in self.bones.items()
        }
        skeleton = {"file": file.path, "digest": file.digest, "scale": scale, "frame": self.frame, "bones": bones}
        return Rig(
            bodies=bodies,
            joints=joints,
            no_collide=[pair for key, pair in pairs.items() if key not in jointed and key <= bodies.keys()],
            skeleton=skeleton | {"rotation": r.short_way(r.inverse(self.axes)).tolist()},
        )


def weighed(bodies: Mapping[str, Body], shares: Mapping[str, float], mass: float) -> dict[str, Body]:
    total = float(np.sum(list(shares.values())))
    return {name: body.replace(mass=float(f"{mass * shares[name] / total:.4g}")) for name, body in bodies.items()}


def evened(values: dict[str, float]) -> dict[str, float]:
    """Give left and right the larger of their two values."""
    for left, right in twins(values):
        values[left] = values[right] = max(values[left], values[right])
    return values


def loads(bodies: Mapping[str, Body], parents: Mapping[str, str], least: float) -> dict[str, float]:
    """Return the torque that holds out each body and all beyond it. No lever is shorter than `least`."""
    found = dict.fromkeys(parents, 0.0)
    for name, body in bodies.items():
        above, reach = name, max(float(r.length(mass_frame(body).center)[0]), least)
        while above in parents:
            found[above] += (body.mass or 0.0) * GRAVITY * reach
            reach += float(r.length(np.subtract(bodies[above].position, bodies[parents[above]].position))[0])
            above = parents[above]
    return evened(found)
