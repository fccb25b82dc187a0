"""The chief controls in one row, which stands in for the sidebar while a page needs its room."""

from dataclasses import replace
from functools import partial

from kernel_explorer.datasets.gallery import GALLERY
from kernel_explorer.scene.parameter_refs import parameter_refs
from kernel_explorer.session.controls.data_section import load_set
from kernel_explorer.session.controls.declarations import ControlPanel, Declaration, Group
from kernel_explorer.session.controls.kernel_section import kernel_menu
from kernel_explorer.session.controls.model_section import balance_switch, model_menu
from kernel_explorer.session.controls.parameters import ParameterControls
from kernel_explorer.session.controls.sidebar import only_points_moved
from kernel_explorer.session.document import Document
from kernel_explorer.session.teaching.stage import Stage
from kernel_explorer.views.controls import Button, Dropdown

_MOST_SLIDERS = 3


class ControlBar(ControlPanel):
    def __init__(self, document: Document, stage: Stage) -> None:
        super().__init__()
        self._document, self._stage, self._scene = document, stage, document.scene
        self._parameters = ParameterControls(document)
        document.changed.connect(self._scene_changed)
        stage.arranged.connect(self.changed.emit)

    def controls(self) -> Group:
        if not self._stage.folded:
            return Group([])
        document, tip = self._document, "Bring the sidebar back, with the gallery and every other control."
        refs = [ref for ref in parameter_refs(document.scene).values() if ref.parameter.slider]
        parts: list[Declaration] = [
            Button("sidebar-unfold", "All controls", tip, self._stage.toggle_folding, "sidebar"),
            self._data_menu(),
            replace(model_menu(document), characters=10),
            replace(kernel_menu(document, may_type=True), characters=7),
            Group(
                self._parameters.sliders(refs[:_MOST_SLIDERS]), across=True, spacing=12, margins=(6, 0, 0, 0), stretch=1
            ),
            balance_switch(document, wanted=True),
        ]
        return Group(parts, across=True, margins=(8, 3, 12, 3))

    def _data_menu(self) -> Dropdown:
        scene = self._document.scene
        present = scene.source.name if scene.source else ""
        entries = [(recipe.title, name) for name, recipe in GALLERY.items() if recipe.shown or name == present]
        load, name = partial(load_set, self._document), scene.data.name or "Your points"
        return Dropdown("menu-data", "Data", "Load a built-in data set.", load, entries, present, 7, name)

    def _scene_changed(self) -> None:
        old, self._scene = self._scene, self._document.scene
        if self._stage.folded and not only_points_moved(old, self._scene):
            self.changed.emit()
