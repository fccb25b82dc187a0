"""The widget for each kind of declared control that holds no others."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QSignalBlocker, QSize, Qt, QTimer
from PySide6.QtGui import QIcon, QPainter
from PySide6.QtWidgets import QAbstractButton, QCheckBox, QComboBox, QLabel, QSizePolicy, QToolButton, QWidget
from shiboken6 import isValid

from kernel_explorer.drawing.ink import Ink
from kernel_explorer.drawing.markers import draw_marker
from kernel_explorer.drawing.rect import Rect
from kernel_explorer.gui.controls import widgets
from kernel_explorer.gui.controls.formula import FormulaBox, FormulaCard
from kernel_explorer.gui.controls.gallery import Gallery
from kernel_explorer.gui.controls.segments import Segments
from kernel_explorer.gui.controls.slider import ParameterSlider, Slider
from kernel_explorer.gui.controls.widgets import IconButton, Line, Menu, TextField
from kernel_explorer.gui.event_loop import follow
from kernel_explorer.gui.painter import QtPainter
from kernel_explorer.gui.style import painted
from kernel_explorer.session.controls.declarations import (
    ClassButton,
    FormulaInput,
    MenuButton,
    NumberSlider,
    OneOf,
    Remark,
    ShownFormula,
    Tabs,
    Tiles,
)
from kernel_explorer.session.document import Document
from kernel_explorer.views.controls import Button, Caption, Clock, Control, Dropdown, Scrubber, Switch, TextBox

D = TypeVar("D")


class DeclaredWidget(Generic[D]):
    def __init__(self, document: Document, control: D) -> None:
        self.document, self.control = document, control
        self._displayed: D | None = None
        self.widget = self.make(control)
        if isinstance(control, Control) and not self.widget.objectName():
            self.widget.setObjectName(control.name)

    def make(self, control: D) -> QWidget:
        raise NotImplementedError

    def display(self, control: D) -> None:
        """Show whatever can differ from one declaration to the next."""

    def update(self, control: D) -> bool:
        """Whether it is on show."""
        self.control, shown = control, bool(getattr(control, "shown", False))
        if control != self._displayed:
            self._displayed = control
            self.display(control)
            if isinstance(control, Control):
                self.widget.setEnabled(control.enabled)
            widgets.set_shown(self.widget, shown)
        return shown

    def act(self, *value: object) -> bool:
        """A widget has changed itself by then, and the action may be refused."""
        assert isinstance(self.control, Control | Clock)
        before = self._displayed
        self.control.action(*value)
        if self._displayed is before and isValid(self.widget):  # it can go while the action's dialog is open
            self.display(self.control)
        return True


class _Button(DeclaredWidget[Button]):
    widget: QAbstractButton

    def make(self, control: Button) -> QWidget:
        made: QAbstractButton
        if control.icon:
            made = IconButton(self.document, control.icon, "", "", self.act, text=not control.icon_only)
        elif control.role == "link":
            made = widgets.link("", "", self.act)
        else:
            made = widgets.button("", "", self.act)
        if control.role:
            made.setProperty("role", control.role)
        if control.role == "rail" and isinstance(made, IconButton):
            made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            made.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        if not control.click_takes_focus:
            made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        return made

    def display(self, control: Button) -> None:
        button = self.widget
        widgets.described(button, control.text, control.tip).setText(control.text.replace("&", "&&"))
        button.setCheckable(control.on is not None)
        button.setChecked(bool(control.on))
        if isinstance(button, IconButton):
            button.set_picture(control.icon)
        elif not control.role and control.primary != (button.property("role") == "primary"):
            button.setProperty("role", "primary" if control.primary else "")
            button.style().polish(button)


class _ClassButton(DeclaredWidget[ClassButton]):
    widget: QToolButton

    def make(self, control: ClassButton) -> QWidget:
        self.widget = QToolButton()
        self.widget.setCheckable(True)
        self.widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.widget.clicked.connect(lambda: self.act())
        follow(self.document.restyled, self.widget, self._restyle)
        self._restyle()
        return self.widget

    def display(self, control: ClassButton) -> None:
        widgets.described(self.widget, control.text, control.tip).setChecked(control.on)

    def _restyle(self) -> None:
        theme = self.document.theme

        def paint(painter: QPainter, rect: Rect) -> None:
            draw_marker(Ink(QtPainter(painter), theme), rect.centre_x, rect.centre_y + 0.5, 6, self.control.index)

        self.widget.setIcon(QIcon(painted(theme.px(18), theme.px(18), paint)))
        self.widget.setIconSize(QSize(theme.px(18), theme.px(18)))


class _MenuButton(DeclaredWidget[MenuButton]):
    widget: IconButton

    def make(self, control: MenuButton) -> QWidget:
        made = IconButton(self.document, control.icon, control.text, control.tip, lambda: None, text=True)
        made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        made.setObjectName(f"button-{control.name}")
        return made

    def display(self, control: MenuButton) -> None:
        styles = Qt.ToolButtonStyle
        self.widget.setToolButtonStyle(
            styles.ToolButtonIconOnly if control.icon_only else styles.ToolButtonTextBesideIcon
        )


class _Switch(DeclaredWidget[Switch]):
    widget: QCheckBox

    def make(self, control: Switch) -> QWidget:
        return widgets.switch("", "", self.act)

    def display(self, control: Switch) -> None:
        widgets.described(self.widget, control.text, control.tip).setText(control.text.replace("&", "&&"))
        self.widget.setChecked(control.on)


class _Dropdown(DeclaredWidget[Dropdown]):
    widget: Menu

    def make(self, control: Dropdown) -> QWidget:
        menu = Menu("", "", self.act)
        menu.setMinimumContentsLength(control.characters or 5)
        if not control.characters:
            menu.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        return menu

    def display(self, control: Dropdown) -> None:
        self.widget.setPlaceholderText(control.placeholder)
        widgets.described(self.widget, control.text, control.tip).offer(control.entries, control.current)


class _OneOf(DeclaredWidget[OneOf]):
    widget: Segments

    def make(self, control: OneOf) -> QWidget:
        return Segments(control.labels, control.tip, self.act, "tab" if isinstance(control, Tabs) else "segment")

    def display(self, control: OneOf) -> None:
        self.widget.display(control.current)


class _SizedField(TextField):
    pixels: Callable[[], int]

    def sizeHint(self) -> QSize:
        return QSize(self.pixels(), super().sizeHint().height())


class _TextBox(DeclaredWidget[TextBox]):
    widget: _SizedField

    def make(self, control: TextBox) -> QWidget:
        field = _SizedField("", "", self.act)
        field.pixels = lambda: self.document.theme.px(self.control.width)
        field.setPlaceholderText(control.placeholder)
        if control.right_aligned:
            field.setAlignment(Qt.AlignmentFlag.AlignRight)
        if not control.placeholder:
            field.setFixedWidth(field.pixels())
            follow(self.document.restyled, field, lambda: field.setFixedWidth(field.pixels()))
        return field

    def display(self, control: TextBox) -> None:
        widgets.described(self.widget, control.text, control.tip).display(control.value)


class _FormulaInput(DeclaredWidget[FormulaInput]):
    widget: FormulaBox

    def make(self, control: FormulaInput) -> QWidget:
        return FormulaBox(control.text, control.tip, self.act)

    def display(self, control: FormulaInput) -> None:
        if control.value:
            self.widget.field.display(control.value)


class _NumberSlider(DeclaredWidget[NumberSlider]):
    widget: ParameterSlider

    def make(self, control: NumberSlider) -> QWidget:
        return ParameterSlider(self.document, control, self.act, lambda text: self.control.typed(text))

    def display(self, control: NumberSlider) -> None:
        self.widget.display(control)


class _Scrubber(DeclaredWidget[Scrubber]):
    widget: Slider

    def make(self, control: Scrubber) -> QWidget:
        slider = widgets.described(Slider(self.document), control.text, control.tip)
        slider.setMinimumWidth(110)
        slider.valueChanged.connect(lambda position: self.act(position))
        return slider

    def display(self, control: Scrubber) -> None:
        with QSignalBlocker(self.widget):
            self.widget.setRange(0, control.last)
            self.widget.setValue(control.position)
        self.widget.speak_as(f"{control.position} of {control.last}")


class _Tiles(DeclaredWidget[Tiles]):
    widget: Gallery

    def make(self, control: Tiles) -> QWidget:
        gallery = Gallery(self.document, control.first, self.act)
        gallery.add_more(control.text, control.tip, control.more)
        return gallery

    def display(self, control: Tiles) -> None:
        self.widget.display(control.current)


class _Clock(DeclaredWidget[Clock]):
    def make(self, control: Clock) -> QWidget:
        self._timer = QTimer(holder := QWidget())
        self._timer.timeout.connect(lambda: self.act())
        return holder

    def display(self, control: Clock) -> None:
        if not control.running:
            self._timer.stop()
        elif not self._timer.isActive():
            self._timer.start(control.milliseconds)


class _Caption(DeclaredWidget[Caption]):
    widget: QLabel

    def make(self, control: Caption) -> QWidget:
        return widgets.label(role=control.role)

    def display(self, control: Caption) -> None:
        self.widget.setText(control.text)


class _Remark(DeclaredWidget[Remark]):
    widget: Line

    def make(self, control: Remark) -> QWidget:
        return Line(self.document)

    def display(self, control: Remark) -> None:
        self.widget.set_text(control.text, "muted")


class _ShownFormula(DeclaredWidget[ShownFormula]):
    widget: FormulaCard

    def make(self, control: ShownFormula) -> QWidget:
        return FormulaCard(self.document)

    def display(self, control: ShownFormula) -> None:
        self.widget.display(control.html, control.line_count)


LEAVES: dict[type, type[DeclaredWidget[Any]]] = {
    Button: _Button,
    Caption: _Caption,
    ClassButton: _ClassButton,
    Clock: _Clock,
    Dropdown: _Dropdown,
    FormulaInput: _FormulaInput,
    MenuButton: _MenuButton,
    NumberSlider: _NumberSlider,
    OneOf: _OneOf,
    Remark: _Remark,
    Scrubber: _Scrubber,
    ShownFormula: _ShownFormula,
    Switch: _Switch,
    Tabs: _OneOf,
    TextBox: _TextBox,
    Tiles: _Tiles,
}
