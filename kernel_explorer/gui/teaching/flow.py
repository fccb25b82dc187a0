"""A step's text, question and task, one after another. They scroll together, and take no more room than they need."""

from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QLinearGradient, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QWidget

from kernel_explorer.gui.controls.widgets import column, panel
from kernel_explorer.gui.teaching.cards import Card
from kernel_explorer.gui.teaching.prose_view import ProseView
from kernel_explorer.session.document import Document

_GAP = 8
_FADE = 30  # pixels
SCROLL_BAR = 10  # its room is always kept, so that no line breaks anew when it appears


class _Fade(QWidget):
    """Words that scroll off the top fade away below a rule, so that no line is seen cut in half."""

    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self._document = document
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, wash = self._document.theme, QLinearGradient(0, 0, 0, self.height())
        clear = QColor(theme.panel)
        clear.setAlpha(0)
        wash.setStops([(0.2, QColor(theme.panel)), (1.0, clear)])
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), wash)
            painter.fillRect(0, 0, self.width(), 1, QColor(theme.line))


class FlowingColumn(QScrollArea):
    def __init__(self, document: Document, text: ProseView, *cards: Card) -> None:
        super().__init__()
        self._text, self._cards, self._height = text, cards, 0
        self._content = panel(column(text, *cards, None, spacing=_GAP))
        self.setWidget(self._content)
        self._content.setAutoFillBackground(False)
        self.viewport().setAutoFillBackground(False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)
        self._fade = _Fade(document, self)
        self.verticalScrollBar().valueChanged.connect(self._place_fade)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place_fade()

    def _place_fade(self) -> None:
        scrolled = self.verticalScrollBar().value()
        self._fade.setGeometry(0, 0, self.width() - SCROLL_BAR, min(_FADE, 2 * scrolled))
        self._fade.setVisible(scrolled > 0)

    def sizeHint(self) -> QSize:
        return QSize(0, self._height)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Left and Right turn pages."""
        super().keyPressEvent(event) if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down) else event.ignore()

    def fit(self, text_size: int, width: int, may_shrink: bool = True) -> int:
        """Returns the height that it needs."""
        width -= SCROLL_BAR
        heights = [] if self._text.isHidden() else [self._text.show_whole(text_size, width)]
        heights += [card.fit(text_size, width) for card in self._cards if not card.isHidden()]
        needed = sum(heights) + _GAP * max(0, len(heights) - 1)
        self._content.setFixedSize(width, needed)
        height = needed if may_shrink else max(needed, self._height)
        if height != self._height:
            self._height = height
            self.updateGeometry()
        return needed

    def bring_into_sight(self, part: QWidget, top: int, bottom: int) -> None:
        """These rows of pixels of a part, or as many of the first as there is room for."""
        if layout := self._content.layout():
            layout.activate()
        start, bar = part.mapTo(self._content, QPoint()).y(), self.verticalScrollBar()
        least, below_fade = start + bottom - self.viewport().height(), start + top - _FADE
        bar.setValue(below_fade if least > start + top else max(least, min(bar.value(), below_fade)))
