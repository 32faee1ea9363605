"""Distances from the workload's terrain, which is a square grid."""

from itertools import product

import numpy as np
import quaternions as Q


def _grid(mesh, points):
    """The vertices as a square, and the points' places on it."""
    vertices = mesh[0]
    side = round(len(vertices) ** 0.5)
    place = (points[..., :2] - vertices[0, :2]) / (vertices[1, 1] - vertices[0, 1])
    return vertices.reshape(side, side, 3), place.clip(1, side - 2)


def height_above(mesh, points):
    grid, place = _grid(mesh, points)
    (i, k), (u, v) = np.moveaxis(place.astype(int), -1, 0), np.moveaxis(place % 1, -1, 0)
    a, b, c, d = grid[i, k, 2], grid[i + 1, k, 2], grid[i + 1, k + 1, 2], grid[i, k + 1, 2]
    return points[..., 2] - a - np.where(u > v, u * (b - a) + v * (c - b), u * (c - d) + v * (d - a))


def _distances(corners):
    """From the origin to each of (3, n, 3) triangles."""
    edges = np.roll(corners, -1, 0) - corners
    normal = Q.unit(np.cross(edges[0], edges[1]))
    shares = (-(corners * edges).sum(-1) / (edges * edges).sum(-1)).clip(0, 1)
    to_edge = np.linalg.norm(corners + shares[..., None] * edges, axis=-1).min(0)
    is_over = ((np.cross(corners, edges) * normal).sum(-1) >= 0).all(0)
    return np.where(is_over, abs((corners[0] * normal).sum(-1)), to_edge)


def depth(mesh, centres, radii):
    """How deep some balls are in the nearest triangle.

    The plane of the one beneath will not do: by a ridge, it cuts balls that only touch.
    """
    heights = height_above(mesh, centres)
    is_low = heights < 2 * radii
    points, distances = centres[is_low], abs(heights)
    grid, place = _grid(mesh, points)
    for (i, k), half in product(product((-1, 0), repeat=2), (((0, 0), (1, 0), (1, 1)), ((0, 0), (1, 1), (0, 1)))):
        cell = np.rint(place).astype(int) + np.array([i, k])
        corners = np.stack([grid[cell[:, 0] + u, cell[:, 1] + v] for u, v in half])
        distances[is_low] = np.minimum(distances[is_low], _distances(corners - points))
    return radii - np.copysign(distances, heights)
