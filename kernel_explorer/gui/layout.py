"""The window's parts and where they go. The menus and the lessons work on these, and `Window` adds both."""

from itertools import pairwise

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMainWindow, QSplitter

from kernel_explorer.engine.pipeline import MAIN, SIDE
from kernel_explorer.gui.controls.banner import Banner
from kernel_explorer.gui.controls.rail import Rail
from kernel_explorer.gui.controls.sidebar import Sidebar
from kernel_explorer.gui.controls.status import StatusBar
from kernel_explorer.gui.controls.widgets import column, in_reading_order, panel, row
from kernel_explorer.gui.panes.pane import Pane
from kernel_explorer.gui.style import palette, style_sheet
from kernel_explorer.session.document import Document


class WindowLayout(QMainWindow):
    closed = Signal()  # parts stop their threads and timers on this

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self._on_slide, self._sizes = False, [0, 0]
        self._restyle()
        document.restyled.connect(self._restyle)
        self.main, self.side = Pane(document, MAIN), Pane(document, SIDE)
        self.canvas = self.main.picture
        self.sidebar, self.rail, self.status = Sidebar(document), Rail(document), StatusBar(document)
        self.splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
        for pane in (self.main, self.side):
            self.splitter.addWidget(pane)
            pane.sync()
        self.centre = column(self.splitter, spacing=0)
        self.centre.setStretchFactor(self.splitter, 1)
        self.body = row(self.sidebar, self.centre, self.rail, spacing=0)
        self.body.setStretchFactor(self.centre, 1)
        self.foot = row(self.status, spacing=0)
        self.rows = column(self.body, self.foot, spacing=0)
        self.rows.setStretch(0, 1)
        self.setCentralWidget(panel(self.rows))
        self.banner = Banner(document, self)

    def share_width(self, on_slide: bool | None = None) -> None:
        """Between the two panes. On a slide, the inspector is what the step is about."""
        self._on_slide = self._on_slide if on_slide is None else on_slide
        enlarged = self.document.scene.view.side in ("plane", "curve")  # a view has swapped places with the canvas
        sizes = [680, 320] if enlarged else [440, 560] if self._on_slide else [550, 450]
        if sizes != self._sizes:
            self._sizes = sizes
            self.splitter.setSizes(sizes)

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Controls come and go, so the tab order is taken from the layout each time.

        Qt also calls this when the control in focus goes. The keys then belong to the canvas.
        """
        focus = self.focusWidget()
        if focus and not focus.isVisible() and self.canvas.isVisible():
            self.canvas.setFocus()
            return True
        for first, second in pairwise(in_reading_order(self.rows)):
            self.setTabOrder(first, second)
        return super().focusNextPrevChild(forward)

    def _restyle(self) -> None:
        self.setPalette(palette(self.document.theme))
        self.setStyleSheet(style_sheet(self.document.theme))
