"""Every reader turns bytes into text in the same way."""

import warnings

import pytest

import rigsim
from rigsim.documents.decoding import decode
from rigsim.errors import RigsimWarning

SCENE = "format: scene/1\nbodies:\n  NAME: {mass: 1, shapes: [{type: sphere, radius: 0.1}]}\n"
BVH = """HIERARCHY
ROOT base { OFFSET 0 1 0 CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT NAME { OFFSET 0.4 0 0 CHANNELS 3 Zrotation Xrotation Yrotation End Site { OFFSET 0.3 0 0 } } }
MOTION
Frames: 1
Frame Time: 0.1
0 1 0 0 0 0 0 0 0
"""
READERS = {
    "a.yaml": (SCENE, lambda path: rigsim.load_scene(path).bodies),
    "a.json": (
        '{"format": "scene/1", "bodies": {"NAME": {"mass": 1, "shapes": [{"type": "sphere", "radius": 0.1}]}}}',
        lambda path: rigsim.load_scene(path).bodies,
    ),
    "a.bvh": (BVH, lambda path: str(rigsim.import_rig(path, up="y", height=1).to_document())),
}
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.mark.parametrize("file", READERS)
@pytest.mark.parametrize("encoding", UNICODE)
def test_unicode_is_read_without_a_word(tmp_path, file, encoding):
    text, read = READERS[file]
    (tmp_path / file).write_bytes(text.replace("NAME", "épée").encode(encoding))
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*Unicode")
        assert "épée" in read(tmp_path / file)


@pytest.mark.parametrize("file", READERS)
def test_windows_1252_is_read_with_one_warning(tmp_path, file):
    text, read = READERS[file]
    (tmp_path / file).write_bytes(text.replace("NAME", "épée").encode("cp1252"))
    with pytest.warns(RigsimWarning, match=rf"{file}: .*read as Windows-1252.*Save it as UTF-8") as caught:
        assert "épée" in read(tmp_path / file)
    assert sum("Unicode" in str(warning.message) for warning in caught) == 1


@pytest.mark.parametrize("text", ["a: 30°", "a: ½±²", "# ÀÉÎÕÜ\nb: 1", "a: →←↑↓ ≤≥", "名前: 1", "a: 🏀🏀", "", "a"])
def test_utf_8_that_looks_like_no_language_is_still_utf_8(text):
    assert decode(text.encode()) == (text, "utf_8")
