"""The only place where text becomes HTML. Everything given is escaped."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from html import escape
from importlib.resources import files

from rigsim.view.palette import BROKEN, SKY, Colour, css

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
    return _grid((name, escape(value)) for name, value in rows)


def two_tables(first: Mapping[str, str], second: Mapping[str, str], colour: Colour, always: Collection[str]) -> str:
    """A value of the second stands under the first's, in a colour, if it differs or its row is among `always`."""

    def both(name: str) -> str:
        ours, theirs = first.get(name, "none"), second.get(name, "none")
        below = f'<div style="color:{css(colour)}">{escape(theirs)}</div>'
        return escape(ours) + (below if theirs != ours or name in always else "")

    return _grid((name, both(name)) for name in {**first, **second})


def _grid(rows: Iterable[tuple[str, str]]) -> str:
    cells = (f'<span style="opacity:.65">{escape(name)}</span><span>{markup}</span>' for name, markup in rows)
    columns = "grid-template-columns:minmax(4em,max-content) 1fr;column-gap:.5em"
    style = f"{_BLOCK};display:grid;{columns};font-variant-numeric:tabular-nums"
    return f'<div style="{style}">{"".join(cells)}</div>'


def copyable(advice: str, text: str) -> str:
    """A button selects the text and copies it, which also works on a page that is not served from this machine."""
    copy = "getSelection().selectAllChildren(this.previousSibling);document.execCommand('copy')"
    style = f"margin:.4em 0;padding:.6em;white-space:pre-wrap;font-size:.85em;background:{css(SKY)};user-select:text"
    button = f'<button style="width:100%;cursor:pointer" onclick="{copy}">Copy YAML</button>'
    return f'<div style="{_BLOCK}">{escape(advice)}<pre style="{style}">{escape(text)}</pre>{button}</div>'


def script_source(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def script(*names: str) -> str:
    """Markup that runs some of this folder's scripts. A script element would not run, as viser inserts it."""
    source = "".join(map(script_source, names))
    picture = "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>"
    return f'<img hidden alt="" src="{escape(picture)}" onload="{escape(source)}">'


def number_boxes(labels: Iterable[str], carrier: str) -> str:
    """`carrier` is the id of the unseen text control that the server hears them through."""
    boxes = (
        f'<input aria-label="{escape(label)}" data-end="{end}" autocomplete="off" spellcheck="false">'
        for end, label in enumerate(labels)
    )
    return f'<div class="rigsim-boxes" data-carrier="{escape(carrier)}">{"".join(boxes)}</div>'


def reply(refusal: str, count: int, numbers: Iterable[str] = ()) -> str:
    """The answer to a use of a control: why it did nothing, which is scrolled into sight, and what its boxes show.

    The count makes it new to the page when it is the same as the last.
    """
    data = f'data-numbers="{escape(" ".join(numbers))}" data-count="{count}"'
    return f'<div class="rigsim-reply" {data}>{message(refusal, BROKEN)}</div>'
