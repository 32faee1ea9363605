"""Programs keep working: names, parameters, defaults and options may be added, but none may go or change."""

import pytest
from compatibility.surface import parameters, stored, surface

import rigsim


def test_nothing_that_was_promised_has_gone():
    assert sorted(stored() - surface()) == []


def test_every_public_name_is_listed():
    assert sorted(set(rigsim.__all__) - stored()) == [], "Run python tests/compatibility/surface.py"


def test_required_keys_come_first_by_position():
    assert rigsim.Spring("a", "b", 200) == rigsim.Spring(body_a="a", body_b="b", stiffness=200)
    assert rigsim.Custom(["a"], law="bowl") == rigsim.Custom(bodies=["a"], law="bowl")


@pytest.mark.parametrize(
    ("later", "is_kept"),
    [
        (lambda a, b=1, more=0, *, c=2, d=3: None, True),
        (lambda a, more=0, b=1, *, c=2: None, False),
        (lambda a, b=1, *, c=2, d: None, False),
        (lambda a, b=5, *, c=2: None, False),
        (lambda a, b=1, *, renamed=2: None, False),
    ],
)
def test_the_listing_tells_growth_from_change(later, is_kept):
    assert (set(parameters("f", lambda a, b=1, *, c=2: None)) <= set(parameters("f", later))) == is_kept
