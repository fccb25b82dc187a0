"""Which parts of the window are on show, for a lesson, for presenting, or for both."""

import math
from collections.abc import Iterable
from dataclasses import replace

from kernel_explorer.kernels import Custom, FormulaMap
from kernel_explorer.lessons.lesson import Step, options_of
from kernel_explorer.lessons.single_options import single_options
from kernel_explorer.scene.parameter_refs import parameter_refs
from kernel_explorer.session.annotations import Annotations
from kernel_explorer.session.controls.sidebar import Sidebar
from kernel_explorer.session.document import Document
from kernel_explorer.session.messages import Messages
from kernel_explorer.session.panes.pane import Pane
from kernel_explorer.session.signals import Signal
from kernel_explorer.views.pages.opening import has_page_open

BODY_SIZE = 16  # of presented text, before scaling
_LINES = 480  # a screen this tall has scale 1, at which body type is 1/30 of it
_SMALLEST_SHARE = 1 / 50
_ZOOMS = (0.7, 0.8, 0.9, 1.0, 1.1, 1.2, 1.35, 1.5)
_ROOM_FOR_ALL = 1700  # pixels of width, from which the sidebar stays beside an open page
_PRESENTED = frozenset({"gallery", "model", "kernel"})  # besides the parameters


class Stage:
    """While presenting, the menus, the toolbar and the note beside the status line are hidden too."""

    def __init__(self, document: Document, messages: Messages, sidebar: Sidebar, panes: Iterable[Pane]) -> None:
        self._document, self._messages, self._sidebar, self._panes = document, messages, sidebar, list(panes)
        self.arranged = Signal[()]()
        self.presenting_switched = Signal[()]()  # before the type grows or shrinks
        self.presenting_changed = Signal[()]()  # after all is arranged for it
        self.annotations = Annotations(document)
        self.step: Step | None = None
        self.asking = False  # the step's question is open
        self.presenting = False
        self.text_shown = True  # outside a lesson, whether a presenter has the controls
        self.all_controls = False
        self._zoom = _ZOOMS.index(1.0)
        self._height = _LINES
        self._arranged_for: object = None
        self._narrow, self._keeps_sidebar = True, False
        document.changed.connect(self._arrange_if_needed)
        document.changed.connect(self._turn_ink)
        self.annotations.changed.connect(self._share_pointer)
        sidebar.fold_requested.connect(self.toggle_folding)

    @property
    def as_slide(self) -> bool:
        return self.presenting and self.step is not None and not self.text_shown

    @property
    def scene_shown(self) -> bool:
        """Else the step's text has the whole window, with no pictures, tools, controls or status line."""
        return self.step is None or self.step.has_scene

    @property
    def sidebar_shown(self) -> bool:
        if not self.scene_shown:
            return False
        return self.all_controls and self.as_slide if self.step else self.text_shown and not self.folded

    @property
    def foldable(self) -> bool:
        """Whether a page and the sidebar would leave the canvas too little room. A typed formula needs its box."""
        scene = self._document.scene
        is_typed = isinstance(scene.kernel, Custom) or isinstance(scene.feature_map, FormulaMap)
        return self._narrow and not (self.step or self.presenting or is_typed) and has_page_open(scene)

    @property
    def folded(self) -> bool:
        """Whether a bar of the chief controls stands in for the sidebar."""
        return self.foldable and not self._keeps_sidebar

    @property
    def rail_shown(self) -> bool:
        return self.scene_shown and (self.all_controls or not (self.presenting or self.step))

    def pane_shares(self, on_slide: bool = False) -> list[int]:
        """Thousandths of the width, for the main place and the inspector. On a slide, the step is about the latter."""
        if self._document.scene.view.side in ("plane", "curve"):  # a view has swapped places with the canvas
            return [680, 320]
        if on_slide:
            return [440, 560]
        return [640, 360] if self.folded else [550, 450]

    def _offered_in(self, pane: Pane) -> frozenset[str] | None:
        """A step offers the controls of its own views only if it names them. None stands for all of them."""
        step = self.step
        if self.asking and (self._document.concealed or self.as_slide):
            return frozenset()
        if step is None or self.all_controls:
            return None
        if not self.asking and pane.name not in (step.scene.main_view, step.scene.view.side):
            return None
        return None if options_of(pane.name) in step.controls else step.controls & single_options(pane.name)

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

    def toggle_folding(self) -> None:
        self._keeps_sidebar = not self._keeps_sidebar
        self._arrange()

    def set_size(self, width: int, height: int) -> None:
        """Of the window. Presented type grows with its height."""
        self._narrow, self._height = width < _ROOM_FOR_ALL, height
        if self.presenting:
            self._scale()
        self._arrange_if_needed()

    def toggle_presenting(self) -> None:
        self.presenting = not self.presenting
        self.text_shown, self.all_controls = not (self.presenting and self.step), False
        self.presenting_switched.emit()
        self._scale()
        self._arrange()
        self.presenting_changed.emit()
        self._messages.hold_offers(self.presenting)
        if self.presenting:
            keys = "T shows the text, W all controls" if self.step else "T hides the controls"
            self._document.announced.emit(f"Dragging draws; H moves things. {keys}, B blanks. Esc leaves.", False)

    def _scale(self) -> None:
        height, theme = self._height * _ZOOMS[self._zoom], self._document.theme
        scale = math.ceil(BODY_SIZE * height / _LINES) / BODY_SIZE if self.presenting else 1.0
        smallest_type = math.ceil(height * _SMALLEST_SHARE) if self.presenting else 0
        if (scale, smallest_type) != (theme.scale, theme.smallest_type):
            self._document.restyle(replace(theme, scale=scale, smallest_type=smallest_type))

    def _turn_ink(self) -> None:
        """Outside a lesson, each scene that is loaded is a slide."""
        slide = (self.step.id, self.step.title) if self.step else self._document.scene.origin
        self.annotations.turn_to(slide if self.presenting else None)

    def _share_pointer(self) -> None:
        for pane in self._panes:
            pane.picture.set_hands_off(self.annotations.tool != "hand")

    def _arrange_if_needed(self) -> None:
        if self._arranged_for != self._needs():
            self._arrange()

    def _needs(self) -> object:
        scene = self._document.scene
        if self.step or self.presenting:
            return scene.main_view, scene.view.side, frozenset(parameter_refs(scene))
        return self.foldable

    def _arrange(self) -> None:
        self._arranged_for, parameters = self._needs(), frozenset(parameter_refs(self._document.scene))
        self._sidebar.foldable = self.foldable
        self._sidebar.show_only(parameters | _PRESENTED if self.presenting and not self.all_controls else None)
        for pane in self._panes:
            pane.picture.in_lesson = self.step is not None
            pane.picture.set_presented(self.presenting, under_title=self.as_slide)
            pane.show_only(self._offered_in(pane))
        self._turn_ink()
        self.arranged.emit()
