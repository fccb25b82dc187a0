"""Widgets for declared controls. Each is made for a control's first declaration, and follows the later ones."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QLayout, QVBoxLayout, QWidget

from kernel_explorer.gui.controls.leaves import LEAVES, DeclaredWidget
from kernel_explorer.session.controls.declarations import ControlPanel, Declaration, Group, OneOf, Stretch
from kernel_explorer.session.document import Document
from kernel_explorer.views.controls import Button, Caption, ControlRow


class DeclaredParts:
    """Keeps a layout filled with the widgets of a list of controls. Those that stay keep the keyboard's focus."""

    def __init__(self, document: Document, layout: QLayout) -> None:
        self._document, self._layout = document, layout
        self._keys: list[object] = []
        self._parts: list[DeclaredWidget[Any] | None] = []  # None for a Stretch

    def update(self, controls: Sequence[Declaration]) -> bool:
        """Whether any of them is on show."""
        keys = [_key(control) for control in controls]
        if keys != self._keys:
            self._rearrange(controls, keys)
        shown = [part.update(control) for part, control in zip(self._parts, controls, strict=True) if part]
        return any(shown)

    def _rearrange(self, controls: Sequence[Declaration], keys: list[object]) -> None:
        layout, old = self._layout, dict(zip(_numbered(self._keys), self._parts, strict=True))
        while layout.takeAt(0):
            pass
        self._keys, self._parts = keys, []
        for key, control in zip(_numbered(keys), controls, strict=True):
            part = old.pop(key, None) or _make(self._document, control)
            self._parts.append(part)
            if not isinstance(layout, QBoxLayout):
                layout.addWidget(part.widget if part else QWidget())
            elif part:
                layout.addWidget(part.widget, control.stretch if isinstance(control, Group) else 0)
            else:
                layout.addStretch(1)
        for part in filter(None, old.values()):
            part.widget.hide()
            part.widget.deleteLater()
        layout.invalidate()


class DeclaredGroup(DeclaredWidget[Group | ControlRow]):
    def make(self, control: Group | ControlRow) -> QWidget:
        widget, across = QWidget(), isinstance(control, ControlRow) or control.across
        layout = QHBoxLayout(widget) if across else QVBoxLayout(widget)
        layout.setSpacing(control.spacing)
        layout.setContentsMargins(*(control.margins if isinstance(control, Group) else (0, 0, 0, 0)))
        self._parts = DeclaredParts(self.document, layout)
        self._shown: bool | None = None
        return widget

    def update(self, control: Group | ControlRow) -> bool:
        shown = control.shown and self._parts.update(control.parts)
        if shown is not self._shown:
            self._shown = shown
            self.widget.setVisible(shown)
        return shown


class PanelWidget(QWidget):
    """The controls that a function declares. `sync` asks it again."""

    def __init__(self, document: Document, declare: Callable[[], Group]) -> None:
        super().__init__()
        self._declare = declare
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._parts = DeclaredParts(document, self._layout)
        self.empty = True

    @classmethod
    def following(cls, document: Document, panel: ControlPanel) -> "PanelWidget":
        made = cls(document, panel.controls)
        panel.changed.connect(made.sync)
        made.sync()
        return made

    def sync(self) -> None:
        self.empty = not self._parts.update([self._declare()])


def _make(document: Document, control: Declaration) -> DeclaredWidget[Any] | None:
    if isinstance(control, Stretch):
        return None
    if isinstance(control, Group | ControlRow):
        return DeclaredGroup(document, control)
    return LEAVES[type(control)](document, control)


def _key(control: Declaration) -> object:
    """Declarations with equal keys can be shown by the same widget."""
    if isinstance(control, Group):
        return Group, control.across, control.spacing, control.margins, control.stretch
    if isinstance(control, ControlRow):
        return ControlRow, control.spacing
    if isinstance(control, Button):
        return Button, control.name, bool(control.icon), control.icon_only, control.role
    if isinstance(control, OneOf):
        return type(control), control.name, tuple(control.labels.items())
    if isinstance(control, Caption):
        return Caption, control.role
    return type(control), getattr(control, "name", "")


def _numbered(keys: list[object]) -> list[tuple[object, int]]:
    """Equal keys are told apart by their order."""
    seen: Counter[object] = Counter()
    numbered = []
    for key in keys:
        numbered.append((key, seen[key]))
        seen[key] += 1
    return numbered
