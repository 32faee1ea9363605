"""Users' own constraints, as expressions and as compiled functions."""

import numpy as np
import pytest
from builders import NO_GRAVITY, ball, crate, state_of, world_of

import rigsim
from rigsim import Custom, Distance, Pulley

BODIES = {
    "a": crate((0.3, 0.2, 0.1), 4, position=(0.5, 0.2, 1), angular_velocity=(1, 0, 2)),
    "b": crate((0.1, 0.2, 0.3), 3, position=(2, 0, 1), velocity=(0, 1, 0)),
}
ARM, TOP_A, TOP_B = (0.1, 0, 0.05), (0, 0, 3), (2, 0, 3)


def segment_error(poses, parameters, out):
    """From the first body's origin to a point, plus a ratio times the same for each other body."""
    for body in range(len(poses)):
        out[0] += parameters[4 * body + 3] * np.sqrt(
            ((poses[body, :3] - parameters[4 * body : 4 * body + 3]) ** 2).sum()
        )


def segment_jacobian(poses, parameters, out):
    for body in range(len(poses)):
        span = poses[body, :3] - parameters[4 * body : 4 * body + 3]
        for axis in range(3):
            out[0, body, axis] = parameters[4 * body + 3] * span[axis] / np.sqrt((span * span).sum())


def path(joint, frames=60, **settings):
    world = world_of(**{"bodies": BODIES, "joints": {"j": joint}} | settings)
    world.step(frames)
    return np.hstack([world.positions, world.rotations])


EXTRAS = [{}, {"softness": {"frequency": 3, "damping_ratio": 0.2}}, {"max_force": 20}]


@pytest.mark.parametrize("extra", EXTRAS)
def test_an_expression_matches_distance(extra):
    built_in = Distance(body_a="a", body_b="world", anchor_a=ARM, anchor_b=TOP_A, length=(0, 2.2), **extra)
    parameters = {"arm": ARM, "top": TOP_A}
    custom = Custom(
        bodies=["a"], expression="distance(a.point(arm), top)", parameters=parameters, limit=(0, 2.2), **extra
    )
    assert path(custom, 40) == pytest.approx(path(built_in, 40), abs=2e-3)
    assert path(custom, 40)[0, 2] > -0.9


def test_an_expression_matches_pulley():
    built_in = Pulley(body_a="a", body_b="b", anchor_a=ARM, fixed_a=TOP_A, fixed_b=TOP_B, ratio=1.5, length=(0, 5.1))
    text = "norm(a.point(0.1, 0, 0.05) - [0, 0, 3]) + ratio * distance(b.position, [2, 0, 3])"
    custom = Custom(bodies=["a", "b"], expression=text, parameters={"ratio": 1.5}, limit=(0, 5.1))
    assert path(custom) == pytest.approx(path(built_in), abs=2e-3)


@pytest.fixture(scope="module")
def ropes():
    for bodies in (1, 2):
        rigsim.register_law(
            f"rope_{bodies}", error=segment_error, jacobian=segment_jacobian, bodies=bodies, parameters=4 * bodies
        )


@pytest.mark.parametrize("extra", EXTRAS[:2])
def test_compiled_functions_match_distance_and_pulley(ropes, extra):
    parameters = {"top_a": TOP_A, "one": 1, "top_b": TOP_B, "ratio": 1.5}
    rope = Custom(bodies=["a"], law="rope_1", parameters={"top": TOP_A, "one": 1}, limit=(0, 2.2), **extra)
    assert path(rope) == pytest.approx(
        path(Distance(body_a="a", body_b="world", anchor_b=TOP_A, length=(0, 2.2), **extra)), abs=1e-3
    )
    pulley = Custom(bodies=["a", "b"], law="rope_2", parameters=parameters, limit=(0, 5.1), **extra)
    built_in = Pulley(body_a="a", body_b="b", fixed_a=TOP_A, fixed_b=TOP_B, ratio=1.5, length=(0, 5.1), **extra)
    assert path(pulley) == pytest.approx(path(built_in), abs=1e-3)


def test_a_law_of_velocities_alone_and_its_recording(tmp_path):
    def rolls(poses, parameters, out):
        out[0, 0, 0], out[0, 0, 4] = 1.0, -parameters[0]

    rigsim.register_law("rolls", jacobian=rolls, bodies=1, parameters=1)
    joint = Custom(bodies=["a"], law="rolls", parameters={"radius": 0.1})
    world = world_of(gravity=NO_GRAVITY, bodies={"a": ball(velocity=(7, 0, 0))}, joints={"j": joint})
    with rigsim.record(world, tmp_path / "r.rigrec"):
        world.step(5)
    assert (world.velocities[0, 0], world.angular_velocities[0, 1]) == pytest.approx((5, 50), rel=1e-4)
    assert rigsim.replay_recording(tmp_path / "r.rigrec").to_document()["verdict"] == "identical"


def test_a_law_that_is_missing_or_does_not_fit_is_explained(ropes):
    for keys, message in [({"law": "rope1"}, "Did you mean rope_1"), ({"law": "rope_1"}, "takes 4 numbers")]:
        with pytest.raises(rigsim.DefinitionError, match=message):
            path(Custom(bodies=["a"], **keys))
    with pytest.raises(rigsim.UsageError, match="cannot be compiled"):
        rigsim.register_law("bad", jacobian=lambda poses: open("file"))  # noqa: SIM115


def test_three_bodies_and_two_rows_with_their_own_bounds():
    bodies = {name: ball(position=(x, 0, 0)) for name, x in (("left", -1), ("middle", 0), ("right", 1))}
    rows = ["m.position.z - (l.position.z + r.position.z) / 2", "l.position.z"]
    joint = Custom(bodies={"l": "left", "m": "middle", "r": "right"}, expression=rows, limit=[(0, 0), (-0.1, np.inf)])
    world = world_of(bodies=bodies, joints={"j": joint})
    world.step(30)
    left, middle, right = world.positions[:, 2]
    assert (left, middle) == pytest.approx((-0.1, (left + right) / 2), abs=1e-4)
    assert right < -1


def test_a_bead_on_a_wave_keeps_to_it_and_keeps_its_energy():
    joint = Custom(bodies=["a"], expression="a.position.z - 0.3 * cos(2 * a.position.x)")
    world = world_of(bodies={"a": ball(position=(0, 0, 0.3), velocity=(1, 0, 0))}, joints={"j": joint})
    for _ in range(300):
        world.step()
        x, _, z = world.positions[0]
        assert z == pytest.approx(0.3 * np.cos(2 * x), abs=1e-4)
    assert x > 8
    assert (world.velocities[0] ** 2).sum() / 2 + 9.81 * z == pytest.approx(0.5 + 9.81 * 0.3, rel=0.01)


def test_a_snapshot_holds_a_custom_joint():
    world = world_of(
        bodies=BODIES, joints={"j": Custom(bodies=["a", "b"], expression="dot(a.axis(1, 0, 0), b.axis(0, 1, 0))")}
    )
    world.step(10)
    other = rigsim.World(world.scene)
    other.restore(world.snapshot())
    world.step(10)
    other.step(10)
    assert state_of(other) == state_of(world)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("__import__('os').getcwd()", "not a form that is allowed"),
        ("a.position.x.real", "not a form that is allowed"),
        ("a.__class__", "is not allowed"),
        ("(lambda: 1)()", "not a form that is allowed"),
        ("open(a.position.x)", "not a function that is allowed"),
        ("a.position.x ** 9 ** 9", "not a power that is allowed"),
        ("a.position.x ^ 2", "not a power that is allowed"),
        ("'text'", "not a form that is allowed"),
        ("a.position", "is a vector"),
        ("a", "is a body"),
        ("a.position.x - lenght", "Did you mean length"),
        ("c.position.x", "does not name one of `bodies`"),
        ("a.position.x <= length", "is a comparison"),
        ("norm(a.position + length)", "mixes vectors and numbers"),
        ("dot(a.position)", "takes 2"),
        ("a.position.x +", "cannot be read"),
        ("length + 1", "does not depend on any body"),
        ("a.position.x", "no expression uses it"),
        ("1e999 * a.position.x", "finite"),
        ("-" * 3000 + "a.position.x", "nested too deeply"),
        ("a.position.x" + " + 1" * 2000, "the limit is"),
    ],
    ids=lambda value: value[:25],
)
def test_an_expression_is_only_ever_read(text, message):
    with pytest.raises(rigsim.DefinitionError, match=message):
        Custom(bodies=["a"], expression=text, parameters={"length": 1})
