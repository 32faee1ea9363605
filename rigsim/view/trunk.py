"""Which body of a rig is its trunk, whatever its names and its build."""

from __future__ import annotations

from collections import Counter

from rigsim.model import Rig
from rigsim.model.bodies.body import mass_frame

_LIMB = 0.01
"""The share of the whole mass from which a branch counts. A finger has less."""


def trunk_of(rig: Rig) -> str | None:
    """Return the dynamic body at which most limbs meet.

    Of equals, it is the heaviest but for the root, on which a shove does nothing while it follows a clip.
    """
    masses = {name: mass_frame(body).mass for name, body in rig.bodies.items() if body.motion == "dynamic"}
    parents = {joint.body_a: joint.body_b for joint in reversed(list(rig.joints.values()))}
    carried = dict.fromkeys(rig.bodies, 0.0)
    for name, mass in masses.items():
        seen = set()
        while name not in seen:  # Joints may form a loop.
            seen.add(name)
            carried[name] += mass
            name = parents.get(name, name)
    least, root = _LIMB * sum(masses.values()), rig.root
    limbs = Counter(end for pair in parents.items() if carried[pair[0]] >= least for end in pair)
    return max(masses, key=lambda name: (limbs[name], name != root, masses[name]), default=None)
