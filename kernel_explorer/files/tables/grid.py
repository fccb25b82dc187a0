"""From rows of cells, whether of a text file or a sheet, to a table."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from kernel_explorer import cancellation
from kernel_explorer.datasets.dataset import Task
from kernel_explorer.errors import MAX_WIDTH, InputError
from kernel_explorer.files.tables.columns import decided_column, text_column, without_gap_code
from kernel_explorer.files.tables.header import (
    Layout,
    Row,
    column_names,
    filled_length,
    find_layout,
    is_comment,
    padded,
)
from kernel_explorer.files.tables.kinds import finished
from kernel_explorer.files.tables.limits import check_shape
from kernel_explorer.files.tables.lines import Progress, unreported
from kernel_explorer.files.tables.marking import MARKS, NAMES, marked_target, unguard
from kernel_explorer.files.tables.numerals import shows_decimal_mark
from kernel_explorer.files.tables.table import JOINER, Column, Table
from kernel_explorer.files.tables.wording import listed, quoted
from kernel_explorer.formatting import counted

_BATCH = 100_000  # cells held as separate strings at any one time
_NOTED_LINES = 5
_SUMMARY = re.compile(
    r"(grand |sub)?totals?|sum|average|avg|mean|median|min|max|std|st\.? ?dev|count|summe|gesamt|mittelwert|totale|"
    r"totaal|totalt|suma|soma|somme|moyenne|promedio|razem|итого|всего|合计|总计|合計|平均|합계",
    re.IGNORECASE,
)
_TOTAL = re.compile(r"(grand |sub-?)?totals?:?", re.IGNORECASE)
_FEWEST_ROWS = 5  # above a summary


def grid_table(name: str, rows: Iterable[Row], progress: Progress, separator: str = "") -> Table:
    """A sheet has no `separator`. `progress` covers the work that is left once the rows have run out."""
    passed: list[Row] = []
    filled = _without_banners(filled_rows(rows), passed)
    head, layout = find_layout(filled, separator)
    header = layout.header
    passed += [row for row in head[: layout.start] if row.line not in (each.line for each in header)]
    body = chain(head[layout.start :], filled)
    lines, typed = gather(fitted_rows(body, layout.width, layout.shortest, passed), layout.width)
    if not lines:
        raise InputError(f"Line {head[-1].line}: there are column names, but no rows of data below them.")

    names = column_names(header) if header else [""] * layout.width
    places = [i for i, cells in enumerate(typed) if names[i] or cells.strip(JOINER + " ")]
    kept = [(names[i], typed[i]) for i in places]
    declared = marked_target([title for title, _ in kept])

    def pass_over(rows: Sequence[int]) -> None:
        left_out = {row: Row(lines.pop(row), []) for row in sorted(rows, reverse=True)}
        for i, (title, joined) in enumerate(kept):
            cells = joined.split(JOINER)
            for row, each in left_out.items():
                each.cells.append(cells.pop(row))
            kept[i] = title, JOINER.join(cells)
        passed.extend(left_out.values())

    if not declared and (subtotals := _subtotals([cells for _, cells in kept])):
        pass_over(subtotals)
    while not declared and _ends_in_named_summary([cells for _, cells in kept]):
        pass_over([-1])
    commas, doubtful = _decimal_commas([cells for _, cells in kept], separator)
    columns, decisions = _columns(kept, lines, declared, progress, commas, doubtful)
    if not declared and _ends_in_sums(columns):
        pass_over([-1])
        columns, decisions = _columns(kept, lines, declared, unreported, commas, doubtful)
    if len(columns) < 2 and not any(column.numeric for column in columns):
        raise InputError(f"Line {lines[0]}: found only one column, and it does not hold numbers.")
    if len(header) > 1:
        parts = (tuple(row.cells[i] for row in header if row.cells[i]) for i in places)
        columns = [replace(column, name_parts=each) for column, each in zip(columns, parts, strict=True)]
    notes = *passed_notes(sorted(passed)), *_header_notes(layout, lines[0], columns), *decisions
    target = declared[0] if declared else None
    table = Table(name, tuple(columns), lines, notes, bool(header), target=target, decimal_commas=commas)
    return finished(replace(table, exported=bool(declared)))


def _columns(
    kept: Sequence[tuple[str, str]],
    lines: Sequence[int],
    declared: tuple[int, Task] | None,
    progress: Progress,
    commas: bool,
    doubtful: bool,
) -> tuple[list[Column], list[str]]:
    """The columns, made from their titles and joined cells, and notes on what was decided."""
    exact = declared is not None
    decided: defaultdict[str, list[str]] = defaultdict(list)
    columns: list[Column] = []
    for i, (title, cells) in enumerate(kept):
        cancellation.checkpoint()
        progress(i / len(kept))
        if declared:
            target_column, task = declared
            if i == target_column:
                title = title.removesuffix(MARKS[task])
        title = unguard(title if exact else " ".join(title.split()), exact) or f"column {i + 1}"
        if declared == (i, "classification"):
            column, decisions = text_column(title, cells, exact), list[str]()
        else:
            column, decisions = decided_column(title, cells, lines, commas, exact, doubtful)
        if not declared:
            column, gaps = without_gap_code(column)
            decisions = [*decisions, *gaps]
        columns.append(_as_marked(column, i, *declared) if declared else column)
        for decision in decisions:
            decided[decision].append(title)
    return columns, [f"{decision}: {listed(titles)}." for decision, titles in decided.items()]


def _decimal_commas(typed: Sequence[str], separator: str) -> tuple[bool, bool]:
    """Whether some cell proves that commas are decimal marks, and whether the file leaves that in doubt."""
    commas = bool(separator) and any("," in cells and shows_decimal_mark(cells, JOINER, ",") for cells in typed)
    if not (commas or separator == ";"):
        return False, False
    points = any("." in cells and shows_decimal_mark(cells, JOINER, ".") for cells in typed)
    return commas, commas == points


def _as_marked(column: Column, i: int, target: int, task: Task) -> Column:
    """In exported points the features come before the target, and the split and the fit's results after it."""
    if i < target:
        return replace(column, declared="input" if column.numeric else "text")
    if i == target:
        return replace(column, declared="category" if task == "classification" else "number")
    if column.name in NAMES and column.typed is not None:
        return replace(text_column(column.name, column.typed, exact=True), declared="names")
    return column if column.name == "split" else replace(column, declared="ignored")


def gather(rows: Iterable[Row], width: int) -> tuple[list[int], list[str]]:
    """Each row's line, and each column's joined cells."""
    lines: list[int] = []
    pieces: list[list[str]] = [[] for _ in range(width)]
    batch: list[list[str]] = []

    def flush() -> None:
        for piece, cells in zip(pieces, zip(*batch, strict=True), strict=False):
            piece.append(JOINER.join(cells))
        batch.clear()

    for row in rows:
        lines.append(row.line)
        check_shape(len(lines), width, row.line)
        batch.append(row.cells)
        if len(batch) * width >= _BATCH:
            flush()
    flush()
    return lines, [JOINER.join(piece) for piece in pieces]


def filled_rows(rows: Iterable[Row]) -> Iterator[Row]:
    for row in rows:
        cells = row.cells
        if cells and (cells[0].strip() or any(map(str.strip, cells))):
            if len(cells) > MAX_WIDTH:
                check_shape(0, len(cells), row.line)
            yield row


def _without_banners(rows: Iterable[Row], passed: list[Row]) -> Iterator[Row]:
    for row in rows:
        if row.banner:
            passed.append(row)
        else:
            yield row


def fitted_rows(rows: Iterable[Row], width: int, shortest: int, passed: list[Row]) -> Iterator[Row]:
    """The rows at the table's width. Comments among them go to `passed`."""
    for row in rows:
        if len(row.cells) == width:
            yield row
        elif len(row.cells) >= shortest and filled_length(row.cells) <= width:
            yield Row(row.line, padded(row.cells, width))
        elif is_comment(row.cells):
            passed.append(row if len(passed) < _NOTED_LINES else passed[-1])  # later ones are only counted
        else:
            values = counted(len(row.cells), "value")
            raise InputError(f"Line {row.line} has {values}, but the table has {width} columns.")


def passed_notes(passed: Sequence[Row]) -> tuple[str, ...]:
    notes = [
        f"Line {row.line} is not data and was passed over: {quoted(' '.join(row.cells).strip())}."
        for row in passed[:_NOTED_LINES]
    ]
    if len(passed) > _NOTED_LINES:
        notes.append(f"Also passed over: {counted(len(passed) - _NOTED_LINES, 'more such line')}.")
    return tuple(notes)


def _header_notes(layout: Layout, first: int, columns: Sequence[Column]) -> list[str]:
    if not (header := layout.header):
        return [f"There is no header: line {first} is read as data."]
    if len(header) > 1:
        return [f"Lines {header[0].line} to {header[-1].line} are read together as the column names."]
    like_data = not any(column.numeric for column in columns) or any(column.name.isdigit() for column in columns)
    return [f"Line {header[0].line} is read as the column names."] if like_data or layout.commented else []


def _subtotals(typed: Sequence[str]) -> list[int]:
    """The rows that say “total”, again and again, in a column where no other name recurs."""
    for joined in typed:
        if "otal" in joined or "OTAL" in joined:
            cells = [cell.strip() for cell in joined.split(JOINER)]
            rows = [i for i, cell in enumerate(cells) if _TOTAL.fullmatch(cell)]
            others = [cell for cell in cells if cell and not _TOTAL.fullmatch(cell)]
            if 1 < len(rows) <= len(cells) / 3 and len(set(others)) == len(others):
                return rows
    return []


def _ends_in_named_summary(typed: Sequence[str]) -> bool:
    """Whether the last row starts with such a word, which no other row has there. `typed` are joined columns."""
    for cells in typed:
        above, _, last = cells.rpartition(JOINER)
        if word := last.strip():
            named = _SUMMARY.fullmatch(word.rstrip(":. ")) and above.count(JOINER) >= _FEWEST_ROWS - 1
            return bool(named) and word.casefold() not in {cell.strip().casefold() for cell in above.split(JOINER)}
    return False


def _ends_in_sums(columns: Sequence[Column]) -> bool:
    """Whether the last row has two numbers or more, and each is the sum of its column."""
    filled = [each.values for each in columns if each.values is not None and not np.isnan(each.values[-1])]
    if len(filled) < 2 or len(filled[0]) <= _FEWEST_ROWS:
        return False
    summed = all(np.isclose(values[-1], np.nansum(values[:-1]), rtol=1e-4, atol=0) for values in filled)
    return summed and len([values for values in filled if np.count_nonzero(values[:-1]) >= _FEWEST_ROWS]) >= 2
