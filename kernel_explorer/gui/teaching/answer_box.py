"""Where a student gives an answer, and commits to it."""

from dataclasses import replace

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QButtonGroup, QGridLayout, QLineEdit, QPushButton, QSizePolicy, QWidget

from kernel_explorer.gui.controls.widgets import button, clear_layout, column, described, label, row, set_shown
from kernel_explorer.gui.event_loop import follow
from kernel_explorer.gui.teaching.player import Player
from kernel_explorer.gui.teaching.prose_view import ProseView
from kernel_explorer.lessons.answers import MAX_TYPED, Answer
from kernel_explorer.lessons.lesson import Question
from kernel_explorer.lessons.numbers import readings, unit_of
from kernel_explorer.lessons.prose import TextBlock, plain
from kernel_explorer.lessons.slides import in_one_line
from kernel_explorer.session.document import Document, refusals

_PAD = 3


class OptionButton(QPushButton):
    """Its words may hold formulas, and wrap."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.words = ProseView(document, "")
        self.words.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.words.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.words.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.words.setParent(self)
        self.setProperty("role", "option")
        self.setCheckable(True)
        self.setAutoDefault(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def fit(self) -> None:
        self.words.setGeometry(10, _PAD, max(80, self.width() - 10), self.words.height())
        self.words.set_text_size(self.words.text_size)
        self.words.resize(self.words.width(), self.words.needed_height() + 2)
        self.setFixedHeight(self.words.height() + 2 * _PAD + self.words.text_size // 6)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.fit()


class AnswerField(QLineEdit):
    """While it is empty, the arrow keys still turn pages, and Undo is still the lesson's."""

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and not self.text():
            standard = QKeySequence.StandardKey
            if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right) or any(
                map(event.matches, (standard.Undo, standard.Redo))
            ):
                event.ignore()
                return False
        return super().event(event)


class AnswerBox(QWidget):
    """`flat` lays it out along the foot of a slide."""

    def __init__(self, player: Player, flat: bool = False) -> None:
        super().__init__()
        self._player, self._document, self._flat = player, player.document, flat
        self._question: Question | None = None
        self._typed: dict[str, str] = {}  # and not committed, by the question's words
        self.options: list[OptionButton] = []
        self._group, self._grid = QButtonGroup(self), QGridLayout()
        self._grid.setSpacing(4)
        self.field = described(AnswerField(maxLength=MAX_TYPED), "Your answer", "Type your answer, and press Return.")
        self.unit = label()
        self.clear = button("Clear", "Take your guess off the picture.", self._clear)
        self.commit = button("Commit", "Give this answer, and see the model.", self.submit, primary=True)
        for name, made in (("field", self.field), ("clear", self.clear), ("commit", self.commit)):
            made.setObjectName(f"{'slide' if flat else 'answer'}-{name}")
        for made in (self.clear, self.commit):
            made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        ends = row(self.field, self.unit, None, self.clear, self.commit)
        ends.setStretch(0, 100)
        self._layout = (row if flat else column)(self._grid, ends)
        self.setLayout(self._layout)
        self.field.textChanged.connect(self._enable)
        self.field.returnPressed.connect(self.submit)
        self._group.buttonToggled.connect(self._enable)
        follow(self._document.interaction_changed, self, self._enable)

    @property
    def answer(self) -> Answer | None:
        question, guess = self._question, self._document.guess
        if question is None or question.on_picture:
            return (guess.answer or None) if guess else None
        if question.kind == "choice":
            return question.options[self._group.checkedId()].text if self._group.checkedId() >= 0 else None
        return self.field.text().strip() or None

    def display(self, question: Question | None) -> None:
        """What has been typed outlasts a turn of the page."""
        if question is not self._question:
            if self._question:
                self._typed[self._question.prompt] = self.field.text()
            self._question = question
            for made in self.options:
                self._group.removeButton(made)
            clear_layout(self._grid)
            self.options = [OptionButton(self._document) for _ in (question.options if question else ())]
            for i, made in enumerate(self.options):
                made.setObjectName(f"{'slide' if self._flat else 'answer'}-option-{i + 1}")
                self._group.addButton(made, i)
            self.field.setText(self._typed.get(question.prompt, "") if question else "")
        kind = question.kind if question else ""
        self.field.setPlaceholderText("A number" if kind == "number" else "Your answer")
        set_shown(self.field, kind in ("number", "text"))
        unit = unit_of(question) if question else ""
        self.unit.setText(unit)
        self.field.setAccessibleName(f"Your answer, in {unit}" if unit else "Your answer")
        set_shown(self.unit, bool(unit))
        set_shown(self.clear, kind in ("support", "sketch"))
        self._layout.setStretch(0, int(self._flat and kind == "choice"))
        self.reword()
        self._enable()

    def reword(self) -> None:
        reading = self._player.reader.reading
        options = self._question.options if self._question else ()
        blocks = [
            TextBlock("item", in_one_line(reading.blocks(each.text)), "ABCDEF"[i]) for i, each in enumerate(options)
        ]
        lengths = [len(plain([block], reading.numbers)) + 6 for block in blocks]
        across = max(1, len(blocks)) if self._flat else 2 if max(lengths, default=0) < 22 else 1
        for i, (made, block) in enumerate(zip(self.options, blocks, strict=True)):
            made.words.reword([block], reading.numbers)
            made.setAccessibleName(plain([block], reading.numbers))
            if self._grid.indexOf(made) < 0:
                self._grid.addWidget(made, *divmod(i, across))
                made.show()
            made.fit()
        for place in range(self._grid.columnCount()):
            self._grid.setColumnStretch(
                place, (lengths[place] if self._flat else 1) if place < min(across, len(blocks)) else 0
            )

    def take_focus(self) -> None:
        if self.field.isVisible():
            self.field.setFocus()

    def take_typing(self, event: QKeyEvent) -> bool:
        """For a key that the widget in focus has no use for. A letter goes into the box, and fires no shortcut."""
        commands = (
            Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.MetaModifier
        )
        typed = event.text().strip()
        if not (self.field.isVisible() and typed and typed.isprintable()) or event.modifiers() & commands:
            return False
        if event.type() == QEvent.Type.KeyPress:
            self.field.setFocus()
            self.field.end(False)
            self.field.insert(typed)
        event.accept()
        return True

    def set_text_size(self, pixels: int) -> None:
        for made in self.options:
            made.words.text_size = pixels
            made.fit()

    def submit(self, even_without: bool = False) -> None:
        answer = self.answer
        with refusals(self._document):
            if answer is not None and self._question and self._question.kind == "number":
                readings(self._question, answer)  # so that a slip of the keys costs no first answer
            if answer is not None or even_without:
                self.field.clear()
                self.display(None)
                self._player.commit(answer)

    def _clear(self) -> None:
        if guess := self._document.guess:
            self._document.set_interaction(guess=replace(guess, picks=frozenset(), strokes=()))

    def _enable(self) -> None:
        guess = self._document.guess
        self.commit.setEnabled(self.answer is not None)
        self.clear.setEnabled(bool(guess and (guess.picks or guess.strokes)))
