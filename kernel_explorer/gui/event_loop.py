"""Joins a session to Qt's event loop, and widgets to a session's signals."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from kernel_explorer.session import signals


class QtEventLoop(QObject):
    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)  # without one, the garbage collector could delete it, on any thread
        self._stopped = False
        self._posted.connect(self._run, Qt.ConnectionType.QueuedConnection)

    def post(self, action: Callable[[], object]) -> None:
        if not self._stopped:
            self._posted.emit(action)

    def after(self, seconds: float, action: Callable[[], object]) -> None:
        if not self._stopped:
            QTimer.singleShot(round(1000 * seconds), self, lambda: self._run(action))

    def stop(self) -> None:
        """Nothing that still waits is run, since the widgets that it would reach are about to go."""
        self._stopped = True

    def _run(self, action: Callable[[], object]) -> None:
        if not self._stopped:
            action()


def follow(signal: signals.Signal[*tuple[Any, ...]], owner: QObject, listener: Callable[..., object]) -> None:
    """Listen until Qt destroys the owner. For a widget that may go before its window does."""
    signal.connect(listener)
    owner.destroyed.connect(lambda: signal.disconnect(listener))
