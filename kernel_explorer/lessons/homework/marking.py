"""Marking one step's work against one edition. Every scene is fitted again."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Literal

from kernel_explorer import cancellation
from kernel_explorer.cancellation import Cancelled, Interrupter, interruptible
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.errors import InputError
from kernel_explorer.files.scene_file import scene_bytes
from kernel_explorer.lessons.allowed import Allowance, may_start_from
from kernel_explorer.lessons.answers import AnswerKey
from kernel_explorer.lessons.goals import judge, refusal, started_from, without_uncounted_edits
from kernel_explorer.lessons.homework.answer_ids import AnswerId
from kernel_explorer.lessons.homework.hand_in import StepWork
from kernel_explorer.lessons.lesson import Lesson, Step
from kernel_explorer.lessons.prose import parse, plain
from kernel_explorer.lessons.state import State
from kernel_explorer.scene.scene import Scene

MOST_SECONDS = 20  # of computing, for one scene
_computing_time = getattr(time, "thread_time", time.process_time)  # a browser has one thread, and no clock for it
Attempt = Literal["first", "final"]


@dataclass(frozen=True)
class Mark:
    done: bool = False  # the hand-in has something for it
    right: bool | None = False  # None where the lesson does not say
    given: str = ""  # a typed or chosen answer
    problem: str = ""
    counts: bool = True  # the lesson itself can say whether it is right
    revealed: bool = False
    worth: float = 1.0  # the marks that there were to earn
    share: float = 0.0  # of those, for a guess on the picture that is partly right
    by_hand: float | None = None  # the marks that the lecturer has given instead
    comment: str = ""  # the lecturer's
    answer_id: AnswerId = AnswerId()  # noqa: RUF009  (what those two are tied to)

    @property
    def earned(self) -> float:
        if self.by_hand is not None:
            return self.by_hand
        return self.worth if self.right else math.floor(100 * self.share * self.worth + 1e-9) / 100

    @property
    def awaits_marking(self) -> bool:
        """Whether it is a written answer that is worth marks, and has none yet."""
        return self.done and not self.counts and self.worth > 0 and self.by_hand is None


class Marker:
    def __init__(self, lesson: Lesson, attempt: Attempt = "first") -> None:
        self.lesson, self._attempt = lesson, attempt
        self._keys = {i: AnswerKey(step, lesson.student_copy) for i, step in enumerate(lesson.steps) if step.question}
        self._judged: dict[tuple[int, bytes], Mark] = {}  # many students hand in the same scene

    def question(self, index: int, work: StepWork | None) -> Mark:
        mark = _guarded(lambda: self._mark_answer(index, work)) if work and work.answers else Mark()
        return replace(mark, counts=self._keys[index].marks, revealed=bool(work and work.revealed))

    def goal(self, index: int, work: StepWork | None) -> Mark:
        return _guarded(lambda: self._mark_goal(index, work)) if work and work.scene else Mark()

    def step_for(self, index: int, work: StepWork) -> Step:
        """The step as this student met it."""
        step = self.lesson.steps[index]
        if work.start is None:
            return step
        if not may_start_from(self.lesson, index, work.start):
            raise InputError("it starts from a scene that the steps before it do not allow")
        return started_from(step, work.start)

    def _mark_answer(self, index: int, work: StepWork) -> Mark:
        step = self.step_for(index, work)
        assert step.question and work.answers
        question, answer = step.question, getattr(work.answers, self._attempt)
        if work.answers.kind != question.kind:
            raise InputError("the answer is to another kind of question")
        if question.kind == "choice" and answer not in [each.text for each in question.options]:
            raise InputError(f"“{answer[:60]}” is not one of the options")
        key = AnswerKey(step, self.lesson.student_copy) if work.start else self._keys[index]
        given = "" if question.on_picture else plain(parse(answer)) if question.kind == "choice" else answer
        if work.revealed and self._attempt == "first":
            return Mark(True, False, given, "the answer was revealed before the student gave it")
        trouble = key.trouble and f"the question has no right answer, since {key.trouble}"
        marking = key.mark(answer)
        return Mark(True, marking.right, given, trouble, share=marking.share)

    def _mark_goal(self, index: int, work: StepWork) -> Mark:
        assert work.scene
        step = self.step_for(index, work)
        content = sha256(b"".join(scene_bytes(each) for each in (work.scene, work.start) if each)).digest()
        if (index, content) not in self._judged:
            mark = _judged(step, work.scene)
            if mark.right and work.start and self._rests_on_earlier_edits(index, work.start, work.scene):
                mark = Mark(done=True, problem="the goal is met only through changes to the points of the step before")
            self._judged[index, content] = mark
        return self._judged[index, content]

    def _rests_on_earlier_edits(self, index: int, start: Scene, scene: Scene) -> bool:
        """Edits that did not count in the step before do not count here. The window does not carry those over."""
        before = self.lesson.steps[index - 1]
        if before.continues or (unedited := without_uncounted_edits(before, start)) is start:
            return False
        step = started_from(self.lesson.steps[index], unedited)
        return not _judged(step, replace(scene, data=step.scene.data)).right


def cause_of(error: Exception) -> str:
    if isinstance(error, InputError | TimeoutError):
        return str(error)
    return f"It cannot be read ({type(error).__name__})."


@contextmanager
def time_limit() -> Iterator[None]:
    """For computing on a student's scene. Raises TimeoutError."""
    deadline, caller = _computing_time() + MOST_SECONDS, cancellation.current()

    def checkpoint() -> None:
        caller.checkpoint()
        if _computing_time() > deadline:
            raise TimeoutError(f"its scene takes more than {MOST_SECONDS} seconds to fit")

    with interruptible(Interrupter(checkpoint)):
        yield


def _guarded(mark: Callable[[], Mark]) -> Mark:
    """Whatever the work holds, and however long it would take, it may cost only its own mark."""
    try:
        with time_limit():
            return mark()
    except Cancelled:
        raise
    except Exception as error:
        return Mark(done=True, problem=cause_of(error).rstrip("."))


def _judged(step: Step, scene: Scene) -> Mark:
    if forbidden := Allowance.of(step).exceeded(scene):
        return Mark(done=True, problem=refusal(forbidden))
    verdict = judge(step, State(fit_scene(scene), step.scene))
    return Mark(True, verdict.met, problem="" if verdict.met else f"the scene misses the goal ({verdict.reasons[0]})")
