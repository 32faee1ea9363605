"""The polygons and materials of an FBX mesh, as a glTF mesh."""

from typing import Any

import numpy as np

from rigsim.exchange.glb import INDICES, VERTICES, Glb
from rigsim.exchange.readers.fbx_objects import Item
from rigsim.exchange.readers.fbx_records import DAMAGED
from rigsim.exchange.readers.skeleton import LARGEST
from rigsim.maths import affine
from rigsim.maths import arrays as r
from rigsim.maths.arrays import Array
from rigsim.maths.polygons import triangulate

_CORNER_BYTES, _PRIMITIVE_BYTES = 64, 4096
_CUT_BYTES = 512
"""What each corner of a large polygon counts as, since cutting one up can be slow."""
_PICTURES = {b"\x89PNG": "image/png", b"\xff\xd8": "image/jpeg"}


class Polygons:
    """A mesh's points, and its polygons as one list of corners."""

    def __init__(self, geometry: Item) -> None:
        self.geometry, record = geometry, geometry.record
        points, corners = record.find("Vertices"), record.find("PolygonVertexIndex")
        self.points = points.rows(3) if points else np.zeros((0, 3))
        written = corners.integers() if corners else np.zeros(0, np.int64)
        record.spend(_CORNER_BYTES * len(written))
        is_last = written < 0  # The last corner of a polygon is written with its bits inverted.
        self.corners = np.where(is_last, ~written, written)
        if (self.corners >= len(self.points)).any() or not is_last[-1:].all():
            geometry.fail(f"a polygon is not closed, or uses a vertex beyond the {len(self.points):,}. {DAMAGED}")
        self.owners: Array = np.cumsum(is_last) - is_last
        """The polygon of each corner."""

    def triangles(self) -> Array:
        """Return the corners (n, 3) of each triangle. Points and lines are left out."""
        counts = np.bincount(self.owners)
        self.geometry.record.spend(int((counts * (counts + _CUT_BYTES * (counts > 4))).sum()))
        return triangulate(self.points[self.corners], np.flatnonzero(counts[self.owners] >= 3), counts[counts >= 3])

    def layer(self, kind: str, name: str, width: int) -> Array | None:
        """Return a value (corners, width) for each corner, from the first layer of a kind."""
        if not (layer := self.geometry.record.find(f"LayerElement{kind}")) or not (stored := layer.find(name)):
            return None
        places = {
            "ByPolygonVertex": np.arange(len(self.corners)),
            "ByPolygon": self.owners,
            "AllSame": np.zeros_like(self.owners),
            **dict.fromkeys(("ByVertice", "ByVertex", "ByControlPoint"), self.corners),
        }.get(layer.child("MappingInformationType").text())
        values, index = stored.rows(width), layer.find(f"{name}Index")
        if index and layer.child("ReferenceInformationType").text() != "Direct":
            rows = index.integers()  # −1 stands for a corner that has no value.
            fits = ((rows >= -1) & (rows < len(values))).all()
            values = np.vstack([values, np.zeros(width)])[rows] if fits else values[:0]
        if places is None or (places >= len(values)).any():
            self.geometry.warn(f"has {name} that do not match its polygons, so they are left out.")
            return None
        return np.asarray(values[places])


class Meshes:
    """Adds meshes to a document, and each material and picture once."""

    def __init__(self, glb: Glb) -> None:
        self.glb = glb
        self._added: dict[Item, int] = {}

    def _texture(self, material: Item) -> int | None:
        """Only a picture that is inside the file is kept."""
        textures = (texture for texture, to in material.attached("Texture") if to == "DiffuseColor")
        for video in (video for texture in textures for video in texture.held("Video")):
            content = stored.value(0, bytes) if (stored := video.record.find("Content")) and stored.values else b""
            for kind in (kind for mark, kind in _PICTURES.items() if content.startswith(mark)):
                if video not in self._added:
                    image = self.glb.add("images", {"bufferView": self.glb.view(content), "mimeType": kind})
                    self._added[video] = self.glb.add("textures", {"source": image})
                return self._added[video]
        return None

    def _material(self, material: Item) -> int:
        if material not in self._added:
            look: dict[str, Any] = {"metallicFactor": 0.0}
            if (texture := self._texture(material)) is None:
                look["baseColorFactor"] = [*np.clip(material.vector("DiffuseColor", 0.8), 0, 1).tolist(), 1.0]
            else:
                look["baseColorTexture"] = {"index": texture}
            self._added[material] = self.glb.add("materials", {"name": material.name, "pbrMetallicRoughness": look})
        return self._added[material]

    def add(self, model: Item, polygons: Polygons, placing: Array, weights: dict[str, Array]) -> int | None:
        """Add a mesh with its points placed, and with more attributes for each point. None if it has no faces."""
        if not len(triangles := polygons.triangles()):
            return None
        points, handedness = affine.placed(placing, polygons.points), -1 if affine.determinant(placing) < 0 else 1
        if not (abs(points) <= LARGEST).all():
            model.fail("its mesh is far too large once it is placed. Export the file again.")
        details = {}
        if (normals := polygons.layer("Normal", "Normals", 3)) is not None:
            normals = r.unit(affine.turned(affine.inverse(placing)[:3].T, normals))
            details["NORMAL"] = np.where(r.length(normals) > 0.5, normals, r.Y)
        if (uv := polygons.layer("UV", "UV", 2)) is not None:
            details["TEXCOORD_0"] = uv * (1, -1) + (0, 1)
        bits = [values.astype("<f4").view("<i4") for values in details.values()]
        _, firsts, alike = np.unique(np.column_stack([polygons.corners, *bits]), True, True, axis=0)
        materials, slots = model.held("Material"), polygons.layer("Material", "Materials", 1)
        slots = np.zeros(len(triangles)) if slots is None else slots[triangles[:, 0], 0]
        primitives = []
        for slot in np.unique(slots):
            model.record.spend(_PRIMITIVE_BYTES + len(slots))
            used, faces = np.unique(alike.ravel()[triangles[slots == slot, ::handedness]], return_inverse=True)
            corners = firsts[used]
            model.record.spend(16 * len(corners) * len(weights))
            attributes = {"POSITION": self.glb.accessor(points[polygons.corners[corners]], "<f4", VERTICES, True)}
            for name, values in details.items():
                attributes[name] = self.glb.accessor(values[corners], target=VERTICES)
            for name, values in weights.items():
                attributes[name] = self.glb.accessor(values[polygons.corners[corners]], values.dtype.str, VERTICES)
            look = {"material": self._material(materials[int(slot)])} if 0 <= slot < len(materials) else {}
            indices = self.glb.accessor(faces.ravel(), "<u4", INDICES)
            primitives.append({"attributes": attributes, "indices": indices, **look})
        return self.glb.add("meshes", {"name": model.name, "primitives": primitives})
