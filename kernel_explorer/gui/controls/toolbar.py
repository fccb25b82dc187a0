"""The tools, the classes, and undo."""

from functools import partial

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QIcon, QPainter
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.markers import draw_marker
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.errors import MAX_CLASSES
from kernel_explorer.formatting import number
from kernel_explorer.gui.controls.widgets import IconButton, TextField, described, label, panel, row, set_shown
from kernel_explorer.gui.painter import QtPainter
from kernel_explorer.gui.style import painted
from kernel_explorer.parameters import parse_number
from kernel_explorer.scene.edits import set_weight
from kernel_explorer.session.document import Document, refusals
from kernel_explorer.views.canvas.tools import TOOLS, pick_class, pick_tool, pick_value


class Toolbar(QWidget):
    def __init__(self, document: Document, actions: dict[str, QAction], layers: QMenu) -> None:
        super().__init__()
        self._document, self._actions = document, actions
        self._shown: object = None
        self.tools = {
            name: IconButton(document, name, title, f"{tip} ({key})", partial(self._pick_tool, name), text=True)
            for name, (title, key, tip) in TOOLS.items()
        }
        self.classes = [QToolButton() for _ in range(MAX_CLASSES)]
        for index, made in enumerate(self.classes):
            made.setObjectName(f"class-{index + 1}")
            made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            made.clicked.connect(lambda _=False, index=index: self._pick_class(index))
        for name, tool in self.tools.items():
            tool.setObjectName(f"tool-{name}")
        for made in (*self.tools.values(), *self.classes):
            made.setCheckable(True)
        self._new_class = IconButton(
            document, "plus", "New class", "Add a class.", lambda: self._pick_class(len(document.scene.data.classes))
        )
        self._class_row = panel(
            row(label("Class", "note"), *self.classes, self._new_class, spacing=1, margins=(16, 0, 0, 0))
        )
        self._value = TextField("Value", "The target value of new points, and of selected ones.", self._value_typed)
        self._value.setFixedWidth(70)
        self._value_row = panel(row(label("Value", "note"), self._value, margins=(16, 0, 0, 0)))
        self._weight = TextField(
            "Weight", "How many times each selected point counts. 0 leaves it out.", self._weight_typed
        )
        self._weight.setObjectName("value-weight")
        self._weight.setFixedWidth(56)
        self._weight_row = panel(row(label("Weight", "note"), self._weight, margins=(12, 0, 0, 0)))
        self._buttons = {name: self._button(name) for name in ("beat", "pin", "undo", "redo", "clear", "fit")}
        self._layers = IconButton(document, "layers", "Layers", "Switch the picture's layers on and off.", lambda: None)
        self._layers.setMenu(layers)
        self._layers.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.setObjectName("toolbar")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        ends = (*self._buttons.values(), self._layers)
        self.setLayout(
            row(
                *self.tools.values(),
                self._class_row,
                self._value_row,
                self._weight_row,
                None,
                *ends,
                spacing=2,
                margins=(10, 3, 10, 5),
            )
        )
        for signal in (document.changed, document.interaction_changed, document.restyled):
            signal.connect(self._sync)
        self._sync()

    def _button(self, name: str) -> IconButton:
        action = self._actions[name]
        keys = action.shortcut().toString()
        tip = f"{action.statusTip()} ({keys})" if keys else action.statusTip()
        made = IconButton(self._document, name, action.text().replace("&", ""), tip, action.trigger)
        made.setObjectName(f"button-{name}")
        made.setCheckable(action.isCheckable())
        made.setChecked(action.isChecked())
        action.toggled.connect(made.setChecked)
        made.clicked.connect(lambda: made.setChecked(action.isChecked()))  # it may have been refused
        return made

    def _sync(self) -> None:
        document, data = self._document, self._document.scene.data
        classes = data.classes if data.labelled else ()
        self._buttons["undo"].setEnabled(document.history.can_undo)
        self._buttons["redo"].setEnabled(document.history.can_redo)
        set_shown(self._buttons["beat"], data.dimension == 2 and bool(classes))
        set_shown(self._buttons["pin"], data.dimension in (1, 2))
        self._sync_weight()
        views = {document.scene.main_view, document.scene.view.side}
        editable = document.scene.main_view == "compare" or not views.isdisjoint(("plane", "curve"))
        state = (
            data.classes,
            data.target,
            data.dimension,
            editable,
            document.tool,
            document.current_class,
            document.current_value,
            document.theme,
        )
        if state == self._shown:
            return
        self._shown = state
        for name, tool in self.tools.items():
            tool.setChecked(name == document.tool)
            tool.setEnabled(editable or name == "probe")
        self._buttons["fit"].setEnabled(editable)
        for index, made in enumerate(self.classes):
            set_shown(made, index < len(data.classes))
            if index < len(data.classes):
                key = f" ({index + 1})" if index < 9 else ""
                described(
                    made,
                    f"Class {data.classes[index]}",
                    f"Add points of class {data.classes[index]}, or give it to the selection{key}.",
                )
                made.setChecked(index == document.current_class)
                made.setIcon(self._marker(index))
                made.setIconSize(QSize(document.theme.px(18), document.theme.px(18)))
        self._value.display(number(document.current_value, 6))
        set_shown(self._new_class, len(data.classes) < MAX_CLASSES)
        set_shown(self._class_row, bool(classes))
        set_shown(self._value_row, not data.classes and data.dimension != 1)

    def _sync_weight(self) -> None:
        """Its box is empty where the selected points differ."""
        document, scene = self._document, self._document.scene
        applies = bool(document.selection) and (scene.model.takes_weights or scene.data.weights is not None)
        set_shown(self._weight_row, applies)
        if applies:
            weights = np.unique(scene.data.all_weights[scene.rows(document.selection)])
            self._weight.display(number(weights[0], 6) if len(weights) == 1 else "")

    def _weight_typed(self, text: str) -> bool:
        document = self._document
        document.apply(lambda scene: set_weight(scene, document.selection, parse_number(text)))
        return True

    def _marker(self, index: int) -> QIcon:
        theme = self._document.theme

        def paint(painter: QPainter, rect: Rect) -> None:
            draw_marker(Ink(QtPainter(painter), theme), rect.centre_x, rect.centre_y + 0.5, 6, index)

        return QIcon(painted(theme.px(18), theme.px(18), paint))

    def _pick_tool(self, name: str) -> None:
        pick_tool(self._document, name)
        self.tools[name].setChecked(True)

    def _pick_class(self, index: int) -> None:
        pick_class(self._document, index)
        self.classes[self._document.current_class].setChecked(True)

    def _value_typed(self, text: str) -> bool:
        with refusals(self._document):
            pick_value(self._document, parse_number(text))
        return True
