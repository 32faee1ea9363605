"""Reading a height field's grid from a PNG image or an NPY array."""

import zlib
from io import BytesIO
from pathlib import Path
from tokenize import TokenError

import numpy as np
from PIL.PngImagePlugin import PngImageFile

from rigsim.documents import bounds
from rigsim.documents.tables import Table
from rigsim.exchange.readers.mesh_data import CUT, first_not_finite
from rigsim.exchange.readers.skeleton import opened, read_content, refuse
from rigsim.maths.arrays import Array
from rigsim.model.bodies.geometry import HeightsFile

_LOW_BYTES = {"RGB;16B": "RGB;16L", "RGBA;16B": "RGBA;16L", "LA;16B": "RGBA"}
"""Pillow keeps only the high bytes of these kinds of pixel. Decoded as another kind, their green is the low byte."""


def _limit_size(path: Path, rows: int, columns: int) -> None:
    if min(rows, columns) < 2:
        refuse(path, f"a grid of {rows:,} by {columns:,} has no cell. It needs at least 2 by 2.")
    if (count := 2 * (rows - 1) * (columns - 1)) > bounds.TRIANGLES:
        message = f"a grid of {rows:,} by {columns:,} makes {count:,} triangles; the limit is {bounds.TRIANGLES:,}."
        refuse(path, f"{message} Scale it down, or split it.")


def _greys(path: Path, content: bytes) -> Array:
    image = PngImageFile(BytesIO(content))
    _limit_size(path, image.height, image.width)
    PngImageFile(BytesIO(content)).verify()
    if image.mode.startswith("I"):
        return np.asarray(np.asarray(image) / 65535)
    kind = str(image.tile[0].args)
    colours = np.asarray(image.convert("RGBA"))[..., :3]
    for row, column in np.argwhere((colours != colours[..., :1]).any(axis=2))[:1]:
        refuse(
            path,
            "this pixel is coloured, so it has no one height. Save the image in greyscale.",
            f"x {column}, y {row}",
        )
    if kind not in _LOW_BYTES:
        return np.asarray(colours[..., 0] / 255)
    again = PngImageFile(BytesIO(content))
    again.tile = [tile._replace(args=_LOW_BYTES[kind]) for tile in again.tile]
    return np.asarray((colours[..., 0] * 256.0 + np.asarray(again)[..., 1]) / 65535)


def _image(path: Path) -> Array:
    content = read_content(path)
    if not content:
        refuse(path, "the file is empty. Export it again.")
    if not content.startswith(b"\x89PNG"):
        refuse(path, "this is not a PNG image, whatever its name. Save it as one.")
    try:
        return _greys(path, content)
    except (OSError, SyntaxError, ValueError, IndexError, zlib.error) as error:
        refuse(path, f"the image is damaged ({error}). {CUT}")


def _array(path: Path) -> Array:
    with opened(path) as file:
        if file.read(len(np.lib.format.MAGIC_PREFIX)) != np.lib.format.MAGIC_PREFIX:
            refuse(path, "this is not an NPY file, whatever its name. Write it with `numpy.save`.")
    try:
        stored = np.lib.format.open_memmap(path, "r")  # It reads no pickles, and no data until the size is known.
    except (OSError, ValueError, OverflowError, SyntaxError, TokenError) as error:
        if "Python objects" in str(error):
            refuse(path, "holds Python objects, which are not read. Save an array of numbers.")
        refuse(path, f"the array is damaged ({error}). {CUT}")
    if stored.ndim != 2 or stored.dtype.kind not in "fiub":
        refuse(path, f"holds {stored.dtype} of shape {stored.shape}. Save numbers of shape (rows, columns).")
    _limit_size(path, *stored.shape)
    with np.errstate(over="ignore", invalid="ignore"):
        heights = np.array(stored, np.float64)
    if (row := first_not_finite(heights)) is not None:
        column = first_not_finite(heights[row, :, None])
        refuse(path, f"{heights[row, column]} is not finite, or is far too large.", f"row {row}, column {column}")
    return heights


def read_heights(path: Path, node: str | None = None) -> HeightsFile:
    """Read an image as 0 for black and 1 for white, or an array as it is. Neither has a `node` to pick."""
    if (suffix := path.suffix.lower()) not in (".png", ".npy"):
        refuse(path, "this kind of file is not read as heights. Give PNG or NPY.")
    is_image = suffix == ".png"
    return HeightsFile(Table.of(_image(path) if is_image else _array(path)), is_image, (str(path.absolute()),))
