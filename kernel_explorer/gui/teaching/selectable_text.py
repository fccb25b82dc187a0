"""Selecting and copying text that has formulas and pictures in it."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import (
    QClipboard,
    QFocusEvent,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QTextCursor,
    QTextImageFormat,
)
from PySide6.QtWidgets import QTextBrowser

COPIED_AS = QTextImageFormat.Property.UserProperty.value  # the text that stands for an image on the clipboard


class SelectableText(QTextBrowser):
    def selected_text(self) -> str:
        """With each formula as its TeX, between dollar signs."""
        selection, text, pieces = self.textCursor(), self.document(), []
        cursor = QTextCursor(text)
        cursor.setPosition(selection.selectionStart())
        while cursor.position() < selection.selectionEnd():
            cursor.clearSelection()
            cursor.movePosition(QTextCursor.MoveOperation.NextCharacter, QTextCursor.MoveMode.KeepAnchor)
            piece = cursor.selectedText()
            pieces.append(cursor.charFormat().stringProperty(COPIED_AS) if piece == "\ufffc" else piece)
        return "".join(pieces).replace("\u2029", "\n").replace("\u00a0", " ")

    def event(self, event: QEvent) -> bool:
        """While text is selected, Ctrl+C copies that and not the figure."""
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and self._copies(event):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._copies(event):
            QGuiApplication.clipboard().setText(self.selected_text())
        else:
            super().keyPressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """A selection takes the keyboard. A mere click leaves it where it was."""
        super().mouseReleaseEvent(event)
        if self.textCursor().hasSelection():
            self.setFocus(Qt.FocusReason.MouseFocusReason)
            if (clipboard := QGuiApplication.clipboard()).supportsSelection():
                clipboard.setText(self.selected_text(), QClipboard.Mode.Selection)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        """Text looks selected only while Ctrl+C would copy it."""
        super().focusOutEvent(event)
        if event.reason() not in (Qt.FocusReason.ActiveWindowFocusReason, Qt.FocusReason.PopupFocusReason):
            cursor, scrolled = self.textCursor(), self.verticalScrollBar().value()
            cursor.clearSelection()
            self.setTextCursor(cursor)
            self.verticalScrollBar().setValue(scrolled)

    def _copies(self, event: QKeyEvent) -> bool:
        return event.matches(QKeySequence.StandardKey.Copy) and self.textCursor().hasSelection()
