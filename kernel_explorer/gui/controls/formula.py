"""A formula on show, and a box to type one in."""

import re
from collections.abc import Callable
from html import unescape

from PySide6.QtCore import QSize
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.errors import InputError
from kernel_explorer.gui.controls.widgets import TextField, column, label
from kernel_explorer.gui.painter import QtPainter
from kernel_explorer.gui.speech import announce
from kernel_explorer.kernels import FormulaError
from kernel_explorer.session.document import Document

_SIZE = 14


class FormulaCard(QWidget):
    """Rich text that keeps its height while its numbers change, so that the slider below stays under the cursor."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.html = ""
        self._lines = 1
        self.setAccessibleName("The kernel's formula")

    def display(self, html: str, lines: int) -> None:
        if (html, lines) != (self.html, self._lines):
            if lines != self._lines:
                self.updateGeometry()
            self.html, self._lines = html, lines
            self.setToolTip(f"<qt>{html}</qt>")
            flat = html.replace("<sup>", "^(").replace("</sup>", ")").replace("<sub>", " sub ")
            self.setAccessibleDescription(unescape(re.sub(r"<[^>]*>", "", flat)))
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(100, self._document.theme.px(10 + 22 * self._lines))

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._document.theme
        with QPainter(self) as painter:
            ink = Ink(QtPainter(painter), theme)
            ink.box(Rect(0.5, 0.5, self.width() - 1, self.height() - 1), theme.paper, theme.line, radius=6)
            lines = [
                line.replace("<b>", f'<font color="{theme.accent}">').replace("</b>", "</font>")  # as their sliders are
                for line in _broken(self.html, self._lines)
            ]
            for i, line in enumerate(lines):
                y = self.height() / 2 + (i - (len(lines) - 1) / 2) * theme.px(22)
                ink.rich(self.width() / 2, y, line, None, _SIZE if len(lines) == 1 else 13, "centre", self.width() - 14)


class FormulaBox(QWidget):
    """A mistake is named below the box, and pointed at in it. The text stays, to be mended."""

    def __init__(self, name: str, tip: str, entered: Callable[[str], object]) -> None:
        super().__init__()
        self._entered = entered
        self.field, self.error = TextField(name, tip, self._try), label(role="error", wrap=True)
        self.field.textChanged.connect(self.error.hide)
        self.setLayout(column(self.field, self.error, spacing=2))
        self.error.hide()

    def _try(self, text: str) -> bool | None:
        try:
            self._entered(text)
        except InputError as error:
            self.error.setText(str(error))
            self.error.show()
            announce(self, str(error), urgent=True)
            if isinstance(error, FormulaError):
                self.field.setSelection(max(0, min(error.position, len(text) - 1)), 1)
            return None
        return True


def _broken(html: str, lines: int) -> list[str]:
    """Split into about equal lines, at plus and times signs outside any markup, or else at spaces."""
    depth, spaces = 0, []
    for i, character in enumerate(html):
        if character == "<":
            depth += -1 if html.startswith("</", i) else 1
        if not depth and character == " ":
            spaces.append(i)
    signs = [i for i in spaces if html.startswith((" + ", " · ", " × "), i)]
    places = signs if len(signs) >= lines - 1 else spaces
    cuts = sorted({min(places, key=lambda at: abs(at - len(html) * k / lines)) for k in range(1, lines) if places})
    return [html[start:end] for start, end in zip([0, *cuts], [*cuts, len(html)], strict=True)]
