"""The only place where text becomes HTML. Everything given is escaped."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from html import escape

from rigsim.view.palette import SKY, Colour, css

_BLOCK = "padding:.2em .8em .5em;font-size:.8em;overflow-wrap:anywhere"


def legend(colours: Mapping[str, Colour], title: str = "") -> str:
    keys = (
        f'<span style="display:inline-block;margin-right:.9em"><span style="color:{css(colour)}">&#9679;</span> '
        f"{escape(name)}</span>"
        for name, colour in colours.items()
    )
    lead = f'<b style="margin-right:.9em">{escape(title)}</b>' if title else ""
    return f'<div style="{_BLOCK}">{lead}{"".join(keys)}</div>'


def heading(text: str) -> str:
    return f'<div style="{_BLOCK};font-size:1.1em;font-weight:600;padding-left:.6em">{escape(text)}</div>'


def message(text: str, colour: Colour) -> str:
    style = f"{_BLOCK};white-space:pre-wrap;border-left:3px solid {css(colour)};margin:.3em .8em;padding:.3em .6em"
    return f'<div role="status" style="{style}">{escape(text)}</div>' if text else ""


def table(rows: Iterable[tuple[str, str]]) -> str:
    cells = (f'<span style="opacity:.65">{escape(name)}</span><span>{escape(value)}</span>' for name, value in rows)
    style = f"{_BLOCK};display:grid;grid-template-columns:4.5em 1fr;font-variant-numeric:tabular-nums"
    return f'<div style="{style}">{"".join(cells)}</div>'


def copyable(text: str) -> str:
    """A button selects the text and copies it, which also works on a page that is not served from this machine."""
    copy = "getSelection().selectAllChildren(this.previousSibling);document.execCommand('copy')"
    style = f"margin:.4em 0;padding:.6em;white-space:pre-wrap;font-size:.85em;background:{css(SKY)};user-select:text"
    button = f'<button style="width:100%;cursor:pointer" onclick="{copy}">Copy YAML</button>'
    return f'<div style="{_BLOCK}"><pre style="{style}">{escape(text)}</pre>{button}</div>'
