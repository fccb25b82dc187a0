"""A lesson without its answers."""

from dataclasses import replace

from kernel_explorer.lessons.lesson import Goal, Lesson, Option, Question, Step


def student_copy(lesson: Lesson) -> Lesson:
    """Feedback, explanations, checks and the words for a met goal go too, since they tell the answer. Hints stay."""
    return Lesson(lesson.title, tuple(map(_without_answers, lesson.steps)), student_copy=True)


def _without_answers(step: Step) -> Step:
    asked, goal = step.question, step.goal
    question = asked and Question(
        asked.kind,
        asked.prompt,
        tuple(Option(each.text) for each in asked.options),
        within=asked.within * asked.on_picture,
        while_asking=asked.while_asking,
    )
    bare = replace(step, question=question, goal=goal and Goal(goal.conditions), checks=())
    return bare.without_unused_pictures()
