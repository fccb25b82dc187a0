"""An event loop that runs only when it is given a turn."""

import heapq
import itertools
import time
from collections import deque
from collections.abc import Callable


class TurnLoop:
    """`wake` is called, on any thread, when an action is posted."""

    def __init__(self, wake: Callable[[], object] = lambda: None) -> None:
        self._wake = wake
        self._posted: deque[Callable[[], object]] = deque()
        self._timed: list[tuple[float, int, Callable[[], object]]] = []
        self._order = itertools.count()

    def post(self, action: Callable[[], object]) -> None:
        self._posted.append(action)
        self._wake()

    def after(self, seconds: float, action: Callable[[], object]) -> None:
        heapq.heappush(self._timed, (time.perf_counter() + seconds, next(self._order), action))

    def rest(self) -> float | None:
        """Seconds until an action is due. None if none waits."""
        if self._posted:
            return 0.0
        return max(0.0, self._timed[0][0] - time.perf_counter()) if self._timed else None

    def run(self, seconds: float, failed: Callable[[Exception], None]) -> None:
        """Run what is due, and start no timed action once this time has passed.

        Posted actions hand over results. They go first and are never put off, so a result is shown in its own turn.
        """
        end = time.perf_counter() + seconds
        while self._posted or (self.rest() == 0 and time.perf_counter() < end):
            action = self._posted.popleft() if self._posted else heapq.heappop(self._timed)[-1]
            try:
                action()
            except Exception as error:
                failed(error)
