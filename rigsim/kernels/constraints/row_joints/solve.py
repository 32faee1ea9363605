"""Solving some of a joint's rows together.

A = J·M⁻¹·Jᵀ gives the rows' change of rate per impulse. Its locked rows are eliminated as in L·D·Lᵀ,
so they are solved exactly, and the other rows take turns against what is left of A.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from rigsim.kernels.constraints.row_joints.law import RowSpec, RowType
from rigsim.kernels.data.rows import RowWorkspace
from rigsim.kernels.data.tables import Constants
from rigsim.kernels.data.tuning import BIASED, HUGE, MAX_ANGULAR_BIAS, UNBIASED, Softness
from rigsim.kernels.dynamics.soft_step import bounded_impulse, closing_speed, limited_bias
from rigsim.kernels.lanes.core import Lanes, Mask, clamp, maximum, reciprocal, select, sqrt
from rigsim.kernels.lanes.records import Cells


class RowSoftness(NamedTuple):
    """Δλ = −mass_scale · A⁻¹ · (rate + share · bias) − impulse_scale · λ"""

    mass_scale: Lanes
    impulse_scale: Lanes
    share: Lanes
    is_stiff: Mask
    world: Constants


class Block:
    def __init__(self, rows: Sequence[RowWorkspace], specs: Sequence[RowSpec], cells: Cells) -> None:
        types = [spec.type for spec in specs]
        self.rows, self.specs, self.types, self._cells = rows, specs, types, cells
        self.locked = types.count(RowType.LOCKED)
        self.stops = [index for index, pair in enumerate(pairwise(types)) if pair == (RowType.RATE, RowType.BOUNDED)]
        """The motors whose own limit is the next row. They aim no farther than it, or the two would wind up."""

    def _at(self, i: int, j: int) -> int:
        """Under the diagonal is L in the locked columns, and what is left of A in the others."""
        return max(i, j) * len(self.rows) + min(i, j)

    def factor(self, response: Callable[[int, int], Lanes]) -> None:
        count = len(self.rows)
        matrix = {(i, j): response(i, j) for i in range(count) for j in range(i + 1)}
        for pivot in range(self.locked):
            inverse = reciprocal(matrix[pivot, pivot])
            for i in range(count - 1, pivot, -1):
                share = matrix[i, pivot] * inverse
                for j in range(pivot + 1, i + 1):
                    matrix[i, j] = matrix[i, j] - share * matrix[j, pivot]
                matrix[i, pivot] = share
        for (i, j), value in matrix.items():
            if i == j:
                self.rows[i].response = value
            else:
                self._cells[self._at(i, j)] = value

    def _bias(self, index: int, bias: Lanes, impulse: Lanes, soft: RowSoftness) -> Lanes:
        """Return the rate at which a row corrects its error in this iteration."""
        most: Lanes = MAX_ANGULAR_BIAS
        if not self.specs[index].angular:
            most = closing_speed(lambda: abs(bias) * (soft.world.substep * (1 / BIASED.linear.bias)), soft.world)
        most = select(soft.is_stiff, most, HUGE)
        return limited_bias(bias * soft.share, soft.impulse_scale * impulse * self.rows[index].response, most)

    def _one(self, index: int, rate: Lanes, soft: RowSoftness) -> Lanes:
        """Return the new impulse of a row that is not locked."""
        row, row_type = self.rows[index], self.types[index]
        if row_type is RowType.SPRING:  # λ = −bias − gain · (the rate that results)
            return row.impulse - (row.impulse + row.bias + row.gain * rate) / (1.0 + row.gain * row.response)
        mass = reciprocal(row.response)
        if row_type is RowType.RATE:
            speeds = row.min_speed, row.max_speed
            if index in self.stops:
                stop = self.rows[index + 1]
                shift = stop.drift + self._bias(index + 1, stop.bias, stop.impulse, soft)
                held = tuple(clamp(speed, stop.min_speed - shift, stop.max_speed - shift) for speed in speeds)
                speeds = select(soft.is_stiff, held, speeds)
            new = bounded_impulse(row.impulse, rate, *speeds, mass, UNBIASED.linear)
            return clamp(new, -row.gain, row.gain)
        rate = rate + self._bias(index, row.bias, row.impulse, soft)
        return bounded_impulse(row.impulse, rate, row.min_speed, row.max_speed, mass, Softness(0.0, *soft[:2]))

    def solve(self, rates: Sequence[Lanes], soft: RowSoftness, cap: Lanes | None) -> list[Lanes]:
        """Return each row's change of impulse. `cap` bounds the size of all but a motor's."""
        rows, cells, count, locked = self.rows, self._cells, len(self.rows), self.locked
        rates, changes = [rate + row.drift for rate, row in zip(rates, rows, strict=True)], []
        biases = [row.bias for row in rows[:locked]]
        for pivot in range(locked):  # in terms of Lᵀ·λ, whose rows do not affect each other
            held = rows[pivot].impulse
            for i in range(pivot + 1, count):
                held = held + cells[self._at(i, pivot)] * rows[i].impulse
            wanted = soft.mass_scale * (rates[pivot] + self._bias(pivot, biases[pivot], held, soft))
            decay = soft.impulse_scale * held
            changes.append(-wanted * reciprocal(rows[pivot].response) - decay)
            for i in range(pivot + 1, locked):
                share = cells[self._at(i, pivot)]
                rates[i], biases[i] = rates[i] - share * rates[pivot], biases[i] - share * biases[pivot]
            # A stiff limit does not feel the decay, or it would be too stiff to be stable.
            for i in range(locked, count):
                felt = select(soft.is_stiff, 0.0, decay) if self.types[i] is RowType.BOUNDED else decay
                rates[i] = rates[i] - cells[self._at(i, pivot)] * (wanted + rows[pivot].response * felt)
        for index in range(locked, count):
            changes.append(self._one(index, rates[index], soft) - rows[index].impulse)
            for i in range(index + 1, count):
                rates[i] = rates[i] + cells[self._at(i, index)] * changes[index]
        for pivot in reversed(range(locked)):
            for i in range(pivot + 1, count):
                changes[pivot] = changes[pivot] - cells[self._at(i, pivot)] * changes[i]
        if cap is not None:
            new = {i: rows[i].impulse + changes[i] for i in range(count) if self.types[i] is not RowType.RATE}
            size: Lanes = 0.0
            for impulse in new.values():
                size = size + impulse * impulse
            scale = cap / maximum(sqrt(size), maximum(cap, 1e-30))
            changes = [new[i] * scale - rows[i].impulse if i in new else changes[i] for i in range(count)]
        return changes
