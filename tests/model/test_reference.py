"""The examples in the file reference work, and it names every key."""

import re
from pathlib import Path

import pytest

from rigsim import model

PAGE = (Path(__file__).parents[2] / "docs" / "files.md").read_text(encoding="utf-8")


def examples(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def test_file_examples_load(write):
    rig, scene = examples("yaml")
    assert list(model.load_rig(write(rig)).joints) == ["hip_l", "hip_r"]
    assert list(model.load_scene(write(scene)).joints) == ["grip"]


def test_python_example_runs():
    names = {}
    exec(*examples("python"), names)
    assert names["faster"].rate == 240


@pytest.mark.parametrize("name", ["Angular", "Body", "Box", "Capsule", "Character", "Drive", "Joint", "Rig", "Scene"])
def test_every_key_is_named(name):
    assert [key for key in getattr(model, name).model_fields if f"`{key}`" not in PAGE] == []
