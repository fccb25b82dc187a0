"""How one part of a session tells the others, and the front end, that something has happened."""

import sys
from collections.abc import Callable
from typing import Generic, TypeVarTuple

Arguments = TypeVarTuple("Arguments")


class Signal(Generic[*Arguments]):
    """Listeners are called at once, in the order in which they connected. One that fails does not stop the rest."""

    def __init__(self) -> None:
        self._listeners: list[Callable[[*Arguments], object]] = []

    def connect(self, listener: Callable[[*Arguments], object]) -> None:
        self._listeners.append(listener)

    def disconnect(self, listener: Callable[[*Arguments], object]) -> None:
        self._listeners = [each for each in self._listeners if each != listener]

    def emit(self, *arguments: *Arguments) -> None:
        for listener in list(self._listeners):
            if listener in self._listeners:
                try:
                    listener(*arguments)
                except Exception:
                    sys.excepthook(*sys.exc_info())
