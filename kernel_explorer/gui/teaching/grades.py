"""A class's marks in the window: who earned what, what the class missed, and each student's scenes."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QDialog, QProgressBar, QTableWidget, QTableWidgetItem

from kernel_explorer.errors import InputError
from kernel_explorer.files.atomic import write_atomically
from kernel_explorer.formatting import counted, printable
from kernel_explorer.gui.controls.background import Progress, wait_for
from kernel_explorer.gui.controls.segments import Segments
from kernel_explorer.gui.controls.widgets import button, column, described, label, panel, row, set_shown
from kernel_explorer.gui.event_loop import follow
from kernel_explorer.gui.files import dialogs
from kernel_explorer.gui.layout import WindowLayout
from kernel_explorer.lessons.answers import AnswerKey, guess_of
from kernel_explorer.lessons.homework.collecting import Submission
from kernel_explorer.lessons.homework.grading import Graded, Grader, Item
from kernel_explorer.lessons.homework.marking import Attempt, Mark
from kernel_explorer.lessons.homework.marks import columns, marks_bytes, marks_text, missed, summary
from kernel_explorer.lessons.homework.model_answers import check_answers
from kernel_explorer.lessons.homework.shipped import practice_notice
from kernel_explorer.lessons.lesson import Lesson
from kernel_explorer.scene.work import Work
from kernel_explorer.session.document import refusals
from kernel_explorer.session.messages import Reply

_LEAD = ("Name", "Marks")  # the columns before the items
_ATTEMPTS = {"first": "First answers", "final": "Final answers"}
_HINT = "Double-click a mark to open that student's scene in the window."


class Grades(QDialog):
    """It stays open beside the window. Making one grades the files, and raises InputError or Cancelled."""

    def __init__(self, window: WindowLayout, lesson: Lesson, submissions: list[Submission]) -> None:
        self._grader, self._rows = _graded(window, lesson, submissions, "first")
        super().__init__(window)
        self._window, self._document, self._submissions = window, window.document, submissions
        self.remarks = label(wrap=True)
        self.summary, self.detail = label(role="title"), label(_HINT, wrap=True)
        self.missed = _table("What the class missed", "The most missed question or goal comes first.")
        self.table = _table("Marks", _HINT)
        self._attempts = Segments(_ATTEMPTS, "Students see the model after their first answer.", self._regrade)
        self._open = button("Open scene", "Show the selected answer or scene in the window.", self.open_selected)
        save = button("Save marks…", "Write the marks as a CSV file.", self._save, primary=True)
        self._open.setObjectName("grades-open")
        save.setObjectName("grades-save")
        foot = row(self.detail, self._open, save)
        foot.setStretch(0, 1)
        layout = column(
            column(row(self.summary, None, self._attempts), self.remarks),
            self.missed,
            self.table,
            foot,
            spacing=10,
            margins=(14, 12, 14, 12),
        )
        layout.setStretch(1, 2)
        layout.setStretch(2, 3)
        self.setLayout(layout)
        self.setWindowTitle(f"Marks: {printable(lesson.title)}")
        self.resize(min(1040, window.width()), min(620, window.height()))
        self.table.currentCellChanged.connect(self._describe)
        self.table.cellActivated.connect(self.open_selected)
        self.missed.cellClicked.connect(self._go_to_item)
        follow(self._document.restyled, self, self._fill)
        self._fill()

    def open_selected(self) -> None:
        """An answer on the picture is drawn over the model, as the student saw it."""
        graded, item = self._selected()
        if graded is None or item is None or not graded.marks[item].done:
            return
        with refusals(self._document):
            submission = self._submissions[self.table.currentRow()]
            found = wait_for(self, "Opening…", lambda _: self._grader.work_for(submission.read(), item))
            if found is None:
                raise InputError(f"{graded.file} has changed since it was graded.")
            (step, work), guess = found, None
            scene = work.scene if item.kind == "goal" and work.scene else step.scene
            if item.kind == "question" and step.question and work.answers and work.answers.kind == step.question.kind:
                answer = getattr(work.answers, self._grader.attempt)
                outcome = wait_for(self, "Fitting…", lambda _: AnswerKey(step).mark(answer)).outcome
                guess = outcome and guess_of(step.question, answer, outcome)
            self._document.open(scene, Work.opened(scene))
            self._document.set_interaction(guess=guess)
            self.hide()
            news = f"{printable(graded.name)}, step {item.heading}."
            self._window.session.messages.retract("grades")
            self._window.session.messages.offer(
                news, [Reply("Back to the marks", "Show the table again.", self._come_back)], "grades"
            )

    def _come_back(self) -> None:
        self._window.session.messages.retract("grades")
        self.show()
        self.activateWindow()

    def _regrade(self, attempt: str) -> None:
        with refusals(self._document):
            wanted: Attempt = "first" if attempt == "first" else "final"
            self._grader, self._rows = _graded(self._window, self._grader.lesson, self._submissions, wanted)
        self._fill()

    def _fill(self) -> None:
        grader, graded = self._grader, [row for row in self._rows if row.out_of]
        self._items = columns(grader, self._rows)
        mean = ""
        if len({row.out_of for row in graded}) == 1:
            mean = f", mean {sum(row.total for row in graded) / len(graded):.1f} of {marks_text(graded[0].out_of)}"
        elif graded:
            mean = f", mean {sum(row.total / row.out_of for row in graded) / len(graded):.0%}"
        self.summary.setText(summary(self._rows) + mean)
        self.remarks.setText("\n".join(filter(None, [practice_notice(grader.lesson), *grader.remarks()])))
        set_shown(self.remarks, bool(self.remarks.text()))
        self._attempts.display(grader.attempt)
        self._fill_missed()
        self._fill_marks()
        self._describe()

    def _fill_missed(self) -> None:
        table, self._missed = self.missed, missed(self._grader, self._rows)
        _shape(table, len(self._missed), ["Question or goal", "Missed by", "", "Commonest wrong answer"])
        for i, each in enumerate(self._missed):
            wrong = f"{each.commonest[0]} ({each.commonest[1]})" if each.commonest else ""
            for place, text in ((0, each.item.heading), (1, f"{each.count} of {each.students}"), (3, wrong)):
                table.setItem(i, place, QTableWidgetItem(printable(text)))
            bar = QProgressBar(maximum=max(1, each.students), value=each.count, textVisible=False)
            table.setCellWidget(i, 2, panel(row(bar, margins=(6, 0, 12, 0))))
        for place, width in enumerate((360, 90, 200)):
            table.setColumnWidth(place, self._document.theme.px(width))

    def _fill_marks(self) -> None:
        table, items, theme = self.table, self._items, self._document.theme
        _shape(table, len(self._rows), [*_LEAD, *(_short_heading(item) for item in items), "Notes"])
        for i, graded in enumerate(self._rows):
            notes = _notes(graded)
            total = f"{marks_text(graded.total)} of {marks_text(graded.out_of)}" if graded.marks else "not graded"
            for place, text in ((0, graded.name or graded.file), (1, total), (len(items) + 2, " ".join(notes))):
                table.setItem(i, place, QTableWidgetItem(printable(text)))
            for place, item in enumerate(items, len(_LEAD)):
                sign, tint = _sign(graded.marks.get(item))
                table.setItem(i, place, cell := QTableWidgetItem(sign))
                cell.setForeground(QColor(getattr(theme, tint)))
                cell.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
        for place, width in enumerate((200, 90, *[44] * len(items))):
            table.setColumnWidth(place, theme.px(width))

    def _selected(self) -> tuple[Graded | None, Item | None]:
        place, items = self.table.currentColumn() - len(_LEAD), self._items
        graded = self._rows[self.table.currentRow()] if 0 <= self.table.currentRow() < len(self._rows) else None
        item = items[place] if 0 <= place < len(items) else None
        return graded, item if graded and item in graded.marks else None

    def _describe(self) -> None:
        graded, item = self._selected()
        mark = graded.marks[item] if graded and item else Mark()
        self._open.setEnabled(mark.done)
        if graded and item:
            told = mark.problem or (f"“{mark.given}”" if mark.given else "" if mark.done else "not done")
            self.detail.setText(printable(f"{graded.name}, step {item.heading}{' – ' if told else ''}{told}"))
        else:
            self.detail.setText(printable(" ".join([f"{graded.file}.", *_notes(graded)]))[:400] if graded else _HINT)

    def _go_to_item(self, place: int) -> None:
        item = self._missed[place].item
        first = next((i for i, row in enumerate(self._rows) if item in row.marks and not row.marks[item].right), 0)
        self.table.setCurrentCell(first, len(_LEAD) + self._items.index(item))

    def _save(self) -> None:
        with refusals(self._document):
            path = dialogs.ask_to_save(self, "Save the marks", "marks", {".csv": "CSV table"})
            write_atomically(path, marks_bytes(self._grader, self._rows))
            self.detail.setText(f"Saved {path.name}.")


def _graded(
    window: WindowLayout, lesson: Lesson, submissions: list[Submission], attempt: Attempt
) -> tuple[Grader, list[Graded]]:
    def work(progress: Progress) -> tuple[Grader, list[Graded]]:
        check_answers(lesson)
        grader = Grader(lesson, attempt)

        def counting() -> Iterator[Submission]:
            for done, submission in enumerate(submissions):
                progress(done / len(submissions))
                yield submission

        return grader, grader.grade_files(counting())

    return wait_for(window, "Grading…", work)


def _notes(graded: Graded) -> list[str]:
    notes = list(graded.problems)
    if graded.restarts:
        notes.append(f"Started over {counted(graded.restarts, 'time')}.")
    if graded.edition:
        notes.append(f"It answers {graded.edition}.")
    return notes


def _short_heading(item: Item) -> str:
    """In brackets, if only an earlier edition has it."""
    heading = f"{item.kind[0].upper()}{item.index + 1}"
    return f"({heading})" if item.withdrawn else heading


def _table(name: str, tip: str) -> QTableWidget:
    made = described(QTableWidget(), name, tip)
    made.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
    made.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
    made.setTabKeyNavigation(False)
    made.setWordWrap(False)
    made.verticalHeader().hide()
    made.verticalHeader().setDefaultSectionSize(26)
    made.horizontalHeader().setStretchLastSection(True)
    made.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    return made


def _shape(table: QTableWidget, rows: int, headings: list[str]) -> None:
    table.setRowCount(rows)
    table.setColumnCount(len(headings))
    table.setHorizontalHeaderLabels(headings)


def _sign(mark: Mark | None) -> tuple[str, str]:
    """With the name of its colour."""
    if mark is None or not mark.done:
        return "" if mark is None else "–", "muted"
    return ("●", "accent") if mark.right is None else ("✓", "good") if mark.right else ("✗", "alarm")
