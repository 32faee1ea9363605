"""Loading the reflexes that a world's characters have, and no others."""

from __future__ import annotations

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.reflexes import (
    ASSISTED,
    BALANCE,
    BRACE,
    CARRIED,
    DOWN,
    GET_UP,
    RISES,
    RISING,
    STANDING,
)
from rigsim.kernels.jit.decorators import Entry
from rigsim.kernels.jit.loader import address_of
from rigsim.kernels.reflexes.balance import keep_balance
from rigsim.kernels.reflexes.brace import brace
from rigsim.kernels.reflexes.carrying import carry
from rigsim.kernels.reflexes.get_up import get_up

_BEHAVIOURS: dict[int, tuple[Entry, int]] = {
    CARRIED: (carry, -1),
    STANDING: (keep_balance, BALANCE | GET_UP | RISES),
    DOWN: (brace, BRACE),
    RISING: (get_up, GET_UP | RISES),
}
"""Each phase's kernel, and what calls for it."""
HELPED = ASSISTED | GET_UP | RISES


def load_behaviours(w: Arrays, had: int) -> None:
    for phase, (entry, needed_by) in _BEHAVIOURS.items():
        if had & needed_by:
            w.behaviours[phase] = address_of(entry)
