"""A picture of a sweep: each measure against what was varied."""

from __future__ import annotations

import io
import math
import textwrap
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rigsim import extras
from rigsim.errors import UsageError
from rigsim.model.output_files import PathLike, check_output, write_whole
from rigsim.sweeps.plan import Cell, Plan, Row
from rigsim.sweeps.values import Axis

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_KINDS = (".png", ".svg", ".pdf")
_MOST_LINES = 10
_MOST_PANELS = 200
_BAD = "#c22"


def check_plot(plan: Plan, path: PathLike) -> Path:
    """Return a plot's path, if one can be drawn there."""
    target = check_output(path, plan.inputs)
    if target.suffix.lower() not in _KINDS:
        raise UsageError(f"{target}: a plot's name must end with one of {', '.join(_KINDS)}.")
    if len(plan.labels) * len(plan.axes) > _MOST_PANELS:
        raise UsageError(f"{target}: this needs more than {_MOST_PANELS} panels. Plot fewer measures.")
    extras.require("plot", "A plot")
    return target


def _arrange(plan: Plan) -> tuple[list[Axis], Axis | None]:
    """Return the axes that go along the bottom, and the one with a line for each value, if any."""
    varied = [axis for axis in plan.axes if len(axis.values) != 1] or plan.axes[:1]
    if plan.seed is None and len(varied) == 2:
        few, many = sorted(varied, key=lambda axis: (axis.unit is not None, len(axis.values)))
        if len(few.values) <= _MOST_LINES:
            return [many], few
    return varied, None


def short(cell: Cell) -> str:
    text = f"{cell:g}" if isinstance(cell, float) else str(cell)
    return text if len(text) <= 32 else f"{text[:14]}…{text[-17:]}"


def _places(panel: Axes, axis: Axis) -> dict[Cell, float]:
    """Set up the bottom of a panel. Return where each value goes, unless the values are numbers."""
    if axis.unit is not None:
        if axis.distribution and axis.distribution[0] == "loguniform":
            panel.set_xscale("log")
            panel.xaxis.set_major_formatter("{x:g}")
            panel.xaxis.set_minor_formatter("")
        return {}
    cells = list(dict.fromkeys(axis.cell(value) for value in axis.values))
    ticks = range(0, len(cells), math.ceil(len(cells) / 12))
    panel.set_xticks(ticks, [short(cells[tick]) for tick in ticks], rotation=25, ha="right")
    panel.set_xlim(-0.5, len(cells) - 0.5)
    return {cell: float(index) for index, cell in enumerate(cells)}


def _draw(panel: Axes, plan: Plan, rows: list[Row], label: str, axis: Axis, split: Axis | None, joined: bool) -> None:
    places = _places(panel, axis)
    groups: dict[Cell, list[tuple[float, float]]] = {}
    for row in rows:
        x, y = places.get(row[axis.column], row[axis.column]), row[label]
        if isinstance(x, int | float):
            point = (x, y if isinstance(y, float) else math.nan)
            groups.setdefault(row[split.column] if split else None, []).append(point)
    for key, points in groups.items():
        xs, ys = zip(*sorted(points, key=lambda point: point[0]), strict=True)
        style = "o-" if joined and not places else "o"
        panel.plot(xs, ys, style, markersize=4 if len(rows) < 200 else 2, alpha=0.8, label=short(key))
    edge = panel.get_xaxis_transform()
    for name, mark, height, is_marked in (("no result", "x", 0.04, math.isnan), ("infinite", "^", 0.96, math.isinf)):
        if marked := [x for points in groups.values() for x, y in points if is_marked(y)]:
            panel.plot(marked, [height] * len(marked), mark, color=_BAD, markersize=5, transform=edge, label=name)
    for expectation in (expectation for expectation in plan.expectations if expectation.label == label):
        for bound in (bound for bound in (expectation.min, expectation.max) if bound is not None):
            panel.axhline(bound, color=_BAD, linestyle="--", linewidth=1, label="expected bound")
    panel.margins(y=0.12)  # room for those marks
    panel.grid(alpha=0.25)
    panel.spines[["top", "right"]].set_visible(False)


def draw(plan: Plan, rows: list[Row]) -> Figure:
    from matplotlib.figure import Figure

    bottom, split = _arrange(plan)
    pairs = [(label, axis) for label in plan.labels for axis in bottom]
    across = len(bottom) if len(bottom) > 1 else math.ceil(math.sqrt(len(pairs)))
    down = math.ceil(len(pairs) / across)
    figure = Figure((max(6, 4 * across), 2.7 * down + 0.8), layout="constrained")
    units, keys = {measure.label: measure.unit for measure in plan.measures}, {}
    for number, (label, axis) in enumerate(pairs):
        panel = figure.add_subplot(down, across, number + 1)
        _draw(panel, plan, rows, label, axis, split, joined=plan.seed is None and len(bottom) == 1)
        panel.set_xlabel(textwrap.fill(axis.column, 48))
        panel.set_ylabel(textwrap.fill(f"{label} ({units[label]})" if units[label] else label, 28))
        for drawn in panel.lines:
            if split or drawn.get_color() == _BAD:
                keys[str(drawn.get_label())] = drawn
    if keys:
        title, columns = split.column if split else None, min(len(keys), 2 * across + 1)
        figure.legend(keys.values(), keys.keys(), loc="outside upper center", ncols=columns, title=title, frameon=False)
    return figure


def write_plot(plan: Plan, rows: list[Row], path: Path) -> None:
    import matplotlib

    picture = io.BytesIO()
    style: Any = {"text.parse_math": False, "text.usetex": False, "font.size": 9}
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # A letter that the font lacks shows as a box.
        draw(plan, rows).savefig(picture, format=path.suffix[1:].lower(), dpi=110)
    write_whole(path, picture.getvalue())
