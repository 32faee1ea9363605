"""The loss report's degrees, against the solver and against brute force, and the rest of what it says."""

from itertools import product

import numpy as np
import pytest
from exchange.exporting.rigs import JOINTS, rig_named
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

import rigsim
from rigsim.exchange.exporting.fitting import best_fit, distances
from rigsim.exchange.exporting.regions import Region, allowed


def test_the_allowed_rotations_are_the_solvers():
    rig, turns = rig_named("gadget"), Rotation.from_rotvec(np.random.default_rng(0).normal(0, 0.4, (40, 3))).as_quat()
    cones = [name for name in JOINTS if len(allowed(rig.joints[name].angular).open_axes) == 3]
    cast = {
        f"c{n}": rigsim.Character(rig, pose=rigsim.Posture(joints=dict.fromkeys(cones, turn)))
        for n, turn in enumerate(turns)
    }
    with pytest.warns(rigsim.RigsimWarning):
        world = rigsim.World(rigsim.Scene(characters=cast))
    margins = np.array([character.measure().limit_distance.min(axis=1) for character in world.characters.values()])
    for name in cones:
        is_inside = distances(turns, allowed(rig.joints[name].angular)) < 1e-6
        assert is_inside.any() and list(is_inside) == list(margins[:, rig.joints[name].slot] > 0), name


def _cloud(form, ranges):
    """Return rotations all over a region, about a degree apart, by other formulas than rigsim's."""
    twist, y, z = np.array(
        list(product(*(np.linspace(*ends, 1 + round(np.degrees(np.ptp(ends)))) for ends in ranges)))
    ).T
    if form == "hinges":
        return Rotation.from_euler("YZX", np.column_stack([y, z, twist])).as_quat(canonical=True)
    if form == "cone":
        size = np.maximum(
            np.hypot(
                *(angle / np.where(angle > 0, high, low) for angle, (low, high) in zip((y, z), ranges[1:], strict=True))
            ),
            1,
        )
        swing = Rotation.from_rotvec(np.column_stack([0 * y, y / size, z / size]))
    else:
        swing = Rotation.from_quat(np.column_stack([0 * y, np.tan(y / 2), np.tan(z / 2), 1 + 0 * y]))
    return (swing * Rotation.from_rotvec(np.outer(twist, [1, 0, 0]))).as_quat(canonical=True)


@pytest.mark.parametrize("form", ["pyramid", "hinges"])
def test_the_degrees_are_those_that_brute_force_finds(form):
    ranges = tuple(map(tuple, np.radians([(-4, 12), (-20, 110), (-45, 15)])))
    fit, ours, theirs = (
        best_fit(Region("cone", ranges), Region(form, ranges)),
        _cloud("cone", ranges),
        _cloud(form, ranges),
    )
    found = [
        np.degrees(4 * np.arcsin(KDTree(b).query(a[::3])[0].max() / 2)) for a, b in ((theirs, ours), (ours, theirs))
    ]
    assert (fit.gained, fit.lost) == pytest.approx(found, abs=0.9) and fit.gained > 10


def test_the_form_that_loses_least_is_chosen():
    limits = rigsim.export_rig(rig_named("gadget"), "out.glb").limits
    inexact = {name: row["form"] for name, row in limits.items() if row["gained_deg"] or row["lost_deg"]}
    assert inexact == {"lopsided": "pyramid", "off_centre": "pyramid"} and limits["round"]["form"] == "round cone"
    # Far from 0, a pyramid on the joint's own frame is distorted, and one on a frame turned to its middle is not.
    rig, cone = rig_named("gadget"), rigsim.Cone(y=(1.0, 1.8), z=(0.9, 1.1))
    far = rig.joints["off_centre"].replace(angular=rigsim.Angular(swing="cone", swing_limit=cone))
    row = rigsim.export_rig(rig.replace(joints={"far": far}), "far.glb").limits["far"]
    plain = best_fit(allowed(far.angular), Region("pyramid", allowed(far.angular).ranges))
    assert row["gained_deg"] + row["lost_deg"] < plain.gained + plain.lost - 1


@pytest.mark.parametrize(
    ("file", "mode", "wanted"),
    [
        ("out.glb", "ragdoll", {"speed limits": "wheel", "`break_force`": "weld", "lost its stops": "winch"}),
        ("out.glb", "ragdoll", {"no joint friction": "wheel", "are off": "past_half round ball", "askew": "askew"}),
        ("out.glb", "normal", {"caps each axis": "round", "are off": None, "outside": "off_centre by 32 deg"}),
        (
            "out.xml",
            "normal",
            {"restitution": "hub weld_part universal_part off_centre_part askew_part", "stops": None},
        ),
    ],
)
def test_what_is_dropped_is_named(file, mode, wanted):
    losses = rigsim.export_rig(rig_named("gadget"), file, mode=mode).losses
    found = {
        words: next((" ".join(names) for remark, names in losses.items() if words in remark), None) for words in wanted
    }
    assert found == wanted
