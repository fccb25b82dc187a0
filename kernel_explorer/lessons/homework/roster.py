"""A class list: a plain table, Canvas's or Moodle's export of its gradebook, or Moodle's grading worksheet."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from kernel_explorer.errors import InputError
from kernel_explorer.files.tables.reading import read_cells
from kernel_explorer.lessons.homework.names import spellings
from kernel_explorer.lessons.homework.student_ids import normal_id
from kernel_explorer.lessons.homework.uploads import Platform, Uploader

MAX_STUDENTS = 20_000
_TITLE_ROWS = 30  # that may stand above the headings
_HEADINGS = {  # without spaces or signs; the earlier of two wins
    "id": ("sisuserid", "idnumber", "studentid", "studentnumber", "studentno", "matriculationnumber", "id"),
    "login": ("sisloginid", "username", "loginid", "login"),
    "email": ("email", "emailaddress", "studentemail", "mail"),
    "name": ("name", "fullname", "studentname", "student"),
    "first": ("firstname", "givenname", "forename"),
    "last": ("lastname", "surname", "familyname"),
    "section": ("section",),
}
_WORKSHEET = {
    "participant": "identifier",
    "grade": "grade",
    "maximum": "maximumgrade",
    "modified": "lastmodifiedgrade",
}
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)


@dataclass(frozen=True)
class Student:
    id: str  # as the roster has it; their login or email, if it has no other
    name: str
    email: str = ""
    login: str = ""
    number: str = ""  # the roster's own ID for them, if it has one
    canvas_id: str = ""
    section: str = ""
    participant: str = ""  # in Moodle's worksheet: "Participant 123"
    graded_on: str = ""  # likewise

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.name and self.id else self.name or self.id or self.participant

    def key_on(self, platform: Platform) -> str:
        """What that platform calls them in its zip."""
        return self.canvas_id if platform == "canvas" else re.sub(r"\D", "", self.participant)


@dataclass(frozen=True)
class Roster:
    students: tuple[Student, ...]
    assignments: dict[str, float | None] = field(default_factory=dict)  # Canvas's columns, with their points
    worksheet: dict[str, str] = field(default_factory=dict)  # the headings of Moodle's, as it spells them
    maximum: float | None = None  # grade, in that worksheet

    def with_id(self, typed: str) -> Student | None:
        """The only student with that ID, login or email."""
        found = self._by_id.get(normal_id(typed), [])
        return found[0] if len(found) == 1 else None

    def named(self, name: str) -> list[Student]:
        return list(dict.fromkeys(each for key in sorted(spellings(name)) for each in self._by_name.get(key, [])))

    def has_keys_like(self, uploader: Uploader) -> bool:
        return uploader.key.isdigit() and any(key.startswith(uploader.platform) for key in self._by_key)

    def who_may_be(self, uploader: Uploader) -> list[Student]:
        if self.has_keys_like(uploader):
            return self._by_key.get(uploader.platform + uploader.key, [])
        return self.named(uploader.name)

    @cached_property
    def _by_id(self) -> dict[str, list[Student]]:
        return self._index(lambda each: map(normal_id, (each.id, each.login, each.email)))

    @cached_property
    def _by_name(self) -> dict[str, list[Student]]:
        return self._index(lambda each: spellings(each.name))

    @cached_property
    def _by_key(self) -> dict[str, list[Student]]:
        platforms: tuple[Platform, ...] = ("canvas", "moodle")
        return self._index(lambda each: [name + key for name in platforms if (key := each.key_on(name))])

    def _index(self, keys_of: Callable[[Student], Iterable[str]]) -> dict[str, list[Student]]:
        index = defaultdict(list)
        for student in self.students:
            for key in set(keys_of(student)) - {""}:
                index[key].append(student)
        return dict(index)


def read_roster(path: Path) -> Roster:
    """Raises InputError."""
    tables = [
        (places, rows[line:])
        for rows in read_cells(path)
        for line, cells in enumerate(rows[:_TITLE_ROWS])
        if (places := _places(cells)).keys() & {"id", "login", "email", "canvas", "participant"}
    ]
    if not tables:
        raise InputError(f"{path.name} is not a roster: it needs a column headed “id” or “email”, and one for “name”.")
    places, (headings, *body) = max(tables, key=lambda each: len(each[0]))
    students, points = [], list[str]()
    rows = [{role: cells[i].strip() for role, i in places.items() if i < len(cells)} for cells in body]
    for cells, row in zip(body, rows, strict=True):
        student = _student(row, path.name)
        if "canvas" in places and cells and cells[0].strip() == "Points Possible":
            points = cells
        elif "canvas" in places and student.name in ("Student, Test", "Test Student"):
            continue
        elif (student.id or student.name or student.participant) and cells != headings:
            students.append(student)
    maximum = next((_amount(row["maximum"]) for row in rows if row.get("maximum")), None)
    worksheet = {role: headings[places[role]].strip() for role in _WORKSHEET if role in places}
    assignments = {
        heading: _amount(points[i]) if i < len(points) else None
        for i, heading in enumerate(headings)
        if "canvas" in places and re.search(r" \(\d+\)$", heading)
    }
    return Roster(_each_once(students, path.name), assignments, worksheet, maximum)


def _places(cells: Sequence[str]) -> dict[str, int]:
    """The column of each thing that this row has a heading for."""
    headings = ["".join(filter(str.isalnum, cell)).casefold() for cell in cells]
    places = {}
    if "sisloginid" in headings and "id" in headings:
        places["canvas"] = headings.index("id")  # which no student knows
        headings[places["canvas"]] = ""
    wanted: dict[str, tuple[str, ...]] = dict(_HEADINGS)
    if {"identifier", "grade", "lastmodifiedgrade"} <= set(headings):
        wanted |= {role: (heading,) for role, heading in _WORKSHEET.items()}
    for role, names in wanted.items():
        if name := next((each for each in names if each in headings), None):
            places[role] = headings.index(name)
    return places


def _student(row: dict[str, str], file: str) -> Student:
    number, canvas_id = (_whole(row.get(role, ""), file) for role in ("id", "canvas"))
    login, email, first, last, name = (row.get(role, "") for role in ("login", "email", "first", "last", "name"))
    if not email and "@" in login:
        email = login
    if not name or (first and last):
        name = f"{first} {last}"
    elif (part := first or last) and part not in name:  # "Name" beside "Surname" is the other half
        name = f"{first} {name} {last}"
    rest = (row.get(role, "") for role in ("section", "participant", "modified"))
    return Student(number or login or email, name.strip(), email, login, number, canvas_id, *rest)


def _whole(cell: str, file: str) -> str:
    """An ID as it was before a spreadsheet took it for a number, or was told not to."""
    if _ROUNDED.fullmatch(cell):
        raise InputError(
            f"A spreadsheet has rounded the IDs in {file}, as in {cell}. Export it again, or keep that column as text."
        )
    match = re.fullmatch(r"""(\d+)\.0|'(\d+)|="(\w+)\"""", cell)
    return match[match.lastindex or 0] if match else cell


def _amount(cell: str) -> float | None:
    """With a decimal point or comma, which is the last sign: 1,000.00 or 1.000,00."""
    match = re.fullmatch(r"(\d[\d.,\s]{0,12}?)(?:[.,](\d{1,2}|\d{5}))?", cell.strip())
    return float(re.sub(r"\D", "", match[1]) + "." + (match[2] or "0")) if match else None


def _each_once(students: Sequence[Student], file: str) -> tuple[Student, ...]:
    """A student who is in two sections may be listed twice."""
    if not students:
        raise InputError(f"{file} lists no student.")
    if len(students) > MAX_STUDENTS:
        raise InputError(f"{file} lists more than {MAX_STUDENTS:,} students.")
    seen: dict[str, Student] = {}
    for student in students:
        key = student.canvas_id or student.participant or normal_id(student.id) or f"name {student.name}"
        if (first := seen.setdefault(key, student)).name != student.name:
            raise InputError(f"{file} gives one ID to two students, {first} and {student}.")
    return tuple(seen.values())
