"""The controls below a picture, made from its view's declared settings."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from kernel_explorer.gui.controls.segments import Segments
from kernel_explorer.gui.controls.slider import ParameterSlider
from kernel_explorer.gui.controls.widgets import clear_layout, set_shown, switch
from kernel_explorer.gui.document import Document
from kernel_explorer.gui.panes.flow import Flow
from kernel_explorer.gui.views.base import View
from kernel_explorer.scene.settings import Settings


class Strip(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._view: View | None = None
        self._declared: dict[str, tuple[QWidget, Callable[[Any], None]]] = {}
        self._extras: list[QWidget] = []
        self._flow = Flow()
        self.setLayout(self._flow)
        self.setObjectName("strip")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)

    def sync(self, view: View | None) -> None:
        if view is not self._view:
            self._rebuild(view)
        scene = self._document.scene
        if view and view.settings:
            settings = scene.view.get(view.settings)
            for name, (widget, display) in self._declared.items():
                display(getattr(settings, name))
                set_shown(widget, view.shows_setting(name, scene))
        for widget in self._extras:
            if hasattr(widget, "sync"):
                widget.sync()

    def _rebuild(self, view: View | None) -> None:
        clear_layout(self._flow)
        self._view = view
        self._declared = self._controls_of(view.settings) if view and view.settings else {}
        self._extras = view.controls(self._document) if view else []
        for widget in [widget for widget, _ in self._declared.values()] + self._extras:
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
