"""The buttons that open a section of pages."""

from kernel_explorer.session.commands import Commands
from kernel_explorer.session.controls.declarations import ControlPanel, Group, Stretch
from kernel_explorer.session.document import Document
from kernel_explorer.views.controls import Button
from kernel_explorer.views.pages.opening import on_show
from kernel_explorer.views.pages.sections import sections
from kernel_explorer.views.registry import listings


class Rail(ControlPanel):
    def __init__(self, document: Document, commands: Commands) -> None:
        super().__init__()
        self._document, self._commands = document, commands
        self._open = self._open_sections()
        document.changed.connect(self._scene_changed)

    def controls(self) -> Group:
        buttons, listed = [], listings()
        for name, pages in sections().items():
            listing = listed[name]
            tip = f"{listing.tip} ({listing.shortcut})" if listing.shortcut else listing.tip
            if len(pages) > 1:
                tip += f" Its pages: {' · '.join(page.tab for page in pages)}"
            toggle, is_open = self._commands[f"show-{name}"].run, name in self._open
            buttons.append(
                Button(f"inspector-{name}", listing.button, tip, toggle, icon=listing.icon, role="rail", on=is_open)
            )
        return Group([*buttons, Stretch()], spacing=4, margins=(4, 6, 3, 6))

    def _open_sections(self) -> set[str]:
        return {shown.section for shown in on_show(self._document.scene)}

    def _scene_changed(self) -> None:
        if self._open != self._open_sections():
            self._open = self._open_sections()
            self.changed.emit()
