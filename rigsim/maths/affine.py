"""Placings that may stretch and shear: arrays (..., 4, 3) whose rows are where X, Y, Z and the origin go.

Products are written out, since a matrix product's bits depend on the machine.
"""

import numpy as np

from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array

UNMOVED = np.eye(4, 3)


def placing(translation: Array, rotation: Array, scale: Array) -> Array:
    axes = r.rotate(rotation[..., None, :], np.eye(3)) * scale[..., None]
    return np.concatenate([axes, translation[..., None, :]], axis=-2)


def turned(placings: Array, vectors: Array) -> Array:
    """Return vectors (..., n, 3) as a placing turns and stretches them."""
    x, y, z = (placings[..., None, axis, :] for axis in range(3))
    return np.asarray(vectors[..., :1] * x + vectors[..., 1:2] * y + vectors[..., 2:] * z)


def placed(placings: Array, points: Array) -> Array:
    """Return where points (..., 3) go, each by its own placing or all by one."""
    return np.asarray(turned(placings, points[..., None, :])[..., 0, :] + placings[..., 3, :])


def within(outer: Array, inner: Array) -> Array:
    """Return the product: the inner placing is applied first."""
    product = turned(outer, inner)
    product[..., 3, :] += outer[..., 3, :]
    return product


def determinant(placings: Array) -> Array:
    return r.dot(r.cross(placings[..., 0, :], placings[..., 1, :]), placings[..., 2, :])


def inverse(placings: Array) -> Array:
    """Return the inverse. A placing that flattens space has none, and gives zeros."""
    x, y, z, origin = (placings[..., row, :] for row in range(4))
    volume = determinant(placings)[..., None]
    axes = np.stack([r.cross(y, z), r.cross(z, x), r.cross(x, y)], axis=-1) / np.where(volume == 0, np.inf, volume)
    return np.concatenate([axes, turned(axes, -origin[..., None, :])], axis=-2)


def rotation_of(placings: Array) -> Array:
    """Return the turn in one placing. If it mirrors, that is taken as a negative scale on all three axes."""
    sign = -1.0 if determinant(placings) < 0 else 1.0
    return r.from_axes(sign * placings[0], sign * placings[1])
