"""How the student has done on each question and goal: the page that ends a lesson, and the signs in its contents."""

from kernel_explorer.lessons.homework.grading import Graded, Item
from kernel_explorer.lessons.homework.marking import Mark
from kernel_explorer.lessons.lesson import Lesson
from kernel_explorer.lessons.prose import TextBlock, TextRun

STEP = "step "  # a link to a step, followed by its index


def tally(graded: Graded) -> str:
    """'3 of 4 questions answered, 2 right at the first try, 1 of 2 goals met.'"""
    asked, goals = ([mark for item, mark in graded.marks.items() if item.kind == kind] for kind in ("question", "goal"))
    marked = [mark for mark in asked if mark.counts]
    right, parts = sum(mark.right is True for mark in marked), []
    if asked:
        parts.append(f"{sum(mark.done for mark in asked)} of {len(asked)} questions answered")
    if marked and len(marked) == len(asked):
        parts.append(f"{right} right at the first try")
    elif marked:
        parts.append(f"{right} of {len(marked)} right (your teacher marks the rest)")
    if goals:
        parts.append(f"{sum(mark.right is True for mark in goals)} of {len(goals)} goals met")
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


def signs(graded: Graded, index: int) -> str:
    """The signs, such as ✓, of a step's question and goal, as in the results."""
    results = (_result(item, mark) for item, mark in graded.marks.items() if item.index == index)
    return " ".join(sign for sign, _ in results)


def _result(item: Item, mark: Mark) -> tuple[str, str]:
    """The sign for a mark, and the same in words."""
    if item.kind == "goal" and mark.right:
        return "✓", "goal met" if mark.done else "goal met, but meet it again to hand it in"
    if item.kind == "goal":
        return "○", "goal not met"
    if mark.revealed:
        return "✗", "revealed"
    if not mark.done:
        return "○", "not answered"
    if mark.right is None:
        return "●", "answered"
    if mark.right:
        return "✓", "right"
    return ("◐", "partly right at first") if mark.earned else ("✗", "wrong at first")
