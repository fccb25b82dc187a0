"""The dialogs that lead to everything else: Find, Learn and Help."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from kernel_explorer.drawing.rect import Rect
from kernel_explorer.lessons.prose import literal, parse
from kernel_explorer.scene.scene import Scene
from kernel_explorer.session.commands import Commands
from kernel_explorer.session.find.entry import Entry
from kernel_explorer.session.find.finder import NOTHING_FOUND, PROMPT, Finder, definition_for
from kernel_explorer.session.find.thumbnails import SHEET, Thumbnails, paint_thumbnail, plot_area
from kernel_explorer.session.help import PAGES, HelpPages
from kernel_explorer.session.menus import CommandMenu
from kernel_explorer.session.session import Session
from kernel_explorer.session.teaching.courses import HEADING, LEAD, OTHER_STARTS, CourseCard, begin
from kernel_explorer.web.display import Display
from kernel_explorer.web.elements import Element, block, button, element, icon, span, truth
from kernel_explorer.web.parts.dialogs import Dialogs
from kernel_explorer.web.parts.prose import Prose

_MOST_RESULTS = 40


class GuideDialogs:
    def __init__(
        self,
        session: Session,
        display: Display,
        dialogs: Dialogs,
        commands: Commands,
        menus: Sequence[CommandMenu],
        version: str,
    ) -> None:
        self._session, self._display, self._dialogs, self._commands = session, display, dialogs, commands
        self._finder = Finder(session, commands.values(), partial(self.show_help, "glossary"))
        self._help = HelpPages(menus, self._finder, version, str.split)
        self._prose = Prose(session.document, dialogs.region.outdate, self._show_term)
        self.thumbnails = Thumbnails(session.document)
        self.thumbnails.arrived.connect(dialogs.region.outdate)
        self._covers: dict[str, Entry] = {}  # by the course's name
        self._query, self._entries, self._chosen = "", list[Entry](), 0
        dialogs.changed.connect(partial(self.thumbnails.ask_for, []))

    def show_find(self) -> None:
        self._dialogs.show("find", "Find", self._find)
        self._search("")

    def show_learn(self) -> None:
        cards = self._session.lessons.cards()
        for card in cards:
            if card.cover and card.name not in self._covers:
                self._covers[card.name] = Entry("Course", card.title, "", lambda: None, pictured=_giving(card.cover))
        self._dialogs.show("learn", HEADING, partial(self._learn, cards))
        self.thumbnails.ask_for(list(self._covers.values()))

    def show_help(self, page: str, search: str = "") -> None:
        def build() -> list[Element]:
            tabs = [
                button(f"help-{name}", "", partial(self.show_help, name), title, aria_pressed=truth(name == page))
                for name, title in PAGES.items()
            ]
            box = _search_box("help-search", search, "Search", {"input": partial(self.show_help, page)})
            text = self._prose.element("help-text", self._help.blocks(page, search))
            return [
                block("row", block("segments", *tabs), block("stretch"), None if page == "about" else box),
                block("scrolls", text, tabindex=0, data_key=page),
            ]

        self._dialogs.show("help", "Help", build)

    def _find(self) -> list[Element]:
        entries, is_grid = self._entries, not self._query.strip()
        box = _search_box("find-text", self._query, PROMPT, {"input": self._search, "key": self._key})
        if not entries:
            return [box, block("message", NOTHING_FOUND)]
        chosen = entries[self._chosen]
        results = [
            button(
                f"found-{i + 1}",
                "found",
                partial(self._open, entry),
                self._picture(entry, lambda _: SHEET),
                block("column", span("title", entry.title), None if is_grid else span("remark", entry.about)),
                None if is_grid else span("note", entry.kind),
                tabindex=-1,
                aria_current=truth(entry is chosen),
            )
            for i, entry in enumerate(entries)
        ]
        foot = parse(literal(chosen.about) if is_grid else definition_for(chosen, entries))
        listed = block("scrolls grid" if is_grid else "scrolls list", *results, data_key=self._query)
        return [box, listed, self._prose.element("find-foot", foot)]

    def _search(self, query: str) -> None:
        self._query, self._entries, self._chosen = query, self._finder.results(query)[:_MOST_RESULTS], 0
        self._dialogs.region.outdate()
        self.thumbnails.ask_for(self._entries)

    def _key(self, key: dict[str, Any]) -> bool:
        by = {"Up": -1, "Left": -1, "Down": 1, "Right": 1}.get(key["name"])
        if self._entries and key["name"] == "Return":
            self._open(self._entries[self._chosen])
        elif self._entries and by:
            self._chosen = min(len(self._entries) - 1, max(0, self._chosen + by))
            chosen = self._entries[self._chosen]
            self._dialogs.region.outdate()
            self._display.ask("reveal", f"found-{self._chosen + 1}")
            self._session.document.spoken.emit(f"{chosen.title}, {chosen.kind}", False)
        else:
            return False
        return True

    def _open(self, entry: Entry) -> None:
        self._dialogs.close()
        self._finder.open(entry)

    def _show_term(self, link: str) -> None:
        if entry := self._help.linked_entry(link):
            self._open(entry)

    def _picture(self, entry: Entry, part: Callable[[Scene], Rect]) -> Element:
        """Its icon, until its thumbnail has come. `part` gives how much of that to show."""
        if (frame := self.thumbnails.frame_of(entry)) is None:
            return span("thumbnail", icon(entry.icon))
        draw, box = partial(paint_thumbnail, frame=frame), part(frame.fitted.scene)
        return self._display.small_picture(f"thumbnail-{id(frame)}", box, None, draw, "thumbnail")

    def _learn(self, cards: list[CourseCard]) -> list[Element]:
        others = [
            button(
                f"learn-{name}",
                "start",
                partial(self._begin, name),
                icon(picture),
                block("column", span("bold", title), span("note", line)),
            )
            for name, picture, title, line in OTHER_STARTS
            if name in self._commands
        ]
        courses = [self._course(number, card) for number, card in enumerate(cards, 1)]
        return [block("lead", LEAD), block("scrolls", block("cards", *courses), block("cards", *others))]

    def _course(self, number: int, card: CourseCard) -> Element:
        cover = self._covers.get(card.name)
        return button(
            f"learn-course-{card.name}",
            "start course",
            partial(self._begin, f"course-{card.name}"),
            self._picture(cover, plot_area) if cover else None,
            span("caption heading", f"COURSE {number}"),
            span("title", card.title),
            span("lead grows", card.line),
            block("steps", *(span("done" if done else "") for done in card.done)),
            block(
                "row", span("note grows", card.progress), span("suggested" if card.suggested else "action", card.action)
            ),
            title=card.tip,
        )

    def _begin(self, name: str) -> None:
        self._dialogs.close()
        begin(self._session.document, self._commands, name)


def _giving(scene: Scene) -> Callable[[], Scene]:
    return lambda: scene


def _search_box(name: str, text: str, prompt: str, on: dict[str, Callable[[Any], object]]) -> Element:
    return element("input", id=name, value=text, placeholder=prompt, aria_label=prompt, data_autofocus=True, on=on)
