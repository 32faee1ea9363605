"""What is not human about a figure with its bones mapped one way, in one pose."""

import numpy as np

from rigsim.exchange.anatomy.landmarks import Landmarks
from rigsim.exchange.anatomy.limbs import ARM, LEG
from rigsim.maths import arrays as r

_APART = 0.04
"""The least share of a leg's length by which the hips, or the shoulders, are apart."""
_ASKEW = 0.15
"""The most by which the head is off the midline, or a hip or shoulder is above its twin, as a share of a leg."""
_UNEQUAL = 1.3
_BENT = 0.55
"""The cosine of the most that a standing knee bends."""
_RAISED = 0.85
"""The sine of the steepest that a collarbone rises."""


def _leg(marks: Landmarks) -> float:
    return float(r.length(marks.at("thigh_l") - marks.at("shin_l"))[0, 0]) * 2


def odd_shoulders(marks: Landmarks) -> list[str]:
    """Return what is wrong with the shoulders in the first pose. Another pose may mend it."""
    if not {"upper_arm_l", "upper_arm_r"} <= marks.bones.keys():
        return []
    left, right = marks.at("upper_arm_l")[0], marks.at("upper_arm_r")[0]
    if r.length(left - right) < _APART * _leg(marks):
        return ["the shoulders are in one place"]
    if abs(r.dot(left - right, marks.trunk[0])) > _ASKEW * _leg(marks):
        return ["one shoulder is above the other"]
    collars = [marks.at(f"upper_arm_{s}") - marks.at(f"clavicle_{s}") for s in "lr" if f"clavicle_{s}" in marks.bones]
    is_raised = any(r.dot(r.unit(collar), marks.trunk)[0] > _RAISED for collar in collars)
    return ["the collarbones point up"] if is_raised else []


def oddities(marks: Landmarks) -> list[str]:
    """Return what is wrong in the first pose, in words."""
    leg, trunk, found = _leg(marks), marks.trunk[0], odd_shoulders(marks)
    hips = (marks.at("thigh_l") - marks.at("thigh_r"))[0]
    if r.length(hips) < _APART * leg:
        found.append("the hips are in one place")
    elif abs(r.dot(hips, trunk)) > _ASKEW * leg:
        found.append("one hip is above the other")
    for upper, lower, name in ((*LEG[:2], "thighs"), (*LEG[1:], "shins"), (*ARM[:2], "upper arms")):
        if all(f"{part}_{side}" in marks.bones for part in (upper, lower) for side in "lr"):
            lengths = [r.length(marks.at(f"{upper}_{side}") - marks.at(f"{lower}_{side}"))[0, 0] for side in "lr"]
            found += [f"the {name} differ in length"] * bool(max(lengths) > _UNEQUAL * min(lengths))
    if ("foot_l" in marks.bones) != ("foot_r" in marks.bones):
        found.append("only one leg has a foot")
    if min(r.dot(*marks.segments(LEG, side))[0, 0] for side in "lr") < _BENT:
        found.append("a knee is sharply bent")
    if "head" in marks.bones:
        head = (marks.at("head") - marks.hips)[0]
        if abs(r.dot(head, r.unit(r.without(marks.left[0], marks.up[0])))) > _ASKEW * leg:
            found.append("the head is off the midline")
        elif r.dot(head - (marks.top - marks.hips)[0], trunk) < -_ASKEW * leg:
            found.append("the head is below the shoulders")
    ahead = r.unit(r.cross(marks.left[0], trunk))
    if any(np.any(r.dot(marks.toes(side)[0], ahead) < -_APART * leg) for side in "lr"):
        found.append("toes point backwards")
    return found
