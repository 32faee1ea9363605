"""The controls that switch mode, shove and recover, and the YAML of every change."""

from __future__ import annotations

from math import cos, radians, sin
from typing import Any

import viser

from rigsim.model import Cue
from rigsim.view import text
from rigsim.view.edits import Edits
from rigsim.view.event_queue import EventQueue, put
from rigsim.view.session import Session
from rigsim.view.transport import Transport

_DIRECTIONS: dict[str, dict[str, Any]] = {
    "Normal": {"mode": "normal"},
    "Ragdoll": {"mode": "ragdoll"},
    "Recover": {"recover": True},
}


class DirectPanel:
    """Each button adds an entry to the timeline, at the frame that is showing."""

    def __init__(
        self, gui: viser.GuiApi, tab: viser.GuiTabHandle, events: EventQueue, session: Session, transport: Transport
    ) -> None:
        self._session, self._transport = session, transport
        with tab:
            self._character = gui.add_dropdown("Character", [""])
            self._modes = events.on(gui.add_button_group("Mode", list(_DIRECTIONS)), self._direct)
            self._body = gui.add_dropdown("Body", [""])
            self._size = gui.add_slider("Impulse, N·s", 0, 300, 1, 80, marks=())
            self._heading = gui.add_slider("Heading, deg", -180, 180, 5, 0, marks=(), hint="From +X, towards +Y")
            self._shove_button = events.on(gui.add_button("Shove"), lambda _: self._shove())
        self._yaml = gui.add_html("")
        self._undo = events.on(gui.add_button("Undo every change", color="gray"), lambda _: session.edit(Edits()))

    def refresh(self) -> None:
        session = self._session
        characters = session.scene.characters
        masses = {name: 0.0 for name, body in session.scene.bodies.items() if body.motion == "dynamic"}
        for name, character in characters.items():
            for part, shoved in character.rig.bodies.items():
                if shoved.motion == "dynamic":  # a root may be following its clip, so it is not the first choice
                    masses[f"{name}.{part}"] = 0 if part == character.rig.root else shoved.mass or 0
        body = max(masses, key=masses.__getitem__, default="")
        for choice, names, usual in ((self._character, characters, body.partition(".")[0]), (self._body, masses, body)):
            value = next((name for name in (choice.value, usual, *names) if name in names), "")
            choice.options, choice.visible = tuple(names) or ("",), bool(names)
            put(choice, value)
        self._modes.visible, self._shove_button.visible = bool(characters), bool(masses)
        self._yaml.content = text.copyable(session.edits.to_yaml()) if session.edits else ""
        self._undo.visible = bool(session.edits)

    def _cue(self, **keys: Any) -> None:
        self._session.edit(self._session.edits.cueing(Cue(frame=self._transport.frame, **keys)))

    def _direct(self, button: str) -> None:
        self._cue(character=self._character.value, **_DIRECTIONS[button])

    def _shove(self) -> None:
        heading, size = radians(self._heading.value), self._size.value
        self._cue(body=self._body.value, impulse=[round(size * part(heading), 1) + 0.0 for part in (cos, sin)] + [0])
