"""All that a session needs from its front end's event loop."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop


class EventLoop(Protocol):
    def post(self, action: Callable[[], object]) -> None:
        """Run the action soon, on the session's thread. Any thread may call this."""

    def after(self, seconds: float, action: Callable[[], object]) -> None:
        """Run the action once this time has passed. Only the session's thread may call this."""


class AsyncioLoop:
    """The event loop of a script, a notebook or a browser."""

    def __init__(self, loop: "AbstractEventLoop") -> None:
        self._loop = loop

    def post(self, action: Callable[[], object]) -> None:
        self._loop.call_soon_threadsafe(action)

    def after(self, seconds: float, action: Callable[[], object]) -> None:
        self._loop.call_later(seconds, action)


class Timer:
    """Runs an action once, some time after the latest `start`."""

    def __init__(self, loop: EventLoop, seconds: float, action: Callable[[], object]) -> None:
        self.seconds = seconds
        self._loop, self._action = loop, action
        self._ticket: object | None = None  # of the latest start

    @property
    def active(self) -> bool:
        return self._ticket is not None

    def start(self, seconds: float | None = None) -> None:
        """By default it waits for its usual time."""
        ticket = self._ticket = object()
        self._loop.after(self.seconds if seconds is None else seconds, lambda: self._ring(ticket))

    def stop(self) -> None:
        self._ticket = None

    def _ring(self, ticket: object) -> None:
        if ticket is self._ticket:
            self._ticket = None
            self._action()
