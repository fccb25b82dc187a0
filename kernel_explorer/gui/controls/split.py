"""Holding out test points."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from kernel_explorer.gui.controls.widgets import Menu, TextField, label, row, set_shown
from kernel_explorer.gui.document import Document
from kernel_explorer.parameters import parse_seed
from kernel_explorer.scene.edits import hold_out

_SHARES = (0.0, 0.1, 0.2, 0.25, 0.3, 0.4, 0.5)


class SplitControl(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        tip = "Hide this share of each class from the model, to test it on. Test points are drawn hollow."
        self.share = Menu("Test points", tip, self._picked)
        self.share.setMinimumContentsLength(7)
        self._seed = TextField("Split seed", "Another seed holds out other points.", self._seeded)
        self._seed.setFixedWidth(document.theme.px(52))
        self._seed_label = label("seed")
        self.setLayout(row(label("Hold out"), self.share, self._seed_label, self._seed))

    def sync(self) -> None:
        scene = self._document.scene
        given = bool(scene.data.test.any()) and not scene.split.fraction
        entries = [(f"{share:.0%}" if share else "none", share) for share in sorted({*_SHARES, scene.split.fraction})]
        self.share.offer([*entries, ("as given", -1.0)] if given else entries, -1.0 if given else scene.split.fraction)
        self._seed.display(str(scene.split.seed))
        for widget in (self._seed, self._seed_label):
            set_shown(widget, scene.split.fraction > 0)

    def _picked(self, share: float) -> None:
        if share >= 0:
            self._document.apply(lambda scene: hold_out(scene, replace(scene.split, fraction=share)))

    def _seeded(self, text: str) -> bool:
        self._document.apply(lambda scene: hold_out(scene, replace(scene.split, seed=parse_seed(text))))
        return True
