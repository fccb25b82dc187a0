"""Which parts of the window are on show, for a lesson, for presenting, or for both."""

import math
from dataclasses import replace

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import QLayout, QWidget

from kernel_explorer.gui.controls.widgets import set_shown
from kernel_explorer.gui.layout import WindowLayout
from kernel_explorer.lessons.lesson import Step, options_of
from kernel_explorer.scene.parameter_refs import parameter_refs

BODY_SIZE = 16  # of presented text, before scaling
_LINES = 480  # a screen this tall has scale 1, at which body type is 1/30 of it
_SMALLEST_SHARE = 1 / 50
_ZOOMS = (0.7, 0.8, 0.9, 1.0, 1.1, 1.2, 1.35, 1.5)
_PRESENTED = frozenset({"gallery", "model", "kernel"})  # besides the parameters


class Stage(QObject):
    arranged = Signal()
    presenting_changed = Signal()
    reveal_requested = Signal()  # by a presenter, who may have no answer to commit

    def __init__(self, window: WindowLayout, toolbar: QWidget) -> None:
        super().__init__(window)
        self._window, self._document, self._toolbar = window, window.document, toolbar
        self.step: Step | None = None
        self.asking = False  # the step's question is open
        self.presenting = False
        self.text_shown = True  # outside a lesson, whether a presenter has the controls
        self.all_controls = False
        self._zoom = _ZOOMS.index(1.0)
        self._state = Qt.WindowState.WindowNoState  # before presenting
        self._shown: object = None
        self._document.changed.connect(self._scene_changed)
        window.installEventFilter(self)

    @property
    def as_slide(self) -> bool:
        return self.presenting and self.step is not None and not self.text_shown

    def set_step(self, step: Step | None, asking: bool = False) -> None:
        if (step is None) != (self.step is None):
            self.text_shown, self.all_controls = not (self.presenting and step), False
        self.step, self.asking = step, asking
        self._arrange()

    def toggle_text(self) -> None:
        self.text_shown = not self.text_shown
        self._arrange()

    def toggle_controls(self) -> None:
        self.all_controls = not self.all_controls
        self.text_shown = self.text_shown or self.step is None
        self._arrange()

    def zoom(self, by: int) -> None:
        self._zoom = min(len(_ZOOMS) - 1, max(0, self._zoom + by))
        self._scale()

    def toggle_presenting(self) -> None:
        window, document = self._window, self._document
        self.presenting = not self.presenting
        self.text_shown, self.all_controls = not (self.presenting and self.step), False
        if self.presenting:
            self._state = window.windowState()
            window.canvas.hint = ""
        if layout := window.layout():  # a screen cannot grow, whatever the type would like
            limits = QLayout.SizeConstraint
            layout.setSizeConstraint(limits.SetNoConstraint if self.presenting else limits.SetDefaultConstraint)
            window.setMinimumSize(0, 0)
        self._scale()
        self._arrange()
        window.setWindowState(self._state | Qt.WindowState.WindowFullScreen if self.presenting else self._state)
        window.canvas.setFocus()
        self.presenting_changed.emit()
        window.banner.hold_offers(self.presenting)
        if self.presenting:
            keys = "T shows the text, W all controls" if self.step else "T hides the controls"
            document.announced.emit(f"Esc leaves. {keys}, B blanks the screen.", False)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and self.presenting:
            self._scale()
        return False

    def _scale(self) -> None:
        height, theme = self._window.height() * _ZOOMS[self._zoom], self._document.theme
        scale = math.ceil(BODY_SIZE * height / _LINES) / BODY_SIZE if self.presenting else 1.0
        scaled = replace(theme, scale=scale, smallest_type=math.ceil(height * _SMALLEST_SHARE) * self.presenting)
        if scaled != theme:
            self._document.restyle(scaled)

    def _scene_changed(self) -> None:
        if (self.step or self.presenting) and self._shown != self._needs():
            self._arrange()

    def _needs(self) -> tuple[str, str, frozenset[str]]:
        scene = self._document.scene
        return scene.main_view, scene.view.side, frozenset(parameter_refs(scene))

    def _arrange(self) -> None:
        window, step, presenting = self._window, self.step, self.presenting
        main, side, ref_names = self._shown = self._needs()
        set_shown(window.menuBar(), not presenting)
        set_shown(self._toolbar, not presenting)
        set_shown(window.status.aside, not presenting)
        window.sidebar.controls.show_only(ref_names | _PRESENTED if presenting and not self.all_controls else None)
        for pane, name in ((window.main, main), (window.side, side)):
            pane.picture.in_lesson = step is not None
            staged = step is not None and name in (step.scene.main_view, step.scene.view.side)
            offered = not (step and staged) or self.all_controls or options_of(name) in step.controls
            set_shown(pane.strip, offered and not (self.asking and (self._document.concealed or self.as_slide)))
        # The sidebar and the lesson's column are never both on show: even for a moment, that widens the window.
        sidebar = self.all_controls and self.as_slide if step else self.text_shown
        if sidebar:
            self.arranged.emit()
        set_shown(window.sidebar, sidebar)
        set_shown(window.rail, self.all_controls or not (presenting or step))
        if not sidebar:
            self.arranged.emit()
