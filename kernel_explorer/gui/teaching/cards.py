"""The cards below a step's text: its question, and its task."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from kernel_explorer.gui.controls.widgets import column, link, row, set_shown
from kernel_explorer.gui.teaching.answer_box import AnswerBox
from kernel_explorer.gui.teaching.player import Player
from kernel_explorer.gui.teaching.prose_view import ProseView
from kernel_explorer.lessons.cards import asked_words, counting_words, prompt_words, reveal_words
from kernel_explorer.lessons.lesson import Step
from kernel_explorer.lessons.prose import TextBlock


class Card(QWidget):
    def __init__(self, player: Player, name: str) -> None:
        super().__init__()
        self._player, self._verdict = player, ""
        self.words = ProseView(player.document, name)
        self._column = column(self.words, margins=(10, 6, 0, 7))
        self.setLayout(self._column)
        self.setObjectName("card")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)

    def say(self, blocks: Sequence[TextBlock], step: Step, verdict: str = "") -> None:
        """`verdict` names the theme's colour for the edge. Without one, the card is a plain wash."""
        self.words.pictures, self._verdict = step.pictures, verdict
        self.words.reword(blocks, self._player.reader.reading.numbers)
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
    def __init__(self, player: Player) -> None:
        super().__init__(player, "Question")
        self.box = AnswerBox(player)
        self.box.setContentsMargins(0, 0, 10, 2)
        self._again = link(
            "Try again", "Answer once more. Your first answer is still the one that counts.", player.ask_again
        )
        self._again.setObjectName("answer-again")
        self._again.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._column.addWidget(self.box)
        self._column.addLayout(row(None, self._again, margins=(0, 0, 6, 0)))
        self._column.setSpacing(4)

    def display(self, step: Step, asking: bool, presenting: bool) -> None:
        player, question = self._player, step.question
        self.box.display(question if asking else None)
        set_shown(self.box, asking)
        set_shown(self._again, not asking)
        reading = player.reader.reading
        if question is None:
            return
        counting = () if presenting else counting_words(question, reading, player.work, asking)
        if asking:
            self.say(prompt_words(question, reading) + counting, step)
        else:
            asked = asked_words(question, reading, player.answer, player.marking)
            told = reveal_words(question, reading, player.answer, player.marking)
            self.say(
                asked + told[:1] + counting + told[1:],
                step,
                {True: "good", False: "alarm", None: "line"}[player.marking.right],
            )

    def fit(self, text_size: int, most: int) -> int:
        self.box.set_text_size(text_size)
        return super().fit(text_size, most)
