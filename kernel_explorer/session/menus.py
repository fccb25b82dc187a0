"""Where each command stands in the menus. A front end that lacks a command, or all of a menu's, has no such entry."""

from collections.abc import Iterator
from dataclasses import dataclass

from kernel_explorer.session.commands import Command, Commands
from kernel_explorer.views.pages.sections import sections

LINE = "-"  # between groups of entries
LAYERS = "&Layers"  # the title of the menu that the toolbar opens too


@dataclass(frozen=True)
class CommandMenu:
    text: str  # with & before the letter that picks it
    entries: "tuple[Command | CommandMenu | str, ...]"  # a text is LINE

    def commands(self) -> Iterator[Command]:
        """Its own, and those of the menus within it."""
        for entry in self.entries:
            if isinstance(entry, Command):
                yield entry
            elif isinstance(entry, CommandMenu):
                yield from entry.commands()


def menus_of(commands: Commands) -> list[CommandMenu]:
    def named(name: str) -> list[Command | str]:
        """A * stands for any ending."""
        if name.endswith("*"):
            return [command for each, command in commands.items() if each.startswith(name[:-1])]
        if name == LINE:
            return [LINE]
        return [commands[name]] if name in commands else []

    def menu(text: str, *parts: str | CommandMenu) -> CommandMenu:
        entries: list[Command | CommandMenu | str] = []
        for part in parts:
            entries += [part] if isinstance(part, CommandMenu) else [e for name in part.split() for e in named(name)]
        return CommandMenu(text, tuple(entries))

    pages = " - ".join(" ".join(f"page-{page.name}" for page in section) for section in sections().values())
    menus = [
        menu(
            "&File",
            "open open-folder open-test history - save save-as copy-link - export export-points export-web - quit",
        ),
        menu(
            "&Edit",
            "find - undo redo - copy python paste - select-all delete clear -",
            menu("&Tool", "tool-*"),
            "- keep-support shift stretch label-noise",
        ),
        menu(
            "&View",
            "fit zoom-in zoom-out",
            menu(LAYERS, "layer-*"),
            "- show-*",
            menu("All pa&ges", pages),
            "swap - dark - pin beat",
        ),
        menu(
            "&Learn",
            "learn - course-* - tour open-lesson - lesson-next lesson-back lesson-contents -",
            "lesson-text lesson-controls - lesson-reset lesson-start-over - lesson-id lesson-hand-in lesson-leave",
        ),
        menu("&Teach", "present presenter-* sweep - add-step edit-lesson - grade"),
        menu("&Help", "help-* - associate"),
    ]
    return [each for each in menus if any(each.commands())]
