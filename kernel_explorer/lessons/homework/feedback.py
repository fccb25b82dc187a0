"""A page for each student: their answers and pictures, the right ones, the marks and the comments.

A page is made from one hand-in and its marks. A row's problems can name other students, so they are never read here.
"""

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from html import escape
from pathlib import Path

from kernel_explorer.engine.scene_fit import SceneFit, fit_scene
from kernel_explorer.errors import InputError
from kernel_explorer.files.atomic import write_atomically
from kernel_explorer.formatting import file_stem, number, printable
from kernel_explorer.lessons.allowed import Allowance
from kernel_explorer.lessons.answers import AnswerKey, guess_of
from kernel_explorer.lessons.handout import card, embedded, html_page, prose_html
from kernel_explorer.lessons.homework.collecting import FEEDBACK_START
from kernel_explorer.lessons.homework.grading import Graded, Grader, Item
from kernel_explorer.lessons.homework.hand_in import HandIn, StepWork
from kernel_explorer.lessons.homework.marking import Mark, time_limit
from kernel_explorer.lessons.homework.marks import marks_text
from kernel_explorer.lessons.lesson import Step
from kernel_explorer.lessons.numbers import unit_of, with_unit
from kernel_explorer.lessons.reading import StepReading, read, state_after
from kernel_explorer.lessons.state import State
from kernel_explorer.lessons.vetting import solution_for
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.view_edits import with_view
from kernel_explorer.views.guess import Guess

Draw = Callable[[SceneFit, Guess | None], bytes]  # gives a WebP file
_REMEMBERED = 64  # steps, with their fits and pictures. Those that the whole class shares stay
_OUTDATED = "outdated"  # a folder
_MOST_BYTES = 150  # of a file's name


@dataclass(frozen=True, eq=False)
class _Opening:
    """A step as it opens."""

    state: State
    reading: StepReading
    key: AnswerKey | None


class FeedbackPages:
    def __init__(self, grader: Grader, draw: Draw) -> None:
        self._grader, self._draw = grader, draw
        self._opening = lru_cache(_REMEMBERED)(_opening)
        self._model = lru_cache(_REMEMBERED)(self._model_picture)
        self._solution = lru_cache(_REMEMBERED)(self._solution_html)

    def page(self, row: Graded, hand_in: HandIn) -> str:
        title, met = self._grader.lesson.title, self._grader.steps_met(hand_in)
        who = " · ".join(printable(each) for each in (row.name, row.id) if each.strip())
        waiting = " Some written answers have not been marked yet." if _waits(row) else ""
        body = [
            f"<h1>{escape(title)}</h1>",
            f'<p class="total"><bdi>{escape(who)}</bdi><b>{marks_text(row.total)} of {marks_text(row.out_of)}</b></p>',
            f'<p class="aside">Your {self._grader.attempt} answer to each question counts.{waiting}</p>',
        ]
        if row.doubtful:
            body.append("<p>This hand-in may hold another student's work, so this page has only its marks.</p>")
        introduced = set()
        for item, mark in row.marks.items():
            step, work = None if row.doubtful else met[item].step, met[item].work
            inner = ""
            if step and step.id not in introduced:
                introduced.add(step.id)
                inner = prose_html(step.text, step, self._opening(step).reading)
            if step is None:
                inner = "" if row.doubtful else _problem(mark)
            elif item.kind == "question":
                inner += self._question(step, work, mark)
            else:
                inner += self._goal(step, work, mark)
                inner += "" if mark.right else self._solution(met[item].as_written, step)
            body.append(f"<section>{_heading(item, mark)}{inner}{_lecturers_words(mark)}</section>")
        return FEEDBACK_START + html_page(f"{title}: {who}" if who else title, body)

    def _question(self, step: Step, work: StepWork | None, mark: Mark) -> str:
        opening, question = self._opening(step), step.question
        assert question and opening.key

        def prose(text: str) -> str:
            return prose_html(text, step, opening.reading)

        answers = work.answers if work and work.answers and work.answers.kind == question.kind else None
        answer = getattr(answers, self._grader.attempt) if answers else None
        marking = opening.key.mark(answer) if answers and question.on_picture else None
        option = next((each for each in question.options if each.text == answer), None)
        if marking and marking.outcome:
            picture = self._picture(opening.state.fitted, guess_of(question, answer, marking.outcome))
        else:
            picture = self._model(step) if step.has_scene else ""
        if marking:
            given = prose(marking.remark)
        elif option:
            given = prose(option.text) + prose(option.feedback)
        elif answers:
            given = _typed(with_unit(str(answer), unit_of(question)))
        else:
            given = "<p>You gave none.</p>"
        right = prose(opening.key.words()) + prose(question.explanation)
        return "".join(
            [
                card("Question", prose(question.prompt)),
                picture,
                card("Your answer", given + _problem(mark), "given"),
                card("The right answer" if opening.key.marks else "Explanation", right, "given") if right else "",
            ]
        )

    def _goal(self, step: Step, work: StepWork | None, mark: Mark) -> str:
        task = card("Goal", prose_html(step.task, step, self._opening(step).reading))
        if work and work.scene:
            said = "<p>It meets the goal.</p>" if mark.right else _problem(mark)
            given = self._own_picture(step, work.scene) + card("Your scene", said, "given")
        else:
            given = card("Your scene", "<p>You handed in none.</p>", "given")
        return task + given

    def _own_picture(self, step: Step, scene: Scene) -> str:
        """A scene that the step does not allow could be of any size, and is not drawn."""
        try:
            with time_limit():
                if Allowance.of(step).exceeded(scene):
                    return ""
                scene = with_view(scene, main=step.scene.view.main, side=step.scene.view.side)
                return self._picture(fit_scene(scene))
        except (InputError, TimeoutError):
            return ""

    def _solution_html(self, as_written: Step, step: Step) -> str:
        """Nothing, unless a solution is found that meets the goal on this student's scene."""
        assert step.goal
        if not (moves := solution_for(as_written, step)):
            return ""
        state = state_after(step, moves)
        simple = all(isinstance(value, int | float | str) for value in moves.values())
        words = ", ".join(map(_move_words, moves.items())) if simple else "The scene below."
        told = _typed(words) + prose_html(step.goal.done, step, read(step, state))
        return card("One way to meet it", told, "given") + self._picture(state.fitted)

    def _model_picture(self, step: Step) -> str:
        return self._picture(self._opening(step).state.fitted)

    def _picture(self, fitted: SceneFit, guess: Guess | None = None) -> str:
        if guess:
            fitted = replace(fitted, scene=with_view(fitted.scene, main="", side=""))
        words = "Your answer, drawn over the model" if guess else "The points and the model"
        return f'<img class="figure" alt="{words}" src="{embedded("webp", self._draw(fitted, guess))}">'


def write_feedback(
    folder: Path, grader: Grader, students: Iterable[tuple[Graded, HandIn]], draw: Draw
) -> Iterator[Path]:
    """Gives each page's file once it is written. The lesson's pages from an earlier grading go into a sub-folder."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror or error}.") from error
    pages, taken = FeedbackPages(grader, draw), set[str]()
    for row, hand_in in students:
        path = folder / _file_name(row, taken)
        write_atomically(path, pages.page(row, hand_in).encode(errors="replace"))
        yield path
    for path in folder.glob("*feedback*.html"):
        if _folded(path.name) not in taken:
            _put_aside_if_ours(path, grader.lesson.title)


def _put_aside_if_ours(path: Path, title: str) -> None:
    """It may bear an ID that has since turned out to be another student's, so it must not be sent."""
    try:
        text = path.read_text(encoding="utf-8", errors="replace")
        if text.startswith(FEEDBACK_START) and f"<h1>{escape(title)}</h1>" in text:
            (aside := path.parent / _OUTDATED).mkdir(exist_ok=True)
            path.replace(aside / path.name)
    except OSError as error:
        raise InputError(f"{path.name} is outdated, and cannot be moved: {error.strerror or error}.") from error


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKD", name.upper()).casefold()


def _file_name(row: Graded, taken: set[str]) -> str:
    """It differs from those taken even where case and accents' encodings do not count."""
    words = " ".join(file_stem(unicodedata.normalize("NFKC", each)) for each in (row.id, row.name))
    stem = " ".join(words.encode()[:_MOST_BYTES].decode(errors="ignore").split()).strip("- ")
    name, count = f"{stem} feedback.html".lstrip(), 1
    while (folded := _folded(name)) in taken:
        count += 1
        name = f"{stem} feedback {count}.html".lstrip()
    taken.add(folded)
    return name


def _opening(step: Step) -> _Opening:
    state = state_after(step, {})
    return _Opening(state, read(step, state), AnswerKey(step) if step.question else None)


def _move_words(move: tuple[str, object]) -> str:
    name, value = move
    return f"{name} = {number(value, 6) if isinstance(value, float) else value}"


def _waits(row: Graded) -> bool:
    return any(mark.awaits_marking for mark in row.marks.values())


def _heading(item: Item, mark: Mark) -> str:
    earned = f"{marks_text(mark.earned)} of {marks_text(mark.worth)}" if mark.worth else ""
    tint = "full" if mark.earned == mark.worth else "part" if mark.earned else "none"
    if mark.awaits_marking:
        earned, tint = "not marked yet", "part"
    badge = f'<span class="marks {tint}">{earned}</span>' if earned else ""
    number = "" if item.withdrawn else f"{item.index + 1}. "
    return f"<h2>{badge}{number}{escape(item.title)}{': the goal' if item.kind == 'goal' else ''}</h2>"


def _lecturers_words(mark: Mark) -> str:
    overridden = mark.counts and mark.by_hand is not None
    told = ("<p>This mark was given by hand.</p>" if overridden else "") + _typed(mark.comment)
    return card("From your teacher", told) if told else ""


def _problem(mark: Mark) -> str:
    return _typed(f"{mark.problem[:1].upper()}{mark.problem[1:]}.") if mark.problem else ""


def _typed(text: str) -> str:
    return f'<p class="typed" dir="auto">{escape(text)}</p>' if text else ""
