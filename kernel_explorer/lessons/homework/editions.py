"""A lesson's editions: how it stood each time that it was handed out.

The editor keeps them in the lesson's file. `--student-copy` changes no file that it is given, so it keeps them in the
state folder. Those of the shipped courses are in resources/lessons/editions.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from kernel_explorer.errors import InputError
from kernel_explorer.files.atomic import write_atomically
from kernel_explorer.lessons import SUFFIX
from kernel_explorer.lessons.goals import counted_edits
from kernel_explorer.lessons.homework.outline import is_same_lesson, outline_of, pair_steps
from kernel_explorer.lessons.homework.revisions import Revision, with_ids_of, with_key_of
from kernel_explorer.lessons.homework.shipped import shipped_name
from kernel_explorer.lessons.identity import short_id, with_ids
from kernel_explorer.lessons.lesson import Goal, Lesson, Question, Slide, Step
from kernel_explorer.lessons.lesson_file import lesson_bytes, read_lesson
from kernel_explorer.lessons.numbers import unit_of
from kernel_explorer.lessons.progress import digest
from kernel_explorer.locations import resource, state_folder


def edition_of(lesson: Lesson, dated: bool = True) -> Lesson:
    """What grading needs of a lesson."""
    handed_out = datetime.now(UTC).isoformat() if dated else ""
    return Lesson(lesson.title, tuple(map(_for_grading, lesson.steps)), id=lesson.id, handed_out=handed_out)


def edition_name(edition: Lesson) -> str:
    with suppress(ValueError, OverflowError, OSError):
        return f"“{edition.title}”, as handed out on {datetime.fromisoformat(edition.handed_out).astimezone():%Y-%m-%d}"
    return f"an earlier edition of “{edition.title}”"


def in_order(editions: Sequence[Lesson]) -> tuple[Lesson, ...]:
    """Oldest first. Of two in a row that set the same work, the later has the better answers, and stands for both."""
    kept: list[Lesson] = []
    for edition in sorted(editions, key=lambda each: each.handed_out):
        if kept and kept[-1].title == edition.title and outline_of(kept[-1]).matches(outline_of(edition)):
            kept.pop()
        kept.append(edition)
    return tuple(kept)


def known_editions(lesson: Lesson) -> tuple[Lesson, ...]:
    """The editions in the lesson's file, and those that are kept on this computer or come with the app."""
    found, ours = list(lesson.editions), outline_of(lesson)
    dates = {each.handed_out for each in lesson.editions}
    for path in _kept_files(lesson):
        with suppress(InputError):  # a hand-in for a damaged edition is graded as one for an unknown edition
            edition = read_lesson(path)
            if edition.handed_out not in dates and is_same_lesson(lesson, ours, edition.title, outline_of(edition)):
                found.append(edition)
    return in_order(found)


def keep_on_this_computer(lesson: Lesson) -> None:
    edition = edition_of(lesson)
    content, folder = lesson_bytes(edition), state_folder() / "editions"
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    undated = lesson_bytes(replace(edition, handed_out=""))  # so that handing it out again adds no file
    write_atomically(folder / f"{digest(lesson.id)}-{digest(undated)}{SUFFIX}", content)


def identified(lesson: Lesson, earlier: Sequence[Lesson]) -> Lesson:
    """`lesson` under the ids that students' work on these earlier forms of it has. The last form is the latest.

    A question that has been typed over an old one gets a new id, and so inherits no answer.
    """
    ours, steps = outline_of(lesson), list(lesson.steps)
    forebears: list[list[Step]] = [[] for _ in steps]
    for form in reversed(earlier):
        for old, new in pair_steps(outline_of(form), ours).items():
            forebears[new].append(form.steps[old])
    for index, (step, olds) in enumerate(zip(lesson.steps, forebears, strict=True)):
        question = step.question and _identified_question([Revision(old, step) for old in olds if old.question])
        steps[index] = replace(step, id=olds[0].id if olds else step.id, question=question or step.question)
    return with_ids(replace(lesson, steps=tuple(steps), id=earlier[-1].id if earlier else lesson.id))


def with_corrections(lesson: Lesson, editions: Sequence[Lesson]) -> list[Lesson]:
    """Each edition, with those of its answers that a later edition or the lesson corrects."""
    later, found = [(lesson, lesson)], list[Lesson]()  # each as it is and as corrected, the nearest first
    for edition in reversed(editions):
        questions: dict[int, Question] = {}
        for form, corrected in later:
            for i, j, revision in _revisions(edition, form):
                if i not in questions and revision.corrects:
                    onward = Revision(edition.steps[i], corrected.steps[j])
                    key = onward.new if revision.passes_on_corrections or onward.corrects else revision.new
                    questions[i] = with_key_of(revision.old, key)
        steps = tuple(replace(step, question=questions.get(i, step.question)) for i, step in enumerate(edition.steps))
        found.insert(0, replace(edition, steps=steps))
        later.insert(0, (edition, found[0]))
    return found


def with_lasting_corrections(lesson: Lesson) -> Lesson:
    """The lesson as it is to be saved, so that a correction outlasts any later change to its question.

    A correction that changes the unit is left out, since an edition is known by what it showed.
    """

    def lasting(old: Step, new: Step) -> Step:
        return old if old.question and new.question and unit_of(old.question) != unit_of(new.question) else new

    pairs = zip(lesson.editions, with_corrections(lesson, lesson.editions), strict=True)
    editions = (replace(old, steps=tuple(map(lasting, old.steps, new.steps))) for old, new in pairs)
    return replace(lesson, editions=tuple(editions))


def keeping_own_answers(edition: Lesson, lesson: Lesson) -> list[int]:
    """The edition's steps whose question has another answer in the lesson, which is not taken for a correction."""
    return [index for index, _, revision in _revisions(edition, lesson) if revision.may_correct]


def _revisions(edition: Lesson, later: Lesson) -> Iterator[tuple[int, int, Revision]]:
    """For each step that has a question in both, with its index in each."""
    for i, j in pair_steps(outline_of(edition), outline_of(later)).items():
        if edition.steps[i].question and later.steps[j].question:
            yield i, j, Revision(edition.steps[i], later.steps[j])


def _identified_question(revisions: list[Revision]) -> Question | None:
    """From its comparisons with earlier forms, the latest first. None if there are none."""
    if not revisions:
        return None
    taken = {each.old.id for each in revisions if not each.is_same_question}
    same = next((each for each in revisions if each.is_same_question), None)
    if same and (same is revisions[0] or same.old.id not in taken):
        return with_ids_of(same.old, same.new)
    question = revisions[0].new
    while question.id in taken:
        question = replace(question, id=short_id(question.id, question.kind, question.prompt))
    return question


def _for_grading(step: Step) -> Step:
    question, goal = step.question, step.goal
    if question:
        options = tuple(replace(each, feedback="") for each in question.options)
        question = replace(question, options=options, explanation="")
    if goal:
        goal = Goal(
            tuple(replace(each, hint="") for each in goal.conditions), counts=counted_edits(step), marks=goal.marks
        )
    return replace(step, task="", chapter="", slide=Slide(), pictures={}, checks=(), question=question, goal=goal)


def _kept_files(lesson: Lesson) -> list[Path]:
    """A lesson without an id may have had another title, so any edition on this computer may be one of its own."""
    start = "" if lesson.id_from_title else digest(lesson.id)
    paths = sorted((state_folder() / "editions").glob(f"{start}*{SUFFIX}"))
    if name := shipped_name(lesson.id):
        paths += sorted(resource("lessons", "editions", name).glob(f"*{SUFFIX}"), key=_release)
    return paths


def _release(path: Path) -> list[int]:
    """A shipped edition is named after its release, and 1.10.0 comes after 1.9.0."""
    return [int(part) for part in path.stem.split(".")]
