"""Jobs with a one-slot mailbox, and the thread that works on them."""

import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from kernel_explorer.cancellation import Cancelled

T = TypeVar("T")


@dataclass(frozen=True)
class Pause:
    """A job yields this to wait. Where there are no threads, that is when other work gets its turn."""

    seconds: float = 0.0
    ends_at_new_job: bool = True


Run = Callable[[T], Iterable[Pause] | None]
Failed = Callable[[T, Exception], None]


class Worker(Generic[T]):
    """A new job replaces whatever waits. The running one goes on, and may look at `superseded` to cut itself short.

    Cancelling the running job instead, or waiting for the edits to pause, would show no frame at all during a drag.
    """

    hears_while_running = True  # whether a new job can arrive between two of the running one's pauses

    def __init__(self, run: Run[T], failed: Failed[T]) -> None:
        self._run, self._failed = run, failed
        self._mailbox: list[T] = []
        self.stopping = False

    @property
    def superseded(self) -> bool:
        return bool(self._mailbox) or self.stopping

    @property
    def busy(self) -> bool:
        raise NotImplementedError

    def post(self, job: T) -> None:
        raise NotImplementedError

    def give_way_while(self, others_busy: Callable[[], bool], seconds: float) -> None:
        """Called by the running job, to wait for other threads. Raises Cancelled if it is superseded meanwhile."""

    def stop(self) -> None:
        self.stopping = True

    def join(self) -> None:
        """Stop, and return once no job runs any more."""
        self.stop()

    def _pauses_of(self, job: T) -> Iterator[Pause]:
        """Taking them one after another does the job."""
        try:
            yield from self._run(job) or ()
        except Cancelled:
            pass
        except Exception as error:
            self._failed(job, error)


MakeWorker = Callable[[str, Run[Any], Failed[Any]], Worker[Any]]  # from a name, the job and what hears of its errors


class ThreadWorker(Worker[T]):
    def __init__(self, name: str, run: Run[T], failed: Failed[T]) -> None:
        super().__init__(run, failed)
        self._changed = threading.Condition()
        self._running = False
        self._thread = threading.Thread(target=self._serve, name=name, daemon=True)
        self._thread.start()

    @property
    def busy(self) -> bool:
        with self._changed:
            return self._running or bool(self._mailbox)

    def post(self, job: T) -> None:
        with self._changed:
            self._mailbox[:] = [job]
            self._changed.notify_all()

    def give_way_while(self, others_busy: Callable[[], bool], seconds: float) -> None:
        while others_busy():
            self._wait(Pause(seconds))
            if self.superseded:
                raise Cancelled

    def stop(self) -> None:
        with self._changed:
            self.stopping = True
            self._changed.notify_all()

    def join(self) -> None:
        self.stop()
        self._thread.join()

    def _wait(self, pause: Pause) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self.superseded if pause.ends_at_new_job else self.stopping, pause.seconds)

    def _serve(self) -> None:
        while True:
            with self._changed:
                self._running = False
                self._changed.wait_for(lambda: self.superseded)
                if self.stopping and not self._mailbox:
                    return
                job, self._running = self._mailbox.pop(), True
            for pause in self._pauses_of(job):
                self._wait(pause)
