"""Small widgets, each made with a tooltip and an accessible name, and showing users' text as text."""

import html
import textwrap
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any, TypeVar, cast

from PySide6.QtCore import QEvent, QSize, Qt, QTimer
from PySide6.QtGui import QCursor, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QStandardItemModel, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSplitter,
    QStyledItemDelegate,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from kernel_explorer.gui.event_loop import follow
from kernel_explorer.gui.keys import with_native_keys
from kernel_explorer.gui.style import icon
from kernel_explorer.session.document import Document
from kernel_explorer.views.controls import HEADING

W = TypeVar("W", bound=QWidget)
Item = QWidget | QLayout | None  # None stretches
_ENDING = Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape


def described(widget: W, name: str, tip: str) -> W:
    widget.setAccessibleName(name)
    widget.setToolTip(_in_lines(with_native_keys(tip)))
    return widget


@lru_cache(1024)
def _in_lines(tip: str) -> str:
    """A tip's lines are broken here, since Qt would make them three words long."""
    lines = "<br>".join(map(html.escape, textwrap.wrap(tip, 56)))
    return f"<qt><nobr>{lines}</nobr></qt>"


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setProperty("role", role)
    made.setWordWrap(wrap)
    return made


def row(*items: Item, spacing: int = 6, margins: tuple[int, int, int, int] = (0, 0, 0, 0)) -> QBoxLayout:
    return _filled(QHBoxLayout(), items, spacing, margins)


def column(*items: Item, spacing: int = 6, margins: tuple[int, int, int, int] = (0, 0, 0, 0)) -> QBoxLayout:
    return _filled(QVBoxLayout(), items, spacing, margins)


def panel(layout: QLayout, name: str = "") -> QWidget:
    made = QWidget()
    made.setObjectName(name)
    made.setLayout(layout)
    return made


def button(text: str, tip: str, clicked: Callable[[], object], primary: bool = False) -> QPushButton:
    made = described(QPushButton(text.replace("&", "&&")), text, tip)
    made.setAutoDefault(False)
    made.setProperty("role", "primary" if primary else "")
    made.clicked.connect(lambda: clicked())
    return made


def switch(text: str, tip: str, toggled: Callable[[bool], object]) -> QCheckBox:
    """`toggled` hears the user, not `setChecked`."""
    made = described(QCheckBox(text), text, tip)
    made.clicked.connect(lambda: toggled(made.isChecked()))
    return made


def link(text: str, tip: str, clicked: Callable[[], object]) -> QToolButton:
    made = described(QToolButton(), text, tip)
    made.setText(text)
    made.setProperty("role", "link")
    made.clicked.connect(lambda: clicked())
    return made


def set_shown(widget: QWidget, shown: bool) -> None:
    """Like setVisible, but free when nothing changes, as is usual during a drag."""
    if widget.isHidden() == shown or not widget.testAttribute(Qt.WidgetAttribute.WA_WState_ExplicitShowHide):
        widget.setVisible(shown)


def clear_layout(layout: QLayout, keep: int = 0) -> None:
    """Deletes all but the first `keep` of its widgets."""
    while item := layout.takeAt(keep):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def in_reading_order(item: QWidget | QLayout) -> Iterator[QWidget]:
    """The visible widgets that Tab can reach, as they are laid out."""
    if isinstance(item, QLayout):
        entries = [item.itemAt(i) for i in range(item.count())]
        children: list[Any] = [entry.widget() or entry.layout() for entry in entries if entry]
    elif not item.isVisible():
        return
    elif item.focusPolicy() & Qt.FocusPolicy.TabFocus and not isinstance(item, QScrollArea):
        yield item
        return
    else:
        children = [item.layout()] if item.layout() else item.children()
        children = [item.widget(i) for i in range(item.count())] if isinstance(item, QSplitter) else children
    for child in children:
        if isinstance(child, QWidget | QLayout):
            yield from in_reading_order(child)


class HoverButton(QToolButton):
    """Qt does not say that the mouse has left if a menu or a dialog had it then. So while hovered, this one looks."""

    def __init__(self) -> None:
        super().__init__()
        self._watch = QTimer(self, interval=100)
        self._watch.timeout.connect(self._check_hover)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.underMouse() and not self._watch.isActive():
            self._watch.start()
        super().paintEvent(event)

    def _check_hover(self) -> None:
        if not (self.underMouse() and self.rect().contains(self.mapFromGlobal(QCursor.pos()))):
            self._watch.stop()
            self.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False)
            self.update()


class IconButton(HoverButton):
    def __init__(
        self, document: Document, picture: str, name: str, tip: str, clicked: Callable[[], object], text: bool = False
    ) -> None:
        super().__init__()
        self._document, self._picture = document, picture
        described(self, name, tip)
        self.setText(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        if text:
            self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.clicked.connect(lambda: clicked())
        follow(document.restyled, self, self._restyle)
        self._restyle()

    def set_picture(self, picture: str) -> None:
        self._picture = picture
        self._restyle()

    def _restyle(self) -> None:
        theme = self._document.theme
        self.setIcon(icon(self._picture, theme))
        self.setIconSize(QSize(theme.px(18), theme.px(18)))


class Menu(QComboBox):
    """A drop-down of (label, value) entries. `picked` hears the user only."""

    def __init__(self, name: str, tip: str, picked: Callable[[Any], object]) -> None:
        super().__init__()
        self._entries: list[tuple[str, Any]] = []
        described(self, name, tip)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMaxVisibleItems(16)
        self.setItemDelegate(QStyledItemDelegate(self))  # the default one ignores the style sheet
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(5)
        self.activated.connect(lambda index: picked(self._entries[index][1]))

    def offer(self, entries: Sequence[tuple[str, Any]], current: Any) -> None:
        if list(entries) != self._entries:
            self._entries = list(entries)
            self.clear()
            self.addItems([text for text, _ in entries])
            for index, (_, value) in enumerate(entries):
                if value is HEADING:
                    cast(QStandardItemModel, self.model()).item(index).setEnabled(False)
        self.setCurrentIndex(next((i for i, (_, value) in enumerate(entries) if value == current), -1))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past it must not change the scene


class TextField(QLineEdit):
    """A box whose text is `entered` on Return or on leaving it, and otherwise shows the scene's value."""

    def __init__(self, name: str, tip: str, entered: Callable[[str], object]) -> None:
        super().__init__()
        self._entered, self._shown = entered, ""
        described(self, name, tip)
        self.editingFinished.connect(self._finish)

    def display(self, text: str) -> None:
        """Half-typed text is left alone until the value itself changes."""
        if text != self._shown:
            self._shown = text
            self.revert()

    def revert(self) -> None:
        self.setText(self._shown)
        self.setCursorPosition(0)

    def event(self, event: QEvent) -> bool:
        """Once the text is entered, undo and redo are the scene's again. Keys that delete never reach the scene."""
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            keys = QKeySequence.StandardKey
            if self.text() == self._shown and (event.matches(keys.Undo) or event.matches(keys.Redo)):
                event.ignore()
                return False
            if event.key() in (Qt.Key.Key_Backspace, Qt.Key.Key_Delete):
                event.accept()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Esc drops what was typed. After Return, typing replaces the value."""
        if event.key() == Qt.Key.Key_Escape and self.text() != self._shown:
            self.revert()
        else:
            super().keyPressEvent(event)
        if event.key() in _ENDING and self.text() == self._shown:
            self.setSelection(len(self._shown), -len(self._shown))  # backwards, so that its start stays in sight

    def _finish(self) -> None:
        if self.text() != self._shown and self._entered(self.text()) is not None:
            self.revert()


class Line(QWidget):
    """One line of plain text that shortens itself, and changes without disturbing the layout."""

    def __init__(self, document: Document, align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft) -> None:
        super().__init__()
        self._document, self._align = document, align
        self._text, self._tint = "", "ink"
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)

    def text(self) -> str:
        return self._text

    def set_text(self, text: str, tint: str = "ink") -> None:
        """`tint` names a colour of the theme."""
        if (text, tint) != (self._text, self._tint):
            self._text, self._tint = text, tint
            self.setAccessibleDescription(text)
            self.update()

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(getattr(self._document.theme, self._tint))
            text = self.fontMetrics().elidedText(self._text, Qt.TextElideMode.ElideRight, self.width())
            painter.drawText(self.rect(), self._align | Qt.AlignmentFlag.AlignVCenter, text)


def _filled(layout: QBoxLayout, items: Sequence[Item], spacing: int, margins: tuple[int, int, int, int]) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout
