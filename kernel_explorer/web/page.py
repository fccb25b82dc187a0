"""A session on a page. Each turn takes the page's events, does the work that is due, and gives an update."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from kernel_explorer.engine.pipeline import MAIN
from kernel_explorer.session.commands import Command, Commands
from kernel_explorer.session.session import Session
from kernel_explorer.web.display import Display, Update
from kernel_explorer.web.elements import Element
from kernel_explorer.web.loop import TurnLoop
from kernel_explorer.web.parts.dialogs import Dialogs
from kernel_explorer.web.parts.files import VisitorFiles
from kernel_explorer.web.parts.layout import PageLayout
from kernel_explorer.web.parts.menus import MenuElements

if TYPE_CHECKING:
    from kernel_explorer.web.parts.guides import GuideDialogs

PageEvent = tuple[str, str, Any]  # the id of its element, its kind, and its value

_TURN = 0.1  # seconds of work, after which a turn ends with what there is to show
_HOLD = 0.04  # seconds that the answer to an event may wait for its picture, so that one update carries both
_BROWSER_KEYS = ("Ctrl+W", "Ctrl+L", "Ctrl+Shift+L", "Ctrl+U")


class WebPage:
    """`commands` are added to the session's, and `corner` ends the menu bar."""

    def __init__(
        self,
        session: Session,
        loop: TurnLoop,
        version: str,
        commands: Iterable[Command] = (),
        corner: Sequence[Element] = (),
    ) -> None:
        self.session, self._loop, self._version = session, loop, version
        document = self._document = session.document
        display = self.display = Display(document)
        self.dialogs, self.files = Dialogs(display), VisitorFiles(session, display, self._open_hand_in)
        listed = [*session.commands.values(), *self.files.commands(), *self._help_commands(), *commands]
        self.commands: Commands = {each.name: _with_free_keys(each) for each in listed if not _presents(each)}
        self._by_key = {key: command for command in self.commands.values() for key in command.keys.split()}
        self._menus = MenuElements(self.commands)
        self.layout = PageLayout(session, display, self._menus, self.dialogs, list(self._by_key), corner)
        self._laid_out = self._was_slow = False
        display.listen("size", self._resize)
        display.listen("key", self._key)
        display.listen("let-go", self._let_go)
        session.find_requested.connect(lambda: self._guides.show_find())
        session.lessons.learn_requested.connect(lambda: self._guides.show_learn())
        session.lessons.hand_in_requested.connect(self._hand_in)
        session.lessons.id_requested.connect(self._ask_for_id)
        session.recovery.list_requested.connect(partial(self.dialogs.show_history, session.recovery))

    def turn(self, events: Iterable[PageEvent], more: Callable[[], dict[str, object]] = dict) -> Update:
        """Nothing is computed before the page has said how large it is. `more` gives further entries of the update.

        After slow work, an edit is shown before that work goes on.
        """
        events = list(events)
        for event in events:
            self.display.handle(*event)
        started = time.perf_counter()
        if self._laid_out and not (events and self._was_slow):
            self._loop.run(_TURN, self._document.report)
            while events and self._awaits_picture() and time.perf_counter() - started < _HOLD:
                time.sleep(0.001)
                self._loop.run(_TURN, self._document.report)
        self._was_slow = time.perf_counter() - started > 3 * _TURN
        return self.display.update(bool(events), **more())

    def rest(self) -> float | None:
        """Seconds until the next turn is wanted, or None if only an event will need one."""
        return self._loop.rest() if self._laid_out else None

    def close(self) -> None:
        if "_guides" in vars(self):
            self._guides.thumbnails.close()
        self.session.close()

    def _awaits_picture(self) -> bool:
        """Whether another thread is working on the main picture of the latest edit."""
        document = self._document
        return document.host.has_threads and MAIN in document.frames and not document.has_current_frame(MAIN)

    @cached_property
    def _guides(self) -> "GuideDialogs":
        from kernel_explorer.web.parts.guides import GuideDialogs

        return GuideDialogs(self.session, self.display, self.dialogs, self.commands, self._menus.listed, self._version)

    def _help_commands(self) -> list[Command]:
        def show(page: str) -> None:
            self._guides.show_help(page)

        return [
            Command("help-shortcuts", "&Shortcuts", "?", "List the keys and gestures.", partial(show, "shortcuts")),
            Command("help-glossary", "&Glossary", "", "Look up a term.", partial(show, "glossary")),
            Command("help-about", "&About", "", "The version, and credits.", partial(show, "about")),
        ]

    def _hand_in(self) -> None:
        from kernel_explorer.web.parts.handing_in import show_hand_in

        show_hand_in(self.session.lessons.player, self.display, self.dialogs)

    def _ask_for_id(self) -> None:
        from kernel_explorer.web.parts.handing_in import ask_for_id

        ask_for_id(self.session.lessons.player, self.dialogs)

    def _open_hand_in(self, content: bytes, name: str) -> None:
        from kernel_explorer.web.parts.handing_in import open_hand_in

        open_hand_in(self.session.lessons.player, self.dialogs, content, name)

    def _resize(self, size: tuple[int, int, float]) -> None:
        self.session.stage.set_size(*size[:2])
        self._laid_out = True
        self._document.refresh()

    def _let_go(self, _: object) -> None:
        """Of a slider, which may have gone meanwhile."""
        self._document.end_undo_group()
        self._document.set_gesturing(False)

    def _key(self, key: dict[str, Any]) -> None:
        """It goes to the element in focus, then to a command, and last to the session."""
        name, chord = key["name"], key["chord"]
        if chord == "Escape" and self._menus.close():
            return
        listener = self.display.listener(key["target"], "key") if key["target"] and not key["control"] else None
        if listener and listener(key):
            return
        if self.dialogs.is_open:
            if chord == "Escape":
                self.dialogs.close()
        elif (command := self._by_key.get(chord)) is None:
            if chord == name:
                self.session.unused_key(name)
        elif command.listed() and command.enabled():
            self._menus.close()
            command.run()


def _presents(command: Command) -> bool:
    """Presenting belongs to the desktop."""
    return command.name.startswith("present")


def _with_free_keys(command: Command) -> Command:
    return replace(command, keys=" ".join(key for key in command.keys.split() if key not in _BROWSER_KEYS))
