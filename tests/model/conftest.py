import pytest

from rigsim.errors import DefinitionError
from rigsim.model import load_scene


@pytest.fixture
def write(tmp_path):
    def write(content, name="scene.yaml"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def problems(write):
    """Load a file that must be refused, and return its problems."""

    def problems(content, load=load_scene):
        with pytest.raises(DefinitionError) as caught:
            load(write(content))
        return caught.value.problems

    return problems
