"""Excel's xlsx workbooks. Those that openpyxl would read as empty or as zeros are refused, to be saved again."""

import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import chain, islice
from typing import Any, NamedTuple

from kernel_explorer import cancellation
from kernel_explorer.errors import InputError
from kernel_explorer.files.tables.header import HEAD_ROWS, Row, filled_length, padded
from kernel_explorer.files.tables.limits import refusing_damage
from kernel_explorer.files.tables.lines import Progress, part_of, unreported
from kernel_explorer.files.tables.orange import orange_or_plain_table
from kernel_explorer.files.tables.table import Table
from kernel_explorer.files.tables.wording import listed, quoted
from kernel_explorer.process import warnings_ignored

_LAST_ROW, _LAST_COLUMN = 1_048_576, 16_384  # of any sheet
_MOST_EMPTY_CELLS = 2_000_000  # that a sheet lists, beyond one for each value
_DAMAGED = "The file is not an xlsx workbook, or it is damaged."
_TOO_LARGE = "The workbook is damaged: it has more rows or columns than a sheet can hold."
# Dates come out in ISO 8601. A percentage is its fraction and a duration its number of days, as they are stored.
_AS_TEXT: dict[type, Callable[[Any], str]] = {
    type(None): lambda _: "",
    datetime: lambda moment: str(moment).removesuffix(" 00:00:00"),
    timedelta: lambda duration: str(duration / timedelta(days=1)),
}
_BOOK = "xl/workbook.xml"
_MERGE = re.compile(rb"""mergeCell\s++ref=["']([A-Z]{1,3}[0-9]{1,7}:[A-Z]{1,3}[0-9]{1,7})""")
_FORMULA = re.compile(
    rb"<(?:\w++:)?c\b([^<>]*+)>\s*+<(?:\w++:)?f\b[^<>]*+(?:(?<=/)>|>[^<]*+<[^<>]*+>)\s*+(?:<(?:\w++:)?(v|is)\b[^<>]*+>([^<]*+))?"
)


class _Merged(NamedTuple):
    value: str
    last_line: int


class _PacedBytes(io.BytesIO):
    """Lets the user cancel while openpyxl is busy inside one call."""

    def read(self, size: int | None = -1, /) -> bytes:
        cancellation.checkpoint()
        return super().read(size)


@warnings_ignored(module="openpyxl")  # about styles and extensions, which are not read
def workbook_table(content: bytes, archive: zipfile.ZipFile, name: str, progress: Progress) -> Table:
    """The first visible sheet that holds a table."""
    from openpyxl.utils import range_boundaries

    sheets, settings = _sheets(content, archive)
    heights = {sheet.title: sheet.max_row for sheet in sheets}
    sheet = next(filter(_holds_table, sheets), sheets[0])
    with refusing_damage(_DAMAGED):
        xml = archive.read(sheet._worksheet_path)
        _check_formulas(xml, settings)
        merges = [range_boundaries(found.decode()) for found in _MERGE.findall(xml)]
    del xml
    rows = _rows(sheet, heights[sheet.title], part_of(progress, 0, 0.9))
    head = list(islice(rows, HEAD_ROWS))
    used = {i for row in head for i, cell in enumerate(row.cells) if cell}
    table = orange_or_plain_table(name, _unmerged(chain(head, rows), merges, used), part_of(progress, 0.9, 1))
    if others := [other.title for other in sheets if other is not sheet]:
        return replace(table, notes=(f"Read the sheet {quoted(sheet.title)}, and not {listed(others)}.", *table.notes))
    return table


@warnings_ignored(module="openpyxl")
def workbook_cells(content: bytes, archive: zipfile.ZipFile) -> list[list[list[str]]]:
    """The rows of each sheet."""
    return [[row.cells for row in _rows(sheet, None, unreported)] for sheet in _sheets(content, archive)[0]]


def _sheets(content: bytes, archive: zipfile.ZipFile) -> tuple[list[Any], bytes]:
    """The visible ones first, and the workbook's settings."""
    import openpyxl

    with refusing_damage(_DAMAGED):
        settings = archive.read(_BOOK) if _BOOK in archive.namelist() else b""
        if b"purl.oclc.org/ooxml/spreadsheetml" in settings:
            raise InputError(
                "The workbook is in the Strict Open XML form: save it again as “Excel Workbook (.xlsx)” or CSV."
            )
        for member in archive.namelist():
            _check_size(archive.read(member))
        book = openpyxl.load_workbook(_PacedBytes(content), read_only=True, data_only=True, keep_links=False)
        sheets = sorted(book.worksheets, key=lambda sheet: sheet.sheet_state != "visible")
    if not sheets:
        raise InputError("The workbook has no sheet of cells.")
    return sheets, settings


def _holds_table(sheet: Any) -> bool:
    head = islice(_rows(sheet, None, unreported), HEAD_ROWS)
    return sum(sum(map(bool, row.cells)) > 1 for row in head) > 1


def _rows(sheet: Any, height: int | None, progress: Progress) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs state too small a size, which would cut the table short
    with refusing_damage(f"The workbook's sheet {quoted(sheet.title)} is damaged."):
        for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
            if line > _LAST_ROW:
                raise InputError(_TOO_LARGE)
            if line % 100 == 0:
                cancellation.checkpoint()
                progress(min(1, line / height) if height else 0)
            cells = [_AS_TEXT.get(type(value), str)(value) for value in values]
            yield Row(line, cells[: filled_length(cells)])


def _unmerged(rows: Iterable[Row], merges: Iterable[tuple[int, int, int, int]], used: set[int]) -> Iterator[Row]:
    """The rows with each merged cell's value in every cell that it covers.

    Rows and columns that hold nothing of their own stay empty, and a title that is alone in its row stays one cell.
    """
    ends = {(top, left - 1): (bottom, right) for left, top, right, bottom in merges}
    covering: dict[int, _Merged] = {}  # by column
    for row in rows:
        line, cells = row.line, row.cells
        if not (ends and cells):
            yield row
            continue
        covering = {i: merged for i, merged in covering.items() if merged.last_line >= line}
        merged_up, banner = bool(covering), False
        for start, cell in enumerate(cells):
            if cell and start not in covering and (line, start) in ends:
                bottom, right = ends[line, start]
                across = [i for i in used if start < i < right]
                banner = bool(across) and not covering and sum(map(bool, cells)) == 1
                if not banner:
                    covering |= dict.fromkeys([start, *across], _Merged(cell, bottom))
        cells = padded(cells, max(len(cells), max(covering, default=0) + 1))
        cells = [covering[i].value if i in covering else cell for i, cell in enumerate(cells)]
        yield Row(line, cells, merged_up, banner)


def _check_size(xml: bytes) -> None:
    """openpyxl makes an object of every cell that a sheet lists, empty or not, and holds a whole row of them."""
    cancellation.checkpoint()
    if not (start := re.search(rb"<(\w{1,20}:)?sheetData\b", xml)):
        return

    def count(tag: bytes, part: bytes) -> int:
        return sum(part.count(b"<" + (start[1] or b"") + tag + end) for end in (b" ", b">", b"/"))

    long_rows = (row for row in xml.split(b"row>", _LAST_ROW) if len(row) > _LAST_COLUMN)
    if count(b"row", xml) > _LAST_ROW or any(count(b"c", row) > _LAST_COLUMN for row in long_rows):
        raise InputError(_TOO_LARGE)
    if count(b"c", xml) - 2 * (count(b"v", xml) + count(b"is", xml)) > _MOST_EMPTY_CELLS:
        raise InputError("A sheet of the workbook lists millions of empty cells: save the table as CSV.")


def _check_formulas(xml: bytes, settings: bytes) -> None:
    """Programs that write formulas save no results, or a 0 for each with a request to calculate them on opening."""
    formulas = _FORMULA.findall(xml) if b"f>" in xml or b"f " in xml else []  # the end or the start of their tag
    # A result that is text may be empty.
    unsaved = [at for at, tag, saved in formulas if not (saved.strip() or tag == b"is" or (tag and b't="str"' in at))]
    if re.search(rb'fullCalcOnLoad="(1|true)"', settings) and all(saved == b"0" for _, _, saved in formulas):
        unsaved = [at for at, _, _ in formulas]
    if unsaved:
        place = re.search(rb'\br="([A-Z]{1,3}[0-9]{1,7})"', unsaved[0])
        raise InputError(
            f"The workbook's formulas have no saved values{f', as in cell {place[1].decode()}' if place else ''}: "
            "open it in Excel or LibreOffice, recalculate it and save it again."
        )
