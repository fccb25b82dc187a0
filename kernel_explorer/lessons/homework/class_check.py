"""What Check says of a lesson's personal steps, for a class."""

from collections import Counter
from collections.abc import Iterator, Sequence

from kernel_explorer.errors import InputError
from kernel_explorer.lessons.homework.dealing import Dealer
from kernel_explorer.lessons.homework.student_ids import normal_id
from kernel_explorer.lessons.homework.tickets import seed_of
from kernel_explorer.lessons.lesson import Lesson, step_name
from kernel_explorer.lessons.numbers import is_live
from kernel_explorer.lessons.replay import Finding, faults
from kernel_explorer.lessons.variants import Chain

_SAMPLE = tuple(f"sample-{count}" for count in range(1, 13))


def personal_findings(lesson: Lesson, student_ids: Sequence[str] | None = None) -> list[Finding]:
    """Every variant is vetted, and those of these students, or of a sample, are replayed in full."""
    dealer, found = Dealer(lesson), list[Finding]()
    students = {normal_id(each): each for each in student_ids or _SAMPLE if normal_id(each)}.values()
    for chain in dealer.chains:
        found += _weak_settings(chain)
        try:
            dealer.sound_seeds(chain)
            found += _replayed(
                dealer, chain, {seed_of(dealer.ticket(chain, each), chain.size): each for each in students}
            )
        except InputError as error:
            found.append(Finding(chain.indices.start, "fault", str(error)))
    return found


def sharing_all_points(lesson: Lesson, student_ids: Sequence[str]) -> int:
    """How many of these students have a classmate with the same points in every personal step."""
    dealer = Dealer(lesson)
    hands = Counter(
        tuple(seed_of(dealer.ticket(chain, student), chain.size) for chain in dealer.chains)
        for student in set(map(normal_id, student_ids)) - {""}
    )
    return sum(count for hand, count in hands.items() if hand and count > 1)


def _weak_settings(chain: Chain) -> Iterator[Finding]:
    others = {"data", "seed"} if chain.is_generated else {"data", "seed", "n", "noise"}
    for index, step in zip(chain.indices, chain.steps, strict=True):
        name, question = step_name(index, step.title), step.question
        if question and question.kind == "number" and question.answer.strip() and not is_live(question):
            text = "each student has other points, but the answer is a fixed number. Use a live number."
            yield Finding(index, "fault", f"{name}: {text}")
        if step.goal and (shown := sorted(others & step.controls)):
            text = f"the control “{shown[0]}” lets a student meet the goal on points that are not their own."
            yield Finding(index, "note", f"{name}: {text}")


def _replayed(dealer: Dealer, chain: Chain, students: dict[int, str]) -> list[Finding]:
    """The first fault of each step. `students` has an ID for each seed."""
    found: dict[int, Finding] = {}
    for seed, student in students.items():
        for index, step in zip(chain.indices, dealer.variant(chain, seed), strict=True):
            if index not in found and (wrong := faults(step, dealer.lesson.student_copy)):
                found[index] = Finding(index, "fault", f"{step_name(index, step.title)}, for ID {student}: {wrong[0]}")
    return list(found.values())
