"""The only place where text becomes HTML. Everything given is escaped."""

from __future__ import annotations

from collections.abc import Mapping
from html import escape

from rigsim.view.palette import Colour, css

_BLOCK = "padding:.2em .8em .5em;font-size:.8em;overflow-wrap:anywhere"


def legend(colours: Mapping[str, Colour]) -> str:
    keys = (
        f'<span style="display:inline-block;margin-right:.9em"><span style="color:{css(colour)}">&#9679;</span> '
        f"{escape(name)}</span>"
        for name, colour in colours.items()
    )
    return f'<div style="{_BLOCK}">{"".join(keys)}</div>'


def heading(text: str) -> str:
    return f'<div style="{_BLOCK};font-size:1.1em;font-weight:600;padding-left:.6em">{escape(text)}</div>'


def message(text: str, colour: Colour) -> str:
    style = f"{_BLOCK};white-space:pre-wrap;border-left:3px solid {css(colour)};margin:.3em .8em;padding:.3em .6em"
    return f'<div role="status" style="{style}">{escape(text)}</div>' if text else ""


def table(rows: Mapping[str, str]) -> str:
    cells = (f'<span style="opacity:.65">{escape(name)}</span><span>{escape(rows[name])}</span>' for name in rows)
    style = f"{_BLOCK};display:grid;grid-template-columns:7.5em 1fr;font-variant-numeric:tabular-nums"
    return f'<div style="{style}">{"".join(cells)}</div>'
