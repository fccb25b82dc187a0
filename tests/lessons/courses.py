"""What every course in the catalogue must satisfy."""

from kernel_explorer.lessons.catalogue import shipped_path
from kernel_explorer.lessons.lesson_file import read_lesson
from kernel_explorer.lessons.moves import sliders
from kernel_explorer.lessons.replay import unverified


def assert_tasks_and_solutions(course):
    """Every step has a task, and every goal a solution within the sliders' ranges."""
    lesson = read_lesson(shipped_path(course))
    for index, step in enumerate(lesson.steps):
        assert step.task and not unverified(lesson, index), step.title
        for name, value in step.goal.solution.items() if step.goal else ():
            if ref := sliders(step.scene).get(name):
                assert ref.parameter.slider.low <= value <= ref.parameter.slider.high, step.title
