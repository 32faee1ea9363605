import numpy as np
import pytest

import rigsim
from rigsim.replay import container


@pytest.fixture(scope="session")
def drop():
    return rigsim.load_scene("drop")


@pytest.fixture(scope="session")
def pair(drop):
    """Two characters that never touch, and a ball."""
    rider = drop.characters["rider"]
    ball = rigsim.Body(position=(0, -4, 1), shapes=[rigsim.Sphere(radius=0.1)])
    return drop.replace(characters={"ann": rider, "bob": rider.replace(position=(5, 0, 1))}, bodies={"ball": ball})


@pytest.fixture
def make(tmp_path):
    """Record a scene, and return the file."""

    def make(scene, frames, level="full", name="run.rigrec"):
        world = rigsim.World(scene)
        with rigsim.record(world, tmp_path / name, level):
            world.step(frames)
        return tmp_path / name

    return make


@pytest.fixture(scope="session")
def edited():
    """Return a scene with one joint of one character changed."""

    def edited(scene, who, joint, **changes):
        character = scene.characters[who]
        joints = {**character.rig.joints, joint: character.rig.joints[joint].replace(**changes)}
        changed = character.replace(rig=character.rig.replace(joints=joints))
        return scene.replace(characters={**scene.characters, who: changed})

    return edited


@pytest.fixture
def rewrite(tmp_path):
    """Copy a recording with right checksums, after `change(block, document, arrays)` has had its way."""

    def rewrite(path, change):
        encoder, out = container.Encoder(), [container.SIGNATURE]
        with path.open("rb") as file:
            for block in list(container.scan(file)):
                document, arrays = container.decode(file, block)
                arrays = {name: np.array(array) for name, array in arrays.items()}
                if change(block, document, arrays) != "drop":
                    out.append(encoder.block(block.kind, document, arrays, block.first, block.frames))
        (copy := tmp_path / "rewritten.rigrec").write_bytes(b"".join(out))
        return copy

    return rewrite


@pytest.fixture
def flipped(rewrite):
    """Copy a recording with one bit flipped."""

    def flipped(path, table, frame, row, word, bit=0):
        def change(block, document, arrays):
            if block.first <= frame < block.first + block.frames:
                arrays[table][frame - block.first, row, word] ^= np.uint32(1 << bit)

        return rewrite(path, change)

    return flipped
