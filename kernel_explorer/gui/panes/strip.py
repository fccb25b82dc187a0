"""The controls below a picture, made from its view's settings and the other controls that it declares."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from kernel_explorer.gui.controls.segments import Segments
from kernel_explorer.gui.controls.slider import ParameterSlider
from kernel_explorer.gui.controls.widgets import clear_layout, set_shown, switch
from kernel_explorer.gui.document import Document
from kernel_explorer.gui.panes.declared import DeclaredWidget
from kernel_explorer.gui.panes.flow import Flow
from kernel_explorer.scene.settings import Settings
from kernel_explorer.views.base import View
from kernel_explorer.views.controls import ControlList


class Strip(QWidget):
    def __init__(self, document: Document, place: str) -> None:
        super().__init__()
        self._document, self._place, self._selection = document, place, document.selection
        self._view: View | None = None
        self._settings: dict[str, tuple[QWidget, Callable[[Any], None]]] = {}
        self._extras: list[DeclaredWidget] = []
        self._flow = Flow()
        self.setLayout(self._flow)
        self.setObjectName("strip")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)

    def sync(self, view: View | None) -> None:
        document = self._document
        if view is self._view and document.selection != self._selection:
            self._selection = document.selection
            if view and document.selection:
                view.selected(sorted(document.selection), document)
        controls = view.controls(document, view.figure_of(document.frames.get(self._place))) if view else []
        if view is not self._view:
            self._rebuild(view, controls)
        if view and view.settings:
            settings = document.scene.view.get(view.settings)
            for name, (widget, display) in self._settings.items():
                display(getattr(settings, name))
                set_shown(widget, view.shows_setting(name, document.scene))
        for extra, control in zip(self._extras, controls, strict=True):
            extra.update(control)

    def _rebuild(self, view: View | None, controls: ControlList) -> None:
        clear_layout(self._flow)
        self._view, self._selection = view, self._document.selection
        self._settings = self._controls_of(view.settings) if view and view.settings else {}
        self._extras = [DeclaredWidget(self._document, control) for control in controls]
        for widget in [widget for widget, _ in self._settings.values()] + [extra.widget for extra in self._extras]:
            self._flow.addWidget(widget)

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
