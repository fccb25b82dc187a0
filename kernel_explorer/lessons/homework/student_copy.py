"""A lesson without its answers."""

from dataclasses import replace

from kernel_explorer.lessons.goals import counted_edits
from kernel_explorer.lessons.lesson import Goal, Lesson, Option, Question, Step
from kernel_explorer.lessons.numbers import unit_of


def student_copy(lesson: Lesson) -> Lesson:
    """Feedback, explanations, checks and the words for a met goal go too, since they tell the answer. Hints stay."""
    return Lesson(lesson.title, tuple(map(_without_answers, lesson.steps)), student_copy=True, id=lesson.id)


def as_asked(question: Question) -> Question:
    """What a student sees of a question before answering."""
    options = tuple(Option(each.text, id=each.id) for each in question.options)
    return Question(question.kind, question.prompt, options, unit=unit_of(question), id=question.id)


def _without_answers(step: Step) -> Step:
    question, goal = step.question, step.goal
    if question:
        short = question.kind == "text" and not question.is_written
        within = question.within if question.on_picture else ""
        question = replace(
            as_asked(question), within=within, while_asking=question.while_asking, marks=question.marks, short=short
        )
    if goal:
        goal = Goal(goal.conditions, counts=counted_edits(step), marks=goal.marks)
    return replace(step, question=question, goal=goal, checks=()).without_unused_pictures()
