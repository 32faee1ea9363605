"""A character whose root follows its clip, or is assisted along it."""

from __future__ import annotations

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.reflexes import ASSISTED
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.reflexes.course import keep_to_floor, pull_along, veer_back, wait_for_landing
from rigsim.kernels.reflexes.treading import dip_of, tread


@scalar_kernel
def carry(w: Arrays, number: int, _: int) -> int:
    figure, dip = w.figures[number], dip_of(w, number)
    if figure.has & ASSISTED:
        keep_to_floor(w, number)
    veer_back(w, number)
    if figure.has_legs:
        tread(w, number, dip)
    if figure.has & ASSISTED:
        pull_along(w, number, dip)
        wait_for_landing(w, number)
    return 0
