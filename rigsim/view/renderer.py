"""Showing sketches in a viser scene, sending only what changes."""

from __future__ import annotations

from itertools import accumulate, count, pairwise, zip_longest

import numpy as np
import viser

from rigsim.maths.arrays import Array
from rigsim.view import palette
from rigsim.view.camera import FIELD_OF_VIEW, Framing
from rigsim.view.draw_list import (
    ACTIVITY,
    BODIES,
    COVERED,
    LEVELS,
    LIMITS,
    PICKED,
    PROTRUDING,
    SCENERY,
    Copies,
    DrawList,
    Look,
)
from rigsim.view.frame_history import FrameHistory
from rigsim.view.skins import Skin

ROOT = "/Scene"
_FARTHEST_NEAR = 0.9  # m: viser hangs the background 1 m from the camera
_SPARE = 200
"""How many unused meshes may wait, hidden, to be used again."""


def _rounded(values: Array, bits: int) -> Array:
    """Dropping what no one can see makes a file much smaller, and keeps a resting body from being sent again."""
    return np.asarray(np.rint(values * (1 << bits)) / (1 << bits) + 0.0, np.float32)


def scene_place(target: Array) -> Array:
    return -_rounded(target, 13)


def label_place(place: Array) -> Array:
    return _rounded(place, 9)


def node_properties(draw_list: DrawList) -> dict[Look, dict[str, Array]]:
    """Return the copies of each look as viser takes them."""
    if not (drawn := draw_list.copies()):
        return {}
    copies = Copies.joined(list(drawn.values()))
    every = {
        "batched_positions": _rounded(copies.positions, 13),
        "batched_wxyzs": _rounded(copies.rotations[:, [3, 0, 1, 2]], 12),
        "batched_scales": copies.scales.astype(np.float32),
        "batched_colors": (255 * (copies.colours / 255) ** 2.2).astype(np.uint8),  # viser takes them as linear
    }
    spans = pairwise(accumulate((len(own.positions) for own in drawn.values()), initial=0))
    return {look: {key: rows[a:b] for key, rows in every.items()} for look, (a, b) in zip(drawn, spans, strict=True)}


class Renderer:
    """The camera follows by moving the scene under it, so that the viewer's own orbit and zoom stay."""

    def __init__(self, server: viser.ViserServer) -> None:
        self._server, self._numbers = server, count(1)
        self._nodes: dict[Look, viser.BatchedMeshHandle] = {}
        self._labels: list[viser.LabelHandle] = []
        self.layers: set[str] = set()
        self._is_new_run = False
        scene = server.scene
        server.gui.configure_theme(dark_mode=True, show_logo=False, show_share_button=False)
        scene.set_background_image(np.full((2, 2, 3), palette.SKY, np.uint8), "png")
        scene.configure_default_lights(False)
        scene.configure_environment_map(None)
        scene.add_light_ambient("/Lights/Ambient", intensity=0.9)
        scene.add_light_directional("/Lights/Overhead", intensity=1.2, cast_shadow=True)
        scene.add_light_directional("/Lights/Key", color=(255, 244, 228), intensity=2.4, position=(1, -5, 4))
        scene.add_light_directional("/Lights/Rim", color=(170, 200, 255), intensity=2.0, position=(1, 5, 2))
        self._root = scene.add_frame(ROOT, show_axes=False)
        self._ground: viser.GridHandle | None = None

    def set_up(self, history: FrameHistory, framing: Framing) -> None:
        """Lay the ground under a run, and say where a new page's camera starts."""
        camera, distance = self._server.initial_camera, float(np.linalg.norm(framing.eye))
        camera.position, camera.look_at, camera.fov = framing.eye, (0, 0, 0), FIELD_OF_VIEW
        camera.near, camera.far = min(distance / 200, _FARTHEST_NEAR), max(distance * 200, 2 * framing.reach)
        self._is_new_run = True
        if self._ground:
            self._ground.remove()
            self._ground = None
        if history.ground:
            side = 2 * round(float(np.ptp(framing.targets, axis=0).max()) + 10 * distance)
            self._ground = self._server.scene.add_grid(
                f"{ROOT}/Ground",
                side,
                side,
                position=np.rint(framing.targets[0]) * (1, 1, 0),
                cell_color=palette.GRID,
                section_color=palette.GRID_METRES,
                cell_size=0.25,
                cell_thickness=0.7,
                fade_distance=5 * distance,
                fade_strength=1.0,
                shadow_opacity=0.55,
                plane_color=palette.GROUND,
                plane_opacity=1.0,
            )

    def fit(self, framing: Framing) -> None:
        """Keep the action in each open page, whatever room its window and panels leave."""
        for client in self._server.get_clients().values():
            camera = client.camera
            if camera.image_width and camera.image_height:
                camera.fov = framing.field_of_view(camera.aspect)

    def show(self, draw_list: DrawList, target: Array) -> None:
        drawn = node_properties(draw_list)
        with self._server.atomic():
            self._root.position = scene_place(target)
            for look, properties in drawn.items():
                if (node := self._nodes.get(look)) is None:
                    self._nodes[look] = self.add_node(look, properties)
                    continue
                for name, value in properties.items():
                    if not np.array_equal(getattr(node, name), value):
                        setattr(node, name, value)
                if not node.visible:
                    node.visible = True
            unused = [look for look in self._nodes if look not in drawn]
            for look in unused:
                if len(unused) > _SPARE or self._is_new_run:  # The last run's meshes may be very large.
                    self._nodes.pop(look).remove()
                elif self._nodes[look].visible:
                    self._nodes[look].visible = False
            self._label(draw_list.labels)
        self._is_new_run = False

    def _label(self, labels: list[tuple[str, Array]]) -> None:
        for text, _ in labels[len(self._labels) :]:
            self._labels.append(self.add_label(text))
        for node, label in zip_longest(self._labels, labels):
            if label:
                node.text, node.position = label[0], label_place(label[1])
            node.visible = label is not None

    def _path_in(self, layer: str) -> str:
        """Nodes are numbered, so no name from a file becomes a path."""
        if layer not in self.layers:
            self.layers.add(layer)
            self._server.scene.add_frame(f"{ROOT}/{layer}", show_axes=False)
        return f"{ROOT}/{layer}/{next(self._numbers)}"

    def add_label(self, text: str) -> viser.LabelHandle:
        return self._server.scene.add_label(self._path_in(ACTIVITY), text, anchor="bottom-center")

    def add_node(self, look: Look, properties: dict[str, Array]) -> viser.BatchedMeshHandle:
        mesh, is_within = look.mesh, look.opacity < 1 and look.layer in (COVERED, LIMITS, PICKED)
        node = self._server.scene.add_batched_meshes_simple(
            self._path_in(look.layer) + " within" * is_within,  # for skins.js
            mesh.vertices if mesh.is_exact else _rounded(mesh.vertices, 12),
            mesh.faces.astype(np.uint32),
            properties["batched_wxyzs"],
            properties["batched_positions"],
            batched_scales=properties["batched_scales"],
            batched_colors=properties["batched_colors"],
            lod="off",
            opacity=look.opacity if look.opacity < 1 else None,
            flat_shading=mesh.flat,
            side="double" if mesh.is_sheet else "front",
            cast_shadow=look.layer in (BODIES, PROTRUDING),
            receive_shadow=look.layer in (SCENERY, LEVELS),
        )
        if isinstance(mesh, Skin):
            self._server.scene.add_glb(f"{node.name}/Skin of {mesh.bodies}", mesh.model, visible=False)
        return node
