"""The answer that a student is giving, until it is committed."""

from dataclasses import replace
from functools import partial

from kernel_explorer.lessons.answers import Answer
from kernel_explorer.lessons.lesson import Question
from kernel_explorer.lessons.numbers import readings
from kernel_explorer.lessons.progress import digest
from kernel_explorer.lessons.prose import TextBlock
from kernel_explorer.lessons.slides import in_one_line
from kernel_explorer.session.controls.declarations import Group, in_row
from kernel_explorer.session.document import refusals
from kernel_explorer.session.signals import Signal
from kernel_explorer.session.teaching.player import Player
from kernel_explorer.views.controls import Button


class AnswerForm:
    """Picks and sketches are made on the picture, and are the document's `guess`."""

    def __init__(self, player: Player) -> None:
        self._player, self._document = player, player.document
        self.question_changed = Signal[()]()
        self.answer_changed = Signal[()]()
        self.question: Question | None = None
        self.chosen: int | None = None  # of the options
        self.typed = ""
        self._put_aside: dict[tuple[str, str], str] = {}  # typed and not committed, by the question's id and words
        self._document.interaction_changed.connect(self.answer_changed.emit)

    @property
    def answer(self) -> Answer | None:
        question, guess = self.question, self._document.guess
        if question is None or question.on_picture:
            return (guess.answer or None) if guess else None
        if question.kind == "choice":
            return None if self.chosen is None else question.options[self.chosen].text
        return self.typed.strip() or None

    @property
    def can_clear(self) -> bool:
        guess = self._document.guess
        return bool(guess and (guess.picks or guess.strokes))

    @property
    def missed_option(self) -> int | None:
        """The option that was the first miss, which cannot be chosen for the second try."""
        miss, options = self._player.miss, self.question.options if self.question else ()
        return next((i for i, each in enumerate(options) if miss and each.text == miss.answer), None)

    @property
    def placeholder(self) -> str:
        """For the box in which the answer is typed. Empty if the question has none."""
        return {"number": "A number", "text": "Your answer"}.get(self.question.kind, "") if self.question else ""

    @property
    def is_written(self) -> bool:
        """Whether the box has several lines, so that Return makes a new one and does not commit."""
        return self.question is not None and self.question.is_written

    def buttons(self, place: str = "answer") -> Group:
        """Their names start with `place`. A click on one leaves the arrow keys turning pages."""
        on_picture = bool(self.question and self.question.on_picture)
        button, has_answer = partial(Button, click_takes_focus=False), self.answer is not None
        clear_tip = "Take your guess off the picture."
        return in_row(
            button(f"{place}-clear", "Clear", clear_tip, self.clear, shown=on_picture, enabled=self.can_clear),
            button(f"{place}-commit", "Commit", "Give this answer.", self.commit, primary=True, enabled=has_answer),
        )

    def options(self) -> list[TextBlock]:
        reading, options = self._player.reader.reading, self.question.options if self.question else ()
        return [
            TextBlock("item", in_one_line(reading.blocks(each.text)), "✗" if i == self.missed_option else "ABCDEF"[i])
            for i, each in enumerate(options)
        ]

    def ask(self, question: Question | None, earlier: str = "") -> None:
        """What has been typed outlasts a turn of the page. Else the box starts with the `earlier` answer."""
        if question is not self.question:
            if self.question:
                self._put_aside[self.question.id, self.question.prompt] = self.typed
            self.question, self.chosen = question, None
            self.typed = (self._typed_before(question) or earlier) if question else ""
            self.question_changed.emit()

    def choose(self, option: int) -> None:
        self.chosen = option
        self.answer_changed.emit()

    def type(self, text: str) -> None:
        self.typed = text
        if key := self._draft_key():
            self._document.host.preferences.set(key, text)
        self.answer_changed.emit()

    def clear(self) -> None:
        """Take the guess off the picture."""
        if guess := self._document.guess:
            self._document.set_interaction(guess=replace(guess, picks=frozenset(), strokes=()))

    def commit(self, even_without: bool = False) -> None:
        """Only a presenter may reveal the model without an answer."""
        answer = self.answer
        with refusals(self._document):
            if answer is not None and self.question and self.question.kind == "number":
                readings(self.question, answer)  # so that a slip of the keys costs no first answer
            if answer is not None or even_without:
                key, self.typed = self._draft_key(), ""
                self.ask(None)
                self._player.commit(answer)
                if key:
                    self._document.host.preferences.remove(key)

    def _typed_before(self, question: Question) -> str:
        key = self._draft_key()
        kept = self._document.host.preferences.get(key) if key else ""
        return kept or self._put_aside.get((question.id, question.prompt), "")

    def _draft_key(self) -> str:
        """The preference that keeps a written answer until it is committed. A lecturer's trial of a lesson has none."""
        player, question = self._player, self.question
        if not (question and question.is_written and player.name and player.lesson):
            return ""
        return f"written/{digest(player.lesson.id, player.lesson.steps[player.index].id, question.id)}"
