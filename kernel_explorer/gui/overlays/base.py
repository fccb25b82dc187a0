from typing import Any

from PySide6.QtWidgets import QWidget

from kernel_explorer.gui.document import Document
from kernel_explorer.gui.layers.plot import Plot
from kernel_explorer.gui.views.base import Drag, Hover, Pointer, Sheet


class Overlay:
    """Drawn only while its figure is not None, and offered the pointer before the tools are."""

    def under(self, sheet: Sheet, plot: Plot, figure: Any) -> None:
        """Paint below the points."""

    def over(self, sheet: Sheet, plot: Plot, figure: Any) -> None:
        """Paint above the points."""

    def press(self, pointer: Pointer, plot: Plot, document: Document) -> Drag | None:
        """Return a Drag to claim the press. Asked even while there is no figure."""
        return None

    def hover(self, pointer: Pointer, plot: Plot, document: Document) -> Hover | None:
        return None

    def controls(self, document: Document) -> list[QWidget]:
        """Widgets for the strip below the canvas, which hide themselves in `sync()` while they do not apply."""
        return []
