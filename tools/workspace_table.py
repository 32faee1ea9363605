"""Rewrite the table of workspace words at the end of docs/joints.md. Run `python tools/workspace_table.py`."""

from pathlib import Path

from rigsim.kernels.data.joints import Workspace
from rigsim.kernels.lanes.records import describe

PAGE = Path(__file__).parents[1] / "docs" / "joints.md"
HEAD = "| words | name | unit | meaning |\n|---|---|---|---|\n"


def table() -> str:
    rows = list(describe(Workspace))
    if reserved := range(len(Workspace.names), Workspace.size):
        rows.append((reserved, "reserved", "", "zero"))
    lines = []
    for words, name, unit, meaning in rows:
        span = f"{words[0]}–{words[-1]}" if len(words) > 1 else str(words[0])
        lines.append(f"| {span} | `{name}` | {unit} | {meaning} |\n")
    return HEAD + "".join(lines)


def current_page() -> str:
    """Return the page as it should be."""
    return PAGE.read_text("utf-8").partition(HEAD)[0] + table()


if __name__ == "__main__":
    PAGE.write_text(current_page(), "utf-8")
