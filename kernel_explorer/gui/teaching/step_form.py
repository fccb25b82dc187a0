"""The boxes in which one step is written."""

from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QPlainTextEdit, QWidget

from kernel_explorer.gui.controls.widgets import Menu, clear_layout, described, label, panel, switch
from kernel_explorer.gui.panes.strip import Flow
from kernel_explorer.lessons.draft import DraftStep, offered_controls
from kernel_explorer.lessons.lesson_file import MAX_TITLE
from kernel_explorer.lessons.measures import MEASURES

_TEXT_HELP = (
    "Write *emphasis*, **bold**, $x^2$ for a formula, $$x^2$$ for one on its own line, {margin} for a live number, "
    "{if margin > 3}…{else}…{end} for words that follow the scene, and “## Why?” to begin a derivation that folds away."
)


class StepForm(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.title = described(QLineEdit(maxLength=MAX_TITLE), "Step title", "The step's title.")
        self.text = described(QPlainTextEdit(placeholderText=_TEXT_HELP, tabChangesFocus=True), "Text", _TEXT_HELP)
        self.task = described(QLineEdit(placeholderText="Something to try"), "Task", "Shown below the text.")
        self.goal = described(
            QLineEdit(placeholderText="Optional: test_error < 8%; edited_points = 0"),
            "Goal",
            "The task is done when all these hold. Use the live numbers' names, and separate conditions by semicolons.",
        )
        self.numbers = Menu("Live numbers", "Put a number from the live fit into the text.", self._insert)
        self.numbers.setPlaceholderText("Insert a live number…")
        self._offer_numbers()
        self._flow = Flow()
        self.ticks: dict[str, QCheckBox] = {}
        form = QGridLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.setRowStretch(1, 1)
        rows = (
            ("Title", self.title),
            ("Text", self.text),
            ("", self.numbers),
            ("Task", self.task),
            ("Done when", self.goal),
            ("Controls", panel(self._flow)),
        )
        for place, (caption, widget) in enumerate(rows):
            name = label(caption)
            name.setContentsMargins(0, 5, 0, 0)
            form.addWidget(name, place, 0, Qt.AlignmentFlag.AlignTop)
            form.addWidget(widget, place, 1)
        for signal in (self.title.textEdited, self.task.textEdited, self.goal.textEdited, self.text.textChanged):
            signal.connect(self.edited)

    def display(self, drafted: DraftStep) -> None:
        step = drafted.step
        self.blockSignals(True)
        self.text.setPlainText(step.text)
        for box, text in ((self.title, step.title), (self.task, step.task), (self.goal, drafted.goal_text)):
            box.setText(text)
            box.setCursorPosition(0)
        clear_layout(self._flow)
        self.ticks = {}
        for name, caption in offered_controls(step).items():
            self.ticks[name] = switch(caption, "Show this control in the step.", lambda _: self.edited.emit())
            self.ticks[name].setChecked(name in step.controls)
            self._flow.addWidget(self.ticks[name])
        self.blockSignals(False)

    def written(self, drafted: DraftStep) -> DraftStep:
        """`drafted` with what has been typed."""
        step = replace(
            drafted.step,
            title=self.title.text(),
            text=self.text.toPlainText(),
            task=self.task.text(),
            controls=frozenset(name for name, box in self.ticks.items() if box.isChecked()),
        )
        goal = self.goal.text()
        return replace(drafted, step=step, typed_goal=drafted.typed_goal if goal == drafted.goal_text else goal)

    def _offer_numbers(self) -> None:
        self.numbers.offer([(f"{name}: {each.meaning}", name) for name, each in MEASURES.items()], None)

    def _insert(self, name: str) -> None:
        self.text.insertPlainText(f"{{{name}{' 0' * MEASURES[name].arguments}}}")
        self._offer_numbers()
        self.text.setFocus()
