"""A session's parts as regions, and where they go."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from kernel_explorer.session.controls.declarations import ControlPanel
from kernel_explorer.session.session import Session
from kernel_explorer.web.display import Display, Region
from kernel_explorer.web.elements import NOTHING, Element, block, button, classes_of, element, icon, span
from kernel_explorer.web.parts.controls import ControlElements
from kernel_explorer.web.parts.dialogs import Dialogs
from kernel_explorer.web.parts.menus import MenuElements
from kernel_explorer.web.parts.pane import PaneElements

if TYPE_CHECKING:
    from kernel_explorer.session.teaching.player import Player

ROOT = "page"  # the region that holds the others


class PageLayout:
    """`keys` are those of the commands, which the browser is to leave to us. `corner` ends the menu bar."""

    def __init__(
        self,
        session: Session,
        display: Display,
        menus: MenuElements,
        dialogs: Dialogs,
        keys: Sequence[str],
        corner: Sequence[Element],
    ) -> None:
        document, stage = session.document, session.stage
        self._session, self._display, self._menus, self._dialogs = session, display, menus, dialogs
        self._keys, self._corner = keys, corner
        self.main, self._side = (
            PaneElements(session, session.main, display),
            PaneElements(session, session.side, display),
        )
        self._toolbar = self._panel("toolbar", session.toolbar, lambda: stage.scene_shown)
        menus.changed.connect(self._toolbar.outdate)
        self._sidebar = self._panel("sidebar", session.sidebar, lambda: stage.sidebar_shown)
        self._rail = self._panel("rail", session.rail, lambda: stage.rail_shown)
        self._control_bar = self._panel("control-bar", session.control_bar, lambda: stage.folded)
        self._status = display.region("status-bar", self._status_bar, session.status.changed, stage.arranged)
        self._banner = display.region("banner", self._message, session.messages.changed)
        self._lesson: Region | None = None
        signals = stage.arranged, dialogs.changed, menus.changed, session.main.changed, session.side.changed
        self._root = display.region(ROOT, self._page, *signals)
        session.lessons.player_made.connect(self._add_lesson)
        document.spoken.connect(partial(display.ask, "speak"))

    def _panel(self, name: str, panel: ControlPanel, shown: Callable[[], bool]) -> Region:
        controls = ControlElements(self._session.document, self._display, self._menus.layers_button)

        def build() -> Element:
            return block(name, controls.element(panel.controls())) if shown() else NOTHING

        return controls.fill(name, build, panel.changed, self._session.stage.arranged)

    def _add_lesson(self, player: "Player") -> None:
        from kernel_explorer.web.parts.lesson import LessonColumn

        self._lesson = LessonColumn(self._session, self._display).region
        self._session.lessons.page.controls.open_requested.connect(self._session.sidebar.open_requested.emit)
        self._root.outdate()

    def _page(self) -> Element:
        session, covered = self._session, self._dialogs.is_open
        main_share, side_share = session.stage.pane_shares()
        shares = f"--main-share:{main_share};--side-share:{side_share}"
        panes = block("panes", self.main.region.slot, self._side.region.slot, style=shares)
        body = block(
            classes_of("body", None if session.stage.scene_shown else "without-scene"),
            self._lesson.slot if self._lesson else None,
            self._sidebar.slot,
            block("middle", panes if session.stage.scene_shown else None, self._control_bar.slot, self._banner.slot),
            self._rail.slot,
        )
        menu_bar = element("nav", "menu-bar", *self._menus.titles(), block("stretch"), *self._corner)
        return block(
            "page",
            block("window", menu_bar, self._toolbar.slot, body, self._status.slot, inert=covered),
            self._dialogs.region.slot,
            data_theme=session.document.theme.name,
            data_keys="" if covered else " ".join(self._keys),
        )

    def _status_bar(self) -> Element:
        status = self._session.status
        if not self._session.stage.scene_shown:
            return NOTHING
        line = span("waiting" if status.waiting else "", status.text, id="status", title=status.tip or None)
        return block("status-bar", line, span("aside", status.aside))

    def _message(self) -> Element:
        messages = self._session.messages
        if (message := messages.shown) is None:
            return NOTHING
        replies = [
            button(
                f"banner-{i + 1}",
                "plain" if i else "primary",
                partial(messages.reply, reply),
                reply.text,
                title=reply.tip,
            )
            for i, reply in enumerate(message.replies)
        ]
        dismiss = button("banner-dismiss", "tool", messages.dismiss, icon("close"), aria_label="Dismiss")
        looks = classes_of("banner", "complaint" if message.complaint else None)
        return block(looks, span("", message.text, id="message"), *replies, dismiss)
