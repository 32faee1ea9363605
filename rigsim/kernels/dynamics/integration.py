"""Integrating bodies, eight at a time.

v, ω: velocity and spin.  h: the substep.  I: inertia about the principal axes.
"""

from __future__ import annotations

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tables import BodyMass, BodyPose, BodyState, Inertia, Motion, Pose
from rigsim.kernels.data.tuning import FIRST_STRAIN_ONSET, STRAIN_ONSET, STRAIN_TURN
from rigsim.kernels.dynamics.constraint import constants, realms_of
from rigsim.kernels.jit.decorators import lane_kernel, scalar_kernel
from rigsim.kernels.lanes.core import (
    WIDTH,
    Lanes,
    Rows,
    bits,
    consecutive,
    fused,
    lookup,
    maximum,
    minimum,
    only_if,
    select,
    select_lazily,
)
from rigsim.kernels.lanes.records import Word, Words
from rigsim.kernels.lanes.vectors import ZERO, Mat3, Quat, Vec3

HUGE = 1e18
"""Past this a state counts as not finite: its square no longer fits a float32."""
UNIT_TOLERANCE = 0.01
"""A turn that overflows is normalised to a rotation of no length, whose words are all finite."""


class Flight(Words):
    """A batch of bodies during a frame."""

    shift = Word(Vec3)
    rotation = Word(Quat)
    axes = Word(Mat3)
    inverse_mass = Word(float)
    inverse_inertia = Word(Vec3)
    gyration = Word(Vec3)
    kick = Word(Vec3, "m/s", "from gravity and the applied force, in each substep")
    twirl = Word(Vec3, "N·m·s", "from the applied torque")
    strain = Word(float, "kg·m²", "in the last substep; HUGE before the first")


FLIGHT_WORDS = Flight.size


def _batch(w: Arrays, row: int, batch: int) -> tuple[Flight, Rows]:
    return Flight.at(w.pool, row + batch * FLIGHT_WORDS), consecutive(batch * WIDTH + 1)


def _publish(w: Arrays, flight: Flight, rows: Rows, shift: Vec3, rotation: Quat) -> None:
    axes = rotation.axes()
    flight.shift, flight.rotation, flight.axes = shift, rotation, axes
    Pose(shift=shift, rotation=rotation).scatter(w.poses, rows)
    Inertia(inverse_mass=flight.inverse_mass, inverse=axes.spread(flight.inverse_inertia)).scatter(w.inertias, rows)


@lane_kernel
def load_bodies(w: Arrays, row: int, batch: int) -> None:
    flight, rows = _batch(w, row, batch)
    homes, world = lookup(w.members, "body", rows), constants(w)
    state, mass = BodyState.gather(w.bodies, homes), BodyMass.gather(w.masses, homes)
    flight.inverse_mass, flight.inverse_inertia, flight.gyration = (
        mass.inverse_mass,
        mass.inverse_inertia,
        mass.gyration,
    )
    gravity = realms_of(w, homes).gravity
    flight.kick = select(mass.inverse_mass > 0.0, (gravity + state.force * mass.inverse_mass) * world.substep, ZERO)
    flight.twirl, flight.strain = state.torque * world.substep, HUGE
    # Adding 0 turns −0 into +0, and no sum brings it back. So applying a zero impulse, or skipping it, is the same.
    velocity, spin = (Vec3(*(part + 0.0 for part in vector)) for vector in (state.velocity, state.spin))
    Motion(velocity=velocity, spin=spin).scatter(w.motions, rows)
    _publish(w, flight, rows, ZERO, state.rotation)


def _gyrated(spin: Vec3, gyration: Vec3, substep: Lanes) -> Vec3:
    """Advance Euler's equations, dωx/dt = (Iy − Iz) / Ix · ωy·ωz, one axis at a time.

    The order x, y, z, y, x is the same backwards, so energy does not drift. The step shortens
    past one radian of turn, where it would stop being stable.
    """
    step = gyration * (substep / maximum(1.0, substep * substep * spin.dot(spin)))
    half = step * 0.5
    x, y, z = spin
    x = fused(half.x * y, z, x)
    y = fused(half.y * z, x, y)
    z = fused(step.z * x, y, z)
    y = fused(half.y * x, z, y)
    return Vec3(fused(half.x * z, y, x), y, z)


def _bear_strain(w: Arrays, flight: Flight, rows: Rows) -> None:
    """For this substep's constraints, raise each moment of inertia that is too small for the joints' loads.

    A moment that rises keeps its I·ω, or it would make energy.
    """
    strain, before = Pose.gather(w.poses, rows).strain, flight.strain
    turn = strain * flight.inverse_inertia.largest() * STRAIN_TURN
    onset = turn > select(before < HUGE, STRAIN_ONSET, FIRST_STRAIN_ONSET)
    flight.strain = strain = select(onset, strain, 0.0)

    def stiffen() -> None:
        inverse = Vec3(*(minimum(own, 1.0 / strain) for own in flight.inverse_inertia))
        Inertia(inverse_mass=flight.inverse_mass, inverse=flight.axes.spread(inverse)).scatter(w.inertias, rows)
        kept = (minimum(maximum(before, 1.0 / own) / strain, 1.0) for own in flight.inverse_inertia)
        motion = Motion.gather(w.motions, rows)
        lost = flight.axes.spread(Vec3(*(1.0 - share for share in kept))) @ motion.spin
        spin = select(strain > before, motion.spin - lost, motion.spin)
        Motion(velocity=motion.velocity, spin=spin).scatter(w.motions, rows)

    only_if(onset, stiffen)


@lane_kernel
def accelerate_bodies(w: Arrays, row: int, batch: int) -> None:
    flight, rows = _batch(w, row, batch)
    _bear_strain(w, flight, rows)
    motion, axes, twirl = Motion.gather(w.motions, rows), flight.axes, flight.twirl
    own = axes.transposed() @ motion.spin
    change = _gyrated(own, flight.gyration, constants(w).substep) - own
    change = select_lazily(
        abs(twirl).largest() > 0.0,
        lambda: change + (axes.transposed() @ twirl).each_times(flight.inverse_inertia),
        change,
    )
    Motion(velocity=motion.velocity + flight.kick, spin=motion.spin + axes @ change).scatter(w.motions, rows)


@lane_kernel
def move_bodies(w: Arrays, row: int, batch: int) -> None:
    flight, rows = _batch(w, row, batch)
    motion, substep = Motion.gather(w.motions, rows), constants(w).substep
    _publish(
        w,
        flight,
        rows,
        flight.shift.plus_scaled(motion.velocity, substep),
        flight.rotation.turned(motion.spin * substep),
    )


@lane_kernel
def store_bodies(w: Arrays, row: int, batch: int) -> int:
    """Write the new states home, and return the lanes that are not finite or whose rotation is no longer one."""
    flight, rows = _batch(w, row, batch)
    motion, start = Motion.gather(w.motions, rows), BodyState.gather(w.bodies, lookup(w.members, "body", rows))
    shift, rotation = flight.shift + start.position_rest, flight.rotation
    position = start.position + shift
    taken = position - start.position
    rest = (start.position - (position - taken)) + (shift - taken)  # Knuth's two-sum: exactly what was rounded away
    state = BodyState(
        position=position, position_rest=rest, rotation=rotation, velocity=motion.velocity, spin=motion.spin
    )
    state.scatter(w.bodies, lookup(w.members, "home", rows), skip_negative=True)
    size = abs(position) + abs(motion.velocity) + abs(motion.spin)
    return bits(~((size.x + size.y + size.z < HUGE) & (abs(rotation.dot(rotation) - 1.0) < UNIT_TOLERANCE)))


@lane_kernel
def _author_batch(w: Arrays, first: int, last: int) -> None:
    rows = consecutive(first, last)
    state, mass = BodyState.gather(w.bodies, rows), BodyMass.gather(w.masses, rows)
    position = state.position + (state.position_rest + state.rotation.rotate(mass.origin))
    BodyPose(position=position, rotation=state.rotation * mass.orientation).scatter(w.authored, rows)


@scalar_kernel
def find_authored_frames(w: Arrays, first: int, last: int) -> int:
    """Fill `authored` for a range of bodies."""
    for batch in range(first, last, WIDTH):
        _author_batch(w, batch, last - 1)
    return 0
