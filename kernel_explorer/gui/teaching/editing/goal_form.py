"""The fields of a step's goal: its conditions with their hints, and its solution."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QScrollArea, QWidget

from kernel_explorer.formatting import counted
from kernel_explorer.gui.controls.widgets import Menu, button, column, label, link, panel, row, set_shown
from kernel_explorer.gui.teaching.editing.form_page import FormPage, fill, shown_marks, typed_marks
from kernel_explorer.lessons.draft import DraftStep
from kernel_explorer.lessons.lesson import Goal, PointEdit
from kernel_explorer.lessons.measures import MEASURES

_TASK_TIP = "Shown below the text. A goal needs one. State a target here, such as 8%, and students get a meter for it."
_CONDITION_TIP = "The goal is met when all these hold. Compare a live number with <, <=, =, >= or >."
_COUNTED: dict[str, tuple[PointEdit, ...] | None] = {
    "Count only if the solution needs them": None,
    "Never count": (),
    "Adding, moving and deleting count": ("points",),
    "Changing weights counts": ("weights",),
    "All count": ("points", "weights"),
}


class GoalForm(FormPage):
    record_requested = Signal()
    checks_removed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.task = self.line("Task", _TASK_TIP, "Something to try, or to achieve")
        self.rows: list[tuple[QLineEdit, QLineEdit, QWidget]] = []
        self._row_column = column(None, spacing=4)
        self._shelf = QScrollArea(widgetResizable=True)
        self._shelf.setWidget(panel(self._row_column, "panel"))
        self.numbers = Menu("Live numbers", "Begin a condition with this number.", self._insert)
        self.numbers.setPlaceholderText("Add a condition on…")
        self._offer_numbers()
        self.done = self.line("When done", "Shown while the goal is met.", "Optional: what the student has just seen")
        self.marks = self.marks_box("Marks for the goal", "What the goal is worth. Students see it, if you give it.")
        self._counts: tuple[PointEdit, ...] | None = None
        self.counts = Menu(
            "Edits of the points", "A goal must be met without the edits that do not count.", self._pick_counts
        )
        self.record = button(
            "Record solution", "Take the window's scene as proof that the goal can be met.", self.record_requested.emit
        )
        self.record.setObjectName("editor-record")
        self._solution, self._checks = label(role="note", wrap=True), label(role="note")
        solution = row(self.record, self._solution)
        solution.setStretch(1, 1)
        self.add_row("Task", self.task)
        self.add_row("Done when", column(self._shelf, self.numbers), stretch=1)
        self.add_row("Then say", self.done)
        self.add_row("Solution", solution)
        self.add_row("Point edits", self.counts)
        self.add_row("Marks", row(self.marks, None))
        remove = link("Remove them", "Do this if you have changed the scene.", self.checks_removed.emit)
        self.add_row("Checks", row(self._checks, remove, None))
        self._add_row()
        self.edited.connect(self._offer_blank_row)

    def display(self, drafted: DraftStep) -> None:
        step, rows = drafted.step, drafted.goal_rows
        while len(self.rows) < len(rows):
            self._add_row()
        for i, (condition, hint, _) in enumerate(self.rows):
            fill(*zip((condition, hint), rows[i] if i < len(rows) else ("", ""), strict=True))
        fill((self.task, step.task), (self.done, step.goal.done if step.goal else ""))
        fill((self.marks, shown_marks(step.goal.marks if step.goal else None)))
        self._offer_blank_row()
        self._show_counts(step.goal.counts if step.goal else None)
        solved = step.goal and step.goal.solution
        self._solution.setText(
            "✓ Recorded." if solved else "Not verified. Meet the goal in the window, then record it."
        )
        self._checks.setText(f"{counted(len(step.checks), 'fact')} about this scene, which Check tests.")
        self.show_row("Checks", bool(step.checks))

    def written(self, drafted: DraftStep) -> DraftStep:
        rows = tuple((a.text(), b.text()) for a, b, _ in self.rows if a.text() or b.text())
        goal = drafted.step.goal
        if goal or self.done.text() or self.marks.text() or self._counts is not None:
            goal = replace(goal or Goal(()), done=self.done.text(), counts=self._counts, marks=typed_marks(self.marks))
        typed = drafted.typed_goal if rows == drafted.goal_rows else rows
        return replace(drafted, step=replace(drafted.step, task=self.task.text(), goal=goal), typed_goal=typed)

    def _show_counts(self, counts: tuple[PointEdit, ...] | None) -> None:
        self._counts = counts
        usual = counts and tuple(sorted(set(counts)))
        self.counts.offer([(text, text) for text in _COUNTED], next(k for k, v in _COUNTED.items() if v == usual))

    def _pick_counts(self, text: str) -> None:
        self._show_counts(_COUNTED[text])
        self.edited.emit()

    def _add_row(self) -> None:
        condition = self.line("Condition", _CONDITION_TIP, "test_error < 8%")
        hint = self.line("Hint", "Given to a student who asks for a hint while this condition fails.", "Optional hint")
        holder = panel(layout := row(condition, hint))
        layout.setStretch(0, 2)
        layout.setStretch(1, 3)
        self._row_column.insertWidget(len(self.rows), holder)
        self.rows.append((condition, hint, holder))

    def _offer_blank_row(self) -> int:
        """Returns its place."""
        used = max((i + 1 for i, (a, b, _) in enumerate(self.rows) if a.text() or b.text()), default=0)
        if used == len(self.rows):
            self._add_row()
        for i, (condition, hint, holder) in enumerate(self.rows):
            set_shown(holder, i <= used or condition.hasFocus() or hint.hasFocus())
        return used

    def _offer_numbers(self) -> None:
        self.numbers.offer([(f"{name}: {each.meaning}", name) for name, each in MEASURES.items()], None)

    def _insert(self, name: str) -> None:
        box = self.rows[self._offer_blank_row()][0]
        box.setFocus()
        box.insert(f"{name}{' 0' * MEASURES[name].arguments} < ")
        self._offer_numbers()
