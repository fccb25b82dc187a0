"""The pages that are tables. Only the rows that are in sight become elements."""

from collections.abc import Callable
from functools import partial
from typing import Any

from kernel_explorer.drawing.rect import Rect
from kernel_explorer.session.document import Document
from kernel_explorer.session.event_loop import Timer
from kernel_explorer.session.panes.cells import REFRESH_SECONDS, Cells
from kernel_explorer.session.panes.feature_table import FeatureTables, feature_tables
from kernel_explorer.session.panes.pane import Pane
from kernel_explorer.session.panes.point_table import PointTable
from kernel_explorer.views.registry import TABLES
from kernel_explorer.web.display import Display
from kernel_explorer.web.elements import NOTHING, Element, Listeners, block, element, span, truth

_ROW = 24  # pixels, as in the style sheet
_ROWS_AROUND, _ROWS_IN_SIGHT = 15, 45
_MOST_COLUMNS = 60
_PICTURE = Rect(0, 0, 22, 22)
_PICTURES_KEPT = (
    2 * _ROWS_AROUND + _ROWS_IN_SIGHT
)  # a row that comes into sight takes over the drawing of one that left


class TablePages:
    def __init__(self, document: Document, pane: Pane, display: Display) -> None:
        self._document, self._pane, self._display = document, pane, display
        self._points, self._features = PointTable(document), FeatureTables()
        self._sorted_by, self._ascending = 0, True
        self._scrolled: dict[str, int] = {}  # the top row in sight, by the table's id
        self._row = 0  # the one that was last chosen
        self._editing: tuple[int, int] | None = None
        self._selection = document.selection
        self._timer = Timer(document.loop, REFRESH_SECONDS, self._refresh)
        self.region = display.region(f"{pane.place}-table", self._element)
        pane.changed.connect(self._open)
        document.changed.connect(self._refresh_soon)
        document.fit_arrived.connect(self._refresh_soon)
        document.interaction_changed.connect(self._follow_selection)
        self._open()

    def _open(self) -> None:
        self._editing = None
        self._refresh()

    def _refresh_soon(self) -> None:
        if self._pane.name in TABLES and not self._timer.active:
            self._timer.start()

    def _refresh(self) -> None:
        """Rows must not move under a cell that is being edited."""
        if self._pane.name == "points" and not self._editing:
            self._points.refresh(self._sorted_by, self._ascending)
        elif self._pane.name == "features":
            self._features = feature_tables(self._document.fitted, self._document.scene.view)
        self.region.outdate()

    def _element(self) -> Element:
        if self._pane.name not in TABLES or self._document.concealed:
            return NOTHING
        return self._point_page() if self._pane.name == "points" else self._feature_page()

    def _feature_page(self) -> Element:
        tables = self._features
        if not tables.headline:
            return block("message", tables.caption)
        parts = [block("headline", tables.headline), block("about", tables.caption)]
        for name, heading, cells in (
            ("weight-table", "LEARNED WEIGHTS", tables.weights),
            ("feature-table", tables.values_heading, tables.values),
        ):
            if cells:
                parts += [span("caption heading", heading), self._table(name, cells, partial(_plain_row, cells))]
        return block("table-page", *parts)

    def _point_page(self) -> Element:
        on: Listeners = {"pick": self._pick, "hover": self._hover, "key": self._key}
        table = self._table("point-table", self._points.cells, self._point_row, on)
        return block("table-page", block("headline", self._points.headline), table)

    def _table(self, name: str, cells: Cells, row: Callable[[int], Element], on: Listeners | None = None) -> Element:
        """With listeners, its headings sort it."""
        count, top = len(cells.rows), self._scrolled.get(name, 0)
        first, stop = max(0, min(top, count) - _ROWS_AROUND), min(count, top + _ROWS_IN_SIGHT + _ROWS_AROUND)
        headings = [self._heading(cells, column, sorts=bool(on)) for column in _columns(cells)]
        if more := len(cells.names) - len(headings):
            headings.append(element("th", "", f"and {more:,} more"))
        table = element(
            "table",
            "",
            element("thead", "", element("tr", "", *headings)),
            element("tbody", "", _gap(first), *map(row, range(first, stop)), _gap(count - stop)),
        )
        return block("table", table, id=name, tabindex=0, on={"scroll": partial(self._scroll, name), **(on or {})})

    def _heading(self, cells: Cells, column: int, sorts: bool) -> Element:
        name, width = cells.names[column][:60], f"min-width:{min(30, len(cells.widest(column)))}ch"
        alignment = cells.alignment(0, column) if len(cells.rows) else "left"
        if not sorts:
            return element("th", alignment, name, style=width)
        order = ("ascending" if self._ascending else "descending") if column == self._sorted_by else None
        sort = element("button", "", name, data_value=f"heading {column}")
        return element("th", alignment, sort, style=width, aria_sort=order)

    def _point_row(self, row: int) -> Element:
        cells = self._points.cells
        parts = [
            element("td", cells.alignment(row, column), *self._contents(row, column), data_value=f"{row} {column}")
            for column in _columns(cells)
        ]
        is_selected = self._points.ids_in([(row, row + 1)]) <= self._document.selection
        return element("tr", _stripe(row), *parts, data_key=row, aria_selected=truth(is_selected))

    def _contents(self, row: int, column: int) -> list[Element | str]:
        cells = self._points.cells
        if column or not cells.pictured:
            return [self._cell(row, column)]
        name, key = f"point-picture-{row % _PICTURES_KEPT}", (cells.pictured, int(cells.rows[row]))
        picture = self._display.small_picture(name, _PICTURE, key, lambda ink: cells.draw_picture(row, ink, _PICTURE))
        return [self._cell(row, column), picture]

    def _cell(self, row: int, column: int) -> Element | str:
        cells = self._points.cells
        if (row, column) != self._editing:
            return cells.text(row, column)[:200]
        return element(
            "input",
            id=f"cell-{row}-{column}",
            value=cells.text(row, column, exact=True),
            aria_label=cells.names[column],
            data_autofocus=True,
            on={
                "change": partial(self._points.edit, row, column),
                "blur": lambda _: self._stop_editing(row, column),
                "key": self._editor_key,
            },
        )

    def _pick(self, place: str) -> None:
        """A click on a selected row edits the cell."""
        where, column = place.split()
        if where == "heading":
            self._ascending = int(column) != self._sorted_by or not self._ascending
            self._sorted_by = int(column)
            self._open()
        elif int(where) >= len(self._points.cells.rows):
            return  # the row has gone since it was drawn
        elif self._points.ids_in([(int(where), int(where) + 1)]) != self._document.selection:
            self._select(int(where))
        elif int(column) in self._points.cells.editable:
            self._editing = int(where), int(column)
            self.region.outdate()

    def _hover(self, place: str | None) -> None:
        where = place.split()[0] if place else ""
        self._points.hover(int(where) if where.isdecimal() and int(where) < len(self._points.cells.rows) else None)

    def _key(self, key: dict[str, Any]) -> bool:
        """Up and Down choose a row, or with Shift one more. Return edits its first cell."""
        cells = self._points.cells
        if key["name"] in ("Up", "Down") and len(cells.rows):
            by = 0 if not self._document.selection else 1 if key["name"] == "Down" else -1
            self._select(min(len(cells.rows) - 1, max(0, self._row + by)), adding=key["shift"])
            self._scroll_to(self._row)
        elif key["name"] == "Return" and cells.editable and self._row < len(cells.rows):
            self._select(self._row)
            self._pick(f"{self._row} {min(cells.editable)}")
        else:
            return False
        return True

    def _editor_key(self, key: dict[str, Any]) -> bool:
        """Return goes on to the row's next cell, if there is one to edit."""
        if self._editing and key["name"] in ("Return", "Escape"):
            row, column = self._editing
            later = [each for each in self._points.cells.editable if column < each < _MOST_COLUMNS]
            self._editing = (row, min(later)) if later and key["name"] == "Return" else None
            self._refresh()
            if not self._editing:
                self._display.ask("focus", "point-table")
        return True

    def _stop_editing(self, row: int, column: int) -> None:
        if self._editing == (row, column):
            self._open()

    def _select(self, row: int, adding: bool = False) -> None:
        self._row, self._selection = row, self._points.ids_in([(row, row + 1)])
        if adding:
            self._selection |= self._document.selection
        self._document.set_interaction(selection=self._selection)
        self.region.outdate()

    def _follow_selection(self) -> None:
        """Points that are selected elsewhere come into sight."""
        if self._pane.name == "points" and self._selection != self._document.selection:
            self._selection = self._document.selection
            if spans := self._points.selected_spans():
                self._row = spans[0][0]
                self._scroll_to(self._row)
            self.region.outdate()

    def _scroll_to(self, row: int) -> None:
        self._display.ask("scroll", "point-table", row * _ROW, (row + 2) * _ROW)

    def _scroll(self, name: str, pixels: float) -> None:
        self._scrolled[name] = int(pixels) // _ROW
        self.region.outdate()


def _columns(cells: Cells) -> range:
    return range(min(len(cells.names), _MOST_COLUMNS))


def _plain_row(cells: Cells, row: int) -> Element:
    parts = [element("td", cells.alignment(row, column), cells.text(row, column)) for column in _columns(cells)]
    return element("tr", _stripe(row), *parts, data_key=row)


def _stripe(row: int) -> str:
    return "odd" if row % 2 else ""


def _gap(rows: int) -> Element:
    return element("tr", style=f"height:{rows * _ROW}px", aria_hidden="true")
