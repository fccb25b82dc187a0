"""A thread with a one-slot mailbox."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from kernel_explorer.cancellation import Cancelled

T = TypeVar("T")


class Worker(Generic[T]):
    """A new job replaces whatever waits. The running one goes on, and may look at `superseded` to cut itself short.

    Cancelling the running job instead, or waiting for the edits to pause, would show no frame at all during a drag.
    """

    def __init__(self, name: str, run: Callable[[T], None], failed: Callable[[T, Exception], None]) -> None:
        self._run, self._failed = run, failed
        self._changed = threading.Condition()
        self._mailbox: list[T] = []
        self._running = False
        self.stopping = False
        self._thread = threading.Thread(target=self._serve, name=name, daemon=True)
        self._thread.start()

    @property
    def superseded(self) -> bool:
        return bool(self._mailbox) or self.stopping

    @property
    def busy(self) -> bool:
        with self._changed:
            return self._running or bool(self._mailbox)

    def post(self, job: T) -> None:
        with self._changed:
            self._mailbox[:] = [job]
            self._changed.notify_all()

    def wait_for_news(self, seconds: float) -> bool:
        """Called by the running job: sleep, but wake and answer True as soon as it is superseded."""
        with self._changed:
            return self._changed.wait_for(lambda: self.superseded, seconds)

    def rest(self, seconds: float) -> None:
        """Called by the running job: sleep, unless the worker is stopped."""
        with self._changed:
            self._changed.wait_for(lambda: self.stopping, seconds)

    def stop(self) -> None:
        with self._changed:
            self.stopping = True
            self._changed.notify_all()

    def join(self) -> None:
        self.stop()
        self._thread.join()

    def _serve(self) -> None:
        while True:
            with self._changed:
                self._running = False
                self._changed.wait_for(lambda: self.superseded)
                if self.stopping and not self._mailbox:
                    return
                job, self._running = self._mailbox.pop(), True
            try:
                self._run(job)
            except Cancelled:
                pass
            except Exception as error:
                self._failed(job, error)
