"""A row for each column of a table: its kind, its role and the reason. The first two can be changed in place."""

import html
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QHeaderView, QMenu, QTreeWidget, QTreeWidgetItem

from kernel_explorer.drawing.theme import Theme
from kernel_explorer.files.tables import Account, Table
from kernel_explorer.files.tables.explanation import ROLES, each_of
from kernel_explorer.files.tables.kinds import possible_kinds
from kernel_explorer.files.tables.table import Kind
from kernel_explorer.formatting import counted, printable
from kernel_explorer.gui.controls.widgets import described

T = TypeVar("T")

KINDS: dict[Kind, str] = {
    "number": "Number",
    "category": "Category",
    "date": "Date",
    "text": "Free text",
    "identifier": "Identifier",
    "constant": "Constant",
}
NAME, KIND, ROLE, WHY = range(4)

_MOST_ALIKE = 5_000  # columns in a row that are listed one by one


def _listed(table: Table, accounts: Sequence[Account]) -> list[tuple[int | None, Account]]:
    def likeness(i: int) -> tuple[object, ...]:
        account = accounts[i]
        return (True,) if i in table.pixel_columns else (False, account.kind, account.role, account.reason)

    def shared(columns: Sequence[int]) -> tuple[None, Account]:
        first, last = accounts[columns[0]], accounts[columns[-1]]
        reason = f"{counted(len(columns), 'column')}: {each_of(first.reason)}"
        return None, replace(first, name=f"{first.name} … {last.name}", reason=reason, missing=0)

    rows: list[tuple[int | None, Account]] = []
    for (pixels, *_), group in groupby(range(len(accounts)), likeness):
        run = list(group)
        single = [(i, accounts[i]) for i in run]
        if pixels:
            rows.append(shared(run))
        elif len(run) > _MOST_ALIKE:
            rows += [*single[:100], shared(run[100:-100]), *single[-100:]]
        else:
            rows += single
    return rows


class ColumnList(QTreeWidget):
    kind_picked = Signal(int, str)
    role_picked = Signal(int, str)

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self._table: Table | None = None
        self._rows: list[tuple[int | None, Account]] = []  # each row's column, unless several share it
        self.menu = QMenu(self)
        described(self, "Columns", "Tick the features. Click a kind or a role to change it, or press → for the kind.")
        self.setHeaderLabels(["Column", "Kind", "Role", "Why"])
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setAllColumnsShowFocus(True)
        self.setStyleSheet("QTreeView::item { padding: 2px 8px 2px 3px; }")
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        for column, width in ((NAME, 190), (KIND, 110), (ROLE, 105)):
            self.setColumnWidth(column, theme.px(width))
        self.itemClicked.connect(self._offer)
        self.itemChanged.connect(self._ticked)

    def display(self, table: Table, accounts: Sequence[Account]) -> None:
        """The pixels share one row. So do the middle ones of very many columns that have the same role and reason."""
        before, self._table, self._rows = self._rows, table, _listed(table, accounts)
        self.blockSignals(True)
        if [index for index, _ in before] != [index for index, _ in self._rows]:
            self.clear()
            self.addTopLevelItems([QTreeWidgetItem() for _ in self._rows])
            before = []
        for i, (index, account) in enumerate(self._rows):
            item = self.topLevelItem(i)
            assert item
            if not before or before[i][1] != account:
                self._fill(item, account, shared=index is None)
            if index is not None:
                ticked = account.role == "feature"
                item.setCheckState(NAME, Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
        self.blockSignals(False)

    def _fill(self, item: QTreeWidgetItem, account: Account, shared: bool) -> None:
        theme, arrow = self._theme, "" if shared else " ▾"
        cost = f"Its gaps cost {counted(account.missing, 'row')}. " if account.missing else ""
        why = f"{cost}{account.reason[:1].upper()}{account.reason[1:]}."
        tint = {"target": theme.accent, "feature": theme.ink}.get(account.role, theme.muted)
        texts = printable(account.name), KINDS[account.kind] + arrow, ROLES[account.role] + arrow, printable(why)
        for column, text in enumerate(texts):
            item.setText(column, text)
            item.setForeground(column, QColor(theme.alarm if column == WHY and cost else tint))
            item.setToolTip(column, f"<qt>{html.escape(text)}</qt>" if column in (NAME, WHY) else "")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Right and (item := self.currentItem()):
            self._offer(item, KIND)
        else:
            super().keyPressEvent(event)

    def _ticked(self, item: QTreeWidgetItem) -> None:
        ticked = item.checkState(NAME) == Qt.CheckState.Checked
        self.role_picked.emit(self._rows[self.indexOfTopLevelItem(item)][0], "feature" if ticked else "unused")

    def _offer(self, item: QTreeWidgetItem, column: int) -> None:
        index, _ = self._rows[self.indexOfTopLevelItem(item)]
        if index is None:
            return
        if column == KIND and self._table:
            kinds = {kind: KINDS[kind] for kind in possible_kinds(self._table.columns[index])}
            self._show_menu(item, column, kinds, partial(self.kind_picked.emit, index))
        elif column == ROLE:
            roles = {role: title for role, title in ROLES.items() if role != "split"}
            self._show_menu(item, column, roles, partial(self.role_picked.emit, index))

    def _show_menu(
        self, item: QTreeWidgetItem, column: int, entries: Mapping[T, str], picked: Callable[[T], object]
    ) -> None:
        self.menu.clear()
        for value, title in entries.items():
            self.menu.addAction(title).triggered.connect(lambda _=False, value=value: picked(value))
        corner = self.visualRect(self.indexFromItem(item, column)).bottomLeft()
        self.menu.popup(self.viewport().mapToGlobal(corner))
