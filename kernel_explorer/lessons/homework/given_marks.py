"""The marks and comments that a lecturer gives by hand. The state folder has a file of them for each lesson."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from kernel_explorer.errors import InputError
from kernel_explorer.files.atomic import write_atomically
from kernel_explorer.files.typed_json import checked_keys, encoded, read_document, typed
from kernel_explorer.formatting import counted
from kernel_explorer.lessons.homework.class_marks import class_marks
from kernel_explorer.lessons.homework.grading import Graded, Item
from kernel_explorer.lessons.homework.marks import marks_text
from kernel_explorer.lessons.homework.student_ids import normal_id
from kernel_explorer.lessons.homework.uploads import uploaders
from kernel_explorer.lessons.lesson_file import naming
from kernel_explorer.lessons.progress import digest
from kernel_explorer.locations import state_folder

VERSION = 1
MAX_COMMENT = 2_000  # characters
_KIND = "list of marks"
_NUMBER = re.compile(r"\d{1,9}(?:[.,]\d{0,2})?|[.,]\d{1,2}")


@dataclass(frozen=True)
class FileOrigin:
    """What tells apart the files of two people who have used one name or ID."""

    uploader: str  # empty if that is not known
    work: str  # a digest of the name, the time of saving and all the answers
    shared: bool  # someone else's file has the same name or ID
    copy: bool  # someone else's file is the very same, and this one may be the copy

    def is_same_student(self, other: "FileOrigin") -> bool:
        """For two files with one name or ID, perhaps from different gradings."""
        if self.uploader and self.uploader == other.uploader:
            return True
        if self.copy or other.copy:
            return self == other
        return self.work == other.work or not (self.shared or other.shared)


@dataclass(frozen=True)
class GivenMark:
    student: str
    item: str  # this and `answer` are as in AnswerId
    answer: str
    source: FileOrigin
    marks: float | None  # None for a comment alone
    out_of: float
    comment: str
    words: str  # of the answer, if it was typed or chosen

    def __post_init__(self) -> None:
        if self.marks is not None and not 0 <= self.marks <= self.out_of:
            raise InputError("a mark is outside its range.")


def typed_marks(text: str, worth: float) -> float | None:
    """None for an empty text. A decimal comma will do."""
    if not (text := unicodedata.normalize("NFKC", text).strip()):
        return None
    if text == marks_text(worth):
        return worth
    if not _NUMBER.fullmatch(text) or (marks := float(text.replace(",", "."))) > worth:
        raise InputError(f"A mark here is a number from 0 to {marks_text(worth)}, with up to two decimals.")
    return marks


def marks_file(lesson_id: str) -> Path:
    return state_folder() / "marks" / f"{digest(lesson_id)}.json"


class GivenMarks:
    """`rows` are the graded rows with what was given by hand. They never hold anything that is not on the disk."""

    def __init__(self, graded: Sequence[Graded]) -> None:
        self._graded = list(graded)
        self._students = [_student(row) for row in graded]
        self._sources = _sources(graded)
        self._given: dict[tuple[str, str, str], list[GivenMark]] = defaultdict(list)  # by lesson, student and item
        self.files: list[Path] = []
        for lesson in sorted({mark.answer_id.lesson for row in graded for mark in row.marks.values()}):
            self._take(lesson, _read(marks_file(lesson)))
        self.rows = [self._marked(index) for index in range(len(graded))]

    def give(self, index: int, item: Item, marks: float | None, comment: str) -> None:
        """With neither marks nor a comment, it takes back what was given. Raises InputError, and changes nothing."""
        row, comment = self._graded[index], comment.strip()[:MAX_COMMENT]
        mark, student = row.marks[item], self._students[index]
        lesson, item_id, answer = mark.answer_id.lesson, mark.answer_id.item, mark.answer_id.answer
        new = GivenMark(student, item_id, answer, self._sources[index], marks, mark.worth, comment, mark.given)
        path = marks_file(lesson)
        kept = [  # read again, since another window may have written
            each
            for each in _read(path)
            if (each.student, each.item, each.answer) != (student, item_id, answer) or not self._is_for(each, index)
        ]
        if marks is not None or comment:
            kept.append(new)
        _write(path, kept)
        self._take(lesson, kept)
        self.rows = [self._marked(index) for index in range(len(self._graded))]

    def unused(self, index: int, item: Item) -> GivenMark | None:
        """The latest that this student was given for the item, if there is none for the present answer."""
        return None if self._present(index, item) else next(reversed(self._all(index, item)), None)

    def remarks(self, rows: Sequence[Graded]) -> list[str]:
        """What the lecturer should know before these rows go anywhere."""
        places = [(row.index, item, mark) for row in rows for item, mark in row.marks.items()]
        remarks = []
        if waiting := sum(mark.awaits_marking for *_, mark in places):
            remarks.append(f"Still to mark, and counted as 0: {counted(waiting, 'written answer')}.")
        if unused := sum(self.unused(index, item) is not None for index, item, _ in places):
            remarks.append(f"Not used, since the answer is now another: {counted(unused, 'mark')} given by hand.")
        if scaled := sum(
            mark.by_hand is not None and given.out_of != mark.worth
            for index, item, mark in places
            if (given := self._present(index, item))
        ):
            remarks.append(f"Scaled to what the lesson now offers: {counted(scaled, 'mark')} given by hand.")
        if unplaced := sum(self._is_unplaced(each) for given in self._given.values() for each in given):
            remarks.append(
                f"Not used, since it is not clear which of the files under one name or ID is meant: "
                f"{counted(unplaced, 'mark')} given by hand."
            )
        present = set(self._students)
        if absent := {student for (_, student, _), given in self._given.items() if given and student not in present}:
            remarks.append(f"Marks given by hand are kept for {counted(len(absent), 'student')} with no hand-in here.")
        return remarks

    def _take(self, lesson: str, listed: list[GivenMark]) -> None:
        self._given = defaultdict(list, {key: each for key, each in self._given.items() if key[0] != lesson})
        for each in listed:
            self._given[lesson, each.student, each.item].append(each)
        if listed and marks_file(lesson) not in self.files:
            self.files.append(marks_file(lesson))

    def _is_for(self, given: GivenMark, index: int) -> bool:
        return given.source.is_same_student(self._sources[index])

    def _is_unplaced(self, given: GivenMark) -> bool:
        indices = [index for index, student in enumerate(self._students) if student == given.student]
        return bool(indices) and not any(self._is_for(given, index) for index in indices)

    def _all(self, index: int, item: Item) -> list[GivenMark]:
        """All that this student was given for the item, whatever the answer was."""
        answered = self._graded[index].marks[item].answer_id
        given = self._given.get((answered.lesson, self._students[index], answered.item), [])
        return [each for each in given if self._is_for(each, index)]

    def _present(self, index: int, item: Item) -> GivenMark | None:
        answer = self._graded[index].marks[item].answer_id.answer
        return next((each for each in reversed(self._all(index, item)) if each.answer == answer), None)

    def _marked(self, index: int) -> Graded:
        row = self._graded[index]
        marks, problems = dict(row.marks), list(row.problems)
        for item, mark in row.marks.items():
            if given := self._present(index, item):
                marks[item] = replace(mark, by_hand=_scaled(given, mark.worth), comment=given.comment)
            elif self._all(index, item):
                problems.append(f"{item.step}: what you gave by hand was for another answer, and is not used.")
        return replace(row, marks=marks, problems=tuple(dict.fromkeys(problems)))


def _scaled(given: GivenMark, worth: float) -> float | None:
    if given.marks is None or given.out_of == worth:
        return given.marks
    return min(worth, round(given.marks / given.out_of * worth, 2)) if given.out_of else None


def _sources(graded: Sequence[Graded]) -> list[FileOrigin]:
    uploaded = uploaders({row.file: normal_id(row.id) or row.name for row in graded})
    current = [row for row in class_marks(graded).rows if row.marks]
    students = Counter(_student(graded[row.index]) for row in current)
    works = Counter(_work_digest(graded[row.index]) for row in current)
    doubtful, sources = {row.index for row in current if row.doubtful}, []
    for row in graded:
        who, work = uploaded.get(row.file), _work_digest(row)
        is_copy = row.index in doubtful and works[work] > 1
        sources.append(
            FileOrigin(f"{who.platform} {who.key}" if who else "", work, students[_student(row)] > 1, is_copy)
        )
    return sources


def _student(row: Graded) -> str:
    for kind, text in (("id", row.id), ("name", row.name)):
        if plain := normal_id(text):
            return f"{kind} {plain}"
    return f"work {_work_digest(row)}"


def _work_digest(row: Graded) -> str:
    answers = sorted((mark.answer_id.item, mark.answer_id.answer) for mark in row.marks.values() if mark.done)
    return digest(row.name, row.saved, answers)


def _read(path: Path) -> list[GivenMark]:
    """A file that cannot be read stops the grading, which would else give wrong totals or write over it."""
    if not path.exists():
        return []
    with naming(f"The marks given by hand, in {path}, cannot be used"):
        entries = checked_keys(read_document(path, _KIND, VERSION), path.name, {"marks"})
        return list(typed(entries.get("marks"), tuple[GivenMark, ...], "marks"))


def _write(path: Path, listed: list[GivenMark]) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {path.parent}: {error.strerror or error}.") from error
    document = {"format": f"kernel-explorer {_KIND}", "version": VERSION, "marks": [asdict(each) for each in listed]}
    write_atomically(path, encoded(document))
