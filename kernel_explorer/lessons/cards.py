"""The words on a step's two cards: its task, and its question."""

from dataclasses import replace

from kernel_explorer.lessons.answers import Answer, Marking
from kernel_explorer.lessons.lesson import Question, Step
from kernel_explorer.lessons.links import linked
from kernel_explorer.lessons.prose import TextBlock, TextRun, literal
from kernel_explorer.lessons.reading import StepReading

Blocks = tuple[TextBlock, ...]


def task_words(step: Step, reading: StepReading) -> Blocks:
    word = "Try it. " if step.goal is None else "✓ Done. " if reading.met else "Goal. "
    return _led_by(word, reading.blocks(reading.task_text(step))) + reading.shortfall


def prompt_words(question: Question, reading: StepReading) -> Blocks:
    return _led_by("Question. " if question.while_asking == {} else "Predict. ", reading.blocks(question.prompt))


def reveal_words(question: Question, reading: StepReading, answer: Answer | None, marking: Marking) -> Blocks:
    """The verdict first, then why. `answer` is None where a presenter has revealed it without one."""
    word = "" if answer is None else {True: "✓ Right. ", False: "✗ Not quite. ", None: "● Recorded. "}[marking.right]
    return _led_by(word, reading.blocks(marking.remark)) + linked(reading.blocks(question.explanation), terms=False)


def asked_words(question: Question, reading: StepReading, answer: Answer | None, marking: Marking) -> Blocks:
    """A reminder of the question and, unless the verdict repeats it, of what the student said."""
    said = "" if answer is None or question.on_picture else answer if question.kind == "choice" else literal(answer)
    repeated = question.kind == "choice" and marking.right
    blocks = reading.blocks((question.prompt + f" You said: {said}" * (not repeated)) * bool(said))
    return tuple(replace(block, kind="aside") if block.kind == "paragraph" else block for block in blocks)


def _led_by(word: str, blocks: Blocks) -> Blocks:
    lead = (TextRun("text", word, bold=True),) * bool(word)
    if blocks and blocks[0].kind == "paragraph":
        return linked((TextBlock("paragraph", lead + blocks[0].runs), *blocks[1:]), terms=False)
    return linked((*[TextBlock("paragraph", lead)] * bool(word), *blocks), terms=False)
