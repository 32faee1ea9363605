"""The keys that make a character react, and what they need of its rig."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import PlainValidator

from rigsim.documents import bounds, scalars
from rigsim.documents.base import Model, setting
from rigsim.documents.faults import Fault
from rigsim.documents.values import each, is_list, numbers
from rigsim.maths.tuples import Vector
from rigsim.model.characters.rig import Rig

REFLEXES = ("balance", "brace", "get_up")
LEGS = tuple(tuple(f"{joint}_{side}" for joint in ("hip", "knee", "ankle")) for side in "lr")
ARMS = tuple(tuple(f"{joint}_{side}" for joint in ("shoulder", "elbow")) for side in "lr")
_LIMBS = {"balance": LEGS, "brace": LEGS + ARMS, "get_up": LEGS + ARMS}


def _read_reflexes(value: object) -> tuple[str, ...]:
    given = each(value if is_list(value) else [value], lambda name: scalars.choice(name, REFLEXES), "a list")
    return tuple(name for name in REFLEXES if name in given)


Reflexes = Annotated[tuple[str, ...], PlainValidator(_read_reflexes)]
_Cap = Annotated[float, numbers(0, bounds.EFFORT)]


class Assist(Model):
    """The most help that the root is given, when it is assisted or gets up."""

    max_force: _Cap | None = setting(None, "Left out, 300 N for 75 kg, in proportion to the rig's mass.", "N")
    max_torque: _Cap | None = setting(None, "Left out, 200 N·m, in proportion to the rig's mass and size.", "N·m")


def unfit_for(rig: Rig, reflex: str) -> str:
    """Return why a rig cannot have a reflex, or nothing if it can."""
    joints, limbs = rig.joints, _LIMBS[reflex]
    if missing := [name for limb in limbs for name in limb if name not in joints]:
        return f"this rig lacks the slots {', '.join(missing)}"
    drives = {name: joints[name].drive for limb in limbs for name in limb}
    if idle := [name for name, drive in drives.items() if not (drive and drive.stiffness)]:
        return f"the slots {', '.join(idle)} have no drive with a stiffness"
    if fixed := [name for name, body in rig.bodies.items() if body.motion != "dynamic"]:
        return f"its body {fixed[0]} is not dynamic"
    for limb in limbs:
        above = joints[limb[0]].body_b if limb in ARMS else rig.root
        for name in limb:
            if joints[name].body_b != above:
                return f"its slot {name} must hang from {above}, and not from {joints[name].body_b}"
            above = joints[name].body_a
    bare = [joints[leg[-1]].body_a for leg in LEGS]
    if bare := [name for name in bare if not (rig.bodies[name].collide and rig.bodies[name].shapes)]:
        return f"its body {bare[0]} has no shape to stand on"
    return ""


def check_reflex(rig: Rig, reflex: str, key: str) -> Iterator[Fault]:
    if reason := unfit_for(rig, reflex):
        yield Fault((key,), f"{reflex} needs a humanoid's limbs, but {reason}.")


def check_gravity(gravity: Vector, given: object) -> Iterator[Fault]:
    """Yield the keys of a character or a timeline entry that cannot work under a scene's gravity."""
    for key in ("reflexes", "get_up") if gravity[0] or gravity[1] or gravity[2] >= 0 else ():
        if getattr(given, key, None):
            spelt = ", ".join(f"{part:g}" for part in gravity)
            message = f"needs gravity along -Z, which tells it what is upright, but this scene's is [{spelt}]."
            yield Fault((key,), f"{message} For a slope, tilt the floor instead.")
