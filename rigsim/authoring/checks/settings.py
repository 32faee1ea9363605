"""Settings of joints that are allowed, but seldom meant."""

from collections.abc import Iterable, Iterator
from math import inf, pi

from rigsim.authoring.checks.angles import swing_reach
from rigsim.authoring.checks.finding import Finding
from rigsim.authoring.checks.location import Location, in_degrees
from rigsim.documents.values import Range
from rigsim.maths.tuples import DEGREE
from rigsim.model.joints.base import JointBase
from rigsim.model.joints.limits import DEFAULT_SPEED_LIMIT, Angular, Cone

_POLE, _SAFE_SWING = 166 * DEGREE, 160 * DEGREE


def _is_multiple(number: float, step: float, slack: float = 1e-6) -> bool:
    return abs(number - step * round(number / step)) <= slack


def _looks_like_radians(degrees: float, widest: float) -> bool:
    """Whether a number of degrees is an odd thing to type, and a likely one in radians."""
    if not 0.2 < abs(degrees) < 6.3 or _is_multiple(degrees, 0.25):
        return False
    typed = _is_multiple(degrees, 0.01) and widest < 3.2
    return typed or _is_multiple(degrees, pi / 12 if widest < 6.3 else pi / 4, 0.005)


def check_unit(limit: float | Range, location: Location, most: float = inf) -> Iterator[Finding]:
    """Find radians written as degrees, and the reverse. No bound may pass `most`."""
    bounds = limit if isinstance(limit, tuple) else (limit,)
    widest = max(map(abs, bounds))
    odd = [bound for bound in bounds if _looks_like_radians(bound / DEGREE, widest / DEGREE)]
    if odd and _looks_like_radians(widest / DEGREE, widest / DEGREE):  # Then its fractional fellow is too.
        odd = [bound for bound in bounds if not _is_multiple(bound / DEGREE, 1)]
    if odd:
        meant = [bound / DEGREE if bound in odd else bound for bound in bounds]
        spelt = [f"{bound / DEGREE:.6g}rad" if bound in odd else in_degrees(bound) for bound in bounds]
        worst = max(odd, key=abs) / DEGREE
        message, unit = f"{worst:.6g}deg looks like radians, and {worst:.6g}rad is {worst / DEGREE:.0f}deg.", "deg"
    elif widest >= 15 and all(bound.is_integer() for bound in bounds) and _is_multiple(widest, 5):
        meant, spelt = [bound * DEGREE for bound in bounds], [f"{bound:g}deg" for bound in bounds]
        worst = max(bounds, key=abs)
        message, unit = f"{worst:g}rad looks like degrees: it is {widest / (2 * pi):.1f} turns.", "rad"
    else:
        return
    if meant == sorted(meant) and max(map(abs, meant)) <= most + 1e-5:
        yield location.finding("angle-unit", message, worst, unit, spelt if isinstance(limit, tuple) else spelt[0])


def _check_pole(angular: Angular, location: Location) -> Iterator[Finding]:
    reach, limit = swing_reach(angular), angular.swing_limit
    if angular.swing not in ("cone", "free") or angular.twist == "free" or reach <= _POLE:
        return
    if isinstance(limit, Cone):
        y, z = ([min(max(bound, -_SAFE_SWING), _SAFE_SWING) for bound in bounds] for bounds in (limit.y, limit.z))
        safe = angular.replace(swing_limit=Cone(y=y, z=z))
    else:
        safe = angular.replace(swing="cone", swing_limit=_SAFE_SWING)
    message = (
        f"swing reaches {reach / DEGREE:.0f}deg, but a {angular.twist} twist lets go beyond 166deg. "
        "Narrow the swing or free the twist. For a wheel, use `swing: hinge`."
    )
    place, value = location.change(angular, safe)
    yield place.finding("twist-near-180", message, reach / DEGREE, "deg", value)


def check_window(states: Iterable[JointBase], location: Location, code: str = "unused-setting") -> Iterator[Finding]:
    """Blame a `break_window`, unless one of the `states` that the joint goes through has a use for it."""
    if all(joint.break_force is None and joint.break_torque is None for joint in states):
        message = "has no effect, because there is no `break_force` or `break_torque`. Add one, or remove this."
        yield location.at("break_window").finding(code, message, 1, "keys", None)


def check_angular(angular: Angular, location: Location) -> Iterator[Finding]:
    for part, mode in (("swing", angular.swing), ("twist", angular.twist)):
        speed, place = getattr(angular, f"{part}_speed_limit"), location.at(f"{part}_speed_limit")
        if mode == "locked" and speed != DEFAULT_SPEED_LIMIT:
            message = f"has no effect, because {part} is locked. Open it, or remove this."
            yield place.finding("unused-setting", message, 1, "keys", None)
        elif speed == 0:
            message = f"0 means no motion, not no limit, so this {part} cannot move although it is `{mode}`."
            yield place.finding("zero-speed-limit", message, 0, "rad/s", DEFAULT_SPEED_LIMIT)
    yield from _check_pole(angular, location)
    if isinstance(limit := angular.swing_limit, Cone):
        yield from check_unit(limit.y, location.at("swing_limit", "y"), pi)
        yield from check_unit(limit.z, location.at("swing_limit", "z"), pi)
    elif limit is not None:
        yield from check_unit(limit, location.at("swing_limit"), pi if angular.swing == "cone" else inf)
    if angular.twist_limit is not None:
        yield from check_unit(angular.twist_limit, location.at("twist_limit"), pi)
