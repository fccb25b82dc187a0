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
class GivenMark:
    student: str
    item: str  # this and `answer` are as in AnswerId
    answer: str
    source: str  # who uploaded it, or else a digest of all its answers. It tells apart two users of one name or ID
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
        uploaded = uploaders({row.file: normal_id(row.id) or row.name for row in graded})
        self._sources = [
            f"{who.platform} {who.key}" if (who := uploaded.get(row.file)) else _work_digest(row) for row in graded
        ]
        current = Counter(self._students[row.index] for row in class_marks(graded).rows if row.marks)
        self._namesakes = {student for student, count in current.items() if count > 1}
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
        return given.student not in self._namesakes or given.source == self._sources[index]

    def _all(self, index: int, item: Item) -> list[GivenMark]:
        """All that may be this student's: not what plainly is a namesake's."""
        answered, student = self._graded[index].marks[item].answer_id, self._students[index]
        given = self._given.get((answered.lesson, student, answered.item), [])
        if student not in self._namesakes:
            return given
        others = {source for name, source in zip(self._students, self._sources, strict=True) if name == student}
        return [each for each in given if each.source == self._sources[index] or each.source not in others]

    def _present(self, index: int, item: Item) -> GivenMark | None:
        answer = self._graded[index].marks[item].answer_id.answer
        matching = (each for each in reversed(self._all(index, item)) if each.answer == answer)
        return next((each for each in matching if self._is_for(each, index)), None)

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
