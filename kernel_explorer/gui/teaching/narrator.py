"""Tells a screen reader what happens in a lesson away from the focus: a new step, a verdict, a goal met."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from kernel_explorer.gui.speech import announce
from kernel_explorer.gui.teaching.player import Player
from kernel_explorer.lessons.cards import reveal_words, task_words
from kernel_explorer.lessons.spoken import spoken


class Narrator(QObject):
    def __init__(self, window: QWidget, player: Player) -> None:
        super().__init__(window)
        self._window, self._player = window, player
        self._asked: int | None = None  # the step whose question is open
        self._met = False
        player.reader.changed.connect(self._read)

    def _read(self, first: bool) -> None:
        player, reading = self._player, self._player.reader.reading
        if not (player.lesson and player.reader.page):
            return
        step, asking = player.reader.page
        if first and step.question and not asking and self._asked == player.index:
            words = reveal_words(step.question, reading, player.answer, player.marking)
            announce(self._window, spoken(words, reading.numbers))
        elif first:
            announce(self._window, f"Step {player.index + 1} of {len(player.lesson.steps)}: {step.title}")
        elif reading.met and not self._met:
            announce(self._window, spoken(task_words(step, reading), reading.numbers))
        self._asked, self._met = player.index if asking else None, reading.met
