"""Writing a lesson. The editor stays open beside the window, where the scenes are set up."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget

from kernel_explorer.basics import InputError
from kernel_explorer.gui import dialogs
from kernel_explorer.gui.background import wait_for
from kernel_explorer.gui.controls.widgets import button, column, described, label, panel, row
from kernel_explorer.gui.teaching.player import Player
from kernel_explorer.gui.teaching.prose_view import ProseView
from kernel_explorer.gui.teaching.step_form import StepForm
from kernel_explorer.lessons import SUFFIX
from kernel_explorer.lessons.draft import draft_path, new_step
from kernel_explorer.lessons.lesson import Lesson, Step, step_entry
from kernel_explorer.lessons.lesson_file import MAX_TEXT, MAX_TITLE, read_lesson, save_lesson
from kernel_explorer.lessons.prose import contents, parse
from kernel_explorer.lessons.vetting import vet, vet_step
from kernel_explorer.pace import Cancelled

if TYPE_CHECKING:
    from kernel_explorer.gui.window import Window

_UNTITLED = "My lesson"


class Editor(QDialog):
    """The lesson in hand is kept as a draft, so closing the editor or the app loses nothing."""

    def __init__(self, window: "Window", player: Player) -> None:
        super().__init__(window)
        self._document, self._player = window.document, player
        self.steps: list[Step] = []
        self._played: Lesson | None = None  # as Play last handed it to the window
        self._goal_fault = ""
        self._unsaved = self._unkept = False
        self.title = described(QLineEdit(_UNTITLED, maxLength=MAX_TITLE), "Lesson title", "The lesson's title.")
        self.list = described(QListWidget(), "Steps", "The lesson's steps, in order.")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setSpacing(2)
        self.form, self.preview = StepForm(), ProseView(self._document, "Preview")
        self.message = label(wrap=True)
        self._typing = QTimer(self, singleShot=True, interval=350)
        self._keeping = QTimer(self, singleShot=True, interval=2000)
        made = {
            name: button(text, tip, run)
            for name, text, tip, run in (
                ("add", "Add this scene", "Add what the window shows now as a new step.", self.add_step),
                ("retake", "Use this scene", "Give this step what the window shows now.", self._retake),
                ("up", "↑", "Move the step up.", lambda: self._move(-1)),
                ("down", "↓", "Move the step down.", lambda: self._move(1)),
                ("remove", "Remove", "Take this step out.", self._remove),
                ("new", "New", "Start another lesson.", self._new),
                ("open", "Open…", "Edit a lesson file.", self._open),
                ("play", "Play from here", "See this step in the window, as a student will.", self._play),
            )
        } | {"save": button("Save…", "Save the lesson as one file, to hand out.", self._save, primary=True)}
        for name, each in made.items():
            each.setObjectName(f"editor-{name}")
        self._need_a_step = [self.form, *(each for name, each in made.items() if name not in ("add", "open", "new"))]
        order = row(made["up"], made["down"], made["remove"])
        steps = panel(column(label("LESSON", "heading"), self.title, self.list, made["add"], made["retake"], order))
        steps.setFixedWidth(self._document.theme.px(220))
        self.preview.setFixedWidth(300)
        foot = row(made["new"], made["open"], self.message, made["play"], made["save"])
        foot.setStretch(2, 1)
        top = row(steps, self.form, column(label("PREVIEW", "heading"), self.preview), spacing=14)
        self.setLayout(column(top, foot, spacing=10, margins=(12, 10, 12, 10)))
        self.setWindowTitle("Write a lesson")
        self.resize(min(1060, window.width()), min(560, window.height()))
        self.list.currentRowChanged.connect(self._show_step)
        self.title.textEdited.connect(self._changed)
        self.form.edited.connect(self._typed)
        self._typing.timeout.connect(self._review)
        self._keeping.timeout.connect(self._keep)
        player.finished.connect(self._lesson_finished)
        self._list(0)
        if draft_path().exists():
            self._attempt(lambda: self._take(read_lesson(draft_path()), unsaved=True))

    @property
    def lesson(self) -> Lesson:
        return Lesson(self.title.text().strip() or _UNTITLED, tuple(self.steps))

    def bring_up(self) -> None:
        self.show()
        self.raise_()
        self.activateWindow()

    def resume(self) -> None:
        """At the step that the window is playing, so that Use this scene goes to the right one."""
        playing = self._player.lesson
        if playing and playing.steps[self._player.index] in self.steps:
            self.list.setCurrentRow(self.steps.index(playing.steps[self._player.index]))
        self.bring_up()

    def add_step(self) -> None:
        place = self.list.currentRow() + 1
        self.steps.insert(place, new_step(self._document.scene, self._document.tool, len(self.steps) + 1))
        self._changed()
        self._list(place)
        self.bring_up()
        self.form.title.setFocus()
        self.form.title.selectAll()

    def shut_down(self) -> None:
        self._keep()

    def hideEvent(self, event: QHideEvent) -> None:
        self._keep()

    def _lesson_finished(self, lesson: Lesson) -> None:
        if lesson is self._played:
            self.bring_up()

    def _attempt(self, action: Callable[[], object]) -> None:
        try:
            with suppress(Cancelled):
                action()
        except InputError as error:
            self._say(str(error), complaint=True)

    def _say(self, text: str, complaint: bool = False) -> None:
        theme = self._document.theme
        self.message.setStyleSheet(f"color: {theme.alarm if complaint else theme.muted}")
        self.message.setText(text[:1].upper() + text[1:] if complaint else text)

    def _list(self, current: int) -> None:
        self.list.blockSignals(True)
        self.list.clear()
        self.list.addItems([step_entry(index, step) for index, step in enumerate(self.steps)])
        self.list.setCurrentRow(min(current, len(self.steps) - 1))
        self.list.blockSignals(False)
        self._show_step()

    def _show_step(self) -> None:
        for widget in self._need_a_step:
            widget.setEnabled(bool(self.steps))
        self._goal_fault = ""
        self.form.display(self.steps[self.list.currentRow()] if self.steps else Step("", self._document.scene))
        self._review()

    def _typed(self) -> None:
        index = self.list.currentRow()
        self.steps[index], self._goal_fault = self.form.written(self.steps[index])
        self.list.item(index).setText(step_entry(index, self.steps[index]))
        self._typing.start()
        self._changed()

    def _review(self) -> None:
        self._typing.stop()
        self._say("" if self.steps else "Set up a scene in the window, then add it.")
        step = self.steps[self.list.currentRow()] if self.steps else Step("", self._document.scene)
        self._attempt(lambda: self._preview(step))

    def _preview(self, step: Step) -> None:
        if len(step.text + step.task) > MAX_TEXT:
            raise InputError(f"a step has at most {MAX_TEXT:,} characters of text.")
        scrolled = self.preview.verticalScrollBar().value()
        names = {run.content: f"‹{run.content}›" for run in contents((step.text, step.task), "number")}
        task = f"\n\n# {'Goal' if step.goal else 'Try it'}\n\n{step.task}" if step.task else ""
        self.preview.display(parse(step.text + task), names, unfolded=True)
        self.preview.verticalScrollBar().setValue(scrolled)
        vet_step(step)
        if self._goal_fault:
            raise InputError(self._goal_fault)

    def _changed(self) -> None:
        self._unsaved = self._unkept = True
        self._keeping.start()

    def _keep(self) -> None:
        self._keeping.stop()
        if self._unkept:
            self._attempt(self._write_draft)

    def _write_draft(self) -> None:
        try:
            draft_path().parent.mkdir(parents=True, exist_ok=True)
            save_lesson(self.lesson, draft_path()) if self.steps else draft_path().unlink(missing_ok=True)
        except OSError as error:
            raise InputError(f"Cannot keep a draft: {error.strerror or error}. Save the lesson elsewhere.") from error
        self._unkept = False

    def _retake(self) -> None:
        """Checks and the solution were about the old scene."""
        index, document = self.list.currentRow(), self._document
        goal = self.steps[index].goal
        goal = goal and replace(goal, solution={})
        self.steps[index] = replace(self.steps[index], scene=document.scene, tool=document.tool, checks=(), goal=goal)
        self._changed()
        self._show_step()
        self._say("This step now has the window's scene.")

    def _move(self, by: int) -> None:
        index = self.list.currentRow()
        if 0 <= index + by < len(self.steps):
            self.steps.insert(index + by, self.steps.pop(index))
            self._changed()
            self._list(index + by)

    def _remove(self) -> None:
        index = self.list.currentRow()
        if not self.steps[index].text or dialogs.confirm(self, "Remove this step and its text?", "Remove"):
            del self.steps[index]
            self._changed()
            self._list(index)

    def _may_replace(self) -> bool:
        text = "The lesson in the editor may have changes that you have not saved."
        return not (self._unsaved and self.steps) or dialogs.confirm(self, text, "Discard them")

    def _take(self, lesson: Lesson, unsaved: bool = False) -> None:
        self.steps, self._unsaved, self._unkept = list(lesson.steps), unsaved, not unsaved
        self.title.setText(lesson.title)
        self.title.setCursorPosition(0)
        self._list(len(self.steps) if unsaved else 0)

    def _new(self) -> None:
        if self._may_replace():
            self._take(Lesson(_UNTITLED, ()))

    def _open(self) -> None:
        def load() -> None:
            path = dialogs.ask_to_open(self, "Edit a lesson", f"Lessons (*{SUFFIX})")
            self._take(wait_for(self, f"Opening {path.name}…", lambda _: read_lesson(path)))

        if self._may_replace():
            self._attempt(load)

    def _vetted(self) -> Lesson:
        if self._goal_fault:
            raise InputError(self._goal_fault)
        lesson = self.lesson
        return wait_for(self, "Checking the lesson…", lambda _: vet(lesson))

    def _play(self) -> None:
        def play() -> None:
            self._played = self._vetted()
            self._player.play(self._played, index=self.list.currentRow())
            self.hide()

        self._attempt(play)

    def _save(self) -> None:
        def save() -> None:
            lesson = self._vetted()
            path = dialogs.ask_to_save(self, "Save the lesson", lesson.title, {SUFFIX: "Lesson"})
            wait_for(self, "Saving…", lambda _: save_lesson(lesson, path))
            self._unsaved = False
            self._say(f"Saved {path.name}. Students open it with File ▸ Open.")

        self._attempt(save)
