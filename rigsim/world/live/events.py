"""Events as listeners get them, and the listeners of a world, a joint or a slot."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, TypeAlias

from rigsim.documents.faults import shown, suggestion
from rigsim.errors import UsageError


@dataclass(frozen=True, repr=False)
class Event:
    """Something that happened in the last step. Fields that its type does not have are None."""

    type: str
    joint: str | None = None
    """break: the joint's name, or `character.joint` for a slot."""
    character: str | None = None
    """sleep, wake, hit, step, fall, get_up, stand: the character. break: the slot's character."""
    body: str | None = None
    """sleep, wake: the body, if it is not part of a character. step: the foot."""
    body_a: str | None = None
    body_b: str | None = None
    impulse: float | None = None
    """contact_begin, contact_end: N·s along the normals, over the contact's first or last frame. hit: N·s."""
    cause: str | None = None
    """break: break_force, break_torque or break_error."""
    force: float | None = None
    torque: float | None = None

    def __repr__(self) -> str:
        return f"Event({', '.join(f'{key}={value!r}' for key, value in vars(self).items() if value is not None)})"


Listener: TypeAlias = Callable[[Event], object]


@dataclass(eq=False)
class _Registration:
    listener: Listener
    once: bool
    active: bool = True


def call_all(calls: Iterable[Callable[[], object]]) -> None:
    """Make every call even if some raise, so that one listener's bug loses no event. Then raise the first error."""
    errors = []
    for call in calls:
        try:
            call()
        except Exception as error:
            errors.append(error)
    if errors:
        raise errors[0]


class Emitter:
    """Keeps listeners by type of event."""

    EVENTS: ClassVar[tuple[str, ...]] = ("break",)

    def __init__(self) -> None:
        self._registered: dict[str, list[_Registration]] = {}
        self._delivering: dict[str, deque[Event]] = {}

    def on(self, type: str, listener: Listener) -> Callable[[], None]:
        """Call `listener(event)` for every event of a type. Returns a function that ends this registration."""
        return self._register(type, _Registration(listener, once=False))

    def once(self, type: str, listener: Listener) -> Callable[[], None]:
        """Like `on`, for the next event only."""
        return self._register(type, _Registration(listener, once=True))

    def off(self, type: str, listener: Listener) -> None:
        """End a listener's earliest registration, if it has one."""
        for registration in self._registered.get(self._known(type), ()):
            if registration.listener == listener:
                return self._drop(type, registration)

    def listener_count(self, type: str | None = None) -> int:
        """Count the registrations for one type, or for all."""
        return sum(len(self._registered.get(each, ())) for each in self._chosen(type))

    def clear_listeners(self, type: str | None = None) -> None:
        """End every registration for one type, or for all."""
        for each in self._chosen(type):
            for registration in self._registered.pop(each, ()):
                registration.active = False

    def emit(self, event: Event | str) -> None:
        """Deliver an event, or a bare one of a type. From inside that type's own delivery, it waits its turn."""
        event = event if isinstance(event, Event) else Event(event)
        if self._known(event.type) in self._delivering:
            return self._delivering[event.type].append(event)
        waiting = self._delivering[event.type] = deque([event])
        try:
            call_all(self._calls(waiting))
        finally:
            del self._delivering[event.type]

    def _calls(self, waiting: deque[Event]) -> Iterable[Callable[[], object]]:
        while waiting:
            event = waiting.popleft()
            for registration in list(self._registered.get(event.type, ())):
                if registration.active:
                    if registration.once:
                        self._drop(event.type, registration)
                    yield partial(registration.listener, event)

    def _register(self, type: str, registration: _Registration) -> Callable[[], None]:
        if not callable(registration.listener):
            raise UsageError(f"A listener is a function that takes the event, not {shown(registration.listener)}.")
        self._registered.setdefault(self._known(type), []).append(registration)
        return partial(self._drop, type, registration)

    def _drop(self, type: str, registration: _Registration) -> None:
        if registration.active:
            registration.active = False
            self._registered[type].remove(registration)
            if not self._registered[type]:
                del self._registered[type]

    def _chosen(self, type: str | None) -> tuple[str, ...]:
        return self.EVENTS if type is None else (self._known(type),)

    def _known(self, type: str) -> str:
        if type not in self.EVENTS:
            raise UsageError(f"There is no event called {shown(type)} here. {suggestion(type, self.EVENTS)}")
        return type
