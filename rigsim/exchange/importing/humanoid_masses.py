"""Dividing a humanoid's mass among its bodies: as a person's is divided, or by volume if it is built like none."""

from collections.abc import Mapping
from itertools import product

from rigsim.exchange.anatomy.bone_map import NECK, SPINE, parent_among
from rigsim.exchange.anatomy.limbs import ARM, LEG
from rigsim.exchange.importing.capsule_fit import volumes
from rigsim.exchange.importing.unscaled_rig import Draft, evened
from rigsim.model import load_rig

_PARTS = (
    NECK[1:],
    (*SPINE, "clavicle_l", "clavicle_r"),
    tuple(f"{part}_{side}" for part, side in product(ARM, "lr")),
    tuple(f"{part}_{side}" for part, side in product((*LEG, "toe"), "lr")),
)
_UNLIKE = 0.15
"""A figure is not built like a person if this share of it would have to move between head, trunk, arms and legs."""
_AS_HUMAN = 0.2
"""So much of any figure is divided as a person is. Tiny legs would shake on drives that can bear the rest."""
_CHAIN_DENSITY = 0.3
"""Hair and cloth are lighter than flesh."""
_RATIO = 12
"""No body is made more times lighter than one that it is jointed to, or their joint would stretch."""


def _human_shares(draft: Draft) -> dict[str, float]:
    shares = {name: 0.0 for name in draft.bones if name not in draft.chains}
    for name, body in load_rig("humanoid").bodies.items():
        if name in shares or not name.startswith(("upper_arm", "forearm")):
            shares[name if name in shares else parent_among(name, shares)] += body.mass or 0.0
    return shares


def _is_alike(ours: Mapping[str, float], theirs: Mapping[str, float]) -> bool:
    moved = [abs(sum(ours.get(body, 0.0) - theirs.get(body, 0.0) for body in part)) for part in _PARTS]
    return sum(moved) / 2 < _UNLIKE * sum(theirs.values())


def mass_shares(draft: Draft) -> tuple[dict[str, float], bool]:
    """Return numbers in proportion to the bodies' masses, and whether they are a person's."""
    human, filled = _human_shares(draft), evened(volumes(draft.rods))
    density = sum(human.values()) / sum(filled[body] for body in human)
    shares = {body: density * own * (_CHAIN_DENSITY if body in draft.chains else 1) for body, own in filled.items()}
    is_human = _is_alike(shares, human)
    shares |= (
        human if is_human else {body: (1 - _AS_HUMAN) * shares[body] + _AS_HUMAN * own for body, own in human.items()}
    )
    links = [(child, parent) for child, parent in draft.parents.items() if not is_human or child in draft.chains]
    for child, parent in [*links[::-1], *links]:
        if child not in draft.chains or parent in draft.chains:
            shares[parent] = max(shares[parent], shares[child] / _RATIO)
        shares[child] = max(shares[child], shares[parent] / (_RATIO * (5 if child in draft.chains else 1)))
    return shares, is_human
