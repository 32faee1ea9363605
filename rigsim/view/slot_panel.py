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
from rigsim.view.event_queue import EventQueue, put
from rigsim.view.frame_history import Frame
from rigsim.view.session import Session
from rigsim.view.slot_controls import SlotControl, controls_of

_NONE, _MOST_POINTS = "(none)", 2000
_RED, _GREEN, _BLUE = palette.AXES
_PLOTS = {
    "Angles, deg": {"swing Y": _GREEN, "swing Z": _BLUE, "twist": _RED},
    "Gap, mm": {"gap": palette.JOINT},
    "Torque, N·m": {"limits": palette.AT_LIMIT, "drive": palette.GHOST},
}


class SlotPanel:
    def __init__(self, gui: viser.GuiApi, events: EventQueue, session: Session) -> None:
        self._gui, self._events, self._session = gui, events, session
        self.slot: SlotKey | None = None
        self._mode = "normal"
        self._slots: dict[str, SlotKey] = {}
        self._widgets: dict[str, Any] = {}
        self._layout: object = None
        self._moved: str | None = None
        """The control last used. It may still be moving, so it is not set."""
        self._folders: list[viser.GuiFolderHandle] = []
        self._choice = events.on(gui.add_dropdown("Slot", [_NONE]), self.pick)
        self._values = gui.add_html("")
        tabs = self._tabs = gui.add_tab_group()
        with tabs.add_tab("Plots"):
            self._plots = {title: self._add_plot(title) for title in _PLOTS}
        if not session.pair:
            self._tune = tabs.add_tab("Tune")
            with self._tune:
                events.on(gui.add_button("Reset this slot", order=1e9, color="gray"), lambda _: self._reset())

    @property
    def joint(self) -> str | None:
        return ".".join(self.slot) if self.slot else None

    def _add_plot(self, title: str) -> viser.GuiUplotHandle:
        lines: list[Any] = [{"label": n, "stroke": palette.css(c), "width": 1.5} for n, c in _PLOTS[title].items()]
        if self._session.pair:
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
        session = self._session
        versions = dict.fromkeys(state.contents for state in session.history.frames)
        rigs = {name: view.rig for contents in versions for name, view in contents.characters.items()}
        self._slots = {f"{name}.{joint}": (name, joint) for name, rig in rigs.items() for joint in rig.joints}
        self.slot = self._slots.get(self.joint or _NONE)
        self._choice.options = (_NONE, *self._slots)
        put(self._choice, self.joint or _NONE)
        self._tabs.visible = self.slot is not None
        if self.joint:
            self._plot(self.joint)
        self._lay_out()

    def show(self, state: Frame) -> None:
        hint = text.message("Choose a slot, or click a joint.", palette.JOINT)
        self._values.content = text.table(readings.describe(state, self.joint).items()) if self.joint else hint
        if self.slot and (view := state.contents.characters.get(self.slot[0])) and view.mode != self._mode:
            self._mode = view.mode
            self._lay_out()

    def _plot(self, joint: str) -> None:
        history, pair = self._session.history, self._session.pair
        frames = range(history.first, history.last + 1, 1 + len(history.frames) // _MOST_POINTS)
        runs = [readings.series(shown, joint, frames) for shown in ([history, pair.history] if pair else [history])]
        for title, plot in self._plots.items():
            plot.data = (np.array(frames, float), *(run[name] for run in runs for name in _PLOTS[title]))

    def _definition(self) -> SlotDefinition | None:
        """Return the slot as the scene starts it, but in the mode that is showing."""
        scene = self._session.scene
        if self._session.pair or not (self.slot and has_slot(scene, self.slot)):
            return None
        native = scene.characters[self.slot[0]].rig.joints[self.slot[1]]
        return effective_slot(self.slot[1], native, override_in(scene, self.slot), self._mode)

    def _lay_out(self) -> None:
        """Make the sliders again only if they are not the same ones, so that one being dragged stays."""
        definition = self._definition()
        controls = controls_of(definition) if definition else []
        layout = (
            self.slot,
            self._session.source.scene,
            [(control.label, np.shape(control.value)) for control in controls],
        )
        if not self._session.edits:
            self._moved = None
        if layout == self._layout and all(self._fits(control) for control in controls):
            for control in controls:
                if control.label != self._moved:
                    put(self._widgets[control.label], control.value)
            return
        for folder in self._folders:
            folder.remove()
        self._layout, self._folders, self._widgets = layout, [], {}
        for group in dict.fromkeys(control.group for control in controls):
            with self._tune, self._gui.add_folder(group, expand_by_default=group != "Anchors") as folder:
                self._folders.append(folder)
                for control in (control for control in controls if control.group == group):
                    self._widgets[control.label] = self._events.on(
                        self._add_widget(control), partial(self._change, control.label)
                    )

    def _fits(self, control: SlotControl) -> bool:
        widget = self._widgets[control.label]
        return not control.span[2] or bool(widget.min <= np.min(control.value) and np.max(control.value) <= widget.max)

    def _add_widget(self, control: SlotControl) -> object:
        if isinstance(control.value, bool):
            return self._gui.add_checkbox(control.label, control.value)
        if control.choices:
            return self._gui.add_dropdown(control.label, control.choices, initial_value=control.value)
        low, high, step = map(float, control.span)
        if isinstance(control.value, tuple):
            return self._gui.add_multi_slider(control.label, low, high, step, control.value, min_range=0.0, marks=())
        return self._gui.add_slider(control.label, low, high, step, float(control.value), marks=())

    def _change(self, label: str, value: Any) -> None:
        session, definition = self._session, self._definition()
        control = next((each for each in controls_of(definition) if each.label == label), None) if definition else None
        if not (self.slot and control) or control.value == value:
            return
        if control.span[2]:  # a slider's steps add up to such as 0.30000000000000004
            value = tuple(round(end, 6) for end in value) if np.ndim(value) else round(value, 6)
        try:
            session.edit(session.edits.overriding(session.source.scene, self.slot, control.changes(value)))
        except RigsimError as error:
            session.refuse(error)
        self._moved = None if session.edit_error else label
        self._lay_out()

    def _reset(self) -> None:
        if self.slot:
            self._moved = None
            self._session.edit(self._session.edits.without(self.slot))
