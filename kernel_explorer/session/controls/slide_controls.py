"""Some of the controls in one row, for the foot of a slide."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from kernel_explorer.kernels import MAPS, FormulaMap
from kernel_explorer.models import MODELS
from kernel_explorer.scene.choices import choose_model, pick_map
from kernel_explorer.scene.parameter_refs import ParameterRef, parameter_refs
from kernel_explorer.scene.scene import Scene
from kernel_explorer.session.controls.data_section import standardise_switch
from kernel_explorer.session.controls.declarations import ControlPanel, Declaration, Group
from kernel_explorer.session.controls.kernel_section import kernel_menu
from kernel_explorer.session.controls.model_section import balance_switch
from kernel_explorer.session.controls.parameters import ParameterControls
from kernel_explorer.session.document import Document
from kernel_explorer.views.controls import Dropdown

_BRINGS_PARAMETERS = {"kernel": "combine", "feature_map": "map"}  # the control that offers all of an owner's


class SlideControls(ControlPanel):
    """It has the menus, the parameters and Standardise. The gallery and typed formulas need the sidebar."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._only = document, frozenset[str]()
        self._parameters = ParameterControls(document)
        document.changed.connect(self._scene_changed)

    @property
    def slider_count(self) -> int:
        return sum(bool(ref.parameter.slider) for ref in self._refs())

    def show_only(self, names: frozenset[str]) -> None:
        self._only = names
        self.changed.emit()

    def controls(self) -> Group:
        document, scene = self._document, self._document.scene
        models = [(cls.title, cls) for cls in MODELS.values()]
        maps = [("No feature map", None), *((cls.title, cls) for cls in MAPS.values() if cls is not FormulaMap)]
        parts: list[Declaration] = [
            self._menu("model", "Model", "The machine that learns.", models, scene.model, choose_model),
            replace(kernel_menu(document, may_type=False), characters=0, shown="kernel" in self._only),
            self._menu("map", "Feature map", "New features φ(x).", maps, scene.feature_map, pick_map),
            self._parameters.in_row(self._refs()),
            standardise_switch(document, "scale" in self._only),
            balance_switch(document, "balance" in self._only),
        ]
        return Group(parts, across=True, spacing=16, margins=(18, 2, 12, 2))

    def _refs(self) -> list[ParameterRef]:
        refs = parameter_refs(self._document.scene).values()
        return [ref for ref in refs if self._only & {ref.name, _BRINGS_PARAMETERS.get(str(ref.owner))}]

    def _menu(
        self,
        name: str,
        text: str,
        tip: str,
        entries: Sequence[tuple[str, object]],
        chosen: object,
        choose: Callable[..., Scene],
    ) -> Dropdown:
        def pick(cls: type | None) -> None:
            self._document.apply(lambda scene: choose(scene, cls))

        current = None if chosen is None else type(chosen)
        return Dropdown(f"menu-{name}", text, tip, pick, entries, current, characters=0, shown=name in self._only)

    def _scene_changed(self) -> None:
        if self._only:
            self.changed.emit()
