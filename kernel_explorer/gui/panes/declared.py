"""Widgets for the controls that views declare."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, QSize, QTimer
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLabel, QWidget

from kernel_explorer.gui.controls import widgets
from kernel_explorer.gui.controls.slider import Slider
from kernel_explorer.gui.controls.widgets import IconButton, Menu, TextField
from kernel_explorer.session.document import Document
from kernel_explorer.views.controls import (
    Button,
    Caption,
    Clock,
    Control,
    ControlRow,
    Dropdown,
    Scrubber,
    Switch,
    TextBox,
)

Declaration = Control | Caption | Clock | ControlRow


class DeclaredWidget:
    """Made for the first declaration of a control, and brought up to date with each later one."""

    def __init__(self, document: Document, control: Declaration) -> None:
        self._document, self._control = document, control
        self._parts = (
            [DeclaredWidget(document, part) for part in control.parts] if isinstance(control, ControlRow) else []
        )
        self.widget = self._make(control)
        if isinstance(control, Control):
            self.widget.setObjectName(control.name)

    def update(self, control: Declaration) -> None:
        before, self._control = self._control, control
        match control, self.widget:
            case ControlRow(), _:
                for part, declared in zip(self._parts, control.parts, strict=True):
                    part.update(declared)
            case Clock(), _ if control.running != self._timer.isActive():
                self._timer.start(control.milliseconds) if control.running else self._timer.stop()
            case Button() | Switch(), QAbstractButton() as button:
                if isinstance(before, Control) and (before.text, before.tip) != (control.text, control.tip):
                    widgets.described(button, control.text, control.tip).setText(control.text.replace("&", "&&"))
                if isinstance(control, Switch):
                    button.setChecked(control.on)
                elif isinstance(button, IconButton) and isinstance(before, Button) and before.icon != control.icon:
                    button.set_picture(control.icon)
            case Caption(), QLabel() as caption:
                caption.setText(control.text)
            case Dropdown(), Menu() as menu:
                menu.offer(control.entries, control.current)
            case TextBox(), TextField() as field:
                field.display(control.value)
            case Scrubber(), Slider() as slider:
                with QSignalBlocker(slider):
                    slider.setRange(0, control.last)
                    slider.setValue(control.position)
                slider.speak_as(f"{control.position} of {control.last}")
        if isinstance(control, Control):
            self.widget.setEnabled(control.enabled)
        widgets.set_shown(self.widget, not isinstance(control, Clock) and control.shown)

    def _make(self, control: Declaration) -> QWidget:
        document, act = self._document, self._act
        match control:
            case ControlRow():
                return widgets.panel(widgets.row(*(part.widget for part in self._parts), spacing=control.spacing))
            case Caption():
                return widgets.label(control.text, control.role)
            case Clock():
                self._timer = QTimer(holder := QWidget())
                self._timer.timeout.connect(act)
                return holder
            case Button(icon=""):
                return widgets.button(control.text, control.tip, act, control.primary)
            case Button():
                return IconButton(document, control.icon, control.text, control.tip, act, not control.icon_only)
            case Switch():
                return widgets.switch(control.text, control.tip, act)
            case Dropdown():
                menu = Menu(control.text, control.tip, act)
                menu.setPlaceholderText(control.placeholder)
                menu.setMinimumContentsLength(control.characters or 5)
                if not control.characters:
                    menu.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
                return menu
            case TextBox():
                field = _SizedField(control.text, control.tip, act)
                field.pixels = lambda: document.theme.px(control.width)
                field.setPlaceholderText(control.placeholder)
                if not control.placeholder:
                    field.setFixedWidth(field.pixels())
                return field
        slider = widgets.described(Slider(document), control.text, control.tip)
        slider.setMinimumWidth(110)
        slider.valueChanged.connect(act)
        return slider

    def _act(self, *value: object) -> bool:
        """An action may have changed only the view's own state, which no edit would announce."""
        assert isinstance(self._control, Control | Clock)
        self._control.action(*value)
        self._document.interaction_changed.emit()
        return True


class _SizedField(TextField):
    pixels: Callable[[], int]

    def sizeHint(self) -> QSize:
        return QSize(self.pixels(), super().sizeHint().height())
