"""A rig before it has a size: bodies in the rig's axes and the file's units. Here it is scaled and stood up."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rigsim.documents import bounds
from rigsim.exchange.importing.capsule_fit import Rod
from rigsim.exchange.readers.skeleton import SkeletonFile
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array
from rigsim.model import Body, Capsule, Joint, Rig
from rigsim.model.bodies.overlap import overlaps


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
    rods: Mapping[str, list[Rod]]
    axes: Array
    """The turn from the rig's axes to the file's."""
    frame: int | None
    middle: Array
    """A point above the rig's origin."""

    def box(self) -> tuple[Array, Array]:
        rods = [rod for own in self.rods.values() for rod in own]
        low = np.min([np.minimum(rod.start, rod.end) - rod.radius for rod in rods], axis=0)
        return low, np.max([np.maximum(rod.start, rod.end) + rod.radius for rod in rods], axis=0)

    @property
    def height(self) -> float:
        low, high = self.box()
        return float(high[2] - low[2])

    def bodies(self, scale: float) -> dict[str, Body]:
        """Return the bodies in metres, on the floor."""
        ground, found = np.array([*self.middle[:2], self.box()[0][2]]), {}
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
