"""The buttons below the canvas during Beat the SVM."""

from PySide6.QtWidgets import QWidget

from kernel_explorer.engine import contest
from kernel_explorer.gui.controls.widgets import button, row, set_shown, switch
from kernel_explorer.gui.document import Document
from kernel_explorer.scene.settings.lines import MAX_LINES, LinesSettings


class ContestControls(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._add = button("Add line", "Another line of your own.", lambda: document.apply(contest.add_line))
        self._reveal = button("Reveal", "Show the SVM's own line, or hide it again.", self._toggle, primary=True)
        self._rebuilt = switch(
            "w = Σ αyx",
            "Build w from the support vectors, arrow by arrow.",
            lambda on: document.adjust(LinesSettings, rebuilt=on),
        )
        done = button(
            "End game",
            "Remove your lines, and return to the model that you had.",
            lambda: document.apply(lambda scene: contest.finish(scene, document.history)),
        )
        named = {"add": self._add, "reveal": self._reveal, "rebuilt": self._rebuilt, "done": done}
        for name, widget in named.items():
            widget.setObjectName(f"lines-{name}")
        self.setLayout(row(self._add, self._reveal, done, self._rebuilt))

    def sync(self) -> None:
        scene = self._document.scene
        settings = scene.view.get(LinesSettings)
        playing = settings.lines or settings.normal or settings.ruler or settings.rebuilt
        set_shown(self, bool(playing) and scene.data.dimension == 2)
        set_shown(self._reveal, bool(settings.lines))
        set_shown(self._rebuilt, not settings.hides_model)
        self._add.setEnabled(len(settings.lines) < MAX_LINES)
        self._reveal.setText("Hide" if settings.revealed else "Reveal")
        self._rebuilt.setChecked(settings.rebuilt)

    def _toggle(self) -> None:
        self._document.change_view(lambda scene: contest.reveal(scene, not scene.view.get(LinesSettings).revealed))
