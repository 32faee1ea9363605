"""Every check of a rig, in its rest pose."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from itertools import count
from statistics import median

from rigsim.authoring.checks.anatomy import check_anatomy
from rigsim.authoring.checks.finding import UNUSED_PROFILE, Finding
from rigsim.authoring.checks.joints import check_joint
from rigsim.authoring.checks.location import Location
from rigsim.authoring.checks.masses import Limbs, check_inertia, check_ratios
from rigsim.authoring.checks.placement import DEPTH
from rigsim.authoring.checks.scale import check_body_scale, check_rig_scale, extent
from rigsim.authoring.checks.settings import check_window
from rigsim.authoring.checks.symmetry import check_symmetry, joint_twins
from rigsim.maths import tuples as g
from rigsim.model.bodies.overlap import colliders, overlaps
from rigsim.model.bodies.shapes import Capsule, Hull
from rigsim.model.characters.kinematics import rest_poses
from rigsim.model.characters.rig import Rig
from rigsim.model.joints.general import Joint
from rigsim.model.scene import Scene

_POSE = ("position", "rotation")


def _written_pairs(rig: Rig, location: Location) -> int:
    return sum(location.has("no_collide", index) for index in range(len(rig.no_collide))) or len(rig.no_collide)


def _check_overlaps(rig: Rig, location: Location) -> Iterator[Finding]:
    names, excused = list(rig.bodies), {frozenset(pair) for pair in rig.no_collide}
    jointed = {frozenset(joint.ends): name for name, joint in rig.joints.items()}
    parents = {joint.body_a: joint.body_b for joint in rig.joints.values()}
    # A body that reaches past a short parent to the one beyond is how a neck or a shoulder is filled in.
    excused |= {frozenset((child, parents[parent])) for child, parent in parents.items() if parent in parents}
    added = count(_written_pairs(rig, location))
    places = {name: index for index, name in enumerate(names)}
    found = sorted(  # as they will be listed, so that the suggested pairs can be added in turn
        overlaps(list(rig.bodies.values())),
        key=lambda each: (places.get(location.original("bodies", names[each[1]]), 0), -round(each[2], 9)),
    )
    for first, second, depth in found:
        a, b = names[first], names[second]
        pair, what = frozenset((a, b)), f"{a} and {b} overlap by {1000 * depth:.0f} mm at rest"
        if depth <= DEPTH or pair in excused or "dynamic" not in (rig.bodies[a].motion, rig.bodies[b].motion):
            continue
        excused |= {pair, frozenset(map(location.opposite, pair))}  # A pair under no_collide is mirrored too.
        if pair not in jointed:
            end = location.at("no_collide", next(added))
            message = f"{what}, so they will never collide. Part them, or say that this is meant."
            yield location.at("bodies", b).at("shapes").finding("overlap", message, depth, "m", [a, b], end)
        elif rig.joints[jointed[pair]].collide:
            message = f"{what}, so their contacts will fight this joint."
            yield location.at("joints", jointed[pair]).at("collide").finding("overlap", message, depth, "m", False)


def _check_floor(rig: Rig, location: Location) -> Iterator[Finding]:
    """Find shapes under z = 0. A rig that is fixed, or lies largely below it, is not meant to stand there."""
    parts = [(name, index, part) for name, body in rig.bodies.items() for index, part in enumerate(colliders(body))]
    depths = [-part.bounds[0][2] for _, _, part in parts]
    top = max((part.bounds[1][2] for _, _, part in parts), default=0.0)
    if any(body.motion != "dynamic" for body in rig.bodies.values()) or max(depths, default=0.0) > top / 4:
        return
    for (name, index, _), depth in zip(parts, depths, strict=True):
        if depth > DEPTH and location.original("bodies", name) == name:
            shape, lift = rig.bodies[name].shapes[index], g.rotate(g.conjugate(rig.bodies[name].rotation), g.Z)
            message = f"reaches {1000 * depth:.0f} mm below z = 0, the floor. Raise this shape, or the whole rig."
            place = location.at("bodies", name, "shapes", index)
            if isinstance(shape, Hull):  # It has no centre to move.
                position = g.add(rig.bodies[name].position, (0.0, 0.0, depth))
                yield place.finding(
                    "inside-ground", message, depth, "m", position, location.at("bodies", name, "position")
                )
                continue
            keys = ("start", "end") if isinstance(shape, Capsule) else ("center",)
            raised = shape.replace(**{key: g.add(getattr(shape, key), g.scale(lift, depth)) for key in keys})
            yield place.finding("inside-ground", message, depth, "m", raised)


def _check_figure(rig: Rig, location: Location) -> Iterator[Finding]:
    """A joint that is reversed on one side is one mistake. It is reported once, and never blamed on the sound side."""
    uneven, unnatural = list(check_symmetry(rig, location)), list(check_anatomy(rig, location))
    later = dict(joint_twins(rig, location))
    sound = {(later.get(path[1]), path[2]) for f in unnatural if (path := tuple(map(str, f.suggested_key)))}
    uneven = [finding for finding in uneven if finding.suggested_key[1:3] not in sound]
    yield from uneven
    yield from (finding for finding in unnatural if all(finding.key != other.key for other in uneven))


def _with_moves(location: Location, name: str, joint: Joint) -> Location:
    """Return a joint's location. A change that has moved one of its bodies answers for its anchors and frames."""
    place, bodies = location.at("joints", name), location.origin.at("bodies")
    for key, poses in (("anchor_a", _POSE), ("anchor_b", _POSE), ("rotation_a", ("rotation",))):
        moved = max((bodies.at(end, pose) for end in joint.ends for pose in poses), key=lambda origin: origin.rank)
        if moved.rank > place.rank(key):
            place = replace(place, origin=place.origin.with_part((key,), moved))
    return place


def check_rig(rig: Rig, location: Location, stands_alone: bool = False) -> Iterator[Finding]:
    """Check a rig. Only one that `stands_alone`, with no scene to place it, is held against the floor."""
    yield from (Finding(UNUSED_PROFILE, "warning", **asdict(problem)) for problem in rig._warnings)
    written = {name: body for name, body in rig.bodies.items() if location.original("bodies", name) == name}
    usual = median([max(map(extent, body.shapes)) for body in rig.bodies.values() if body.shapes] or [0.0])
    if huge := list(check_rig_scale(rig, location)):
        yield from huge  # Most else would follow from that.
        return
    for name, body in written.items():
        huge += check_body_scale(body, location.at("bodies", name), usual)
        yield from check_inertia(body, location.at("bodies", name))
    poses = rest_poses(rig.bodies)
    for name, joint in rig.joints.items():
        place = _with_moves(location, name, joint)
        if location.original("joints", name) == name or place.rank():  # A mirror image starts as its original does.
            yield from check_joint(joint, poses, place)
            if joint.break_window is not None:
                yield from check_window([joint], location.at("joints", name))
    if huge:
        yield from huge
        return
    yield from check_ratios(rig.bodies, (joint.ends for joint in rig.joints.values()), location)
    limbs = Limbs(rig.bodies, rig.joints, Scene.model_fields["gravity"].default)
    yield from limbs.check(rig.joints, {name: location.at("joints", name) for name in rig.joints})
    yield from _check_overlaps(rig, location)
    yield from _check_figure(rig, location)
    if stands_alone:
        yield from _check_floor(rig, location)
