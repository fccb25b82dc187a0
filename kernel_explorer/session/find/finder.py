"""All that Find offers, taken from the registries, and what opening an entry does."""

from collections.abc import Callable, Iterable
from functools import cached_property, partial

from kernel_explorer.scene.choices import opening_scene
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_edits import with_view
from kernel_explorer.session.commands import Command
from kernel_explorer.session.examples import show_at_its_best
from kernel_explorer.session.find.choices import choice_entries
from kernel_explorer.session.find.entry import Entry
from kernel_explorer.session.find.readings import step_entries, term_entries
from kernel_explorer.session.find.search import Index
from kernel_explorer.session.panes.morph import at_morph, play_morph
from kernel_explorer.session.panes.pane import Pane
from kernel_explorer.session.session import Session
from kernel_explorer.views.pages.page import TabPage
from kernel_explorer.views.pages.sections import sections
from kernel_explorer.views.registry import VIEWS, listings

PROMPT = "Find a page, model, kernel, data set, command, term or lesson step"
NOTHING_FOUND = "Nothing has those words. Try fewer, or other ones."
_FOUND_OTHERWISE = ("find", "page-", "show-", "class-")  # the starts of those commands' names
_CHANGE_THE_VIEW = ("layer-", "fit", "zoom-", "swap")
_COMMAND_WORDS = {
    "learn": "courses, lessons, tutorial, progress, study, start learning, beginner, quiz, exercises, practice",
    "dark": "night mode, light theme, colours, colors",
    "open": "load, import, csv, excel, my own data, file",
    "open-folder": "pictures, photos, faces, png, jpeg, directory",
    "export": "png, svg, pdf, image, screenshot, save a picture",
    "clear": "empty canvas, draw my own points, start again, start over, reset",
    "export-web": "publish, website, browser, link, share, html, online, chromebook",
    "copy-link": "share, address, url",
    "beat": "game, play",
    "present": "full screen, projector, slides, bigger font, larger text",
    "help-manual": "help, documentation, guide",
    "python": "scikit-learn, sklearn, code, script",
}
_FIRST_SHOWN = ("Gaussian process",)  # with the pages, before anything is typed


class Finder:
    """`commands` are the front end's whole menus. `show_glossary` is given a term."""

    def __init__(self, session: Session, commands: Iterable[Command], show_glossary: Callable[[str], object]) -> None:
        self._document, self._lessons, self._show_glossary = session.document, session.lessons, show_glossary
        self._commands = {
            self._command_entry(command): command
            for command in commands
            if not command.name.startswith(_FOUND_OTHERWISE)
        }
        self._pages = [_morph_entry(session.main)]
        self._pages += [self._page_entry(name, page) for name, pages in sections().items() for page in pages]
        self._choices = choice_entries(session.document)

    def results(self, query: str) -> list[Entry]:
        """Without a query, the pages. A command is left out while it cannot be used."""
        if not query.strip():
            return [*self._pages, *(entry for entry in self._choices if entry.title in _FIRST_SHOWN)]
        return [entry for entry in self._index.search(query) if self._is_usable(entry)]

    def open(self, entry: Entry) -> None:
        if entry.replaces_lesson and self._lessons.playing:
            self._lessons.player.leave()
            entry.open()
            self._document.announced.emit("You have left the lesson. To go back, open it again.", False)
        else:
            entry.open()

    @cached_property
    def terms(self) -> list[Entry]:
        return term_entries(self._things, self._show_glossary)

    @cached_property
    def _things(self) -> Index:
        return Index([*self._pages, *self._choices, *step_entries(self._lessons)])

    @cached_property
    def _index(self) -> Index:
        return Index([*self._things.entries, *self._commands, *self.terms])

    def _is_usable(self, entry: Entry) -> bool:
        command = self._commands.get(entry)
        return command is None or (command.listed() and command.enabled())

    def _page_entry(self, section: str, page: TabPage) -> Entry:
        listing, is_picture = listings()[section], page.forms[0].view in VIEWS
        words = ", ".join([page.words, page.tab, listing.button, *(form.label for form in page.forms)])
        pictured = partial(_alone, page) if is_picture else None
        show = partial(show_at_its_best, self._document, page)
        return Entry("Page", page.title, page.about, show, words, icon=listing.icon, pictured=pictured)

    def _run_undoably(self, command: Command) -> None:
        """From a menu, looking around is not a step. What a search has changed must be easy to take back."""
        document, before = self._document, self._document.scene
        command.run()
        after = document.scene
        if after is not before and document.change_view(lambda _: before):
            document.apply(lambda _: after)

    def _command_entry(self, command: Command) -> Entry:
        kind, title, words, icon = "Command", command.title, _COMMAND_WORDS.get(command.name, ""), "command"
        if command.name.startswith("course-"):
            kind, title, words, icon = "Course", title.split(maxsplit=1)[-1], "course, lesson", "learn"
        elif command.name.startswith("layer-"):
            kind = "Layer"
        keys = command.keys.split()[0] if command.keys else ""
        run = partial(self._run_undoably, command) if command.name.startswith(_CHANGE_THE_VIEW) else command.run
        return Entry(kind, title, command.tip, run, words, icon=icon, keys=keys, replaces_lesson=False)


def definition_for(chosen: Entry, results: list[Entry]) -> str:
    """That of the chosen result, or else that of a term near the top."""
    return next((each.definition for each in [chosen, *results[:3]] if each.definition), "")


def _morph_entry(main: Pane) -> Entry:
    return Entry(
        "Page",
        "Watch the boundary straighten",
        "The plane bends into feature space, where a flat cut parts the classes.",
        partial(play_morph, main),
        "morph, animation, bend, warp, kernel trick in motion, how kernels work",
        icon="play",
        pictured=lambda: at_morph(opening_scene(), 0.62),
    )


def _alone(page: TabPage) -> Scene:
    """The page's example, with the page in the main place."""
    scene = page.example()
    form = page.form_for(scene)
    return with_view(form.select(scene), main=form.view)
