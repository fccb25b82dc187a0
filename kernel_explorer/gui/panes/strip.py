"""The controls below a picture, made from its view's settings and the other controls that it declares."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtWidgets import QLayout, QLayoutItem, QWidget

from kernel_explorer.gui.controls.segments import Segments
from kernel_explorer.gui.controls.slider import ParameterSlider
from kernel_explorer.gui.controls.widgets import clear_layout, set_shown, switch
from kernel_explorer.gui.panes.declared import Declaration, DeclaredWidget
from kernel_explorer.scene.settings import Settings
from kernel_explorer.session.document import Document
from kernel_explorer.views.base import View
from kernel_explorer.views.controls import ControlList, ControlRow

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
        return sum(_height(row) + _GAP_Y for row in rows) + (2 * _MARGIN_Y - _GAP_Y) * bool(rows)

    def sizeHint(self) -> QSize:
        return QSize(0, 0)

    def one_row_width(self) -> int:
        widths = [item.sizeHint().width() + _GAP_X for item in self._items if not item.isEmpty()]
        return sum(widths) + (2 * _MARGIN_X - _GAP_X) * bool(widths)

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
        """Unless one row holds all, the pages' buttons get the last, so that they stay put from page to page."""
        items = [item for item in self._items if not item.isEmpty()]
        rows = _wrapped(items, width)
        if len(rows) > 1 and (first := items[0].widget()) and first.objectName().endswith("-page"):
            return [*_wrapped(items[1:], width), items[:1]]
        return rows


def _wrapped(items: list[QLayoutItem], width: int) -> list[list[QLayoutItem]]:
    rows: list[list[QLayoutItem]] = []
    left = 0
    for item in items:
        if item.sizeHint().width() > left or not rows:
            rows.append([])
            left = width - 2 * _MARGIN_X
        rows[-1].append(item)
        left -= item.sizeHint().width() + _GAP_X
    return rows


def _height(row: list[QLayoutItem]) -> int:
    return max(item.sizeHint().height() for item in row)


class Strip(QWidget):
    def __init__(self, document: Document, place: str) -> None:
        super().__init__()
        self._document, self._place, self._selection = document, place, document.selection
        self._view: View | None = None
        self.pages_shown = True  # a slide stays on its page
        self._settings: dict[str, tuple[QWidget, Callable[[Any], None]]] = {}
        self._extras: list[DeclaredWidget] = []
        self._flow, self._shape = Flow(), _shape([])
        self.setLayout(self._flow)
        self.setObjectName("strip")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)

    def sync(self, view: View | None) -> None:
        document = self._document
        if view is self._view and document.selection != self._selection:
            self._selection = document.selection
            if view and document.selection:
                view.selected(sorted(document.selection), document)
        frame = None if document.concealed else document.frames.get(self._place)
        controls = view.controls(document, view.figure_of(frame)) if view else []
        if view is not self._view or _shape(controls) != self._shape:
            self._rebuild(view, controls)
        if view and view.settings:
            settings = document.scene.view.get(view.settings)
            for name, (widget, display) in self._settings.items():
                display(getattr(settings, name))
                set_shown(widget, view.shows_setting(name, document.scene) and (self.pages_shown or name != "page"))
        for extra, control in zip(self._extras, controls, strict=True):
            extra.update(control)

    def one_row_width(self) -> int:
        return 0 if self.isHidden() else self._flow.one_row_width()

    def _rebuild(self, view: View | None, controls: ControlList) -> None:
        """The settings' controls stay from page to page, and so keep the keyboard's focus."""
        kept = view and self._view and view.settings is self._view.settings
        clear_layout(self._flow, len(self._settings) if kept else 0)
        self._view, self._selection, self._shape = view, self._document.selection, _shape(controls)
        if not kept:
            self._settings = self._controls_of(view.settings) if view and view.settings else {}
        self._extras = [DeclaredWidget(self._document, control) for control in controls]
        for made in [each for each, _ in self._settings.values() if not kept] + [
            extra.widget for extra in self._extras
        ]:
            self._flow.addWidget(made)
        self._flow.invalidate()

    def _controls_of(self, cls: type[Settings]) -> dict[str, tuple[QWidget, Callable[[Any], None]]]:
        made: dict[str, tuple[QWidget, Callable[[Any], None]]] = {}
        parameters = {parameter.name: parameter for parameter in cls.parameters()}
        for field in fields(cls):
            name, parameter = field.name, parameters.get(field.name)

            def change(value: Any, dragging: bool = False, name: str = name) -> None:
                self._document.adjust(cls, **{name: value})

            if "labels" in field.metadata:
                segments = Segments(field.metadata["labels"], field.metadata["help"], change)
                made[name] = segments, segments.display
            elif parameter and parameter.slider:
                slider = ParameterSlider(self._document, f"{cls.key}-{name}", parameter, change)
                made[name] = slider, slider.display
            elif parameter:
                box = switch(parameter.symbol, parameter.help, change)
                made[name] = box, box.setChecked
            if name in made:
                made[name][0].setObjectName(f"setting-{cls.key}-{name}")
        return made


def _shape(controls: Sequence[Declaration]) -> list[object]:
    return [_shape(c.parts) if isinstance(c, ControlRow) else (type(c), getattr(c, "name", "")) for c in controls]
