"""Going on from one's own hand-in, as on another computer."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from kernel_explorer.errors import InputError
from kernel_explorer.lessons.homework.hand_in import HandIn, StepWork
from kernel_explorer.lessons.homework.outline import outline_of
from kernel_explorer.lessons.homework.placing import place
from kernel_explorer.lessons.homework.saved_work import SavedWork
from kernel_explorer.lessons.lesson import Lesson
from kernel_explorer.lessons.lesson_file import read_lesson


def edition_among(paths: Iterable[Path], hand_in: HandIn) -> Path | None:
    """The first of these lesson files that is the edition which the hand-in answered."""
    for path in paths:
        with suppress(InputError):
            lesson = read_lesson(path)
            placing = place(hand_in, lesson, outline_of(lesson))
            if placing and placing.is_exact:
                return path
    return None


def work_in(hand_in: HandIn, lesson: Lesson, saved: SavedWork) -> dict[int, StepWork]:
    """By the index of its step: whatever of the hand-in stands for this edition, on the points of `saved`."""
    if (placing := place(hand_in, lesson, outline_of(lesson))) is None:
        raise InputError(f"That hand-in is for another lesson, “{hand_in.lesson}”.")
    works = {
        each.index: saved.usable(each.index, each.work, each.received.question)
        for each in placing.steps
        if each.work and (each.received.dealt or each.received.scene).matches(saved.outline.steps[each.index].scene)
    }
    return {index: work for index, work in works.items() if work.begun}


def disagree(own: StepWork, handed: StepWork) -> bool:
    return bool(own.answers and handed.answers and own.answers.first != handed.answers.first)


def merged(own: StepWork, handed: StepWork, prefer_handed: bool) -> StepWork:
    """The work on this computer may be the later, so it stays unless the two disagree and the student says so."""
    first, second = (handed, own) if not own.begun or (prefer_handed and disagree(own, handed)) else (own, handed)
    if first.start or second.start:  # an answer and a scene must have had one start
        return first
    answered = first if first.answers or not second.answers else second
    revealed = answered.revealed if answered.answers else first.revealed or second.revealed
    return replace(first, answers=answered.answers, revealed=revealed, scene=first.scene or second.scene)
