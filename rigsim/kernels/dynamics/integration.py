"""Integrating bodies, eight at a time.

v, ω: velocity and spin.  h: the substep.  I: inertia about the principal axes.
"""

from __future__ import annotations

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.control import BodyTravel
from rigsim.kernels.data.tables import BodyMass, BodyPose, BodyState, Inertia, Motion, Pose
from rigsim.kernels.data.tuning import (
    HUGE,
    INERTIA_FLOOR_ONSET,
    INERTIA_FLOOR_RELEASE,
    INERTIA_FLOOR_TURN,
    SLENDERNESS,
    UNIT_TOLERANCE,
)
from rigsim.kernels.dynamics.constraint import constants, parameters_of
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
    reciprocal,
    select,
    select_lazily,
    sqrt,
)
from rigsim.kernels.lanes.records import Field, Record
from rigsim.kernels.lanes.vectors import ZERO, Mat3, Quat, Vec3


class BodyBatch(Record):
    """A batch of bodies during a frame."""

    shift = Field(Vec3)
    rotation = Field(Quat)
    inverse_mass = Field(float)
    inverse_inertia = Field(Vec3)
    gyration = Field(Vec3)
    velocity_step = Field(Vec3, "m/s", "from gravity and the applied force, in each substep")
    torque_impulse = Field(Vec3, "N·m·s", "from the applied torque")
    coasting_spin = Field(Vec3, "rad/s", "in its own axes, after the last gyroscopic step")
    raised_inertia = Field(float, "kg·m²", "in the last substep")
    was_raised = Field(float, "", "1 once it has been, in any")

    @property
    def axes(self) -> Mat3:
        """These are quicker to work out again than to fetch."""
        return self.rotation.axes()


BODY_BATCH_WORDS = BodyBatch.size


def _batch(w: Arrays, row: int, batch: int) -> tuple[BodyBatch, Rows]:
    return BodyBatch.at(w.pool, row + batch * BODY_BATCH_WORDS), consecutive(batch * WIDTH + 1)


def _publish(w: Arrays, bodies: BodyBatch, rows: Rows, shift: Vec3, rotation: Quat, floor: Lanes = 0.0) -> None:
    bodies.shift, bodies.rotation, axes = shift, rotation, rotation.axes()
    Pose(shift=shift, rotation=rotation, inertia_floor=floor).scatter(w.poses, rows)
    Inertia(inverse_mass=bodies.inverse_mass, inverse=axes.spread(bodies.inverse_inertia)).scatter(w.inertias, rows)


@lane_kernel
def load_bodies(w: Arrays, row: int, batch: int) -> None:
    bodies, rows = _batch(w, row, batch)
    homes, world = lookup(w.solver_bodies, "body", rows), constants(w)
    state, mass = BodyState.gather(w.bodies, homes), BodyMass.gather(w.masses, homes)
    bodies.inverse_mass, bodies.inverse_inertia, bodies.gyration = (
        mass.inverse_mass,
        mass.inverse_inertia,
        mass.gyration,
    )
    gravity = parameters_of(w, homes).gravity
    bodies.velocity_step = select(
        mass.inverse_mass > 0.0, (gravity + state.force * mass.inverse_mass) * world.substep, ZERO
    )
    bodies.torque_impulse, bodies.was_raised = state.torque * world.substep, 0.0
    bodies.raised_inertia = state.raised_inertia * world.is_guarded
    # Adding 0 turns −0 into +0, and no sum brings it back. So applying a zero impulse, or skipping it, is the same.
    velocity, spin = (Vec3(*(part + 0.0 for part in vector)) for vector in (state.velocity, state.spin))
    Motion(velocity=velocity, spin=spin).scatter(w.motions, rows)
    _publish(w, bodies, rows, ZERO, state.rotation, state.inertia_floor * world.is_guarded)
    bodies.coasting_spin = bodies.axes.transposed() @ spin


def _gyroscopic_step(spin: Vec3, gyration: Vec3, substep: Lanes) -> Vec3:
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


def _raise_inertia(w: Arrays, bodies: BodyBatch, rows: Rows) -> None:
    """For this substep's constraints, raise each moment of inertia that is too small for the joints' loads.

    A moment that rises keeps its I·ω, or it would make energy.
    """
    inertia_floor, before = Pose.gather(w.poses, rows).inertia_floor, bodies.raised_inertia
    ease = bodies.inverse_inertia.largest()
    inertia_floor = select(inertia_floor * ease * INERTIA_FLOOR_TURN > INERTIA_FLOOR_ONSET, inertia_floor, 0.0)
    inertia_floor = maximum(inertia_floor, before * INERTIA_FLOOR_RELEASE)
    onset = inertia_floor * ease > 1.0
    bodies.raised_inertia = inertia_floor = select(onset, inertia_floor, 0.0)

    def stiffen() -> None:
        bodies.was_raised = select(onset, 1.0, bodies.was_raised)
        inverse = Vec3(*(minimum(own, 1.0 / inertia_floor) for own in bodies.inverse_inertia))
        Inertia(inverse_mass=bodies.inverse_mass, inverse=bodies.axes.spread(inverse)).scatter(w.inertias, rows)
        kept = (minimum(maximum(before, 1.0 / own) / inertia_floor, 1.0) for own in bodies.inverse_inertia)
        motion = Motion.gather(w.motions, rows)
        lost = bodies.axes.spread(Vec3(*(1.0 - share for share in kept))) @ motion.spin
        spin = select(inertia_floor > before, motion.spin - lost, motion.spin)
        Motion(velocity=motion.velocity, spin=spin).scatter(w.motions, rows)

    only_if(onset, stiffen)


@lane_kernel
def integrate_velocities(w: Arrays, row: int, batch: int) -> None:
    bodies, rows = _batch(w, row, batch)
    only_if(constants(w).is_guarded > 0.5, lambda: _raise_inertia(w, bodies, rows))
    motion, axes, torque_impulse = Motion.gather(w.motions, rows), bodies.axes, bodies.torque_impulse
    own = axes.transposed() @ motion.spin
    # Impulses act midway between two gyroscopic steps, so what they added in the last substep is owed half of one.
    ahead = own.plus_scaled(own - bodies.coasting_spin, 0.5)
    change = _gyroscopic_step(ahead, bodies.gyration, constants(w).substep) - ahead
    bodies.coasting_spin = own + change
    spin = motion.spin + axes @ change
    spin = select_lazily(  # by the inertia that the constraints see, which may have been raised
        abs(torque_impulse).largest() > 0.0,
        lambda: spin + Inertia.gather(w.inertias, rows).inverse @ torque_impulse,
        spin,
    )
    Motion(velocity=motion.velocity + bodies.velocity_step, spin=spin).scatter(w.motions, rows)


@lane_kernel
def integrate_positions(w: Arrays, row: int, batch: int) -> None:
    bodies, rows = _batch(w, row, batch)
    motion, substep = Motion.gather(w.motions, rows), constants(w).substep
    _publish(
        w,
        bodies,
        rows,
        bodies.shift.plus_scaled(motion.velocity, substep),
        bodies.rotation.turned(motion.spin * substep),
    )


@lane_kernel
def measure_travel(w: Arrays, row: int, batch: int) -> None:
    bodies, rows = _batch(w, row, batch)
    homes = lookup(w.solver_bodies, "body", rows)
    start, motion = BodyState.gather(w.bodies, homes), Motion.gather(w.motions, rows)
    turning = (
        2.0 * (bodies.rotation * start.rotation.inverse()).vector.length() * BodyMass.gather(w.masses, homes).radius
    )
    own, inverse, world = bodies.axes.transposed() @ motion.spin, bodies.inverse_inertia, constants(w)
    tumbling = own.each_times(own).dot(Vec3(*map(reciprocal, inverse))) * inverse.largest()  # ω·Iω / the least I
    change = (motion.velocity - start.velocity).plus_scaled(
        bodies.velocity_step, -world.frame_time * world.substep_rate
    )
    BodyTravel(
        distance=bodies.shift.length() + turning,
        turning=turning,
        turn=sqrt(maximum(tumbling * (1.0 / SLENDERNESS), own.dot(own))) * world.substep,
        momentum=change.length() * reciprocal(bodies.inverse_mass),
        was_raised=bodies.was_raised,
    ).scatter(w.travels, rows)


@lane_kernel
def store_bodies(w: Arrays, row: int, batch: int) -> int:
    """Write the new states home, and return the lanes that are not finite or whose rotation is no longer one."""
    bodies, rows = _batch(w, row, batch)
    motion, start = Motion.gather(w.motions, rows), BodyState.gather(w.bodies, lookup(w.solver_bodies, "body", rows))
    shift, rotation = bodies.shift + start.position_rest, bodies.rotation
    position = start.position + shift
    taken = position - start.position
    rest = (start.position - (position - taken)) + (shift - taken)  # Knuth's two-sum: exactly what was rounded away
    state = BodyState(
        position=position, position_rest=rest, rotation=rotation, velocity=motion.velocity, spin=motion.spin
    )
    state.inertia_floor, state.raised_inertia = Pose.gather(w.poses, rows).inertia_floor, bodies.raised_inertia
    state.scatter(w.bodies, lookup(w.solver_bodies, "home", rows), skip_negative=True)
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
