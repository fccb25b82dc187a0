"""The points as a sortable, editable table, linked to the canvas."""

from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, QModelIndex, Qt

from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dataset import label_order
from kernel_explorer.datasets.dates import parse_date
from kernel_explorer.engine.wording import item_label
from kernel_explorer.files.report import point_columns
from kernel_explorer.gui.controls.widgets import column
from kernel_explorer.gui.event_loop import follow
from kernel_explorer.gui.tables.base import Columns, Index, TableInspector, show_columns
from kernel_explorer.parameters import parse_number
from kernel_explorer.scene import edits
from kernel_explorer.scene.scene import Scene
from kernel_explorer.session.document import Document


class _Editable(Columns):
    table: "PointTable"

    def flags(self, index: Index) -> Qt.ItemFlag:
        editable = index.column() in self.table.editable
        return super().flags(index) | (Qt.ItemFlag.ItemIsEditable if editable else Qt.ItemFlag.NoItemFlags)

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        changed = str(value) != self.data(index, Qt.ItemDataRole.EditRole)
        return changed and self.table.edit(int(self.rows[index.row()]), index.column(), str(value))


class PointTable(TableInspector):
    def __init__(self, document: Document) -> None:
        super().__init__(
            document, _Editable, "Points", "Click a heading to sort. Double-click a value, label or weight to edit it."
        )
        assert isinstance(self.model, _Editable)
        self.model.table = self
        self.editable: dict[int, int | None] = {}  # the feature in each such column; None for the target and the weight
        self._weight_column = -1
        self._ids: Array = np.zeros(0, int)
        self._syncing = False
        self._selected: frozenset[int] | None = None
        header = self.view.horizontalHeader()
        header.setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.sortIndicatorChanged.connect(self.refresh)
        self.view.setMouseTracking(True)
        self.view.entered.connect(self._entered)
        self.view.selectionModel().selectionChanged.connect(self._rows_selected)
        follow(document.interaction_changed, self, self._show_selection)
        self.setLayout(column(self.view, margins=(0, 4, 0, 0)))
        self.refresh()

    def refresh(self) -> None:
        if self.view.state() == self.view.State.EditingState:  # rows must not move under an open editor
            self._schedule()
            return
        document = self.document
        data, fitted = document.scene.data, document.fitted
        items, titles = list(data.items.T) if data.dimension else [data.items], list(data.features or [data.kind])
        if data.kind == "matrix":
            items = [np.array([item_label(data, row) for row in range(len(data))], object)] if data.features else []
            titles = ["name"]
        titles, lead = titles[: len(items)], len(items) if len(items) <= 2 else 0
        names = ["#", *titles[:lead]]  # many features go last, so as not to push α and f out of sight
        columns, labels = [np.arange(len(data)), *items[:lead]], data.labels
        if data.labelled:
            names, columns = [*names, data.target], [*columns, labels]
        self._weight_column = -1 if data.weights is None else len(columns)
        if data.weights is not None:
            names, columns = [*names, "weight"], [*columns, data.weights]
        if fitted and fitted.values.shape[1] and np.array_equal(fitted.scene.data.ids, data.ids):
            found = point_columns(fitted, "α")
            found = {"role": found["role"]} | found if len(found) > 3 else found  # before the many outputs
            names, columns = names + list(found), columns + list(found.values())
        places = [*range(1, lead + 1), *range(len(columns), len(columns) + len(items) - lead)]
        self.editable = {} if data.kind in ("graph", "matrix") else {at: i for i, at in enumerate(places)}
        if data.weights is not None:
            self.editable[self._weight_column] = None
        if data.labelled:
            self.editable[lead + 1] = None
        names, columns = names + titles[lead:], columns + items[lead:]
        self.model.dated = {at for at, title in zip(places, titles, strict=True) if title in data.dates}
        header = self.view.horizontalHeader()
        key = columns[header.sortIndicatorSection() if 0 <= header.sortIndicatorSection() < len(columns) else 0]
        if key is labels and data.classes:
            key = np.argsort(label_order(data.classes))[data.targets]
        order = np.argsort(key.astype(str) if key.dtype == object else key, kind="stable")
        self._ids, self._syncing = data.ids, True
        rows = order if header.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder else order[::-1]
        show_columns(self.view, self.model, names, columns, rows)
        self._syncing, self._selected = False, None
        self._show_selection(scroll=False)

    def edit(self, row: int, column: int, text: str) -> bool:
        point = int(self._ids[row])

        def edited(scene: Scene) -> Scene:
            data = scene.data
            if column == self._weight_column:
                return edits.set_weight(scene, (point,), parse_number(text))
            if (feature := self.editable[column]) is not None:
                if data.kind == "text":
                    return edits.set_text(scene, point, text)
                parse = parse_date if column in self.model.dated else parse_number
                return edits.set_coordinate(scene, point, feature, parse(text))
            if not data.classes:
                return edits.relabel(scene, (point,), parse_number(text))
            return edits.set_label(scene, point, text)

        return self.document.apply(edited)

    def _entered(self, index: QModelIndex) -> None:
        self.document.set_interaction(hover=frozenset({int(self._ids[self.model.rows[index.row()]])}))

    def leaveEvent(self, event: QEvent) -> None:
        self.document.set_interaction(hover=frozenset())

    def _rows_selected(self) -> None:
        if not self._syncing:
            spans = [self.model.rows[span.top() : span.bottom() + 1] for span in self.view.selectionModel().selection()]  # type: ignore[attr-defined]
            self._selected = frozenset(self._ids[np.concatenate([np.zeros(0, int), *spans])].tolist())
            self.document.set_interaction(selection=self._selected)

    def _show_selection(self, scroll: bool = True) -> None:
        if self._selected == self.document.selection:
            return
        self._selected = self.document.selection
        chosen = np.isin(self._ids[self.model.rows], list(self._selected))
        edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).reshape(-1, 2).tolist()
        selection, last = QItemSelection(), len(self.model.names) - 1
        for start, stop in edges:
            selection.select(self.model.index(start, 0), self.model.index(stop - 1, last))
        self._syncing = True
        self.view.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._syncing = False
        if edges and scroll:
            self.view.scrollTo(self.model.index(edges[0][0], 0))
