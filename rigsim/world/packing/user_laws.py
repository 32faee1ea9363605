"""Laws for custom joints that a program supplies as compiled functions.

Files and recordings hold only a law's name, never its code.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from rigsim.documents import bounds, scalars
from rigsim.documents.arguments import argument
from rigsim.documents.faults import suggestion
from rigsim.errors import DefinitionError, UsageError
from rigsim.model import Custom


class UserLaw(NamedTuple):
    functions: tuple[Callable[..., Any], Callable[..., Any]]
    rows: int
    bodies: int
    parameters: int
    is_velocity_only: bool


_LAWS: dict[str, UserLaw] = {}


def _no_error(poses: Any, parameters: Any, out: Any) -> None:
    """A law of velocities has no error to correct."""


@cache
def _compiled(name: str, function: Callable[..., Any], dimensions: int) -> Callable[..., Any]:
    """Return a function compiled for the arrays that it will be given, or say why it cannot be."""
    import numba

    if not callable(function):
        raise UsageError(f"{name} must be a function of (poses, parameters, out), not a {type(function).__name__}.")
    dispatcher: Any = function if numba.extending.is_jitted(function) else numba.njit(function)
    if not numba.config.DISABLE_JIT:
        try:
            dispatcher.compile(tuple(numba.types.Array(numba.float64, count, "C") for count in (2, 1, dimensions)))
        except (numba.core.errors.NumbaError, TypeError, RuntimeError) as error:
            raise UsageError(f"{name}(poses, parameters, out) cannot be compiled by Numba: {error}") from None
    return dispatcher  # type: ignore[no-any-return]


def register_law(
    name: str,
    *,
    jacobian: Callable[..., Any],
    error: Callable[..., Any] | None = None,
    rows: int = 1,
    bodies: int = 2,
    parameters: int = 0,
) -> None:
    """Let custom joints use a law by this name. Without `error`, their limits bound the rows' rates.

    Both functions are compiled by Numba if they are not yet, and take `(poses, parameters, out)` in float64.
    `poses` is (bodies, 7): each authored frame's position and rotation. `error` fills `out`, which is (rows,).
    `jacobian` fills (rows, bodies, 6): each row's rate per velocity of that position, and then per spin.
    """
    counts = {"rows": (rows, 1), "bodies": (bodies, 1), "parameters": (parameters, 0)}
    rows, bodies, parameters = (
        argument(key, count, lambda given, least=least: scalars.whole(given, least, bounds.CUSTOM_PARTS))  # type: ignore[misc]
        for key, (count, least) in counts.items()
    )
    functions = _compiled("error", error or _no_error, 1), _compiled("jacobian", jacobian, 3)
    _LAWS[argument("name", name, scalars.name)] = UserLaw(functions, rows, bodies, parameters, error is None)


def registered_law(joint: Custom) -> UserLaw:
    """Return a joint's law, if it is registered and fits the joint."""
    if joint.law not in _LAWS:
        advice = (
            suggestion(joint.law, _LAWS) if _LAWS else "Call rigsim.register_law before making or replaying the world."
        )
        raise DefinitionError(f"No law named {joint.law} is registered in this program. {advice}")
    law = _LAWS[joint.law]
    sizes = {"bodies": (law.bodies, len(joint.ends)), "numbers as parameters": (law.parameters, len(joint.numbers))}
    for what, (wanted, given) in (sizes | {"limits": (law.rows, len(joint.limits(law.rows)))}).items():
        if wanted != given:
            raise DefinitionError(f"The law {joint.law} takes {wanted} {what}, but the joint gives {given}.")
    if law.is_velocity_only and joint.softness:
        raise DefinitionError(f"The law {joint.law} has no error, so `softness` has no effect. Remove it.")
    return law
