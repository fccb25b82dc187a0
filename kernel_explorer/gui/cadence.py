"""When to repaint during a drag, so that each event costs one painting and not two."""

import time
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QTimer

HOLD = 0.012  # seconds that an edit may wait for its frame
EVENT_GAP = 0.025  # within which, during a drag, the next edit is due


class Cadence(QObject):
    """While frames keep up, an edit waits for its frame. When they lag, a frame waits for the next edit."""

    def __init__(self, parent: QObject, repaint: Callable[[], None]) -> None:
        super().__init__(parent)
        self._repaint = repaint
        self._edited = 0.0
        self._keeping_up = self._waiting = False
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(repaint)

    def edited(self) -> None:
        self._waiting, self._keeping_up = self._keeping_up and not self._waiting, False
        self._edited = time.monotonic()
        self.after(HOLD) if self._waiting else self._repaint()

    def frame_arrived(self, current: bool) -> None:
        since = time.monotonic() - self._edited
        self._keeping_up = current and (since < EVENT_GAP or self._keeping_up)
        self._repaint() if self._waiting or since > EVENT_GAP else self.after(EVENT_GAP - since)

    def after(self, seconds: float) -> None:
        self._timer.start(round(1000 * seconds))

    def painted(self) -> None:
        self._waiting = False
        self._timer.stop()
