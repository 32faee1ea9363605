"""The pytest fixture, as a user's project would have it."""

import os
import subprocess
import sys

TESTS = """
def test_ball(check_recording):
    check_recording("ball.yaml", "stored/ball.rigrec", frames=10)

def test_push(check_recording):
    def push(world):
        world.bodies["rider.head"].apply_impulse((5, 0, 0))
        world.step(5)

    check_recording("drop", "stored/push.rigrec", script=push, level="hashes")
"""
SCENE = "format: scene/1\nbodies:\n  ball: {position: [0, 0, 1], shapes: [{type: sphere, radius: 0.1}]}\n"


def test_the_fixture_writes_passes_and_fails(tmp_path):
    (tmp_path / "checks").mkdir()
    (tmp_path / "checks/test_scenes.py").write_text(TESTS)
    (tmp_path / "checks/ball.yaml").write_text(SCENE)
    env = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}

    def pytest(*flags):
        command = [sys.executable, "-m", "pytest", "-p", "rigsim.replay.pytest_plugin", *flags]
        command += ["--basetemp", tmp_path / "scratch", "checks"]
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=300).stdout

    missing = pytest()
    assert "2 failed" in missing and "does not exist. Write it with `pytest --rigsim-update`" in missing
    assert "2 passed" in pytest("--rigsim-update")
    stored = (tmp_path / "checks/stored/ball.rigrec").read_bytes()
    (tmp_path / "checks/ball.yaml").write_text(SCENE.replace("0, 1]", "0, 2]"))
    changed = pytest()
    assert "1 failed, 1 passed" in changed and "frame 1, body ball" in changed and "bodies.ball.position" in changed
    assert (tmp_path / "checks/stored/ball.rigrec").read_bytes() == stored
