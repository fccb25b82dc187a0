"""The switch below the canvas while a model is pinned."""

from PySide6.QtWidgets import QWidget

from kernel_explorer.gui.controls.widgets import row, set_shown, switch
from kernel_explorer.gui.document import Document
from kernel_explorer.scene.settings.pin import PinSettings


class PinControls(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._follows = switch(
            "Pin follows the points",
            "Fit the pinned model and kernel to the present points, instead of keeping its boundary as it was.",
            lambda on: document.adjust(PinSettings, follows=on),
        )
        self._follows.setObjectName("pin-follows")
        self.setLayout(row(self._follows))

    def sync(self) -> None:
        scene = self._document.scene
        set_shown(self, scene.pinned is not None)
        self._follows.setChecked(scene.view.get(PinSettings).follows)
