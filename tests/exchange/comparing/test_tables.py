"""Poses as CSV: what `bake --poses` writes, and reading it however it was saved."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from exchange.comparing.tables import POSITION, ROTATION, SPIN, VELOCITY, drop_text, in_axes, parsed, record, write

import rigsim

Y_UP, UNITY, UNREAL = [[1, 0, 0], [0, 0, 1], [0, -1, 0]], [[-1, 0, 0], [0, 0, 1], [0, -1, 0]], np.diag([1, -1, 1])


def worst(found):
    return max(max(entry.mm, entry.deg) for entry in found.windows.ranking)


def compared(text, encoding="utf-8"):
    Path("poses.csv").write_bytes(text.encode(encoding))
    return rigsim.compare_frames("poses.csv", "drop")


def test_baked_poses_are_the_recorded_ones():
    frames = rigsim.Recording(record("skate", 20)).read(4, 20)
    assert rigsim.bake("run.rigrec", "poses.csv", poses=True, first=4, rate=30).frames == 9
    keys, numbers = parsed(Path("poses.csv").read_text())
    assert sorted({int(frame) for frame, _ in keys}) == list(range(4, 21, 2))
    at = [int(frame) - 4 for frame, _ in keys], [frames.body_names.index(body) for _, body in keys]
    stored = frames.positions, frames.rotations, frames.velocities, frames.angular_velocities
    for columns, values in zip((POSITION, ROTATION, VELOCITY, SPIN), stored, strict=True):
        assert numbers[columns] == pytest.approx(values[at], abs=1e-6, rel=1e-7)


@pytest.mark.parametrize(("options", "cause"), [("-o a.glb", "csv"), ("-o a.csv --rate 45", "divide")])
def test_poses_that_cannot_be_baked_are_refused(options, cause, cli):
    status, _, err = cli("bake", record("drop", 8), "--poses", *options.split())
    assert status == 2 and cause in err.lower()


def test_its_own_poses_agree_with_a_scene(cli):
    Path("poses.csv").write_text(drop_text())
    status, out, _ = cli("compare", "poses.csv", "drop", "--json")
    found = json.loads(out)
    assert (status, found["verdict"], found["frames"], found["bodies"]) == (0, "close", 60, 23)
    assert found["audit"]["gaps_mm"][0]["amount"] < 3.1 and found["audit"]["stops"] == []
    assert max(entry["deg"] for entry in found["windows"]["ranking"]) < 3


def lines_of(change):
    return lambda text: "\n".join(change(text.splitlines())) + "\n"


SAVED = {
    "semicolons and decimal commas": lambda text: re.sub(r"(?<=\d)\.(?=\d)", ",", text.replace(",", ";")),
    "tabs": lambda text: text.replace(",", "\t"),
    "a title": lambda text: "Ragdoll log, take 3\n\n" + text,
    "a line for Excel": lambda text: "sep=,\r\n" + text.replace("\n", "\r\n"),
    "capitals": str.upper,
    "units in the header": lambda text: text.replace("x,y,z,qx", "X (m), Y (m), Z (m), Q.x", 1),
    "blank rows": lambda text: text.replace("\n3,", "\n\n,,,,\n3,") + "\n\n",
    "quoted cells": lines_of(lambda lines: ('"' + line.replace(",", '","') + '"' for line in lines)),
    "rows backwards": lines_of(lambda lines: [lines[0], *lines[:0:-1]]),
    "columns backwards": lines_of(lambda lines: (",".join(line.split(",")[::-1]) for line in lines)),
    "a repeated header": lines_of(lambda lines: [*lines[:47], lines[0], *lines[47:]]),
    "short names": lambda text: text.replace("rider.", ""),
    "a namespace": lambda text: text.replace("rider.", "Armature/rig:"),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_table_as_it_is_really_saved_gives_the_same_result(how):
    assert compared(SAVED[how](drop_text())) == compared(drop_text())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_so_does_one_in_another_encoding(encoding):
    assert compared(drop_text(), encoding) == compared(drop_text())


DAMAGED = {
    r"frame 7 is missing": lambda text: re.sub(r"(?m)^7,.*\n", "", text),
    r"rider.head is missing from frame 7": lambda text: re.sub(r"(?m)^7,rider.head.*\n", "", text),
    r"no poses for rider's head": lambda text: re.sub(r".*rider.head.*\n", "", text),
    r"has frame 0 twice": lambda text: text + text.splitlines()[1],
    r"no column qw": lambda text: text.replace("qw", "w", 1),
    r"no column vz": lambda text: text.replace("vz", "speed", 1),
    r"csv:2: x: .*not a finite number": lambda text: re.sub(r"(rider\.\w+),[^,]+", r"\1,NaN", text, count=1),
    r"cut short": lambda text: text[:-90],
    r"part the columns with semicolons": lambda text: re.sub(r"(?<=\d)\.(?=\d)", ",", text),
    r"is empty": lambda text: "",
    r"no poses": lambda text: text.splitlines()[0],
}


@pytest.mark.parametrize("cause", DAMAGED)
def test_a_damaged_table_is_refused_with_the_cause(cause):
    with pytest.raises(rigsim.DefinitionError, match=cause):
        compared(DAMAGED[cause](drop_text()))


@pytest.mark.parametrize(
    ("matrix", "unit", "options", "advice"),
    [
        (Y_UP, 1, {"up": "y"}, "--up y"),
        (np.eye(3), 0.01, {"scale": 0.01}, "centimetres. Give --scale 0.01"),
        (np.eye(3), 0.0254, {"scale": 0.0254}, "inches"),
        (UNREAL, 0.01, {"scale": 0.01, "handedness": "left"}, "mirrored. Give --handedness left.*centimetres"),
        (UNITY, 1, {"up": "y", "handedness": "left"}, "mirrored"),
    ],
)
def test_another_engines_world_is_noticed_and_then_read(matrix, unit, options, advice):
    keys, numbers = parsed(drop_text())
    plain = rigsim.compare_frames(write(keys, numbers), "drop")
    write(keys, in_axes(numbers, matrix, unit))
    with pytest.raises(rigsim.DefinitionError, match=advice):
        rigsim.compare_frames("poses.csv", "drop")
    found = rigsim.compare_frames("poses.csv", "drop", **options)
    assert found and worst(found) == pytest.approx(worst(plain), abs=0.5)


def test_quaternions_with_w_first_are_noticed():
    keys, numbers = parsed(drop_text())
    numbers[ROTATION] = np.roll(numbers[ROTATION], 1, axis=1)
    with pytest.raises(rigsim.DefinitionError, match="w-first"):
        rigsim.compare_frames(write(keys, numbers), "drop")


def test_spins_in_degrees_are_noticed():
    keys, numbers = parsed(drop_text())
    numbers[SPIN] = np.degrees(numbers[SPIN])
    with pytest.raises(rigsim.DefinitionError, match="in degrees"):
        rigsim.compare_frames(write(keys, numbers), "drop")


def test_another_rate_is_noticed_and_then_read():
    keys, numbers = parsed(drop_text())
    even = [int(frame) % 2 == 0 for frame, _ in keys]
    write([[int(frame) // 2, body] for frame, body in np.array(keys)[even]], numbers[even])
    with pytest.raises(rigsim.DefinitionError, match=r"--rate (29|30|31)"):
        rigsim.compare_frames("poses.csv", "drop")
    found = rigsim.compare_frames("poses.csv", "drop", rate=30)
    assert found and found.frames == 60


def test_velocities_may_be_left_out():
    keys, numbers = parsed(drop_text())
    assert rigsim.compare_frames(write(keys, numbers[:, :7]), "drop")


def test_a_map_gives_the_names_that_cannot_be_guessed(cli):
    Path("poses.csv").write_text(drop_text().replace("rider.thigh_l", "LeftUpLeg"))
    status, _, err = cli("compare", "poses.csv", "drop")
    assert status == 2 and "LeftUpLeg" in err and "--names" in err
    Path("names.yaml").write_text("# ours: theirs\nthigh_l: LeftUpLeg\n")
    assert cli("compare", "poses.csv", "drop", "--names", "names.yaml").status == 0
    assert rigsim.compare_frames("poses.csv", "drop", names={"rider.thigh_l": "LeftUpLeg"})
    Path("names.yaml").write_text("# ours: theirs\nthigh_l: LeftUpleg\n")
    status, _, err = cli("compare", "poses.csv", "drop", "--names", "names.yaml")
    assert status == 2 and "names.yaml:2" in err and "LeftUpLeg" in err
