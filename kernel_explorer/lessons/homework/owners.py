"""Whose each hand-in is. A login outweighs what was typed, and a hand-in that could be two students' is nobody's."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from kernel_explorer.lessons.homework.grading import Graded
from kernel_explorer.lessons.homework.names import could_be_one_person, have_nothing_in_common
from kernel_explorer.lessons.homework.roster import Roster, Student
from kernel_explorer.lessons.homework.student_ids import normal_id
from kernel_explorer.lessons.homework.uploads import Uploader, uploaders

_OTHER_NAME = "The name in it is not its uploader's."


@dataclass(eq=False)
class Claim:
    """A file, and whose it is taken to be. Its note names no other student, since its owner may get to read it."""

    row: Graded
    uploader: Uploader | None
    student: Student | None = None
    proof: int = 0  # that the uploader is that student: one each for the ID and the name, and three for a key
    borrowed: bool = False  # the student uploaded it, but it was made as someone else
    disputed: bool = False  # it could be more than one student's
    note: str = ""

    def dispute(self, why: str) -> None:
        self.student, self.disputed, self.note = None, True, f"{why} It counts for nobody."

    def borrow(self) -> None:
        self.borrowed, self.note = True, "It was made under another student's ID or name."


def claims_of(rows: Sequence[Graded], roster: Roster | None) -> list[Claim]:
    """One for each row. Without a roster, the students are those whom the logins and the IDs show."""
    uploaded = uploaders({row.file: normal_id(row.id) or row.name for row in rows})
    claims = [Claim(row, uploaded.get(row.file)) for row in rows]
    if roster:
        for claim in claims:
            _look_up(claim, roster)
        _settle_shared_students(claims)
        _settle_shared_ids(claims, roster)
    else:
        for claim in claims:
            claim.student = _as_student(claim.uploader) if claim.uploader else None
        _settle_shared_ids(claims, Roster(()))
        _doubt_other_names(claims)
        _name_students(claims)
    _settle_names(claims, roster is not None)
    return claims


def _look_up(claim: Claim, roster: Roster) -> None:
    row, uploader = claim.row, claim.uploader
    by_id, by_name = roster.with_id(row.id), roster.named(row.name)
    by_login = roster.who_may_be(uploader) if uploader else []
    keyed = bool(uploader and roster.has_keys_like(uploader))
    if by_id and by_id in by_login:
        claim.student, claim.proof = by_id, 3 if keyed else 2
    elif len(by_login) == 1:
        claim.student, claim.proof = by_login[0], 3 if keyed else 1
        if by_id or (by_name and not could_be_one_person(row.name, claim.student.name)):
            claim.borrow()
        elif row.id and claim.student.number:
            claim.note = f"Its ID, {row.id}, is not on the roster, so it was placed by who uploaded it."
        elif have_nothing_in_common(row.name, claim.student.name):
            claim.note = _OTHER_NAME
    elif by_login:
        claim.dispute("Several students have its uploader's name, and it has the ID of none of them.")
    elif keyed and by_id:
        claim.dispute("It has the ID of a student on the roster, but its uploader is not there.")
    elif keyed:
        claim.note = "Its uploader is not on the roster."
    else:
        _look_up_as_signed(claim, by_id, by_name)


def _look_up_as_signed(claim: Claim, by_id: Student | None, by_name: Sequence[Student]) -> None:
    row, uploader = claim.row, claim.uploader
    if by_id and by_name and not could_be_one_person(row.name, by_id.name):
        claim.dispute("It has one student's ID and another's name.")
    elif by_id:
        claim.student, claim.proof = by_id, 1
        if uploader and uploader.name and not could_be_one_person(uploader.name, by_id.name):
            claim.proof, claim.note = 0, "It was placed by its ID, but uploaded under a name that is not on the roster."
    elif row.id:
        claim.note = f"Its ID, {row.id}, is not on the roster."
    elif len(by_name) == 1:
        claim.student, claim.note = by_name[0], "It has no ID, so it was placed by its name."
    elif by_name:
        claim.dispute("It has no ID, and several students have its name.")
    else:
        claim.note = "It has no ID, and its name is not on the roster."


def _settle_shared_students(claims: Sequence[Claim]) -> None:
    """Two logins are never one student."""
    groups = defaultdict(list)
    for claim in claims:
        if claim.student and claim.uploader:
            groups[claim.student, claim.uploader.platform].append(claim)
    for group in groups.values():
        best = max(each.proof for each in group)
        logins = {each.uploader for each in group if each.proof == best}
        for claim in group:
            if len(logins) > 1 or claim.uploader not in logins:
                claim.dispute("Another login has handed in as the same student.")


def _settle_shared_ids(claims: Sequence[Claim], roster: Roster) -> None:
    """Of several uploaders of an ID that the roster lacks, it belongs to the one whose name all the files bear.

    Where the names differ, they prove nothing: whoever renames a copy spells their own name right.
    """
    groups = defaultdict(list)
    for claim in claims:
        if claim.uploader and normal_id(claim.row.id) and not roster.with_id(claim.row.id):
            groups[normal_id(claim.row.id)].append(claim)
    for group in (group for group in groups.values() if len({each.uploader for each in group}) > 1):
        owners = {each.uploader for each in group if could_be_one_person(each.row.name, _login_name(each))}
        one_name = all(could_be_one_person(a.row.name, b.row.name) for a in group for b in group)
        for claim in (each for each in group if each.student):
            if len(owners) != 1 or not one_name:
                claim.dispute(
                    "Several logins have handed in under its ID. Give a roster with the column id to settle it."
                )
            elif claim.uploader not in owners:
                claim.borrow()


def _doubt_other_names(claims: Sequence[Claim]) -> None:
    """With no roster, only the name shows whether the ID is the uploader's."""
    for claim in (each for each in claims if each.student and each.row.id and not each.borrowed):
        if have_nothing_in_common(claim.row.name, _login_name(claim)):
            claim.dispute(f"{_OTHER_NAME[:-1]}, and no roster says whose its ID is.")
        elif not could_be_one_person(claim.row.name, _login_name(claim)):
            claim.note = "The name in it is only partly its uploader's."


def _login_name(claim: Claim) -> str:
    return (claim.student.name if claim.student else "") or (claim.uploader.name if claim.uploader else "")


def _as_student(uploader: Uploader) -> Student:
    if uploader.platform == "canvas":
        return Student("", uploader.name, canvas_id=uploader.key)
    return Student("", uploader.name, participant=f"Participant {uploader.key}")


def _name_students(claims: Sequence[Claim]) -> None:
    """Each uploader takes the ID that they typed, and a file with no uploader goes to whoever has its ID."""
    own = [each for each in claims if normal_id(each.row.id) and not (each.borrowed or each.disputed)]
    typed = {each.student: each.row.id for each in sorted(own, key=lambda each: each.row.saved) if each.student}
    for claim in claims:
        if claim.student in typed:
            claim.student = replace(claim.student, id=typed[claim.student], number=typed[claim.student])
    by_id = {normal_id(each.row.id): each.student for each in own if each.student}
    for claim in (each for each in own if not each.student):
        row = claim.row
        claim.student = by_id.setdefault(normal_id(row.id), Student(row.id, row.name, number=row.id))


def _settle_names(claims: Sequence[Claim], listed: bool) -> None:
    """With no login behind it, a file under a new name must not displace the work of the ID's owner."""
    groups = defaultdict(list)
    for claim in claims:
        if claim.student and claim.row.marks and not claim.borrowed:
            groups[claim.student].append(claim)
    for student, group in groups.items():
        known = [
            each for each in group if each.uploader or (listed and could_be_one_person(each.row.name, student.name))
        ]
        names = {each.row.name for each in known or group}
        for claim in (each for each in group if each not in known):
            if not all(could_be_one_person(claim.row.name, name) for name in names):
                claim.dispute("Another hand-in has the same ID under another name.")
            elif listed and not known:
                claim.note = "It was placed by its ID, but the roster has another name for that."
