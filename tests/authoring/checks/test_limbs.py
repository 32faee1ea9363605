"""The weight that hangs from a joint, in trees and in loops."""

import pytest
from builders import ball

from rigsim import Joint
from rigsim.authoring.checks import masses


def loads(count, links, **bodies):
    """Bodies of 1 kg stand at x = 0, 1, 2 and so on. Each link is a child and its parent, joined at the parent."""
    bodies = {f"b{n}": ball(position=(n, 0, 5)) for n in range(count)} | bodies
    free = {"swing": "free", "twist": "free"}
    joints = {f"j{a}_{b}": Joint(f"b{a}", f"b{b}", anchor_a=(b - a, 0, 0), angular=free) for a, b in links}
    limbs = masses.Limbs(bodies, joints, (0, 0, -1))
    return [limbs.load(joint) for joint in joints.values()]


def test_a_long_chain_is_summed_once(monkeypatch):
    sums, plus = [], masses._Weight.plus
    monkeypatch.setattr(masses._Weight, "plus", lambda *both: sums.append(1) or plus(*both))
    found = loads(200, [(n + 1, n) for n in range(199)])
    assert found == pytest.approx([n * (n + 1) / 2 for n in range(199, 0, -1)])
    assert len(sums) < 3 * 200


def test_a_body_that_is_reached_twice_counts_once():
    assert loads(6, [(1, 0), (2, 1), (3, 1), (4, 2), (4, 3), (5, 4)])[0] == pytest.approx(1 + 2 + 3 + 4 + 5)


def test_a_ring_and_a_limb_that_ends_in_a_fixture_hold_themselves_up():
    assert loads(4, [(1, 0), (2, 1), (0, 2), (3, 2)]) == pytest.approx([0, 0, 0, 1])
    post = ball(position=(3, 0, 5), mass=None, motion="static")
    assert loads(5, [(1, 0), (2, 1), (3, 2), (4, 1)], b3=post) == pytest.approx([0, 0, 0, 3])
