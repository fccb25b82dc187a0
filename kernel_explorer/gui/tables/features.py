"""The explicit features, their count and their learned weights."""

import numpy as np

from kernel_explorer.engine.frame import Unavailable
from kernel_explorer.errors import InputError
from kernel_explorer.gui.controls.widgets import column, label, set_shown
from kernel_explorer.gui.tables.base import Columns, TableInspector, show_columns, table_view
from kernel_explorer.session.document import Document
from kernel_explorer.views.common.features import MOST_ROWS, features


class FeatureTable(TableInspector):
    def __init__(self, document: Document) -> None:
        super().__init__(document, Columns, "Features", "Each row is one point's φ(x).")
        self.caption = label(wrap=True)
        self.weights = Columns(self)
        self._weight_view = table_view(self.weights, "Weights", "f(x) = w·φ(x) + b.")
        self._headings = label("LEARNED WEIGHTS", "heading"), label("", "heading")
        layout = column(
            self.caption, self._headings[0], self._weight_view, self._headings[1], self.view, margins=(14, 4, 10, 8)
        )
        layout.setStretch(2, 3)
        layout.setStretch(4, 2)
        layout.addStretch(0)
        self.setLayout(layout)
        self.refresh()

    def refresh(self) -> None:
        fitted, table = self.document.fitted, None
        try:
            table = features(fitted) if fitted else None
            units = " The coordinates are standardised first." * bool(fitted and fitted.scene.scaled)
            self.caption.setText(table.caption + units if table else "")
        except (Unavailable, InputError) as reason:
            self.caption.setText(str(reason))
        if fitted and table:
            rows = np.arange(len(table.values))
            self._headings[1].setText(
                f"FEATURES OF THE FIRST {MOST_ROWS} POINTS"
                if len(fitted.scene.data) > MOST_ROWS
                else "FEATURES OF EACH POINT"
            )
            show_columns(self.view, self.model, ["#", *table.names], [rows, *table.values.T], rows)
        if fitted and table and table.weights is not None:
            weights = np.vstack([table.weights, fitted.fit.intercepts])
            titles = fitted.output_names() if weights.shape[1] > 1 else ["weight"]
            names = np.array([*table.names, "intercept b"])
            show_columns(
                self._weight_view, self.weights, ["feature", *titles], [names, *weights.T], np.arange(len(names))
            )
        for widget in (self._headings[0], self._weight_view):
            set_shown(widget, table is not None and table.weights is not None)
        for widget in (self._headings[1], self.view):
            set_shown(widget, table is not None)
