"""The words of the Help pages."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace

from kernel_explorer.lessons.prose import TextBlock, TextRun, parse
from kernel_explorer.locations import resource
from kernel_explorer.session.commands import without_mnemonic
from kernel_explorer.session.find.entry import Entry
from kernel_explorer.session.find.finder import Finder
from kernel_explorer.session.find.readings import ONLY_DEFINED
from kernel_explorer.session.menus import CommandMenu

PAGES = {"shortcuts": "Shortcuts", "glossary": "Glossary", "about": "About"}
_PRESENTING = "While presenting"  # a heading among the gestures
_SHOW_ME, _LINK = "Show\N{NO-BREAK SPACE}me", "find "


class HelpPages:
    """`native_keys` lists a command's keys as this system writes them."""

    def __init__(
        self, menus: Sequence[CommandMenu], finder: Finder, version: str, native_keys: Callable[[str], list[str]]
    ) -> None:
        self._menus, self._finder, self._version, self._native_keys = menus, finder, version, native_keys

    def blocks(self, page: str, search: str = "") -> Sequence[TextBlock]:
        """With a search, only the lines that have its text."""
        if page == "shortcuts":
            blocks = self._shortcuts()
        else:
            text = resource("help", f"{page}.md").read_text(encoding="utf-8")
            blocks = list(parse(text.replace("VERSION", self._version)))
        if page == "glossary":
            blocks = [self._with_link(block) for block in blocks]
        if wanted := search.strip().casefold():
            blocks = [block for block in blocks if wanted in "".join(run.content for run in block.runs).casefold()]
            blocks.sort(key=lambda block: wanted not in block.runs[0].content.casefold())  # its own entry first
        return blocks or parse("Nothing here has those words.")

    def linked_entry(self, link: str) -> Entry | None:
        """What a term's “Show me” opens."""
        return next((entry for entry in self._finder.terms if _LINK + entry.title == link), None)

    def _with_link(self, block: TextBlock) -> TextBlock:
        """To the page, model or step that shows the term, where there is one."""
        title = block.runs[0].content.removesuffix(".")
        if not any(entry.title == title and entry.about != ONLY_DEFINED for entry in self._finder.terms):
            return block
        return replace(block, runs=(*block.runs, TextRun("text", " "), TextRun("text", _SHOW_ME, link=_LINK + title)))

    def _shortcuts(self) -> list[TextBlock]:
        sections: dict[str, dict[str, str]] = json.loads(resource("help", "gestures.json").read_text(encoding="utf-8"))
        if not any(command.name == "present" for menu in self._menus for command in menu.commands()):
            del sections[_PRESENTING]
        for menu in self._menus:
            sections[f"{without_mnemonic(menu.text)} menu"] = {
                " or ".join(self._native_keys(command.keys)): " ".join(command.title.removesuffix("…").split())
                for command in menu.commands()
                if command.keys
            }
        blocks = []
        for title, entries in sections.items():
            blocks.append(TextBlock("heading", (TextRun("text", title),)))
            blocks += [
                TextBlock("entry", (TextRun("text", f"{keys}\t", bold=True), TextRun("text", meaning)))
                for keys, meaning in entries.items()
            ]
        return blocks
