"""Text whose cells are separated by tabs, semicolons, commas, bars or spaces."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from kernel_explorer import cancellation
from kernel_explorer.errors import InputError
from kernel_explorer.files.tables.dates import looks_like_date
from kernel_explorer.files.tables.header import HEAD_ROWS, Row, first_rows, is_comment, kind_of
from kernel_explorer.files.tables.lines import Progress, lines_of, part_of
from kernel_explorer.files.tables.marking import marked_target
from kernel_explorer.files.tables.numerals import is_missing, marks_of
from kernel_explorer.files.tables.orange import orange_or_plain_table
from kernel_explorer.files.tables.table import Table
from kernel_explorer.formatting import counted

_SEPARATORS = "\t;,| "  # of two that fit equally well, the earlier wins
_NO_SEPARATOR = "\x1f"
_SAMPLE = 200_000
_EXCEL_HINT = re.compile(r'"?sep=([^\w"\r\n])"?(?=[\r\n])')
_CUT = re.compile(r"[, ]000\b|^\D++\d++(?:,\d{3})++$|^\D ++[\d.]++$|^[\d.]++ ++\D$")  # 45,000, $1,200, $ 5 and 5 %
_UNSPLIT = re.compile(r"\d[,;\t|]|[,;\t|][-+.\d]|^[-+.\d]++ ++[-+.]?\d[-+.\d ]*+$")
_INSIDE = (r'(?:[^"]|"")*+', r".{0,2000}?", r'(?:[^"]|"[^"]*+"){0,2000}?')  # quotes doubled, anyhow, or in pairs
_MOST_QUOTES = 100  # in a line that is tried in more than one way
_MOST_REREAD = 1_000_000  # lines; a text of nothing but open quotes would take quadratic time


def delimited_table(text: str, name: str, progress: Progress) -> Table:
    if hint := _EXCEL_HINT.match(text):
        separator, text = hint[1], text[hint.end() :]
    else:
        lines = (Row(0, [line]) for line in lines_of(text[:_SAMPLE]) if line.strip())
        sample = [row.cells[0] for row in first_rows(lines)]
        separator = max(_SEPARATORS, key=lambda candidate: _fit(sample, candidate))
        if _is_one_column(sample, separator):
            separator = _NO_SEPARATOR
    strays: list[int] = []
    rows = _split_rows(lines_of(text, part_of(progress, 0, 0.4)), separator, strays)
    table = orange_or_plain_table(name, rows, part_of(progress, 0.4, 1), separator)
    if not strays:
        return table
    more = f" and {counted(len(strays) - 1, 'more line')}" if len(strays) > 1 else ""
    return replace(table, notes=(f"A stray quote was passed over in line {strays[0]}{more}.", *table.notes))


def delimited_cells(text: str) -> Iterator[list[list[str]]]:
    """The rows as each usual separator gives them."""
    for separator in "\t;,":
        yield [row.cells for row in _split_rows(lines_of(text), separator, [])]


def _split(sample: Sequence[str], separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(InputError):
        rows.extend(row.cells for row in _split_rows(sample, separator, []) if row.cells)
    return [cells for cells in rows if not is_comment(cells)] or rows


def _is_value(cell: str) -> bool:
    return bool(marks_of(cell)) or looks_like_date(cell)


def _is_one_column(sample: Sequence[str], separator: str) -> bool:
    """Whether each line is one value, such as 1,5 or $ 45,000, that the separator only happens to cut."""
    lines = [cells[0].strip() for cells in _split(sample, _NO_SEPARATOR)]
    start = next((i for i, line in enumerate(lines) if _is_value(line)), len(lines))
    body = [line for line in lines[start:] if not is_missing(line)]
    if sum(map(_is_value, body)) <= 0.9 * len(body):
        return False
    rows = _split(sample, separator)
    widths, ends = [len(cells) for cells in rows], {cells[-1].strip() for cells in rows[start:]}
    [(usual, agreeing)] = Counter(widths[start:] or [0]).most_common(1)
    if usual == 1:
        return start <= len(body)
    if not start:
        return agreeing < 0.9 * len(widths) or any(map(_CUT.search, body))
    names, labels = set(widths[:start]), ends <= {"0", "1", "2"}
    return start <= len(body) and usual not in names and (names == {1} or separator == " ") and not labels


def _fit(sample: list[str], separator: str) -> float:
    """The share of rows that come out equally wide, less a penalty for numbers left joined to their neighbours.

    csv.Sniffer looks only at how regularly a character occurs, so titles and decimal commas mislead it.
    """
    rows = _split(sample, separator)
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    if not widths:
        return -1
    width, agreeing = widths.most_common(1)[0]
    cells = [cell.strip() for row in rows if len(row) == width for cell in row]
    unsplit = sum(bool(_UNSPLIT.search(cell)) and not _is_value(cell) for cell in cells)
    marked = len(rows[0]) == width and marked_target(rows[0]) is not None
    return marked + agreeing / len(rows) - 0.5 * unsplit / len(cells)


def _split_rows(lines: Iterable[str], separator: str, strays: list[int]) -> Iterator[Row]:
    """Quotes may hold separators and line ends. A stray one takes no other rows with it: its line joins `strays`."""
    if separator == " ":
        lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
    source = iter(lines)
    taken: list[str] = []  # the lines of the row that is being read
    again: deque[str] = deque()
    head: list[list[str]] = []
    line, width, reread = 1, 0, 0

    def feed() -> Iterator[str]:
        while text := again.popleft() if again else next(source, ""):
            taken.append(text)
            yield text

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
                if len(taken) > 1 and _are_rows(taken, separator, width, head):
                    break
                yield Row(line, cells)
                line, width = line + len(taken), len(cells) or width
                taken.clear()
                if cells and len(head) < HEAD_ROWS:
                    head.append(cells)
            else:
                return
        except csv.Error as error:
            if "limit" in str(error) and len(taken) == 1:
                raise InputError(f"Line {line}: a cell is too long.") from error
        cancellation.checkpoint()
        if (reread := reread + len(taken)) > _MOST_REREAD:
            raise InputError(f"Line {line}: too many quotes are never closed.")
        strays.append(line)
        yield Row(line, _loosely_split(taken[0], separator, width))
        line += 1
        again.extendleft(reversed(taken[1:]))
        taken.clear()


def _loosely_split(line: str, separator: str, width: int) -> list[str]:
    """One line's cells. Quotes inside a quoted cell may be left single, if that gives the width of the row before."""
    between = re.escape(separator)
    splits = []
    for inside in _INSIDE if line.count('"') <= _MOST_QUOTES else _INSIDE[:1]:
        cell = rf'(?:^|{between}) *+(?:"({inside})" *?(?={between}|$)|([^{between}]*+))'
        found = re.findall(cell, " " + line.rstrip("\r\n"))
        splits.append([held.replace('""', '"') or _without_open_quote(bare) for held, bare in found])
    strict, *sloppy = splits
    return next((cells for cells in (*sloppy, strict) if len(cells) == width), strict)


def _without_open_quote(cell: str) -> str:
    return cell.removeprefix('"') if cell.count('"') == 1 else cell


def _are_rows(lines: Sequence[str], separator: str, width: int, head: Sequence[list[str]]) -> bool:
    """Whether lines that two quotes join are rows in their own right: equally wide, and alike in some column."""
    if head and marked_target(head[0]):
        return False
    rows: list[list[str]] = []
    for line in filter(str.strip, lines[:HEAD_ROWS]):
        rows.append(_loosely_split(line, separator, width))
        if len(rows[-1]) != max(2, len(rows[0])) or len(rows[-1]) < width:
            return False
    for i, column in enumerate(zip(*rows, strict=True)):
        cells = [cell.strip(' "') for cell in column]
        seen = Counter([*cells, *(row[i].strip() for row in head if i < len(row))])
        if sum(bool(cell) and (seen[cell] > 1 or bool(kind_of(cell))) for cell in cells) > 0.7 * len(cells):
            return True
    return False
