"""An event loop that runs only when it is given a turn."""

import heapq
import itertools
import threading
import time
from collections.abc import Callable


class TurnLoop:
    """`wake` is called, on any thread, when there is something new to run."""

    def __init__(self, wake: Callable[[], object] = lambda: None) -> None:
        self._wake = wake
        self._waiting: list[tuple[float, int, Callable[[], object]]] = []
        self._order, self._lock = itertools.count(), threading.Lock()

    def post(self, action: Callable[[], object]) -> None:
        self.after(0, action)

    def after(self, seconds: float, action: Callable[[], object]) -> None:
        with self._lock:
            heapq.heappush(self._waiting, (time.perf_counter() + seconds, next(self._order), action))
        self._wake()

    def rest(self) -> float | None:
        """Seconds until an action is due. None if none waits."""
        with self._lock:
            return max(0.0, self._waiting[0][0] - time.perf_counter()) if self._waiting else None

    def run(self, seconds: float, failed: Callable[[Exception], None]) -> None:
        """Run what is due, and start nothing more once this time has passed."""
        end = time.perf_counter() + seconds
        while self.rest() == 0 and time.perf_counter() < end:
            with self._lock:
                _, _, action = heapq.heappop(self._waiting)
            try:
                action()
            except Exception as error:
                failed(error)
