"""The menus. One is open at a time, and a menu within it takes its place."""

from functools import partial

from kernel_explorer.session.commands import Command, Commands, without_mnemonic
from kernel_explorer.session.controls.declarations import MenuButton
from kernel_explorer.session.menus import LAYERS, CommandMenu, menus_of
from kernel_explorer.session.signals import Signal
from kernel_explorer.web.elements import Element, block, button, element, icon, span, truth


class MenuElements:
    def __init__(self, commands: Commands) -> None:
        self.changed = Signal[()]()
        self.listed = menus_of(commands)
        self._layers = next(
            entry
            for menu in self.listed
            for entry in menu.entries
            if isinstance(entry, CommandMenu) and entry.text == LAYERS
        )
        self._opened: tuple[str, CommandMenu] | None = None  # with the name of its button

    def titles(self) -> list[Element]:
        titles = [without_mnemonic(menu.text) for menu in self.listed]
        return [
            self._opener(f"menu-bar-{title.lower()}", menu, "menu-title", title)
            for title, menu in zip(titles, self.listed, strict=True)
        ]

    def layers_button(self, control: MenuButton) -> Element:
        words = None if control.icon_only else span("words", control.text)
        name = f"button-{control.name}"
        return self._opener(name, self._layers, "tool", icon(control.icon), words, tip=control.tip)

    def close(self) -> bool:
        """Whether one was open."""
        was_open = self._opened is not None
        self._open(None)
        return was_open

    def _opener(
        self, name: str, menu: CommandMenu, looks: str, *children: Element | str | None, tip: str | None = None
    ) -> Element:
        shown = self._opened[1] if self._opened and self._opened[0] == name else None
        opener = button(
            name,
            looks,
            partial(self._open, None if shown else (name, menu)),
            *children,
            title=tip,
            aria_label=without_mnemonic(menu.text),
            aria_haspopup="menu",
            aria_expanded=truth(shown is not None),
        )
        if shown is None:
            return block("menu-holder", opener)
        around = block("around-menu", id="around-menu", on={"click": lambda _: self.close()})
        return block("menu-holder", opener, around, self._menu(name, shown))

    def _menu(self, opener: str, menu: CommandMenu) -> Element:
        entries: list[Element] = []
        for entry in menu.entries:
            if isinstance(entry, CommandMenu):
                title, go_in = without_mnemonic(entry.text), partial(self._open, (opener, entry))
                name = f"submenu-{title.split()[-1].lower()}"
                entries.append(button(name, "", go_in, span(), span("", title), span("keys", "›"), role="menuitem"))
            elif isinstance(entry, Command):
                entries += [self._entry(entry)] if entry.listed() else []
            elif entries and entries[-1].tag != "hr":
                entries.append(element("hr"))
        if entries[-1].tag == "hr":
            entries.pop()
        return block(
            "menu", *entries, role="menu", tabindex=-1, data_key=menu.text, data_autofocus=True, data_arrows=True
        )

    def _entry(self, command: Command) -> Element:
        def run() -> None:
            self.close()
            command.run()

        ticked = command.ticked() if command.ticked else None
        return button(
            f"action-{command.name}",
            "",
            run,
            span("good", "✓" if ticked else ""),
            span("", command.title),
            span("keys", command.keys.partition(" ")[0]),
            role="menuitem" if ticked is None else "menuitemcheckbox",
            aria_checked=truth(ticked),
            title=command.tip or None,
            disabled=not command.enabled(),
        )

    def _open(self, opened: tuple[str, CommandMenu] | None) -> None:
        self._opened = opened
        self.changed.emit()
