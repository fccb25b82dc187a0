"""A step as an audience sees it: its key formula, and one line."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from kernel_explorer.lessons.lesson import Step
from kernel_explorer.lessons.prose import TextBlock, TextRun
from kernel_explorer.lessons.reading import StepReading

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
