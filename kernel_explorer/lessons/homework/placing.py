"""Placing a hand-in's work on the steps of a lesson, which need not be the edition that it answered."""

from dataclasses import dataclass, replace

from kernel_explorer.lessons.homework.hand_in import Answers, HandIn, StepWork
from kernel_explorer.lessons.homework.likeness import likeness, paired, reworded, same_but_for_spelling
from kernel_explorer.lessons.homework.outline import Outline, StepOutline, is_same_lesson, pair_steps
from kernel_explorer.lessons.homework.revisions import same_option
from kernel_explorer.lessons.lesson import Lesson, Option, Question
from kernel_explorer.lessons.progress import digest, had_key, step_keys


@dataclass(frozen=True, eq=False)
class Placed:
    """A step that the student received."""

    index: int  # in the lesson
    received: StepOutline
    work: StepWork | None  # with a choice in the lesson's words


@dataclass(frozen=True, eq=False)
class Placing:
    steps: tuple[Placed, ...]  # in the order in which the student had them
    strays: tuple[StepWork, ...]  # for which the lesson has no step
    is_exact: bool  # the lesson is the very edition that was answered
    unchanged: int  # steps that are as the student had them


def place(hand_in: HandIn, lesson: Lesson, outline: Outline) -> Placing | None:
    """None if it is for another lesson. `outline` is the lesson's."""
    edition = hand_in.edition
    if edition is None:
        return _place_version_1(hand_in, lesson, outline)
    if not is_same_lesson(lesson, outline, hand_in.lesson, edition):
        return None
    works, steps = {work.key: work for work in hand_in.steps}, []
    for old, new in sorted(pair_steps(edition, outline).items()):
        received = edition.steps[old]
        work = works.pop(received.id, None)
        asked, question = received.question, outline.steps[new].question
        if lesson.id_from_title and asked and question and len(asked.options) == len(question.options):
            # Without ids, an option whose words are all new can be known only by its place.
            options = (replace(old, id=now.id) for old, now in zip(asked.options, question.options, strict=True))
            asked = replace(asked, options=tuple(options))
        steps.append(Placed(new, received, work and in_words_of(question, work, asked)))
    alike = sum(each.received.matches(outline.steps[each.index]) for each in steps)
    return Placing(tuple(steps), tuple(works.values()), edition.matches(outline), alike)


def in_words_of(question: Question | None, work: StepWork, asked: Question | None = None) -> StepWork:
    """The work, with each chosen option as `question` words it. `asked` is the question as it was, if that is known."""
    answers = work.answers
    if not (question and answers and answers.kind == question.kind == "choice"):
        return work

    def now(text: str) -> str:
        return same_option(asked or Question("choice", "", (Option(text),)), question, text) or text

    return replace(work, answers=Answers("choice", now(answers.first), now(answers.final)))


def _place_version_1(hand_in: HandIn, lesson: Lesson, outline: Outline) -> Placing | None:
    """It names only the steps that have work, by their titles and a digest. It is taken to have had them all."""
    title = hand_in.lesson
    known_by_title = lesson.id_from_title and reworded(title, lesson.title)
    if not (known_by_title or title == lesson.title or digest(title) == lesson.id):
        return None
    keys = step_keys(lesson)

    def score(work_index: int, index: int) -> float:
        work, step = hand_in.steps[work_index], lesson.steps[index]
        if work.key == keys[index]:
            return 4
        fits = (work.scene is None or step.goal) and (work.answers is None or step.question)
        if not (fits and had_key(step, work.key, title, work.title)):
            return 0
        return 3 if work.key == step.id else 1 + likeness(work.title, step.title)

    pairs = paired(range(len(hand_in.steps)), range(len(lesson.steps)), score)
    works = {index: hand_in.steps[work_index] for work_index, index in pairs.items()}
    steps = tuple(
        Placed(index, received, in_words_of(received.question, works[index]) if index in works else None)
        for index, received in enumerate(outline.steps)
    )
    strays = tuple(work for work_index, work in enumerate(hand_in.steps) if work_index not in pairs)
    return Placing(steps, strays, not strays, len(pairs))


def still_asks(question: Question, asked: Question) -> bool:
    """Whether a student's answer to `asked` stands for `question` too. Neither need have its key."""
    return question.kind == asked.kind and (
        question.id == asked.id or same_but_for_spelling(question.prompt, asked.prompt)
    )
