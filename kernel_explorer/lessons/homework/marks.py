"""A class's marks as CSV, and the questions that it missed."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from kernel_explorer.formatting import printable
from kernel_explorer.lessons.homework.grading import Graded, Grader, Item, Mark

_FORMULA_START = re.compile(r"""(^|;)[\s"]*(?=[-=+@])""")  # some spreadsheets also start a cell after a semicolon


@dataclass(frozen=True)
class Missed:
    item: Item
    count: int  # of the students, those who gave no answer included
    students: int
    commonest: tuple[str, int] | None  # wrong answer, and how many gave it


def marks_csv(grader: Grader, rows: Sequence[Graded]) -> str:
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(["file", "name", "marks", "out_of", "problem", *(_text(item.heading) for item in grader.items)])
    for row in rows:
        cells = (_cell(item, row.marks.get(item)) for item in grader.items)
        problem = _text(" ".join(row.problems))
        writer.writerow([_text(row.file), _text(row.name), row.total, grader.out_of, problem, *cells])
    return out.getvalue()


def marks_bytes(grader: Grader, rows: Sequence[Graded]) -> bytes:
    """Excel needs a byte-order mark to read anything but ASCII."""
    text = marks_csv(grader, rows)
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def missed(grader: Grader, rows: Sequence[Graded]) -> list[Missed]:
    """The most missed first."""
    found = []
    for item in (item for item in grader.items if item.earns_mark):
        marks = [row.marks[item] for row in rows if row.marks]
        wrong = Counter(mark.given.strip() for mark in marks if mark.given and not mark.right)
        found.append(
            Missed(item, sum(not mark.right for mark in marks), len(marks), next(iter(wrong.most_common(1)), None))
        )
    return sorted(found, key=lambda each: -each.count)


def _cell(item: Item, mark: Mark | None) -> str:
    """A text that earns no mark is there to be read."""
    return "" if mark is None else str(int(mark.right is True)) if item.earns_mark else _text(mark.given)


def _text(text: str) -> str:
    """With an apostrophe wherever a spreadsheet could see a formula begin, in wide characters too."""
    shown = "".join(
        narrow if (narrow := unicodedata.normalize("NFKC", each)) in "-=+@" else each for each in printable(text)
    )
    return _FORMULA_START.sub(r"\1'", shown)
