"""A row of buttons of which one is down."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QToolButton, QWidget

from kernel_explorer.gui.controls.widgets import Menu, described, panel, row


class _Segment(QToolButton):
    def sizeHint(self) -> QSize:
        """Without the two spaces that Qt adds, which would not let four fit an inspector in large type."""
        return QSize(self.fontMetrics().horizontalAdvance(self.text()) + 14, super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()


class Segments(QWidget):
    """A row of buttons of which one is down; or, where they have no room, a drop-down."""

    def __init__(self, labels: Mapping[str, str], tip: str, picked: Callable[[str], object], role: str = "tab") -> None:
        """`role` is "tab" for pages, and "segment" for an option."""
        super().__init__()
        self.buttons = {value: described(_Segment(), text, tip) for value, text in labels.items()}
        for value, made in self.buttons.items():
            made.setText(labels[value])
            made.setProperty("role", role)
            made.setCheckable(True)
            made.setAutoExclusive(True)
            made.clicked.connect(lambda _=False, value=value: picked(value))
        self._row = panel(row(*self.buttons.values(), spacing=1), f"{role}s")
        self._menu = Menu("Page", tip, picked)
        self._entries = [(text, value) for value, text in labels.items()]
        for part in (self._row, self._menu):
            part.setParent(self)
        self._row.show()
        self._menu.hide()

    def display(self, value: str) -> None:
        self.buttons[value].setChecked(True)
        self._menu.offer(self._entries, value)

    def sizeHint(self) -> QSize:
        return QSize(self._row.sizeHint().width(), max(self._row.sizeHint().height(), self._menu.sizeHint().height()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        fits = self.width() >= self._row.sizeHint().width()
        for part, shown in ((self._row, fits), (self._menu, not fits)):
            part.setGeometry(self.rect())
            part.setVisible(shown)
