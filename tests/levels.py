"""Small levels for tests, as vertices and triangles."""

from itertools import product

import numpy as np

from rigsim import Body, Mesh

_SIDES = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])


def cuboid(low, high):
    return np.array(list(product(*zip(low, high, strict=True))), float), _SIDES[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def joined(*parts):
    starts = np.cumsum([0, *(len(vertices) for vertices, _ in parts)])
    triangles = [own + start for (_, own), start in zip(parts, starts, strict=False)]
    return np.concatenate([vertices for vertices, _ in parts]), np.concatenate(triangles)


def room(length=10, width=8, height=3):
    return cuboid((-length / 2, -width / 2, 0), (length / 2, width / 2, height))


def stairs(steps=12, width=2):
    return joined(
        *(cuboid((0.28 * n, -width / 2, 0), (0.28 * (n + 1), width / 2, 0.17 * (n + 1))) for n in range(steps))
    )


def terrain(cells=40, size=40, height=1):
    x, y = np.meshgrid(*[np.linspace(-0.5, 0.5, cells + 1)] * 2)
    vertices = np.stack([size * x, size * y, height * np.sin(9 * x) * np.sin(7 * y)], -1).reshape(-1, 3)
    corners = np.arange(len(vertices)).reshape(cells + 1, -1)[:-1, :-1].reshape(-1, 1)
    return vertices, (corners + np.array([0, 1, cells + 2, 0, cells + 2, cells + 1])).reshape(-1, 3)


def mesh(level, **keys):
    return Mesh(vertices=level[0], triangles=level[1], **keys)


def scenery(level, **keys):
    return Body(motion="static", shapes=[mesh(level)], **keys)


def write_obj(path, level):
    lines = [f"v {x} {y} {z}" for x, y, z in level[0].tolist()] + [f"f {a} {b} {c}" for a, b, c in level[1] + 1]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path
