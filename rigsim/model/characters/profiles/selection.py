"""Which joints or bodies a name, a slot number or a wildcard means."""

from collections.abc import Mapping
from fnmatch import fnmatchcase

from rigsim.documents.faults import suggestion
from rigsim.model.joints.general import Joint

_SPINE = {"lumbar": "spine_1", "thoracic": "spine_2", "sternal": "chest"}
_NECK = {"neck_base": "neck_1", "neck_mid": "neck_2", "skull": "head"}
_ARM = {"collar": "clavicle", "shoulder": "upper_arm", "elbow": "forearm", "wrist": "hand"}
_LEG = {"hip": "thigh", "knee": "shin", "ankle": "foot", "ball": "toe"}
HUMANOID_SLOTS = _SPINE | _NECK
"""The child body of each of a humanoid's slots, in slot order."""
for _limb, _side in ((limb, side) for limb in (_ARM, _LEG) for side in "lr"):
    HUMANOID_SLOTS |= {f"{joint}_{_side}": f"{body}_{_side}" for joint, body in _limb.items()}
_NUMBERS = {name: number for number, name in enumerate(HUMANOID_SLOTS)}


def _is_humanoid(joints: Mapping[str, Joint]) -> bool:
    """Whether the slots that every imported humanoid has are in their usual places."""
    return all(
        name in joints and joints[name].slot == _NUMBERS[name] for name in ("hip_l", "knee_l", "hip_r", "knee_r")
    )


def slot_count(joints: Mapping[str, Joint]) -> int:
    """Return how many slots a rig has, full or empty."""
    return max([len(HUMANOID_SLOTS) * _is_humanoid(joints), *((joint.slot or 0) + 1 for joint in joints.values())])


class Selector:
    """Chooses among a rig's joints or its bodies. A humanoid's empty slots, and their bodies, can be chosen too."""

    def __init__(self, section: str, parts: Mapping[str, object], joints: Mapping[str, Joint]) -> None:
        self._parts, self._joints, self._is_joints = parts, joints, section == "joints"
        usual = HUMANOID_SLOTS if _is_humanoid(joints) else {}
        self.names = dict.fromkeys([*parts, *(usual if self._is_joints else usual.values())])
        empty = {_NUMBERS[name]: name for name in usual if name not in joints}
        self._slots = empty | {joint.slot or 0: name for name, joint in joints.items()}

    def select(self, text: str) -> list[str] | None:
        """Return the names that are meant, or None if nothing is. An empty slot may have no name."""
        if text in self.names:
            return [text]
        if self._is_joints and text.isascii() and text.isdigit():
            if int(text) in self._slots:
                return [self._slots[int(text)]]
            return [] if int(text) < slot_count(self._joints) else None
        return [name for name in self.names if fnmatchcase(name, text)] or None

    def complaint(self, text: str) -> str:
        """Return what to say when nothing is selected."""
        opening = f"matches no {'joint' if self._is_joints else 'body'} of this rig, so it changes nothing."
        if self._is_joints and text.isdigit() and self._joints:
            return f"{opening} Its slots are 0 to {slot_count(self._joints) - 1}."
        for name, joint in self._joints.items():
            if fnmatchcase(joint.body_a if self._is_joints else name, text):
                other = f"{joint.body_a} is a body, which hangs from {name}."
                return f"{opening} {other if self._is_joints else f'{name} is a joint, which holds {joint.body_a}.'}"
        return f"{opening} {self._nearest(text)}"

    def _nearest(self, text: str) -> str:
        """Offer a pattern of the same form that does match, or else a name."""
        if text.endswith("*") and text.count("*") == 1:
            ends = range(max(len(text) - 2, 1), len(text) + 2)
            patterns = dict.fromkeys(f"{name[:end]}*" for name in self._parts for end in ends if end < len(name))
            if (advice := suggestion(text, patterns)).startswith("Did"):
                return advice
        return suggestion(text, self._parts)
