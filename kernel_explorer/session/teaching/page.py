"""What the lesson's column holds: a step with its question and task, the contents, or the results."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from kernel_explorer.formatting import printable
from kernel_explorer.lessons import cards
from kernel_explorer.lessons.cards import Blocks
from kernel_explorer.lessons.catalogue import TOUR, course_names, shipped_title
from kernel_explorer.lessons.lesson import Lesson, Step, step_entry
from kernel_explorer.lessons.links import linked
from kernel_explorer.lessons.meters import Meter
from kernel_explorer.lessons.recap import STEP, recap, signs
from kernel_explorer.lessons.spoken import spoken
from kernel_explorer.scene.scene import Scene
from kernel_explorer.session.controls.declarations import Group, Remark, Stretch, in_row
from kernel_explorer.session.controls.sidebar import Sidebar
from kernel_explorer.session.document import refusals
from kernel_explorer.session.signals import Signal
from kernel_explorer.session.teaching.answer_form import AnswerForm
from kernel_explorer.session.teaching.player import Player
from kernel_explorer.session.teaching.stage import Stage
from kernel_explorer.views.controls import Button


@dataclass(frozen=True)
class CardWords:
    blocks: Blocks
    edge: str = ""  # names the theme's colour for a verdict
    meters: tuple[Meter, ...] = ()
    feedback: Blocks = ()  # below the answer box or the meters
    buttons: tuple[Button, ...] = ()


@dataclass(frozen=True)
class PageParts:
    """Which are on show."""

    words: bool  # the step's text, the contents or the results
    text_link: bool  # which stands in for the step's text while that is hidden
    question: bool
    task: bool
    controls: bool


class LessonPage:
    def __init__(self, player: Player, stage: Stage) -> None:
        self._player, self._stage, self._document = player, stage, player.document
        self.turned = Signal[()]()  # to a step, the contents or the results
        self.hand_in_requested = Signal[()]()
        self.course_requested = Signal[str]()  # by its name
        self.hint_given = Signal[()]()
        self._hint: Blocks = ()  # that was asked for
        self._next_course: tuple[str, str] | None = None  # its name and title, on the last step
        self.showing: Literal["step", "contents", "results"] = "step"
        self.contents: list[str] = []  # an entry for each step, as of when they were last opened
        self.results: Blocks = ()
        self._reached: set[int] = set()  # the goals that those count
        self.controls, self.answer = Sidebar(player.document), AnswerForm(player)
        stage.arranged.connect(self._offer_controls)
        player.step_shown.connect(self._show_step)
        player.reader.changed.connect(self._drop_stale_hint)
        player.end_reached.connect(self._show_results)
        player.reader.goal_met.connect(self._renew_results)
        player.reveal_requested.connect(self._reveal)

    @property
    def lesson(self) -> Lesson:
        assert self._player.lesson
        return self._player.lesson

    @property
    def step(self) -> Step:
        assert self._stage.step
        return self._stage.step

    @property
    def shown(self) -> bool:
        """A slide takes its place."""
        return self._stage.step is not None and (not self._stage.as_slide or self.showing == "contents")

    @property
    def course(self) -> str:
        chapter = "" if self.showing == "results" else self.lesson.chapter_of(self._player.index)
        return chapter or self.lesson.title

    @property
    def title(self) -> str:
        return "Your results" if self.showing == "results" else self.step.title

    def parts(self) -> PageParts:
        stage, on_step = self._stage, self.showing == "step"
        worded = on_step and (stage.text_shown or not stage.scene_shown)
        return PageParts(
            words=worded or not on_step,
            text_link=on_step and not worded,
            question=self.step.question is not None and (worded or (on_step and stage.asking)),
            task=bool(self.step.task) and on_step and not stage.asking,
            controls=on_step and stage.scene_shown and not stage.asking,
        )

    def heading(self) -> Group:
        player, leave_tip = self._player, "Leave the lesson, and return to your own work."
        place = f"{player.index + 1} of {len(self.lesson.steps)} ▾"
        return in_row(
            Group([Remark(self.course)], stretch=1),
            _link("lesson-contents", place, "List the steps (C).", self.toggle_contents),
            Button("lesson-leave", "Leave", leave_tip, player.leave, icon="close", icon_only=True),
            spacing=2,
        )

    def text_link(self) -> Button:
        tip = "The step's text is hidden. Bring it back."
        return _link("lesson-show-text", "Show the text (T)", tip, self._stage.toggle_text)

    def text(self) -> Blocks:
        return linked(self._player.reader.reading.blocks(self.step.text))

    def question_card(self) -> CardWords:
        player, stage, question, reading = self._player, self._stage, self.step.question, self._player.reader.reading
        if question is None:
            return CardWords(())
        counting = () if stage.presenting else cards.counting_words(question, reading, player.work, stage.asking)
        if player.miss:
            tip = "See the answer without a second try."
            give_up = _link("answer-reveal", "Show the answer", tip, player.reveal)
            missed = cards.miss_words(reading, player.miss.marking) + counting
            return CardWords(cards.prompt_words(question, reading), feedback=missed, buttons=(give_up,))
        if stage.asking:
            return CardWords(cards.prompt_words(question, reading) + counting)
        asked = cards.asked_words(question, reading, player.answer, player.marking)
        told = cards.reveal_words(question, reading, player.answer, player.marking)
        edge = {True: "good", False: "alarm", None: "line"}[player.marking.right]
        tip = "Answer once more. Your first answer is still the one that counts."
        again = _link("answer-again", "Try again", tip, player.ask_again)
        return CardWords(asked + told[:1] + counting + told[1:], edge, buttons=(again,))

    def task_card(self) -> CardWords:
        """A goal that was met in rehearsal is nothing to an audience."""
        player, reading, goal = self._player, self._player.reader.reading, self.step.goal
        reached = player.index in player.reached and player.reader.has_reading and not self._stage.presenting
        words, edge = cards.task_words(self.step, reading, reached), "good" if reading.met or reached else ""
        words += () if self._stage.presenting else cards.marks_words(goal)
        if goal is None or reading.met:
            return CardWords(words, edge, reading.meters)
        tip = "Get a hint for where you are now." if reading.hint else "There is no hint for where you are now."
        ask = _link("lesson-hint", "Hint", tip, self.give_hint, enabled=bool(reading.hint))
        offered = any(each.hint for each in goal.conditions) and not self._hint
        feedback = cards.obstacle_words(reading) + self._hint
        return CardWords(words, edge, reading.meters, feedback, (ask,) if offered else ())

    def give_hint(self) -> None:
        reading = self._player.reader.reading
        self._hint = cards.hint_words(reading)
        self.hint_given.emit()
        self._document.spoken.emit(spoken(self._hint, reading.numbers), False)

    def next_course_button(self) -> Group:
        """On the last step and the results of the tour, and of each course that has another after it."""
        stage, (name, title) = self._stage, self._next_course or ("", "")

        def go_on() -> None:
            self._player.finish()
            self.course_requested.emit(name)

        on_last_page = self.showing == "results" or (self.showing == "step" and stage.text_shown)
        button = Button(
            "lesson-next-course",
            f"Next course: {title}",
            "Finish here, and open the next course. Your progress is kept.",
            go_on,
            primary=self._way_on() == "Finish",
            click_takes_focus=False,
        )
        return in_row(button, shown=bool(name) and on_last_page and not stage.presenting)

    def buttons(self) -> Group:
        """A click on one leaves the arrow keys turning pages. Next stands out only once the step's work is done."""
        player, stage, on_results = self._player, self._stage, self.showing == "results"
        goal_open = bool(stage.step and stage.step.goal) and not (player.met or player.index in player.reached)
        leads_on = not (on_results or (self._next_course and self._way_on() == "Finish"))
        more = "Fewer controls" if stage.all_controls else "All controls"
        return in_row(
            Button(
                "lesson-reset",
                "Reset",
                "Put this step back as it began (R).",
                player.reset,
                shown=not on_results and stage.scene_shown,
                click_takes_focus=False,
            ),
            Button(
                "lesson-hand-in",
                "Hand in…",
                "Save your answers as one file, for your teacher.",
                self.hand_in_requested.emit,
                primary=not self._next_course,
                shown=on_results,
                click_takes_focus=False,
            ),
            Button(
                "lesson-all-controls",
                more,
                "Show every control and view, or just this step's (W).",
                stage.toggle_controls,
                role="link",
                shown=self.showing == "step" and stage.text_shown and stage.scene_shown and not stage.asking,
                click_takes_focus=False,
            ),
            Stretch(),
            Button(
                "lesson-back",
                "Back",
                "The step before (←, Page Up).",
                lambda: self.turn(-1),
                enabled=on_results or player.index > 0,
                click_takes_focus=False,
            ),
            Button(
                "lesson-next",
                self._way_on(),
                "The next step (→, Page Down).",
                player.finish if self._way_on() == "Finish" else lambda: player.turn(1),
                primary=leads_on and not (stage.asking or goal_open),
                click_takes_focus=False,
            ),
            shown=not stage.presenting,
        )

    def turn(self, by: int) -> None:
        """The results are a page after the last step."""
        if by < 0 and self.showing == "results" and self.shown:
            self._player.go(self._player.index)
        else:
            self._player.turn(by)

    def toggle_contents(self) -> None:
        with refusals(self._document):
            if self.showing != "contents":
                results, steps = self._player.results(), enumerate(self.lesson.steps)
                self.contents = [f"{step_entry(i, step)}  {signs(results, i)}".rstrip() for i, step in steps]
            self.showing = "step" if self.showing == "contents" else "contents"
            self.turned.emit()

    def follow(self, link: str) -> None:
        """A link in the results leads to its step."""
        self._player.go(int(link.removeprefix(STEP)))

    def _way_on(self) -> str:
        if self.showing == "results":
            return "Finish"
        if self._player.index < len(self.lesson.steps) - 1:
            return "Next"
        return "Results" if self._player.has_results and not self._stage.presenting else "Finish"

    def _offer_controls(self) -> None:
        """Outside a lesson it offers none, which costs nothing during a drag."""
        step = self._stage.step
        if step is None:
            self.controls.show_only(frozenset())
        else:
            self.controls.show_only(None if self._stage.all_controls else step.controls)

    def _show_step(self) -> None:
        self.showing, self._hint = "step", ()
        on_last_step = self._player.index == len(self.lesson.steps) - 1
        self._next_course = _course_after(self._player.name) if on_last_step else None
        question, answers = self.step.question if self._stage.asking else None, self._player.work.answers
        revises = question and question.is_written and answers and not self._stage.presenting
        self.answer.ask(question, answers.final if answers and revises else "")
        self.turned.emit()

    def _drop_stale_hint(self, first: bool) -> None:
        """Another hint waits to be asked for in its turn."""
        if self._hint != cards.hint_words(self._player.reader.reading):
            self._hint = ()

    def _show_results(self) -> None:
        with refusals(self._document):
            self.results, self.showing = tuple(recap(self.lesson, self._player.results())), "results"
            self._reached = set(self._player.reached)
            self.turned.emit()

    def _renew_results(self, scene: Scene) -> None:
        """A goal can be met while they are on show, as when an animation ends."""
        if self.showing == "results" and self._reached != self._player.reached:
            self._show_results()

    def _reveal(self) -> None:
        if self._stage.asking and not self._stage.as_slide:
            self.answer.commit(even_without=True)


def _link(name: str, text: str, tip: str, action: Callable[[], object], enabled: bool = True) -> Button:
    return Button(name, text, tip, action, role="link", enabled=enabled, click_takes_focus=False)


def _course_after(name: str) -> tuple[str, str] | None:
    """Its name and title. The tour leads to the first course."""
    following = dict(pairwise([TOUR, *course_names()])).get(name)
    return (following, printable(shipped_title(following))) if following else None
