"""A step as an audience sees it: its key formula and one line, or its whole text if it has no scene."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from kernel_explorer.lessons.lesson import Step
from kernel_explorer.lessons.prose import TextBlock, TextRun
from kernel_explorer.lessons.reading import StepReading
from kernel_explorer.lessons.typeset import ON_SCREEN, SIZE, typeset

TEXT_MARGINS = 0.06, 0.025  # round a whole text, as shares of the screen's width and height
LEAST_PICTURE = 8  # the height that a picture there may take before the type shrinks, in sizes of type
_ROOM = 60, 31  # for that text on a 16:9 screen, in sizes of a type that is 1/40 of its height
_CHARACTER, _LINE, _GAP = 0.55, 1.42, 0.65  # likewise
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.?!](?=\s|$)")


def key_formula(step: Step, reading: StepReading) -> str:
    """By default, the first displayed formula that no fold hides."""
    shown = (block.runs[0].content for block in _unfolded(step, reading) if block.kind == "display")
    return step.slide.formula or re.sub(r"\s*\\text\{[.,;:]\}$", "", next(shown, ""))


def key_line(step: Step, reading: StepReading) -> tuple[TextRun, ...]:
    """By default, the first sentence of the text or else of the task."""
    if step.slide.line:
        return in_one_line(reading.blocks(step.slide.line))
    return first_sentence([*_unfolded(step, reading), *reading.blocks(step.task)])


def whole_text(step: Step, reading: StepReading) -> tuple[TextBlock, ...]:
    """An audience cannot open a fold, so each is a heading."""
    blocks = (*reading.blocks(step.text), *reading.blocks(step.task))
    return tuple(replace(block, kind="heading") if block.kind == "fold" else block for block in blocks)


def is_too_long(step: Step) -> bool:
    """Whether the whole text needs smaller type than a hall can read. The type can shrink a fifth beyond this."""
    reading, question = StepReading({}), step.question
    blocks = list(whole_text(step, reading))
    if question:
        answers = max(question.explanation, "\n\n".join(each.text for each in question.options), key=len)
        blocks += reading.blocks(f"{question.prompt}\n\nThe answer.\n\n{answers}")
    return sum(map(_height, blocks)) > _ROOM[1]


def _height(block: TextBlock) -> float:
    """An estimate, in sizes of type."""
    width, tallest, pictures = 0.0, _LINE, 0
    for run in block.runs:
        if run.kind in ON_SCREEN:
            formula, zoom = typeset(run.content, run.kind == "display"), ON_SCREEN[run.kind] / SIZE
            width, tallest = width + min(_ROOM[0], zoom * formula.width), max(tallest, zoom * formula.height)
        elif run.kind == "picture":
            pictures += 1
        else:
            width += _CHARACTER * len(run.content)
    gap = {"heading": 2.5 * _GAP, "item": _GAP / 2}.get(block.kind, _GAP)
    return gap + math.ceil(width / _ROOM[0]) * tallest + pictures * LEAST_PICTURE


def in_one_line(blocks: Sequence[TextBlock]) -> tuple[TextRun, ...]:
    runs = (run for block in blocks for run in (TextRun("text", " "), *block.runs) if run.kind != "picture")
    return tuple(replace(run, kind="formula") if run.kind == "display" else run for run in runs)[1:]


def first_sentence(blocks: Sequence[TextBlock]) -> tuple[TextRun, ...]:
    runs = in_one_line([block for block in blocks if block.kind in ("paragraph", "item")][:1])
    for i, run in enumerate(runs):
        if run.kind == "text" and (end := _SENTENCE_END.search(run.content)):
            return *runs[:i], replace(run, content=run.content[: end.end()])
        if run.kind == "formula" and re.search(r"\\text\{[.?!]\}$", run.content):
            return runs[: i + 1]
    return runs


def _unfolded(step: Step, reading: StepReading) -> list[TextBlock]:
    return list(takewhile(lambda block: block.kind != "fold", reading.blocks(step.text)))
