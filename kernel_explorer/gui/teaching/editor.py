"""Writing a lesson. The editor stays open beside the window, where the scenes are set up."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget

from kernel_explorer.cancellation import Cancelled
from kernel_explorer.datasets.dataset import same_points
from kernel_explorer.errors import InputError
from kernel_explorer.files.unsaved import Piece
from kernel_explorer.gui.controls.background import wait_for
from kernel_explorer.gui.controls.widgets import button, column, described, label, panel, row
from kernel_explorer.gui.files import dialogs
from kernel_explorer.gui.files.unsaved.keeper import Keeper
from kernel_explorer.gui.files.unsaved.scenes import keep_scene
from kernel_explorer.gui.layout import WindowLayout
from kernel_explorer.gui.teaching.kept_draft import KeptDraft
from kernel_explorer.gui.teaching.player import Player
from kernel_explorer.gui.teaching.prose_view import ProseView
from kernel_explorer.gui.teaching.step_form import StepForm
from kernel_explorer.lessons import SUFFIX
from kernel_explorer.lessons.draft import DraftStep, new_step
from kernel_explorer.lessons.lesson import Lesson, Step, step_entry
from kernel_explorer.lessons.lesson_file import MAX_TEXT, MAX_TITLE, lesson_bytes
from kernel_explorer.lessons.prose import contents, parse
from kernel_explorer.lessons.validation import validate, validate_step
from kernel_explorer.scene.work import Work, has_gallery_points


class LessonEditor(QDialog):
    """The lesson in hand is kept as a draft, so closing the editor or the app loses nothing."""

    def __init__(self, window: WindowLayout, keeper: Keeper, player: Player) -> None:
        super().__init__(window)
        self._document, self._player, self._keeper = window.document, player, keeper
        self._kept = KeptDraft(self, keeper)
        self._played: Lesson | None = None  # as Play last handed it to the window
        self._played_from: list[object] = []  # the identities of its steps
        self.title = described(QLineEdit(maxLength=MAX_TITLE), "Lesson title", "The lesson's title.")
        self.list = described(QListWidget(), "Steps", "The lesson's steps, in order.")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setSpacing(2)
        self.form, self.preview = StepForm(), ProseView(self._document, "Preview")
        self.message = label(wrap=True)
        self._typing = QTimer(self, singleShot=True, interval=350)
        made = {
            name: button(text, tip, run)
            for name, text, tip, run in (
                ("add", "Add this scene", "Add what the window shows now as a new step.", self.add_step),
                ("retake", "Use this scene", "Give this step what the window shows now.", self._retake),
                ("up", "↑", "Move the step up.", lambda: self._move(-1)),
                ("down", "↓", "Move the step down.", lambda: self._move(1)),
                ("remove", "Remove", "Take this step out.", self._remove),
                ("new", "New", "Start another lesson.", lambda: self._replace(self._kept.start_new)),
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
        self.title.textEdited.connect(lambda title: self._kept.change(title=title))
        self.form.edited.connect(self._typed)
        self._typing.timeout.connect(self._review)
        player.finished.connect(self._lesson_finished)
        self._show_draft()

    @property
    def steps(self) -> list[Step]:
        return [each.step for each in self._kept.draft.steps]

    @property
    def piece(self) -> Path | None:
        return self._kept.path

    def bring_up(self) -> None:
        self.show()
        self.raise_()
        self.activateWindow()

    def resume(self) -> None:
        """At the step that the window is playing, so that Use this scene goes to the right one."""
        self._begin()
        identities = [each.identity for each in self._kept.draft.steps]
        if self._played and self._player.lesson is self._played:
            with suppress(ValueError):  # it has been removed
                self.list.setCurrentRow(identities.index(self._played_from[self._player.index]))
        self.bring_up()

    def restore(self, piece: Piece) -> None:
        self.bring_up()
        self._replace(lambda: self._kept.restore(piece))

    def add_step(self) -> None:
        self._begin()
        place, document = self.list.currentRow() + 1, self._document
        self._splice(place, place, DraftStep(new_step(document.scene, document.tool, len(self.steps) + 1)))
        self._list(place)
        self.bring_up()
        self.form.title.setFocus()
        self.form.title.selectAll()

    def _begin(self) -> None:
        if not self._kept.begun:
            self._replace(self._kept.resume)

    def _lesson_finished(self, lesson: Lesson) -> None:
        if lesson is self._played:
            self.bring_up()

    @contextmanager
    def _refusals(self) -> Iterator[None]:
        """Bad input becomes the editor's message, and a cancelled job nothing at all."""
        try:
            with suppress(Cancelled):
                yield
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

    def _show_draft(self) -> None:
        """An unsaved draft opens at its end, where the writing goes on."""
        self.title.setText(self._kept.draft.title)
        self.title.setCursorPosition(0)
        self._list(len(self.steps) if self._kept.path else 0)

    def _current(self) -> DraftStep:
        steps = self._kept.draft.steps
        return steps[self.list.currentRow()] if steps else DraftStep(Step("", self._document.scene))

    def _splice(self, start: int, stop: int, *new: DraftStep) -> None:
        steps = self._kept.draft.steps
        self._kept.change(steps=(*steps[:start], *new, *steps[stop:]))

    def _show_step(self) -> None:
        for widget in self._need_a_step:
            widget.setEnabled(bool(self.steps))
        self.form.display(self._current())
        self._review()

    def _typed(self) -> None:
        index, written = self.list.currentRow(), self.form.written(self._current())
        self._splice(index, index + 1, written)
        self.list.item(index).setText(step_entry(index, written.step))
        self._typing.start()

    def _review(self) -> None:
        self._typing.stop()
        self._say("" if self.steps else "Set up a scene in the window, then add it.")
        with self._refusals():
            self._preview(self._current())

    def _preview(self, drafted: DraftStep) -> None:
        step = drafted.step
        if len(step.text + step.task) > MAX_TEXT:
            raise InputError(f"a step has at most {MAX_TEXT:,} characters of text.")
        scrolled = self.preview.verticalScrollBar().value()
        names = {run.content: f"‹{run.content}›" for run in contents((step.text, step.task), "number")}
        task = f"\n\n# {'Goal' if drafted.goal_text.strip() else 'Try it'}\n\n{step.task}" if step.task else ""
        self.preview.display(parse(step.text + task), names, unfolded=True)
        self.preview.verticalScrollBar().setValue(scrolled)
        validate_step(drafted.finished())

    def _retake(self) -> None:
        index, document, old = self.list.currentRow(), self._document, self._current()
        step = replace(old.step, scene=document.scene, tool=document.tool)
        self._splice(index, index + 1, replace(old, step=step))
        held = has_gallery_points(old.step.scene) or any(
            same_points(old.step.scene.data, each.scene.data) for each in self.steps
        )
        if not held:  # the editor has no undo, and this may have been the only copy of the points
            keep_scene(self._keeper, old.step.scene, Work(None), old.step.title)
        if self._player.lesson is self._played and self._player.piece:  # those changes are now in the draft
            self._keeper.drop(self._player.piece)
        self._show_step()
        self._say("This step now has the window's scene." + " Its old one is in File ▸ Replaced work." * (not held))

    def _move(self, by: int) -> None:
        index, steps = self.list.currentRow(), self._kept.draft.steps
        first = min(index, index + by)
        if 0 <= first < len(steps) - 1:
            self._splice(first, first + 2, steps[first + 1], steps[first])
            self._list(index + by)

    def _remove(self) -> None:
        index, drafted = self.list.currentRow(), self._current()
        if dialogs.confirm(self, f"Remove “{drafted.step.title}”, with its text and its scene?", "Remove"):
            self._splice(index, index + 1)
            self._list(index)

    def _replace(self, change: Callable[[], None]) -> None:
        """Nothing is asked, since an unsaved draft that gives way to another is kept."""
        with self._refusals():
            unsaved = self._kept.path
            change()
            self._show_draft()
            if unsaved:
                self._say("The draft that you had is kept in File ▸ Replaced work.")

    def _open(self) -> None:
        self._replace(lambda: self._kept.open(dialogs.ask_to_open(self, "Edit a lesson", f"Lessons (*{SUFFIX})")))

    def _validated(self) -> Lesson:
        draft = self._kept.draft
        return wait_for(self, "Checking the lesson…", lambda _: validate(draft.finished()))

    def _play(self) -> None:
        with self._refusals():
            self._played, self._played_from = self._validated(), [each.identity for each in self._kept.draft.steps]
            self._player.play(self._played, self.list.currentRow())
            self.hide()

    def _save(self) -> None:
        with self._refusals():
            lesson = self._validated()
            name = self._kept.save(wait_for(self, "Saving…", lambda _: lesson_bytes(lesson))).name
            self._say(f"Saved {name}. Students open it with File ▸ Open.")
