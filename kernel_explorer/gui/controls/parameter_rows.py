"""Sliders and switches for the scene's parameters. Each keeps its widget, hidden while it does not apply."""

import math
from collections.abc import Iterable

from PySide6.QtWidgets import QCheckBox, QWidget

from kernel_explorer.gui.controls.slider import ParameterSlider
from kernel_explorer.gui.controls.widgets import column, row, set_shown, switch
from kernel_explorer.scene.parameter_refs import ParameterRef, parameter_refs
from kernel_explorer.scene.scene import Scene
from kernel_explorer.session.document import Document


class ParameterRows(QWidget):
    def __init__(self, document: Document, flat: bool = False) -> None:
        super().__init__()
        self._document = document
        self._sliders: dict[str, ParameterSlider] = {}
        self._switches: dict[str, QCheckBox] = {}
        self._finite: dict[str, float] = {}  # what a switch such as Hard margin goes back to
        self._order: list[str] = []
        stack, gap = (row, 18) if flat else (column, 4)
        self._slider_column, self._switch_row = stack(spacing=gap), row(None, spacing=12)
        self.setLayout(layout := stack(self._slider_column, self._switch_row, spacing=gap))
        layout.setStretch(0, 100 * flat)

    def sync(self, shown: Iterable[ParameterRef]) -> None:
        scene, sliders, switches = self._document.scene, [], set()
        for ref in shown:
            value, parameter = ref.get(scene), ref.parameter
            if parameter.slider:
                self.slider(ref).display(value)
                sliders.append(ref.name)
            if parameter.infinite or not parameter.slider:
                self._switch(ref).setChecked(value == math.inf if parameter.infinite else value)
                switches.add(ref.name)
        if sliders != self._order:
            self._order = sliders
            for place, name in enumerate(sliders):
                self._slider_column.insertWidget(place, self._sliders[name])
        for name in [name for name in self._sliders if name[-1].isdigit() and "-" in name and name not in sliders]:
            self._sliders[name].hide()  # a combination's numbered parameters come in too many names to keep
            self._sliders.pop(name).deleteLater()
        for name, widget in self._sliders.items():
            set_shown(widget, name in sliders)
        for name, box in self._switches.items():
            set_shown(box, name in switches)
        set_shown(self, bool(sliders or switches))

    def slider(self, ref: ParameterRef) -> ParameterSlider:
        name = ref.name
        if name not in self._sliders:
            made = ParameterSlider(
                self._document, name, ref.parameter, lambda v, dragging: self._set(name, v, dragging)
            )
            self._sliders[name] = made
            self._slider_column.addWidget(made)
        self._sliders[name].declare(ref.parameter)
        return self._sliders[name]

    def _switch(self, ref: ParameterRef) -> QCheckBox:
        name, parameter = ref.name, ref.parameter
        if name not in self._switches:
            if parameter.infinite:
                tip = f"Set {parameter.symbol} = ∞: no point may be inside the margin or on the wrong side."
                made = switch(parameter.infinite, tip, lambda on: self._set_infinite(name, on))
            else:
                made = switch(parameter.symbol.capitalize(), parameter.help, lambda on: self._set(name, on, False))
            made.setObjectName(f"switch-{name}")
            self._switches[name] = made
            self._switch_row.insertWidget(0 if parameter.infinite else self._switch_row.count() - 1, made)
        return self._switches[name]

    def _set_infinite(self, name: str, on: bool) -> None:
        ref = parameter_refs(self._document.scene)[name]
        if on:
            self._finite[name] = ref.get(self._document.scene)
        self._set(name, math.inf if on else self._finite.get(name, ref.parameter.default), False)

    def _set(self, name: str, value: float, dragging: bool) -> None:
        def edit(scene: Scene) -> Scene:
            ref = parameter_refs(scene).get(name)
            return scene if ref is None or ref.get(scene) == value else ref.set(scene, value)

        self._document.apply(edit, merge=("parameter", name) if dragging else None)
