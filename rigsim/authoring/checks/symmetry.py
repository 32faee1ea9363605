"""Left and right that disagree by more than measured or exported figures do."""

import re
from collections.abc import Iterable, Iterator
from itertools import product

from rigsim.authoring.checks.finding import Finding
from rigsim.authoring.checks.location import Location
from rigsim.authoring.checks.masses import mass_fix
from rigsim.authoring.checks.scale import extent
from rigsim.documents.values import Range
from rigsim.maths import tuples as g
from rigsim.maths.tuples import Vector
from rigsim.model.bodies.body import mass_frame
from rigsim.model.characters.kinematics import rest_poses
from rigsim.model.characters.mirror import mirror_body
from rigsim.model.characters.rig import Rig
from rigsim.model.joints.general import Joint
from rigsim.model.joints.limits import Angular, Cone, Drive

_RATIO = 1.25
_ANGLE = 10.01 * g.DEGREE
_MARK = re.compile(r"Left|LEFT|(?<![a-zA-Z])(?:left|l(?![a-z]))|(?<![A-Z])L(?![a-z]|[A-Z](?![a-z]))")
_OTHER = {"Left": "Right", "LEFT": "RIGHT", "left": "right", "l": "r", "L": "R"}


def twins(names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yield the names that differ only in a mark for left and right, the earlier one first."""
    order = {name: index for index, name in enumerate(names)}
    for name in order:
        other = _MARK.sub(lambda mark: _OTHER[mark[0]], name)
        if other != name and other in order:
            yield (name, other) if order[name] < order[other] else (other, name)


def joint_twins(rig: Rig, location: Location) -> Iterator[tuple[str, str]]:
    """Yield the pairs of joints that can disagree, which an exact mirror image cannot, in the order written."""
    names = [name for name in rig.joints if location.original("joints", name) == name]
    return twins(sorted(names, key=lambda name: location.origin.at("joints", name).position[1] or 0))


def _last_changed(pair: tuple[str, str], section: Location, *keys: str) -> list[str]:
    """Return twins with the one to blame last: the one that was changed later, if either was."""
    return sorted(pair, key=lambda name: section.rank(name, *keys))


def _image(point: Vector) -> Vector:
    return (point[0], -point[1], point[2])


def _differ(first: float, second: float, least: float = 0.0) -> bool:
    return max(first, second) > _RATIO * min(first, second) and abs(first - second) > least


def _check_bodies(rig: Rig, location: Location) -> Iterator[Finding]:
    bodies, pairs = rig.bodies, list(twins(rig.bodies))
    masses = {name: mass_frame(body).mass for name, body in bodies.items()}
    total = sum(masses.values())
    size = max(max(axis) - min(axis) for axis in zip(*(body.position for body in bodies.values()), strict=True))
    offsets = {b: g.norm(g.sub(_image(bodies[a].position), bodies[b].position)) for a, b in pairs}
    # A skeleton that was measured, or that rests in a pose, is nowhere exact. One that was typed is, but for slips.
    is_typed = sum(offset < 1e-6 for offset in offsets.values()) >= 0.75 * len(pairs)
    for pair in pairs:
        twin, name = _last_changed(pair, location.at("bodies"))
        body, place, image = bodies[name], location.at("bodies", name), mirror_body(bodies[twin])
        if is_typed and (offset := offsets[pair[1]]) > 0.02 * size:
            message = f"is {1000 * offset:.0f} mm from the mirror image of {twin}."
            yield place.at("position").finding("asymmetry", message, offset, "m", image.position)
        own, other = (max(map(extent, each.shapes), default=0.0) for each in (body, image))
        if own and other and _differ(own, other, 0.02 * size):
            message = f"{name} is {own:.3g} m long, but {twin} is {other:.3g} m."
            yield place.at("shapes").finding("asymmetry", message, abs(own - other), "m", image.shapes)
        own, other = masses[name], masses[twin]
        if body.mass is None and image.mass is None:  # Mass then goes with the cube of any slight difference in size.
            differ = _differ(body.density or 1000.0, image.density or 1000.0)
        else:
            differ = _differ(own, other, 0.002 * total)
        if own and other and differ and _differ(own, other):
            place, value = mass_fix(body, place, other)
            message = f"{name} weighs {own:.3g} kg, but {twin} weighs {other:.3g} kg."
            yield place.finding("asymmetry", message, abs(own - other), "kg", value)


def _senses(rig: Rig, twin: Joint, joint: Joint) -> list[int]:
    """Return, for X, Y and Z, the sign by which a turn of one joint mirrors its twin's; 0 if that is unclear."""
    poses = rest_poses({end: rig.bodies[end] for end in twin.ends + joint.ends})
    here, there = (poses[each.body_a].point_outward(each.anchor_a) for each in (joint, twin))
    if g.norm(g.sub(_image(there), here)) >= 0.25 * g.norm(g.sub(there, here)):
        return [0, 0, 0]
    own, other = (poses[each.body_b].frame_outward(each.rotation_b) for each in (joint, twin))
    cosines = [-g.dot(_image(g.rotate(other, axis)), g.rotate(own, axis)) for axis in (g.X, g.Y, g.Z)]
    return [0 if abs(cosine) < 0.9 else 1 if cosine > 0 else -1 for cosine in cosines]


def _matched(own: Range | None, other: Range, sense: int) -> Range:
    """Return the twin's range in this joint's frame. With no sense to go by, whichever way is nearer."""
    reverse = (-other[1], -other[0])
    if sense == 0 and own is not None:
        return min(other, reverse, key=lambda bounds: abs(bounds[0] - own[0]) + abs(bounds[1] - own[1]))
    return reverse if sense < 0 else other


def _bounds(angular: Angular) -> tuple[float, ...]:
    limit = angular.swing_limit
    swing = limit.y + limit.z if isinstance(limit, Cone) else (-limit, limit) * 2 if isinstance(limit, float) else limit
    return (swing or ()) + (angular.twist_limit or ())


def _check_limits(own: Angular, other: Angular, senses: list[int], twin: str, location: Location) -> Iterator[Finding]:
    (x, y, z), mine, limit = senses, own.swing_limit, other.swing_limit
    if isinstance(limit, tuple):
        limit = _matched(mine if isinstance(mine, tuple) else None, limit, y)
    elif isinstance(limit, Cone) and y and z:
        limit = Cone(y=_matched(None, limit.y, y), z=_matched(None, limit.z, z))
    elif isinstance(limit, Cone) and own.swing == "cone":
        limit = mine  # The two frames are turned differently, so their cones cannot be compared.
    twist = other.twist_limit and _matched(own.twist_limit, other.twist_limit, x)
    modes = {"swing": other.swing, "twist": other.twist}
    if (own.swing, own.twist) != (other.swing, other.twist):
        message = f"has swing {own.swing} and twist {own.twist}, but {twin} has {other.swing} and {other.twist}."
        wanted = other.replace(swing_limit=limit, twist_limit=twist)
        count = sum(getattr(own, key) != mode for key, mode in modes.items())
        yield location.finding("asymmetry", message, count, "keys", wanted)
        return
    wanted = own.replace(swing_limit=limit, twist_limit=twist)
    most = max((abs(a - b) for a, b in zip(_bounds(own), _bounds(wanted), strict=True)), default=0.0)
    if most > _ANGLE:
        place, value = location.change(own, wanted)
        message = f"differs from the mirror image of {twin} by {most / g.DEGREE:.0f}deg."
        yield place.finding("asymmetry", message, most / g.DEGREE, "deg", value)


def _check_drives(own: Drive | None, other: Drive | None, twin: str, location: Location) -> Iterator[Finding]:
    for key, unit in (("stiffness", "N·m/rad"), ("damping", "N·m·s/rad"), ("max_torque", "N·m")):
        mine, theirs = (getattr(drive, key, None) or 0.0 for drive in (own, other))
        if _differ(mine, theirs):
            message = f"its {key} is {f'{mine:g}' if mine else 'none'}, but that of {twin} is "
            message += f"{theirs:g}." if theirs else "none."
            yield location.finding("asymmetry", message, abs(mine - theirs), unit, other)
            return


def _check_block(rig: Rig, twin: str, name: str, key: str, location: Location) -> Iterator[Finding]:
    joint, other, block = rig.joints[name], rig.joints[twin], location.at("joints", name, key)
    if key == "drive":
        yield from _check_drives(joint.drive, other.drive, twin, block)
    elif getattr(joint, key) or getattr(other, key):
        own, theirs = (getattr(each, key) or each.angular for each in (joint, other))
        for finding in _check_limits(own, theirs, _senses(rig, other, joint), twin, block):
            if getattr(joint, key) is None and finding.suggested_key[-1] != key:  # There is no block to edit.
                whole = own.to_document() | {finding.suggested_key[-1]: finding.suggested_value}
                finding = block.finding("asymmetry", finding.message, finding.amount or 0, finding.unit, whole)
            yield finding


def check_symmetry(rig: Rig, location: Location) -> Iterator[Finding]:
    yield from _check_bodies(rig, location)
    for pair, key in product(joint_twins(rig, location), ("angular", "ragdoll_angular", "drive")):
        twin, name = _last_changed(pair, location.at("joints"), key)
        yield from _check_block(rig, twin, name, key, location)
