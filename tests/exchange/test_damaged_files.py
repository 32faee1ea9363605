"""Damaged copies of BVH, FBX and glTF files are read, or refused with a clear error. Nothing else may come out.

RIGSIM_FUZZ sets how many copies of each kind are tried.
"""

import copy
import os
import random
import warnings
from pathlib import Path

import numpy as np
import pytest
from exchange import fbx_files as fbx
from exchange.figures import Figure, glb_parts, pack_glb

import rigsim
from rigsim.exchange.readers.formats import read_skeleton_file

COPIES = int(os.environ.get("RIGSIM_FUZZ", "100"))
NUMBERS = [0, 1, -1, 2, 3, 7, 255, 65536, 2**31 - 1, -(2**31), 2**62, 0.0, 0.5, 1e-30, 1e-300, 1e11, -1e11, 1e300]
NUMBERS += [float("nan"), float("inf")]


def with_damaged_bytes(content, chance):
    content = bytearray(content)
    for _ in range(chance.choice([1, 1, 2, 5])):
        at, other, size = (chance.randrange(most) for most in (len(content) + 1, len(content) + 1, 9))
        patch = chance.choice([chance.randbytes(size), bytes(size), b"\xff" * size, content[other : other + size]])
        content[at : chance.choice([at + len(patch)] * 6 + [at, at + 20, None])] = patch
    return bytes(content)


def _places(holder):
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        yield holder, key
        if isinstance(value, dict | list):
            yield from _places(value)


def with_damaged_json(document, chance):
    document = copy.deepcopy(document)
    for _ in range(chance.choice([1, 1, 3])):
        (holder, key), (other, at) = chance.sample(list(_places(document)), 2)
        if chance.random() < 0.2:
            del holder[key]
        else:
            odd = chance.choice([None, True, "", "VEC3", [], {}, [0], [0, 0, 0], [{}], 10**400, other[at]])
            holder[key] = copy.deepcopy(chance.choice([odd, chance.choice(NUMBERS), chance.randrange(9)]))
    return document


def _damaged_array(array, chance):
    array = array.flatten()
    with np.errstate(all="ignore"):
        number = np.array(chance.choice(NUMBERS)).astype(array.dtype)
    changed = np.where(np.arange(len(array)) == chance.randrange(len(array) + 1), number, array)
    return chance.choice([changed, changed, array[:0], array[1:], array[::-1], np.full_like(array, number)])


def with_damaged_records(records, chance):
    """Damage that leaves the container whole, and so reaches what lies behind it."""
    records = copy.deepcopy(records)
    lists = [records]
    for siblings in lists:
        lists += [inside for _, _, inside in siblings]
    everything = [(siblings, record) for siblings in lists for record in siblings]
    for (siblings, record), (_, other) in zip(*(chance.sample(everything, 2) for _ in range(2)), strict=True):
        values, way = record[1], chance.random()
        if way < 0.15 or not values:
            siblings[:] = [each for each in siblings if each is not record]
        elif way < 0.3:
            record[1] = chance.choice([values[:-1], other[1]])
        elif isinstance(value := values[at := chance.choice([-1, -1, -2]) % len(values)], np.ndarray):
            values[at] = _damaged_array(value, chance)
        elif record[0] == "C" and isinstance(value, int):
            values[at] = (1 << 40) + chance.randrange(24)
        else:
            values[at] = chance.choice([*NUMBERS, "", "Mesh"])
    return records


def with_damaged_words(text, chance):
    lines = [line.split() for line in text.splitlines()]
    for _ in range(chance.choice([1, 1, 3])):
        line, other = chance.sample(lines, 2)
        at = chance.randrange(len(line) + 1)
        line[at : at + chance.randrange(3)] = chance.choice([[], other, other[:1], [str(chance.choice(NUMBERS))]])
    return "\n".join(map(" ".join, lines)).encode()


def damager(kind):
    figure, arm = Figure("stick", seconds=0.1), fbx.arm()
    if kind.startswith("bvh"):
        text = figure.bvh(Path("whole.bvh")).read_text()
        return {
            "bvh bytes": lambda chance: with_damaged_bytes(text.encode(), chance),
            "bvh words": lambda chance: with_damaged_words(text, chance),
        }[kind]
    if kind.startswith("fbx"):
        return {
            "fbx bytes": lambda chance: with_damaged_bytes(
                fbx.pack(arm.records(), 7700, chance.random() < 0.3), chance
            ),
            "fbx records": lambda chance: fbx.pack(with_damaged_records(arm.records(), chance)),
        }[kind]
    converted = read_skeleton_file(arm.write(Path("whole.fbx"))).container
    files = [glb_parts(figure.glb(Path("whole.glb"))), (converted.root.data, converted.buffers[0])]

    def damaged(chance):
        document, buffer = chance.choice(files)
        if kind == "glb json":
            return pack_glb(with_damaged_json(document, chance), buffer)
        if kind == "glb buffer":
            return pack_glb(document, with_damaged_bytes(buffer, chance))
        return with_damaged_bytes(pack_glb(document, buffer), chance)

    return damaged


def read_all(path):
    file = read_skeleton_file(path)
    poses = [file.skeleton.rest, *(file.motion(index).local for index in range(len(file.clips)))]
    for part in [*(part for pose in poses for part in file.skeleton.forward(pose)), *(file.skin() or ())]:
        assert np.isfinite(part).all()


@pytest.mark.parametrize(
    "kind", ["bvh bytes", "bvh words", "fbx bytes", "fbx records", "glb bytes", "glb json", "glb buffer"]
)
def test_only_clear_errors_come_out(kind):
    damaged, path, refused, faults = damager(kind), Path(f"damaged.{kind[:3]}"), 0, {}
    for seed in range(COPIES):
        path.write_bytes(damaged(random.Random(seed)))
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            warnings.simplefilter("ignore", rigsim.RigsimWarning)
            try:
                read_all(path)
            except rigsim.DefinitionError as error:
                assert str(error).startswith(path.name), f"copy {seed}"
                refused += 1
            except Exception as error:
                faults.setdefault(repr(error)[:200], seed)
    assert faults == {}
    assert 0 < refused < COPIES
