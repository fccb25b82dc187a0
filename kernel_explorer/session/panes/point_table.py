"""The points as a sortable, editable table that shares the pictures' selection."""

from collections.abc import Iterable

import numpy as np

from kernel_explorer.arrays import Array
from kernel_explorer.datasets.dataset import Dataset, label_order
from kernel_explorer.datasets.dates import parse_date
from kernel_explorer.drawing.items import has_pictures
from kernel_explorer.engine.wording import alpha_name, alphas, item_label, role_names
from kernel_explorer.files.report import point_columns
from kernel_explorer.formatting import counted
from kernel_explorer.parameters import parse_number
from kernel_explorer.scene import edits
from kernel_explorer.scene.scene import Scene
from kernel_explorer.session.document import Document
from kernel_explorer.session.panes.cells import Cells

Span = tuple[int, int]  # of rows as they are shown: the first, and the one after the last
_MOST_PAIRS = 10  # of classes, for each of which the table has α and f


class PointTable:
    def __init__(self, document: Document) -> None:
        self._document = document
        self.cells = Cells()
        self._ids: Array = np.zeros(0, int)  # in the order shown
        self._features: dict[int, int] = {}  # the feature in each column that holds one
        self._weight_column: int | None = None

    @property
    def headline(self) -> str:
        fitted = self._document.fitted
        if not (fitted and fitted.fit.has_model):
            return counted(len(self._document.scene.data), "point")
        with_say = np.count_nonzero(fitted.coef.any(axis=1))
        return f"The model rests on {with_say:,} of the {counted(len(fitted.scene.data), 'point')}"

    def refresh(self, sorted_by: int = 0, ascending: bool = True) -> Cells:
        """Many features go last, so as not to push α and f out of sight."""
        data = self._document.scene.data
        titles, items = _item_columns(data)
        lead = len(items) if len(items) <= 2 else 0
        named = [("#", np.arange(len(data)))]
        if data.names is not None or (data.kind == "matrix" and data.features):
            named.append(("name", np.array([item_label(data, row) for row in range(len(data))], object)))
        places = list(range(len(named), len(named) + lead))
        named += zip(titles[:lead], items[:lead], strict=True)
        label_column = len(named) if data.labelled else None
        if data.labelled:
            named.append((data.target, data.labels))
        self._weight_column = None if data.weights is None else len(named)
        if data.weights is not None:
            named.append(("weight", data.weights))
        named += self._fit_columns().items()
        places += range(len(named), len(named) + len(items) - lead)
        named += zip(titles[lead:], items[lead:], strict=True)
        self._features = {} if data.kind in ("graph", "matrix") else {at: i for i, at in enumerate(places)}

        sorted_by = sorted_by if 0 <= sorted_by < len(named) else 0
        key = named[sorted_by][1]
        if sorted_by == label_column and data.classes:
            key = np.argsort(label_order(data.classes))[data.targets]
        order = np.argsort(key.astype(str) if key.dtype == object else key, kind="stable")
        self.cells = Cells(
            [name for name, _ in named],
            [column for _, column in named],
            order if ascending else order[::-1],
            dated=frozenset(at for at, title in zip(places, titles, strict=True) if title in data.dates),
            editable=frozenset(at for at in (*self._features, label_column, self._weight_column) if at is not None),
            pictured=data if has_pictures(data) else None,
        )
        self._ids = data.ids[self.cells.rows]
        return self.cells

    def edit(self, row: int, column: int, text: str) -> bool:
        """Whether anything was changed."""
        point, feature = int(self._ids[row]), self._features.get(column)

        def edited(scene: Scene) -> Scene:
            if column == self._weight_column:
                return edits.set_weight(scene, (point,), parse_number(text))
            if feature is not None and scene.data.kind == "text":
                return edits.set_text(scene, point, text)
            if feature is not None:
                parse = parse_date if column in self.cells.dated else parse_number
                return edits.set_coordinate(scene, point, feature, parse(text))
            if not scene.data.classes:
                return edits.relabel(scene, (point,), parse_number(text))
            return edits.set_label(scene, point, text)

        return text != self.cells.text(row, column, exact=True) and self._document.apply(edited)

    def hover(self, row: int | None) -> None:
        self._document.set_interaction(hover=frozenset() if row is None else frozenset({int(self._ids[row])}))

    def ids_in(self, spans: Iterable[Span]) -> frozenset[int]:
        return frozenset(point for start, stop in spans for point in self._ids[start:stop].tolist())

    def selected_spans(self) -> list[Span]:
        chosen = np.isin(self._ids, list(self._document.selection))
        edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).tolist()
        return list(zip(edges[::2], edges[1::2], strict=True))

    def _fit_columns(self) -> dict[str, Array]:
        """α, f and the role. Where there are many outputs, the role comes before them."""
        fitted, data = self._document.fitted, self._document.scene.data
        if not (fitted and fitted.output_count and np.array_equal(fitted.scene.data.ids, data.ids)):
            return {}
        if fitted.output_count > _MOST_PAIRS:
            answers, largest = np.array(data.classes)[fitted.predicted], np.abs(alphas(fitted)).max(axis=1)
            return {"role": role_names(fitted), "predicted": answers, f"largest {alpha_name(fitted.fit)}": largest}
        found = point_columns(fitted, "α")
        return {"role": found["role"]} | found if len(found) > 3 else found


def _item_columns(data: Dataset) -> tuple[list[str], list[Array]]:
    """The titles and the columns that say what each point is."""
    if data.kind == "matrix":
        return [], []
    items = list(data.items.T) if data.dimension else [data.items]
    return list(data.features or [data.kind])[: len(items)], items
