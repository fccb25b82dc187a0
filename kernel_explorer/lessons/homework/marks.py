"""A class's marks as CSV, and the questions that it missed."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from kernel_explorer.formatting import counted, printable
from kernel_explorer.lessons.homework.collecting import MARKS_HEADER
from kernel_explorer.lessons.homework.grading import Graded, Grader, Item
from kernel_explorer.lessons.homework.marking import Mark
from kernel_explorer.lessons.homework.roster import Student

_LAST_COLUMNS = ("restarts", "revealed", "edition", "id", "saved", "late")
_FORMULA_START = re.compile(r"""(^|;)[\s"]*(?=[-=+@])""")  # some spreadsheets also start a cell after a semicolon


@dataclass(frozen=True)
class Missed:
    item: Item
    count: int  # of the students, those who gave no answer included
    students: int
    commonest: tuple[str, int] | None  # wrong answer, and how many gave it


def columns(grader: Grader, rows: Sequence[Graded]) -> list[Item]:
    """The lesson's questions and goals, then those that only an earlier edition had."""
    return list(dict.fromkeys([*grader.items, *(item for row in rows for item in row.marks)]))


def marks_csv(grader: Grader, rows: Sequence[Graded], missing: Sequence[Student] = ()) -> str:
    out, items = io.StringIO(), columns(grader, rows)
    writer = csv.writer(out)
    written = [item for item in items if any(_is_marked_by_hand(row.marks.get(item)) for row in rows)]
    of_words = (cell_text(item.heading.replace("question", "words", 1)) for item in written)
    writer.writerow([*MARKS_HEADER, *(cell_text(item.heading) for item in items), *_LAST_COLUMNS, *of_words])
    for row in rows:
        cells = (_cell(row.marks.get(item)) for item in items)
        out_of, problem = row.out_of if row.marks else grader.out_of, cell_text(" ".join(row.problems))
        history = (row.restarts, row.revealed, cell_text(row.edition)) if row.marks else ("", "", "")
        lead = (cell_text(row.file), cell_text(row.name), marks_text(row.total), marks_text(out_of), problem)
        last = (cell_text(row.id), cell_text(row.saved), "late" if row.late else "")
        words = (cell_text(row.marks.get(item, Mark()).given) for item in written)
        writer.writerow([*lead, *cells, *history, *last, *words])
    for student in missing:
        lead = ("", cell_text(student.name), "", marks_text(grader.out_of), "No hand-in counts for this student.")
        writer.writerow([*lead, *[""] * len(items), "", "", "", cell_text(student.id), *[""] * (2 + len(written))])
    return out.getvalue()


def marks_text(marks: float) -> str:
    return f"{marks:.6f}".rstrip("0").rstrip(".")


def summary(rows: Sequence[Graded]) -> str:
    """'3 hand-ins, 1 with a problem, 2 files not graded'."""
    graded = [row for row in rows if row.marks]
    parts = [counted(len(graded), "hand-in")]
    if troubled := sum(bool(row.problems) for row in graded):
        parts.append(f"{troubled} with a problem")
    if len(graded) < len(rows):
        parts.append(f"{counted(len(rows) - len(graded), 'file')} not graded")
    return ", ".join(parts)


def marks_bytes(grader: Grader, rows: Sequence[Graded], missing: Sequence[Student] = ()) -> bytes:
    return csv_bytes(marks_csv(grader, rows, missing))


def csv_bytes(text: str) -> bytes:
    """Excel needs a byte-order mark to read anything but ASCII."""
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def missed(grader: Grader, rows: Sequence[Graded]) -> list[Missed]:
    """The most missed first."""
    found = []
    for item in columns(grader, rows):
        marks = [row.marks[item] for row in rows if item in row.marks and row.marks[item].counts]
        if not marks:
            continue
        wrong = Counter(mark.given.strip() for mark in marks if mark.given and not mark.right)
        found.append(
            Missed(item, sum(not mark.right for mark in marks), len(marks), next(iter(wrong.most_common(1)), None))
        )
    return sorted(found, key=lambda each: -each.count)


def _cell(mark: Mark | None) -> str:
    """Empty for what the student never received, or awaits marking. A text that earns no mark is there to be read."""
    if mark is None or mark.awaits_marking:
        return ""
    return marks_text(mark.earned) if mark.counts or mark.worth else cell_text(mark.given)


def _is_marked_by_hand(mark: Mark | None) -> bool:
    return mark is not None and not mark.counts and mark.worth > 0


def cell_text(text: str) -> str:
    """A cell's text, with an apostrophe wherever a spreadsheet could see a formula begin, in wide characters too."""
    shown = "".join(
        narrow if (narrow := unicodedata.normalize("NFKC", each)) in "-=+@" else each for each in printable(text)
    )
    return _FORMULA_START.sub(r"\1'", shown)
