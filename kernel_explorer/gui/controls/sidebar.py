"""The column of controls for data, model, kernel and feature map."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QWidget

from kernel_explorer.gui.controls.data_section import DataSection
from kernel_explorer.gui.controls.kernel_section import KernelSection
from kernel_explorer.gui.controls.model_section import MapSection, ModelSection
from kernel_explorer.gui.controls.widgets import column, panel
from kernel_explorer.scene.parameter_refs import parameter_refs
from kernel_explorer.session.document import Document, related

_WIDTH, _PRESENTED_WIDTH = 280, 240  # before scaling


class Controls(QWidget):
    """All the controls, or `only` some.

    Their names are data, gallery, n, noise, seed, scale, model, kernel, combine, map, and those of the parameters.
    """

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._only: frozenset[str] | None = None
        self.data, self.model = DataSection(document), ModelSection(document)
        self.kernel, self.feature_map = KernelSection(document), MapSection(document)
        self.setLayout(column(self.data, self.model, self.kernel, self.feature_map, spacing=12))
        self._scene = document.scene
        document.changed.connect(self._scene_changed)
        self._sync()

    def show_only(self, names: frozenset[str] | None) -> None:
        self._only = names
        self._sync()

    def _scene_changed(self) -> None:
        """Dragging points changes no control."""
        old, new = self._scene, self._document.scene
        self._scene = new
        moved = new.data is not old.data and new.data.ids is old.data.ids and related(old, new)
        moved = (
            moved
            and new.data.weights is old.data.weights
            and (new.data.targets is old.data.targets or not new.data.classes)
        )
        if not (moved and new.problem[1:] == old.problem[1:] and new.source == old.source):
            self._sync()

    def _sync(self) -> None:
        only, all_refs = self._only, list(parameter_refs(self._document.scene).values())
        for section in (self.data, self.model, self.kernel, self.feature_map):
            section.sync(lambda name: only is None or name in only, all_refs)


class Sidebar(QScrollArea):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.controls = Controls(document)
        self.setObjectName("sidebar")
        self.setWidget(panel(column(self.controls, None, spacing=0, margins=(12, 8, 12, 8)), "panel"))
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        document.restyled.connect(self._restyle)
        self._restyle()

    def _restyle(self) -> None:
        theme = self._document.theme
        self.setFixedWidth(theme.px(_WIDTH if theme.scale == 1 else _PRESENTED_WIDTH))
