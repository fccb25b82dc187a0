"""A draft on disk. Unlike a lesson file it has no limits and may hold mistakes, so whatever is typed can be kept."""

from pathlib import Path

from kernel_explorer.files.typed_json import checked_keys, encoded, read_document, typed
from kernel_explorer.lessons import SUFFIX
from kernel_explorer.lessons.draft import Draft, DraftStep
from kernel_explorer.lessons.lesson_file import naming, read_lesson, step_from_json, step_to_json

VERSION = 1


def draft_bytes(draft: Draft) -> bytes:
    steps = [{"typed_goal": each.typed_goal, "step": step_to_json(each.step)} for each in draft.steps]
    return encoded({"format": "kernel-explorer draft", "version": VERSION, "title": draft.title, "steps": steps})


def read_draft(path: Path) -> Draft:
    """Up to 1.1.0 a draft was kept as a lesson file."""
    if path.suffix.lower() == SUFFIX:
        return Draft.of(read_lesson(path))
    document = read_document(path, "draft", VERSION)
    with naming(path.name):
        entries = checked_keys(document, "the draft", {"title", "steps"})
        listed = typed(entries.get("steps"), list, "steps")
        steps = [checked_keys(each, "a step", {"typed_goal", "step"}) for each in listed]
        return Draft(
            typed(entries.get("title"), str, "title"),
            tuple(
                DraftStep(step_from_json(each.get("step")), typed(each.get("typed_goal"), str | None, "typed_goal"))
                for each in steps
            ),
        )
