"""The controls that direct a character and shove a body, and the YAML of every change."""

from __future__ import annotations

from functools import partial
from math import cos, radians, sin
from typing import Any, get_args

import numpy as np
import viser

from rigsim.model import Cue
from rigsim.model.characters.character import Root
from rigsim.model.characters.reflexes import REFLEXES
from rigsim.view import text
from rigsim.view.edits import Edits
from rigsim.view.event_queue import EventQueue, put
from rigsim.view.frame_history import CharacterView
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
            self._character = events.on(gui.add_dropdown("Character", [""]), lambda _: None)
            self._doing = gui.add_html("")
            self._modes = events.on(gui.add_button_group("Mode", list(_DIRECTIONS)), self._direct)
            self._root = events.on(gui.add_dropdown("Root", get_args(Root)), lambda root: self._tell(root=root))
            self._reflexes = {
                name: events.on(gui.add_checkbox(name, False), partial(self._switch, name)) for name in REFLEXES
            }
            self._get_up = events.on(gui.add_button("Get up now"), lambda _: self._tell(get_up=True))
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
        self._shove_button.visible = bool(masses)
        controls: list[Any] = [self._doing, self._modes, self._root, self._get_up, *self._reflexes.values()]
        for control in controls:
            control.visible = bool(characters)
        self._yaml.content = text.copyable(session.edits.to_yaml()) if session.edits else ""
        self._undo.visible = bool(session.edits)

    def _directed(self) -> CharacterView | None:
        """Return the chosen character, once the entries of the frame that is showing have been applied."""
        return self._session.history.at(self._transport.frame + 1).contents.characters.get(self._character.value)

    def show(self, frame: int) -> None:
        state, name = self._session.history.at(frame), self._character.value
        if view := state.contents.characters.get(name):
            force, torque = (np.linalg.norm(state.helps[part][view.number]) for part in ("force", "torque"))
            rows = {"Activity": state.activity(name), "Assist": f"{force:.0f} N, {torque:.0f} N·m"}
            self._doing.content = text.table(rows.items())
        if view := self._directed():
            put(self._root, view.root_mode)
            for reflex, box in self._reflexes.items():
                put(box, reflex in view.reflexes)

    def _switch(self, reflex: str, is_on: bool) -> None:
        held = view.reflexes if (view := self._directed()) else ()
        self._tell(reflexes=[name for name in REFLEXES if (is_on if name == reflex else name in held)])

    def _tell(self, **keys: Any) -> None:
        self._cue(character=self._character.value, **keys)

    def _cue(self, **keys: Any) -> None:
        self._session.edit(self._session.edits.cueing(Cue(frame=self._transport.frame, **keys)))

    def _direct(self, button: str) -> None:
        self._tell(**_DIRECTIONS[button])

    def _shove(self) -> None:
        heading, size = radians(self._heading.value), self._size.value
        self._cue(body=self._body.value, impulse=[round(size * part(heading), 1) + 0.0 for part in (cos, sin)] + [0])
