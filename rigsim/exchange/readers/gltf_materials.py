"""Reading what colours a glTF mesh: its material's base colour and picture, and its vertices' own colours."""

from io import BytesIO
from math import cos, sin
from typing import NamedTuple

import numpy as np
from PIL import Image

from rigsim.exchange.readers.gltf_data import Container, Entry
from rigsim.maths.arrays import Array

_GLOSSY, _TRANSFORM, _WEBP = "KHR_materials_pbrSpecularGlossiness", "KHR_texture_transform", "EXT_texture_webp"
_REPEAT, _NEAREST, _LINEAR = 10497, 9728, 9729
_WRAPS = (_REPEAT, 33071, 33648)
_PLAIN = (0.6, 0.6, 0.6, 1.0)


class Texture(NamedTuple):
    image: int
    wraps: tuple[int, ...]
    """Along U and V, as glTF numbers them."""
    mag_filter: int


class Material(NamedTuple):
    colour: tuple[float, ...] = _PLAIN
    """Linear red, green, blue and alpha."""
    cutoff: float | None = None
    """The alpha below which nothing is seen, unless it is opaque."""
    texture: Texture | None = None


def _extension(entry: Entry, name: str) -> Entry | None:
    return entry.entry("extensions").entry(name) if name in entry.get("extensions", dict, {}) else None


def _number(entry: Entry, key: str, default: float) -> float:
    return float(Entry(entry.path, entry.place, {key: [entry.data.get(key, default)]}).numbers(key, [default])[0])


def _per_vertex(given: Entry, key: str, values: Array, count: int) -> Array:
    if len(values) != count:
        given.fail("", f"POSITION and {key} must have the same count.")
    return values


def _texture(data: Container, use: Entry) -> Texture | None:
    textures, samplers = data.root.entries("textures"), data.root.entries("samplers")
    texture = textures[use.index("index", len(textures))]
    if (holder := texture if "source" in texture else _extension(texture, _WEBP)) is None:
        return None
    sampler = samplers[texture.index("sampler", len(samplers))] if "sampler" in texture else Entry(data.path, "", {})
    wraps = tuple(wrap if (wrap := sampler.get(key, int, _REPEAT)) in _WRAPS else _REPEAT for key in ("wrapS", "wrapT"))
    image = holder.index("source", len(data.root.entries("images")))
    return Texture(image, wraps, _NEAREST if sampler.get("magFilter", int, 0) == _NEAREST else _LINEAR)


def _coordinates(data: Container, use: Entry, given: Entry, count: int) -> Array | None:
    moved, layer = _extension(use, _TRANSFORM), use.get("texCoord", int, 0)
    if (key := f"TEXCOORD_{moved.get('texCoord', int, layer) if moved else layer}") not in given:
        return None
    places = _per_vertex(given, key, data.array(given, key, 2), count)
    if moved:
        angle = _number(moved, "rotation", 0)
        turn = np.array([[cos(angle), -sin(angle)], [sin(angle), cos(angle)]])
        places = (places * moved.numbers("scale", (1, 1))) @ turn + moved.numbers("offset", (0, 0))
    return places


def read_material(data: Container, primitive: Entry, count: int) -> tuple[Material, Array | None]:
    """Return a primitive's material and, if that has a texture, where in it each of the `count` vertices is."""
    if "material" not in primitive:
        return Material((1.0,) * 4 if "COLOR_0" in primitive.entry("attributes") else _PLAIN), None
    materials = data.root.entries("materials")
    material = materials[primitive.index("material", len(materials))]
    look, word = _extension(material, _GLOSSY), "diffuse"
    if look is None or "pbrMetallicRoughness" in material:
        look, word = Entry(data.path, material.place, material.get("pbrMetallicRoughness", dict, {})), "baseColor"
    colour = tuple(np.clip(look.numbers(f"{word}Factor", (1, 1, 1, 1)), 0, 1).tolist())
    cutoff = None if material.get("alphaMode", str, "OPAQUE") == "OPAQUE" else _number(material, "alphaCutoff", 0.5)
    if f"{word}Texture" in look:
        use = look.entry(f"{word}Texture")
        texture, places = _texture(data, use), _coordinates(data, use, primitive.entry("attributes"), count)
        if texture and places is not None:
            return Material(colour, cutoff, texture), places
    return Material(colour, cutoff), None


def read_vertex_colours(data: Container, primitive: Entry, count: int) -> Array | None:
    if "COLOR_0" not in (given := primitive.entry("attributes")):
        return None
    width = 3 if data.accessor(given, "COLOR_0").get("type", str) == "VEC3" else 4
    return _per_vertex(given, "COLOR_0", data.array(given, "COLOR_0", width), count)[:, :3]


def read_picture(data: Container, index: int, side: int) -> Image.Image:
    """Return one of the file's images, scaled down to fit a square of that side."""
    image = data.root.entries("images")[index]
    if "uri" in image:
        content = data.fetch(image)
    else:
        view = data.views[image.index("bufferView", len(data.views))]
        start = view.get("byteOffset", int, 0)
        content = data.buffers[view.index("buffer", len(data.buffers))][start : start + view.get("byteLength", int)]
    try:
        picture: Image.Image = Image.open(BytesIO(content), formats=("PNG", "JPEG", "WEBP"))
        picture.draft(None, (side, side))
        picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        image.fail("", "cannot be read as a PNG, JPEG or WebP image.")
    # One band at a time, since Pillow would blacken what is clear, and an opaque material ignores alpha.
    bands = picture.split()
    for band in bands:
        band.thumbnail((side, side), Image.Resampling.BOX)
    return Image.merge(picture.mode, bands)
