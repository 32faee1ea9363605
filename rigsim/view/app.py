"""The served viewer: its page, and the loop that keeps it up to date."""

from __future__ import annotations

from time import monotonic

import numpy as np
import viser

from rigsim.maths.arrays import Array
from rigsim.view import palette, text
from rigsim.view.camera import Framing
from rigsim.view.character_panel import DirectPanel
from rigsim.view.draw_list import ACTIVITY, ANCHORS, ASSIST, CONTACTS, GHOST, OVERLAYS, ROPES
from rigsim.view.drawing import draw, draw_other, place_of
from rigsim.view.event_panel import EventPanel
from rigsim.view.event_queue import EventQueue, put
from rigsim.view.frame_history import FrameHistory
from rigsim.view.joint_gizmos import slot_along
from rigsim.view.reactions import label_characters
from rigsim.view.renderer import Renderer
from rigsim.view.session import Session
from rigsim.view.skins import OPACITIES
from rigsim.view.slot_panel import SlotPanel
from rigsim.view.transport import Transport

_TICK, _WATCH = 1 / 60, 0.4  # s
_SEE_THROUGH = 0.4
_ACTION, _SLOT, _NOTHING = "the action", "the slot", "nothing"
_ERRORS = "/Errors"
"""The hidden label that `panels.js` shows in its banner. It is in the scene, since a folded panel leaves the page."""


class App:
    """Every open page shares one run and one set of controls, but has its own camera."""

    def __init__(self, server: viser.ViserServer, session: Session) -> None:
        self._server, self._session, self._renderer = server, session, Renderer(server)
        gui, events = server.gui, EventQueue()
        self._events, self._target = events, np.zeros(3)
        self._history: FrameHistory | None = None
        self._shown: int | None = None
        self._was_blocked = False
        self._ticked = self._watched = monotonic()
        gui.set_panel_label("rigsim")
        gui.main_panel.dock_right()
        gui.main_panel.set_width(325)
        gui.add_html(text.script("panels.js", "skins.js"))
        gui.add_html(text.heading(session.source.title))
        self._errors = server.scene.add_label(_ERRORS, "", visible=False)
        self._messages = gui.add_html("")
        jump = f"Jump to the {'worst' if session.source.poses else 'first'} difference"
        self._jump = events.on(gui.add_button(jump, color="pink"), lambda _: self._blame())
        self._transport = Transport(gui, events)
        self._reactions = EventPanel(gui, events, self._transport)
        tabs = gui.add_tab_group()
        with tabs.add_tab("View"):
            self._add_view_controls(gui)
        self._direct: DirectPanel | None = None
        if not session.pair:
            self._direct = DirectPanel(gui, tabs.add_tab("Direct"), events, session, self._transport)
        panel = gui.add_panel()
        with panel.add_tab("Slot"):
            self._slots = SlotPanel(gui, events, session)
        panel.dock_left()
        panel.set_width(310)

        @server.scene.on_click()
        def _(click: viser.SceneClickEvent) -> None:
            events.post(lambda: self._click(np.array(click.ray_origin), np.array(click.ray_direction)))

        self._follow_session()
        self._renderer.set_up(session.history, self._framing)
        self._draw()

    def _add_view_controls(self, gui: viser.GuiApi) -> None:
        on = self._events.on
        self._following = on(gui.add_dropdown("Follow", [_ACTION, _SLOT, _NOTHING]), lambda _: self._frame_view())
        on(gui.add_button("Frame it", color="gray"), lambda _: self._frame_view())
        usual = (ANCHORS, CONTACTS, GHOST, ROPES, ASSIST, ACTIVITY)
        self._skin = on(gui.add_dropdown("Skin", list(OPACITIES)), lambda _: None)
        self._see_through = on(gui.add_checkbox("See through", False), lambda _: None)
        self._faint_levels = on(gui.add_checkbox("See through levels", False), lambda _: None)
        self._layers = {name: on(gui.add_checkbox(name, name in usual), lambda _: None) for name in OVERLAYS}
        gui.add_html(text.legend(palette.LEGEND))

    def tick(self) -> None:
        """Wait for up to a frame, do what has been asked, and draw whatever has changed."""
        is_open, slot = bool(self._server.get_clients()), self._slots.slot
        changed = self._events.deliver(self._ticked + (_TICK if is_open else _WATCH) - monotonic())
        if monotonic() - self._watched > _WATCH:
            if self._session.reload():
                self._follow_session()
                self._renderer.set_up(self._session.history, self._framing)
            self._watched = monotonic()
        if (slot is None) != (self._slots.slot is None):
            put(self._see_through, slot is None)
        if self._session.history is not self._history:
            self._follow_session()
        self._report()
        self._renderer.fit(self._framing)
        before, self._ticked = self._ticked, monotonic()
        if is_open:
            self._transport.advance(min(self._ticked - before, 0.25) * self._session.history.rate)
        if changed or self._transport.frame != self._shown:
            self._draw()
        self._slots.plots.mark(self._transport.frame)

    def _follow_session(self) -> None:
        history, pair = self._session.history, self._session.pair
        self._history, self._framing, self._shown = history, Framing.of(history), None
        self._skin.visible = bool(self._session.skins)
        self._faint_levels.visible = any(state.contents.is_level.any() for state in history.frames)
        if self._framing.is_blocked != self._was_blocked:  # Otherwise the user's choice stands.
            self._was_blocked = self._framing.is_blocked
            put(self._faint_levels, self._was_blocked)
        self._transport.cover(pair.frames_with(history) if pair else range(history.first, history.last + 1))
        self._jump.visible = bool(pair and pair.blame)
        self._slots.refresh()
        self._reactions.refresh(history)
        if self._direct:
            self._direct.refresh()
        self._report()

    def _report(self) -> None:
        session = self._session
        self._errors.text = "\n\n".join(filter(None, [session.file_error, session.edit_error]))
        notes = text.message("\n".join(session.notes), palette.AT_LIMIT)
        self._messages.content = notes + (session.pair.caption() if session.pair else "")

    def _draw(self) -> None:
        frame = self._shown = self._transport.frame
        state, pair, joint = self._session.history.at(frame), self._session.pair, self._slots.joint
        layers = [name for name, box in self._layers.items() if box.value]
        opacity, skins = _SEE_THROUGH if self._see_through.value else 1, self._session.skins
        draw_list = draw(state, layers, opacity, joint, self._faint_levels.value, skins, self._skin.value)
        if ACTIVITY in layers:
            label_characters(draw_list, self._session.history, frame)
        if pair:
            draw_other(draw_list, pair.history.at(frame), pair.blame)
        if self._following.value != _NOTHING:
            place = place_of(state, joint) if self._following.value == _SLOT else None
            self._target = self._framing.target(frame) if place is None else place
        self._renderer.show(draw_list, self._target)
        self._slots.show(frame)
        self._reactions.show(frame)
        if self._direct:
            self._direct.show(frame)

    def _frame_view(self) -> None:
        eye = self._framing.eye
        if self._following.value == _SLOT and self._slots.slot:
            eye = eye * min(1, 2.2 / float(np.linalg.norm(eye)))
        else:
            self._target = self._framing.target(self._transport.frame)
        for client in self._server.get_clients().values():
            with client.atomic():
                client.camera.position, client.camera.look_at = eye, np.zeros(3)

    def _click(self, origin: Array, direction: Array) -> None:
        if joint := slot_along(self._session.history.at(self._transport.frame), origin + self._target, direction):
            self._slots.pick(joint)

    def _blame(self) -> None:
        if (pair := self._session.pair) and pair.blame:
            self._transport.seek(pair.blame.frame)
            self._slots.pick(pair.blame.joint)
