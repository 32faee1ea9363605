"""What a bone's name says about it, in the spellings of common exporters."""

import re
from typing import NamedTuple

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SIDES = {"l": "l", "left": "l", "lf": "l", "r": "r", "right": "r", "rt": "r"}
_FILLERS = {"def", "org", "bip", "mixamorig", "b", "j", "joint", "jnt", "bone", "bend", "character"}
_HELPERS = {"twist", "roll", "ik", "fk", "pole", "target", "mch", "ctrl", "helper", "share", "tweak", "vis"}
_ENDS = {"end", "nub", "site", "tip", "top", "null"}
_PROPS = {"weapon", "sword", "shield", "gun", "prop", "socket", "slot", "handslot", "attach", "item"}
MARKS = ("helper", "prop", "end")
"""The meanings of bones that are no part of a body."""
_PARTS = {
    "upper_arm": r"up(per)?arm|armupper|humerus|shldr|^arm$",
    "shoulder": r"shoulder",
    "forearm": r"forearm|low(er)?arm|armlower|elbow|radius",
    "hand": r"(hand|wrist)$",
    "thigh": r"thigh|up(per)?leg|legupper|femur",
    "hip": r"hip$",
    "shin": r"shin|calf|knee|low(er)?leg|leglower|tibia",
    "leg": r"leg$",
    "toe": r"toes?(base)?$|ball$|forefoot",
    "foot": r"(foot|ankle)$",
    "head": r"(?<!fore)(head|skull)$",
    "neck": r"neck$",
    "spine": r"spine$",
    "pelvis": r"(pelvis|hips)$",
    "root": r"(root|reference|armature)$",
}
_RUN_ON = re.compile(r"left|right|[lr](?=femur|tibia|foot|toes|humerus|radius|wrist|hand|shin|thigh|knee|elbow)")


class Meaning(NamedTuple):
    part: str
    """A key of `_PARTS`, or `helper`, or `prop`, or `end` for a mere marker, or empty."""
    side: str
    """`l`, `r` or empty."""


def meaning(name: str) -> Meaning:
    words = [word.lower() for word in _WORD.findall(re.split(r"[:|]", name)[-1])]
    side = next((_SIDES[word] for word in words if word in _SIDES), "")
    core = "".join(word for word in words if word not in _SIDES and word not in _FILLERS)
    if not side and (mark := _RUN_ON.match(core)):
        side, core = mark[0][0], core[mark.end() :]
    if _PROPS.intersection(words):
        return Meaning("prop", side)
    if _HELPERS.intersection(words):
        return Meaning("helper", side)
    if _ENDS.intersection(words):
        return Meaning("end", side)
    return Meaning(next((part for part, pattern in _PARTS.items() if re.search(pattern, core)), ""), side)
