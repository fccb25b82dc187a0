"""Which parts of the window are on show, for a lesson, for presenting, or for both."""

from dataclasses import replace

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from kernel_explorer.gui.controls.widgets import set_shown
from kernel_explorer.gui.layout import WindowLayout
from kernel_explorer.lessons.lesson import Step, options_of
from kernel_explorer.scene.parameter_refs import parameter_refs

PRESENTING_SCALE = 1.5
_PRESENTED = frozenset({"gallery", "model", "kernel"})  # besides the parameters


class Stage(QObject):
    arranged = Signal()

    def __init__(self, window: WindowLayout, toolbar: QWidget) -> None:
        super().__init__(window)
        self._window, self._document, self._toolbar = window, window.document, toolbar
        self.step: Step | None = None
        self.presenting = False
        self.text_shown = True  # outside a lesson, whether a presenter has the controls
        self.all_controls = False
        self._state = Qt.WindowState.WindowNoState  # before presenting
        self._shown: object = None
        self._document.changed.connect(self._scene_changed)

    def set_step(self, step: Step | None) -> None:
        self.text_shown = self.text_shown or step is None or self.step is None
        self.step, self.all_controls = step, False
        self._arrange()

    def toggle_text(self) -> None:
        self.text_shown = not self.text_shown
        self._arrange()

    def toggle_controls(self) -> None:
        self.all_controls = not self.all_controls
        self._arrange()

    def toggle_presenting(self) -> None:
        window, document = self._window, self._document
        self.presenting = not self.presenting
        self.text_shown = self.text_shown or self.step is None
        if self.presenting:
            self._state = window.windowState()
            window.canvas.hint = ""
            self._arrange()  # the chrome goes first: at the larger scale it would force the window to grow
        document.restyle(replace(document.theme, scale=PRESENTING_SCALE if self.presenting else 1.0))
        self._arrange()
        window.setWindowState(self._state | Qt.WindowState.WindowFullScreen if self.presenting else self._state)
        window.canvas.setFocus()
        window.banner.hold_offers(self.presenting)
        if self.presenting:
            hidden = "text" if self.step else "controls"
            document.announced.emit(f"Esc leaves presenter mode. T hides the {hidden}.", False)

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
        window.sidebar.controls.show_only(ref_names | _PRESENTED if presenting and not step else None)
        for pane, name in ((window.main, main), (window.side, side)):
            pane.picture.in_lesson = step is not None
            staged = step is not None and name in (step.scene.main_view, step.scene.view.side)
            set_shown(pane.strip, not (step and staged) or self.all_controls or options_of(name) in step.controls)
        # The sidebar and the lesson's column are never both on show: even for a moment, that widens the window.
        if step is None:
            self.arranged.emit()
        set_shown(window.sidebar, step is None and self.text_shown)
        set_shown(window.rail, not presenting and (step is None or self.all_controls))
        if step is not None:
            self.arranged.emit()
