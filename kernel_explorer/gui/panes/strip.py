"""The controls below a picture, in as many rows as they need."""

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtWidgets import QLayout, QLayoutItem, QWidget

from kernel_explorer.gui.controls.declared import DeclaredParts
from kernel_explorer.session.document import Document
from kernel_explorer.session.panes.pane import Pane

_GAP_X, _GAP_Y, _MARGIN_X, _MARGIN_Y = 10, 4, 10, 6


class Flow(QLayout):
    """Widgets that want to grow, such as sliders, share what is left of their row. With none shown it is flat."""

    def __init__(self) -> None:
        super().__init__()
        self._items: list[QLayoutItem] = []
        self.setContentsMargins(0, 0, 0, 0)

    def addItem(self, item: QLayoutItem) -> None:
        self._items.append(item)

    def count(self) -> int:
        return len(self._items)

    def itemAt(self, index: int) -> QLayoutItem | None:
        return self._items[index] if 0 <= index < len(self._items) else None

    def takeAt(self, index: int) -> QLayoutItem | None:
        return self._items.pop(index) if 0 <= index < len(self._items) else None

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        rows = self._rows(width)
        return sum(_height(row) + _GAP_Y for row in rows) + 2 * _MARGIN_Y - _GAP_Y if rows else 0

    def sizeHint(self) -> QSize:
        return QSize(0, 0)

    def one_row_width(self) -> int:
        widths = [item.sizeHint().width() + _GAP_X for item in self._items if not item.isEmpty()]
        return sum(widths) + 2 * _MARGIN_X - _GAP_X if widths else 0

    def expandingDirections(self) -> Qt.Orientation:
        return Qt.Orientation(0)

    def setGeometry(self, rect: QRect) -> None:
        super().setGeometry(rect)
        y, room = rect.top() + _MARGIN_Y, rect.width() - 2 * _MARGIN_X
        for row in self._rows(rect.width()):
            growing = [item for item in row if item.expandingDirections() & Qt.Orientation.Horizontal]
            spare = room - sum(item.sizeHint().width() + _GAP_X for item in row) + _GAP_X
            x = rect.left() + _MARGIN_X
            for item in row:
                size = item.sizeHint()
                width = min(room, size.width() + (min(240, spare // len(growing)) if item in growing else 0))
                item.setGeometry(QRect(x, y + (_height(row) - size.height()) // 2, width, size.height()))
                x += width + _GAP_X
            y += _height(row) + _GAP_Y

    def _rows(self, width: int) -> list[list[QLayoutItem]]:
        rows: list[list[QLayoutItem]] = []
        left = 0
        for item in (item for item in self._items if not item.isEmpty()):
            if item.sizeHint().width() > left or not rows:
                rows.append([])
                left = width - 2 * _MARGIN_X
            rows[-1].append(item)
            left -= item.sizeHint().width() + _GAP_X
        return rows


def _height(row: list[QLayoutItem]) -> int:
    return max(item.sizeHint().height() for item in row)


class Strip(QWidget):
    def __init__(self, document: Document, pane: Pane) -> None:
        super().__init__()
        self._pane, self._flow = pane, Flow()
        self._parts = DeclaredParts(document, self._flow)
        self._settings: object = None  # of the view whose controls it holds
        self.setLayout(self._flow)
        self.setObjectName("strip")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        pane.controls_changed.connect(self.sync)

    def sync(self) -> None:
        """The controls of one view stay from form to form, and so keep the keyboard's focus."""
        view = self._pane.picture.view
        settings = view and (view.settings or type(view))
        if settings is not self._settings:
            self._settings = settings
            self._parts.update([])
        self._parts.update(self._pane.controls())

    def one_row_width(self) -> int:
        return 0 if self.isHidden() else self._flow.one_row_width()
