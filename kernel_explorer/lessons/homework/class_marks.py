"""From graded files to a class: one hand-in for each student, and what the lecturer should be told."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from kernel_explorer.formatting import counted
from kernel_explorer.lessons.homework.grading import SAME_NAME, Graded
from kernel_explorer.lessons.homework.identical import Identical, identical_groups
from kernel_explorer.lessons.homework.owners import Claim, claims_of
from kernel_explorer.lessons.homework.roster import Roster, Student

_NOT_THEIRS = "these are another student's numbers"
_MOST_FILES = 8  # that a remark names


@dataclass(frozen=True)
class ClassMarks:
    rows: tuple[Graded, ...]  # every file but the superseded ones, in order. A row's problems name no other student
    counting: dict[Student, Graded]  # those of the rows that go into a gradebook
    superseded: tuple[Graded, ...]
    missing: tuple[Student, ...]  # on the roster, with no hand-in that counts
    unknown: tuple[Graded, ...]  # those of the rows that were graded, but count for nobody
    identical: tuple[Identical, ...]
    remarks: tuple[str, ...]  # for the lecturer alone
    roster: Roster | None = None
    canvas_ids: dict[Student, str] = field(default_factory=dict)  # that the zip shows for students of a roster

    @property
    def awaiting(self) -> int:
        """How many written answers have yet to be marked."""
        return sum(mark.awaits_marking for row in self.counting.values() for mark in row.marks.values())


def class_marks(rows: Sequence[Graded], roster: Roster | None = None) -> ClassMarks:
    """`rows` come from Grader.grade_files, with any marks given by hand. It is quick, and fits nothing."""
    claims = claims_of(rows, roster)
    by_student = defaultdict(list)
    for claim in claims:
        if claim.student:
            by_student[claim.student].append(claim)
    shown = {claim: _shown(claim) for claim in claims}
    counting, superseded, remarks = {}, [], []
    for student, own in by_student.items():
        if not (graded := _earliest_first([each for each in own if each.row.marks])):
            continue
        *earlier, latest = graded
        notes = []
        if earlier:
            which = "latest" if latest.borrowed == earlier[0].borrowed else "latest own one"
            notes.append(f"It is the {which} of {len(graded)} hand-ins.")
            remarks.append(f"{student} has {len(graded)} hand-ins. The {which} counts: {latest.row.file}.")
        if broken := [each.row.file for each in own if not each.row.marks and _may_be_later(each, latest)]:
            notes.append("Another file, which may be later, could not be graded.")
            remarks.append(f"{student} is marked on {latest.row.file}, since {_some(broken)} could not be graded.")
        counting[student] = shown[latest] = replace(shown[latest], problems=(*shown[latest].problems, *notes))
        superseded += [shown.pop(each) for each in earlier]
    unknown = [each for each in shown if each.row.marks and not each.student]
    missing = tuple(each for each in roster.students if each not in counting) if roster else ()
    identical = identical_groups(
        (each.row.file, each.student or each.uploader or _signer(each), each.row.fingerprints) for each in claims
    )
    owners = {each.row.file: f"{each.student} in {each.row.file}" if each.student else each.row.file for each in claims}
    remarks = [
        *_about_owners(claims, roster),
        *_about_missing(missing, by_student),
        *remarks,
        *(
            f"Identical work: {_some([owners[file] for file in each.files])} share {', '.join(each.shared)}."
            for each in identical
        ),
    ]
    return ClassMarks(
        tuple(shown.values()),
        counting,
        tuple(superseded),
        missing,
        tuple(shown[each] for each in unknown),
        tuple(identical),
        tuple(remarks),
        roster,
        {
            each.student: each.uploader.key
            for each in claims
            if each.student and each.proof and each.uploader and each.uploader.platform == "canvas"
        },
    )


def _signer(claim: Claim) -> str:
    return claim.row.name.strip().casefold() or claim.row.file


def _shown(claim: Claim) -> Graded:
    """The row under its student's ID, and without the marks that are another's."""
    row, student = replace(claim.row, late=bool(claim.uploader and claim.uploader.late)), claim.student
    if not row.marks:
        return replace(row, name=row.name or student.name) if student else row
    problems = [each for each in row.problems if each != SAME_NAME or not student] + [claim.note]
    if student:
        name = student.name if claim.borrowed else row.name.strip() or student.name
        row = replace(row, id=student.id or ("" if claim.borrowed else row.id), name=name)
    elif claim.disputed:  # a look-up by ID must not find it
        row = replace(row, id="")
    if claim.borrowed and row.personal:
        lost = {item: replace(row.marks[item], right=False, share=0.0, problem=_NOT_THEIRS) for item in row.personal}
        row = replace(row, marks=row.marks | lost)
        problems.append("Its personal steps earn nothing.")
    return replace(
        row, problems=tuple(filter(None, problems)), doubtful=row.doubtful or claim.borrowed or claim.disputed
    )


def _earliest_first(claims: list[Claim]) -> list[Claim]:
    """By the time of saving, then the platform's order, then the file's time. Borrowed work never displaces one's own.

    A hand-in without a time is from an older version, and so is taken to be earlier than one that has it.
    """
    return sorted(claims, key=lambda each: (not each.borrowed, _saved(each.row), *_arrival(each)))


def _saved(row: Graded) -> datetime:
    try:
        moment = datetime.fromisoformat(row.saved)
    except ValueError:
        moment = datetime.min
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _arrival(claim: Claim) -> tuple[int, float]:
    return claim.uploader.upload if claim.uploader else 0, claim.row.modified


def _may_be_later(broken: Claim, counting: Claim) -> bool:
    """An essay beside a hand-in is no second attempt."""
    meant = broken.row.name or broken.row.id or any(each in broken.row.file.lower()[-12:] for each in (".kex", ".zip"))
    return bool(meant) and _arrival(broken) >= _arrival(counting)


def _about_owners(claims: Sequence[Claim], roster: Roster | None) -> Iterable[str]:
    moodle = [each for each in claims if each.uploader and each.uploader.platform == "moodle"]
    if roster and roster.worksheet and moodle and not any(each.student or each.proof for each in moodle):
        yield "No uploader is in this worksheet. Each Moodle assignment has its own: download this one's."
    for claim in (each for each in claims if each.row.marks and each.note):
        row = claim.row
        signed = ", ".join(filter(None, [row.name.strip(), row.id])) or "no name"
        if claim.borrowed:
            lost = (
                "Its personal steps earn nothing" if row.personal else "It has no personal steps, and keeps its marks"
            )
            yield f"{claim.student} uploaded {row.file}, which was made as someone else ({signed}). {lost}."
        else:
            yield f"{'' if claim.student else 'Unknown: '}{row.file} ({signed}). {claim.note}"


def _about_missing(missing: Sequence[Student], files: dict[Student, list[Claim]]) -> Iterable[str]:
    if absent := [str(each) for each in missing if each not in files]:
        yield f"Missing, with no hand-in that counts, {counted(len(absent), 'student')}: {'; '.join(absent)}."
    for student in (each for each in missing if each in files):
        yield f"Missing: {student}, since {_some([each.row.file for each in files[student]])} could not be graded."


def _some(files: Sequence[str]) -> str:
    more = f" and {len(files) - _MOST_FILES} more" if len(files) > _MOST_FILES else ""
    return ", ".join(files[:_MOST_FILES]) + more
