"""Workbooks that must be saved again, which openpyxl would read as empty or as zeros."""

import re
import zipfile
from collections.abc import Iterator

from kernel_explorer import cancellation
from kernel_explorer.errors import InputError

_BOOK = "xl/workbook.xml"
_CHUNK = 1 << 18
_FORMULA = re.compile(
    rb"<(?:\w++:)?c\b([^<>]*+)>\s*+<(?:\w++:)?f\b[^<>]*+(?:(?<=/)>|>[^<]*+<[^<>]*+>)\s*+(?:<(?:\w++:)?(v|is)\b[^<>]*+>([^<]*+))?"
)


def check_not_strict(archive: zipfile.ZipFile) -> None:
    if b"purl.oclc.org/ooxml/spreadsheetml" in _book(archive):
        raise InputError(
            "The workbook is in the Strict Open XML form: save it again as “Excel Workbook (.xlsx)” or CSV."
        )


def check_formulas(archive: zipfile.ZipFile, sheet: str) -> None:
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
