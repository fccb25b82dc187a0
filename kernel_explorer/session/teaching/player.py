"""Taking a lesson: turning its pages, asking its questions, and keeping what the student achieves."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from kernel_explorer.errors import InputError
from kernel_explorer.formatting import printable
from kernel_explorer.lessons.allowed import Allowance
from kernel_explorer.lessons.answers import Answer, AnswerKey, Marking, guess_of
from kernel_explorer.lessons.catalogue import TOUR
from kernel_explorer.lessons.homework.grading import Graded
from kernel_explorer.lessons.homework.hand_in import Answers, StepWork
from kernel_explorer.lessons.homework.student_ids import normal_id
from kernel_explorer.lessons.lesson import Lesson, Step, step_name
from kernel_explorer.lessons.lesson_file import naming
from kernel_explorer.lessons.moves import apply_moves
from kernel_explorer.lessons.validation import validate_step
from kernel_explorer.scene.history import History
from kernel_explorer.scene.scene import Scene
from kernel_explorer.scene.settings import LinesSettings
from kernel_explorer.session.document import Document, refusals
from kernel_explorer.session.messages import Messages, Reply
from kernel_explorer.session.signals import Signal
from kernel_explorer.session.teaching.progress import Progress
from kernel_explorer.session.teaching.reader import Reader
from kernel_explorer.session.teaching.stage import Stage
from kernel_explorer.session.teaching.step_histories import StepHistories
from kernel_explorer.session.unsaved.keeper import Keeper
from kernel_explorer.session.unsaved.scenes import REPLACED, KeptHistory
from kernel_explorer.views.guess import Guess

_NO_ID = "student-id"  # the key of an offer
_AS_LEFT = "This step is as you left it. Reset (R) starts it afresh."
_AFRESH = "The lesson starts afresh. Undo brings back your work, until you do new work."
_RESTARTED = f"{_AFRESH} A hand-in says that you started over."


@dataclass(frozen=True)
class _Restart:
    """The latest Start over. An open question has a history of its own, in which Undo must offer it too."""

    lesson: str  # its id
    take_back: Callable[[], None]
    can_take_back: Callable[[], bool]


class Miss(NamedTuple):
    answer: Answer
    marking: Marking


class Player:
    """Puts a lesson's steps on the stage. The lesson's page and the slide follow it through its signals."""

    def __init__(self, document: Document, stage: Stage, keeper: Keeper, messages: Messages) -> None:
        self.document, self._stage, self._keeper, self._messages = document, stage, keeper, messages
        self.step_shown = Signal[()]()
        self.reveal_requested = Signal[()]()  # by a presenter, who may have no answer to commit
        self.end_reached = Signal[()]()  # the student has turned past the last step, and there are results to show
        self.finished = Signal[Lesson]()
        self.left = Signal[()]()
        self.id_requested = Signal[()]()  # the front end asks for the student's ID, and gives it to `deal_to`
        self.reader = Reader(document)
        self.progress: Progress | None = None
        self.name = ""  # a shipped lesson's, or the file's
        self.index = 0
        self.reached: set[int] = set()  # the steps whose goal has been met at some time
        self.has_results = False
        self.answer: Answer | None = None  # to the question on show, once it is no longer being asked
        self.marking = Marking(None)
        self.miss: Miss | None = None  # while the question on show is open for a second try
        self._first_misses: dict[tuple[str, str], Answer] = {}  # with no second try yet, by the lesson's and step's ids
        self._revealed: dict[str, Answer | None] = {}  # during this presentation, by the step's key
        self._guesses: dict[str, Guess | None] = {}  # begun but not committed, likewise
        self._histories = StepHistories(document.host, keeper)
        self._kept: KeptHistory | None = None  # of the step on show
        self._own_tool = "add"
        self._restart: _Restart | None = None
        self.reader.goal_met.connect(self._keep_goal)
        self.document.changed.connect(self._scene_changed)
        stage.presenting_changed.connect(self._presenting_changed)

    @property
    def lesson(self) -> Lesson | None:
        """With its author's own points."""
        return self.progress.undealt if self.progress else None

    @property
    def piece(self) -> Path | None:
        """Where the changes to the step on show are kept."""
        return self._kept.path if self._kept else None

    @property
    def met(self) -> bool:
        return self.reader.reading.met

    @property
    def work(self) -> StepWork:
        """For the step on show."""
        assert self.progress
        return self.progress.work.of(self.index)

    def play(self, lesson: Lesson, index: int | None = None, name: str = "", student_id: str = "") -> None:
        """At `index`, or else where it was left. `name` is a shipped lesson's or the file's; a rehearsal has none."""
        progress = self.progress_in(lesson, name, student_id)
        if normal_id(student_id):
            progress.remember_id(student_id)
        if name:
            progress.migrate(name)
        self.name, self.has_results = name, lesson.sets_work and name != TOUR
        self._show(progress, progress.place if index is None else index)
        self._tell_whose_points(progress)

    def deal_to(self, student_id: str) -> None:
        """Go on with the points of this ID. The work on other points stays on disk. Raises Cancelled or InputError."""
        if self.lesson:
            self.document.guess = None
            self._revealed.clear()
            self._guesses.clear()
            self._restart = None
            self.play(self.lesson, self.index, self.name, " ".join(student_id.split()))

    def progress_in(self, lesson: Lesson, name: str, student_id: str = "") -> Progress:
        """Work that was done for another edition's goals is judged again, which can take a while."""

        def load() -> Progress:
            progress = Progress(lesson, self._keeper if name else None, self.document.host.preferences, student_id)
            progress.work.all()
            return progress

        return self.document.host.wait_for("Opening the lesson…", load)

    def results(self) -> Graded:
        progress = self.progress
        assert progress
        return self.document.host.wait_for("Adding up…", progress.results)

    def take_up_scene(self, index: int, scene: Scene) -> None:
        """Give a step this scene, unless the student has changed it here."""
        assert self.progress
        kept, complaint = self._histories.of(self.progress, index)
        if not (kept.unsaved or complaint):
            kept.history.record(scene, work=kept.history.work)
            kept.update()

    def go(self, index: int) -> None:
        assert self.progress
        self._show(self.progress, index)

    def turn(self, by: int) -> None:
        """A presenter's next page is first the answer. A clicker cannot fall out of a lecture at either end."""
        if self.lesson is None:
            return
        if by > 0 and self._stage.presenting and self._stage.asking and not self.lesson.student_copy:
            self.reveal_requested.emit()
        elif 0 <= self.index + by < len(self.lesson.steps):
            self.go(self.index + by)
        elif by > 0 and self.has_results and not self._stage.presenting:
            self.end_reached.emit()

    def commit(self, answer: Answer | None) -> None:
        """Reveal the model, unless this is a first miss. Only a presenter may reveal it with no answer."""
        progress, step, index = self.progress, self._stage.step, self.index
        assert progress and step and step.question and self._kept
        known, first_try = self.work.answers, not (self.work.answers or self.work.revealed)
        if answer is not None:
            progress.work.change(index, answers=Answers(step.question.kind, known.first if known else answer, answer))
        elif known is None:
            progress.work.change(index, revealed=True)
        self._revealed[progress.keys[index]] = answer
        if first_try and not self._stage.presenting and self._marked(progress, step, answer).first_remark is not None:
            self._first_misses[progress.lesson.id, step.id] = answer
            self.ask_again()
        else:
            self.reveal()

    def reveal(self) -> None:
        """Close a question that has been answered, without waiting for a second try."""
        progress = self.progress
        assert progress and self._kept
        self._first_misses.pop((progress.lesson.id, progress.keys[self.index]), None)
        self.document.guess = None
        if self._kept.unsaved and self._stage.presenting:  # an audience must see the scene that was asked about
            self._kept.reset()
        self._show(progress, self.index, ask=False)
        if self._kept.unsaved:
            self.document.announced.emit(_AS_LEFT, False)

    def ask_again(self) -> None:
        assert self.progress
        self._show(self.progress, self.index, ask=True)

    def reset(self) -> None:
        """As an undoable step. A question is asked again, and its first answer stays."""
        if self._kept and (self._kept.unsaved or self._kept.history.can_undo or self._kept.history.can_redo):
            self._kept.reset()
        self.document.guess = None
        self.ask_again()

    def start_over(self) -> None:
        """Each step is reset in its own history. Undoing any of those resets takes them all back.

        Once there is new work on record, it takes back only that step's scene. The restart itself is never undone.
        """
        progress, place = self.progress, self.index
        assert progress
        before: list[tuple[KeptHistory, Scene]] = []
        works, ticked = progress.work.all(), progress.ticked
        saw_answers = any(work.answers or work.revealed for work in works.values())
        restarts = progress.restarts + 1 if saw_answers else progress.restarts

        def can_take_back() -> bool:
            return progress.restarts == restarts and not any(work.begun for work in progress.work.all().values())

        def take_back() -> None:
            if not can_take_back():
                return
            self._restart = None
            while before:
                kept, scene = before.pop()
                kept.bring_back(scene, take_back)
            progress.tick(ticked)
            for index, work in works.items():
                progress.work.put(index, work)
            self.go(place if self.lesson and place < len(self.lesson.steps) else 0)

        with refusals(self.document):
            steps = [self._histories.of(progress, index)[0] for index in {0, *self._histories.changed(progress)}]
            for kept in steps:
                before.append((kept, kept.history.scene))
                kept.reset(take_back)
            progress.clear_ticks()
            progress.later_starts.clear()
            if saw_answers:
                progress.work.restarts = restarts
            for index in works:
                progress.work.clear(index)
            self._revealed.clear()
            self._guesses.clear()
            self.document.guess = None
            self._restart = _Restart(progress.lesson.id, take_back, can_take_back)
            self.go(0)
            self.document.announced.emit(_RESTARTED if saw_answers else _AFRESH, False)

    def leave(self) -> None:
        self.document.show_history(None)

    def finish(self) -> None:
        """A finished lesson opens at its start again, with its ticks."""
        assert self.progress
        lesson, self.progress.place = self.progress.undealt, 0
        self.leave()
        self.finished.emit(lesson)

    def _tell_whose_points(self, progress: Progress) -> None:
        """Nobody is asked for an ID in a rehearsal, or before an audience."""
        self._messages.retract(_NO_ID)
        if progress is not self.progress or not progress.chains or self._stage.presenting:
            return
        if progress.student_id and self._messages.shown is None:
            self.document.announced.emit(f"Your points are those of the ID {printable(progress.student_id)}.", False)
        elif self.name and not progress.student_id:
            reply = Reply("Enter your ID…", "Get points of your own.", self.id_requested.emit)
            self._messages.offer("Without your student ID, the personal steps earn no marks.", [reply], _NO_ID, True)
            self.id_requested.emit()

    def _show(self, progress: Progress, index: int, ask: bool | None = None) -> None:
        """By default a question is asked unless it has been answered or, when presenting, revealed."""
        document, news = self.document, ""
        with refusals(document):
            with naming(step_name(index, progress.lesson.steps[index].title)):  # a shipped lesson is checked only here
                validate_step(progress.lesson.steps[index], False, progress.lesson.student_copy)
            if ask is None:
                news = self._histories.carry_over(progress, index)
            step, (kept, complaint) = progress.step(index), self._histories.of(progress, index)
            answers, key, presenting = progress.work.of(index).answers, progress.keys[index], self._stage.presenting
            answer = self._revealed.get(key) if presenting else answers and answers.final
            miss = None if presenting else self._open_miss(progress, step, answers)
            if ask is None:
                ask = key not in self._revealed if presenting else answers is None or miss is not None
            asking = ask and step.question is not None
            marking = self._marked(progress, step, answer) if step.question and not asking else Marking(None)
            turned = kept is not self._kept
            self._put_guess_aside()
            if self.progress is None:
                self._own_tool = document.tool
            self.progress, self._kept, self.index, self.reached = progress, kept, index, progress.reached
            self.answer, self.marking, progress.place = None if asking else answer, marking, index
            self.miss = miss
            self._open(step, kept, asking)
            if turned and kept.unsaved and not asking:
                news = _AS_LEFT
            if complaint or (news and not presenting):
                document.announced.emit(complaint or news, bool(complaint))

    def _open_miss(self, progress: Progress, step: Step, answers: Answers | None) -> Miss | None:
        """Saved work does not say whether a second try is due, so after a restart the answer is shown."""
        missed = self._first_misses.get((progress.lesson.id, step.id))
        if not (step.question and answers and missed == answers.first == answers.final):
            return None
        marking = self._marked(progress, step, missed)
        return None if marking.first_remark is None else Miss(missed, marking)

    def _marked(self, progress: Progress, step: Step, answer: Answer | None) -> Marking:
        key = AnswerKey(step, progress.lesson.student_copy)
        return self.document.host.wait_for("Fitting…", lambda: key.mark(answer))

    def _open(self, step: Step, kept: KeptHistory, asking: bool) -> None:
        """A question is asked on a scene of its own, so that the student's changes to the step stay as they are."""
        assert self.progress
        document, question, history, guess = self.document, step.question, kept.history, None
        if question and asking:
            history = History(apply_moves(step.scene, question.while_asking or {}))
            restart = self._restart
            if restart and restart.lesson == self.progress.lesson.id and restart.can_take_back():
                history.record(history.scene, undone=restart.take_back)
            begun = self._guesses.get(self.progress.keys[self.index])
            guess = begun if begun and begun.kind == question.kind else guess_of(question, None)
        elif question and self.marking.outcome:
            guess = guess_of(question, self.answer, self.marking.outcome)
        self._messages.withdraw()
        self.reader.turn_to(None)
        document.guard, document.gesturing, document.asking = self._guard, False, asking
        concealed = asking and question is not None and question.while_asking is None
        document.set_interaction(tool=step.tool, current_class=0, concealed=concealed, guess=guess, spotlight="")
        document.show_history(history)
        self.reader.turn_to((step, asking))
        self._stage.set_step(step, asking)
        self.step_shown.emit()
        self.reader.ask()

    def _put_guess_aside(self) -> None:
        if self.progress and self._stage.asking:
            self._guesses[self.progress.keys[self.index]] = self.document.guess

    def _guard(self, scene: Scene) -> None:
        stage, present = self._stage, self.document.scene
        if not stage.scene_shown and scene is not present:
            raise InputError("This step has no scene.")
        if stage.asking and (scene.problem, scene.pinned, _lines(scene)) != (
            present.problem,
            present.pinned,
            _lines(present),
        ):
            raise InputError("Answer the question first. Then you can change the scene.")
        opened = {scene.main_view, scene.view.side} - {present.main_view, present.view.side, scene.natural_view, ""}
        if stage.asking and opened and not self.document.concealed:  # such as Compare, which fits other settings
            raise InputError("Answer the question first. Then you can open other views.")
        locked = stage.step and stage.step.locked and not (stage.presenting and stage.all_controls)
        if (
            stage.step
            and locked
            and scene.data is not present.data
            and not Allowance.of(stage.step).allows_points(scene)
        ):
            raise InputError("The points are locked in this step.")

    def _keep_goal(self, scene: Scene) -> None:
        progress, index = self.progress, self.index
        if progress and self.work.scene is None:
            self.reached.add(index)
            progress.work.change(index, scene=scene)

    def _presenting_changed(self) -> None:
        """A question that was answered in rehearsal is asked afresh in the hall."""
        self._revealed.clear()
        if self._stage.step and self._stage.step.question:
            self.go(self.index)

    def _scene_changed(self) -> None:
        document = self.document
        if self._kept and self._kept.update():
            document.announced.emit(REPLACED, False)
        if self.lesson and not document.in_lesson:  # by Leave, or by File ▸ Open
            self._put_guess_aside()
            self.progress = self._kept = document.guard = None
            document.asking = False
            self._messages.retract(_NO_ID)
            self.reader.turn_to(None)
            self._stage.set_step(None)
            document.set_interaction(tool=self._own_tool, concealed=False, guess=None, spotlight="")
            self.left.emit()
        elif document.current:
            self.reader.ask()


def _lines(scene: Scene) -> LinesSettings:
    return scene.view.get(LinesSettings)
