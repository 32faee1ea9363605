"""Broadcasting quaternion helpers, (x, y, z, w) order."""

import numpy as np

IDENTITY = np.array([0.0, 0.0, 0.0, 1.0])


def mul(a, b):
    a, b = np.asarray(a, float), np.asarray(b, float)
    av, aw, bv, bw = a[..., :3], a[..., 3:], b[..., :3], b[..., 3:]
    return np.concatenate([aw * bv + bw * av + np.cross(av, bv), aw * bw - (av * bv).sum(-1, keepdims=True)], -1)


def conj(q):
    return np.asarray(q, float) * [-1, -1, -1, 1]


def rot(q, v):
    q = np.asarray(q, float)
    t = 2 * np.cross(q[..., :3], v)
    return v + q[..., 3:] * t + np.cross(q[..., :3], t)


def unit(v):
    return np.asarray(v, float) / np.linalg.norm(v, axis=-1, keepdims=True)


def axis_angle(axis, degrees):
    h = np.radians(degrees) / 2
    return np.append(unit(axis) * np.sin(h), np.cos(h))


def between(a, b):
    """Shortest rotation taking direction a to direction b."""
    a, b = unit(a), unit(b)
    if a @ b < -1 + 1e-12:
        return axis_angle(np.cross(a, np.eye(3)[np.argmin(abs(a))]), 180)
    return unit(np.append(np.cross(a, b), 1 + a @ b))
