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
from rigsim.view.number_control import NumberControl, Numbers, check_range
from rigsim.view.session import Session
from rigsim.view.snippets import snippets_of
from rigsim.view.transport import Transport
from rigsim.view.trunk import trunk_of

_MOST_IMPULSE = 1e6  # N·s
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
            self._character = events.on(gui.add_dropdown("Character", [""]), lambda _: self._offer_bodies())
            self._doing = gui.add_html("")
            self._modes = events.on(gui.add_button_group("Mode", list(_DIRECTIONS)), self._direct)
            self._root = events.on(gui.add_dropdown("Root", get_args(Root)), lambda root: self._tell(root=root))
            self._reflexes = {
                name: events.on(gui.add_checkbox(name, False), partial(self._switch, name)) for name in REFLEXES
            }
            self._get_up = events.on(gui.add_button("Get up now"), lambda _: self._tell(get_up=True))
            self._body = gui.add_dropdown("Body", [""])
            self._size = NumberControl(gui, events, "Impulse, N·s", (80,), (0, 300, 1), self._set_size)
            self._heading = NumberControl(
                gui, events, "Heading, deg", (0,), (-180, 180, 5), self._set_heading, hint="From +X, towards +Y"
            )
            self._shove_button = events.on(gui.add_button("Shove"), lambda _: self._shove())
        self._yaml = gui.add_html("")
        self._undo = events.on(gui.add_button("Undo every change", color="gray"), lambda _: session.edit(Edits()))

    def refresh(self) -> None:
        session = self._session
        characters = session.scene.characters
        name = self._character.value if self._character.value in characters else next(iter(characters), "")
        self._character.options, self._character.visible = tuple(characters) or ("",), bool(characters)
        put(self._character, name)
        self._offer_bodies(self._body.value)
        controls: list[Any] = [self._doing, self._modes, self._root, self._get_up, *self._reflexes.values()]
        for control in controls:
            control.visible = bool(characters)
        self._yaml.content = "".join(text.copyable(*snippet) for snippet in snippets_of(session.source, session.edits))
        self._undo.visible = bool(session.edits)

    def _offer_bodies(self, chosen: str = "") -> None:
        """List the chosen character's bodies and the loose ones. Unless `chosen` is among them, choose its trunk."""
        scene, name, usual = self._session.scene, self._character.value, ""
        bodies = dict(scene.bodies)
        if character := scene.characters.get(name):
            bodies = {f"{name}.{part}": body for part, body in character.rig.bodies.items()} | bodies
            usual = f"{name}.{trunk_of(character.rig)}"
        names = [key for key, body in bodies.items() if body.motion == "dynamic"]
        self._body.options = tuple(names) or ("",)
        self._body.visible = self._shove_button.visible = bool(names)
        put(self._body, next((key for key in (chosen, usual, *names) if key in names), ""))

    def _set_size(self, numbers: Numbers) -> None:
        check_range(numbers[0], 0, _MOST_IMPULSE)
        self._size.show(numbers, (0, numbers[0], 1))

    def _set_heading(self, numbers: Numbers) -> None:
        check_range(numbers[0], -180, 180)
        self._heading.show(numbers)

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
        heading, size = radians(self._heading.numbers[0]), self._size.numbers[0]
        self._cue(body=self._body.value, impulse=[round(size * part(heading), 4) + 0.0 for part in (cos, sin)] + [0])
