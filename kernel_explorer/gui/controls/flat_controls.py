"""Some of the controls in one row, for the foot of a slide."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from kernel_explorer.gui.controls.data_section import set_standardising
from kernel_explorer.gui.controls.model_section import balance_switch, sync_balance
from kernel_explorer.gui.controls.parameter_rows import ParameterRows
from kernel_explorer.gui.controls.widgets import Menu, row, set_shown, switch
from kernel_explorer.gui.event_loop import follow
from kernel_explorer.kernels import MAPS, FormulaMap, kernels_for
from kernel_explorer.models import MODELS
from kernel_explorer.scene.choices import choose_kernel, choose_model, pick_map
from kernel_explorer.scene.parameter_refs import parameter_refs
from kernel_explorer.scene.scene import Scene
from kernel_explorer.session.document import Document


class FlatControls(QWidget):
    """It has the menus, the parameters and Standardise. The gallery and typed formulas need the sidebar."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._only = document, frozenset[str]()
        self._sliders = 0
        self._menus = {
            "model": self._menu("Model", "The machine that learns.", choose_model),
            "kernel": self._menu("Kernel", "The kernel says how alike two points are.", choose_kernel),
            "map": self._menu("Feature map", "New features φ(x).", pick_map),
        }
        self._rows = ParameterRows(document, flat=True)
        tip = "Give every feature mean 0 and spread 1."
        self._scale = switch("Standardise", tip, lambda on: set_standardising(document, on))
        self._balance = balance_switch(document)
        self._row = row(
            *self._menus.values(), self._rows, self._scale, self._balance, spacing=16, margins=(18, 2, 12, 2)
        )
        self._row.setStretchFactor(self._rows, 1)
        self.setLayout(self._row)
        follow(document.changed, self, self._scene_changed)

    def show_only(self, names: frozenset[str]) -> None:
        self._only = names
        self._sync()

    def wanted_width(self) -> int:
        return 0 if self.isHidden() else self._row.sizeHint().width() + self._sliders * self._document.theme.px(70)

    def _menu(self, name: str, tip: str, choose: Callable[..., Scene]) -> Menu:
        made = Menu(name, tip, lambda cls: self._document.apply(lambda scene: choose(scene, cls)))
        made.setSizeAdjustPolicy(Menu.SizeAdjustPolicy.AdjustToContents)
        return made

    def _scene_changed(self) -> None:
        if self.isVisible():
            self._sync()

    def _sync(self) -> None:
        scene, only = self._document.scene, self._only
        wider = {"kernel": "combine", "feature_map": "map"}
        refs = [ref for name, ref in parameter_refs(scene).items() if only & {name, wider.get(str(ref.owner))}]
        self._rows.sync(refs)
        self._sliders = sum(bool(ref.parameter.slider) for ref in refs)
        maps = [("No feature map", None), *((cls.title, cls) for cls in MAPS.values() if cls is not FormulaMap)]
        for name, entries, chosen in (
            ("model", [(cls.title, cls) for cls in MODELS.values()], scene.model),
            (
                "kernel",
                [(cls.title, cls) for key, cls in kernels_for(scene.data.kind).items() if key != "custom"],
                scene.kernel,
            ),
            ("map", maps, scene.feature_map),
        ):
            self._menus[name].offer(entries, chosen and type(chosen))
            set_shown(self._menus[name], name in only)
        self._scale.setChecked(scene.scaled)
        set_shown(self._scale, "scale" in only)
        sync_balance(self._balance, scene, "balance" in only)
        set_shown(self, bool(refs or only & {*self._menus, "scale", "balance"}))
