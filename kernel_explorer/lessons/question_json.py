"""The `question` entry of a lesson's step."""

from dataclasses import asdict
from typing import Any

from kernel_explorer.errors import InputError
from kernel_explorer.files.typed_json import checked_keys, paragraphs, typed
from kernel_explorer.lessons.identity import id_from_json
from kernel_explorer.lessons.lesson import MAX_MARKS, Option, Question, QuestionKind

_KEYS = {
    "kind",
    "prompt",
    "options",
    "answer",
    "within",
    "unit",
    "accept",
    "explanation",
    "while_asking",
    "id",
    "reworded_as",
    "marks",
    "short",
}


def question_from_json(value: Any) -> Question:
    entries = checked_keys(value, "question", _KEYS)
    return Question(
        typed(entries.get("kind"), QuestionKind, "question.kind"),
        paragraphs(entries.get("prompt", ""), "question.prompt"),
        tuple(map(_option, typed(entries.get("options", []), list, "question.options"))),
        _as_typed(entries.get("answer", ""), "question.answer"),
        _as_typed(entries.get("within", ""), "question.within"),
        typed(entries.get("accept", []), tuple[str, ...], "question.accept"),
        paragraphs(entries.get("explanation", ""), "question.explanation"),
        typed(entries.get("while_asking"), dict | None, "question.while_asking"),
        typed(entries.get("unit", ""), str, "question.unit"),
        id_from_json(entries.get("id", "")),
        typed(entries.get("reworded_as", ""), str, "question.reworded_as"),
        marks_from_json(entries.get("marks"), "question.marks"),
        typed(entries.get("short", False), bool, "question.short"),
    )


def question_to_json(question: Question) -> dict[str, Any]:
    options = [_filled(asdict(each)) | {"text": each.text} for each in question.options]
    shown = {} if question.while_asking is None else {"while_asking": dict(question.while_asking)}
    return (
        _filled(asdict(question) | {"options": options, "accept": list(question.accept)})
        | shown
        | marks_to_json(question.marks)
    )


def marks_from_json(value: Any, where: str) -> float | None:
    marks = None if value is None else typed(value, float, where)
    if marks is not None and not 0 <= marks <= MAX_MARKS:
        raise InputError(f"{where} must be from 0 to {MAX_MARKS:,}.")
    return marks


def marks_to_json(marks: float | None) -> dict[str, float]:
    return {} if marks is None else {"marks": int(marks) if float(marks).is_integer() else marks}


def _option(value: Any) -> Option:
    entries = checked_keys(value, "an option", {"text", "right", "feedback", "id"})
    right = entries.get("right", False)
    return Option(
        typed(entries.get("text"), str, "an option's text"),
        right if isinstance(right, str) else typed(right, bool, "an option's right"),
        paragraphs(entries.get("feedback", ""), "an option's feedback"),
        id_from_json(entries.get("id", "")),
    )


def _as_typed(value: Any, where: str) -> str:
    return value if isinstance(value, str) else repr(typed(value, float, where)).removesuffix(".0")


def _filled(entries: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in entries.items() if value}
