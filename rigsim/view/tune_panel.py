"""The controls that change a slot."""

from __future__ import annotations

from functools import partial
from typing import Any

import viser

from rigsim.errors import RigsimError
from rigsim.model import SlotDefinition
from rigsim.model.characters.overrides import effective_slot
from rigsim.view import palette, text
from rigsim.view.edits import SlotKey, has_slot, native_in, override_in
from rigsim.view.event_queue import EventQueue, put
from rigsim.view.number_control import NumberControl, Numbers, check_range
from rigsim.view.session import Session
from rigsim.view.slot_controls import SlotControl, controls_of


def _numbers(control: SlotControl) -> Numbers:
    return control.value if isinstance(control.value, tuple) else (control.value,)


class TunePanel:
    def __init__(self, gui: viser.GuiApi, tab: viser.GuiTabHandle, events: EventQueue, session: Session) -> None:
        self._gui, self._tab, self._events, self._session = gui, tab, events, session
        self._slot: SlotKey | None = None
        self._mode, self._excuses = "normal", 0
        self._widgets: dict[str, Any] = {}
        self._layout: object = None
        self._folders: list[viser.GuiFolderHandle] = []
        with tab:
            self._scope = gui.add_html("")
            events.on(gui.add_button("Reset this slot", order=1e9, color="gray"), lambda _: self._reset())
            self._excuse = gui.add_html("", order=1e9 + 1)

    def follow(self, slot: SlotKey | None) -> None:
        """Follow a new run, or a new choice of slot."""
        self._slot, self._excuse.content = slot, ""
        self._lay_out()

    def show(self, mode: str) -> None:
        if mode != self._mode:
            self._mode = mode
            self._lay_out()

    def _definition(self) -> SlotDefinition | None:
        """Return the slot as the scene starts it, but in the mode that is showing."""
        scene, slot = self._session.scene, self._slot
        if not (slot and has_slot(scene, slot)):
            return None
        return effective_slot(slot[1], native_in(scene, slot), override_in(scene, slot), self._mode)

    def _scope_of(self, definition: SlotDefinition | None) -> str:
        if not definition:
            return "This character was added during the run, so it cannot be tuned here."
        if not definition.ragdoll_angular:
            return ""
        other = "normal" if self._mode == "ragdoll" else "ragdoll"
        return f"These limits are {self._mode} mode's. To tune {other} mode's, choose it under Direct."

    def _lay_out(self) -> None:
        """Make the controls again only if they are not the same ones, so that one that is in use stays."""
        definition = self._definition()
        controls = controls_of(definition) if definition else []
        self._scope.content = text.message(self._scope_of(definition), palette.JOINT)
        layout = (self._slot, [(control.label, isinstance(control.value, tuple)) for control in controls])
        if layout == self._layout:
            for control in controls:
                if isinstance(widget := self._widgets[control.label], NumberControl):
                    widget.show(_numbers(control), control.span)
                else:
                    put(widget, control.value)
            return
        for folder in self._folders:
            folder.remove()
        self._layout, self._folders, self._widgets = layout, [], {}
        for group in dict.fromkeys(control.group for control in controls):
            with self._tab, self._gui.add_folder(group, expand_by_default=group != "Anchors") as folder:
                self._folders.append(folder)
                self._widgets |= {each.label: self._add_widget(each) for each in controls if each.group == group}

    def _add_widget(self, control: SlotControl) -> object:
        gui, events, label = self._gui, self._events, control.label
        change = partial(self._change, self._slot, label)
        if isinstance(control.value, bool):
            return events.on(gui.add_checkbox(label, control.value), change)
        if control.choices:
            return events.on(gui.add_dropdown(label, control.choices, initial_value=control.value), change)
        return NumberControl(
            gui, events, label, _numbers(control), control.span, lambda ends: change(ends if ends[1:] else ends[0])
        )

    def _change(self, slot: SlotKey | None, label: str, value: Any) -> None:
        """`slot` is the one that the control was made for, which a page may still show after another is picked."""
        session, definition = self._session, self._definition()
        control = next((each for each in controls_of(definition) if each.label == label), None) if definition else None
        if not (slot and slot == self._slot and control) or control.value == value:
            return
        if isinstance(control.value, tuple) != isinstance(value, tuple):
            return
        if control.bounds:
            for number in value if isinstance(value, tuple) else [value]:
                check_range(number, *control.bounds)
        try:
            session.edit(session.edits.changing(session.source.scene, slot, self._mode, control.changes(value)))
        except RigsimError as error:
            session.refuse(error)
        self._lay_out()

    def _reset(self) -> None:
        session, slot = self._session, self._slot
        if not slot:
            return
        if (edits := session.edits.without(slot)) != session.edits:
            session.edit(edits)
            return
        reason = "Nothing to reset: this slot has not been changed on this page."
        views = (contents.characters.get(slot[0]) for contents in {state.contents for state in session.history.frames})
        if any(view and slot[1] in view.overrides for view in views):
            reason += f" Its override comes from {session.source.title}, which the viewer never writes."
        self._excuses += 1
        self._excuse.content = text.reply(reason, self._excuses)
