"""Writing a lesson. Scenes are set up in the window, for which the editor steps aside."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QItemSelectionModel, Qt, QTimer
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QScrollArea

from kernel_explorer.cancellation import Cancelled
from kernel_explorer.datasets.dataset import same_points
from kernel_explorer.errors import InputError
from kernel_explorer.files.unsaved import Piece
from kernel_explorer.gui.controls.background import Progress, wait_for
from kernel_explorer.gui.controls.widgets import Menu, button, column, described, label, link, panel, row
from kernel_explorer.gui.files import dialogs
from kernel_explorer.gui.layout import WindowLayout
from kernel_explorer.gui.teaching.editing.kept_draft import KeptDraft
from kernel_explorer.gui.teaching.editing.step_form import StepForm
from kernel_explorer.gui.teaching.prose_view import ProseView
from kernel_explorer.lessons import SUFFIX
from kernel_explorer.lessons.catalogue import shipped_names, shipped_path, shipped_title
from kernel_explorer.lessons.draft import DraftStep, new_step, new_step_without_scene, with_solution
from kernel_explorer.lessons.homework.class_check import personal_findings
from kernel_explorer.lessons.homework.doubts import Doubt, doubt_about
from kernel_explorer.lessons.homework.shipped import practice_notice
from kernel_explorer.lessons.lesson import Lesson, Step, step_entry
from kernel_explorer.lessons.lesson_file import MAX_TEXT, MAX_TITLE, read_lesson
from kernel_explorer.lessons.moves import moves_between
from kernel_explorer.lessons.pictures import picture_from_file
from kernel_explorer.lessons.prose import contents, parse
from kernel_explorer.lessons.replay import Finding, findings
from kernel_explorer.lessons.validation import validate, validate_step
from kernel_explorer.scene.work import Work, has_gallery_points
from kernel_explorer.session.messages import Reply
from kernel_explorer.session.teaching.player import Player
from kernel_explorer.session.unsaved.keeper import Keeper
from kernel_explorer.session.unsaved.scenes import keep_scene

_MESSAGE_LINES = 6
_WAY_BACK = "editor"  # the key of the offer that stands in for the editor


class LessonEditor(QDialog):
    """The lesson in hand is kept as a draft, so closing the editor or the app loses nothing."""

    def __init__(self, window: WindowLayout, keeper: Keeper, player: Player) -> None:
        super().__init__(window)
        self._document, self._player, self._keeper = window.document, player, keeper
        self._notices, self._stage = window.session.messages, window.session.stage
        self._kept = KeptDraft(self, keeper)
        self._played: Lesson | None = None  # as Play last handed it to the window
        self._played_from: list[str] = []  # the ids of its steps
        self.title = described(QLineEdit(maxLength=MAX_TITLE), "Lesson title", "The lesson's title.")
        self.list = described(QListWidget(), "Steps", "The lesson's steps, in order.")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setSpacing(2)
        self.list.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.courses = Menu(
            "Copy a course", "Start from a copy of a course that comes with the app.", self._copy_course
        )
        self.courses.setPlaceholderText("Copy a course…")
        self.courses.setMinimumContentsLength(11)
        self.courses.view().setMinimumWidth(280)
        self._offer_courses()
        self.form, self.preview = StepForm(), ProseView(self._document, "Preview")
        self.message = label(wrap=True)
        self._messages = QScrollArea(widgetResizable=True)  # Check can have many
        self._messages.setWidget(panel(column(self.message, None, spacing=0), "panel"))
        self._messages.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._separate = link(
            "Copy as a separate lesson",
            "Changes and new titles keep students' work. For another week's homework, start a lesson of its own.",
            lambda: self._replace(lambda: self._kept.start_separate(self._kept.draft)),
        )
        self._separate.setObjectName("editor-separate")
        self._typing = QTimer(self, singleShot=True, interval=350)
        made = {
            name: button(text, tip, run)
            for name, text, tip, run in (
                ("aside", "Set up a scene…", "Put the editor aside while you work in the window.", self._step_aside),
                ("add", "Add this scene", "Add what the window shows now as a new step.", self.add_step),
                ("add-text", "Add a step without a scene", "Words, formulas and pictures alone.", self._add_text),
                ("retake", "Use this scene", "Give this step what the window shows now.", self._retake),
                ("up", "↑", "Move the step up.", lambda: self._move(-1)),
                ("down", "↓", "Move the step down.", lambda: self._move(1)),
                ("remove", "Remove", "Take out the selected steps. Shift+click selects several.", self._remove),
                ("new", "New", "Start another lesson.", lambda: self._replace(self._kept.start_new)),
                ("open", "Open…", "Edit a lesson file.", self._open),
                ("check", "Check", "Replay every step, and try each solution and answer.", self._check),
                ("student", "Student copy…", "Save a copy with no answers or solutions.", self._save_student_copy),
                ("play", "Play from here", "See this step in the window, as a student will.", self._play),
            )
        } | {"save": button("Save…", "Save the lesson as one file.", self._save, primary=True)}
        for name, each in made.items():
            each.setObjectName(f"editor-{name}")
        always = ("aside", "add", "add-text", "open", "new")
        self._need_a_step = [self.form, *(each for name, each in made.items() if name not in always)]
        order = row(made["up"], made["down"], made["remove"])
        heading = label("LESSON", "heading")
        scenes = (made[name] for name in ("aside", "add", "add-text", "retake"))
        steps = panel(column(heading, self.title, self._separate, self.list, *scenes, order))
        steps.setFixedWidth(self._document.theme.px(220))
        self.preview.setFixedWidth(300)
        foot = row(
            made["new"],
            made["open"],
            self.courses,
            None,
            *(made[name] for name in ("check", "play", "student", "save")),
        )
        top = row(steps, self.form, column(label("PREVIEW", "heading"), self.preview), spacing=14)
        self.setLayout(column(top, self._messages, foot, spacing=8, margins=(12, 10, 12, 10)))
        self.setWindowTitle("Write a lesson")
        self.resize(min(1160, window.width()), min(600, window.height()))
        self.list.currentRowChanged.connect(self._show_step)
        self.title.textEdited.connect(lambda title: self._kept.change(title=title))
        self.form.edited.connect(self._typed)
        self.form.words.picture_requested.connect(self._insert_picture)
        self.form.question.other_scene_requested.connect(self._show_while_asking)
        self.form.question.overruled.connect(self._overrule)
        self.form.goal.record_requested.connect(self._record_solution)
        self.form.goal.checks_removed.connect(lambda: self._put(self._changed(checks=())))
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
        self._notices.retract(_WAY_BACK)
        self.show()
        self.raise_()
        self.activateWindow()

    def resume(self) -> None:
        """At the step that the window is playing, so that Use this scene goes to the right one."""
        self._begin()
        ids = [step.id for step in self.steps]
        if self._played and self._player.lesson is self._played:
            with suppress(ValueError):  # it has been removed
                self.list.setCurrentRow(ids.index(self._played_from[self._player.index]))
        self.bring_up()

    def restore(self, piece: Piece) -> None:
        self.bring_up()
        self._replace(lambda: self._kept.restore(piece))

    def add_step(self) -> None:
        if self._has_no_scene_to_take():
            return
        self._begin()
        self._insert(new_step(self._document.scene, self._document.tool, len(self.steps) + 1))

    def _add_text(self) -> None:
        self._insert(new_step_without_scene(len(self.steps) + 1))

    def _insert(self, step: Step) -> None:
        place = self.list.currentRow() + 1
        self._splice(place, place, DraftStep(step))
        self._list(place)
        self.bring_up()
        self.form.show_page("text")
        self.form.words.title.setFocus()
        self.form.words.title.selectAll()

    def _step_aside(self) -> None:
        """A notice over the picture leads back."""
        add = Reply("Add as a step", "Add what the window shows as a new step.", self.add_step)
        back = Reply("Back to the editor", "There you can also use it for a step, or as a solution.", self.resume)
        self.hide()
        self._notices.withdraw()
        self._notices.offer("Set up the scene.", [add, back], _WAY_BACK, first=True)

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
        line = self.message.fontMetrics().lineSpacing()
        needed = self.message.heightForWidth(self.width() - 50)
        self._messages.setFixedHeight(min(max(line, needed), _MESSAGE_LINES * line) + line // 2)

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

    def _changed(self, **changes: Any) -> DraftStep:
        return replace(self._current(), step=replace(self._current().step, **changes))

    def _put(self, drafted: DraftStep) -> None:
        self._splice(self.list.currentRow(), self.list.currentRow() + 1, drafted)
        self._show_step()

    def _show_step(self) -> None:
        for widget in self._need_a_step:
            widget.setEnabled(bool(self.steps))
        self._separate.setVisible(self._kept.has_file)
        self.form.display(self._current())
        self._review()

    def _typed(self) -> None:
        index, written = self.list.currentRow(), self.form.written(self._current())
        self._splice(index, index + 1, written)
        self.list.item(index).setText(step_entry(index, written.step))
        self._typing.start()

    def _review(self) -> None:
        self._typing.stop()
        self._say(
            "" if self.steps else "A step starts from a scene. Press “Set up a scene…”, or add the one in the window."
        )
        self.form.question.show_doubt(None)
        with self._refusals():
            self._preview(self._current())
            self.form.question.show_doubt(self._doubt())

    def _preview(self, drafted: DraftStep) -> None:
        step = drafted.step
        if sum(map(len, step.texts)) > MAX_TEXT:
            raise InputError(f"a step has at most {MAX_TEXT:,} characters of text.")
        scrolled = self.preview.verticalScrollBar().value()
        names = {run.content: f"‹{run.content}›" for run in contents(step.texts, "number")}
        task = f"\n\n# {'Goal' if drafted.goal_rows else 'Try it'}\n\n{step.task}" if step.task else ""
        asked = ""
        if step.question and drafted.asks:
            options = (f"- {each.text}" for each in step.question.options if step.question.kind == "choice")
            asked = "\n\n".join(["", "# Question", step.question.prompt, *options, step.question.explanation])
        self.preview.pictures = step.pictures
        self.preview.display(parse(step.text + asked + task), names, unfolded=True)
        self.preview.verticalScrollBar().setValue(scrolled)
        validate_step(drafted.finished())

    def _has_no_scene_to_take(self) -> bool:
        """While a question is open, the window's scene is not the step's own, or not to be given away."""
        if not self._stage.scene_shown:
            text = "The window shows a step without a scene. Leave the lesson, or turn to another step."
        elif self._document.asking:
            text = "A question is open in the window. Answer it first."
        else:
            return False
        self._say(text, complaint=True)
        self._document.announced.emit(text, True)
        return True

    def _retake(self) -> None:
        if self._has_no_scene_to_take():
            return
        index, document, old = self.list.currentRow(), self._document, self._current()
        step = replace(old.step, scene=document.scene, tool=document.tool, has_scene=True)
        self._splice(index, index + 1, replace(old, step=step))
        held = (
            not old.step.has_scene
            or has_gallery_points(old.step.scene)
            or any(same_points(old.step.scene.data, each.scene.data) for each in self.steps)
        )
        if not held:  # the editor has no undo, and this may have been the only copy of the points
            keep_scene(self._keeper, old.step.scene, Work(None), old.step.title)
        if self._player.lesson is self._played and self._player.piece:  # those changes are now in the draft
            self._keeper.drop(self._player.piece)
        self._show_step()
        self._say("This step now has the window's scene." + ("" if held else " Its old one is in File ▸ History."))

    def _move(self, by: int) -> None:
        index, steps = self.list.currentRow(), self._kept.draft.steps
        first = min(index, index + by)
        if 0 <= first < len(steps) - 1:
            self._splice(first, first + 2, steps[first + 1], steps[first])
            self._list(index + by)

    def _remove(self) -> None:
        indices = {each.row() for each in self.list.selectedIndexes()} or {self.list.currentRow()}
        named = f"“{self.steps[min(indices)].title}”, with its text and its scene"
        if dialogs.confirm(self, f"Remove {f'these {len(indices)} steps' if len(indices) > 1 else named}?", "Remove"):
            self._kept.change(steps=self._kept.draft.without(indices).steps)
            self._list(min(indices))

    def _insert_picture(self) -> None:
        with self._refusals():
            path = dialogs.ask_to_open(self, "Insert a picture", "Pictures (*.png *.jpg *.jpeg)")
            content, pictures = (
                wait_for(self, "Reading…", lambda _: picture_from_file(path)),
                self._current().step.pictures,
            )
            name = next(name for count in itertools.count(1) if (name := f"picture-{count}") not in pictures)
            index = self.list.currentRow()
            self._splice(index, index + 1, self._changed(pictures={**pictures, name: content}))
            self.form.words.text.insertPlainText(f"\n\n![What it shows]({name})\n\n")

    def _show_while_asking(self) -> None:
        if moves := moves_between(self._current().step.scene, self._document.scene):
            self.form.question.show_while_asking(moves)
        else:
            self._say("the window shows this step's own scene. Change it with “Set up a scene…” first.", complaint=True)

    def _record_solution(self) -> None:
        with self._refusals():
            drafted, scene = self._current(), self._document.scene
            self._put(wait_for(self, "Trying it…", lambda _: with_solution(drafted, scene)))
            self._say("The window's scene meets the goal, and is now its solution.")

    def _check(self) -> None:
        """It says all that `--check` says, and goes to the first step that has a fault, or else a note."""
        with self._refusals():
            lesson = self._validated()
            found = wait_for(self, "Checking…", lambda progress: _all_findings(lesson, progress))
            if not found:
                self._say("Every step is sound.")
                return
            found.sort(key=lambda each: each.kind == "note")
            self.list.setCurrentRow(found[0].index, QItemSelectionModel.SelectionFlag.ClearAndSelect)
            lines = [f"Note: {each.text}" if each.kind == "note" else each.text for each in found]
            if found[0].kind == "note":
                lines.insert(0, "No step has a fault, but a student can do more than you may intend.")
            self._say("\n".join(line[:1].upper() + line[1:400] for line in lines), complaint=found[0].kind != "note")

    def _offer_courses(self) -> None:
        self.courses.offer([(shipped_title(name), name) for name in shipped_names()], None)

    def _copy_course(self, name: str) -> None:
        self._offer_courses()
        self._replace(lambda: self._kept.start_from(read_lesson(shipped_path(name))))
        self.list.setCurrentRow(0, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def _replace(self, change: Callable[[], None]) -> None:
        """Nothing is asked, since an unsaved draft that gives way to another is kept."""
        with self._refusals():
            unsaved = self._kept.path
            change()
            self._show_draft()
            if unsaved:
                self._say("The draft that you had is kept in File ▸ History.")

    def _open(self) -> None:
        self._replace(lambda: self._kept.open(dialogs.ask_to_open(self, "Edit a lesson", f"Lessons (*{SUFFIX})")))

    def _validated(self) -> Lesson:
        draft = self._kept.draft
        return wait_for(self, "Checking the lesson…", lambda _: validate(draft.finished()))

    def _play(self) -> None:
        with self._refusals():
            self._played, self._played_from = self._validated(), [step.id for step in self.steps]
            self._player.play(self._played, self.list.currentRow())
            self.hide()

    def _save(self) -> None:
        with self._refusals():
            lesson = self._validated()
            name = self._kept.save(lesson).name
            self._show_step()
            if lesson.sets_work:
                self._say(f"Saved {name}. It holds the answers: for homework, hand out a student copy.")
            else:
                self._say(f"Saved {name}. Students open it with File ▸ Open.")

    def _save_student_copy(self) -> None:
        with self._refusals():
            lesson = self._validated()
            path = self._kept.save_student_copy(lesson)
            self._show_step()
            saved = f"Saved {path.name}, with no answers or solutions. Students open it with File ▸ Open."
            self._say(f"{saved}\n{practice_notice(lesson)}".strip())

    def _doubt(self) -> Doubt | None:
        return doubt_about(self._current().finished(), self._kept.draft.editions)

    def _overrule(self) -> None:
        with self._refusals():
            if (doubt := self._doubt()) and (question := self._current().step.question):
                self._kept.change(editions=doubt.editions)
                self._put(self._changed(question=replace(question, id=doubt.question_id)))
                self._say("That holds once you save.")


def _all_findings(lesson: Lesson, progress: Progress) -> list[Finding]:
    found = []
    for index in range(len(lesson.steps)):
        progress(index / len(lesson.steps))
        found += findings(lesson, index)
    return found + personal_findings(lesson)
