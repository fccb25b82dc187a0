"""The ids of a lesson, its steps, its questions and their options. Students' work is tied to these, not to words.

The editor makes ids at random and keeps them through every change. Whatever a file leaves without an id takes one
from its words. For a lesson and its steps, those are the keys under which versions up to 1.6.0 kept progress.
"""

import re
import uuid
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from kernel_explorer.errors import InputError
from kernel_explorer.files.typed_json import typed
from kernel_explorer.lessons.lesson import Lesson, Question
from kernel_explorer.lessons.progress import digest, step_keys

_ID = re.compile(r"[A-Za-z0-9_.-]{0,64}")


def new_id() -> str:
    return uuid.uuid4().hex[:16]


def short_id(*words: str) -> str:
    """An id for a question or an option, which need only differ from the few others of its step."""
    return digest(*words)[:8]


def id_from_json(value: Any) -> str:
    text: str = typed(value, str, "id")
    if not _ID.fullmatch(text):
        raise InputError("an id has up to 64 letters, digits, dots, hyphens and underscores.")
    return text


def with_ids(lesson: Lesson) -> Lesson:
    given = [step.id for step in lesson.steps]
    complete = all(given) and len(set(given)) == len(given)
    ids = given if complete else _distinct(given, step_keys(lesson))
    steps = tuple(
        replace(step, id=step_id, question=step.question and _question_with_ids(step.question))
        for step, step_id in zip(lesson.steps, ids, strict=True)
    )
    if lesson.id:
        return replace(lesson, steps=steps)
    return replace(lesson, steps=steps, id=digest(lesson.title), id_from_title=True)


def _question_with_ids(question: Question) -> Question:
    ids = _distinct([each.id for each in question.options], (short_id(each.text) for each in question.options))
    options = tuple(replace(each, id=option_id) for each, option_id in zip(question.options, ids, strict=True))
    return replace(question, options=options, id=question.id or short_id(question.kind, question.prompt))


def _distinct(given: list[str], from_words: Iterable[str]) -> list[str]:
    """An id that comes twice, as when a step is copied in the file, stays with the first."""
    ids: list[str] = []
    for own, spare in zip(given, from_words, strict=True):
        while spare in given or spare in ids:
            spare = digest(spare)
        ids.append(own if own and own not in ids else spare)
    return ids
