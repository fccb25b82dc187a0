"""Which parts of the window are on show, for a lesson, for presenting, or for both."""

import math
from collections.abc import Iterable
from dataclasses import replace

from kernel_explorer.lessons.lesson import Step, options_of
from kernel_explorer.scene.parameter_refs import parameter_refs
from kernel_explorer.session.controls.sidebar import Sidebar
from kernel_explorer.session.document import Document
from kernel_explorer.session.messages import Messages
from kernel_explorer.session.panes.pane import Pane
from kernel_explorer.session.signals import Signal

BODY_SIZE = 16  # of presented text, before scaling
_LINES = 480  # a screen this tall has scale 1, at which body type is 1/30 of it
_SMALLEST_SHARE = 1 / 50
_ZOOMS = (0.7, 0.8, 0.9, 1.0, 1.1, 1.2, 1.35, 1.5)
_PRESENTED = frozenset({"gallery", "model", "kernel"})  # besides the parameters


class Stage:
    """While presenting, the menus, the toolbar and the note beside the status line are hidden too."""

    def __init__(self, document: Document, messages: Messages, sidebar: Sidebar, panes: Iterable[Pane]) -> None:
        self._document, self._messages, self._sidebar, self._panes = document, messages, sidebar, list(panes)
        self.arranged = Signal[()]()
        self.presenting_switched = Signal[()]()  # before the type grows or shrinks
        self.presenting_changed = Signal[()]()  # after all is arranged for it
        self.step: Step | None = None
        self.asking = False  # the step's question is open
        self.presenting = False
        self.text_shown = True  # outside a lesson, whether a presenter has the controls
        self.all_controls = False
        self._zoom = _ZOOMS.index(1.0)
        self._height = _LINES
        self._arranged_for: object = None
        document.changed.connect(self._scene_changed)

    @property
    def as_slide(self) -> bool:
        return self.presenting and self.step is not None and not self.text_shown

    @property
    def sidebar_shown(self) -> bool:
        return self.all_controls and self.as_slide if self.step else self.text_shown

    @property
    def rail_shown(self) -> bool:
        return self.all_controls or not (self.presenting or self.step)

    def offers_controls_of(self, pane: Pane) -> bool:
        """A step offers the controls of its own views only if it names them."""
        step = self.step
        if self.asking and (self._document.concealed or self.as_slide):
            return False
        if step is None or self.all_controls or pane.name not in (step.scene.main_view, step.scene.view.side):
            return True
        return options_of(pane.name) in step.controls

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

    def set_height(self, pixels: int) -> None:
        """Of the window. Presented type grows with it."""
        self._height = pixels
        if self.presenting:
            self._scale()

    def toggle_presenting(self) -> None:
        self.presenting = not self.presenting
        self.text_shown, self.all_controls = not (self.presenting and self.step), False
        for pane in self._panes:
            pane.picture.hint = ""
        self.presenting_switched.emit()
        self._scale()
        self._arrange()
        self.presenting_changed.emit()
        self._messages.hold_offers(self.presenting)
        if self.presenting:
            keys = "T shows the text, W all controls" if self.step else "T hides the controls"
            self._document.announced.emit(f"Esc leaves. {keys}, B blanks the screen.", False)

    def _scale(self) -> None:
        height, theme = self._height * _ZOOMS[self._zoom], self._document.theme
        scale = math.ceil(BODY_SIZE * height / _LINES) / BODY_SIZE if self.presenting else 1.0
        smallest_type = math.ceil(height * _SMALLEST_SHARE) if self.presenting else 0
        if (scale, smallest_type) != (theme.scale, theme.smallest_type):
            self._document.restyle(replace(theme, scale=scale, smallest_type=smallest_type))

    def _scene_changed(self) -> None:
        if (self.step or self.presenting) and self._arranged_for != self._needs():
            self._arrange()

    def _needs(self) -> tuple[str, str, frozenset[str]]:
        scene = self._document.scene
        return scene.main_view, scene.view.side, frozenset(parameter_refs(scene))

    def _arrange(self) -> None:
        _, _, parameters = self._arranged_for = self._needs()
        self._sidebar.show_only(parameters | _PRESENTED if self.presenting and not self.all_controls else None)
        for pane in self._panes:
            pane.picture.in_lesson = self.step is not None
        self.arranged.emit()
