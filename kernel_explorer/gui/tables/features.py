"""The tables of the explicit features and of their learned weights."""

from PySide6.QtCore import Qt

from kernel_explorer.gui.controls.widgets import column, label, set_shown
from kernel_explorer.gui.tables.base import Columns, TableInspector, show_cells, table_view
from kernel_explorer.session.document import Document
from kernel_explorer.session.panes.feature_table import feature_tables


class FeatureInspector(TableInspector):
    def __init__(self, document: Document) -> None:
        super().__init__(document, Columns, "Features", "Each row is one point's φ(x).")
        self._headline, self.caption = label(role="headline", wrap=True), label(wrap=True)
        self.weights = Columns(self)
        self._weight_view = table_view(self.weights, "Weights", "f(x) = w·φ(x) + b.")
        self._headings = label("LEARNED WEIGHTS", "heading"), label("", "heading")
        layout = column(
            self._headline,
            self.caption,
            self._headings[0],
            self._weight_view,
            self._headings[1],
            self.view,
            margins=(14, 8, 10, 8),
        )
        layout.setStretch(3, 3)
        layout.setStretch(5, 2)
        self.setLayout(layout)
        self.refresh()

    def refresh(self) -> None:
        tables = feature_tables(self.document.fitted, self.document.scene.view)
        self._headline.setText(tables.headline)
        set_shown(self._headline, bool(tables.headline))
        self.caption.setText(tables.caption)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignLeft if tables.headline else Qt.AlignmentFlag.AlignCenter)
        self._headings[1].setText(tables.values_heading)
        for heading, view, model, cells in (
            (self._headings[0], self._weight_view, self.weights, tables.weights),
            (self._headings[1], self.view, self.model, tables.values),
        ):
            if cells:
                show_cells(view, model, cells)
            set_shown(heading, cells is not None)
            set_shown(view, cells is not None)
