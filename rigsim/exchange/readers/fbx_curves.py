"""An FBX animation curve: one number over time, with constant, linear and cubic keys."""

import numpy as np

from rigsim.exchange.readers.fbx_records import DAMAGED, Record
from rigsim.exchange.readers.skeleton import LARGEST
from rigsim.maths.arrays import Array

_CONSTANT, _CUBIC = 0x2, 0x8
_HOLDS_NEXT = 0x100
"""On a constant key: the value is the next key's."""
_GIVEN_SLOPES, _FLAT_IF_LEVEL, _NO_OVERSHOOT = 0x400, 0x1000, 0x4000
_WEIGHTED = np.array([0x1000000, 0x2000000])
_THIRD = 1 / 3


def _bezier(first: Array, second: Array, last: Array | float, t: Array) -> Array:
    """Return the cubic from 0 with these control points."""
    return np.asarray(3 * (1 - t) * t * ((1 - t) * first + t * second) + t * t * t * last)


class Curve:
    """Each key says how the curve goes on to the next. Before the first and after the last, it is level."""

    def __init__(self, record: Record, ticks_per_second: float) -> None:
        self.times = record.child("KeyTime").integers() / ticks_per_second
        self.values = record.child("KeyValueFloat").rows(1)[:, 0]
        count, flags = len(self.times), record.child("KeyAttrFlags").integers()
        shares = record.child("KeyAttrRefCount").indices(count + 1)
        words = record.child("KeyAttrDataFloat").stored("fi")
        if (
            len(self.values) != count
            or shares.sum() != count
            or not words.nbytes == 16 * len(flags) == 16 * len(shares)
        ):
            record.fail(f"its times, values and attributes are not for the same number of keys. {DAMAGED}")
        if (np.diff(self.times) < 0).any():
            record.fail(f"its times must be in rising order. {DAMAGED}")
        record.spend(64 * count)
        self._flags = np.repeat(flags, shares)
        # Four words a key: the slope that leaves it, the one that reaches the next, both weights, and velocities.
        slopes = np.repeat(words.view("<f4").reshape(-1, 4)[:, :2], shares, axis=0)
        is_given = (self._flags & (_CUBIC | _GIVEN_SLOPES) == _CUBIC | _GIVEN_SLOPES)[:, None]
        self._slopes = np.where(is_given, slopes, 0).astype(float)
        if not (abs(self._slopes) <= LARGEST).all():
            record.fail(f"has a slope that is not finite, or is far too large. {DAMAGED}")
        if count > 1 and (self._flags & (_CUBIC | _GIVEN_SLOPES) == _CUBIC).any():
            own = self._automatic_slopes()
            own = np.where(is_given[:, 0], self._slopes[:, 0], own)
            self._slopes = np.where(is_given, self._slopes, np.stack([own, np.roll(own, -1)], axis=1))
        weights = np.repeat(words.view("<u2").reshape(-1, 8)[:, 4:6], shares, axis=0) / 9999
        self._weights = np.where(self._flags[:, None] & _WEIGHTED, weights, _THIRD)

    def _automatic_slopes(self) -> Array:
        """The file does not store these. Each is the slope from the key before to the key after."""
        spans, rises = np.maximum(np.diff(self.times), 1e-12), np.diff(self.values)
        before, after = np.append(0.0, rises / spans), np.append(rises / spans, 0.0)
        slopes = (np.append(0.0, rises) + np.append(rises, 0.0)) / (np.append(0.0, spans) + np.append(spans, 0.0))
        most = 3 * np.minimum(abs(before), abs(after)) * (before * after > 0)
        slopes = np.where(self._flags & _NO_OVERSHOOT, np.clip(slopes, -most, most), slopes)
        return np.where((self._flags & _FLAT_IF_LEVEL > 0) & (before * after == 0), 0.0, slopes)

    def jumps(self, margin: float) -> Array:
        """Return a time beside each jump in value, on the side that has no key."""
        jumps = np.flatnonzero((self._flags[:-1] & _CONSTANT > 0) & (np.diff(self.values) != 0))
        return np.where(self._flags[jumps] & _HOLDS_NEXT, self.times[jumps] + margin, self.times[jumps + 1] - margin)

    def at(self, times: Array) -> Array:
        key = np.maximum(np.searchsorted(self.times, times, "right") - 1, 0)
        following = np.minimum(key + 1, len(self.times) - 1)
        span, rise = self.times[following] - self.times[key], self.values[following] - self.values[key]
        t, flags = np.clip((times - self.times[key]) / np.maximum(span, 1e-12), 0, 1), self._flags[key]
        change = rise * np.where(flags & _CONSTANT, (flags & _HOLDS_NEXT > 0) & (t > 0), t)
        if len(bent := np.flatnonzero((flags & _CUBIC > 0) & (t > 0))):
            weights, share = self._weights[key[bent]], t[bent]
            if (weights != _THIRD).any():  # Time is then a cubic too, which is solved by halving.
                share, step = np.full(len(bent), 0.5), 0.5
                while (step := step / 2) > 1e-10:
                    share += np.where(_bezier(weights[:, 0], 1 - weights[:, 1], 1.0, share) < t[bent], step, -step)
            leaving, arriving = (self._slopes[key[bent]] * weights * span[bent, None]).T
            change[bent] = _bezier(leaving, rise[bent] - arriving, rise[bent], share)
        return np.asarray(self.values[key] + change)
