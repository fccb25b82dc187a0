"""The buttons that open an inspector."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from kernel_explorer.gui.controls.widgets import IconButton, column
from kernel_explorer.scene.view_edits import toggle_side
from kernel_explorer.session.document import Document
from kernel_explorer.views.base import Listing
from kernel_explorer.views.registry import listings


class Rail(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.buttons = {
            name: IconButton(document, each.icon, each.button, _tip(each), partial(self._toggle, name))
            for name, each in listings().items()
            if each.button
        }
        for name, made in self.buttons.items():
            made.setObjectName(f"inspector-{name}")
            made.setProperty("role", "rail")
            made.setCheckable(True)
            made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            made.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setObjectName("rail")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setLayout(column(*self.buttons.values(), None, spacing=4, margins=(4, 6, 3, 6)))
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        document.changed.connect(self._sync)
        self._sync()

    def _toggle(self, name: str) -> None:
        self._document.change_view(lambda scene: toggle_side(scene, name))

    def _sync(self) -> None:
        scene = self._document.scene
        for name, made in self.buttons.items():
            made.setChecked(name in (scene.view.side, scene.main_view))


def _tip(listing: Listing) -> str:
    return f"{listing.tip} ({listing.shortcut})" if listing.shortcut else listing.tip
