"""Things come to rest where they should, and stay there."""

import itertools

import numpy as np
import pytest
from builders import NO_GRAVITY, G, ball, block, crate, rod, rotate, speeds, tumbling, turn, world_of, worst_gap

import rigsim
from rigsim import Body, Box, Capsule, Character, Joint, Rig, Sphere


@pytest.mark.parametrize("seed", range(20))
def test_a_dropped_humanoid_lies_still_with_its_weight_on_the_floor(seed):
    world = world_of(ground=True, characters={"c": tumbling(seed)})
    world.step(360)
    assert speeds(world).max() < 0.01
    before = world.positions
    world.step(240)
    assert abs(world.angular_velocities).max() < 0.05
    assert abs(world.positions - before).max() < 0.002
    carried = sum(contact.impulse for contact in world.contacts if contact.body_b == "world") * 60
    assert carried == pytest.approx(75 * G, rel=0.01)


def test_a_drop_a_kilometre_away_is_as_tight_and_as_still():
    """The count is fixed, or one rounding could change it, and the gaps with it."""
    figures = []
    for place in (0, 1000):
        world, gaps = world_of(ground=True, characters={"c": tumbling(3, place, -place)}, substeps=16), []
        for _ in range(360):
            world.step()
            gaps.append(worst_gap(world))
        figures.append((max(gaps), gaps[-1], speeds(world).max()))
    near, far = figures
    assert far[0] == pytest.approx(near[0], rel=0.05)
    assert far[1] < 2 * near[1] + 1e-6
    assert far[2] < 0.005


@pytest.mark.parametrize("shape", [Sphere(radius=0.1), Box(size=(0.2, 0.2, 0.2))])
def test_limbs_that_overlap_at_rest_do_not_collide(shape):
    bodies = {name: Body(position=(0.08 * i, 0, 0), shapes=[shape]) for i, name in enumerate("abc")}
    free = {"swing": "free", "twist": "free"}
    joints = {
        f"j{i}": Joint(body_a=a, body_b=b, anchor=(0.08 * i, 0, 0), angular=free)
        for i, (a, b) in enumerate(["ba", "cb"])
    }
    world = world_of(gravity=NO_GRAVITY, characters={"c": Character(Rig(bodies=bodies, joints=joints))})
    world.step(60)
    assert speeds(world).max() < 1e-5
    assert world.contacts == []


def test_a_pelvis_inside_the_floor_is_named_and_lifted_gently():
    lying = Character("humanoid", position=(0, 0, -0.095), rotation=turn((0, 1, 0), -90))
    with pytest.warns(rigsim.RigsimWarning, match=r"c\.pelvis starts 200 mm inside the ground"):
        world = world_of(ground=True, characters={"c": lying})
    heights = []
    for _ in range(60):
        world.step()
        heights.append(world.bodies["c.pelvis"].position[2])
    assert heights[-1] == pytest.approx(0.105, abs=0.005)
    assert max(heights) < 0.17


@pytest.mark.parametrize("on_box", [False, True])
@pytest.mark.parametrize(("slope", "acceleration"), [(30, 0), (35, 0.805)])
def test_a_box_on_a_slope(slope, acceleration, on_box):
    if on_box:
        tilt = rigsim.Body(rotation=turn((0, 1, 0), slope), motion="static").rotation
        ramp = block((20, 2, 1), (0, 0, 0), rotation=tilt)
        world = world_of(
            bodies={"box": crate((0.4, 0.4, 0.2), position=rotate(tilt, (0, 0, 0.6)), rotation=tilt), "ramp": ramp}
        )
    else:
        gravity = G * np.array([np.sin(np.radians(slope)), 0, -np.cos(np.radians(slope))])
        world = world_of(ground=True, gravity=gravity, bodies={"box": crate((0.4, 0.4, 0.2), position=(0, 0, 0.1))})
    world.step(30)
    start, speed = world.positions[0], speeds(world)[0]
    world.step(60)
    assert speeds(world)[0] - speed == pytest.approx(acceleration, abs=0.005)
    assert acceleration or np.linalg.norm(world.positions[0] - start) < 1e-4


def test_frictions_combine_by_their_geometric_mean():
    slider = Body(position=(0, 0, 0.05), velocity=(3, 0, 0), shapes=[Box(size=(0.5, 0.5, 0.1), friction=0.1)])
    world = world_of(ground=True, friction=0.4, bodies={"box": slider})
    world.step(60)
    assert world.velocities[0, 0] == pytest.approx(3 - 0.2 * G, rel=0.005)


def test_a_sliding_ball_ends_up_rolling_at_five_sevenths():
    world = world_of(ground=True, bodies={"ball": ball(position=(0, 0, 0.1), velocity=(7, 0, 0))})
    world.step(60)
    assert world.velocities[0, 0] == pytest.approx(5, rel=0.002)


def lying(kind, **settings):
    """A body 0.1 m thick."""
    return {"ball": ball(0.05, **settings), "rod": rod(**settings), "crate": crate((0.3, 0.2, 0.1), **settings)}[kind]


@pytest.mark.parametrize("motion", ["static", "dynamic"])
@pytest.mark.parametrize(("top", "bottom"), list(itertools.product(["ball", "rod", "crate"], repeat=2)))
def test_every_pairing_of_shapes_stops_a_fall(top, bottom, motion):
    below = lying(bottom, position=(0, 0, 0.05), rotation=turn((0, 0, 1), 90))
    below = (
        below
        if motion == "dynamic"
        else Body(motion="static", position=below.position, rotation=below.rotation, shapes=below.shapes)
    )
    world = world_of(ground=True, bodies={"top": lying(top, position=(0, 0, 0.5)), "bottom": below})
    world.step(30)
    assert world.positions[0, 2] == pytest.approx(0.15, abs=0.002)
    assert abs(world.velocities[0, 2]) < 0.02


def test_a_rod_rests_across_a_narrow_box_and_on_two_edges():
    bodies = {
        "across": rod(1.0, position=(0, 0, 0.56)),
        "narrow": block((0.2, 1, 1), (0, 0, 0)),
        "bridge": rod(1.0, position=(0, 3, 0.56)),
        "left": block((0.2, 1, 1), (-0.3, 3, 0)),
        "right": block((0.2, 1, 1), (0.3, 3, 0)),
    }
    world = world_of(bodies=bodies)
    world.step(180)
    assert world.positions[[0, 2], 2] == pytest.approx(0.55, abs=0.001)
    assert speeds(world).max() < 0.001


def test_boxes_meet_edge_to_edge():
    ridge = block((1, 0.2, 0.2), (0, 0, 0), rotation=turn((1, 0, 0), 45))
    world = world_of(
        bodies={"top": crate((0.2, 1, 0.2), position=(0, 0, 0.4), rotation=turn((0, 1, 0), 45)), "ridge": ridge}
    )
    world.step(20)
    assert world.positions[0, 2] == pytest.approx(0.2 * np.sqrt(2), abs=0.002)


def test_a_stack_of_equal_boxes_stands():
    world = world_of(ground=True, bodies={f"b{i}": crate(position=(0, 0, 0.1 + 0.2 * i)) for i in range(8)})
    start = world.positions
    world.step(300)
    assert abs(world.positions - start).max() < 0.002
    assert speeds(world).max() < 0.002


def test_a_box_slides_over_the_seam_between_two_others():
    slabs = {f"slab{i}": block((2, 2, 1), (2 * i, 0, -0.5)) for i in range(2)}
    world = world_of(friction=0, bodies={"box": crate(position=(0, 0, 0.1), velocity=(2, 0, 0)), **slabs})
    world.step(60)
    assert world.velocities[0] == pytest.approx((2, 0, 0), abs=0.01)


def test_a_body_of_several_shapes_stands_on_its_legs():
    legs = [Capsule(start=(x, y, 0), end=(x, y, -0.45), radius=0.05) for x in (-0.4, 0.4) for y in (-0.3, 0.3)]
    world = world_of(
        ground=True, bodies={"table": Body(position=(0, 0, 0.7), shapes=[Box(size=(1, 0.8, 0.05)), *legs])}
    )
    world.step(120)
    assert world.positions[0] == pytest.approx((0, 0, 0.5), abs=0.002)


def test_a_rod_that_starts_through_a_box_comes_out():
    world = world_of(
        gravity=NO_GRAVITY, bodies={"rod": rod(2.0, position=(0, 0, 0.4)), "box": block((1, 1, 1), (0, 0, 0))}
    )
    world.step(60)
    assert world.positions[0, 2] > 0.548
    assert speeds(world)[0] < 0.1


def test_a_rig_of_many_shapes_collides_with_itself_only_where_it_may():
    """Seventy overlapping beads in a row, which are all excluded, and a last that falls on a chosen one."""
    for target in (3, 60):
        bodies = {f"b{n}": ball(0.06, position=(0.1 * n, 0, 0.06)) for n in range(70)}
        bodies["loose"] = ball(0.03, position=(0.1 * target, 0, 0.16))
        world = world_of(ground=True, characters={"c": Character(Rig(bodies=bodies))})
        world.step(6)
        touching = [{contact.body_a, contact.body_b} for contact in world.contacts if contact.body_b != "world"]
        assert touching == [{f"c.b{target}", "c.loose"}]
