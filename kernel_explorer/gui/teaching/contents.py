"""The list of a lesson's chapters and steps."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from kernel_explorer.gui.controls.widgets import described
from kernel_explorer.gui.teaching.player import Player
from kernel_explorer.lessons.lesson import step_entry
from kernel_explorer.lessons.recap import signs


class Contents(QListWidget):
    def __init__(self, player: Player) -> None:
        super().__init__()
        self._player = player
        self._steps: list[QListWidgetItem] = []
        described(self, "Contents", "Click a step to go there. ○ to do, ● answered, ✓ right or met, ✗ wrong at first.")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSpacing(2)
        self.itemClicked.connect(self._jump)
        self.itemActivated.connect(self._jump)

    def entry(self, index: int) -> QListWidgetItem:
        return self._steps[index]

    def fill(self) -> None:
        player, progress = self._player, self._player.progress
        assert progress
        results = player.results()
        self.clear()
        self._steps = []
        for i, step in enumerate(progress.lesson.steps):
            if step.chapter:
                heading, font = QListWidgetItem(step.chapter, self), self.font()
                font.setBold(True)
                heading.setFont(font)
                heading.setFlags(Qt.ItemFlag.ItemIsEnabled)
            self._steps.append(QListWidgetItem(f"{step_entry(i, step)}  {signs(results, i)}".rstrip(), self))
        self.setCurrentItem(self._steps[player.index])

    def _jump(self, item: QListWidgetItem) -> None:
        """A chapter's title leads to its first step."""
        self._player.go(next(i for i, each in enumerate(self._steps) if self.row(each) >= self.row(item)))
