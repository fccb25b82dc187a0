"""A worker for where there are no threads, as in a browser."""

from collections.abc import Iterator

from kernel_explorer import parallel
from kernel_explorer.engine.worker import Failed, Pause, Run, T, Worker
from kernel_explorer.session.event_loop import EventLoop, Timer


class LoopWorker(Worker[T]):
    """It works on the event loop, from one of the job's pauses to the next. Events are handled in between."""

    hears_while_running = False

    def __init__(self, loop: EventLoop, run: Run[T], failed: Failed[T]) -> None:
        super().__init__(run, failed)
        self._job: Iterator[Pause] | None = None
        self._pause = Pause()
        self._timer = Timer(loop, 0, self._work)

    @property
    def busy(self) -> bool:
        return self._job is not None or bool(self._mailbox)

    def post(self, job: T) -> None:
        was_waiting, self._mailbox = bool(self._mailbox), [job]
        if not was_waiting and not self.stopping and (self._job is None or self._pause.ends_at_new_job):
            self._timer.start(0)

    def stop(self) -> None:
        super().stop()
        self._timer.stop()
        self._job, self._mailbox = None, []

    def _work(self) -> None:
        if self._job is None:
            if not self._mailbox:
                return
            self._job = self._pauses_of(self._mailbox.pop())
        with parallel.switched_off():
            pause = next(self._job, None)
        if pause is None:
            self._job = None
        self._pause = pause or Pause()
        if self.busy:
            self._timer.start(0 if self._pause.ends_at_new_job and self._mailbox else self._pause.seconds)
