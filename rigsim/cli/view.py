"""`rigsim view`."""

import os
import sys
from functools import partial
from typing import Annotated

import typer

from rigsim.cli import options, terminal
from rigsim.errors import UsageError
from rigsim.interrupts import deferred_interrupt


def view(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A rig, a scene, a recording or a bundled name.")],
    other: Annotated[
        str | None, typer.Argument(metavar="OTHER", help="A second recording, or a file of poses, to overlay.")
    ] = None,
    first: Annotated[int | None, typer.Option("--from", metavar="FRAME", help="The first frame to show.")] = None,
    last: Annotated[int | None, typer.Option("--to", metavar="FRAME", help="The last frame to show.")] = None,
    html: options.Html = None,
    host: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Where to listen. Default: 127.0.0.1, this machine only.")
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, metavar="N", help="Default: 8080, or any free port if it is taken.")
    ] = None,
    rate: options.PoseRate = None,
    scale: options.PoseScale = None,
    up: options.PoseUp = None,
    handedness: options.PoseHandedness = None,
    names: options.PoseNames = None,
    character: options.PoseCharacter = None,
    start: options.PoseStart = None,
) -> None:
    """Watch and tune a rig, a scene or a recording in the browser."""
    from rigsim.exchange.comparing.loading import Reading, holds_poses, load_frames
    from rigsim.model.output_files import check_output
    from rigsim.view import server
    from rigsim.view.sources import Source

    if html is not None and (host is not None or port is not None):
        raise UsageError("--html writes a file and serves nothing, so --host and --port have no effect. Remove them.")
    reading = Reading(rate, scale, up, handedness, names, character, start)
    viewed, *more = [file] if other is None else sorted([file, other], key=holds_poses)
    if more and holds_poses(more[0]):
        sources = [Source.open(viewed, first, last, partial(load_frames, more[0], reading=reading))]
    elif reading != Reading():
        raise UsageError("The options for reading poses have no effect without a file of them. Name one after FILE.")
    else:
        sources = [Source.open(name, first, last) for name in (viewed, *more)]
    page = None if html is None else check_output(html, [path for source in sources for path in source.files])
    host = server.LOOPBACK if host is None else host
    port = 0 if page else server.free_port(host, port)
    server.require_viser()

    from rigsim.view.app import App
    from rigsim.view.page import write_page
    from rigsim.view.session import Session

    session = Session(sources)
    for note in session.notes:
        terminal.notice(note)
    if page:
        write_page(page, session.history, session.skins, session.source.title, session.pair, terminal.progress)
        terminal.say(str(page))
        return
    with deferred_interrupt() as interrupted, server.serving(host, port) as running:
        app, address = App(running, session), f"http://{f'[{host}]' if ':' in host else host}:{running.get_port()}"
        terminal.say(address)
        terminal.notice("open that address in a browser. Ctrl-C stops the viewer.")
        _open_browser(address)
        while not interrupted.is_set():
            app.tick()


def _open_browser(address: str) -> None:
    """Only for a person at a desktop: a text browser would take over the terminal."""
    has_desktop = sys.platform != "linux" or "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ
    if has_desktop and sys.stdout is not None and sys.stdout.isatty():
        import threading
        import webbrowser

        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
