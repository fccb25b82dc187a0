"""Text whose cells are separated by tabs, semicolons, commas, bars or spaces."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from kernel_explorer.basics import InputError
from kernel_explorer.files.tables.grid import grid_table
from kernel_explorer.files.tables.header import HEAD_ROWS, Row, is_comment
from kernel_explorer.files.tables.lines import Progress, lines_of, part_of
from kernel_explorer.files.tables.marking import marked_target
from kernel_explorer.files.tables.numerals import marks_of
from kernel_explorer.files.tables.table import Table

_SEPARATORS = "\t;,| "  # of two that fit equally well, the earlier wins
_SAMPLE = 200_000
_EXCEL_HINT = re.compile(r'"?sep=([^\w"\r\n])"?(?=[\r\n])')
_UNSPLIT = re.compile(r"\d[,;\t|]|[,;\t|][-+.\d]|^[-+.\d]++ ++[-+.]?\d[-+.\d ]*+$")


def delimited_table(text: str, name: str, progress: Progress) -> Table:
    if hint := _EXCEL_HINT.match(text):
        separator, text = hint[1], text[hint.end() :]
    else:
        sample = list(islice(filter(str.strip, lines_of(text[:_SAMPLE])), HEAD_ROWS))
        separator = max(_SEPARATORS, key=lambda candidate: _fit(sample, candidate))
    rows = _rows(lines_of(text, part_of(progress, 0, 0.4)), separator)
    return grid_table(name, rows, part_of(progress, 0.4, 1))


def _rows(lines: Iterable[str], separator: str, strict: bool = True) -> Iterator[Row]:
    if separator == " ":
        lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        cause = "a cell is too long, or a quote is never closed" if "limit" in str(error) else "a quote is out of place"
        raise InputError(f"Line {line}: {cause}.") from error


def _fit(sample: list[str], separator: str) -> float:
    """The share of rows that come out equally wide, less a penalty for numbers left joined to their neighbours.

    csv.Sniffer looks only at how regularly a character occurs, so titles and decimal commas mislead it.
    """
    rows: list[list[str]] = []
    with suppress(InputError):
        rows.extend(row.cells for row in _rows(sample, separator, strict=False) if row.cells)
    rows = [cells for cells in rows if not is_comment(cells)] or rows
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    if not widths:
        return -1
    width, agreeing = widths.most_common(1)[0]
    cells = [cell.strip() for row in rows if len(row) == width for cell in row]
    unsplit = sum(bool(_UNSPLIT.search(cell)) and not marks_of(cell) for cell in cells)
    marked = len(rows[0]) == width and marked_target(rows[0]) is not None
    return marked + agreeing / len(rows) - 0.5 * unsplit / len(cells)
