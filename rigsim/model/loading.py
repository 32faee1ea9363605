"""Loading rigs and scenes."""

import os
from pathlib import Path

from rigsim.model import files
from rigsim.model.rig import Rig
from rigsim.model.scene import Scene


def load_rig(path_or_name: str | os.PathLike[str]) -> Rig:
    """Load a rig from a YAML or JSON file, or a bundled one by a bare name such as `humanoid`."""
    return files.load(Rig, path_or_name, Path())


def load_scene(path_or_name: str | os.PathLike[str]) -> Scene:
    """Load a scene from a YAML or JSON file, or a bundled one by a bare name such as `drop`."""
    return files.load(Scene, path_or_name, Path())
