"""A class's marks in the window: who earned what, what the class missed, and each student's scenes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QDialog, QMenu, QPlainTextEdit, QStackedWidget

from kernel_explorer.cancellation import Cancelled, checkpoint
from kernel_explorer.errors import InputError
from kernel_explorer.files.atomic import write_atomically
from kernel_explorer.files.versions import same_file
from kernel_explorer.formatting import counted, printable
from kernel_explorer.gui.controls.background import Progress, paint_with_progress, wait_for
from kernel_explorer.gui.controls.segments import Segments
from kernel_explorer.gui.controls.widgets import button, column, described, label, panel, row, set_shown
from kernel_explorer.gui.event_loop import follow
from kernel_explorer.gui.files import dialogs
from kernel_explorer.gui.layout import WindowLayout
from kernel_explorer.gui.teaching.grade_tables import LEAD, fill_marks, fill_missed, new_table, notes
from kernel_explorer.gui.teaching.hand_marking import HandMarking
from kernel_explorer.gui.teaching.stills import feedback_still
from kernel_explorer.lessons.answers import AnswerKey, guess_of
from kernel_explorer.lessons.homework.class_grading import ClassGrading
from kernel_explorer.lessons.homework.class_picture import class_picture
from kernel_explorer.lessons.homework.collecting import Submission
from kernel_explorer.lessons.homework.feedback import write_feedback
from kernel_explorer.lessons.homework.gradebooks import GRADEBOOKS, gradebook_bytes, gradebook_warnings
from kernel_explorer.lessons.homework.grading import Graded, Grader, Item
from kernel_explorer.lessons.homework.hand_in import content_of
from kernel_explorer.lessons.homework.marking import Attempt, Mark
from kernel_explorer.lessons.homework.marks import columns, marks_bytes, marks_text, missed, summary
from kernel_explorer.lessons.homework.model_answers import check_answers
from kernel_explorer.lessons.homework.roster import Roster, read_roster
from kernel_explorer.lessons.homework.shipped import practice_notice
from kernel_explorer.lessons.homework.uploads import Platform
from kernel_explorer.lessons.lesson import Lesson
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.work import Work
from kernel_explorer.session.messages import Reply
from kernel_explorer.views.guess import Guess

_ATTEMPTS = {"first": "First answers", "final": "Final answers"}
_PAGES = {"missed": "What the class missed", "account": "Remarks"}
_HINT = "Double-click a mark to open that student's scene in the window."
_ROSTERS = "Rosters (*.csv *.tsv *.txt *.xlsx);;All files (*)"


class Grades(QDialog):
    """It stays open beside the window. Making one grades the files, and raises InputError or Cancelled."""

    def __init__(self, window: WindowLayout, lesson: Lesson, submissions: list[Submission]) -> None:
        self.grading = _graded(window, lesson, submissions, "first", None)
        super().__init__(window)
        self._window, self._document = window, window.document
        self._roster_file: Path | None = None
        self.remarks = label(role="lead", wrap=True)
        self.summary, self.detail = label(role="title"), label(_HINT, wrap=True)
        self.missed = new_table(_PAGES["missed"], "The most missed question or goal comes first.")
        self.account = described(QPlainTextEdit(readOnly=True), "Remarks", "Who is missing, unknown or superseded.")
        self.account.setTabChangesFocus(True)
        self.table = new_table("Marks", _HINT)
        self.marking = HandMarking(self._open_scene, self._show_class)
        self._attempts = Segments(_ATTEMPTS, "Students see the model after their first answer.", self._regrade)
        self._tabs = Segments(_PAGES, "What to read above the marks.", self._show_above, "segment")
        self._above, self._pages = QStackedWidget(), QStackedWidget()
        self._lay_out()
        self.setWindowTitle(f"Marks: {printable(lesson.title)}")
        self.resize(min(1040, window.width()), min(640, window.height()))
        self.table.currentCellChanged.connect(self._describe)
        self.table.cellActivated.connect(self.open_selected)
        self.missed.cellClicked.connect(self._go_to_item)
        follow(self._document.restyled, self, self._fill)
        self._fill()
        self._show_above("account" if self.grading.marks.remarks else "missed")
        self.table.setFocus()

    def open_selected(self) -> None:
        graded, item = self._selected()
        if graded and item and graded.marks[item].done:
            self._open_scene(graded, item)

    def reject(self) -> None:
        """Esc or closing. A mark that cannot be saved is dropped only if the lecturer says so."""
        if self._pages.currentWidget() is self.marking:
            if not self.marking.save() and not dialogs.confirm(self, self.marking.error.text(), "Close without it"):
                return
            self.marking.drop_typing()
            self._show_class()
        super().reject()

    def _lay_out(self) -> None:
        buttons = {
            "roster": button("Roster…", "Match the hand-ins to a class list.", self._choose_roster),
            "mark": button("Mark by hand", "Mark written answers, or change the selected mark.", self._mark_by_hand),
            "open": button("Open scene", "Show the selected answer or scene in the window.", self.open_selected),
            "overlay": button("Show the class", "Put everyone's answers on one picture, without names.", self._overlay),
            "feedback": button("Feedback…", "Write a page for each student into a folder.", self._write_feedback),
            "gradebook": button("Gradebook", "Write a file that Canvas or Moodle imports.", lambda: None),
            "save": button("Save marks…", "Write the marks as a CSV file.", self._save, primary=True),
        }
        for name, made in buttons.items():
            made.setObjectName(f"grades-{name}")
        self._open, self._overlay_button, self._mark = buttons["open"], buttons["overlay"], buttons["mark"]
        self.gradebooks = QMenu(self)
        for kind, name in GRADEBOOKS.items():
            self.gradebooks.addAction(f"Save for {name}…", partial(self._save_gradebook, kind))
        buttons["gradebook"].setMenu(self.gradebooks)
        self._above.addWidget(self.missed)
        self._above.addWidget(self.account)
        self._tabs.setMinimumWidth(self._document.theme.px(340))
        layout = column(
            column(row(self.summary, None, self._attempts), self.remarks),
            row(self._tabs, None, buttons["roster"]),
            self._above,
            self.table,
            self.detail,
            row(*map(buttons.get, ("mark", "open", "overlay", "", "feedback", "gradebook", "save"))),
            spacing=8,
        )
        self._above.setMinimumHeight(80)
        layout.setStretch(2, 2)
        layout.setStretch(3, 4)
        self._pages.addWidget(panel(layout))
        self._pages.addWidget(self.marking)
        self.setLayout(column(self._pages, margins=(14, 12, 14, 12)))

    @contextmanager
    def _refusals(self) -> Iterator[None]:
        """They are said here, since this window covers the main one's banner."""
        try:
            yield
        except InputError as error:
            if self._pages.currentWidget() is self.marking:
                self.marking.complain(str(error))
            self._say(str(error), bad=True)
        except Cancelled:
            pass

    def _say(self, text: str, bad: bool = False) -> None:
        self.detail.setText(printable(text)[:400])
        self.detail.setStyleSheet(f"color: {self._document.theme.alarm}" if bad else "")

    def _fill(self) -> None:
        grading, theme = self.grading, self._document.theme
        grader, rows, marks = grading.grader, grading.rows, grading.marks
        self._items, self._missed = columns(grader, rows), missed(grader, rows)
        self.summary.setText(summary(rows) + _mean(rows))
        remarks = [practice_notice(grader.lesson), *grader.remarks(), *grading.given.remarks(rows)]
        self.remarks.setText("\n".join(filter(None, [_head_count(grading), *remarks])))
        set_shown(self.remarks, bool(self.remarks.text()))
        self.account.setPlainText("\n".join(map(printable, marks.remarks)) or _all_clear(marks.roster))
        self._attempts.display(grader.attempt)
        self._mark.setEnabled(any(each.marks for each in rows))
        set_shown(self._overlay_button, bool(self._picture_items()))
        fill_missed(self.missed, self._missed, theme)
        fill_marks(self.table, rows, self._items, theme)
        self._describe()

    def _show_above(self, page: str) -> None:
        self._tabs.display(page)
        self._above.setCurrentWidget(self.missed if page == "missed" else self.account)

    def _selected(self) -> tuple[Graded | None, Item | None]:
        place, items, rows = self.table.currentColumn() - len(LEAD), self._items, self.grading.rows
        graded = rows[self.table.currentRow()] if 0 <= self.table.currentRow() < len(rows) else None
        item = items[place] if 0 <= place < len(items) else None
        return graded, item if graded and item in graded.marks else None

    def _describe(self) -> None:
        graded, item = self._selected()
        mark = graded.marks[item] if graded and item else Mark()
        self._open.setEnabled(mark.done)
        if graded and item:
            told = mark.problem or (f"“{mark.given}”" if mark.given else "" if mark.done else "not done")
            self._say(f"{graded.name}, step {item.heading}{' – ' if told else ''}{told}")
        else:
            self._say(" ".join([f"{graded.file}.", *notes(graded)]) if graded else _HINT)

    def _picture_items(self) -> list[Item]:
        steps = self.grading.grader.lesson.steps
        questions = (each for each in self._items if each.kind == "question" and not each.withdrawn)
        return [each for each in questions if (question := steps[each.index].question) and question.on_picture]

    def _go_to_item(self, place: int) -> None:
        item, rows = self._missed[place].item, self.grading.rows
        first = next((i for i, each in enumerate(rows) if item in each.marks and not each.marks[item].right), 0)
        self.table.setCurrentCell(first, len(LEAD) + self._items.index(item))

    def _regrade(self, attempt: str) -> None:
        self._attempts.display(self.grading.grader.attempt)
        with self._refusals():
            wanted: Attempt = "first" if attempt == "first" else "final"
            lesson, roster = self.grading.grader.lesson, self.grading.marks.roster
            self.grading = _graded(self._window, lesson, self.grading.submissions, wanted, roster)
            self._fill()

    def _choose_roster(self) -> None:
        with self._refusals():
            path = dialogs.ask_to_open(self, "Choose the roster, or the gradebook's export", _ROSTERS)
            self.grading.use_roster(wait_for(self, f"Reading {path.name}…", lambda _: read_roster(path)))
            self._roster_file = path
            self.grading.leave_out(content_of(path))
            self._fill()
            self._show_above("account")

    def _refresh(self) -> None:
        self.grading.read_given_again()
        self._fill()

    def _mark_by_hand(self) -> None:
        with self._refusals():
            self._refresh()
            _, item = self._selected()
            self._pages.setCurrentWidget(self.marking)
            self.marking.begin(self.grading, self._items, item, self.table.currentRow() if item else None)

    def _show_class(self) -> None:
        if self.marking.save():
            self.marking.end()
            self._pages.setCurrentIndex(0)
            self._fill()
            self.table.setFocus()

    def _open_scene(self, graded: Graded, item: Item) -> None:
        """An answer on the picture is drawn over the model, as the student saw it."""
        grading, grader = self.grading, self.grading.grader
        with self._refusals():
            found = wait_for(self, "Opening…", lambda _: grader.work_for(grading.hand_in(graded), item))
            assert found
            (step, work), guess = found, None
            if not step.has_scene:
                raise InputError("This step has no scene.")
            scene = work.scene if item.kind == "goal" and work.scene else step.scene
            if item.kind == "question" and step.question and work.answers and work.answers.kind == step.question.kind:
                answer = getattr(work.answers, grader.attempt)
                outcome = wait_for(self, "Fitting…", lambda _: AnswerKey(step).mark(answer)).outcome
                guess = guess_of(step.question, answer, outcome) if outcome else None
            self._show_in_window(scene, guess, f"{graded.name}, step {item.heading}.")

    def _overlay(self) -> None:
        """Of the selected question, or else of one that the lecturer picks."""
        pictures, grading = self._picture_items(), self.grading
        with self._refusals():
            _, item = self._selected()
            if item not in pictures:
                named = {f"{each.index + 1}. {printable(each.title)}": each for each in pictures}
                item = named[dialogs.pick(self, "Show the class", "Question", list(named))]
            hand_ins = (each for graded, each in grading.with_hand_ins(grading.rows) if not graded.doubtful)
            picture = wait_for(self, "Collecting…", lambda _: class_picture(grading.grader, hand_ins, item))
            others = f" It leaves out {picture.left_out} who had another scene." if picture.left_out else ""
            news = f"The answers of {counted(picture.students, 'student')}.{others} Save the scene to keep them."
            self._show_in_window(picture.scene, None, news)

    def _show_in_window(self, scene: Scene, guess: Guess | None, news: str) -> None:
        self._document.open(scene, Work.opened(scene))
        self._document.set_interaction(guess=guess)
        self.hide()
        back = Reply("Back to the marks", "Show the table again.", self._come_back)
        self._window.session.messages.retract("grades")
        self._window.session.messages.offer(printable(news), [back], "grades", first=True)

    def _come_back(self) -> None:
        self._window.session.messages.retract("grades")
        self.show()
        self.activateWindow()

    def _save(self) -> None:
        with self._refusals():
            self._refresh()
            self._write("marks", marks_bytes(self.grading.grader, self.grading.rows, self.grading.marks.missing))

    def _save_gradebook(self, kind: Platform) -> None:
        with self._refusals():
            self._refresh()
            grader, marks = self.grading.grader, self.grading.marks
            content, warnings = gradebook_bytes(kind, grader, marks), gradebook_warnings(kind, grader, marks)
            if warnings:
                dialogs.choose(self, "\n\n".join(printable(each)[:600] for each in warnings), "Save…")
            self._write(f"marks for {GRADEBOOKS[kind]}", content)

    def _write(self, stem: str, content: bytes) -> None:
        path = dialogs.ask_to_save(self, "Save the marks", stem, {".csv": "CSV table"})
        if self._roster_file and same_file(path, self._roster_file):
            raise InputError(f"The marks would replace the roster, {path.name}. Name another file.")
        write_atomically(path, content)
        self._say(f"Saved {path.name}.")

    def _write_feedback(self) -> None:
        with self._refusals():
            self._refresh()
            folder, grading = dialogs.ask_for_folder(self, "Choose a folder for the feedback pages"), self.grading
            count = sum(bool(each.marks) for each in grading.rows)

            def write(progress: Progress) -> None:
                pages = write_feedback(folder, grading.grader, grading.with_hand_ins(grading.rows), feedback_still)
                for done, _ in enumerate(pages, 1):
                    progress(done / count)
                    checkpoint()

            paint_with_progress(self, "Writing feedback…", write)
            self._say(f"Wrote {counted(count, 'feedback page')} into {folder}.")


def _graded(
    window: WindowLayout, lesson: Lesson, submissions: Sequence[Submission], attempt: Attempt, roster: Roster | None
) -> ClassGrading:
    def work(progress: Progress) -> ClassGrading:
        check_answers(lesson)
        grader = Grader(lesson, attempt)

        def counting() -> Iterator[Submission]:
            for done, submission in enumerate(submissions):
                progress(done / len(submissions))
                yield submission

        return ClassGrading(grader, submissions, grader.grade_files(counting()), roster)

    return wait_for(window, "Grading…", work)


def _mean(rows: tuple[Graded, ...]) -> str:
    graded = [each for each in rows if each.out_of]
    if len({each.out_of for each in graded}) == 1:
        return f", mean {sum(each.total for each in graded) / len(graded):.1f} of {marks_text(graded[0].out_of)}"
    return f", mean {sum(each.total / each.out_of for each in graded) / len(graded):.0%}" if graded else ""


def _head_count(grading: ClassGrading) -> str:
    """'On the roster: 150. Missing: 2. Unknown: 1.'"""
    marks = grading.marks
    counts = {
        "On the roster": len(marks.roster.students) if marks.roster else 0,
        "Missing": len(marks.missing),
        "Unknown": len(marks.unknown) if marks.roster else 0,
        "Superseded by a later hand-in": len(marks.superseded),
        "Groups with identical work": len(marks.identical),
    }
    return " ".join(f"{words}: {count}." for words, count in counts.items() if count)


def _all_clear(roster: Roster | None) -> str:
    return "Everyone on the roster has one hand-in." if roster else "Choose a roster to see who is missing."
