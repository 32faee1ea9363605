"""The manual's examples run, its links lead somewhere, and it names every key."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import rigsim
from rigsim.model import Model, files

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
LOADERS = {"rig": rigsim.load_rig, "clip": rigsim.load_clip, "scene": rigsim.load_scene}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page].read_text(encoding="utf-8"), re.DOTALL)


def pages_with(language):
    return [page for page in PAGES if blocks(page, language)]


@pytest.mark.parametrize("page", pages_with("python"))
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for code in blocks(page, "python"):
        exec(compile(code, page, "exec"), names)
    assert "rigsim" in names or "Scene" in names


@pytest.mark.parametrize("page", pages_with("yaml"))
def test_whole_files_load(page, tmp_path):
    for text in blocks(page, "yaml"):
        if text.startswith("format:"):
            (path := tmp_path / "example.yaml").write_text(text, encoding="utf-8")
            assert LOADERS[files.kind_of(path)](path).source


def test_the_readme_commands_run(tmp_path):
    commands = [line for block in blocks("README.md", "sh") for line in block.splitlines() if line.startswith("rigsim")]
    assert commands
    for command in commands:
        subprocess.run([sys.executable, "-m", *shlex.split(command, comments=True)], cwd=tmp_path, check=True)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", PAGES[page].read_text(encoding="utf-8"))
    assert [target for target in targets if not (PAGES[page].parent / target).exists()] == []


def test_the_readme_lists_every_page():
    assert [page for page in PAGES if page not in PAGES["README.md"].read_text(encoding="utf-8")] == ["README.md"]


def test_every_key_is_named():
    manual = "".join(path.read_text(encoding="utf-8") for path in PAGES.values())
    public = [getattr(rigsim, name) for name in rigsim.__all__]
    models = [kind for kind in public if isinstance(kind, type) and issubclass(kind, Model)]
    assert len(models) > 10
    assert [key for kind in models for key in kind.model_fields if f"`{key}`" not in manual] == []
