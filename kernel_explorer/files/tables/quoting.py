"""Lines split into cells. Quotes may hold separators and line ends, but a stray one takes no other rows with it."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence

from kernel_explorer import cancellation
from kernel_explorer.errors import InputError
from kernel_explorer.files.tables.header import HEAD_ROWS, Row, kind_of
from kernel_explorer.files.tables.marking import marked_target

_INSIDE = (r'(?:[^"]|"")*+', r".{0,2000}?", r'(?:[^"]|"[^"]*+"){0,2000}?')  # quotes doubled, anyhow, or in pairs
_MOST_QUOTES = 100  # in a line that is tried in more than one way
_MOST_REREAD = 1_000_000  # lines; a text of nothing but open quotes would take quadratic time


def split_rows(lines: Iterable[str], separator: str, strays: list[int]) -> Iterator[Row]:
    """The lines that have a stray quote are added to `strays`."""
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
