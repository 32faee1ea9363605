"""The kernels use private parts of Numba and llvmlite. This says so when one of those is not as it was."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from traceback import format_exception_only

from rigsim.errors import RigsimError, SimulationError


@contextmanager
def blaming_toolchain() -> Iterator[None]:
    """For work that takes no input from the user, and so fails only through them. It also serves as a decorator."""
    try:
        yield
    except (RigsimError, MemoryError):
        raise
    except Exception as error:
        cause = format_exception_only(error)[0].splitlines()[0]
        raise SimulationError(
            f"The solver cannot be built with Numba {version('numba')} and llvmlite {version('llvmlite')} ({cause}). "
            "It uses private parts of both, which change between releases. Run `pip check`, and install the versions "
            "that rigsim asks for."
        ) from error
