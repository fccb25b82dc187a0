"""Conditions written as text: 'test_error < 8%; edited_points = 0'."""

import re

from kernel_explorer.errors import InputError
from kernel_explorer.lessons.lesson import COMPARISONS, Condition
from kernel_explorer.lessons.measures import find_measure
from kernel_explorer.parameters import parse_number

_CONDITION = re.compile(rf"([^<>=]+)({'|'.join(COMPARISONS)})([^±%]+)(%?)\s*(?:±(.+))?")


def parse_condition(text: str) -> Condition:
    found = _CONDITION.fullmatch(text.strip().replace("≤", "<=").replace("≥", ">=").replace("+-", "±"))
    if not found:
        raise InputError(f"{text.strip()[:40]!r} is not a condition like test_error < 0.08.")
    name = " ".join(found[1].split())
    value, within = parse_number(found[3]) / (100 if found[4] else 1), parse_number(found[5] or "0")
    if not abs(value) + abs(within) < 1e300:
        raise InputError("A condition's value must be finite.")
    find_measure(name)
    return Condition(name, found[2], value, within)
