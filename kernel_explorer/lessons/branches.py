"""Text that follows the scene: {if margin > 3}wide{else if has margin}narrow{else}no band{end}."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from kernel_explorer.errors import InputError
from kernel_explorer.lessons.lesson import Condition
from kernel_explorer.lessons.measures import find_measure, parse_condition
from kernel_explorer.lessons.prose import TextBlock, TextRun, contents


@dataclass
class _Choice:
    """An {if} whose {end} is still to come."""

    decided: bool  # no later branch can be shown
    showing: bool = False
    has_else: bool = False


def tests_in(texts: tuple[str, ...]) -> dict[str, tuple[Condition, ...]]:
    """What follows each 'if' in these texts, with the conditions that must all hold for it."""
    markers = (_marker(run.content) for run in contents(texts, "branch"))
    return {test: conditions_in(test) for _, test in markers if test}


def chosen(blocks: Sequence[TextBlock], truths: Mapping[str, bool]) -> tuple[TextBlock, ...]:
    """The blocks with only the branches that hold. A choice whose test is not in `truths` is shown as '…'."""
    pending: list[_Choice] = []
    kept = []
    for block in blocks:
        visible, runs = all(choice.showing for choice in pending), []
        for run in block.runs:
            if run.kind == "branch":
                runs += _follow(run, pending, truths)
            elif all(choice.showing for choice in pending):
                runs.append(run)
        if not any(run.kind == "branch" for run in block.runs):
            if visible:
                kept.append(block)
        elif spaced := _single_spaced(runs):
            kept.append(replace(block, runs=spaced))
    if pending:
        raise InputError("an {if …} has no {end}.")
    return tuple(kept)


def _follow(marker: TextRun, pending: list[_Choice], truths: Mapping[str, bool]) -> list[TextRun]:
    """Bring `pending` past this marker. Returns what stands in for a choice that cannot be made yet."""
    word, test = _marker(marker.content)
    if word == "if":
        pending.append(_Choice(decided=not all(choice.showing for choice in pending)))
    elif not pending:
        raise InputError(f"{{{word}}} has no {{if …}} before it.")
    if word == "end":
        pending.pop()
        return []
    choice = pending[-1]
    if choice.has_else:
        raise InputError("only {end} can follow {else}.")
    holds = truths.get(test) if test else True
    if choice.decided:
        holds = False
    choice.showing, choice.decided, choice.has_else = bool(holds), choice.decided or holds is not False, not test
    return [TextRun("text", "…")] if holds is None else []


def _marker(content: str) -> tuple[str, str]:
    """The keyword of a marker such as {if …}, and its test if it has one."""
    if content in ("else", "end"):
        return content, ""
    for word in ("if", "else if"):
        if content.startswith(f"{word} "):
            return word, content.removeprefix(f"{word} ")
    raise InputError(f"{{{content[:40]}}} is not one of {{if …}}, {{else if …}}, {{else}} and {{end}}.")


@lru_cache(maxsize=200)
def conditions_in(test: str) -> tuple[Condition, ...]:
    return tuple(_condition(part.strip()) for part in test.split(";"))


def _condition(text: str) -> Condition:
    if not text.startswith("has "):
        return parse_condition(text)
    name = text.removeprefix("has ")
    find_measure(name)
    return Condition(name, ">=", -math.inf)  # which holds for every value


def _single_spaced(runs: list[TextRun]) -> tuple[TextRun, ...]:
    """The runs without the spaces that stood round a branch that is left out."""
    spaced: list[TextRun] = []
    for run in runs:
        if run.kind == "text" and (not spaced or spaced[-1].content.endswith(" ")):
            run = replace(run, content=run.content.lstrip(" "))
        if run.content:
            spaced.append(run)
    if spaced and spaced[-1].kind == "text":
        spaced[-1] = replace(spaced[-1], content=spaced[-1].content.rstrip(" "))
    return tuple(run for run in spaced if run.content)
