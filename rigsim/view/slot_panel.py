"""The panel for one slot: its values, its plots, and the sliders that override it."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
import viser

from rigsim.errors import RigsimError
from rigsim.model import SlotDefinition
from rigsim.model.characters.overrides import effective_slot
from rigsim.view import palette, readings, text
from rigsim.view.edits import SlotKey, has_slot, override_in
from rigsim.view.event_queue import Inbox, put
from rigsim.view.frame_history import Shot
from rigsim.view.session import Workbench
from rigsim.view.slot_controls import Dial, dials_of

_NONE, _MOST_POINTS = "(none)", 2000
_RED, _GREEN, _BLUE = palette.AXES
_PLOTS = {
    "Angles, deg": {"swing Y": _GREEN, "swing Z": _BLUE, "twist": _RED},
    "Gap, mm": {"gap": palette.JOINT},
    "Torque, N·m": {"limits": palette.AT_LIMIT, "drive": palette.GHOST},
}


class SlotPanel:
    def __init__(self, gui: viser.GuiApi, inbox: Inbox, bench: Workbench) -> None:
        self._gui, self._inbox, self._bench = gui, inbox, bench
        self.slot: SlotKey | None = None
        self._mode = "normal"
        self._slots: dict[str, SlotKey] = {}
        self._controls: dict[str, Any] = {}
        self._layout: object = None
        self._moved: str | None = None
        """The control last used. It may still be moving, so it is not set."""
        self._folders: list[viser.GuiFolderHandle] = []
        self._choice = inbox.on(gui.add_dropdown("Slot", [_NONE]), self.pick)
        self._values = gui.add_html("")
        tabs = self._tabs = gui.add_tab_group()
        with tabs.add_tab("Plots"):
            self._plots = {title: self._add_plot(title) for title in _PLOTS}
        if not bench.pair:
            self._tune = tabs.add_tab("Tune")
            with self._tune:
                inbox.on(gui.add_button("Reset this slot", order=1e9, color="gray"), lambda _: self._reset())

    @property
    def joint(self) -> str | None:
        return ".".join(self.slot) if self.slot else None

    def _add_plot(self, title: str) -> viser.GuiUplotHandle:
        lines: list[Any] = [{"label": n, "stroke": palette.css(c), "width": 1.5} for n, c in _PLOTS[title].items()]
        if self._bench.pair:
            lines += [line | {"dash": (4, 4)} for line in lines]
        self._gui.add_html(text.legend(_PLOTS[title], title))
        axes: Any = ({"size": 26, "font": "11px sans-serif"}, {"size": 40, "font": "11px sans-serif", "space": 22})
        return self._gui.add_uplot(
            tuple(np.zeros((len(lines) + 1, 1))),
            ({"label": "frame"}, *lines),
            scales={"x": {"time": False}},
            axes=axes,
            legend={"show": False},
            height=115,
            padding=(6, 10, 0, 0),
        )

    def pick(self, joint: str | None) -> None:
        self.slot = self._slots.get(joint or _NONE)
        self.refresh()

    def refresh(self) -> None:
        """Follow a new run, or a new choice of slot."""
        bench = self._bench
        casts = dict.fromkeys(shot.cast for shot in bench.film.shots)
        rigs = {name: role.rig for cast in casts for name, role in cast.roles.items()}
        self._slots = {f"{name}.{joint}": (name, joint) for name, rig in rigs.items() for joint in rig.joints}
        self.slot = self._slots.get(self.joint or _NONE)
        self._choice.options = (_NONE, *self._slots)
        put(self._choice, self.joint or _NONE)
        self._tabs.visible = self.slot is not None
        if self.joint:
            self._plot(self.joint)
        self._lay_out()

    def show(self, shot: Shot) -> None:
        hint = text.message("Choose a slot, or click a joint.", palette.JOINT)
        self._values.content = text.table(readings.describe(shot, self.joint)) if self.joint else hint
        if self.slot and (role := shot.cast.roles.get(self.slot[0])) and role.mode != self._mode:
            self._mode = role.mode
            self._lay_out()

    def _plot(self, joint: str) -> None:
        film, pair = self._bench.film, self._bench.pair
        frames = range(film.first, film.last + 1, 1 + len(film.shots) // _MOST_POINTS)
        runs = [readings.history(shown, joint, frames) for shown in ([film, pair.film] if pair else [film])]
        for title, plot in self._plots.items():
            plot.data = (np.array(frames, float), *(run[name] for run in runs for name in _PLOTS[title]))

    def _definition(self) -> SlotDefinition | None:
        """Return the slot as the scene starts it, but in the mode that is showing."""
        scene = self._bench.scene
        if self._bench.pair or not (self.slot and has_slot(scene, self.slot)):
            return None
        native = scene.characters[self.slot[0]].rig.joints[self.slot[1]]
        return effective_slot(self.slot[1], native, override_in(scene, self.slot), self._mode)

    def _lay_out(self) -> None:
        """Make the sliders again only if they are not the same ones, so that one being dragged stays."""
        definition = self._definition()
        dials = dials_of(definition) if definition else []
        layout = self.slot, self._bench.source.scene, [(dial.label, np.shape(dial.value)) for dial in dials]
        if not self._bench.edits:
            self._moved = None
        if layout == self._layout and all(self._fits(dial) for dial in dials):
            for dial in dials:
                if dial.label != self._moved:
                    put(self._controls[dial.label], dial.value)
            return
        for folder in self._folders:
            folder.remove()
        self._layout, self._folders, self._controls = layout, [], {}
        for group in dict.fromkeys(dial.group for dial in dials):
            with self._tune, self._gui.add_folder(group, expand_by_default=group != "Anchors") as folder:
                self._folders.append(folder)
                for dial in (dial for dial in dials if dial.group == group):
                    self._controls[dial.label] = self._inbox.on(self._control(dial), partial(self._turn, dial.label))

    def _fits(self, dial: Dial) -> bool:
        control = self._controls[dial.label]
        return not dial.span[2] or bool(control.min <= np.min(dial.value) and np.max(dial.value) <= control.max)

    def _control(self, dial: Dial) -> object:
        if isinstance(dial.value, bool):
            return self._gui.add_checkbox(dial.label, dial.value)
        if dial.choices:
            return self._gui.add_dropdown(dial.label, dial.choices, initial_value=dial.value)
        low, high, step = map(float, dial.span)
        if isinstance(dial.value, tuple):
            return self._gui.add_multi_slider(dial.label, low, high, step, dial.value, min_range=0.0, marks=())
        return self._gui.add_slider(dial.label, low, high, step, float(dial.value), marks=())

    def _turn(self, label: str, value: Any) -> None:
        bench, definition = self._bench, self._definition()
        dial = next((dial for dial in dials_of(definition) if dial.label == label), None) if definition else None
        if not (self.slot and dial) or dial.value == value:
            return
        if dial.span[2]:  # a slider's steps add up to such as 0.30000000000000004
            value = tuple(round(end, 6) for end in value) if np.ndim(value) else round(value, 6)
        try:
            bench.edit(bench.edits.overriding(bench.source.scene, self.slot, dial.changes(value)))
        except RigsimError as error:
            bench.refuse(error)
        self._moved = None if bench.edit_error else label
        self._lay_out()

    def _reset(self) -> None:
        if self.slot:
            self._moved = None
            self._bench.edit(self._bench.edits.without(self.slot))
