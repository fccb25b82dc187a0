"""What a step says and offers as a slide: a title, a formula, one line, and one row of controls."""

from kernel_explorer.lessons.cards import Blocks, prompt_words, reveal_words, task_words
from kernel_explorer.lessons.lesson import Step
from kernel_explorer.lessons.prose import TextBlock, TextRun
from kernel_explorer.lessons.slides import first_sentence, in_one_line, key_formula, key_line, whole_text
from kernel_explorer.session.controls.slide_controls import SlideControls
from kernel_explorer.session.teaching.answer_form import AnswerForm
from kernel_explorer.session.teaching.player import Player
from kernel_explorer.session.teaching.stage import Stage


class StepSlide:
    def __init__(self, player: Player, stage: Stage) -> None:
        self._player, self._stage = player, stage
        self.controls, self.answer = SlideControls(player.document), AnswerForm(player)
        stage.arranged.connect(self._arrange)
        player.reveal_requested.connect(self._reveal)

    @property
    def bare(self) -> bool:
        """Whether the panes are all picture, with their controls in the slide's row."""
        return self._stage.as_slide and not self._stage.all_controls

    def formula(self, step: Step) -> str:
        """In TeX. Empty if there is none."""
        return key_formula(step, self._player.reader.reading)

    def line(self, step: Step) -> tuple[TextRun, ...]:
        """The question, the news that the goal is met, the verdict, or else the step's key line."""
        player, reading = self._player, self._player.reader.reading
        if step.question and self._stage.asking:
            return in_one_line(prompt_words(step.question, reading))
        if reading.met:
            done, *task = task_words(step, reading)[0].runs
            return done, *first_sentence([TextBlock("paragraph", tuple(task))])
        if step.question is None:
            return key_line(step, reading)
        told = reveal_words(step.question, reading, player.answer, player.marking) or (TextBlock("paragraph", ()),)
        reason = key_line(step, reading) if step.slide.line else first_sentence(told[1:])
        return in_one_line([told[0], TextBlock("paragraph", reason)])

    def text(self, step: Step) -> Blocks:
        """All of it, for a step without a scene. Its question follows, and then the answer."""
        player, reading, question = self._player, self._player.reader.reading, step.question
        blocks = whole_text(step, reading)
        if question:
            blocks += prompt_words(question, reading)
        if question and not self._stage.asking:
            blocks += reveal_words(question, reading, player.answer, player.marking)
        return blocks

    def _arrange(self) -> None:
        stage, step = self._stage, self._stage.step
        self.controls.show_only(step.controls if step and self.bare and not stage.asking else frozenset())
        if step and stage.as_slide:
            self.answer.ask(step.question if stage.asking else None)

    def _reveal(self) -> None:
        if self._stage.asking and self._stage.as_slide:
            self.answer.commit(even_without=True)
