"""The widgets in which a student gives an answer."""

from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QButtonGroup, QGridLayout, QLineEdit, QPushButton, QSizePolicy, QWidget

from kernel_explorer.gui.controls.declared import PanelWidget
from kernel_explorer.gui.controls.widgets import clear_layout, column, described, label, row, set_shown
from kernel_explorer.gui.teaching.prose_view import ProseView
from kernel_explorer.gui.teaching.writing_box import WritingBox
from kernel_explorer.lessons.answers import MAX_TYPED, MAX_WRITTEN
from kernel_explorer.lessons.numbers import unit_of
from kernel_explorer.lessons.prose import plain
from kernel_explorer.session.document import Document
from kernel_explorer.session.teaching.answer_form import AnswerForm
from kernel_explorer.session.teaching.player import Player

_PAD = 3
_TOO_LONG = f"An answer has at most {MAX_WRITTEN:,} characters. The rest was left out."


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

    def __init__(self, player: Player, form: AnswerForm, flat: bool = False) -> None:
        super().__init__()
        self._player, self._document, self._form, self._flat = player, player.document, form, flat
        self.options: list[OptionButton] = []
        self._group, self._grid = QButtonGroup(self), QGridLayout()
        self._grid.setSpacing(4)
        self.field = described(AnswerField(maxLength=MAX_TYPED), "Your answer", "Type your answer, and press Return.")
        self.writing = described(WritingBox(*((1, 4) if flat else (4, 14))), "Your answer", "Write, and press Commit.")
        self.writing.setObjectName(f"{'slide' if flat else 'answer'}-writing")
        self.unit = label()
        self.field.setObjectName(f"{'slide' if flat else 'answer'}-field")
        self._buttons = PanelWidget(self._document, partial(form.buttons, "slide" if flat else "answer"))
        ends = row(self.field, self.unit, None, self._buttons)
        ends.setStretch(0, 100)
        self._layout = (row if flat else column)(self._grid, self.writing, ends)
        self.setLayout(self._layout)
        self.field.textChanged.connect(form.type)
        self.writing.typed.connect(form.type)
        self.writing.overfilled.connect(partial(self._document.announced.emit, _TOO_LONG, True))
        self.field.returnPressed.connect(lambda: form.commit())
        self._group.idToggled.connect(self._toggled)
        form.question_changed.connect(self._show_question)
        form.answer_changed.connect(self._buttons.sync)
        self._show_question()

    def _show_question(self) -> None:
        question = self._form.question
        for made in self.options:
            self._group.removeButton(made)
        clear_layout(self._grid)
        self.options = [OptionButton(self._document) for _ in (question.options if question else ())]
        for i, made in enumerate(self.options):
            made.setObjectName(f"{'slide' if self._flat else 'answer'}-option-{i + 1}")
            self._group.addButton(made, i)
        written = self._form.is_written
        (self.writing.show_text if written else self.field.setText)(self._form.typed)
        kind = question.kind if question else ""
        for box in (self.field, self.writing):
            box.setPlaceholderText(self._form.placeholder)
        set_shown(self.field, bool(self._form.placeholder) and not written)
        set_shown(self.writing, written)
        unit = unit_of(question) if question else ""
        self.unit.setText(unit)
        self.field.setAccessibleName(f"Your answer, in {unit}" if unit else "Your answer")
        set_shown(self.unit, bool(unit))
        self._layout.setStretch(0, int(self._flat and kind == "choice"))
        self._layout.setStretch(1, int(self._flat and written))
        self.reword()
        self._buttons.sync()

    def reword(self) -> None:
        reading, blocks = self._player.reader.reading, self._form.options()
        lengths = [len(plain([block], reading.numbers)) + 6 for block in blocks]
        across = max(1, len(blocks)) if self._flat else 2 if max(lengths, default=0) < 22 else 1
        for i, (made, block) in enumerate(zip(self.options, blocks, strict=True)):
            made.words.reword([block], reading.numbers)
            made.setEnabled(i != self._form.missed_option)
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
        for box in (self.field, self.writing):
            if box.isVisible():
                box.setFocus()

    def take_typing(self, event: QKeyEvent) -> bool:
        """For a key that the widget in focus has no use for. A letter goes into the box, and fires no shortcut."""
        commands = (
            Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.MetaModifier
        )
        typed = event.text().strip()
        has_box = self.field.isVisible() or self.writing.isVisible()
        if not (has_box and typed and typed.isprintable()) or event.modifiers() & commands:
            return False
        if event.type() == QEvent.Type.KeyPress and self._form.is_written:
            self.writing.setFocus()
            self.writing.insertPlainText(typed)
        elif event.type() == QEvent.Type.KeyPress:
            self.field.setFocus()
            self.field.end(False)
            self.field.insert(typed)
        event.accept()
        return True

    def set_text_size(self, pixels: int) -> None:
        for made in self.options:
            made.words.text_size = pixels
            made.fit()

    def _toggled(self, option: int, down: bool) -> None:
        if down:
            self._form.choose(option)
