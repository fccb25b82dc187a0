"""The fields of a step's question."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QCompleter, QLineEdit, QWidget

from kernel_explorer.gui.controls.widgets import Menu, column, label, link, panel, row, set_shown
from kernel_explorer.gui.teaching.editing.form_page import FormPage, fill, shown_marks, typed_marks
from kernel_explorer.lessons.draft import DraftStep
from kernel_explorer.lessons.homework.doubts import Doubt
from kernel_explorer.lessons.lesson import Moves, Option, Question, QuestionKind
from kernel_explorer.lessons.measures import MEASURES
from kernel_explorer.lessons.validation import MAX_OPTIONS, MAX_UNIT

_KINDS: list[tuple[str, QuestionKind | None]] = [
    ("No question", None),
    ("Choice", "choice"),
    ("Number", "number"),
    ("Short text", "text"),
    ("Click the support vectors", "support"),
    ("Sketch the boundary", "sketch"),
]
_PROMPTS = {"support": "Click the points that will be support vectors.", "sketch": "Sketch the boundary."}
_SHOWN = [
    ("Hide the model", "hidden"),
    ("Show this step's model", "shown"),
    ("Show another scene: the window's, as it is now", "other"),
]


class QuestionForm(FormPage):
    other_scene_requested = Signal()
    overruled = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._kind: QuestionKind | None = None
        self._while_asking: Moves | None = None
        self.kind = Menu("Kind of question", "The student commits to an answer before going on.", self._pick_kind)
        self.prompt = self.line("Question", "It may hold formulas and live numbers.", "What will happen?")
        self.options = [self._option_row(letter) for letter in "ABCDEF"[:MAX_OPTIONS]]
        self.answer = self.line("Right answer", "A number, or the name of a live number.", "3.5, or support_vectors")
        self.answer.setCompleter(QCompleter(list(MEASURES), self))
        self.within = self.line(
            "Tolerance", "How far off an answer may be. For an answer in per cent, 2 means two points."
        )
        self.unit = self.line(
            "Unit", "It is shown beside the student's box. The answer and the tolerance are in it.", "Optional: %, cm"
        )
        self.unit.setMaxLength(MAX_UNIT)
        self.accept = self.paragraphs(
            "Right answers",
            "Case, accents and spaces do not count.",
            "One to a line. With none, you read it and mark it yourself.",
        )
        self.explanation = self.paragraphs(
            "Explanation", "Shown with the model, to everyone.", "Optional: why it is so"
        )
        self.shown = Menu("While asking", "With another scene, the student predicts what changes.", self._pick_shown)
        self._live = label("The right answer comes from the fit of this step's scene.", "note")
        tip = "What the question is worth. If you give it, students see it, and picks and sketches can earn a part."
        self.marks, self._marks_caption = self.marks_box("Marks for the question", tip), label("Marks")
        kind = row(self.kind, self._marks_caption, self.marks)
        kind.setStretch(0, 1)
        self.add_row("Kind", kind)
        self.add_row("Ask", self.prompt)
        self.add_row("Options", column(*(each[-1] for each in self.options), spacing=4))
        self.add_row("Answer", self.answer)
        self.add_row("", self._live)
        self.add_row("Unit", self.unit)
        self.add_row("Within", self.within)
        self.add_row("Accept", self.accept)
        self.add_row("Then say", self.explanation)
        self.add_row("Meanwhile", self.shown)
        self.doubt = label(role="note", wrap=True)
        self._otherwise = link(
            "Take it the other way", "Only you know what you meant by the change.", self.overruled.emit
        )
        self._otherwise.setObjectName("editor-overrule")
        self.add_row("Handed out", column(self.doubt, row(self._otherwise, None), spacing=0, margins=(0, 6, 0, 0)))
        self.end_rows()
        for box in (self.accept, self.explanation):
            box.setMaximumHeight(84)
        self.edited.connect(self._arrange)

    def display(self, drafted: DraftStep) -> None:
        question = drafted.step.question or Question("choice", "")
        self._kind = question.kind if drafted.step.question and drafted.asks else None
        self._while_asking = question.while_asking
        for i, (right, text, feedback, when, _) in enumerate(self.options):
            option = question.options[i] if i < len(question.options) else Option("")
            right.setChecked(option.right is True)
            live = option.right if isinstance(option.right, str) else ""
            fill((text, option.text), (feedback, option.feedback), (when, live))
        fill((self.prompt, question.prompt), (self.answer, question.answer), (self.within, question.within))
        fill((self.unit, question.unit), (self.marks, shown_marks(question.marks)))
        self.accept.setPlainText("\n".join(question.accept))
        self.explanation.setPlainText(question.explanation)
        self._arrange()

    def written(self, drafted: DraftStep) -> DraftStep:
        if self._kind is None:
            return replace(drafted, asks=drafted.step.question is None)
        before = drafted.step.question or Question("choice", "")
        ids = [each.id for each in before.options] + [""] * MAX_OPTIONS
        question = Question(
            self._kind,
            self.prompt.text(),
            tuple(
                Option(a.text(), c.text() or right.isChecked(), b.text(), ids[i])
                for i, (right, a, b, c, _) in enumerate(self.options[: self._used()])
            ),
            self.answer.text(),
            self.within.text(),
            tuple(self.accept.toPlainText().splitlines()),
            self.explanation.toPlainText(),
            self._while_asking,
            self.unit.text(),
            before.id,
            marks=typed_marks(self.marks),
        )
        return replace(drafted, step=replace(drafted.step, question=question), asks=True)

    def show_doubt(self, doubt: Doubt | None) -> None:
        if doubt:
            self.doubt.setText(doubt.told)
            self._otherwise.setText(doubt.otherwise)
            self._otherwise.setAccessibleName(doubt.otherwise)
        self.show_row("Handed out", doubt is not None)

    def show_while_asking(self, moves: Moves | None) -> None:
        self._while_asking = moves
        self.edited.emit()

    def _option_row(self, letter: str) -> tuple[QCheckBox, QLineEdit, QLineEdit, QLineEdit, QWidget]:
        right = self.tick(letter, "Tick the right option, or several.")
        right.setFixedWidth(38)
        text = self.line(f"Option {letter}", "It may hold formulas.", "Option")
        tip = "Shown to a student who picks it. A wrong pick gets a second try, so do not tell the answer here."
        feedback = self.line(f"Feedback for {letter}", tip, "Feedback")
        when = self.line(
            f"{letter} is right if", "Instead of a tick: a condition on the fit, as in errors = 0.", "or right if…"
        )
        holder = panel(layout := row(right, text, feedback, when, spacing=4))
        for place, share in ((1, 3), (2, 3), (3, 2)):
            layout.setStretch(place, share)
        return right, text, feedback, when, holder

    def _used(self) -> int:
        filled = (right.isChecked() or a.text() or b.text() or c.text() for right, a, b, c, _ in self.options)
        return max((i + 1 for i, each in enumerate(filled) if each), default=0)

    def _pick_kind(self, kind: QuestionKind | None) -> None:
        if kind and self.prompt.text() in ("", *_PROMPTS.values()):
            self.prompt.setText(_PROMPTS.get(kind, ""))
        if kind == "text" != self._kind and not self.marks.text():  # a written answer is else worth nothing
            self.marks.setText("1")
        self._kind = kind
        self.edited.emit()

    def _pick_shown(self, choice: str) -> None:
        if choice == "other":
            self.other_scene_requested.emit()
            self._arrange()
        else:
            self.show_while_asking({} if choice == "shown" else None)

    def _arrange(self) -> None:
        kind, on_picture = self._kind, self._kind in _PROMPTS
        self.kind.offer(_KINDS, kind)
        self.marks.setPlaceholderText("0" if kind == "text" and not self.accept.toPlainText().strip() else "1")
        for widget in (self._marks_caption, self.marks):
            set_shown(widget, kind is not None)
        self.shown.offer(_SHOWN, "other" if self._while_asking else "hidden" if self._while_asking is None else "shown")
        self.within.setPlaceholderText("The share that may be wrong: 20%" if on_picture else "0.5, or 10%")
        for i, (*boxes, holder) in enumerate(self.options):
            set_shown(holder, i <= max(1, self._used()) or any(box.hasFocus() for box in boxes))
        rows = {
            "Options": kind == "choice",
            "Answer": kind == "number",
            "Unit": kind == "number",
            "Accept": kind == "text",
            "": on_picture,
        }
        rows |= {"Within": on_picture or kind == "number"} | dict.fromkeys(
            ("Ask", "Then say", "Meanwhile"), kind is not None
        )
        for caption, shown in rows.items():
            self.show_row(caption, shown)
