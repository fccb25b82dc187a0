"""A session's parts as widgets, and where they go. `Window` adds the menus, the files and the lessons."""

from itertools import pairwise

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLayout, QMainWindow, QSizePolicy, QSplitter

from kernel_explorer.drawing.theme import Theme
from kernel_explorer.gui.annotation_layer import AnnotationLayer
from kernel_explorer.gui.controls.banner import Banner
from kernel_explorer.gui.controls.declared import PanelWidget
from kernel_explorer.gui.controls.sidebar import SidebarWidget
from kernel_explorer.gui.controls.status import StatusBar
from kernel_explorer.gui.controls.widgets import column, in_reading_order, panel, row, set_shown
from kernel_explorer.gui.host import QtHost
from kernel_explorer.gui.panes.pane import PaneWidget
from kernel_explorer.gui.speech import announce
from kernel_explorer.gui.style import palette, style_sheet
from kernel_explorer.scene.scene import Scene
from kernel_explorer.session.presenter_tools import presenter_buttons
from kernel_explorer.session.session import Session


class WindowLayout(QMainWindow):
    closed = Signal()  # parts stop their threads and timers on this
    arranged = Signal()  # for the stage; the lesson's column and the slide follow

    def __init__(self, scene: Scene, theme: Theme) -> None:
        super().__init__()
        self.host = QtHost(self)
        session = self.session = Session(scene, self.host, theme)
        document = self.document = session.document
        self._on_slide, self._sizes = False, [0, 0]
        self._state = Qt.WindowState.WindowNoState  # before presenting
        self._restyle()
        document.restyled.connect(self._restyle)
        self.main, self.side = PaneWidget(document, session.main), PaneWidget(document, session.side)
        self.canvas = self.main.picture
        self.sidebar, self.status = SidebarWidget(document, session.sidebar), StatusBar(document, session.status)
        self.toolbar, self.rail, self.control_bar = (
            PanelWidget.following(document, each) for each in (session.toolbar, session.rail, session.control_bar)
        )
        for part, name in ((self.toolbar, "toolbar"), (self.rail, "rail"), (self.control_bar, "control-bar")):
            part.setObjectName(name)
            part.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.rail.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        self.control_bar.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
        for pane in (self.main, self.side):
            self.splitter.addWidget(pane)
            pane.sync()
        self.centre = column(self.splitter, self.control_bar, spacing=0)
        self.centre.setStretchFactor(self.splitter, 1)
        self.body = row(self.sidebar, self.centre, self.rail, spacing=0)
        self.body.setStretchFactor(self.centre, 1)
        self.presenter_buttons = PanelWidget(document, lambda: presenter_buttons(session.stage))
        self.presenter_buttons.setObjectName("presenter-buttons")
        self.presenter_buttons.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.foot = row(self.status, spacing=0)
        self.foot.setStretch(0, 1)
        self.foot.addWidget(self.presenter_buttons, alignment=Qt.AlignmentFlag.AlignRight)
        self.rows = column(self.toolbar, self.body, self.foot, spacing=0)
        self.rows.setStretch(1, 1)
        self.setCentralWidget(panel(self.rows))
        self.annotation_layer = AnnotationLayer(self, session)
        for pane in (self.main, self.side):
            self.annotation_layer.cover(pane.picture, pane.pane.place)
        session.stage.annotations.changed.connect(self._sync_presenter_buttons)
        self.banner = Banner(document, session.messages, self, self.canvas)
        document.spoken.connect(lambda text, urgent: announce(self, text, urgent))
        document.changed.connect(self.share_width)
        session.stage.arranged.connect(self._arrange)
        session.stage.presenting_switched.connect(self._limit_size)
        session.stage.presenting_changed.connect(self._fill_screen)
        self.share_width()
        self._arrange()

    def share_width(self, on_slide: bool | None = None) -> None:
        """Between the two panes."""
        self._on_slide = self._on_slide if on_slide is None else on_slide
        sizes = self.session.stage.pane_shares(self._on_slide)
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

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.session.stage.set_size(self.width(), self.height())
        super().resizeEvent(event)

    def _arrange(self) -> None:
        """The sidebar and the lesson's column are never both on show: even for a moment, that widens the window."""
        stage = self.session.stage
        set_shown(self.menuBar(), not stage.presenting)
        set_shown(self.toolbar, stage.scene_shown and not stage.presenting)
        set_shown(self.splitter, stage.scene_shown)
        self.body.setStretchFactor(self.centre, int(stage.scene_shown))
        self._sync_presenter_buttons()
        self.status.set_presenting(stage.presenting)
        for pane in (self.main, self.side):
            set_shown(pane.strip, pane.pane.offers_options)
        if stage.sidebar_shown:
            self.arranged.emit()
        set_shown(self.sidebar, stage.sidebar_shown)
        set_shown(self.rail, stage.rail_shown)
        set_shown(self.control_bar, stage.folded)
        if not stage.sidebar_shown:
            self.arranged.emit()
        self.share_width()

    def _sync_presenter_buttons(self) -> None:
        if presenting := self.session.stage.presenting:
            self.presenter_buttons.sync()
        set_shown(self.presenter_buttons, presenting)

    def _limit_size(self) -> None:
        """A screen cannot grow, whatever the type would like."""
        presenting, limits = self.session.stage.presenting, QLayout.SizeConstraint
        if presenting:
            self._state = self.windowState()
        if layout := self.layout():
            layout.setSizeConstraint(limits.SetNoConstraint if presenting else limits.SetDefaultConstraint)
            self.setMinimumSize(0, 0)

    def _fill_screen(self) -> None:
        presenting = self.session.stage.presenting
        self.setWindowState(self._state | Qt.WindowState.WindowFullScreen if presenting else self._state)
        self.canvas.setFocus()

    def _restyle(self) -> None:
        self.setPalette(palette(self.document.theme))
        self.setStyleSheet(style_sheet(self.document.theme))
