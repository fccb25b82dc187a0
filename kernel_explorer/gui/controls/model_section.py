"""The model and the explicit feature map, each a drop-down with its parameters."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QWidget

from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.errors import InputError
from kernel_explorer.formatting import counted, number
from kernel_explorer.gui.controls.formula import FormulaBox
from kernel_explorer.gui.controls.parameter_rows import ParameterRows
from kernel_explorer.gui.controls.widgets import Menu, column, described, label, link, row, set_shown, switch
from kernel_explorer.kernels import MAPS, FeatureMap, FormulaMap
from kernel_explorer.models import MODELS, Model
from kernel_explorer.scene.choices import balance, choose_map, choose_model, pick_map, uneven
from kernel_explorer.scene.parameter_refs import ParameterRef
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_edits import with_view
from kernel_explorer.session.document import Document

_BALANCE_TIP = "Weight the classes so that each counts equally, however few points it has."


class ModelSection(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.menu = Menu("Model", "", lambda cls: document.apply(lambda scene: choose_model(scene, cls)))
        self._rows = ParameterRows(document)
        self._help = ""
        self._balance = balance_switch(document)
        self.setLayout(column(row(label("MODEL", "heading"), None, self._balance), self.menu, self._rows, spacing=5))

    def sync(self, wanted: Callable[[str], bool], all_refs: list[ParameterRef]) -> None:
        scene = self._document.scene
        usable = [cls for cls in MODELS.values() if _offered(cls, scene.data) or cls is type(scene.model)]
        self.menu.offer([(cls.title, cls) for cls in usable], type(scene.model))
        if self._help != scene.model.help:
            self._help = scene.model.help
            described(self.menu, "Model", self._help)
        mine = [ref for ref in all_refs if ref.owner == "model" and wanted(ref.name)]
        self._rows.sync(mine)
        set_shown(self.menu, wanted("model"))
        sync_balance(self._balance, scene, wanted("balance"))
        set_shown(self, bool(mine) or wanted("model") or not self._balance.isHidden())


def balance_switch(document: Document) -> QCheckBox:
    made = switch("Balance", _BALANCE_TIP, lambda on: document.apply(lambda scene: balance(scene, on)))
    made.setObjectName("switch-balance")
    return made


def sync_balance(box: QCheckBox, scene: Scene, wanted: bool) -> None:
    """It is there while the classes are uneven or weighted. Weights given one by one show as a switch that is on."""
    weighted = bool(scene.class_weight) and scene.classes is not None
    set_shown(box, wanted and (weighted or (scene.model.takes_weights and uneven(scene))))
    box.setChecked(weighted)
    text, tip = "Balance", _BALANCE_TIP
    if scene.class_weight and scene.class_weight != "balanced":
        given = ", ".join(f"{scene.data.classes[i][:30]} × {number(weight)}" for i, weight in scene.class_weight)
        text, tip = "Class weights", f"{given}. Switch this off to count every class alike."
    if box.text() != text:
        described(box, text, tip).setText(text)


def _offered(cls: type[Model], data: Dataset) -> bool:
    if not data.labelled:
        return "novelty" in cls.tasks
    return bool(data.classes) or cls.tasks != ("classification",)


class MapSection(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.menu = Menu("Feature map", "Compute new features φ(x) explicitly, before the kernel.", self._picked)
        self.text = FormulaBox(
            "Your features", "Formulas in x1, x2…, separated by commas. Each adds a feature.", self._typed
        )
        self._rows = ParameterRows(document)
        self._table = link(
            "Table",
            "Show the features, their count and their learned weights.",
            lambda: document.change_view(lambda scene: with_view(scene, side="features")),
        )
        heading = row(label("FEATURE MAP", "heading"), None, self._table)
        self.setLayout(column(heading, self.menu, self.text, self._rows, spacing=5))

    def sync(self, wanted: Callable[[str], bool], all_refs: list[ParameterRef]) -> None:
        scene = self._document.scene
        chosen, dimension = scene.feature_map, scene.data.dimension
        self.menu.offer(
            [("None", None), *((cls.title, cls) for cls in MAPS.values())], type(chosen) if chosen else None
        )
        if isinstance(chosen, FormulaMap):
            self.text.field.display(chosen.text)
        try:
            count = scene.full_kernel.feature_count(dimension) if dimension else None
        except InputError:
            count = None
        self._table.setText(counted(count, "feature") if count and count < 1e9 else "Table")
        mine = [ref for ref in all_refs if ref.owner == "feature_map" and (wanted(ref.name) or wanted("map"))]
        self._rows.sync(mine)
        set_shown(self._table, bool(count or chosen))
        set_shown(self.menu, wanted("map"))
        set_shown(self.text, wanted("map") and isinstance(chosen, FormulaMap))
        set_shown(self, dimension > 0 and (bool(mine) or wanted("map")))

    def _picked(self, cls: type[FeatureMap] | None) -> None:
        document = self._document
        present = document.scene.feature_map
        if cls is not (present and type(present)) and not document.apply(lambda scene: pick_map(scene, cls)):
            document.changed.emit()  # refused: show the old choice again

    def _typed(self, text: str) -> None:
        scene = choose_map(self._document.scene, FormulaMap(text=text))
        self._document.apply(lambda _: scene)
