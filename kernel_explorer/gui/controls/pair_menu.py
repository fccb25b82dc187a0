"""The choice of one pair among more than two classes."""

from PySide6.QtWidgets import QComboBox

from kernel_explorer.engine.pairs import output_index, wants_all_classes
from kernel_explorer.gui.controls.widgets import Menu, set_shown
from kernel_explorer.gui.document import Document
from kernel_explorer.scene.settings.pair import ALL_CLASSES, PairSettings


class PairMenu(Menu):
    def __init__(self, document: Document, offers_all: bool = False) -> None:
        tip = "Each pair of classes has a model of its own, and they vote. Choose the one to look at."
        super().__init__("Pair of classes", tip, lambda output: document.adjust(PairSettings, output=output))
        self._document, self._offers_all = document, offers_all
        self.setObjectName("pair")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)

    def sync(self) -> None:
        fitted = self._document.fitted
        names = fitted.output_names() if fitted and fitted.fit.has_model else []
        if fitted and len(names) > 1:
            view, entries = self._document.scene.view, [(name, i) for i, name in enumerate(names)]
            whole = self._offers_all and wants_all_classes(fitted, view)
            chosen = ALL_CLASSES if whole else output_index(fitted, view)
            self.offer([*entries, ("All classes", ALL_CLASSES)] if self._offers_all else entries, chosen)
        set_shown(self, len(names) > 1)
