"""Find's entries for the lessons' steps and the glossary's terms."""

import re
from collections.abc import Callable
from functools import partial

from kernel_explorer.files.typed_json import paragraphs
from kernel_explorer.lessons.catalogue import shipped_document, shipped_names, shipped_title
from kernel_explorer.locations import resource
from kernel_explorer.session.find.entry import Entry
from kernel_explorer.session.find.search import Index, words_of
from kernel_explorer.session.teaching.lessons import Lessons

ONLY_DEFINED = "Read it in the glossary."  # said of a term that nothing shows
_TERM = re.compile(r"\*\*(.+?)\.\*\* ")
_NOT_PROSE = re.compile(r"\$+[^$]*\$+|\{[^{}]*\}|\]\([^()]*\)")  # formulas, live numbers and the targets of links


def step_entries(lessons: Lessons) -> list[Entry]:
    """Only a step's title and text are searched, never its answers."""
    entries = []
    for name in shipped_names():
        lesson_title = shipped_title(name)
        for index, step in enumerate(shipped_document(name).get("steps", [])):
            text = paragraphs(step.get("text", ""), "text")
            body, taught = _NOT_PROSE.sub(" ", text), ", ".join(re.findall(r"\*\*([^*$]+)\*\*", text))
            about, start = f"Step {index + 1} of “{lesson_title}”.", partial(lessons.start, name, index)
            entries.append(
                Entry("Lesson step", step.get("title", ""), about, start, taught, body, "learn", replaces_lesson=False)
            )
    return entries


def term_entries(things: Index, show_glossary: Callable[[str], object]) -> list[Entry]:
    """A term opens the thing that goes by its name or, failing that, the step that has most to say of it."""
    entries = []
    for definition in resource("help", "glossary.md").read_text(encoding="utf-8").split("\n\n"):
        if not (found := _TERM.match(definition)):
            continue
        title, body = found[1], _NOT_PROSE.sub(" ", definition)
        term = partial(Entry, "Glossary", title, words=title, body=body, icon="term", definition=definition.strip())
        if target := _showing(things, title.split(",")[0]):
            about = f"See it in the {target.kind.lower()} “{target.title}”."
            entries.append(term(about, target.open, pictured=target.pictured, replaces_lesson=target.replaces_lesson))
        else:
            entries.append(term(ONLY_DEFINED, partial(show_glossary, title), replaces_lesson=False))
    return entries


def _showing(things: Index, term: str) -> Entry | None:
    if named := things.named(term):
        return min(named, key=lambda entry: entry.kind == "Lesson step")
    wanted = f" {' '.join(words_of(term))} "
    for entry in things.search(term):
        if wanted in f" {' '.join(words_of(f'{entry.title} {entry.about} {entry.body}'))} ":
            return entry
    return None
