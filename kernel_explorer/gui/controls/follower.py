"""Turns a new selection into a view's setting, so that a point can be chosen in any picture or table."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from kernel_explorer.gui.document import Document


class SelectionFollower(QWidget):
    """It sits unseen among a view's controls, and so listens for just as long as the view is open."""

    def __init__(self, document: Document, chosen: Callable[[list[int]], object]) -> None:
        super().__init__()
        self._document, self._chosen, self._seen = document, chosen, document.selection
        self.hide()

    def sync(self) -> None:
        selection = self._document.selection
        if selection != self._seen:
            self._seen = selection
            if selection:
                self._chosen(sorted(selection))
