"""A class's marks as the CSV file that Canvas or Moodle imports. A student with no hand-in is left blank."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence

from kernel_explorer.errors import InputError
from kernel_explorer.formatting import counted
from kernel_explorer.lessons.homework.class_marks import ClassMarks
from kernel_explorer.lessons.homework.grading import Grader
from kernel_explorer.lessons.homework.marks import cell_text, csv_bytes, marks_text
from kernel_explorer.lessons.homework.names import spellings
from kernel_explorer.lessons.homework.roster import Student
from kernel_explorer.lessons.homework.uploads import Platform

GRADEBOOKS: dict[Platform, str] = {"canvas": "Canvas", "moodle": "Moodle"}


def gradebook_bytes(kind: Platform, grader: Grader, marks: ClassMarks) -> bytes:
    """Raises InputError if that gradebook could place no mark. Show `gradebook_warnings` first."""
    book, out = _Book(kind, grader, marks), io.StringIO()
    if not any(each in marks.counting for each in book.students):
        advice = (
            "Use its own export as the roster." if marks.counting or not marks.roster else "Is it the right roster?"
        )
        raise InputError(f"No hand-in belongs to a student whom {GRADEBOOKS[kind]} could find. {advice}")
    csv.writer(out).writerows(book.table())
    return csv_bytes(out.getvalue())


def gradebook_warnings(kind: Platform, grader: Grader, marks: ClassMarks) -> list[str]:
    """What the lecturer must know before importing the file."""
    book, warnings = _Book(kind, grader, marks), []
    if marks.awaiting:
        warnings.append(
            f"{counted(marks.awaiting, 'written answer')} {'awaits' if marks.awaiting == 1 else 'await'} marking, "
            "and the gradebook file gives 0 for each. Mark written answers in the grading window."
        )
    if marks.unknown:
        warnings.append(f"The gradebook file leaves out {counted(len(marks.unknown), 'hand-in')} of no known student.")
    listed = set(book.students)
    if keyless := [str(each) for each in marks.counting if each not in listed]:
        warnings.append(f"The gradebook file leaves out those who have no ID that it can use: {'; '.join(keyless)}.")
    if not marks.roster and (kind == "moodle" or not all(book.canvas_id(each) for each in book.students)):
        warnings.append("There is no roster, so the gradebook file has the IDs as the students typed them.")
    if book.maximum != grader.out_of:
        warnings.append(
            f"The assignment is out of {marks_text(book.maximum)} in {GRADEBOOKS[kind]} and the lesson out of "
            f"{marks_text(grader.out_of)}, so the marks are scaled."
        )
    if others := sum(row.out_of != grader.out_of for row in marks.counting.values()):
        warnings.append(
            f"The lesson is out of {marks_text(grader.out_of)}, but {counted(others, 'hand-in')} answered an edition "
            "with another total."
        )
    return warnings


class _Book:
    def __init__(self, kind: Platform, grader: Grader, marks: ClassMarks) -> None:
        self._kind, self._out_of, self._counting = kind, grader.out_of, marks.counting
        self._canvas_ids = marks.canvas_ids
        roster, title = marks.roster, grader.lesson.title
        everyone = list(roster.students if roster else marks.counting)
        self._worksheet = roster.worksheet if roster and kind == "moodle" else {}
        self._heading, stated = cell_text(title), None
        self._keys: dict[str, str] = {}  # Moodle's headings, with the field of Student that fills each
        if kind == "canvas":
            self.students = [each for each in everyone if self.canvas_id(each) or each.id]
            columns = roster.assignments if roster else {}
            same = [each for each in columns if each.rpartition(" (")[0].strip().casefold() == title.casefold()]
            if len(same) == 1:
                self._heading, stated = cell_text(same[0]), columns[same[0]]
        elif roster and self._worksheet:
            self.students, stated = [each for each in everyone if each.participant], roster.maximum
        else:
            # Moodle gives the mark of a row whose key is blank to the student of the row before.
            keys = {"ID number": "number", "Email address": "email", "Username": "login"}
            best = max(keys.values(), key=lambda key: sum(_is_key(getattr(each, key)) for each in everyone))
            self.students = [each for each in everyone if _is_key(getattr(each, best))]
            self._keys = {
                heading: key
                for heading, key in keys.items()
                if all(_is_key(getattr(each, key)) for each in self.students)
            }
        self.maximum = stated if stated and grader.out_of else grader.out_of

    def canvas_id(self, student: Student) -> str:
        found = student.canvas_id or self._canvas_ids.get(student, "")
        return found if found.isdigit() else ""

    def table(self) -> list[Sequence[str]]:
        if self._kind == "canvas":
            return self._for_canvas()
        if sheet := self._worksheet:
            return [
                [sheet["participant"], "Full name", "Email address", sheet["grade"], sheet["modified"]],
                *(
                    [
                        _key(each.participant),
                        cell_text(each.name),
                        _key(each.email),
                        self._mark(each),
                        _key(each.graded_on),
                    ]
                    for each in self.students
                ),
            ]
        return [
            [*self._keys, "Full name", self._heading],
            *(
                [*(_key(getattr(each, key)) for key in self._keys.values()), cell_text(each.name), self._mark(each)]
                for each in self.students
            ),
        ]

    def _for_canvas(self) -> list[Sequence[str]]:
        table: list[Sequence[str]] = [
            ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", self._heading],
            ["    Points Possible", "", "", "", "", marks_text(self.maximum)],
        ]
        names = Counter(min(spellings(each.name), default="") for each in self.students)
        for each in self.students:
            # Canvas falls back on the name where it knows no ID, and would take the first of two namesakes.
            shared = not self.canvas_id(each) and names[min(spellings(each.name), default="")] > 1
            name = cell_text(str(each) if shared else each.name).replace("Points Possible", "points possible")
            keys = (self.canvas_id(each), each.number, each.login or each.email)
            table.append([name, *map(_key, keys), cell_text(each.section), self._mark(each)])
        return table

    def _mark(self, student: Student) -> str:
        if (row := self._counting.get(student)) is None:
            return ""
        if self.maximum == self._out_of:
            return marks_text(row.total)
        return marks_text(round(row.total * self.maximum / max(self._out_of, row.out_of), 2))


def _is_key(text: str) -> bool:
    """PHP takes 0 for blank."""
    return text.strip() not in ("", "0")


def _key(text: str) -> str:
    """A gradebook matches it letter for letter. Without brackets, bars or = it can call nothing in a spreadsheet."""
    return text if re.fullmatch(r"[\w.@+-]*", text) else cell_text(text)
