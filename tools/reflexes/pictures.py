"""Draw a scene's first character, as a contact sheet or as a film, by casting rays at the running world.

python tools/reflexes/pictures.py SCENE OUT.png [--every FRAMES]
python tools/reflexes/pictures.py stagger docs/stagger.gif

It needs Pillow, which comes with the `plot` extra.
"""

import argparse
from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import rigsim
from rigsim.maths.arrays import Array

_SUN = np.array([0.35, -0.45, 0.82])
_SKY, _FLOOR, _SCENERY = (236, 239, 243), (222, 224, 228), (188, 196, 208)
_TRUNK, _SIDES = (226, 150, 70), {"_l": (70, 130, 200), "_r": (205, 85, 70)}
_FINE = 2
"""Rays to a pixel, each way."""


def _unit(v: Array) -> Array:
    return v / np.linalg.norm(v, axis=-1, keepdims=True)


def _colour(body: str | None) -> tuple[int, int, int]:
    if body is None or body == "world":
        return _FLOOR if body else _SKY
    return _SIDES.get(body[-2:], _TRUNK) if "." in body else _SCENERY


def draw(world: rigsim.World, target: Array, back: Array, size: tuple[int, int], caption: str) -> Image.Image:
    """The camera looks at `target` from `back` away, and sees a height of 0.45 times that distance."""
    ahead = _unit(-back)
    right = _unit(np.cross(ahead, (0, 0, 1)))
    x, y = np.meshgrid(*((np.arange(_FINE * n) - _FINE * n / 2) * 0.45 / (_FINE * size[1]) for n in size))
    ways = ahead + x[..., None] * right - y[..., None] * np.cross(right, ahead)
    hits = world.cast_rays(target + back, ways.reshape(-1, 3), max_distance=40)
    is_hit = np.isfinite(hits.distance)
    points, normals = hits.point[is_hit], hits.normal[is_hit]
    is_lit = np.isinf(world.cast_rays(points + 0.002 * normals, _SUN, max_distance=4).distance)
    light = 0.55 + 0.12 * normals[:, 2] + 0.38 * np.maximum(normals @ _SUN, 0) * np.where(is_lit, 1, 0.2)
    light *= 1 - 0.06 * (np.floor(points[:, :2]).sum(axis=1) % 2) * (hits.body[is_hit] == "world")
    palette = {body: _colour(body) for body in set(hits.body)}
    pixels = np.array([palette[body] for body in hits.body], float)
    haze = np.clip(hits.distance[is_hit] / 12 - 0.7, 0, 1)[:, None]
    pixels[is_hit] = pixels[is_hit] * light[:, None] * (1 - haze) + haze * _SKY
    picture = Image.fromarray(pixels.clip(0, 255).astype(np.uint8).reshape(*x.shape, 3)).reduce(_FINE)
    ImageDraw.Draw(picture).text((8, 6), caption, (50, 55, 65), ImageFont.load_default(max(size[1] // 18, 11)))
    return picture


def pictures(scene: rigsim.Scene, frames: range, size: tuple[int, int], lag: float) -> Iterator[Image.Image]:
    """The camera follows the character, and closes all but `lag` of the gap in each frame."""
    world = rigsim.World(scene)
    character, struck = next(iter(world.characters.values())), [(-99, 0.0)]
    world.on("hit", lambda event: struck.append((world.frame, event.impulse)))
    root = character.bodies[character.rig.root]
    height = character.rig.bodies[character.rig.root].position[2]
    back, target = height * np.array([1.3, -5.2, 1.5]), np.array(root.position, float)
    for frame in range(frames.stop):
        floor = world.cast_rays(root.position, (0, 0, -1), max_distance=3 * height, ignore=character).point
        wanted = np.add(floor, (0, 0, 0.92 * height)) if np.isfinite(floor).all() else root.position
        target += (wanted - target) * (1 - lag)
        if frame in frames:
            when, impulse = max(struck, key=lambda hit: (frame - hit[0] < 45, hit[1]))
            hit = f", hit with {impulse:.0f} N·s" if frame - when < 45 and lag else ""
            caption = f"{frame / scene.rate:.1f} s  {character.activity.replace('_', ' ')}{hit}"
            yield draw(world, target, back, size, caption)
        world.step()


def sheet(cells: list[Image.Image], columns: int = 10) -> Image.Image:
    (width, height), rows = cells[0].size, -(-len(cells) // columns)
    whole = Image.new("RGB", (columns * width, rows * height), "white")
    for index, cell in enumerate(cells):
        whole.paste(cell, (index % columns * width, index // columns * height))
    return whole


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scene")
    parser.add_argument("out")
    parser.add_argument("--every", type=int, default=15)
    given = parser.parse_args()
    scene = rigsim.load_scene(given.scene)
    if not given.out.endswith(".gif"):
        return sheet(list(pictures(scene, range(0, scene.frames, given.every), (180, 200), 0))).save(given.out)
    film = list(pictures(scene, range(0, scene.frames, 3), (560, 280), 0.92))
    palette = sheet(film[:: len(film) // 10]).quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=4)
    first, *rest = (picture.quantize(palette=palette, dither=Image.Dither.NONE) for picture in film)
    first.save(given.out, save_all=True, append_images=rest, duration=3000 / scene.rate, loop=0, optimize=True)


if __name__ == "__main__":
    main()
