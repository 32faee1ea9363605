"""The manual's examples run and print what it shows, its links lead somewhere, and it names all that is public.

Each page is followed from top to bottom in an empty folder:

- A block whose first line is `# NAME.yaml` or `# NAME.py` is written to that file, or with `, continued` added to it.
- Rigs, scenes and clips load, and other Python blocks run.
- A line of a `sh` block succeeds, unless its comment gives an `exit status`.
- A `console` block is one command and its output. Numbers may differ, and so may the names of a fall's worst joints.
"""

import importlib.util
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer
import yaml
from exchange.exporting.test_jolt import node
from exchange.figures import Figure

import rigsim
from rigsim.cli import app
from rigsim.model import Model, files

ROOT = Path(__file__).parents[1]
PATHS = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
PAGES = {page: path.read_text(encoding="utf-8") for page, path in PATHS.items()}
MANUAL = "".join(PAGES.values())
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
LOADERS = {kind: getattr(rigsim, f"load_{kind}") for kind in ("rig", "profile", "clip", "scene")}
COMMANDS = typer.main.get_command(app).commands
EXTRAS = {"--html": "viser", "--plot": "matplotlib"}


def form(output):
    output = re.sub(r"\w+\.\w+(?=, frame)", "NAME", output)
    return re.sub(r"0x[0-9a-f]+|-?\b\d[\d,]*(\.\d+)?(e[-+]\d+)?", "0", output).split()


def run_rigsim(cli, words):
    """A command that would serve a page or call a cluster is only parsed."""
    if "--scheduler" in words or (words[0] == "view" and "--html" not in words):
        COMMANDS[words[0]].make_context(words[0], words[1:])
        return 0
    if missing := [name for option, name in EXTRAS.items() if option in words and not importlib.util.find_spec(name)]:
        pytest.skip(f"This page needs {missing[0]}.")
    words, target = (words[:-2], words[-1]) if ">" in words else (words, None)
    status, out, err = cli(*words)
    assert status < 2, err
    if target:
        Path(target).write_text(out, encoding="utf-8")
    return status


def run_line(cli, line):
    program, *words = shlex.split(line, comments=True) or [""]
    wanted = int(stated[1]) if (stated := re.search(r"# exit status (\d)", line)) else 0
    if program == "rigsim":
        assert run_rigsim(cli, words) == wanted, line
    elif program == "pytest":
        command = [sys.executable, "-m", "pytest", "-p", "rigsim.replay.pytest_plugin", "--basetemp=scratch", *words]
        assert subprocess.run(command, env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}).returncode == wanted
    elif program == "node":
        ran = node(ROOT / words[0], *words[1:])
        assert ran.returncode == wanted, ran.stderr
    elif program == "make":
        assert re.search(rf"^JOBS :=.* {words[0]}\b", (ROOT / "Makefile").read_text(encoding="utf-8"), re.MULTILINE)
    else:
        assert re.search(r"^$|^#|(pip|npm) install|tools/", line), f"Nothing checks this line: {line}"


def save(text):
    """Write a block to the file that it names, and return that."""
    if not (named := re.match(r"# (\w+\.(?:yaml|py))(, continued)?\n", text)):
        return None
    with open(named[1], "a" if named[2] else "w", encoding="utf-8") as file:
        file.write(text)
    return Path(named[1])


@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if BLOCK.search(text)])
def test_examples_run(page, cli, monkeypatch):
    monkeypatch.setattr("rigsim.sweeps.sheet.strips.PIXELS", 16)  # Twenty rows at full size are slow.
    if page in ("importing.md", "shipping.md"):  # These two are the reader's own.
        Figure("cmu").bvh(Path("walk.bvh"))
        Figure().glb(Path("hero.glb"), clips=("Walk", "Run"))
        Path("level.obj").write_text("v -9 0 -9\nv -9 0 9\nv 9 0 9\nv 9 0 -9\nf 1 2 3 4\n")
    names = {}
    for language, text in BLOCK.findall(PAGES[page]):
        path = save(text)
        if language == "yaml":
            if path is None:
                (path := Path("example.yaml")).write_text(text, encoding="utf-8")
            if path.stem == "example" or "format" in yaml.safe_load(path.read_bytes()):
                LOADERS[files.kind_of(path)](path)
        elif language == "python" and not path:
            exec(compile(text, page, "exec"), names)
        elif language == "sh":
            for line in text.splitlines():
                run_line(cli, line)
        elif language == "console":
            command, _, shown = text.removeprefix("$ rigsim ").partition("\n")
            _, out, err = cli(*shlex.split(command))
            assert form(out or err) == form(shown), f"rigsim {command} prints:\n{out}{err}"
        elif language == "json":
            json.loads(text)
        else:
            assert path, f"Nothing checks this block:\n{text}"


def anchors(path):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", path.read_text(encoding="utf-8")), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES)
def test_links_and_paths_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = PATHS[page].parent / (name or page)
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{name}#{anchor}"
    assert [
        path for path in re.findall(r"\b(?:tools|tests)/[\w/]+(?:\.py)?", PAGES[page]) if not (ROOT / path).exists()
    ] == []


def test_the_readme_lists_every_page():
    assert [page for page in PAGES if page not in PAGES["README.md"]] == ["README.md"]


def test_the_index_lists_every_public_name():
    assert [name for name in rigsim.__all__ if f"`{name}`" not in PAGES["api.md"]] == []


def test_every_option_is_named():
    options = {name for command in COMMANDS.values() for each in command.params for name in each.opts if name[0] == "-"}
    assert len(options) > 30
    assert [option for option in options if not re.search(rf"`{option}[ `]", MANUAL)] == []


def test_every_key_is_named():
    public = [getattr(rigsim, name) for name in rigsim.__all__]
    models = [kind for kind in public if isinstance(kind, type) and issubclass(kind, Model)]
    assert len(models) > 10
    assert [key for kind in models for key in kind.model_fields if f"`{key}`" not in MANUAL] == []
