"""Taking a lesson: turning its pages, and reading each step's numbers and goal from the latest fit."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal

from kernel_explorer.cancellation import Cancelled, Interrupter, interruptible
from kernel_explorer.engine.worker import Worker
from kernel_explorer.gui.document import refusals, related
from kernel_explorer.gui.files.unsaved.keeper import Keeper
from kernel_explorer.gui.files.unsaved.scenes import REPLACED, KeptHistory
from kernel_explorer.gui.layout import WindowLayout
from kernel_explorer.gui.teaching.progress import Progress, StepHistories
from kernel_explorer.gui.teaching.stage import Stage
from kernel_explorer.lessons.lesson import Lesson, Step, step_name
from kernel_explorer.lessons.lesson_file import naming
from kernel_explorer.lessons.replay import StepReading, read
from kernel_explorer.lessons.state import State
from kernel_explorer.lessons.validation import validate_step
from kernel_explorer.scene.scene import Scene

_REST = 0.12  # seconds between readings: as fast as anyone reads, and nearly free for the canvas
_AS_LEFT = "This step is as you left it. Reset (R) starts it afresh."


class Player(QObject):
    """Shows a lesson's steps in the window. The lesson's panel follows it through these signals."""

    step_shown = Signal()
    reading_shown = Signal(object, bool)  # the StepReading, and whether it is the step's first
    finished = Signal(object)  # the lesson

    _read = Signal(object, object, object)

    def __init__(self, window: WindowLayout, stage: Stage, keeper: Keeper) -> None:
        super().__init__(window)
        self._window, self._stage, self.document = window, stage, window.document
        self.index = 0
        self.has_reading = self.met = False  # of the step on show
        self.reached: set[int] = set()  # the steps whose goal has been met at some time
        self._progress: Progress | None = None
        self._histories = StepHistories(window, keeper)
        self._kept: KeptHistory | None = None  # of the step on show
        self._own_tool = "add"
        self._reader = Worker("lesson", self._take_reading, lambda _, error: self.document.report_later(error))
        window.closed.connect(self._reader.join)
        self._read.connect(self._show_reading, Qt.ConnectionType.QueuedConnection)
        self.document.changed.connect(self._scene_changed)
        self.document.fit_arrived.connect(self._ask_for_reading)

    @property
    def lesson(self) -> Lesson | None:
        return self._progress.lesson if self._progress else None

    @property
    def piece(self) -> Path | None:
        """Where the changes to the step on show are kept."""
        return self._kept.path if self._kept else None

    def play(self, lesson: Lesson, index: int | None = None, name: str = "") -> None:
        """At `index`, or else where it was left. `name` is a shipped lesson's, or the file's path."""
        progress = Progress(lesson)
        if name:
            progress.migrate(name)
        self._show(progress, progress.place if index is None else index)

    def go(self, index: int) -> None:
        assert self._progress
        self._show(self._progress, index)

    def turn(self, by: int) -> None:
        """Past either end nothing happens, so that a clicker cannot fall out of a lecture."""
        if self.lesson and 0 <= self.index + by < len(self.lesson.steps):
            self.go(self.index + by)

    def reset(self) -> None:
        """As an undoable step."""
        if self._kept and (self._kept.unsaved or self._kept.history.can_undo or self._kept.history.can_redo):
            self._kept.reset()
        self.go(self.index)

    def start_over(self) -> None:
        """Each step is reset in its own history. Undoing any of those resets takes them all back."""
        progress, place, reached = self._progress, self.index, self.reached
        assert progress
        before: list[tuple[KeptHistory, Scene]] = []

        def take_back() -> None:
            while before:
                kept, scene = before.pop()
                kept.bring_back(scene, take_back)
            progress.tick(reached)
            self.go(place if self.lesson and place < len(self.lesson.steps) else 0)

        with refusals(self.document):
            steps = [self._histories.of(progress, index)[0] for index in {0, *self._histories.changed(progress)}]
            for kept in steps:
                before.append((kept, kept.history.scene))
                kept.reset(take_back)
            progress.clear_ticks()
            self.go(0)
            self.document.announced.emit("The lesson starts afresh. Undo brings back your changes and ticks.", False)

    def leave(self) -> None:
        self.document.show_history(None)

    def finish(self) -> None:
        """A finished lesson opens at its start again, with its ticks."""
        assert self._progress
        lesson, self._progress.place = self.lesson, 0
        self.leave()
        self.finished.emit(lesson)

    def _show(self, progress: Progress, index: int) -> None:
        step, document = progress.lesson.steps[index], self.document
        with refusals(document):
            with naming(step_name(index, step.title)):  # for speed, a shipped lesson is checked only step by step
                validate_step(step, typeset_formulas=False)
            kept, complaint = self._histories.of(progress, index)
            turned = kept is not self._kept
            if self._progress is None:
                self._own_tool = document.tool
            self._progress, self._kept, self.index, self.reached = progress, kept, index, progress.reached
            progress.place = index
            self._window.banner.withdraw()
            document.show_history(kept.history)
            document.set_interaction(tool=step.tool, current_class=0)
            self._stage.set_step(step)
            self.has_reading = self.met = False
            self.step_shown.emit()
            self._window.canvas.setFocus()
            self._ask_for_reading()
            if complaint or (turned and kept.unsaved and not self._stage.presenting):
                document.announced.emit(complaint or _AS_LEFT, bool(complaint))

    def _scene_changed(self) -> None:
        if self._kept and self._kept.update():
            self.document.announced.emit(REPLACED, False)
        if self.lesson and not self.document.in_lesson:  # by Leave, or by File ▸ Open
            self._progress = self._kept = None
            self._stage.set_step(None)
            self.document.set_interaction(tool=self._own_tool)
            self._window.canvas.setFocus()
        elif self.document.current:
            self._ask_for_reading()

    def _ask_for_reading(self) -> None:
        """During a drag the fit is an edit behind, as the picture is. A fit of another step is never read."""
        step, fitted, scene = self._stage.step, self.document.fitted, self.document.scene
        if self.lesson is None or step is not self.lesson.steps[self.index]:
            return
        current = self.document.current is not None
        if fitted is None:
            self._publish(StepReading({}))
        elif current or (self.has_reading and related(fitted.scene, scene)):
            shown = scene if current else replace(fitted.scene, view=scene.view, pinned=scene.pinned)
            self._reader.post((step, State(replace(fitted, scene=shown), step.scene)))

    def _take_reading(self, job: tuple[Step, State]) -> None:
        def checkpoint() -> None:
            if self._reader.stopping or job[0] is not self._stage.step:
                raise Cancelled

        with interruptible(Interrupter(checkpoint)):
            self._read.emit(*job, read(*job))
        self._reader.rest(_REST)

    def _show_reading(self, step: Step, state: State, reading: StepReading) -> None:
        present = self.document.scene
        read_from, now = ((s.problem, s.pinned, s.view.settings) for s in (state.scene, present))
        current = read_from == now
        if step is not self._stage.step or not (current or self.has_reading):
            return
        if not current:  # its numbers will do, but it can only take a verdict away
            reading = replace(reading, met=reading.met and self.met)
        if reading.met and self._progress and self.index not in self.reached:
            self.reached.add(self.index)
            self._progress.tick([self.index])
        self._publish(reading)

    def _publish(self, reading: StepReading) -> None:
        first, self.has_reading, self.met = not self.has_reading, True, reading.met
        self.reading_shown.emit(reading, first)
