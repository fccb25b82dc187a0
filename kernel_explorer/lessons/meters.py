"""The meters that show a student how near a goal is.

A meter tells nothing that the task has not: a condition gets one only if the task states its target. So a guard
against cheating stays hidden, and so does a puzzle's answer.
"""

import math
import re
from dataclasses import dataclass
from functools import lru_cache

from kernel_explorer.formatting import number
from kernel_explorer.lessons.lesson import Condition
from kernel_explorer.lessons.measures import SETUP, find_measure, meaning, wording
from kernel_explorer.lessons.prose import contents

_NEEDS = {"<": "under ", "<=": "at most ", ">": "over ", ">=": "at least ", "=": ""}
_NAMES = re.compile(r"\b(?:point|class|feature|component|line|step) \d+|[_^](?:\d|\{[^{}]*\})", re.IGNORECASE)
_NUMBER = re.compile(r"(?<![\w.])(-?(?:\d+(?:,\d{3})*(?:\.\d+)?|\.\d+)(?:e-?\d{1,3})?)(\s*(?:\\?%|per ?cent))?")


@dataclass(frozen=True)
class Meter:
    """Places along its track run from 0 to 1."""

    name: str
    now: str
    target: str
    holds: bool
    place: float | None  # None while there is no value
    zone: tuple[float, float]  # where the condition holds

    def __str__(self) -> str:
        return f"{self.name}: {self.now}. Target: {self.target}."


@lru_cache(16)
def metered(task: str, conditions: tuple[Condition, ...]) -> tuple[Condition, ...]:
    """The conditions that get a meter.

    A task can hold a guard's number by chance. So there is none for the scene's setup, where most guards are, none for
    a bare 0, and none where two different live numbers have the same target.
    """
    stated = _numbers_in(task)

    def is_stated(value: float) -> bool:
        return any(math.isclose(value, each, rel_tol=1e-9) for each in stated)

    results = [each for each in conditions if _key(each) not in SETUP]
    return tuple(
        each
        for each in results
        if is_stated(each.value)
        and (each.value or (each.within and is_stated(each.within)))
        and all(_key(other) == _key(each) for other in results if other.value == each.value)
    )


def meter(condition: Condition, value: float) -> Meter:
    target, within = condition.value, condition.within
    low = 0.0 if condition.comparison[0] == "<" else _place(condition, target - within)
    high = 1.0 if condition.comparison[0] == ">" else _place(condition, target + within)
    name = meaning(condition.measure).removeprefix("the ")
    return Meter(
        name[0].upper() + name[1:] if re.match("[a-z]{2}", name) else name,
        value_words(condition, value),
        target_words(condition),
        condition.holds(value),
        None if math.isnan(value) else _place(condition, value),
        (low, high),
    )


def value_words(condition: Condition, value: float) -> str:
    """With more digits where a miss would read like the target."""
    if math.isnan(value):
        return "no value"
    words = wording(condition.measure, value)
    looks_met = words == wording(condition.measure, condition.value) and not condition.holds(value)
    return _exactly(condition, value) if looks_met else words


def target_words(condition: Condition) -> str:
    words = _NEEDS[condition.comparison] + _exactly(condition, condition.value)
    if condition.comparison == "=" and condition.within > 1e-6 * abs(condition.value):
        words += f" ± {_exactly(condition, condition.within)}"
    return words


def _key(condition: Condition) -> str:
    return condition.measure.split()[0]


def _exactly(condition: Condition, amount: float) -> str:
    return f"{number(100 * amount, 8)}%" if find_measure(condition.measure)[0].is_share else number(amount, 8)


def _numbers_in(task: str) -> list[float]:
    """Not those that name something, as in 'point 5', x_1 or R^2."""
    words = " ".join(run.content for run in contents((task,), "text", "code", "formula", "display"))
    found = _NUMBER.findall(_NAMES.sub(" ", words.replace("−", "-")))
    return [float(digits.replace(",", "")) / (100 if per_cent else 1) for digits, per_cent in found]


def _place(condition: Condition, value: float) -> float:
    """A share fills the track evenly. Any other number has its target in the middle, and never runs off the ends."""
    target = condition.value
    if find_measure(condition.measure)[0].is_share:
        return min(1.0, max(0.0, value))
    if math.isinf(value):
        return float(value > 0)
    if target > 0:
        return max(0.0, value) / (max(0.0, value) + target)
    gap, scale = value - target, abs(target) / 4 or 10 * condition.within
    return 0.5 + 0.5 * gap / (abs(gap) + scale)
