"""The box for a written answer."""

import math

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QTextEdit

from kernel_explorer.lessons.answers import MAX_WRITTEN


class WritingBox(QTextEdit):
    """It grows with its text from the least number of lines to the most, and then scrolls."""

    typed = Signal(str)
    overfilled = Signal()
    grown = Signal()

    def __init__(self, least_lines: int, most_lines: int) -> None:
        super().__init__()
        self._lines = least_lines, most_lines
        self.setAcceptRichText(False)
        self.setTabChangesFocus(True)
        self.setProperty("role", "writing")
        self.textChanged.connect(self._edited)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._fit()

    def show_text(self, text: str) -> None:
        self.setPlainText(text)
        self.moveCursor(QTextCursor.MoveOperation.End)

    def event(self, event: QEvent) -> bool:
        """While it is empty, the arrow keys still turn pages."""
        if isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            if self.document().isEmpty():
                event.ignore()
                return False
            super().event(event)
            event.accept()  # even at the text's end
            return True
        return super().event(event)

    def _edited(self) -> None:
        """What does not fit is taken from the words that were just put in."""
        text = self.toPlainText()
        if (excess := len(text) - MAX_WRITTEN) <= 0:
            self.typed.emit(text)
            return
        cursor = self.textCursor()
        if not cursor.movePosition(
            QTextCursor.MoveOperation.PreviousCharacter, QTextCursor.MoveMode.KeepAnchor, excess
        ):
            cursor.movePosition(QTextCursor.MoveOperation.End)
            cursor.movePosition(QTextCursor.MoveOperation.PreviousCharacter, QTextCursor.MoveMode.KeepAnchor, excess)
        cursor.removeSelectedText()
        self.overfilled.emit()

    def _fit(self) -> None:
        text = self.document()
        least, most = (lines * self.fontMetrics().lineSpacing() + 2 * text.documentMargin() for lines in self._lines)
        height = math.ceil(min(most, max(least, text.size().height()))) + 2 * self.frameWidth()
        if height != self.maximumHeight():
            self.setFixedHeight(height)
            self.grown.emit()
