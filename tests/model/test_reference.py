"""The examples in the file reference work."""

import re
from pathlib import Path

from rigsim import model

PAGE = (Path(__file__).parents[2] / "docs" / "files.md").read_text(encoding="utf-8")


def examples(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def test_file_examples_load(write):
    rig, scene = examples("yaml")
    assert list(model.load_rig(write(rig)).joints) == ["hip_l", "hip_r"]
    assert list(model.load_scene(write(scene)).joints) == ["grip"]
