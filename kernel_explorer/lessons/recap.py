"""The page that ends a lesson: how the student did on each question and goal."""

from kernel_explorer.lessons.homework.grading import Graded, Item, Mark
from kernel_explorer.lessons.lesson import Lesson
from kernel_explorer.lessons.prose import TextBlock, TextRun

STEP = "step "  # a link to a step, followed by its index


def tally(graded: Graded) -> str:
    """'2 of 3 questions right at the first try, and 1 of 2 goals met.'"""
    asked, goals = ([mark for item, mark in graded.marks.items() if item.kind == kind] for kind in ("question", "goal"))
    marked = [mark for item, mark in graded.marks.items() if item.kind == "question" and item.earns_mark]
    parts = [f"{sum(mark.done for mark in asked)} of {len(asked)} questions answered"] * bool(asked)
    if marked and len(marked) == len(asked):
        parts.append(f"{sum(mark.right is True for mark in marked)} right at the first try")
    elif marked:
        parts.append(
            f"{sum(mark.right is True for mark in marked)} of {len(marked)} right (your teacher marks the rest)"
        )
    parts += [f"{sum(mark.right is True for mark in goals)} of {len(goals)} goals met"] * bool(goals)
    return ", ".join(parts) + "."


def recap(lesson: Lesson, graded: Graded) -> list[TextBlock]:
    blocks, chapter = [TextBlock("paragraph", (TextRun("text", tally(graded), bold=True),))], ""
    blocks.append(TextBlock("aside", (TextRun("text", "Click a line to go back to its step."),)))
    for item, mark in graded.marks.items():
        if lesson.chapter_of(item.index) != chapter:
            chapter = lesson.chapter_of(item.index)
            blocks.append(TextBlock("heading", (TextRun("text", chapter),)))
        marker, result = _result(item, mark)
        title = TextRun("text", f"{item.index + 1}. {item.title} – ", link=f"{STEP}{item.index}")
        blocks.append(TextBlock("item", (title, TextRun("text", result, italic=True, link=title.link)), marker))
    return blocks


def _result(item: Item, mark: Mark) -> tuple[str, str]:
    if item.kind == "goal":
        return ("✓", "goal met") if mark.right else ("○", "goal not met")
    if not mark.done:
        return "○", "not answered"
    return ("●", "answered") if mark.right is None else ("✓", "right") if mark.right else ("✗", "wrong at first")
