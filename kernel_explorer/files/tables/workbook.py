"""Excel's xlsx workbooks. Those that openpyxl would read as empty or as zeros are refused, to be saved again."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import chain, islice
from typing import Any

from kernel_explorer import cancellation
from kernel_explorer.errors import InputError
from kernel_explorer.files.tables.grid import grid_table
from kernel_explorer.files.tables.header import HEAD_ROWS, Row, filled_length
from kernel_explorer.files.tables.limits import refusing_damage
from kernel_explorer.files.tables.lines import Progress, part_of, unreported
from kernel_explorer.files.tables.orange import HEADER_ROWS, is_orange, orange_table
from kernel_explorer.files.tables.table import Table
from kernel_explorer.files.tables.wording import listed, quoted
from kernel_explorer.process import warnings_ignored

_LAST_ROW = 1_048_576  # of any sheet
_DAMAGED = "The file is not an xlsx workbook, or it is damaged."
# Dates come out in ISO 8601. A percentage is its fraction and a duration its number of days, as they are stored.
_AS_TEXT: dict[type, Callable[[Any], str]] = {
    type(None): lambda _: "",
    datetime: lambda moment: str(moment).removesuffix(" 00:00:00"),
    timedelta: lambda duration: str(duration / timedelta(days=1)),
}
_BOOK = "xl/workbook.xml"
_CHUNK = 1 << 18
_FORMULA = re.compile(
    rb"<(?:\w++:)?c\b([^<>]*+)>\s*+<(?:\w++:)?f\b[^<>]*+(?:(?<=/)>|>[^<]*+<[^<>]*+>)\s*+(?:<(?:\w++:)?(v|is)\b[^<>]*+>([^<]*+))?"
)


class _PacedBytes(io.BytesIO):
    """Lets the user cancel while openpyxl is busy inside one call."""

    def read(self, size: int | None = -1, /) -> bytes:
        cancellation.checkpoint()
        return super().read(size)


@warnings_ignored(module="openpyxl")  # about styles and extensions, which are not read
def workbook_table(content: bytes, archive: zipfile.ZipFile, name: str, progress: Progress) -> Table:
    """The first visible sheet that holds a table."""
    import openpyxl

    with refusing_damage(_DAMAGED):
        if b"purl.oclc.org/ooxml/spreadsheetml" in _book(archive):
            raise InputError(
                "The workbook is in the Strict Open XML form: save it again as “Excel Workbook (.xlsx)” or CSV."
            )
        book = openpyxl.load_workbook(_PacedBytes(content), read_only=True, data_only=True, keep_links=False)
        sheets = sorted(book.worksheets, key=lambda sheet: sheet.sheet_state != "visible")
    if not sheets:
        raise InputError("The workbook has no sheet of cells.")
    heights = {sheet.title: sheet.max_row for sheet in sheets}
    sheet = next(filter(_holds_table, sheets), sheets[0])
    with refusing_damage(_DAMAGED):
        _check_formulas(archive, sheet._worksheet_path)
    rows = _rows(sheet, heights[sheet.title], part_of(progress, 0, 0.9))
    head = list(islice(rows, HEADER_ROWS))
    if is_orange(head):
        table = orange_table(name, chain(head, rows), progress)
    else:
        table = grid_table(name, chain(head, rows), part_of(progress, 0.9, 1), sheet=True)
    if others := [other.title for other in sheets if other is not sheet]:
        return replace(table, notes=(f"Read the sheet {quoted(sheet.title)}, and not {listed(others)}.", *table.notes))
    return table


def _holds_table(sheet: Any) -> bool:
    head = islice(_rows(sheet, None, unreported), HEAD_ROWS)
    return sum(sum(map(bool, row.cells)) > 1 for row in head) > 1


def _rows(sheet: Any, height: int | None, progress: Progress) -> Iterator[Row]:
    for line, values in enumerate(_values(sheet), 1):
        if line > _LAST_ROW:
            raise InputError("The workbook is damaged: it has more rows than a sheet can hold.")
        if line % 100 == 0:
            cancellation.checkpoint()
            progress(min(1, line / height) if height else 0)
        cells = [_AS_TEXT.get(type(value), str)(value) for value in values]
        yield Row(line, cells[: filled_length(cells)])


def _values(sheet: Any) -> Iterator[tuple[object, ...]]:
    sheet.reset_dimensions()  # some programs state too small a size, which would cut the table short
    with refusing_damage(f"The workbook's sheet {quoted(sheet.title)} is damaged."):
        yield from sheet.iter_rows(values_only=True)


def _check_formulas(archive: zipfile.ZipFile, sheet: str) -> None:
    """Programs that write formulas save no results, or a 0 for each with a request to calculate them on opening."""
    placeholders = bool(re.search(rb'fullCalcOnLoad="(1|true)"', _book(archive)))
    first = None
    for attributes, tag, saved in _formulas(archive, sheet):
        if not (saved.strip() or tag == b"is" or (tag and b't="str"' in attributes)):  # text may be empty
            raise _unsaved(attributes)
        placeholders &= saved == b"0"
        first = first or attributes
    if first and placeholders:
        raise _unsaved(first)


def _unsaved(attributes: bytes) -> InputError:
    cell = re.search(rb'\br="([A-Z]{1,3}[0-9]{1,7})"', attributes)
    return InputError(
        f"The workbook's formulas have no saved values{f', as in cell {cell[1].decode()}' if cell else ''}: "
        "open it in Excel or LibreOffice, recalculate it and save it again."
    )


def _book(archive: zipfile.ZipFile) -> bytes:
    if _BOOK not in archive.namelist():
        return b""
    with archive.open(_BOOK) as file:
        return file.read(_CHUNK)


def _formulas(archive: zipfile.ZipFile, sheet: str) -> Iterator[tuple[bytes, bytes, bytes]]:
    """Each formula cell's attributes, the tag of its result, and the result."""
    rest = b""
    with archive.open(sheet) as file:
        while chunk := file.read(_CHUNK):
            cancellation.checkpoint()
            rows, _, rest = (rest + chunk).rpartition(b"row>")
            if b"f>" in rows or b"f " in rows:  # the end or the start of a formula's tag
                yield from _FORMULA.findall(rows)
