"""When to repaint during a drag."""

import time
from collections.abc import Callable

from kernel_explorer.session.event_loop import EventLoop, Timer

HOLD = 0.015  # seconds that an edit may wait for its frame
GAP = 0.025  # within which, during a drag, the next edit is due


class Cadence:
    """While frames come promptly, an edit waits for its frame. When they lag, a frame waits for the next edit.

    An edit does not wait while a frame is still unpainted, since its own frame would replace that one unseen.
    """

    def __init__(self, loop: EventLoop, repaint: Callable[[], None]) -> None:
        self._repaint = repaint
        self._edited = 0.0
        self._prompt = False
        self._unpainted = False  # an edit
        self._waiting = False  # a frame
        self._timer = Timer(loop, HOLD, repaint)

    def edited(self) -> None:
        if self._prompt and not self._waiting:
            self.after(HOLD)
        else:
            self._repaint()
        self._edited, self._prompt, self._unpainted = time.perf_counter(), False, True

    def frame_arrived(self, current: bool) -> None:
        """`current` is whether the frame is of the latest edit."""
        since = time.perf_counter() - self._edited
        self._prompt, self._waiting = current and since < HOLD, True
        if self._unpainted or since > GAP:
            self._repaint()
        else:
            self.after(GAP - since)

    def after(self, seconds: float) -> None:
        self._timer.start(seconds)

    def painted(self) -> None:
        self._unpainted = self._waiting = False
        self._timer.stop()
