"""The panel for one slot: its values, its plots, and the tab that tunes it."""

from __future__ import annotations

import viser

from rigsim.view import palette, readings, text
from rigsim.view.edits import SlotKey
from rigsim.view.event_queue import EventQueue, put
from rigsim.view.plots import Plots
from rigsim.view.session import Session
from rigsim.view.tune_panel import TunePanel

_NONE = "(none)"


class SlotPanel:
    def __init__(self, gui: viser.GuiApi, events: EventQueue, session: Session) -> None:
        self._session = session
        self.slot: SlotKey | None = None
        self._slots: dict[str, SlotKey] = {}
        self._choice = events.on(gui.add_dropdown("Slot", [_NONE]), self.pick)
        self._values = gui.add_html("")
        tabs = self._tabs = gui.add_tab_group()
        with tabs.add_tab("Plots"):
            self.plots = Plots(gui, bool(session.pair))
        self._tune = None if session.pair else TunePanel(gui, tabs.add_tab("Tune"), events, session)

    @property
    def joint(self) -> str | None:
        return ".".join(self.slot) if self.slot else None

    def pick(self, joint: str | None) -> None:
        self.slot = self._slots.get(joint or _NONE)
        self.refresh()

    def refresh(self) -> None:
        """Follow a new run, or a new choice of slot."""
        session = self._session
        histories = [session.history, session.pair.history] if session.pair else [session.history]
        versions = dict.fromkeys(state.contents for history in histories for state in history.frames)
        rigs = {(name, id(view.rig)): view.rig for contents in versions for name, view in contents.characters.items()}
        self._slots = {f"{name}.{joint}": (name, joint) for (name, _), rig in rigs.items() for joint in rig.joints}
        self.slot = self._slots.get(self.joint or _NONE)
        self._choice.options = (_NONE, *self._slots)
        put(self._choice, self.joint or _NONE)
        self._tabs.visible = self.slot is not None
        self.plots.follow(histories, self.joint)
        if self._tune:
            self._tune.follow(self.slot)

    def show(self, frame: int) -> None:
        session, state = self._session, self._session.history.at(frame)
        if not (self.slot and self.joint):
            self._values.content = text.message("Choose a slot, or click a joint.", palette.JOINT)
        elif pair := session.pair:
            states = (state, pair.history.at(frame))
            ours, theirs = (readings.describe(s, self.joint) | readings.settings(s, self.joint) for s in states)
            self._values.content = text.two_tables(ours, theirs, palette.OTHER_RUN, readings.CHANGING)
        else:
            rows = readings.describe(state, self.joint, is_tuned=self.slot in session.edits.tunings)
            self._values.content = text.table(rows.items())
            if self._tune and (view := state.contents.characters.get(self.slot[0])):
                self._tune.show(view.mode)
