"""What the standard trials change in a rig before they start: they leave out its scenery, and put it in range."""

from rigsim.authoring.checks.in_range import resting_in_range
from rigsim.model import Rig

_NAMES_SHOWN = 3


def _pieces(rig: Rig) -> list[list[str]]:
    """Return the groups of bodies that joints connect, each in the rig's order."""
    groups = {name: [name] for name in rig.bodies}
    for joint in rig.joints.values():
        small, large = sorted((groups[joint.body_a], groups[joint.body_b]), key=len)
        if small is not large:
            large += small
            groups.update(dict.fromkeys(small, large))
    pieces: dict[str, list[str]] = {}
    for name, group in groups.items():
        pieces.setdefault(group[0], []).append(name)
    return list(pieces.values())


def figure_of(rig: Rig) -> list[str]:
    """Return the connected bodies of which most move."""
    return max(_pieces(rig), key=lambda piece: (sum(rig.bodies[n].motion == "dynamic" for n in piece), len(piece)))


def _scenery(rig: Rig) -> list[str]:
    """Return the fixed bodies, with whatever is jointed to them. A figure that is itself fixed has none."""
    fixed = [name for piece in _pieces(rig) if any(rig.bodies[n].motion != "dynamic" for n in piece) for name in piece]
    return [] if figure_of(rig)[0] in fixed else fixed


def _without(rig: Rig, gone: set[str]) -> Rig:
    joints = {name: joint for name, joint in rig.joints.items() if joint.body_a not in gone}
    return Rig(
        bodies={name: body for name, body in rig.bodies.items() if name not in gone},
        joints=joints,
        no_collide=[pair for pair in rig.no_collide if gone.isdisjoint(pair)],
        poses={
            name: pose.replace(joints={joint: turn for joint, turn in pose.joints.items() if joint in joints})
            for name, pose in rig.poses.items()
        },
    )


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_NAMES_SHOWN]) + f" and {len(names) - _NAMES_SHOWN} more" * (len(names) > _NAMES_SHOWN)


def prepared(rig: Rig) -> tuple[Rig, list[str]]:
    """Return the rig to try, and a remark on each way in which it differs."""
    scenery = _scenery(rig)
    rig, moved = resting_in_range(_without(rig, set(scenery)) if scenery else rig)
    remarks = {"every trial leaves out the fixed {}": scenery, "every trial starts with {} moved into range": moved}
    return rig, [remark.format(_listed(names)) for remark, names in remarks.items() if names]
