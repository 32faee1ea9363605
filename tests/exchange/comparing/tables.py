"""Tables of poses, as rigsim bakes them and as others would have saved them."""

import csv
import functools
import io
import tempfile
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

import rigsim

HEADER = ["frame", "body", "x", "y", "z", "qx", "qy", "qz", "qw", "vx", "vy", "vz", "wx", "wy", "wz"]
POSITION, ROTATION, VELOCITY, SPIN = np.s_[:, 0:3], np.s_[:, 3:7], np.s_[:, 7:10], np.s_[:, 10:13]


def record(scene, frames, path="run.rigrec"):
    world = rigsim.World(scene)
    with rigsim.record(world, path):
        world.step(frames)
    return path


@functools.cache
def drop_text():
    with tempfile.TemporaryDirectory() as folder:
        rigsim.bake(record("drop", 60, f"{folder}/run.rigrec"), f"{folder}/poses.csv", poses=True)
        return Path(folder, "poses.csv").read_text().replace('"', "")


def parsed(text):
    """Return each row's frame and body, and its numbers."""
    header, *rows = csv.reader(io.StringIO(text))
    assert header == HEADER
    return [row[:2] for row in rows], np.array([row[2:] for row in rows], float)


def write(keys, numbers, path="poses.csv"):
    with open(path, "w", newline="") as file:
        rows = ([*key, *row] for key, row in zip(keys, numbers.tolist(), strict=True))
        csv.writer(file).writerows([HEADER[: 2 + numbers.shape[1]], *rows])
    return path


def in_axes(numbers, matrix, unit=1.0):
    """Return poses in a world, and with body axes, that are `matrix` times rigsim's. It may reflect."""
    matrix, out = np.array(matrix, float), numbers.copy()
    out[POSITION], out[VELOCITY] = numbers[POSITION] @ matrix.T / unit, numbers[VELOCITY] @ matrix.T / unit
    out[SPIN] = numbers[SPIN] @ matrix.T * np.linalg.det(matrix)
    out[ROTATION] = Rotation.from_matrix(
        matrix @ Rotation.from_quat(numbers[ROTATION]).as_matrix() @ matrix.T
    ).as_quat()
    return out
