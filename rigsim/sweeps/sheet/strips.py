"""Drawing each row's strip, and putting the strips together."""

from __future__ import annotations

import io
import textwrap
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from rigsim.errors import RigsimError, RigsimWarning
from rigsim.model.output_files import write_whole
from rigsim.sweeps.plan import Plan, Row
from rigsim.sweeps.plot import short
from rigsim.sweeps.sheet.camera import Camera
from rigsim.sweeps.sheet.shading import Shader
from rigsim.sweeps.sheet.tracks import Subject, Track, character_of, moments
from rigsim.sweeps.threads import map_on_threads
from rigsim.world import World

COLUMNS, PIXELS, _GAP, _LINE = 8, 220, 2, 24
WIDTH = COLUMNS * (PIXELS + _GAP) - _GAP
_LETTERS, _MOST_LINES = 190, 4  # of a label
_INK, _BAD = (30, 34, 42), (190, 30, 30)


def _track(plan: Plan, row: int) -> Track | None:
    try:
        return Track.of(World(plan.scene(row)), character_of(plan))
    except RigsimError:  # The row has the reason.
        return None


def _frames(plan: Plan, row: int, camera: Camera, times: list[float]) -> list[tuple[Image.Image, str]]:
    """Return a row's pictures with their captions, as far as it runs."""
    frames: list[tuple[Image.Image, str]] = []
    try:
        world = World(plan.scene(row))
        subject = Subject(world, character_of(plan))
        shader = Shader(world, subject, camera, PIXELS)
        for time in times:
            world.step(min(round(time * world.scene.rate), world.scene.frames) - world.frame)
            x, y, z = subject.balls()[:, :3].mean(axis=0)
            frames.append((shader.picture(), f"{world.time:.2f} s    at {x:z.1f}, {y:z.1f}, {z:z.1f} m"))
    except RigsimError:
        pass
    return frames


def _lines(text: str) -> list[str]:
    """Pillow's own font has little beyond ASCII, and would draw every other letter as the same box."""
    spelt = "…".join(part.encode("ascii", "backslashreplace").decode() for part in text.split("…"))
    return textwrap.wrap(spelt, _LETTERS, max_lines=_MOST_LINES)


def _label(plan: Plan, row: Row) -> str:
    values = [f"{axis.path} = {short(row[axis.column])}{axis.unit or ''}" for axis in plan.axes]
    verdict = [] if row.get("passed") is not False or row["error"] else ["fails its expectations"]
    return "     ".join([f"row {row['row']}", *values, *verdict])


def _strip(plan: Plan, row: Row, frames: list[tuple[Image.Image, str]]) -> Image.Image:
    lines = [(line, _INK) for line in _lines(_label(plan, row))]
    lines += [(line, _BAD) for line in _lines(str(row["error"] or ""))]
    top = _LINE * len(lines) + 6
    strip = Image.new("RGB", (WIDTH, top + (PIXELS + _LINE if frames else 0)), "white")
    pen, large, small = ImageDraw.Draw(strip), ImageFont.load_default(17), ImageFont.load_default(13)
    for index, (line, colour) in enumerate(lines):
        pen.text((6, 7 + _LINE * index), line, colour, large)
    for index, (picture, caption) in enumerate(frames):
        strip.paste(picture, (left := index * (PIXELS + _GAP), top))
        pen.text((left + 6, top + PIXELS + 2), caption, _INK, small)
    return strip


def _not_colliding(plan: Plan) -> list[str]:
    bodies = dict(plan.base.bodies)
    for name, character in plan.base.characters.items():
        bodies |= {f"{name}.{part}": body for part, body in character.rig.bodies.items()}
    return [name for name, body in bodies.items() if body.shapes and not body.collide]


def write_sheet(plan: Plan, rows: Sequence[Row], path: Path, threads: int, advance: Callable[[], object]) -> None:
    """Run each row twice: once to place the camera, and once to draw. `advance` is called after each strip."""
    if ghosts := _not_colliding(plan):
        warnings.warn(
            f"A sheet cannot show bodies with `collide: false`, such as {ghosts[0]}.", RigsimWarning, stacklevel=4
        )
    numbers = [int(str(row["row"])) for row in rows]
    with warnings.catch_warnings(action="ignore", category=RigsimWarning):  # The sweep gave none about its starts.
        tracks = [track for track in map_on_threads(lambda row: _track(plan, row), numbers, threads) if track]
        if tracks:
            times = moments(tracks, COLUMNS)
            camera = Camera.seeing(tracks, times, character_of(plan) is not None)
            drawn = map_on_threads(lambda row: _frames(plan, row, camera, times), numbers, threads, advance)
        else:
            drawn = [[] for _ in rows]
    strips = [np.asarray(_strip(plan, row, frames)) for row, frames in zip(rows, drawn, strict=True)]
    content = io.BytesIO()
    Image.fromarray(np.concatenate(strips)).save(content, "PNG")
    write_whole(path, content.getvalue())
