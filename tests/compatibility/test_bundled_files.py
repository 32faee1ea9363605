"""A snapshot opens only in the scene that it was taken in, so the bundled scenes and rigs must keep their values.

Comments and layout may change. To change a value, add the file under a new name.
"""

import pytest

import rigsim

DIGESTS = {
    "bungee": "6384636111c8d0db",
    "custom": "6a8a58c4ae31a30b",
    "drop": "22191f5198b69c1e",
    "gears": "075d0da22a3a6a3c",
    "knee": "483968739a912cb6",
    "pulley": "08fe1305cd6193dd",
    "skate": "2c1df7c441c9157d",
    "stagger": "b7e34f295cee1033",
    "stairs": "c9ac69a612c75034",
    "walk": "52aaf16f5aab4d90",
}


@pytest.mark.parametrize("name", DIGESTS)
def test_a_bundled_scene_is_the_one_that_was_released(name):
    assert rigsim.World(name)._simulation.digest.startswith(DIGESTS[name])
