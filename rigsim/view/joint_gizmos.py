"""Drawing joints: anchors, frames, limits, and the ropes and springs between bodies."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from rigsim.kernels.data.joints import OPEN
from rigsim.maths.arrays import Array
from rigsim.model import Spring
from rigsim.view import limits, meshes, palette
from rigsim.view.draw_list import ANCHORS, ANGULAR, LIMITS, LINEAR, PICKED, ROPES, DrawList
from rigsim.view.frame_history import Frame, JointView
from rigsim.view.transforms import Frames, X, about

_NEAR = 0.2  # m
_TWIST = 0.62
"""The size of the twist arc, beside that of the swing's outline."""


def joint_colours(state: Frame, at_limit: Array | None = None) -> Array:
    """Return each joint's colour. Without `at_limit`, an override counts for more than a limit."""
    contents = state.contents
    colours = np.tile(palette.JOINT, (len(contents.ends), 1))
    colours[contents.overridden] = palette.OVERRIDDEN
    colours[state.at_limit.any(axis=1) & ~contents.overridden if at_limit is None else at_limit] = palette.AT_LIMIT
    colours[contents.disabled], colours[contents.broken] = palette.DISABLED, palette.BROKEN
    return colours


class Joints:
    """Some joints of one frame, placed in the world."""

    def __init__(self, state: Frame, rows: Array, size: float | None = None) -> None:
        contents, self.state, self.rows = state.contents, state, rows
        settings = self.settings = contents.settings[rows]
        child, parent = contents.ends["body_a"][rows], contents.ends["body_b"][rows]
        on_b = state.bodies[parent].moved(settings["anchor_b"])
        self.a = state.bodies[child].moved(settings["anchor_a"]).turned(settings["rotation_a"])
        self.b, self.linear = on_b.turned(settings["rotation_b"]), on_b.turned(settings["linear_rotation_b"])
        self.size = (
            np.clip(0.7 * contents.radii[child, None], 0.07, 0.3) if size is None else np.full((len(rows), 1), size)
        )

    def draw_anchors(self, draw_list: DrawList, layer: str) -> None:
        """A bead on A, a block on B, and a line if they are apart."""
        colours, apart = joint_colours(self.state)[self.rows], self.a.position - self.b.position
        draw_list.add(layer, meshes.bead(), Frames.at(self.a.position), 0.11 * self.size, colours)
        far = (np.linalg.norm(apart, axis=1) > 0.005) & (self.state.contents.ends["kind"][self.rows] >= 0)
        draw_list.add_rods(layer, self.b.position[far], self.a.position[far], 0.025 * self.size[far], colours[far])
        draw_list.add(layer, meshes.cube(), self.b, 0.075 * self.size, colours)

    def draw_angular(self, draw_list: DrawList, layer: str) -> None:
        for axis, colour in enumerate(palette.AXES):
            draw_list.add(layer, meshes.pointer(axis, "arrow"), self.b, 0.8 * self.size, colour)
            draw_list.add(layer, meshes.pointer(axis, "arrow"), self.a, 0.55 * self.size, np.add(colour, 255) / 2)

    def draw_linear(self, draw_list: DrawList, layer: str) -> None:
        for axis, colour in enumerate(palette.AXES):
            draw_list.add(layer, meshes.pointer(axis, "block"), self.linear, 0.42 * self.size, np.multiply(colour, 0.7))

    def draw_limits(self, draw_list: DrawList, layer: str) -> None:
        """Each open range, with a needle at the present angle."""
        state, rows = self.state, self.rows
        may_turn, solved, at_limit = state.contents.open[rows], state.contents.ends["kind"][rows] >= 0, state.at_limit
        swing, twist = limits.numbers_of(self.settings)
        swings = may_turn[:, 1:].any(axis=1) & ((swing[:, 2] < OPEN / 2) | (swing[:, -1] > 0))
        untwisted = self.a.turned(about(X, -state.reports["twist"][rows]))
        for axis, (shown, numbers, at, size) in enumerate(
            [
                (swings & solved, swing, self.b, self.size),
                (may_turn[:, 0] & solved, twist, untwisted, _TWIST * self.size),
            ]
        ):
            drawn = numbers[shown], at[shown], size[shown], joint_colours(state, at_limit[:, axis])[rows][shown]
            draw_list.add_each(layer, lambda *key: limits.surface_and_rim(*key)[0], *drawn, 0.35)
            draw_list.add_each(layer, lambda *key: limits.surface_and_rim(*key)[1], *drawn)
            draw_list.add(layer, meshes.pointer(axis, "ball"), self.a[shown], size[shown] / 0.95, palette.NEEDLE)
        low, high = self.settings["linear_min"], self.settings["linear_max"]
        for axis in np.flatnonzero((low < high).any(axis=0)).tolist():
            shown, along = (low < high)[:, axis] & solved, np.eye(3)[axis]
            stops = [np.where(abs(end) < OPEN / 2, end, np.sign(end))[shown] * along for end in (low, high)]
            start, stop = (self.linear[shown].moved(end).position for end in stops)
            draw_list.add_rods(layer, start, stop, 0.04 * self.size[shown], joint_colours(state)[rows][shown])


_DRAW = {
    ANCHORS: Joints.draw_anchors,
    ANGULAR: Joints.draw_angular,
    LINEAR: Joints.draw_linear,
    LIMITS: Joints.draw_limits,
}


def draw_joints(draw_list: DrawList, state: Frame, layers: Collection[str], picked: int | None) -> None:
    """Draw the layers that are on, and everything about the picked joint, larger."""
    rows = np.flatnonzero(state.contents.is_anchored)
    others = Joints(state, rows[rows != picked])
    for layer, draw in _DRAW.items():
        if layer in layers:
            draw(others, draw_list, layer)
    if picked is not None:
        one = Joints(state, np.array([picked]), 0.28)
        for draw in _DRAW.values():
            draw(one, draw_list, PICKED)


def slot_along(state: Frame, origin: Array, direction: Array) -> str | None:
    """Return the slot whose anchor a ray passes closest, if it passes near one."""
    rows = np.arange(len(state.contents.ends) - len(state.contents.scene_joints))
    towards = Joints(state, rows).a.position - origin
    misses = np.where(towards @ direction > 0, np.linalg.norm(np.cross(towards, direction), axis=1), np.inf)
    return state.contents.joint_names[int(misses.argmin())] if (misses < _NEAR).any() else None


def link_points(state: Frame, scene_joint: JointView) -> Array:
    return state.bodies[scene_joint.bodies].moved(scene_joint.anchors).position


def draw_links(draw_list: DrawList, state: Frame) -> None:
    """Draw the scene's joints whose ends are apart by nature. One that no longer holds is a stub at each end."""
    colours = joint_colours(state)
    for scene_joint in state.contents.scene_joints:
        if state.contents.is_anchored[scene_joint.row]:
            continue
        joint, points, colour = scene_joint.definition, link_points(state, scene_joint), colours[scene_joint.row]
        if joint.TYPE == "pulley":
            starts, ends = points[:2], points[2:]
            draw_list.add_rods(ROPES, points[2:3], points[3:], 0.006, colour * 0.7)
            draw_list.add(ROPES, meshes.bead(), Frames.at(ends), 0.05, colour)
        elif joint.TYPE in ("distance", "spring"):
            starts, ends = points[:1], points[1:]
        else:  # it joins bodies rather than points on them, so the world has no place
            points = points[scene_joint.bodies > 0]
            starts, ends = points[:-1], points[1:]
        draw_list.add(ROPES, meshes.bead(), Frames.at(points), 0.025, colour)
        spans = ends - starts
        lengths = np.maximum(np.linalg.norm(spans, axis=1, keepdims=True), 1e-4)
        if state.contents.ends["kind"][scene_joint.row] < 0:
            stubs = spans * np.minimum(0.3, 0.25 / lengths)
            draw_list.add_rods(
                ROPES, np.vstack([starts, ends]), np.vstack([starts + stubs, ends - stubs]), 0.01, colour
            )
        elif isinstance(joint, Spring):
            rest = max(joint.rest_length or 0, 0.3)
            radius = min(0.06 * rest, 0.06)
            scale = lengths.item() * radius / rest, radius, radius
            draw_list.add(ROPES, meshes.coil(rest / radius), Frames.facing(starts, spans), scale, colour)
        else:
            draw_list.add_rods(ROPES, starts, ends, 0.01 if joint.TYPE in ("distance", "pulley") else 0.004, colour)
