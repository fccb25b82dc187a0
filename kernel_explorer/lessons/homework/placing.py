"""Placing a hand-in's work on the steps of a lesson, which need not be the edition that it answered."""

from dataclasses import dataclass, replace
from functools import lru_cache

from kernel_explorer.lessons.homework.hand_in import Answers, HandIn, StepWork
from kernel_explorer.lessons.homework.likeness import extends, likeness, paired, same_but_for_spelling
from kernel_explorer.lessons.homework.outline import Outline, StepOutline, is_same_lesson, pair_steps
from kernel_explorer.lessons.homework.revisions import options_by_words_or_place, same_option
from kernel_explorer.lessons.identity import short_id
from kernel_explorer.lessons.lesson import Lesson, Option, Question
from kernel_explorer.lessons.progress import digest, had_key, step_keys

_keys_of = lru_cache(8)(step_keys)  # a class asks for the same ones once for each hand-in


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
    """A hand-in's work, put on the steps of the lesson with this outline. None if it is for another lesson."""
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
        if lesson.id_from_title and asked and question:
            ids = {i: question.options[j].id for i, j in options_by_words_or_place(asked, question).items()}
            asked = replace(
                asked, options=tuple(replace(each, id=ids.get(i, "")) for i, each in enumerate(asked.options))
            )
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
    """Version 1 names only the steps that have work, by title and digest. The student is taken to have had all."""
    title = hand_in.lesson
    known_by_title = lesson.id_from_title and (
        same_but_for_spelling(title, lesson.title) or extends(title, lesson.title)
    )
    if not (known_by_title or title == lesson.title or digest(title) == lesson.id):
        return None
    keys = _keys_of(lesson)

    def score(work_index: int, index: int) -> float:
        work, step = hand_in.steps[work_index], lesson.steps[index]
        if work.key in keys:
            return 4 if work.key == keys[index] else 0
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
    if question.kind != asked.kind:
        return False
    without_ids = all(each.id == short_id(each.kind, each.prompt) for each in (question, asked))
    return question.id == asked.id or (without_ids and same_but_for_spelling(question.prompt, asked.prompt))
