"""Starting and stopping viser's server, quietly."""

from __future__ import annotations

import contextlib
import errno
import io
import logging
import socket
from collections.abc import Iterator
from typing import TYPE_CHECKING

from rigsim import extras
from rigsim.errors import UsageError

if TYPE_CHECKING:
    from viser import ViserServer

LOOPBACK, USUAL_PORT = "127.0.0.1", 8080


def require_viser() -> None:
    extras.require("view", "The viewer")


def free_port(host: str, port: int | None) -> int:
    """Return the port to listen on, having tried it: viser waits for ever on an address that it cannot have."""
    if not host.strip():
        raise UsageError(f"--host is empty. Give an address, or leave it out for {LOOPBACK}.")
    wanted = USUAL_PORT if port is None else port
    try:
        socket.create_server((host, wanted), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except (OSError, TypeError, ValueError) as error:
        if port is None and isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
            return 0
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise UsageError(f"Cannot listen on {host}, port {wanted}: {cause}. Choose another --host or --port.") from None
    return wanted


@contextlib.contextmanager
def serving(host: str, port: int) -> Iterator[ViserServer]:
    """Port 0 is any that is free."""
    import viser

    class Unshared(viser.ViserServer):
        def request_share_url(self, verbose: bool = True) -> None:
            """A page may ask viser to open a public tunnel. It gets none."""

    # Browsers open spare connections and drop them, and each would be logged with a traceback.
    logging.getLogger("websockets.server").setLevel(logging.CRITICAL)
    with contextlib.redirect_stdout(io.StringIO()):
        server = Unshared(host, port, verbose=False)
    try:
        yield server
    finally:
        with contextlib.redirect_stdout(io.StringIO()):
            server.stop()
