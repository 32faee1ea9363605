"""What a missing extra says."""

import sys
import tomllib
from pathlib import Path

import pytest

from rigsim.cli import main

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
SWEEP = "sweep drop --set friction=0.2,0.9 -o rows.csv"


@pytest.mark.parametrize(
    ("extra", "package", "line"),
    [
        ("view", "viser", "run drop --html out.html"),
        ("view", "viser", "view drop"),
        ("mjcf", "mujoco", "import model.xml -o rig.yaml"),
        ("usd", "pxr", "export humanoid -o rig.usda"),
        ("plot", "matplotlib", f"{SWEEP} --plot out.png"),
        ("cluster", "distributed", f"{SWEEP} --scheduler tcp://127.0.0.1:8786"),
    ],
)
def test_it_names_the_package_for_this_python_and_writes_nothing(extra, package, line, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, package, None)
    Path("model.xml").write_text("<mujoco/>")
    with pytest.raises(SystemExit) as caught:
        main(line.split())
    (requirement,), message = PROJECT["optional-dependencies"][extra], capsys.readouterr().err
    assert caught.value.code == 2 and sys.executable in message and f"rigsim[{extra}]" in message
    assert message.endswith(f' -m pip install "{requirement}"\n')
    assert [path.name for path in tmp_path.iterdir()] == ["model.xml"]
