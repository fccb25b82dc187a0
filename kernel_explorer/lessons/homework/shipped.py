"""Homework that comes from the shipped courses, whose answers every install holds."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from kernel_explorer.errors import InputError
from kernel_explorer.files.typed_json import paragraphs
from kernel_explorer.lessons.catalogue import shipped_document, shipped_names, shipped_path
from kernel_explorer.lessons.homework.collecting import Submission
from kernel_explorer.lessons.homework.hand_in import HandIn
from kernel_explorer.lessons.lesson import Lesson
from kernel_explorer.lessons.progress import digest

_LOOKED_AT = 5  # hand-ins


def practice_notice(lesson: Lesson) -> str:
    """Empty unless the lesson is a shipped course, or has questions or goals from one."""
    if shipped_name(lesson.id):
        return "This course comes with the app, so its answers are public: it is for practice, not for credit."
    public = {words for name in shipped_names() for words in _work_in(shipped_document(name))}
    steps = [
        str(index + 1)
        for index, step in enumerate(lesson.steps)
        if (step.goal and step.task in public) or (step.question and step.question.prompt in public)
    ]
    if not steps:
        return ""
    named = f"Step {steps[0]} comes" if len(steps) == 1 else f"{len(steps)} of its steps come"
    return f"{named} from a course of the app, whose answers are public: that is for practice, not for credit."


def shipped_name(lesson_id: str) -> str | None:
    """The name of the shipped lesson that has this id."""
    for name in shipped_names():
        document = shipped_document(name)
        if lesson_id == (document.get("id") or digest(document.get("title"))):
            return name
    return None


def shipped_name_of(hand_in: HandIn) -> str | None:
    return shipped_name(hand_in.edition.lesson if hand_in.edition else digest(hand_in.lesson))


def shipped_lesson_of(submissions: Iterable[Submission]) -> Path | None:
    """The shipped course that the first few readable hand-ins are all for, if there is one."""
    names = []
    for submission in submissions:
        with suppress(InputError):
            names.append(shipped_name_of(submission.read()))
        if len(names) == _LOOKED_AT:
            break
    return shipped_path(names[0]) if len(set(names)) == 1 and names[0] else None


def _work_in(document: dict[str, Any]) -> list[str]:
    """The words of a lesson's questions and goals."""
    try:
        steps = document["steps"]
        found = [step["question"]["prompt"] for step in steps if "question" in step]
        return [paragraphs(each, "") for each in found + [step["task"] for step in steps if "goal" in step]]
    except (KeyError, TypeError, InputError):
        return []
