"""The grading window's two tables: what the class missed, and each student's marks."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QProgressBar, QTableWidget, QTableWidgetItem

from kernel_explorer.drawing.theme import Theme
from kernel_explorer.formatting import counted, printable
from kernel_explorer.gui.controls.widgets import described, panel, row
from kernel_explorer.lessons.homework.grading import Graded, Item
from kernel_explorer.lessons.homework.marking import Mark
from kernel_explorer.lessons.homework.marks import Missed, marks_text

LEAD = ("Name", "Marks")  # the columns before the items


def new_table(name: str, tip: str) -> QTableWidget:
    made = described(QTableWidget(), name, tip)
    made.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
    made.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
    made.setTabKeyNavigation(False)
    made.setWordWrap(False)
    made.verticalHeader().hide()
    made.verticalHeader().setDefaultSectionSize(26)
    made.horizontalHeader().setStretchLastSection(True)
    made.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    return made


def fill_missed(table: QTableWidget, missed: Sequence[Missed], theme: Theme) -> None:
    _shape(table, len(missed), ["Question or goal", "Missed by", "", "Commonest wrong answer"])
    for i, each in enumerate(missed):
        wrong = f"{each.commonest[0]} ({each.commonest[1]})" if each.commonest else ""
        for place, text in ((0, each.item.heading), (1, f"{each.count} of {each.students}"), (3, wrong)):
            table.setItem(i, place, QTableWidgetItem(printable(text)))
        bar = QProgressBar(maximum=max(1, each.students), value=each.count, textVisible=False)
        table.setCellWidget(i, 2, panel(row(bar, margins=(6, 0, 12, 0))))
    for place, width in enumerate((360, 90, 200)):
        table.setColumnWidth(place, theme.px(width))


def fill_marks(table: QTableWidget, rows: Sequence[Graded], items: Sequence[Item], theme: Theme) -> None:
    """A mark given by hand is in bold."""
    _shape(table, len(rows), [*LEAD, *(_short_heading(item) for item in items), "Notes"])
    bold = table.font()
    bold.setBold(True)
    for i, graded in enumerate(rows):
        total = f"{marks_text(graded.total)} of {marks_text(graded.out_of)}" if graded.marks else "not graded"
        who = " · ".join(filter(None, [graded.name or graded.file, graded.id]))
        for place, text in ((0, who), (1, total), (len(items) + 2, " ".join(notes(graded)))):
            table.setItem(i, place, QTableWidgetItem(printable(text)))
        for place, item in enumerate(items, len(LEAD)):
            mark = graded.marks.get(item)
            sign, tint = _sign(mark)
            table.setItem(i, place, cell := QTableWidgetItem(sign))
            cell.setForeground(QColor(getattr(theme, tint)))
            cell.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
            if mark and mark.by_hand is not None:
                cell.setFont(bold)
    for place, width in enumerate((200, 100, *[48] * len(items))):
        table.setColumnWidth(place, theme.px(width))


def notes(graded: Graded) -> list[str]:
    found = list(graded.problems)
    if graded.late:
        found.append("Late.")
    if graded.restarts:
        found.append(f"Started over {counted(graded.restarts, 'time')}.")
    if graded.edition:
        found.append(f"It answers {graded.edition}.")
    return found


def _short_heading(item: Item) -> str:
    """In brackets, if only an earlier edition has it."""
    heading = f"{item.kind[0].upper()}{item.index + 1}"
    return f"({heading})" if item.withdrawn else heading


def _shape(table: QTableWidget, rows: int, headings: list[str]) -> None:
    table.setRowCount(rows)
    table.setColumnCount(len(headings))
    table.setHorizontalHeaderLabels(headings)


def _sign(mark: Mark | None) -> tuple[str, str]:
    """With the name of its colour."""
    if mark and mark.by_hand is not None:
        return marks_text(mark.by_hand), "accent"
    if mark is None or not mark.done:
        return "" if mark is None else "–", "muted"
    if mark.right is None:
        return "●", "accent"
    return ("✓", "good") if mark.right else (marks_text(mark.earned), "ink") if mark.earned else ("✗", "alarm")
