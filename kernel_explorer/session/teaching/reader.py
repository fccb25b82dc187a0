"""Reading the step on show from the latest fit, by a worker of its own."""

from collections.abc import Iterator
from dataclasses import replace

from kernel_explorer.cancellation import Cancelled, Interrupter, interruptible
from kernel_explorer.engine.worker import Pause
from kernel_explorer.lessons.lesson import Step
from kernel_explorer.lessons.reading import StepReading, read
from kernel_explorer.lessons.state import State
from kernel_explorer.scene.scene import Scene
from kernel_explorer.session.document import Document, related
from kernel_explorer.session.signals import Signal

REST = 0.12  # seconds between readings: as fast as anyone reads, and nearly free for the canvas
_HELD = "it is judged when you let go"

Page = tuple[Step, bool]  # with whether its question is being asked


class Reader:
    """A goal is met only by the present scene, and only once the gesture that made it has ended."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self.changed = Signal[bool]()  # whether it is the page's first reading
        self.goal_met = Signal[Scene]()
        self.page: Page | None = None
        self.reading, self.has_reading = StepReading({}), False
        self._worker = document.host.worker("lesson", self._take, lambda _, error: document.report_later(error))
        document.fit_arrived.connect(self.ask)
        document.gesture_ended.connect(self.ask)

    @property
    def busy(self) -> bool:
        return self._worker.busy

    def close(self) -> None:
        self._worker.join()

    def turn_to(self, page: Page | None) -> None:
        self.page, self.reading, self.has_reading = page, StepReading({}), False

    def ask(self) -> None:
        """During a drag the fit is an edit behind, as the picture is. A fit of another step is never read."""
        page, fitted, scene = self.page, self._document.fitted, self._document.scene
        if page is None:
            return
        current = self._document.current is not None
        if fitted is None:
            self._publish(StepReading({}))
        elif current or (self.has_reading and related(fitted.scene, scene)):
            shown = scene if current else replace(fitted.scene, view=scene.view, pinned=scene.pinned)
            self._worker.post((page, State(replace(fitted, scene=shown), page[0].scene)))

    def _take(self, job: tuple[Page, State]) -> Iterator[Pause]:
        page, state = job

        def checkpoint() -> None:
            if self._worker.stopping or page is not self.page:
                raise Cancelled

        with interruptible(Interrupter(checkpoint)):
            reading = read(page[0], state, page[1])
        self._document.loop.post(lambda: self._receive(page, state, reading))
        yield Pause(REST, ends_at_new_job=False)

    def _receive(self, page: Page, state: State, reading: StepReading) -> None:
        document = self._document
        read_from, now = ((s.problem, s.pinned, s.view.settings) for s in (state.scene, document.scene))
        current = read_from == now
        if page is not self.page or not (current or self.has_reading):
            return
        if reading.met and not self.reading.met and (document.gesturing or not current):
            reading = replace(reading, met=False, obstacle=_HELD)
        if reading.met and current and not document.gesturing:
            self.goal_met.emit(state.scene)
        self._publish(reading)

    def _publish(self, reading: StepReading) -> None:
        first, self.has_reading, self.reading = not self.has_reading, True, reading
        self.changed.emit(first)
