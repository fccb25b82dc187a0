"""Reading the numbers of a number question: its key, its tolerance and a student's answer, all in its unit."""

import math
import re
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from kernel_explorer.drawing.mathematics import with_minus
from kernel_explorer.errors import InputError
from kernel_explorer.formatting import number
from kernel_explorer.lessons.lesson import Question
from kernel_explorer.lessons.measures import MEASURES, Measure
from kernel_explorer.parameters import parse_number

PER_CENT = "%"
_PER_CENT_WORDS = re.compile(r"\s*(?:%|％|per\s?cent)", re.IGNORECASE)
_THOUSANDS_SPACE = re.compile(r"(?<=\d)\s(?=\d{3}(?!\d|\s*/))")
_LIVE_TOLERANCE = 0.01  # relative, for a live number that is no count


class _Typed(NamedTuple):
    amount: str  # the text without the unit
    has_unit: bool  # whether it ended in the unit


def typed_number(text: str) -> float:
    """A finite number, a fraction such as 1/3, or a percentage."""
    amount, in_per_cent = _split_unit(text, PER_CENT)
    return _amount(amount) / 100 if in_per_cent else _amount(amount)


def is_live(question: Question) -> bool:
    """Whether a number question names a live number."""
    return question.answer.strip()[:1].isalpha()


def is_share(question: Question) -> bool:
    live = _live_number(question)
    return live.is_share if live else _split_unit(question.answer, PER_CENT).has_unit


def unit_of(question: Question) -> str:
    """What is shown beside the box."""
    if question.kind != "number":
        return ""
    return PER_CENT if is_share(question) or _PER_CENT_WORDS.fullmatch(question.unit) else question.unit.strip()


def fixed_key(question: Question) -> float:
    """The right answer of a question that names no live number, in its unit."""
    return _amount(_split_unit(question.answer, unit_of(question)).amount)


def live_key(question: Question, measured: float) -> float:
    """The right answer in the question's unit, from its live number's value."""
    return 100 * measured if unit_of(question) == PER_CENT else measured


def key_words(question: Question, key: float) -> str:
    """The right answer as it is told, with its unit."""
    live, unit = _live_number(question), unit_of(question)
    if live and live.is_share:
        return live.word(key / 100)
    amount = live.word(key) if live else _split_unit(question.answer, unit).amount
    return with_unit(with_minus(amount), unit)


def with_unit(text: str, unit: str) -> str:
    """A typed number, with the unit after it unless it has one."""
    if not unit or _split_unit(text, unit).has_unit or _split_unit(text, PER_CENT).has_unit:
        return text
    return text + unit if unit in (PER_CENT, "°") else f"{text} {unit}"


def tolerance(question: Question, key: float) -> float:
    """The tolerance in the question's unit. One in per cent is relative, unless per cent is that unit."""
    live, unit = _live_number(question), unit_of(question)
    if not question.within.strip():
        return _LIVE_TOLERANCE * abs(key) if live and not live.is_count else 0.0
    if unit != PER_CENT and _split_unit(question.within, PER_CENT).has_unit:
        return typed_number(question.within) * abs(key)
    return _amount(_split_unit(question.within, unit).amount)


def readings(question: Question, text: str) -> list[float]:
    """What a typed answer can mean, in the question's unit. Raises InputError if it is no number."""
    unit = unit_of(question)
    amount, has_unit = _split_unit(text, unit)
    if has_unit:
        return [_amount(amount)]
    if unit == PER_CENT:
        value = _amount(amount)
        return [value, 100 * value] if abs(value) <= 1 else [value]  # 0.94 and 47/50 are 94% too
    amount, in_per_cent = _split_unit(text, PER_CENT)
    if in_per_cent and unit:
        raise InputError(f"Give the answer in {unit}.")
    if in_per_cent and _PER_CENT_WORDS.search(question.prompt) and not is_live(question):
        return [typed_number(text), _amount(amount)]  # only its words say that the key is in per cent
    return [typed_number(text)]


def is_near(question: Question, key: float, text: str) -> bool:
    """Whether a typed answer is right. Without a tolerance, a live number is also right as it is told, rounded."""
    live, within = _live_number(question), tolerance(question, key)
    rounding = 1e-9 * max(abs(key), within, 1e-3 if live else 0.0)
    with suppress(InputError):
        given = readings(question, text)
        if any(abs(each - key) <= within + rounding for each in given):
            return True
        if live and not live.is_count and not question.within.strip():
            return readings(question, key_words(question, key))[0] in given
    return False


def direction_of_miss(question: Question, key: float, text: str) -> str:
    """Of the nearest thing that a wrong answer can mean. Empty if it is no number."""
    with suppress(InputError):
        nearest = min(readings(question, text), key=lambda each: abs(each - key))
        return "That is too high." if nearest > key else "That is too low."
    return ""


def with_tolerance_in_points(question: Question) -> Question:
    """Up to lesson format 2, a share's tolerance without a per cent sign was a fraction: 0.02 for two points."""
    with suppress(InputError):
        if question.kind == "number" and is_share(question) and 0 < (within := _amount(question.within)) < 0.5:
            return replace(question, within=number(100 * within, 12) + PER_CENT)
    return question


def _live_number(question: Question) -> Measure | None:
    return MEASURES.get(question.answer.split()[0]) if is_live(question) else None


def _split_unit(text: str, unit: str) -> _Typed:
    pattern = _PER_CENT_WORDS.pattern if unit == PER_CENT else r"\s*" + re.escape(unit)
    found = re.search(f"{pattern}$", text.strip(), re.IGNORECASE) if unit else None
    return _Typed(text.strip()[: found.start()], True) if found else _Typed(text.strip(), False)


def _amount(text: str) -> float:
    top, slash, bottom = _THOUSANDS_SPACE.sub("", text).replace("–", "-").partition("/")
    divisor = parse_number(bottom) if slash else 1
    if not (divisor and math.isfinite(value := parse_number(top) / divisor)):
        raise InputError(f"{text[:40]!r} is not a finite number.")
    return value
