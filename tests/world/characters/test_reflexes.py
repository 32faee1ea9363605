"""What the reflexes do. tools/reflexes/measure.py has the full figures; these hold each behaviour to its bar."""

from math import cos, radians, sin, sqrt
from pathlib import Path

import numpy as np
import pytest
from builders import ball, block, rotate, turn
from exchange.figures import Figure

import rigsim
from rigsim import Body, Box, Character, Cue, DefinitionError, Scene, World

ALL = ("balance", "brace", "get_up")
ROUND = range(0, 360, 45)
WALKER = {"root": "assisted", "clip": "walk"}
STIFF_KNEE = {
    "knee_l": {"angular_source": "authored", "angular": {"swing": "limited_hinge", "swing_limit": ["-2deg", "5deg"]}}
}


class Run:
    """One character, and what it has told of."""

    def __init__(self, rig="humanoid", bodies=None, scene=None, **keys):
        hero = Character(rig, **{"mode": "normal"} | keys)
        bodies = bodies or {}
        self.world = World(Scene(ground="slope" not in bodies, bodies=bodies, characters={"a": hero}, **scene or {}))
        self.hero, self.events = self.world.characters["a"], []
        for kind in ("hit", "step", "fall", "get_up", "stand"):
            self.world.on(kind, self.events.append)

    def step(self, frames):
        self.world.step(frames)
        return self

    def shove(self, degrees, impulse, after=30):
        self.step(after).hero.bodies["chest"].apply_impulse(
            impulse * np.array([cos(radians(degrees)), sin(radians(degrees)), 0])
        )
        return self

    def trace(self, frames, read):
        return np.array([read(self.step(1).hero) for _ in range(frames)])

    def told(self, *kinds):
        return [event.type for event in self.events if event.type in kinds]

    def stands(self):
        """Upright and still, on its feet alone."""
        ends = [[end for end in (each.body_a, each.body_b) if end[:2] == "a."] for each in self.world.contacts]
        parts = [own[0] for own in ends if len(own) == 1]
        speeds = [np.linalg.norm(body.velocity) for body in self.hero.bodies.values()]
        is_upright = rotate(self.hero.bodies["chest"].rotation, (0, 0, 1))[2] > 0.95
        is_alone = all(part[2:-2] in ("foot", "toe") for part in parts) and not self.hero.assist_force.any()
        return is_upright and is_alone and max(speeds) < 0.15


def slope(degrees, downhill=0):
    way = turn((-sin(radians(downhill)), cos(radians(downhill)), 0), degrees)
    return {"slope": Body(motion="static", rotation=way, shapes=[Box((60, 60, 2), center=(0, 0, -1))])}


def flight(rise):
    """Six steps along X, from 1 m on: up from the ground, or down to it."""
    edges = 1 + 0.3 * np.arange(6)[:: 1 if rise > 0 else -1] + np.sign(rise) * 5
    return {f"step_{n}": block((10, 4, abs(rise)), (x, 0, abs(rise) * (n + 0.5))) for n, x in enumerate(edges)}


def pelvis(hero):
    return [*hero.bodies["pelvis"].position, *hero.bodies["pelvis"].rotation]


def without(*bodies):
    rig = rigsim.load_rig("humanoid")
    joints = {name: joint for name, joint in rig.joints.items() if joint.body_a not in bodies}
    kept = {name: body for name, body in rig.bodies.items() if name not in bodies}
    return rigsim.Rig(bodies=kept, joints=joints)


# Balance


@pytest.mark.parametrize(("degrees", "impulse"), [*((way, 60) for way in ROUND), (0, 80), (90, 80), (270, 80)])
def test_it_keeps_its_feet(degrees, impulse):
    run = Run(reflexes=["balance"]).shove(degrees, impulse).step(240)
    assert run.stands() and run.told("step") and not run.told("fall")
    assert run.events[0].type == "hit" and run.events[0].impulse == pytest.approx(impulse, rel=1e-3)


def test_without_balance_the_same_shove_fells_it():
    assert not Run().shove(0, 60).step(240).stands()


@pytest.mark.parametrize("downhill", range(0, 360, 90))
@pytest.mark.parametrize("degrees", range(0, 360, 90))
def test_it_keeps_its_feet_on_a_slope(downhill, degrees):
    run = Run(reflexes=["balance"], bodies=slope(10, downhill), position=(0, 0, 0.03))
    assert run.shove(degrees, 30, after=60).step(240).stands()


def test_unpushed_it_neither_steps_nor_drifts():
    run = Run(reflexes=["balance"], scene={"sleep": False}).step(300)
    before = run.world.positions
    assert not run.step(3300).events and abs(run.world.positions - before).max() < 0.003


def test_it_sleeps_and_a_ball_wakes_it_to_step():
    run = Run(reflexes=["balance"], bodies={"ball": ball(mass=8, position=(-9, 0, 0.1))}).step(300)
    assert run.hero.bodies["pelvis"].asleep
    run.world.bodies["ball"].set_state(position=(-1, 0, 1.5), velocity=(7, 0, 0))
    assert run.step(300).stands() and run.told("hit", "step")[:2] == ["hit", "step"]


def test_balance_is_by_joint_torques_within_their_caps():
    run = Run(reflexes=["balance"]).shove(90, 70)
    caps = np.array([joint.drive.max_torque for joint in run.hero.rig.joints.values()])
    torques = run.trace(120, lambda hero: np.linalg.norm(hero.measure().drive_torque, axis=1))
    assert 0.5 < (torques / caps).max() < 1.001
    assert not run.hero.assist_force.any() and not run.hero.assist_torque.any()


def test_the_upper_body_keeps_its_pose_and_the_legs_its_height():
    posed, crouched = (Run(reflexes=["balance"], pose=pose).shove(0, 40).step(240) for pose in ("t_pose", "crouch"))
    assert posed.stands() and posed.hero.bodies["hand_l"].position[2] > 1.35
    assert crouched.hero.bodies["pelvis"].position[2] == pytest.approx(0.9, abs=0.02)


def test_a_wide_diagonal_stance_needs_no_step():
    legs = {"hip_l": {"y": "20deg", "z": "-10deg"}, "hip_r": {"y": "-8deg", "z": "10deg"}, "knee_l": "14deg"}
    pose = {"offset": [0, 0, -0.034], "joints": legs | {"knee_r": "10deg", "ankle_l": "6deg", "ankle_r": "-18deg"}}
    run = Run(reflexes=["balance"], pose=pose).step(180)
    assert run.stands() and not run.events


@pytest.mark.parametrize(
    ("deck", "speed"), [({"motion": "kinematic", "velocity": (2, 0, 0)}, 2), ({"motion": "dynamic", "mass": 400}, 0)]
)
def test_it_balances_on_a_moving_platform_and_on_a_crate(deck, speed):
    bodies = {"deck": block((4, 4, 0.5), (0, 0, 0.25), **deck)}
    run = Run(reflexes=["balance"], bodies=bodies, position=(0, 0, 0.5), velocity=(speed, 0, 0)).step(60)
    assert not run.events
    root = run.shove(90, 40).step(240).hero.bodies["pelvis"]
    assert root.position[2] > 1.4 and root.velocity == pytest.approx((speed, 0, 0), abs=0.05)


# An assisted root


def test_an_assisted_root_follows_the_walk():
    led, carried = (Run(clip="walk", root=root).trace(300, pelvis) for root in ("assisted", "follow"))
    angles = 2 * np.arccos(np.minimum(abs((led[:, 3:] * carried[:, 3:]).sum(axis=1)), 1))
    assert sqrt(((led - carried)[:, :3] ** 2).sum(axis=1).mean()) < 0.03
    assert sqrt((angles**2).mean()) < radians(3)


@pytest.mark.parametrize(
    ("assist", "force", "torque"), [(None, 300, 200), ({"max_force": 220, "max_torque": 60}, 220, 60)]
)
def test_the_help_is_capped(assist, force, torque):
    run = Run(**WALKER, assist=assist).shove(90, 50)
    helps = run.trace(120, lambda hero: [np.linalg.norm(hero.assist_force), np.linalg.norm(hero.assist_torque)])
    assert run.hero.assist == rigsim.Assist(max_force=force, max_torque=torque)
    assert (helps.max(axis=0) <= np.array([force, torque]) * 1.0001).all() and helps[:, 0].max() > 0.95 * force


def test_the_help_that_is_read_is_the_momentum_that_is_given():
    lone = rigsim.Rig(bodies={"lump": ball(mass=10, position=(0, 0, 1))})
    run = Run(lone, root="assisted", velocity=(0.5, 0, 0), scene={"gravity": (0, 0, 0)})
    given = run.trace(12, lambda hero: hero.assist_force).sum(axis=0) / 60
    assert given[0] < -1 and 10 * (run.hero.bodies["lump"].velocity - (0.5, 0, 0)) == pytest.approx(given, abs=1e-3)


@pytest.mark.parametrize("degrees", ROUND)
def test_a_light_hit_shows_and_a_hard_one_fells(degrees):
    calm, hit = (Run(**WALKER).shove(degrees, impulse, after=70) for impulse in (0, 30))
    heads = [run.trace(30, lambda hero: hero.bodies["head"].position) for run in (calm, hit)]
    assert np.linalg.norm(heads[0] - heads[1], axis=1).max() > 0.1
    assert not hit.step(180).told("fall") and hit.hero.activity == "animated"
    felled = Run(**WALKER).shove(degrees, 150, after=70).step(180)
    assert felled.hero.activity == "lying" and felled.hero.bodies["head"].position[2] < 0.4
    assert not felled.hero.assist_force.any()


def test_a_contact_is_felt_as_a_hit_and_its_own_steps_are_not():
    run = Run(**WALKER, bodies={"ball": ball(mass=5, position=(4, 0, 2.2), velocity=(-7, 0, 1.3))})
    assert "staggering" in run.trace(60, lambda hero: hero.activity)
    assert [(event.type, 15 < event.impulse < 45) for event in run.step(240).events] == [("hit", True)]


@pytest.mark.parametrize(
    ("bodies", "start", "end"),
    [(slope(15), 0, -1.6), (slope(15, 180), 0.02, 1.6), (flight(0.15), 0, 0.9), (flight(-0.15), 0.9, 0)],
    ids=["down a slope", "up a slope", "upstairs", "downstairs"],
)
def test_an_assisted_root_walks_the_level(bodies, start, end):
    run = Run(**WALKER, bodies=bodies, position=(0, 0, start)).step(300)
    assert not run.told("fall") and run.hero.bodies["pelvis"].position == pytest.approx((6, 0, end + 0.96), abs=0.35)


@pytest.mark.parametrize("root", ["follow", "assisted"])
def test_each_foot_finds_its_own_floor(root):
    run = Run(root=root, bodies={"kerb": block((2, 1, 0.03), (0, 0.53, -0.015), "kinematic", velocity=(0, 0, 0.05))})
    run.step(72).world.bodies["kerb"].set_state(velocity=(0, 0, 0))
    heights = [run.step(60).hero.bodies[toe].position[2] for toe in ("toe_l", "toe_r")]
    assert heights == pytest.approx([0.09, 0.03], abs=0.01) and np.degrees(run.hero.measure().swing[15, 0]) > 25


def test_it_falls_off_a_high_ledge():
    run = Run(**WALKER, bodies={"ledge": block((4, 4, 1.5), (0, 0, 0.75))}, position=(0, 0, 1.5)).step(240)
    assert run.told("fall") and run.hero.activity == "lying"


def test_a_stiff_knee_limps():
    def knees(hero):
        return hero.measure().swing[[15, 19], 0]

    run = Run(**WALKER, overrides=STIFF_KNEE)
    stiff, sound = np.degrees(run.trace(240, knees)[60:].max(axis=0))
    assert stiff < 8 and sound > 50 and not run.told("fall")


# Bracing


def head_landing(run):
    fastest = 0
    for _ in range(240):
        falling = -run.hero.bodies["head"].velocity[2]
        if any({contact.body_a, contact.body_b} == {"a.head", "world"} for contact in run.step(1).world.contacts):
            fastest = max(fastest, falling)
    return fastest


def test_bracing_saves_the_head_and_then_it_relaxes():
    shoves = [(way + 10, impulse) for way, impulse in zip(ROUND, 4 * [110, 150], strict=True)]
    limp, braced = ([Run(reflexes=reflexes).shove(*each) for each in shoves] for reflexes in ([], ["brace"]))
    for run in limp:
        run.hero.mode = "ragdoll"
    assert np.mean([head_landing(run) for run in braced]) < 0.25 * np.mean([head_landing(run) for run in limp])
    assert all(run.hero.activity == "lying" and not run.hero.strengths.any() for run in braced)


def test_a_limp_arm_stays_limp_in_a_fall():
    run = Run(reflexes=["brace"], limbs={"shoulder_l": 0}).shove(0, 120).step(20)
    assert run.hero.activity == "falling" and run.hero.strengths[7] == 0 < run.hero.strengths[11]


# Getting up


@pytest.mark.parametrize("degrees", ROUND)
@pytest.mark.parametrize("reflexes", [ALL, ["get_up"]], ids=["all", "alone"])
def test_it_gets_up_with_no_jump(degrees, reflexes):
    run = Run(reflexes=reflexes).shove(degrees + 20, 130)
    while not run.told("get_up") and run.world.frame < 300:
        run.step(1)
    places = run.trace(300, lambda hero: run.world.positions)
    assert run.stands() and run.told("fall", "get_up", "stand") == ["fall", "get_up", "stand"]
    assert np.linalg.norm(np.diff(places, axis=0), axis=2).max() < 0.1
    assert run.step(300).stands()


@pytest.mark.parametrize("downhill", [0, 90, 270])
def test_it_gets_up_on_a_slope(downhill):
    assert Run(reflexes=ALL, bodies=slope(15, downhill), position=(0, 0, 0.04)).shove(0, 125).step(540).stands()


@pytest.mark.parametrize("pitch", [90, -90])
def test_get_up_starts_at_once_and_needs_no_reflex(pitch):
    run = Run(mode="ragdoll", position=(0, 0, 0.21), rotation=turn((0, 1, 0), pitch)).step(90)
    assert run.hero.activity == "limp"
    run.hero.get_up()
    assert (run.step(1).hero.activity, run.hero.mode) == ("getting_up", "normal")
    assert run.step(600).stands() and not run.hero.reflexes


def test_without_help_it_does_not_get_up():
    run = Run(reflexes=ALL, assist={"max_force": 0, "max_torque": 0}).shove(180, 130).step(420)
    assert run.told("get_up") and not run.told("stand")


@pytest.mark.parametrize("root", ["assisted", "follow"])
def test_it_goes_back_to_its_walk_and_its_course(root):
    run = Run(root=root, clip="walk", reflexes=ALL).shove(120, 80, after=60)
    run.hero.mode = "ragdoll"
    paused = run.step(30).hero.clip_time
    assert run.step(120).hero.clip_time == paused
    path = run.trace(600, pelvis)[:, :3]
    assert np.linalg.norm(np.diff(path, axis=0), axis=1).max() < 0.06
    assert path[-1] - path[-68] == pytest.approx((1.34, 0, 0), abs=0.05)


def test_a_clip_of_the_user_s_is_aligned_to_the_body():
    """It is the bundled one at half speed, made facing another way and far from the origin."""
    quarter = np.array([0, 0, sqrt(0.5), sqrt(0.5)])

    def moved(key):
        (x, y, z, w), (_, _, s, c) = key.rotation, quarter
        rotation = c * x - s * y, c * y + s * x, c * z + s * w, c * w - s * z
        return key.replace(time=2 * key.time, offset=(5, 3, key.offset[2]), rotation=rotation)

    own = rigsim.load_clip("get_up_back")
    clips = {"back": own.replace(keys=[moved(key) for key in own.keys])}
    run = Run(mode="ragdoll", position=(0, 0, 0.21), rotation=turn((0, 1, 0), -90), reflexes=ALL, get_up_clips=clips)
    assert not run.step(330).told("stand")
    assert run.step(330).stands() and np.linalg.norm(run.hero.bodies["pelvis"].position[:2] - (-1, 0)) < 1


# Any humanoid, and other rigs


@pytest.mark.parametrize("height", [1.2, 2.3])
def test_an_imported_humanoid_needs_no_tuning(height, tmp_path):
    Figure("cmu").bvh(path := Path(tmp_path, "walk.bvh"))
    rig = rigsim.import_rig(path, height=height)
    scale = sum(body.mass for body in rig.bodies.values()) / 75 * sqrt(height / 1.8)
    for degrees in range(0, 360, 90):
        run = Run(rig, reflexes=ALL).shove(degrees, 45 * scale).step(270)
        assert run.stands() and not run.told("fall")
        assert run.shove(degrees, 140 * scale).step(480).stands() and run.told("fall", "stand") == ["fall", "stand"]


def test_a_rig_that_lacks_slots_is_told_which():
    with pytest.raises(DefinitionError, match=r"reflexes: brace needs .* lacks the slots shoulder_l, elbow_l\."):
        Character(without("upper_arm_l", "forearm_l", "hand_l"), reflexes=["balance", "brace"])
    with pytest.raises(DefinitionError, match="lacks the slots ankle_r"):
        Run(without("foot_r", "toe_r")).hero.get_up()


@pytest.mark.parametrize(
    ("clips", "message"),
    [({"front": "walk"}, "begins with the root upright"), ({"front": "get_up_back"}, "begins lying on its back")],
)
def test_a_get_up_clip_must_begin_lying_that_way(clips, message):
    with pytest.raises(DefinitionError, match=message):
        Character("humanoid", get_up_clips=clips)


def test_the_timeline_turns_reflexes_on_and_off():
    cues = [Cue(frame=10, character="a", reflexes=["balance"]), Cue(frame=40, character="a", reflexes=[])]
    activities = Run(scene={"timeline": cues}).trace(60, lambda hero: hero.activity)
    assert list(activities) == 10 * ["animated"] + 30 * ["balancing"] + 20 * ["animated"]


def test_the_stagger_scene_tells_its_story():
    scene = rigsim.load_scene("stagger")
    world, story = World(scene), []
    hero = world.characters["hero"]
    for _ in range(scene.frames):
        world.step()
        story += [hero.activity][: story[-1:] != [hero.activity]]
    assert story == ["animated", "staggering", "animated", "falling", "lying", "getting_up", "animated"]
    assert (
        hero.bodies["pelvis"].position[2] == pytest.approx(0.96, abs=0.04) and hero.bodies["pelvis"].velocity[0] > 0.8
    )
