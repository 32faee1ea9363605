"""What the arrays declare as state is all that one frame hands to the next."""

import pytest
from builders import ball, crate, rod, tumbling

import rigsim
from rigsim import Character, Scene
from rigsim.kernels.data.array_field import Use
from rigsim.kernels.data.arrays import Arrays
from rigsim.world import load_snapshot, parse_snapshot

FRAMES = 70
SOFT = rigsim.Softness(frequency=10, damping_ratio=1)
SCENE = Scene(
    ground=True,
    characters={
        "faller": tumbling(3),
        "walker": Character("humanoid", mode="normal", clip="walk", root="follow", position=(4, 0, 0)),
        "helped": Character("humanoid", mode="normal", clip="walk", root="assisted", position=(4, 4, 0)),
        "bracer": tumbling(4, 0, 4, reflexes=["brace"]),
    },
    bodies={
        "sleeper": crate(position=(-3, 0, 0.1)),
        "hanger": ball(position=(-5, 0, 1)),
        "bob": rod(position=(-7, 0, 2), velocity=(0, 2, 0)),
    },
    joints={
        "hook": rigsim.Distance(body_a="hanger", body_b="world", anchor_b=(-5, 0, 2), softness=SOFT),
        "cord": rigsim.Distance(body_a="bob", body_b="world", anchor_a=(-0.2, 0, 0), anchor_b=(-8, 0, 3)),
    },
    timeline=[
        rigsim.Cue(frame=5, character="walker", clip="walk", clip_speed=0.5, blend=0.5),
        rigsim.Cue(frame=5, character="faller", clip="walk", clip_speed=0, blend=0.1),
    ],
)


def frames_that_differ(forgotten=None):
    """Move the state into a new world before every step, and compare the outcomes. Every other array is as new."""
    world = rigsim.World(SCENE)
    world.step()
    _, first = parse_snapshot(world.snapshot())
    while world.frame < FRAMES:
        header, columns = parse_snapshot(world.snapshot())
        for name in [name for name in columns if name.partition(".")[0] == forgotten]:
            if name in ("cache.shape_a", "cache.shape_b", "clusters.cached"):
                continue
            columns[name] = 0 * columns[name] if forgotten == "cache" else first[name]
        new = rigsim.World(SCENE)
        load_snapshot(new._simulation, header, columns)
        world.step()
        new.step()
        if new.snapshot() != world.snapshot():
            yield world.frame


def test_no_other_array_carries_anything_between_frames():
    assert list(frames_that_differ()) == []


@pytest.mark.parametrize("name", [field.name for field in Arrays.used_as(Use.STATE)])
def test_an_array_of_state_that_is_left_out_is_noticed(name):
    assert any(frames_that_differ(forgotten=name))
