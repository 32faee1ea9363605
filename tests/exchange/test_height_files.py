"""Reading heights from PNG and NPY files. The images are written here, from the format's rules."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import rigsim
from rigsim.exchange.readers.heights import read_heights

LEVELS = np.array([[0, 1, 258, 65535], [300, 40000, 7, 9], [65534, 256, 255, 1000]])
CHANNELS = {0: 1, 2: 3, 4: 2, 6: 4}
"""By colour type: grey, RGB, grey and alpha, RGBA."""


def png(pixels, depth, colour, size=None):
    """Each row is filtered against the pixel to its left, as most writers' are."""
    rows = pixels.astype(f">u{depth // 8}").view(np.uint8)
    filtered = np.diff(rows, axis=1, prepend=np.uint8(0)).astype(np.uint8)
    header = struct.pack(">2I5B", *(size or pixels.shape[1::-1]), depth, colour, 0, 0, 0)
    data = zlib.compress(b"".join(b"\1" + row.tobytes() for row in filtered))
    content = b"\x89PNG\r\n\x1a\n"
    for chunk in (b"IHDR" + header, b"IDAT" + data, b"IEND"):
        content += struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    Path("land.png").write_bytes(content)
    return Path("land.png")


def npy(values):
    np.save("land.npy", values)
    return Path("land.npy")


def refusal(path):
    with pytest.raises(rigsim.DefinitionError, match=f"^{path}: ") as caught:
        read_heights(path)
    return str(caught.value)


@pytest.mark.parametrize("colour", CHANNELS)
@pytest.mark.parametrize("depth", [8, 16])
def test_every_bit_of_a_grey_image_counts(depth, colour):
    levels = LEVELS >> (16 - depth)
    pixels = np.repeat(levels[..., None], CHANNELS[colour], axis=2)
    if colour >= 4:
        pixels[..., -1] = 99
    found = read_heights(png(pixels, depth, colour))
    assert found.is_image and np.array_equal(found.heights, levels / (2**depth - 1))


def test_a_palette_gives_its_greys_and_not_its_indices():
    image = Image.fromarray(np.array([[0, 1], [2, 1]], np.uint8))
    image.putpalette([255] * 3 + [0] * 3 + [51] * 3)
    image.save("land.png")
    assert read_heights(Path("land.png")).heights.values.tolist() == [[1, 0], [0.2, 0]]


def test_images_that_are_refused():
    pixels = np.zeros((3, 4, 3), int)
    assert "the limit is" in refusal(png(pixels, 8, 2, size=(40_000, 40_000)))
    assert "at least 2 by 2" in refusal(png(pixels[:1], 8, 2))
    pixels[2, 1, 0] = 9
    assert "x 1, y 2: this pixel is coloured" in refusal(png(pixels, 8, 2))
    Image.new("L", (4, 4)).save("land.png", "JPEG")
    assert "not a PNG" in refusal(Path("land.png"))
    assert "PNG or NPY" in refusal(Path("land.tif"))


@pytest.mark.parametrize("dtype", ["<f8", ">f4", "<i8", "<u2"])
def test_an_array_is_taken_as_it_is(dtype):
    found = read_heights(npy(np.asfortranarray(LEVELS.astype(dtype))))
    assert not found.is_image and found.heights.values.dtype == float and np.array_equal(found.heights, LEVELS)


def test_arrays_that_are_refused():
    assert "row 1, column 2: nan is not finite" in refusal(npy(np.where(LEVELS == 7, np.nan, LEVELS)))
    assert "Python objects" in refusal(npy(LEVELS.astype(object)))
    assert "shape (12,)" in refusal(npy(LEVELS.ravel()))
    assert "complex128" in refusal(npy(LEVELS * 1j))
    assert "at least 2 by 2" in refusal(npy(LEVELS[:0]))
    assert "the limit is" in refusal(npy(np.zeros((2300, 2300), bool)))


def test_an_empty_file_or_a_cut_anywhere_is_noticed():
    for path in (png(LEVELS[..., None], 16, 0), npy(LEVELS)):
        content = path.read_bytes()
        for size in (0, *range(8, len(content) - 4)):
            path.write_bytes(content[:size])
            assert ("cut short" if size else "empty") in refusal(path)
