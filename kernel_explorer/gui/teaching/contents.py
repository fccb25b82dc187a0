"""The list of a lesson's chapters and steps."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from kernel_explorer.gui.controls.widgets import described
from kernel_explorer.lessons.lesson import Lesson
from kernel_explorer.session.teaching.player import Player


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

    def fill(self, lesson: Lesson, entries: list[str]) -> None:
        self.clear()
        self._steps = []
        for step, entry in zip(lesson.steps, entries, strict=True):
            if step.chapter:
                heading, font = QListWidgetItem(step.chapter, self), self.font()
                font.setBold(True)
                heading.setFont(font)
                heading.setFlags(Qt.ItemFlag.ItemIsEnabled)
            self._steps.append(QListWidgetItem(entry, self))
        self.setCurrentItem(self._steps[self._player.index])

    def _jump(self, item: QListWidgetItem) -> None:
        """A chapter's title leads to its first step."""
        self._player.go(next(i for i, each in enumerate(self._steps) if self.row(each) >= self.row(item)))
