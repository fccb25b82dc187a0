"""The buttons that open an inspector."""

from kernel_explorer.session.commands import Commands
from kernel_explorer.session.controls.declarations import ControlPanel, Group, Stretch
from kernel_explorer.session.document import Document
from kernel_explorer.views.controls import Button
from kernel_explorer.views.registry import listings


class Rail(ControlPanel):
    def __init__(self, document: Document, commands: Commands) -> None:
        super().__init__()
        self._document, self._commands = document, commands
        self._open = self._open_views()
        document.changed.connect(self._scene_changed)

    def controls(self) -> Group:
        buttons = [
            Button(
                f"inspector-{name}",
                listing.button,
                f"{listing.tip} ({listing.shortcut})" if listing.shortcut else listing.tip,
                self._commands[f"show-{name}"].run,
                icon=listing.icon,
                role="rail",
                on=name in self._open,
            )
            for name, listing in listings().items()
            if listing.button
        ]
        return Group([*buttons, Stretch()], spacing=4, margins=(4, 6, 3, 6))

    def _open_views(self) -> set[str]:
        return {self._document.scene.main_view, self._document.scene.view.side}

    def _scene_changed(self) -> None:
        if self._open != self._open_views():
            self._open = self._open_views()
            self.changed.emit()
