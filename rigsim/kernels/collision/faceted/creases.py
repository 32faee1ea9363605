"""The sharp edges near a rod. Those in a line are joined, so that it slides along them with one contact."""

from __future__ import annotations

from typing import Any

from rigsim.kernels.collision.faceted.pairing import add_faceted_contact, on_a, turned_out
from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tuning import EDGE_GATE, LEAST_GIVE, SEAM_WIDTH
from rigsim.kernels.dynamics.constraint import MESH_EDGE
from rigsim.kernels.dynamics.scalar_vectors import (
    ORIGIN,
    add,
    along,
    dot,
    into,
    length_of,
    put,
    put_row,
    row_of,
    rows_of,
    sub,
    vec3d,
)
from rigsim.kernels.jit.decorators import scalar_kernel


@scalar_kernel
def _joins(crease: Any, other: Any) -> bool:
    """Lengthen a crease to hold another, if that is in line with it, meets it and has the same faces."""
    if abs(dot(vec3d(crease.axis), vec3d(other.axis))) < 1.0 - EDGE_GATE * EDGE_GATE:
        return False
    gates = add(row_of(crease.gates, 0), row_of(crease.gates, 1))
    gates = sub(gates, add(row_of(other.gates, 0), row_of(other.gates, 1)))
    axis, start = vec3d(crease.axis), sub(vec3d(other.start), vec3d(crease.start))
    one, two = along(start, vec3d(other.axis), other.low), along(start, vec3d(other.axis), other.high)
    first, last = dot(one, axis), dot(two, axis)
    if max(length_of(along(one, axis, -first)), length_of(along(two, axis, -last))) > LEAST_GIVE:
        return False
    low, high = min(first, last), max(first, last)
    if length_of(gates) > EDGE_GATE or low > crease.high + SEAM_WIDTH or high < crease.low - SEAM_WIDTH:
        return False
    crease.low, crease.high = min(crease.low, low), max(crease.high, high)
    return True


@scalar_kernel
def note_crease(w: Arrays, m: Any, facet: Any, edge: int) -> None:
    crease = w.creases[m.creases]
    crease.low, crease.high = facet.low[edge], facet.high[edge]
    crease.feature = 3 * facet.triangle + edge
    put(crease.start, row_of(facet.corners, edge))
    put(crease.axis, row_of(facet.along, edge))
    put_row(crease.gates, 0, row_of(facet.outward, edge))
    put_row(crease.gates, 1, sub(ORIGIN, row_of(facet.onward, edge)))
    own = int(m.creases)
    m.creases += 1
    for earlier in range(own - 1, -1, -1):
        if _joins(w.creases[earlier], w.creases[own]):
            m.creases -= 1
            w.creases[own], own = w.creases[m.creases], earlier


@scalar_kernel
def add_creases(w: Arrays, m: Any) -> None:
    for number in range(m.creases):
        crease = w.creases[number]
        contact = w.edge_contacts[add_faceted_contact(w, m, MESH_EDGE, crease.feature)]
        middle = along(vec3d(crease.start), vec3d(crease.axis), 0.5 * (crease.low + crease.high))
        contact.half_length, contact.radius = m.half_length, m.radius
        contact.edge_half_length = 0.5 * (crease.high - crease.low)
        put(contact.centre, on_a(m, ORIGIN))
        put(contact.axis, into(rows_of(m.axes), vec3d(m.axis)))
        put(contact.edge_centre, add(turned_out(m, middle), vec3d(m.out_shift)))
        put(contact.edge_axis, turned_out(m, vec3d(crease.axis)))
        put(contact.gate_0, turned_out(m, row_of(crease.gates, 0)))
        put(contact.gate_1, turned_out(m, row_of(crease.gates, 1)))
