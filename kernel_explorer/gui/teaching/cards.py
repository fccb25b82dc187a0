"""The cards below a step's text: its question, and its task."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from kernel_explorer.gui.controls.widgets import column, link, row, set_shown
from kernel_explorer.gui.teaching.answer_box import AnswerBox
from kernel_explorer.gui.teaching.prose_view import ProseView
from kernel_explorer.lessons.lesson import Step
from kernel_explorer.session.teaching.answer_form import AnswerForm
from kernel_explorer.session.teaching.page import CardWords
from kernel_explorer.session.teaching.player import Player


class Card(QWidget):
    def __init__(self, player: Player, name: str) -> None:
        super().__init__()
        self._player, self._verdict = player, ""
        self.words = ProseView(player.document, name)
        self._column = column(self.words, margins=(10, 6, 0, 7))
        self.setLayout(self._column)
        self.setObjectName("card")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)

    def say(self, words: CardWords, step: Step) -> None:
        """Without an edge, the card is a plain wash."""
        self.words.pictures, self._verdict = step.pictures, words.edge
        self.words.reword(words.blocks, self._player.reader.reading.numbers)
        self.repaint_edge()

    def repaint_edge(self) -> None:
        theme = self._player.document.theme
        fill, edge = (theme.paper, getattr(theme, self._verdict)) if self._verdict else (theme.soft, theme.soft)
        sheet = f"#card {{ background: {fill}; border: 2px solid {edge}; border-radius: 8px; }}"
        if sheet != self.styleSheet():
            self.setStyleSheet(sheet)

    def fit(self, text_size: int, most: int) -> int:
        """Give the words at most so many pixels. Returns the card's height."""
        self.words.set_text_size(text_size)
        self.words.setFixedHeight(min(self.words.needed_height() + 2, most))
        self._column.invalidate()
        self.setFixedHeight(self._column.sizeHint().height())
        return 0 if self.isHidden() else self.height()


class QuestionCard(Card):
    def __init__(self, player: Player, form: AnswerForm) -> None:
        super().__init__(player, "Question")
        self.box = AnswerBox(player, form)
        self.box.setContentsMargins(0, 0, 10, 2)
        self._again = link(
            "Try again", "Answer once more. Your first answer is still the one that counts.", player.ask_again
        )
        self._again.setObjectName("answer-again")
        self._again.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._column.addWidget(self.box)
        self._column.addLayout(row(None, self._again, margins=(0, 0, 6, 0)))
        self._column.setSpacing(4)

    def display(self, words: CardWords, step: Step, asking: bool) -> None:
        self.box.reword()
        set_shown(self.box, asking)
        set_shown(self._again, not asking)
        self.say(words, step)

    def fit(self, text_size: int, most: int) -> int:
        self.box.set_text_size(text_size)
        return super().fit(text_size, most)
