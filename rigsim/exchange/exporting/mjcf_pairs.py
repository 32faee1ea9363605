"""What MJCF says of two bodies outside its tree: the joints that close loops, and the collision filters."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import product
from math import sqrt
from typing import NamedTuple
from xml.etree.ElementTree import Element

from rigsim.exchange.exporting.description import Ragdoll, claim
from rigsim.exchange.exporting.fitting import best_fit
from rigsim.exchange.exporting.losses import Losses
from rigsim.exchange.exporting.mjcf_elements import FIRM, add, placed
from rigsim.exchange.exporting.regions import FREE, LOCKED, Region, allowed
from rigsim.exchange.exporting.tree import travel_ranges
from rigsim.maths.pose import Pose

_AXLE = 0.1  # m between the two points that hold a hinge


class Placed(NamedTuple):
    """A body in the tree."""

    name: str
    element: Element
    parent: Placed | None
    depth: int
    weld: str | None
    """The first of the bodies that it moves with, or None for the world."""
    geoms: list[tuple[str, float]]
    """The name and the friction of each that collides."""


def close_loops(equality: Element, bodies: Mapping[str, Placed], ragdoll: Ragdoll, losses: Losses) -> None:
    """Hold each joint that is not in the tree by sites on its two bodies, along its hinge axis."""
    taken, in_tree = set[str](), {slot.name for slot in ragdoll.tree.values() if slot}
    for slot in (slot for slot in ragdoll.joints.values() if slot.name not in in_tree):
        wanted, form, ranges, ties = allowed(slot.angular), "connect", (FREE, FREE, FREE), [0.0]
        remark = "Joints that close a loop are equality constraints, with no limits, friction, damping or drive"
        if travel_ranges(slot) != (LOCKED,) * 3:
            form, ties, remark = "nothing", [], "Left out joints that close a loop and slide"
        elif wanted.ranges == (LOCKED,) * 3:
            form, ranges = "weld", wanted.ranges
        elif wanted.ranges[::2] == (LOCKED,) * 2:
            form, ranges, ties = "2 connects", (LOCKED, FREE, LOCKED), [-_AXLE / 2, _AXLE / 2]
        for along in ties:
            sites = claim(slot.name, taken), claim(slot.name, taken)
            frames = Pose(slot.anchor_a, slot.rotation_a), Pose(slot.anchor_b, slot.rotation_b)
            for site, body, frame in zip(sites, slot.ends, frames, strict=True):
                place = frame._replace(position=frame.point_outward((0.0, along, 0.0)))
                add(bodies[body].element, "site", name=site, **placed(place))
            add(equality, "weld" if form == "weld" else "connect", name=sites[0], site1=sites[0], site2=sites[1])
        losses.add(remark, slot.name)
        losses.limits[slot.name] = form, best_fit(wanted, Region("hinges", ranges))


def add_filters(contact: Element, bodies: Mapping[str, Placed], ragdoll: Ragdoll) -> None:
    """MuJoCo keeps a body from touching its parent, and all that is welded to either, unless their geoms are a pair."""
    for pair in ragdoll.filtered_pairs(with_joints=True):
        one, two = (bodies[name].element.get("name") for name in pair)
        add(contact, "exclude", body1=one, body2=two)
    groups: dict[str, list[Placed]] = {}
    for body in bodies.values():
        if body.weld:
            groups.setdefault(body.weld, []).append(body)
    for members in groups.values():
        parent = members[0].parent
        for a, b in product(members, groups[parent.weld] if parent and parent.weld else ()):
            if frozenset((a.name, b.name)) not in ragdoll.apart:
                for (ours, grip), (theirs, other_grip) in product(a.geoms, b.geoms):
                    add(contact, "pair", geom1=ours, geom2=theirs, friction=[sqrt(grip * other_grip)] * 2, solref=FIRM)
