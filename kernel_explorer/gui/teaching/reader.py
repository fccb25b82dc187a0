"""Reading the step on show from the latest fit, on a thread of its own."""

from dataclasses import replace

from PySide6.QtCore import QObject, Qt, Signal

from kernel_explorer.cancellation import Cancelled, Interrupter, interruptible
from kernel_explorer.engine.worker import Worker
from kernel_explorer.gui.layout import WindowLayout
from kernel_explorer.lessons.lesson import Step
from kernel_explorer.lessons.reading import StepReading, read
from kernel_explorer.lessons.state import State
from kernel_explorer.scene.scene import Scene
from kernel_explorer.session.document import related

_REST = 0.12  # seconds between readings: as fast as anyone reads, and nearly free for the canvas
_HELD = "it is judged when you let go"

Page = tuple[Step, bool]  # with whether its question is being asked


class Reader(QObject):
    """A goal is met only by the present scene, and only once the gesture that made it has ended."""

    changed = Signal(bool)  # whether it is the page's first reading
    goal_met = Signal(Scene)

    _read = Signal(object, object, object)

    def __init__(self, window: WindowLayout) -> None:
        super().__init__(window)
        self._document = document = window.document
        self.page: Page | None = None
        self.reading, self.has_reading = StepReading({}), False
        self._worker = Worker("lesson", self._take, lambda _, error: document.report_later(error))
        window.closed.connect(self._worker.join)
        self._read.connect(self._receive, Qt.ConnectionType.QueuedConnection)
        document.fit_arrived.connect(self.ask)
        document.gesture_ended.connect(self.ask)

    @property
    def busy(self) -> bool:
        return self._worker.busy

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

    def _take(self, job: tuple[Page, State]) -> None:
        page, state = job

        def checkpoint() -> None:
            if self._worker.stopping or page is not self.page:
                raise Cancelled

        with interruptible(Interrupter(checkpoint)):
            self._read.emit(page, state, read(page[0], state, page[1]))
        self._worker.rest(_REST)

    def _receive(self, page: Page, state: State, reading: StepReading) -> None:
        document = self._document
        read_from, now = ((s.problem, s.pinned, s.view.settings) for s in (state.scene, document.scene))
        current = read_from == now
        if page is not self.page or not (current or self.has_reading):
            return
        if reading.met and not self.reading.met and (document.gesturing or not current):
            reading = replace(reading, met=False, reasons=(_HELD,))
        if reading.met and current and not document.gesturing:
            self.goal_met.emit(state.scene)
        self._publish(reading)

    def _publish(self, reading: StepReading) -> None:
        first, self.has_reading, self.reading = not self.has_reading, True, reading
        self.changed.emit(first)
