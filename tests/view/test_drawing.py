"""What is drawn is where the simulation has it."""

from math import radians

import numpy as np
import pytest

import rigsim
from rigsim.maths import tuples as g
from rigsim.model import files
from rigsim.view import body_gizmos, joint_gizmos, limits, meshes, palette
from rigsim.view.camera import FIELD_OF_VIEW, Framing
from rigsim.view.draw_list import BODIES, GHOST, OVERLAYS, ROPES
from rigsim.view.drawing import draw
from rigsim.view.frame_history import FrameHistory
from rigsim.view.sources import Source
from rigsim.view.transforms import Frames, X, Y, about
from rigsim.world import view_of

BALL = {"type": "sphere", "radius": 0.1}


def filmed(scene, frames):
    world = rigsim.World(scene)
    history = FrameHistory.begin(view_of(world).state, frames)
    for _ in range(frames):
        world.step()
        history.add(view_of(world).state)
    return world, history


def vertices(draw_list, layer):
    placed = [
        Frames(position[None], rotation[None]).moved(look.mesh.vertices * scale).position
        for look, copies in draw_list.copies().items()
        if look.layer == layer
        for position, rotation, scale, _ in zip(*copies, strict=True)
    ]
    return np.concatenate([np.zeros((0, 3)), *placed])


@pytest.mark.parametrize("name", [*files.bundled("scene"), *files.bundled("rig")])
def test_every_bundled_file_is_drawn_and_starts_in_view(name):
    history = Source.open(name, last=120).history()
    for state in history.frames[::60]:
        for copies in draw(state, OVERLAYS, 0.5, state.contents.joint_names[0]).copies().values():
            assert all(np.isfinite(part).all() for part in copies)
    framing, start = Framing.of(history), history.frames[0]
    rays = start.bodies.position[start.contents.dynamic] - framing.target(0) - framing.eye
    cosines = -rays @ framing.eye / np.linalg.norm(rays, axis=1) / np.linalg.norm(framing.eye)
    assert np.arccos(cosines).max() < FIELD_OF_VIEW / 2


@pytest.mark.parametrize("name", ["drop", "walk", "humanoid"])
def test_a_narrow_view_widens_only_as_far_as_the_action_needs(name):
    history, aspect = Source.open(name, last=120).history(), 380 / 768
    framing = Framing.of(history)
    rays = np.array([s.bodies.position[s.contents.dynamic] - framing.target(n) for n, s in enumerate(history.frames)])
    ahead = -framing.eye / np.linalg.norm(framing.eye)
    side = np.cross(ahead, (0, 0, 1)) / np.linalg.norm(ahead[:2])
    widest = (abs(rays @ side) / ((rays - framing.eye) @ ahead)).max()
    assert 0.2 < widest / (aspect * np.tan(framing.field_of_view(aspect) / 2)) < 0.95
    assert framing.field_of_view(1.5) == FIELD_OF_VIEW


def test_the_camera_follows_a_walk():
    history = Source.open("walk").history()
    pelvis = np.array([state.bodies.position[1] for state in history.frames])
    assert np.ptp(pelvis[:, 0]) > 4
    assert np.linalg.norm(Framing.of(history).targets - pelvis, axis=1).max() < 0.8


def test_shapes_are_drawn_where_they_were_authored():
    shapes = [
        {"type": "box", "size": [1, 0.2, 0.4], "center": [1, 0, 0]},
        {"type": "capsule", "from": [0, 1, 0], "to": [0, 1, 2], "radius": 0.25},
    ]
    body = {"position": [0, 0, 5], "collide": False, "shapes": shapes}
    points = vertices(draw(filmed(rigsim.Scene(bodies={"odd": body}), 0)[1].frames[0], ()), BODIES)
    np.testing.assert_allclose([points.min(0), points.max(0)], [[-0.25, -0.1, 4.75], [1.5, 1.25, 7.25]], atol=0.005)


@pytest.mark.parametrize(
    "angular",
    [
        {"swing": "cone", "swing_limit": radians(35)},
        {"swing": "cone", "swing_limit": {"y": np.radians([-20, 120]), "z": np.radians([-10, 45])}},
        {"swing": "cone", "swing_limit": {"y": np.radians([10, 70]), "z": np.radians([-30, 5])}},
        {"swing": "limited_hinge", "swing_limit": np.radians([-15, 100])},
    ],
)
@pytest.mark.filterwarnings("ignore::rigsim.RigsimWarning")
def test_the_solver_finds_the_drawn_rim_at_its_limit(angular):
    joint = rigsim.Joint("ball", "world", angular=angular)
    scene = rigsim.Scene(bodies={"ball": {"shapes": [BALL]}}, joints={"j": joint})
    rim = limits.swing_outline(*limits.numbers_of(filmed(scene, 0)[1].frames[0].contents.settings)[0][0])
    for point in rim[::5] if angular["swing"] == "cone" else rim[[0, -1]]:
        turned = {"ball": {"shapes": [BALL], "rotation": g.between(g.X, tuple(point.tolist()), g.Y)}}
        state = filmed(scene.replace(bodies=turned), 0)[1].frames[0]
        assert abs(state.reports["swing_room"][0]) < 1e-4
        assert state.at_limit.tolist() == [[True, False]]


def test_a_twist_at_its_limit_points_at_the_end_of_its_arc():
    angular = {"swing": "free", "twist": "limited", "twist_limit": (-0.2, 0.7)}
    ball = {"shapes": [BALL], "rotation": g.multiply(g.from_axis_angle(g.Z, 0.5), g.from_axis_angle(g.X, 0.7))}
    scene = rigsim.Scene(bodies={"ball": ball}, joints={"j": rigsim.Joint("ball", "world", angular=angular)})
    state = filmed(scene, 0)[1].frames[0]
    frame = joint_gizmos.Joints(state, np.array([0])).a
    arc = frame.turned(about(X, -state.reports["twist"])).direction(limits.twist_outline(-0.2, 0.7))
    np.testing.assert_allclose(arc[-1], frame.direction(Y)[0], atol=1e-5)
    assert state.at_limit.tolist() == [[False, True]]


def test_contacts_are_where_shapes_touch():
    crate = {"position": [0, 0, 0.5], "shapes": [{"type": "box", "size": [1, 1, 1]}]}
    ball = {"position": [0.2, 0.1, 1.1], "shapes": [BALL]}
    history = filmed(rigsim.Scene(ground=True, bodies={"crate": crate, "ball": ball}), 20)[1]
    points = body_gizmos.contact_points(history.frames[-1]).position
    corners = {(x, y, 0) for x in (-0.5, 0.5) for y in (-0.5, 0.5)}
    assert set(map(tuple, np.round(points, 2).tolist())) == {*corners, (0.2, 0.1, 1)}


def test_the_ghost_shows_where_a_limp_arm_should_be():
    history = Source.open("walk", last=110).history()
    walker = rigsim.load_scene("walk")
    strong = filmed(walker.replace(timeline=()), 110)[1].frames[-1]
    hand = strong.contents.body_names.index("walker.hand_l")
    aimed, _ = body_gizmos.aimed_pose(history.frames[-1])
    assert np.linalg.norm(aimed.position[hand] - strong.bodies.position[hand]) < 0.04
    assert np.linalg.norm(aimed.position[hand] - history.frames[-1].bodies.position[hand]) > 0.1
    assert len(vertices(draw(history.frames[-1], [GHOST]), GHOST))
    assert not len(vertices(draw(Source.open("drop", last=60).history().frames[-1], [GHOST]), GHOST))


def test_a_pulley_has_two_segments_and_a_span():
    world, history = filmed(rigsim.load_scene("pulley"), 40)
    (rods,) = [c for look, c in draw(history.frames[-1], [ROPES]).copies().items() if look.mesh is meshes.rod()]
    ends = Frames(rods.positions, rods.rotations).moved(rods.scales * X).position
    pulley = world.scene.joints["hoist"]
    np.testing.assert_allclose(ends, [pulley.fixed_b, pulley.fixed_a, pulley.fixed_b], atol=1e-5)
    for start, name, anchor in ((1, pulley.body_a, pulley.anchor_a), (2, pulley.body_b, pulley.anchor_b)):
        body = world.bodies[name]
        np.testing.assert_allclose(rods.positions[start], body.position + g.rotate(body.rotation, anchor), atol=1e-5)


def test_each_state_of_a_joint_has_its_colour():
    overrides = {"knee_l": {"collide": False}, "wrist_l": {"enabled": False}, "hip_r": {"break_force": 1}}
    rider = rigsim.Character("humanoid", mode="normal", overrides=overrides)
    lamp = {"position": [2, 0, 2], "shapes": [BALL]}
    cord = rigsim.Distance("lamp", "world", anchor_b=(2, 0, 3), length=(0, 1))
    scene = rigsim.Scene(ground=True, characters={"r": rider}, bodies={"lamp": lamp}, joints={"cord": cord})
    state = filmed(scene, 10)[1].frames[-1]
    colours = dict(zip(state.contents.joint_names, map(tuple, joint_gizmos.joint_colours(state).tolist()), strict=True))
    assert [colours[name] for name in ("r.skull", "r.knee_l", "r.wrist_l", "r.hip_r", "cord")] == [
        palette.JOINT,
        palette.OVERRIDDEN,
        palette.DISABLED,
        palette.BROKEN,
        palette.AT_LIMIT,
    ]


@pytest.mark.parametrize("level", ["full", "hashes"])
def test_a_recording_in_which_bodies_come_and_go(level):
    world = rigsim.World(rigsim.load_scene("drop"))
    world.step(5)
    with rigsim.record(world, "run.rigrec", level):
        world.step(5)
        world.add_body("ball", {"position": [1, 0, 1], "shapes": [BALL]})
        world.add_joint("spring", rigsim.Spring("ball", "rider.head", stiffness=50))
        world.step(5)
        world.remove_character("rider")
        world.step(5)
    history = Source.open("run.rigrec").history()
    assert (history.first, history.last) == (5, 20)
    assert [len(history.at(frame).bodies) - 1 for frame in (10, 11, 20)] == [23, 24, 1]
    assert [bool(len(vertices(draw(history.at(n), OVERLAYS), ROPES))) for n in (10, 11, 20)] == [False, True, False]
    np.testing.assert_allclose(history.at(20).bodies.position[1], world.positions[0], atol=1e-6)
    assert np.isfinite(Framing.of(history).targets).all()


def test_a_ray_picks_the_slot_that_it_passes():
    state = Source.open("humanoid", last=0).history().frames[0]
    assert joint_gizmos.slot_along(state, np.array([5, 0.1, 0.52]), -X) == "rig.knee_l"
    assert joint_gizmos.slot_along(state, np.array([5, 0.1, 0.52]), X) is None
    assert joint_gizmos.slot_along(state, np.array([5, 2, 0.52]), -X) is None
