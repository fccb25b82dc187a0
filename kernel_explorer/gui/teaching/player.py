"""Taking a lesson: the place in it, and the readings that keep its numbers and goals live."""

from dataclasses import replace
from hashlib import sha256
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, Signal

from kernel_explorer.engine.worker import Worker
from kernel_explorer.gui.document import related
from kernel_explorer.gui.preferences import preferences
from kernel_explorer.gui.teaching.panel import LessonPanel
from kernel_explorer.gui.teaching.stage import Stage
from kernel_explorer.lessons.lesson import Lesson, Step
from kernel_explorer.lessons.replay import Reading, read
from kernel_explorer.lessons.state import State
from kernel_explorer.pace import Cancelled, Pace, paced

if TYPE_CHECKING:
    from kernel_explorer.gui.window import Window

_REST = 0.12  # seconds between readings: as fast as anyone reads, and nearly free for the canvas


class Player(QObject):
    finished = Signal(object)  # the lesson

    _read = Signal(object, object, object)
    _failed = Signal(object)

    def __init__(self, window: "Window", stage: Stage) -> None:
        super().__init__(window)
        self._window, self._stage, self.document = window, stage, window.document
        self.lesson: Lesson | None = None
        self.index = 0
        self.reached: set[int] = set()  # the steps whose goal has been met at some time
        self._key = ""
        self._own_tool = "add"
        self._reader: Worker[tuple[Step, State]] = Worker("lesson", self._take_reading, self._reading_failed)
        self.panel = LessonPanel(window, self, stage)
        window.body.insertWidget(0, self.panel)
        self._read.connect(self._show_reading, Qt.ConnectionType.QueuedConnection)
        self._failed.connect(self.document.report, Qt.ConnectionType.QueuedConnection)
        self.document.changed.connect(self._scene_changed)
        self.document.fit_arrived.connect(self._ask_for_reading)

    @property
    def busy(self) -> bool:
        return self._reader.busy

    def play(self, lesson: Lesson, identity: str = "", index: int | None = None) -> None:
        """The place and the goals reached are remembered under `identity`, if there is one."""
        if self.lesson is None:
            self._own_tool = self.document.tool
        self._key = identity and f"lessons/{sha256(identity.encode(errors='replace')).hexdigest()[:16]}"
        kept = str(preferences().value(self._key, "")).split() if self._key else []
        place, *reached = [int(word) for word in kept if word.isdecimal()] or [0]
        self.lesson, self.reached = lesson, set(reached)
        self.go(min(place if index is None else index, len(lesson.steps) - 1))

    def go(self, index: int) -> None:
        assert self.lesson
        self.index, step = index, self.lesson.steps[index]
        self._window.banner.withdraw()
        self.document.borrow(step.scene)
        self.document.point(tool=step.tool, current_class=0)
        self._stage.set_step(step)
        self.panel.show_step()
        self._window.canvas.setFocus()
        self._remember()
        self._ask_for_reading()

    def turn(self, by: int) -> None:
        """Past either end nothing happens, so that a clicker cannot fall out of a lecture."""
        if self.lesson and 0 <= self.index + by < len(self.lesson.steps):
            self.go(self.index + by)

    def reset(self) -> None:
        self.go(self.index)

    def leave(self) -> None:
        self.document.borrow(None)

    def finish(self) -> None:
        """A finished lesson opens at its start again, with its ticks."""
        lesson, self.index = self.lesson, 0
        self._remember()
        self.leave()
        self.finished.emit(lesson)

    def shut_down(self) -> None:
        self._reader.join()

    def _remember(self) -> None:
        if self._key:
            preferences().setValue(self._key, " ".join(map(str, [self.index, *sorted(self.reached)])))

    def _scene_changed(self) -> None:
        if self.lesson and self.document.history is self.document.own_history:  # by Leave, or by File ▸ Open
            self.lesson = None
            self._stage.set_step(None)
            self.document.point(tool=self._own_tool)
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
            self.panel.show_reading(Reading({}))
        elif current or (self.panel.has_reading and related(fitted.scene, scene)):
            shown = scene if current else replace(fitted.scene, view=scene.view, pinned=scene.pinned)
            self._reader.post((step, State(replace(fitted, scene=shown), step.scene)))

    def _take_reading(self, job: tuple[Step, State]) -> None:
        def checkpoint() -> None:
            if self._reader.stopping or job[0] is not self._stage.step:
                raise Cancelled

        with paced(Pace(checkpoint)):
            self._read.emit(*job, read(*job))
        self._reader.rest(_REST)

    def _reading_failed(self, job: tuple[Step, State], error: Exception) -> None:
        self._failed.emit(error)

    def _show_reading(self, step: Step, state: State, reading: Reading) -> None:
        present = self.document.scene
        read_from, now = ((s.problem, s.pinned, s.view.settings) for s in (state.scene, present))
        current = read_from == now
        if step is not self._stage.step or not (current or self.panel.has_reading):
            return
        if not current:  # its numbers will do, but it can only take a verdict away
            reading = replace(reading, met=reading.met and self.panel.met)
        if reading.met and self.index not in self.reached:
            self.reached.add(self.index)
            self._remember()
        self.panel.show_reading(reading)
