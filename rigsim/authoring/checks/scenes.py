"""Every check of a scene: what it names, and how it starts."""

from collections.abc import Iterator, Mapping

from rigsim.authoring.checks.angles import joint_angles, widened
from rigsim.authoring.checks.finding import Finding
from rigsim.authoring.checks.joints import EXCESS, check_joint, describe_excess
from rigsim.authoring.checks.levels import check_levels
from rigsim.authoring.checks.location import Location
from rigsim.authoring.checks.masses import Limbs, check_inertia, check_ratios
from rigsim.authoring.checks.overrides import check_overrides
from rigsim.authoring.checks.placement import Unit, check_crowding, check_ground
from rigsim.authoring.checks.reflexes import check_reflexes
from rigsim.authoring.checks.rigs import check_rig
from rigsim.authoring.checks.scale import check_body_scale, check_clip_scale
from rigsim.authoring.checks.settings import check_window
from rigsim.authoring.checks.strides import check_strides
from rigsim.documents.faults import KeyPath
from rigsim.maths import tuples as g
from rigsim.maths.pose import Pose
from rigsim.model.characters.character import Character
from rigsim.model.characters.clip import Clip
from rigsim.model.characters.kinematics import is_posed, relative_rotation, rest_poses, start_joints, start_poses
from rigsim.model.characters.overrides import angular_in, slot_name
from rigsim.model.characters.rig import Rig
from rigsim.model.joints.catalogue import Spring
from rigsim.model.joints.edits import changed
from rigsim.model.joints.general import Joint
from rigsim.model.joints.references import WORLD
from rigsim.model.placement import Placement
from rigsim.model.scene import Scene
from rigsim.model.timeline import Cue, in_order


def _check_shared(scene: Scene, location: Location) -> Iterator[Finding]:
    """Check each rig and clip once: in its own file, in the scene's table of them, or where it is first used."""
    users: list[tuple[Character | Cue, Location]] = [
        (c, location.at("characters", name)) for name, c in scene.characters.items()
    ]
    users += [(cue, location.at("timeline", index)) for index, cue in enumerate(scene.timeline)]
    seen = set()
    for user, place in users:
        named: list[tuple[KeyPath, Rig | Clip]] = [(("rig",), user.rig)] if isinstance(user, Character) else []
        named += user._clips.items()
        for path, shared in named:
            if id(shared) in seen:
                continue
            seen.add(id(shared))
            home = Location.of(shared, place.path + path)
            yield from check_rig(shared, home) if isinstance(shared, Rig) else check_clip_scale(shared, home)


def _check_start(
    character: Character, joints: Mapping[str, Joint], poses: Mapping[str, Pose], location: Location
) -> Iterator[Finding]:
    """Find the limits that a pose, a clip or an override puts a joint outside. The rig answers for the rest."""
    rig = character.rig
    keys, rest = {slot_name(rig, key): key for key in character.overrides}, rest_poses(rig.bodies)
    for name, joint in joints.items():
        if not joint.enabled or not (name in keys or is_posed(character)):
            continue
        angular, relative = angular_in(joint, character.mode), relative_rotation(joint, poses)
        if (excess := joint_angles(angular, relative).excess) <= EXCESS:
            continue
        native, override = rig.joints[name], location.at("overrides", keys.get(name, name))
        at_rest = joint_angles(angular_in(native, character.mode), relative_rotation(native, rest))
        if abs(excess - at_rest.excess) < 1e-9:
            continue
        message, wider = f"{name} {describe_excess(angular, relative)}.", widened(angular, relative, EXCESS)
        given = character.overrides[keys[name]].to_document() if name in keys else {}
        if given.get("angular_source") == "authored" and "angular" in given:
            place, value = override.at("angular").change(angular, wider)
            yield place.finding("outside-limit", message, excess / g.DEGREE, "deg", value)
        else:
            cause = location.at("clip" if character.clip else "pose") if is_posed(character) else override
            message += " Change how it starts, or widen the limit."
            value = given | {"angular_source": "authored", "angular": wider}
            yield cause.finding("outside-limit", message, excess / g.DEGREE, "deg", value, override)


def _check_props(scene: Scene, location: Location) -> Iterator[Finding]:
    for name, body in scene.bodies.items():
        yield from check_inertia(body, location.at("bodies", name))
        yield from check_body_scale(body, location.at("bodies", name))
    stiff = [j for j in scene.joints.values() if j.enabled and j.softness is None and not isinstance(j, Spring)]
    yield from check_ratios(scene.bodies, (joint.ends for joint in stiff), location)
    general = {n: j for n, j in scene.joints.items() if isinstance(j, Joint) and j.body_a in scene.bodies}
    yield from Limbs(scene.bodies, general, scene.gravity).check(
        general, {n: location.at("joints", n) for n in general}
    )


def _check_windows(scene: Scene, location: Location) -> Iterator[Finding]:
    """Follow each joint through the timeline, which may give it a rating later."""
    lives = {
        name: [(joint, location.at("joints", name), joint.break_window is not None)]
        for name, joint in scene.joints.items()
    }
    for index, cue in in_order(scene.timeline):
        if cue.joint:
            joint = changed(lives[cue.joint][-1][0], cue.set)
            is_given = "break_window" in cue.set and joint.break_window is not None
            lives[cue.joint].append((joint, location.at("timeline", index, "set"), is_given))
    for life in lives.values():
        for index, (_, place, is_given) in enumerate(life):
            if is_given:
                yield from check_window((joint for joint, _, _ in life[index:]), place)


def check_scene(scene: Scene, location: Location) -> Iterator[Finding]:
    yield from _check_shared(scene, location)
    yield from check_overrides(scene, location)
    yield from _check_props(scene, location)
    yield from check_levels(scene, location)
    yield from check_strides(scene, location)
    yield from _check_windows(scene, location)
    yield from check_reflexes(scene, location)
    placement = Placement(scene.bodies, scene.characters)
    poses = {name: placement.at_start(name) for name in (*scene.bodies, WORLD)}
    units = [
        Unit({name: body}, poses, body.position, location.at("bodies", name)) for name, body in scene.bodies.items()
    ]
    for name, character in scene.characters.items():
        joints, place = start_joints(name, character), location.at("characters", name)
        own = start_poses(character, joints)
        yield from _check_start(character, joints, own, place)
        poses |= {f"{name}.{part}": pose for part, pose in own.items()}
        parts = {f"{name}.{part}": body for part, body in character.rig.bodies.items()}
        units.append(Unit(parts, poses, character.position, place))
    excused = {frozenset(pair) for pair in scene.no_collide}
    for name, joint in scene.joints.items():
        yield from check_joint(joint, poses, location.at("joints", name))
        if joint.enabled and not joint.collide:
            excused.add(frozenset(joint.ends[:2]))
    for unit in units if scene.ground else ():
        yield from check_ground(unit)
    yield from check_crowding(units, excused)
