"""From a student's ID to the seed of a personal step. Hand-ins are graded by these rules, so they must never change.

An ID has a row of tickets for each personal step, and is dealt the first whose variant is sound. The hand-in names
that ticket. So the grader needs only to find it in the row, and never has to judge a variant as the student's app did.
"""

from hashlib import sha256

from kernel_explorer.lessons.homework.student_ids import normal_id

_TICKETS = 100


def tickets(lesson_id: str, step_id: str, student_id: str) -> list[str]:
    start = "\0".join((lesson_id, step_id, normal_id(student_id)))
    return [sha256(f"{start}\0{draw}".encode()).hexdigest()[:16] for draw in range(_TICKETS)]


def seed_of(ticket: str, variants: int) -> int:
    return int(ticket, 16) % variants
