"""Tells a screen reader what happens in a lesson away from the focus: a new step, a verdict, a goal met."""

from kernel_explorer.lessons.cards import miss_words, reveal_words, task_words
from kernel_explorer.lessons.spoken import spoken
from kernel_explorer.session.teaching.player import Player


class Narrator:
    def __init__(self, player: Player) -> None:
        self._player = player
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
            self._say(spoken(words, reading.numbers))
        elif first and player.miss and self._asked == player.index:
            self._say(spoken(miss_words(reading, player.miss.marking), reading.numbers))
        elif first:
            self._say(f"Step {player.index + 1} of {len(player.lesson.steps)}: {step.title}")
        elif reading.met and not self._met:
            self._say(spoken(task_words(step, reading), reading.numbers))
        self._asked, self._met = player.index if asking else None, reading.met

    def _say(self, text: str) -> None:
        self._player.document.spoken.emit(text, False)
