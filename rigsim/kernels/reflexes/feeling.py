"""After the solver: what each character felt in this frame."""

from __future__ import annotations

import numpy as np

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.reflexes import DOWN
from rigsim.kernels.dynamics.scalar_vectors import ORIGIN, Vec3d, along, put, scaled, vec3d
from rigsim.kernels.jit.decorators import scalar_kernel


@scalar_kernel
def momentum_of(w: Arrays, number: int) -> Vec3d:
    momentum, body = ORIGIN, w.playbacks[number].root
    while body:
        momentum, body = along(momentum, vec3d(w.bodies[body].velocity), w.members[body].mass), w.members[body].next
    return momentum


@scalar_kernel
def _feel_contact(w: Arrays, body: int, other: int, impulse: float) -> None:
    """Its feet bear it; and once it is down, so does the rest."""
    own = w.body_figures[w.members[body].part]
    if own.owner and own.owner != w.body_figures[w.members[other].part].owner:
        felt = w.touches[own.owner - 1]
        if own.foot:
            felt.feet[own.foot - 1] += impulse
            felt.on_floor += 0.0 if w.masses[other].inverse_mass else impulse
        else:
            felt.elsewhere += impulse
        if own.foot or w.reactions[own.owner - 1].phase >= DOWN:
            felt.borne += impulse
            put(felt.support, along(vec3d(felt.support), vec3d(w.bodies[other].velocity), impulse))


@scalar_kernel
def add_up_touches(w: Arrays, _: int, __: int) -> int:
    """A contact is felt by two characters, and sums must keep their order, so this is one thread's work."""
    for felt in w.touches:
        felt.elsewhere = felt.borne = felt.on_floor = felt.feet[0] = felt.feet[1] = 0.0
        put(felt.support, ORIGIN)
    for cluster in w.clusters:
        for place in range(cluster.first_cached, cluster.first_cached + (cluster.cached if cluster.substeps else 0)):
            contact = w.cache[place]
            a, b = w.shapes[contact.shape_a].body, w.shapes[contact.shape_b].body
            if w.body_topology[a].cluster != w.body_topology[b].cluster:
                _feel_contact(w, a, b, np.float64(contact.total))
                _feel_contact(w, b, a, np.float64(contact.total))
    return 0


@scalar_kernel
def feel(w: Arrays, first: int, last: int) -> int:
    """A steady push is no hit, so only a rise in the contacts' impulse counts. One that slept feels nothing new."""
    for number in range(first, last):
        reaction, felt, cluster = w.reactions[number], w.touches[number], w.clusters[w.playbacks[number].cluster]
        if cluster.substeps and w.figures[number].has:
            put(reaction.momentum, momentum_of(w, number))
            reaction.hit, reaction.pressure = max(felt.elsewhere - reaction.pressure, 0.0), felt.elsewhere
            reaction.is_touching[0], reaction.is_touching[1], reaction.has_felt = felt.feet[0] > 0, felt.feet[1] > 0, 1
            reaction.is_grounded = felt.on_floor > 0.0
            if felt.borne > 0.0:
                put(reaction.support_velocity, scaled(vec3d(felt.support), 1.0 / felt.borne))
    return 0
