"""The Help pages."""

import json
from dataclasses import replace
from importlib.metadata import version

from PySide6.QtWidgets import QDialog, QLineEdit, QMenu

from kernel_explorer.gui.controls.segments import Segments
from kernel_explorer.gui.controls.widgets import column, described, row, set_shown
from kernel_explorer.gui.layout import WindowLayout
from kernel_explorer.gui.menus import Menus
from kernel_explorer.gui.teaching.prose_view import TEXT_SIZE, ProseView
from kernel_explorer.lessons.prose import TextBlock, TextRun, parse
from kernel_explorer.locations import resource
from kernel_explorer.session.find.finder import Finder
from kernel_explorer.session.find.readings import ONLY_DEFINED

_PAGES = {"shortcuts": "Shortcuts", "glossary": "Glossary", "about": "About"}
_SHOW_ME, _LINK = "Show\N{NO-BREAK SPACE}me", "find "


class Help(QDialog):
    def __init__(self, window: WindowLayout, menus: Menus, finder: Finder) -> None:
        super().__init__(window)
        self._document, self._menus, self._page = window.document, menus, ""
        self._finder = finder
        self.text = ProseView(window.document, "Help")
        self.text.followed.connect(self._show_term)
        self._tabs = Segments(_PAGES, "Choose a page.", self.show_page)
        self.search = described(QLineEdit(placeholderText="Search"), "Search", "Show only the lines with this text.")
        self.search.textChanged.connect(self._fill)
        self.setLayout(column(row(self._tabs, None, self.search), self.text, spacing=12, margins=(18, 10, 10, 12)))
        self.setWindowTitle("Help")
        self.resize(min(760, window.width()), min(620, window.height() - 60))

    def show_page(self, page: str, wanted: str = "") -> None:
        self._page = page
        self._tabs.display(page)
        self.search.setText(wanted)
        set_shown(self.search, page != "about")
        self.text.set_text_size(self._document.theme.px(TEXT_SIZE))
        self._fill()
        self.show()
        self.raise_()
        self.activateWindow()
        self.search.setFocus()

    def _fill(self) -> None:
        blocks = self._shortcuts() if self._page == "shortcuts" else list(parse(_page_text(self._page)))
        if self._page == "glossary":
            blocks = [self._with_link(block) for block in blocks]
        if wanted := self.search.text().strip().casefold():
            blocks = [block for block in blocks if wanted in "".join(run.content for run in block.runs).casefold()]
            blocks.sort(key=lambda block: wanted not in block.runs[0].content.casefold())  # its own entry first
        self.text.display(blocks or parse("Nothing here has those words."))

    def _with_link(self, block: TextBlock) -> TextBlock:
        """To the page, model or step that shows the term, where there is one."""
        title = block.runs[0].content.removesuffix(".")
        if not any(entry.title == title and entry.about != ONLY_DEFINED for entry in self._finder.terms):
            return block
        return replace(block, runs=(*block.runs, TextRun("text", " "), TextRun("text", _SHOW_ME, link=_LINK + title)))

    def _show_term(self, link: str) -> None:
        for entry in self._finder.terms:
            if _LINK + entry.title == link:
                self.hide()
                self._finder.open(entry)

    def _shortcuts(self) -> list[TextBlock]:
        menus = self._menus
        sections: dict[str, dict[str, str]] = json.loads(resource("help", "gestures.json").read_text(encoding="utf-8"))
        for menu in menus.all:
            sections[f"{menu.title().replace('&', '')} menu"] = self._keys_in(menu)
        blocks = []
        for title, entries in sections.items():
            blocks.append(TextBlock("heading", (TextRun("text", title),)))
            blocks += [
                TextBlock("entry", (TextRun("text", f"{a}\t", bold=True), TextRun("text", b)))
                for a, b in entries.items()
            ]
        return blocks

    def _keys_in(self, menu: QMenu) -> dict[str, str]:
        found = {}
        for action in self._menus.actions.values():
            holders = [each for each in action.associatedObjects() if isinstance(each, QMenu)]
            if action.shortcuts() and any(menu in (each, each.parent()) for each in holders):
                keys = " or ".join(key.toString() for key in action.shortcuts())
                found[keys] = " ".join(action.text().replace("&", "").removesuffix("…").split())
        return found


def _page_text(page: str) -> str:
    text = resource("help", f"{page}.md").read_text(encoding="utf-8")
    return text.replace("VERSION", version("kernel-explorer"))
