"""The words on a step's two cards: its task, and its question."""

from dataclasses import replace

from kernel_explorer.lessons.answers import Answer, Marking
from kernel_explorer.lessons.homework.hand_in import StepWork
from kernel_explorer.lessons.lesson import Goal, Question, Step, worth_words
from kernel_explorer.lessons.links import linked
from kernel_explorer.lessons.numbers import unit_of, with_unit
from kernel_explorer.lessons.prose import TextBlock, TextRun, literal
from kernel_explorer.lessons.reading import StepReading

Blocks = tuple[TextBlock, ...]


def task_words(step: Step, reading: StepReading, reached: bool = False) -> Blocks:
    """`reached` says that the goal has been met at some time, which keeps its mark."""
    if reached and not reading.met:
        kept = _aside("You met this goal, and that stays on record. The scene has changed since.")
        return _led_by("✓ Done earlier. ", reading.blocks(step.task)) + kept
    word = "Try it. " if step.goal is None else "✓ Done. " if reading.met else "Goal. "
    return _led_by(word, reading.blocks(reading.task_text(step)))


def marks_words(asked: Question | Goal | None) -> Blocks:
    return _aside(f"{worth_words(asked.marks)}.") if asked and asked.marks is not None else ()


def obstacle_words(reading: StepReading) -> Blocks:
    return _aside(literal(f"Not yet: {reading.obstacle}.")) if reading.obstacle else ()


def hint_words(reading: StepReading) -> Blocks:
    return _led_by("Hint. ", reading.blocks(reading.hint)) if reading.hint else ()


def prompt_words(question: Question, reading: StepReading) -> Blocks:
    return _led_by("Predict. " if question.is_prediction else "Question. ", reading.blocks(question.prompt))


def miss_words(reading: StepReading, marking: Marking) -> Blocks:
    """What follows a first miss, while the question stays open."""
    return _led_by("✗ Not quite. ", reading.blocks(f"{marking.first_remark} Try once more."))


def reveal_words(question: Question, reading: StepReading, answer: Answer | None, marking: Marking) -> Blocks:
    """The verdict first, then why. `answer` is None where a presenter has revealed it without one."""
    word = "" if answer is None else {True: "✓ Right. ", False: "✗ Not quite. ", None: "● Recorded. "}[marking.right]
    return _led_by(word, reading.blocks(marking.remark)) + linked(reading.blocks(question.explanation), terms=False)


def asked_words(question: Question, reading: StepReading, answer: Answer | None, marking: Marking) -> Blocks:
    """A reminder of the question and, unless the verdict repeats it, of what the student said."""
    if answer is None or question.on_picture:
        return ()
    if question.is_written:
        lines = [TextBlock("aside", (TextRun("text", line),)) for line in answer.splitlines() if line.strip()]
        return (*_aside(f"{question.prompt} You said:", reading), *lines)
    repeated = question.kind == "choice" and marking.right
    return _aside(question.prompt if repeated else f"{question.prompt} You said: {_said(question, answer)}", reading)


def counting_words(question: Question, reading: StepReading, work: StepWork, asking: bool) -> Blocks:
    """Which answer counts."""
    if work.revealed:
        return _aside("The answer was revealed while presenting, so this question earns no mark.")
    if work.answers is None:
        return _aside(". ".join(filter(None, [worth_words(question.marks), "Only your first answer counts."])))
    if not asking and work.answers.first == work.answers.final:
        return marks_words(question)
    needs_no_quote = question.on_picture or question.is_written or (asking and question.kind == "choice")
    first = "" if needs_no_quote else f", “{_said(question, work.answers.first)}”,"
    return _aside(f"Your first answer{first} is the one that counts.", reading)


def _said(question: Question, answer: Answer) -> str:
    return answer if question.kind == "choice" else literal(with_unit(answer, unit_of(question)))


def _aside(text: str, reading: StepReading | None = None) -> Blocks:
    blocks = (reading or StepReading({})).blocks(text)
    return tuple(replace(block, kind="aside") if block.kind == "paragraph" else block for block in blocks)


def _led_by(word: str, blocks: Blocks) -> Blocks:
    """The blocks with a bold word in front, if there is a word."""
    lead = (TextRun("text", word, bold=True),) if word else ()
    if blocks and blocks[0].kind == "paragraph":
        return linked((TextBlock("paragraph", lead + blocks[0].runs), *blocks[1:]), terms=False)
    return linked((TextBlock("paragraph", lead), *blocks) if word else blocks, terms=False)
