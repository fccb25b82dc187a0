"""Marking by hand, one question at a time: type a mark, press Enter, and the next student's answer comes."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QListWidget, QPlainTextEdit, QWidget

from kernel_explorer.errors import InputError
from kernel_explorer.formatting import printable
from kernel_explorer.gui.controls.widgets import Menu, button, column, described, label, row, set_shown
from kernel_explorer.lessons.homework.class_grading import ClassGrading
from kernel_explorer.lessons.homework.given_marks import MAX_COMMENT, typed_marks
from kernel_explorer.lessons.homework.grading import Graded, Item
from kernel_explorer.lessons.homework.marking import Mark
from kernel_explorer.lessons.homework.marks import marks_text
from kernel_explorer.lessons.lesson import Lesson
from kernel_explorer.lessons.prose import contents, parse
from kernel_explorer.lessons.spoken import spoken

_KEYS = "Enter saves and goes on. Tab goes to the comment. ↑ and ↓ change the student."
_ARROWS = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}


class HandMarking(QWidget):
    """What is typed is saved before anything else is shown. If it cannot be, it stays, with the reason."""

    _grading: ClassGrading

    def __init__(self, open_scene: Callable[[Graded, Item], object], back: Callable[[], object]) -> None:
        super().__init__()
        self._back = back
        self._items: list[Item] = []
        self._students: list[int] = []  # the rows that have the item
        self._item: Item | None = None
        self._place = 0  # among those
        self.questions = Menu("Question", "The question or goal to mark.", self._item_picked)
        self.students = described(QListWidget(), "Students", "Each student's mark for this question.")
        self.students.setFixedWidth(260)
        self.students.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.students.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.students.currentRowChanged.connect(self._go_to)
        self.progress, self.prompt, self.student = label(role="lead"), label(wrap=True), label(role="title", wrap=True)
        self.answer = described(QPlainTextEdit(readOnly=True), "Answer", "What the student handed in.")
        self.answer.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.earlier, self.worth, self.error = label(role="lead", wrap=True), label(), label(role="error", wrap=True)
        self.marks = described(QLineEdit(), "Mark", "Such as 2, 1.5 or 1,5. Empty it to take your mark back.")
        self.marks.setFixedWidth(72)
        self.comment = described(QLineEdit(maxLength=MAX_COMMENT), "Comment", "It goes on the student's feedback page.")
        self.comment.setPlaceholderText("A comment for the student")
        for field in (self.marks, self.comment):
            field.editingFinished.connect(self.save)
        self.take_back = button("Take back", "Remove the mark that you gave. The comment stays.", self._take_back)
        self._open = button(
            "Open scene", "Show this answer in the window.", lambda: self.save() and open_scene(*self.selected)
        )
        done = button("Back to the class", "Show everyone's marks.", back)
        self.take_back.setObjectName("marking-take-back")
        done.setObjectName("marking-done")
        entry = row(label("Mark"), self.marks, self.worth, self.comment, self.take_back, spacing=8)
        right = column(self.prompt, self.student, self.answer, self.earlier, entry, self.error, None, spacing=8)
        self.answer.setFixedHeight(200)
        head, foot = row(self.questions, self.progress, spacing=12), row(label(_KEYS, "lead"), None, self._open, done)
        head.setStretch(0, 1)
        self.setLayout(column(head, row(self.students, right, spacing=14), foot, spacing=10))

    @property
    def selected(self) -> tuple[Graded, Item]:
        assert self._item
        return self._grading.rows[self._students[self._place]], self._item

    def begin(self, grading: ClassGrading, items: list[Item], item: Item | None, student: int | None) -> None:
        """Without an item, at the first written answer that awaits its mark."""
        self._grading, self._item = grading, None
        self._items = [each for each in items if any(each in graded.marks for graded in grading.rows)]
        written = [each for each in self._items if not all(mark.counts for mark in self._marks_of(each))]
        self._show_item(item or next(filter(self._waiting, written), (written or self._items)[0]), student)

    def end(self) -> None:
        self._item = None

    def save(self) -> bool:
        """Whether all that is typed is on the disk."""
        if self._item is None:
            return True
        mark = self._mark()
        try:
            if (self.marks.text(), self.comment.text()) != _texts(mark):
                self._grading.give(*self.selected, typed_marks(self.marks.text(), mark.worth), self.comment.text())
                self.students.item(self._place).setText(self._entry(self._students[self._place]))
                self._show_mark()
        except InputError as error:
            self.complain(f"Not saved. {error}")
            return False
        self.complain("")
        return True

    def drop_typing(self) -> None:
        self._show_mark()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if self.save():
                self._go_to(self._next())
        elif key in _ARROWS:
            self._go_to(min(max(self._place + _ARROWS[key], 0), len(self._students) - 1))
        elif key == Qt.Key.Key_Escape and (self.marks.text(), self.comment.text()) != _texts(self._mark()):
            self.drop_typing()
        elif key == Qt.Key.Key_Escape:
            self._back()
        else:
            super().keyPressEvent(event)

    def _next(self) -> int:
        """The next who awaits a mark, if any does."""
        count = len(self._students)
        onward = ((self._place + step) % count for step in range(1, count + 1))
        waiting = (place for place in onward if self._mark(self._students[place]).awaits_marking)
        return next(waiting, min(self._place + 1, count - 1))

    def _mark(self, student: int | None = None) -> Mark:
        graded, item = self.selected
        return (graded if student is None else self._grading.rows[student]).marks[item]

    def _marks_of(self, item: Item) -> list[Mark]:
        return [graded.marks[item] for graded in self._grading.rows if item in graded.marks]

    def _waiting(self, item: Item) -> int:
        return sum(mark.awaits_marking for mark in self._marks_of(item))

    def _item_picked(self, item: Item) -> None:
        if self.save():
            self._show_item(item, None)
        else:
            self._show_progress()

    def _show_item(self, item: Item, student: int | None) -> None:
        self._students = [index for index, graded in enumerate(self._grading.rows) if item in graded.marks]
        self._item, self._place = item, 0
        if student is None:
            student = next((each for each in self._students if self._mark(each).awaits_marking), self._students[0])
        self._place = self._students.index(student)
        self.prompt.setText(_asked(self._grading.grader.lesson, item))
        self.students.blockSignals(True)
        self.students.clear()
        self.students.addItems([self._entry(each) for each in self._students])
        self.students.blockSignals(False)
        self._show_student()

    def _go_to(self, place: int) -> None:
        if self.save():
            self._place = place
            self._show_student()
        else:
            self._show_place()

    def _show_place(self) -> None:
        self.students.blockSignals(True)
        self.students.setCurrentRow(self._place)
        self.students.blockSignals(False)

    def _show_student(self) -> None:
        graded, mark = self.selected[0], self._mark()
        self._show_place()
        self.student.setText(printable(" · ".join(filter(None, [graded.name, graded.id])) or graded.file))
        self.answer.setPlainText(_answer_words(mark))
        self._open.setEnabled(mark.done)
        self._show_mark()
        field = self.marks if mark.worth else self.comment
        field.setFocus()
        field.selectAll()

    def _show_mark(self) -> None:
        (graded, item), mark = self.selected, self._mark()
        automatic = replace(mark, by_hand=None)
        for field, text in zip((self.marks, self.comment), _texts(mark), strict=True):
            field.setText(text)
        self.marks.setPlaceholderText(marks_text(automatic.earned) if mark.counts or not mark.done else "")
        self.marks.setEnabled(mark.worth > 0)
        self.worth.setText(f"of {marks_text(mark.worth)}")
        self.take_back.setEnabled(mark.by_hand is not None)
        if earlier := self._grading.given.unused(graded.index, item):
            marks = "" if earlier.marks is None else f"{marks_text(earlier.marks)} of {marks_text(earlier.out_of)}"
            gave = " and ".join(filter(None, [marks, earlier.comment and f"the comment “{earlier.comment[:300]}”"]))
            words = f" It was “{earlier.words[:500]}”." if earlier.words else ""
            self.earlier.setText(printable(f"You gave an earlier answer or hand-in {gave}.{words}"))
        set_shown(self.earlier, earlier is not None)
        self.complain("")
        self._show_progress()

    def _show_progress(self) -> None:
        def entry(item: Item) -> str:
            return printable(item.heading) + (f"  ({count} to mark)" if (count := self._waiting(item)) else "")

        item = self.selected[1]
        self.questions.offer([(entry(each), each) for each in self._items], item)
        written = [mark for mark in self._marks_of(item) if mark.done and mark.worth and not mark.counts]
        self.progress.setText(f"{len(written) - self._waiting(item)} of {len(written)} marked" if written else "")

    def _entry(self, student: int) -> str:
        graded, mark = self._grading.rows[student], self._mark(student)
        unmarked = mark.by_hand is None and not mark.done
        sign = "●" if mark.awaits_marking else "–" if unmarked or not mark.worth else marks_text(mark.earned)
        by_hand = " (by hand)" if mark.counts and mark.by_hand is not None else ""
        return f"{sign}\t{printable(graded.name or graded.file)}{by_hand}"

    def _take_back(self) -> None:
        self.marks.clear()
        self.marks.setFocus()
        self.save()

    def complain(self, text: str) -> None:
        self.error.setText(text)
        set_shown(self.error, bool(text))


def _asked(lesson: Lesson, item: Item) -> str:
    if item.withdrawn:
        return "Only an earlier edition has this."
    step = lesson.steps[item.index]
    text = step.question.prompt if step.question and item.kind == "question" else step.task
    return printable(spoken(parse(text), {run.content: "…" for run in contents((text,), "number")}))[:600]


def _texts(mark: Mark) -> tuple[str, str]:
    return "" if mark.by_hand is None else marks_text(mark.by_hand), mark.comment


def _answer_words(mark: Mark) -> str:
    if not mark.done:
        return "(No answer.)"
    verdict = "right" if mark.right else "partly right" if mark.share else "wrong"
    told = f"(Judged {verdict}{': ' if mark.problem else ''}{mark.problem}.)" if mark.counts else ""
    return "\n\n".join(filter(None, [mark.given, told]))
