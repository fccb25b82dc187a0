"""A pane: its heading, its picture or table, and its controls."""

from functools import cached_property
from typing import TYPE_CHECKING

from kernel_explorer.session.panes.pane import Pane
from kernel_explorer.session.session import Session
from kernel_explorer.views.base import CONCEALED
from kernel_explorer.views.registry import VIEWS
from kernel_explorer.web.display import Display
from kernel_explorer.web.elements import NOTHING, Element, block
from kernel_explorer.web.parts.controls import ControlElements
from kernel_explorer.web.parts.picture import PictureCanvas

if TYPE_CHECKING:
    from kernel_explorer.web.parts.tables import TablePages


class PaneElements:
    def __init__(self, session: Session, pane: Pane, display: Display) -> None:
        document = self._document = session.document
        self._pane, self._controls = pane, ControlElements(document, display)
        self.canvas, self._display = PictureCanvas(pane.picture, display), display
        signals = pane.changed, pane.controls_changed, session.stage.arranged
        self.region = self._controls.fill(f"{pane.place}-pane", self._element, *signals)

    @cached_property
    def _tables(self) -> "TablePages":
        """They are imported and made when they are first wanted."""
        from kernel_explorer.web.parts.tables import TablePages

        return TablePages(self._document, self._pane, self._display)

    def _element(self) -> Element:
        pane, make = self._pane, self._controls.element
        if not pane.name:
            return NOTHING
        if pane.name in VIEWS:
            content = self.canvas.region.slot
        else:
            content = block("message", CONCEALED) if self._document.concealed else self._tables.region.slot
        heading, offer = make(pane.heading()), make(pane.example_offer())
        controls = [make(control) for control in pane.controls()] if pane.offers_options else []
        return block(
            f"pane {pane.place}",
            block("pane-heading", heading, hidden=heading is NOTHING),
            block("pane-content", content, block("offer", offer, hidden=offer is NOTHING)),
            block("strip", *controls, hidden=all(each is NOTHING for each in controls)),
        )
