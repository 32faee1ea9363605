"""A sample of the soak: random scenes in which nothing may blow up, tunnel or gain energy."""

import pytest
from cases import FAMILIES
from watch import watch


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_survives(family):
    assert {seed: faults for seed in range(20) if (faults := watch(seed, family, frames=90).faults)} == {}


@pytest.mark.parametrize("substeps", [4, 16])
def test_a_fixed_count_survives_being_thrown_at_the_ground(substeps):
    assert [seed for seed in range(40) if watch(seed, "drop", frames=90, substeps=substeps).faults] == []


def test_the_soak_can_fail():
    assert any(watch(seed, "drop", frames=30, rate=1, substeps=1).faults for seed in range(6))
