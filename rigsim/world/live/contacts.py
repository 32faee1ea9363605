"""What touches what, and where."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, cached_property, partial
from types import SimpleNamespace
from typing import Any, NamedTuple, cast

import numpy as np

from rigsim.kernels.collision.contact_cache import cached_rows
from rigsim.kernels.constraints.contacts.phases import ContactKind
from rigsim.kernels.data.record_arrays import copied, read_only
from rigsim.kernels.lanes.vectors import Quat, Vec3
from rigsim.kernels.solver import KINDS
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array
from rigsim.world.packing.packed_world import PackedWorld
from rigsim.world.stepping.contact_events import ContactSnapshot

_TOUCHING = 0.005  # m


class ContactPoints(NamedTuple):
    """Where some contacts press, in the world. A normal points from shape B to shape A."""

    rows: Array
    """Which of the contacts each point is of."""
    points: Array
    normals: Array
    impulses: Array


def _lanes(records: Array) -> Any:
    """Return records as the solver's code takes them. In float64 it need not imitate fused rounding, which is slow."""
    kinds: dict[tuple[int, ...], Any] = {(3,): Vec3, (4,): Quat}
    columns = {name: records[name].astype(np.float64) for name in records.dtype.names or ()}
    return SimpleNamespace(**{n: kinds[c.shape[1:]](*c.T) if c.ndim > 1 else c for n, c in columns.items()})


def _arms(
    number: int, contacts: Array, shapes: Array, positions: Array, rotations: Array
) -> tuple[Array, Array, Array]:
    """Return the normals of contacts of one kind, their (contacts, points) arms, and which of those touch."""
    kind, geometry = cast("ContactKind[Any]", KINDS[number]), SimpleNamespace()
    if kind.keeps_place:
        return contacts["direction"], contacts["point"][:, None], np.ones((len(contacts), 1), bool)
    a, b = shapes[contacts["shape_a"]], shapes[contacts["shape_b"]]
    kind.load_geometry(geometry, _lanes(a), _lanes(b), _lanes(contacts))
    with np.errstate(all="ignore"):
        offset = Vec3(*(positions[a["body"]] - positions[b["body"]]).T)
        turns = (Quat(*rotations[end["body"]].T.astype(np.float64)) for end in (a, b))
        normal, manifold = kind.manifold(geometry, offset, *turns)
    arms, gaps = np.stack([r.joined(arm) for arm, _ in manifold], 1), np.stack([gap for _, gap in manifold], 1)
    touches = gaps <= np.maximum(gaps.min(axis=1, keepdims=True), 0) + _TOUCHING
    touches[:, 1:] &= (arms[:, 1:] != arms[:, :1]).any(axis=2)  # A sphere's two ends are one.
    return np.broadcast_to(r.joined(normal), (len(contacts), 3)), arms, touches


def locate_contacts(contacts: Array, shapes: Array, positions: Array, rotations: Array) -> ContactPoints:
    """Find cached contacts with the solver's own geometry, given every body's mass frame."""
    found = [ContactPoints(np.zeros(0, np.int64), np.zeros((0, 3)), np.zeros((0, 3)), np.zeros(0))]
    for number in np.unique(contacts["kind"]).tolist():
        rows = np.flatnonzero(contacts["kind"] == number)
        normals, arms, touches = _arms(number, contacts[rows], shapes, positions, rotations)
        own = np.nonzero(touches)[0]
        points = positions[shapes["body"][contacts["shape_a"][rows[own]]]] + arms[touches]
        shares = contacts["total"][rows[own]] / touches.sum(axis=1)[own]
        found.append(ContactPoints(rows[own], points, normals[own], shares))
    return ContactPoints(*map(np.concatenate, zip(*found, strict=True)))


class _Pair(NamedTuple):
    body_a: str
    body_b: str
    impulse: float
    """N·s along the normals, over the frame in which they were last awake."""


class Contact(_Pair):
    """Two bodies that touch. The ground is `world`. It unpacks as `body_a`, `body_b` and `impulse`."""

    _locate: Callable[[], tuple[Array, Array, Array]]

    @cached_property
    def _places(self) -> tuple[Array, Array, Array]:
        """Most contacts are never asked where they are."""
        return self._locate() if "_locate" in vars(self) else (np.zeros((0, 3)), np.zeros((0, 3)), np.zeros(0))

    def __getstate__(self) -> dict[str, Any]:
        return {"_places": self._places}

    @property
    def points(self) -> Array:
        """(n, 3): where they touch, in the world."""
        return read_only(self._places[0])

    @property
    def normals(self) -> Array:
        """(n, 3): the direction in which `body_a` is pushed at each point."""
        return read_only(self._places[1])

    @property
    def point(self) -> Array:
        """The mean of `points`, weighted by how hard each pushed."""
        points, _, impulses = self._places
        with np.errstate(invalid="ignore"):
            return read_only((points * impulses[:, None]).sum(axis=0) / impulses.sum())

    @property
    def normal(self) -> Array:
        """The direction of the whole push on `body_a`."""
        _, normals, impulses = self._places
        return read_only(r.unit((normals * impulses[:, None]).sum(axis=0)))


def contacts_of(packed: PackedWorld) -> list[Contact]:
    w, touching, names = packed.arrays, ContactSnapshot(packed), packed.body_names
    records, states, shapes = w.cache.take(cached_rows(w)), copied(w.bodies), copied(w.shapes)

    @cache
    def locate_all() -> tuple[Array, ...]:
        """Return every point's pair, as later · 2³² + earlier, in order; and its place, normal and impulse."""
        positions = states["position"].astype(np.float64) + states["position_rest"]
        found = locate_contacts(records, shapes, positions, states["rotation"])
        a, b = (shapes["body"][records[end][found.rows]].astype(np.int64) for end in ("shape_a", "shape_b"))
        pairs, normals = np.maximum(a, b) << 32 | np.minimum(a, b), found.normals * np.where(a > b, 1, -1)[:, None]
        order = np.argsort(pairs, kind="stable")
        return tuple(column[order] for column in (pairs, found.points, normals, found.impulses))

    def locate(later: int, earlier: int) -> tuple[Array, Array, Array]:
        (pairs, points, normals, impulses), pair = locate_all(), later << 32 | earlier
        own = slice(*np.searchsorted(pairs, (pair, pair + 1)))
        return points[own], normals[own], impulses[own]

    contacts = []
    for (a, b), total in touching.impulses(touching.pairs()).items():
        contacts.append(Contact(names[a], names[b], total))
        contacts[-1]._locate = partial(locate, a, b)
    return contacts
