"""Hulls, meshes and height fields as meshes to draw."""

from __future__ import annotations

import warnings
from math import sqrt

import numpy as np

from rigsim.errors import RigsimWarning
from rigsim.maths.arrays import Array
from rigsim.maths.triangle_tree import runs
from rigsim.model.bodies.shapes import Faceted, Sheet
from rigsim.view.meshes import Mesh

MOST_TRIANGLES = 2_000_000
"""In one shape. A page takes 18 bytes for each, and must draw them sixty times a second."""
_MOST_CELLS = 1 << 20  # along an axis, so that three indices fit one word


def mesh_of(shape: Faceted) -> Mesh:
    """Return a shape's triangles, measured from the centre of its bounds. Equal shapes share them."""
    surface, is_sheet = shape.surface, isinstance(shape, Sheet)

    def make() -> tuple[Mesh, float]:
        vertices, faces, cell = surface.vertices.values - np.mean(surface.bounds, axis=0), surface.triangles.values, 0.0
        if len(faces) > MOST_TRIANGLES:
            vertices, faces, cell = _coarsened(vertices, faces)
        return Mesh(vertices.astype(np.float32), faces, flat=True, is_sheet=is_sheet, is_exact=True), cell

    mesh, cell = surface.vertices.derived((Mesh, surface.triangles.digest, is_sheet), make)
    if cell:
        message = f"A {shape.TYPE} of {len(surface.triangles):,} triangles is drawn with {len(mesh.faces):,}"
        warnings.warn(f"{message}, so detail under {cell:.2g} m is lost from the picture.", RigsimWarning, stacklevel=2)
    return mesh


def _coarsened(vertices: Array, faces: Array) -> tuple[Array, Array, float]:
    """Merge the vertices in each cell of a grid that leaves few enough triangles. Return the cell's size too."""
    sample = np.concatenate(list(runs(vertices, faces[:: 1 + len(faces) // 10_000])), axis=1)
    sides = np.sort(np.linalg.norm(sample - np.roll(sample, 1, axis=0), axis=2), axis=0)
    cell = max(float(np.median(sides[1])), float(np.ptp(vertices, axis=0).max()) / _MOST_CELLS)
    count, from_corner = len(faces), vertices - vertices.min(axis=0)
    while count > MOST_TRIANGLES:
        cell *= max(1.2, sqrt(count / MOST_TRIANGLES))
        x, y, z = (from_corner / cell).astype(np.int64).T
        cells = np.unique(x << 42 | y << 21 | z, return_inverse=True)[1].astype(np.int32)
        merged = cells[faces]
        merged = merged[(merged != np.roll(merged, 1, axis=1)).all(axis=1)]
        count = len(merged)
    means = [np.bincount(cells, part) / np.bincount(cells) for part in vertices.T]
    return np.stack(means, -1), merged, cell
