"""The boxes in which one step is written."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QStackedWidget, QWidget

from kernel_explorer.gui.controls.segments import Segments
from kernel_explorer.gui.controls.widgets import Menu, button, clear_layout, column, label, panel, row
from kernel_explorer.gui.panes.strip import Flow
from kernel_explorer.gui.teaching.editing.form_page import FormPage, fill
from kernel_explorer.gui.teaching.editing.goal_form import GoalForm
from kernel_explorer.gui.teaching.editing.question_form import QuestionForm
from kernel_explorer.lessons.draft import DraftStep, offered_controls
from kernel_explorer.lessons.lesson import Slide
from kernel_explorer.lessons.lesson_file import MAX_TITLE
from kernel_explorer.lessons.measures import MEASURES

_TEXT_HELP = (
    "Write *emphasis*, **bold**, $x^2$ for a formula, $$x^2$$ for one on its own line, {margin} for a live number, "
    "{if margin > 3}…{else}…{end} for words that follow the scene, [this one](show point 5) to light up a point, "
    "and “## Why?” to begin a derivation that folds away."
)

_PAGES = {"text": "Text", "question": "Question", "goal": "Task and goal", "slide": "Slide"}


class TextForm(FormPage):
    picture_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.title = self.line("Step title", "The step's title.")
        self.chapter = self.line(
            "Chapter", "A chapter runs up to the next one.", "Optional: the title of a chapter that begins here"
        )
        for box in (self.title, self.chapter):
            box.setMaxLength(MAX_TITLE)
        self.text = self.paragraphs("Text", _TEXT_HELP, _TEXT_HELP)
        self.numbers = Menu("Live numbers", "Put a number from the live fit into the text.", self._insert)
        self.numbers.setPlaceholderText("Insert a live number…")
        self._offer_numbers()
        picture = button(
            "Insert a picture…", "A PNG or JPEG file, which is stored in the lesson.", self.picture_requested.emit
        )
        picture.setObjectName("editor-picture")
        self.locked = self.tick("Lock the points", "Students cannot add, move or delete points in this step.")
        self.continues = self.tick(
            "Start from the student's last scene", "If they left the step before unchanged, this scene is used."
        )
        self.personal = self.tick("Personal", "Each student gets points of their own, which come from their ID.")
        self._flow = Flow()
        self.ticks: dict[str, QCheckBox] = {}
        inserts = row(self.numbers, picture)
        inserts.setStretch(0, 1)
        self.add_row("Title", self.title)
        self.add_row("Chapter", self.chapter)
        self.add_row("Text", self.text, stretch=1)
        self.add_row("", inserts)
        self.add_row("Controls", panel(self._flow))
        self.add_row("Scene", row(self.locked, self.continues, self.personal, None, spacing=14, margins=(10, 5, 0, 0)))

    def display(self, drafted: DraftStep) -> None:
        step = drafted.step
        self.text.setPlainText(step.text)
        fill((self.title, step.title), (self.chapter, step.chapter))
        self.locked.setChecked(step.locked)
        self.continues.setChecked(step.continues)
        self.personal.setChecked(step.personal)
        for part in (self.numbers, self.locked, self.continues, self.personal):
            part.setEnabled(step.has_scene)
        clear_layout(self._flow)
        self.ticks = {}
        for name, caption in offered_controls(step).items():
            self.ticks[name] = self.tick(
                caption, "Show this control in the step. A goal counts only changes to those shown."
            )
            self.ticks[name].setChecked(name in step.controls)
            self._flow.addWidget(self.ticks[name])

    def written(self, drafted: DraftStep) -> DraftStep:
        step = replace(
            drafted.step,
            title=self.title.text(),
            chapter=self.chapter.text(),
            text=self.text.toPlainText(),
            controls=frozenset(name for name, box in self.ticks.items() if box.isChecked()),
            locked=self.locked.isChecked(),
            continues=self.continues.isChecked(),
            personal=self.personal.isChecked(),
        )
        return replace(drafted, step=step)

    def _offer_numbers(self) -> None:
        self.numbers.offer([(f"{name}: {each.meaning}", name) for name, each in MEASURES.items()], None)

    def _insert(self, name: str) -> None:
        self.text.insertPlainText(f"{{{name}{' 0' * MEASURES[name].arguments}}}")
        self._offer_numbers()
        self.text.setFocus()


class SlideForm(FormPage):
    def __init__(self) -> None:
        super().__init__()
        self.formula = self.line("Key formula", "In LaTeX, without dollars.", "The text's first displayed formula")
        self.sentence = self.line("One line", "It may hold formulas and live numbers.", "The text's first sentence")
        self._note = label(role="note")
        self.add_row("", self._note)
        self.add_row("Formula", self.formula)
        self.add_row("One line", self.sentence)
        self.end_rows()

    def display(self, drafted: DraftStep) -> None:
        seen = "these two, and the pictures" if drafted.step.has_scene else "and the whole text"
        self._note.setText(f"An audience sees the title, {seen}.")
        for box in (self.formula, self.sentence):
            box.setEnabled(drafted.step.has_scene)
        fill((self.formula, drafted.step.slide.formula), (self.sentence, drafted.step.slide.line))

    def written(self, drafted: DraftStep) -> DraftStep:
        slide = Slide(self.formula.text().strip().strip("$"), self.sentence.text())
        return replace(drafted, step=replace(drafted.step, slide=slide))


class StepForm(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.words, self.question, self.goal, self.slide = self._forms = (
            TextForm(),
            QuestionForm(),
            GoalForm(),
            SlideForm(),
        )
        self.tabs, self._stack = Segments(_PAGES, "Which part of the step to write.", self.show_page), QStackedWidget()
        for form in self._forms:
            self._stack.addWidget(form)
            form.edited.connect(self.edited)
        self.setLayout(column(row(self.tabs, None), self._stack))
        self.show_page("text")

    def show_page(self, name: str) -> None:
        self.tabs.display(name)
        self._stack.setCurrentIndex(list(_PAGES).index(name))

    def display(self, drafted: DraftStep) -> None:
        self.blockSignals(True)
        for form in self._forms:
            form.display(drafted)
        self.blockSignals(False)

    def written(self, drafted: DraftStep) -> DraftStep:
        """`drafted` with what has been typed."""
        for form in self._forms:
            drafted = form.written(drafted)
        return drafted
