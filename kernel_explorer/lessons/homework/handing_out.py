"""Giving a lesson to students, so that their hand-ins can be graded against it later."""

from dataclasses import replace

from kernel_explorer.errors import InputError
from kernel_explorer.lessons.homework.dealing import with_sound_seeds
from kernel_explorer.lessons.homework.editions import identified, keep_on_this_computer, known_editions
from kernel_explorer.lessons.homework.student_copy import student_copy
from kernel_explorer.lessons.lesson import Lesson


def handed_out(lesson: Lesson, with_answers: bool = False) -> Lesson:
    """Under the ids of its earlier editions, and without those editions."""
    lesson = identified(lesson, known_editions(lesson))
    return replace(lesson, editions=()) if with_answers else student_copy(with_sound_seeds(lesson))


def record_edition(lesson: Lesson) -> list[str]:
    """Keep what was handed out on this computer. Returns a note for the author if that failed."""
    try:
        if not lesson.student_copy:
            keep_on_this_computer(identified(lesson, known_editions(lesson)))
    except InputError as error:
        return [f"This edition is not on record, so keep the lesson as it is now, to grade with. {error}"]
    return []
