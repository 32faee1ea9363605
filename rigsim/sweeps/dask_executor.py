"""A Dask scheduler as an executor."""

import contextlib
import importlib
import warnings
from collections.abc import Iterator
from concurrent.futures import Executor
from typing import Any

from rigsim import extras
from rigsim.documents.faults import shown
from rigsim.errors import RigsimWarning, UsageError


@contextlib.contextmanager
def connect(address: str) -> Iterator[Executor]:
    if not address.strip():
        raise UsageError("--scheduler is empty. Give an address such as tcp://127.0.0.1:8786.")
    extras.require("cluster", "A cluster")
    dask: Any = importlib.import_module("distributed")
    try:
        client = dask.Client(address, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise UsageError(f"--scheduler {shown(address)}: no Dask scheduler answers there: {error}") from None
    with client:
        if not client.nthreads():
            warnings.warn("The scheduler has no workers yet. Waiting for one.", RigsimWarning, stacklevel=1)
        yield client.get_executor(pure=False)
