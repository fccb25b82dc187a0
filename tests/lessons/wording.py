"""A step's words as a student reads them."""

from functools import cache

from kernel_explorer.lessons.catalogue import shipped_path
from kernel_explorer.lessons.lesson_file import read_lesson
from kernel_explorer.lessons.reading import read, state_after
from kernel_explorer.locations import resource


@cache
def steps_of(course):
    return read_lesson(shipped_path(course)).steps


def step_of(course, title):
    return next(step for step in steps_of(course) if step.title == title)


def recruiting():
    """A step of an earlier edition, whose goal is about one named point."""
    steps = read_lesson(resource("lessons", "editions", "margins", "1.9.0.kexl")).steps
    return next(step for step in steps if step.title == "Recruit a support vector")


def plain(blocks, numbers=None):
    lines = ([numbers[run.content] if run.kind == "number" else run.content for run in block.runs] for block in blocks)
    return "\n".join(map("".join, lines))


def words(step, moves):
    """The text, then the task's card."""
    reading = read(step, state_after(step, moves))
    return plain(reading.blocks(step.text) + reading.blocks(reading.task_text(step)), reading.numbers)
