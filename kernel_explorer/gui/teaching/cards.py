"""The cards below a step's text: its question, and its task."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from kernel_explorer.gui.controls.declared import PanelWidget
from kernel_explorer.gui.controls.widgets import column, set_shown
from kernel_explorer.gui.teaching.answer_box import AnswerBox
from kernel_explorer.gui.teaching.meters import Meters
from kernel_explorer.gui.teaching.prose_view import ProseView
from kernel_explorer.lessons.lesson import Step
from kernel_explorer.session.controls.declarations import Stretch, in_row
from kernel_explorer.session.teaching.answer_form import AnswerForm
from kernel_explorer.session.teaching.page import CardWords
from kernel_explorer.session.teaching.player import Player

_RIGHT_MARGIN = 10  # of all but the words, which keep a margin of their own


class Card(QWidget):
    def __init__(self, player: Player, name: str) -> None:
        super().__init__()
        self._player, self._said, document = player, CardWords(()), player.document
        self.setObjectName("card")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.repaint_edge()  # before it has parts, which would all be styled again
        self.words, self.feedback = ProseView(document, name), ProseView(document, "Feedback")
        self.meters = Meters(document)
        self._buttons = PanelWidget(document, lambda: in_row(Stretch(), *self._said.buttons))
        self._buttons.setContentsMargins(0, 0, _RIGHT_MARGIN - 4, 0)
        self.meters.setContentsMargins(0, 0, _RIGHT_MARGIN, 0)
        self._column = column(self.words, self.meters, self.feedback, self._buttons, spacing=3)
        self.setLayout(self._column)

    def say(self, words: CardWords, step: Step) -> None:
        self._said = words
        for view, blocks in ((self.words, words.blocks), (self.feedback, words.feedback)):
            view.pictures = step.pictures
            view.reword(blocks, self._player.reader.reading.numbers)
        self.meters.display(words.meters)
        self._buttons.sync()
        self._column.setContentsMargins(11, 6, 1, 2 if words.buttons else 6)  # a link has padding of its own
        for part, held in (
            (self.meters, words.meters),
            (self.feedback, words.feedback),
            (self._buttons, words.buttons),
        ):
            set_shown(part, bool(held))
        self.repaint_edge()

    def repaint_edge(self) -> None:
        """Without a verdict, the card is a plain wash."""
        theme, verdict = self._player.document.theme, self._said.edge
        fill, edge = (theme.paper, getattr(theme, verdict)) if verdict else (theme.soft, theme.soft)
        sheet = f"#card {{ background: {fill}; border: 1px solid {edge}; border-radius: 8px; }}"
        if sheet != self.styleSheet():
            self.setStyleSheet(sheet)

    def fit(self, text_size: int, width: int) -> int:
        """Returns the card's height."""
        margins = self._column.contentsMargins()
        for view in (self.words, self.feedback):
            view.show_whole(text_size, width - margins.left() - margins.right())
        self.meters.fit(text_size)
        self._column.invalidate()
        self.setFixedHeight(self._column.sizeHint().height())
        return self.height()


class QuestionCard(Card):
    def __init__(self, player: Player, form: AnswerForm) -> None:
        super().__init__(player, "Question")
        self.box = AnswerBox(player, form)
        self.box.setContentsMargins(0, 2, _RIGHT_MARGIN, 2)
        self._column.insertWidget(1, self.box)

    def display(self, words: CardWords, step: Step, asking: bool) -> None:
        self.box.reword()
        set_shown(self.box, asking)
        self.say(words, step)

    def fit(self, text_size: int, width: int) -> int:
        self.box.set_text_size(text_size)
        return super().fit(text_size, width)
