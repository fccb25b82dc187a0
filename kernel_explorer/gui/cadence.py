"""When to repaint during a drag, so that each event costs one painting and not two."""

import time
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QTimer

GAP = 0.03  # seconds; frames or edits that follow each other within this are keeping a drag's pace
HOLD = 0.02  # the longest that either waits for the other


class Cadence(QObject):
    """While frames keep pace they cause the paintings, and edits ride along. When they lag, edits do."""

    def __init__(self, parent: QObject, repaint: Callable[[], None]) -> None:
        super().__init__(parent)
        self._repaint = repaint
        self._edited = self._framed = 0.0
        self._unanswered: float | None = None  # when the first edit since the last frame was made
        self._prompt = True
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(repaint)

    def edited(self) -> None:
        now = self._edited = time.monotonic()
        self._unanswered = self._unanswered or now
        self._prompt = self._prompt and now - self._unanswered < GAP
        self.after(HOLD) if self._prompt else self._repaint()

    def frame_arrived(self, current: bool) -> None:
        """`current` is whether the frame is of the latest edit."""
        now = time.monotonic()
        if self._unanswered:
            self._prompt = now - self._unanswered < GAP if current else now - self._framed < GAP
        self._framed, self._unanswered = now, None
        self._repaint() if self._prompt or now - self._edited > GAP else self.after(HOLD)

    def after(self, seconds: float) -> None:
        if not self._timer.isActive():
            self._timer.start(round(1000 * seconds))

    def painted(self) -> None:
        self._timer.stop()
