"""Marks for hand-ins. Every scene is fitted again, and every answer is marked against the lecturer's lesson."""

import time
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from typing import Literal

from kernel_explorer import cancellation
from kernel_explorer.cancellation import Cancelled, Interrupter, interruptible
from kernel_explorer.engine.scene_fit import fit_scene
from kernel_explorer.errors import InputError
from kernel_explorer.files.scene_file import scene_bytes
from kernel_explorer.lessons import HAND_IN_SUFFIX
from kernel_explorer.lessons.allowed import Allowance, continued, may_start_from
from kernel_explorer.lessons.answers import AnswerKey
from kernel_explorer.lessons.catalogue import shipped_names, shipped_path, shipped_title
from kernel_explorer.lessons.goals import judge, refusal
from kernel_explorer.lessons.homework.hand_in import Answers, HandIn, StepWork, read_hand_in
from kernel_explorer.lessons.lesson import Lesson, Step, step_name
from kernel_explorer.lessons.progress import step_keys
from kernel_explorer.lessons.prose import parse, plain
from kernel_explorer.lessons.replay import solved
from kernel_explorer.lessons.state import State
from kernel_explorer.scene.scene import Scene

MOST_SECONDS = 20  # of computing, for one scene
Attempt = Literal["first", "final"]


@dataclass(frozen=True)
class Item:
    """A question or a goal."""

    index: int  # of its step
    kind: Literal["question", "goal"]
    title: str
    earns_mark: bool = True

    @property
    def heading(self) -> str:
        return f"{self.index + 1} {self.kind}: {self.title}"


@dataclass(frozen=True)
class Mark:
    done: bool = False  # the hand-in has something for it
    right: bool | None = False  # None where the lesson does not say
    given: str = ""  # a typed or chosen answer
    problem: str = ""


@dataclass(frozen=True)
class Graded:
    file: str
    name: str = ""
    marks: dict[Item, Mark] = field(default_factory=dict)  # empty if the file could not be graded
    problems: tuple[str, ...] = ()
    restarts: int = 0

    @property
    def total(self) -> int:
        return sum(mark.right is True for mark in self.marks.values())


def hand_ins_in(folder: Path) -> list[Path]:
    """With those in its folders, since a course site gives each student one. Hidden files are left out."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    paths = (path for path in folder.rglob("*") if path.suffix.lower() == HAND_IN_SUFFIX)
    found = sorted(path for path in paths if not path.name.startswith("._") and not path.is_dir())
    if not found:
        raise InputError(f"{folder} holds no {HAND_IN_SUFFIX} file.")
    return found


def shipped_lesson_of(folder: Path) -> Path | None:
    """The shipped course that the first few readable hand-ins are all for, if there is one."""
    titles = set()
    for path in hand_ins_in(folder)[:5]:
        with suppress(InputError):
            titles.add(read_hand_in(path).lesson)
    return next((shipped_path(name) for name in shipped_names() if titles == {shipped_title(name)}), None)


def model_hand_in(lesson: Lesson) -> HandIn:
    """What the lesson's own answers and solutions give."""
    require_answers(lesson)
    works = []
    for index, (key, step) in enumerate(zip(step_keys(lesson), lesson.steps, strict=True)):
        answers, (start, scene) = None, solved(lesson, index) or (None, None)
        if step.question:
            best = _sound_key(index, replace(step, scene=scene) if start and scene else step).best()
            answers = Answers(step.question.kind, best, best)
        works += [StepWork(key, step.title, answers, scene, start)] if answers or scene else []
    return HandIn(lesson.title, "Model answers", tuple(works))


def require_answers(lesson: Lesson) -> None:
    if lesson.student_copy:
        raise InputError("This is a student copy, which has no answers. Use the lesson that it was made from.")
    if not lesson.sets_work:
        raise InputError("This lesson has no goal and no question.")


def check_answers(lesson: Lesson) -> None:
    """A fault of the lesson must not cost a whole class its marks."""
    require_answers(lesson)
    for index, step in enumerate(lesson.steps):
        if step.question:
            _sound_key(index, step)


def _sound_key(index: int, step: Step) -> AnswerKey:
    key = AnswerKey(step)
    if key.trouble:
        raise InputError(f"The question of {step_name(index, step.title)} has no right answer: {key.trouble}.")
    return key


class Grader:
    def __init__(self, lesson: Lesson, attempt: Attempt = "first") -> None:
        self.lesson, self.attempt, self.keys = lesson, attempt, step_keys(lesson)
        self._answer_keys = {
            i: AnswerKey(step, lesson.student_copy) for i, step in enumerate(lesson.steps) if step.question
        }
        self.items: list[Item] = []
        for i, step in enumerate(lesson.steps):
            self.items += [Item(i, "question", step.title, self._answer_keys[i].marks)] if step.question else []
            self.items += [Item(i, "goal", step.title)] if step.goal else []
        self.out_of = sum(item.earns_mark for item in self.items)
        self._judged: dict[tuple[int, bytes], Mark] = {}  # many students hand in the same scene

    def grade_files(self, paths: Iterable[Path], folder: Path) -> list[Graded]:
        rows = [self._grade_file(path, path.relative_to(folder).as_posix()) for path in paths]
        names = Counter(_same_person(row.name) for row in rows if row.marks)
        twice = "Another hand-in has the same name."
        return [
            replace(row, problems=(*row.problems, twice)) if row.marks and names[_same_person(row.name)] > 1 else row
            for row in rows
        ]

    def grade(self, hand_in: HandIn, file: str = "") -> Graded:
        works = {work.key: work for work in hand_in.steps}
        if hand_in.lesson != self.lesson.title:
            return Graded(file, hand_in.name, problems=(f"It is for another lesson, “{hand_in.lesson}”.",))
        marks = {item: self._mark(item, works.get(self.keys[item.index])) for item in self.items}
        problems = [f"Step {item.index + 1}: {mark.problem}." for item, mark in marks.items() if mark.problem]
        if strays := [f"“{work.title[:60]}”" for work in hand_in.steps if work.key not in self.keys]:
            problems.append(f"It has work for steps that this edition lacks or has changed: {', '.join(strays[:5])}.")
        problems += ["It has no name."] * (not hand_in.name.strip())
        return Graded(file, hand_in.name, marks, tuple(dict.fromkeys(problems)), hand_in.restarts)

    def step_for(self, index: int, work: StepWork) -> Step:
        """The step as this student met it."""
        step = self.lesson.steps[index]
        if work.start is None:
            return step
        if not may_start_from(self.lesson, index, work.start):
            raise InputError("it starts from a scene that the steps before it do not allow")
        return replace(step, scene=continued(step, work.start))

    def _grade_file(self, path: Path, file: str) -> Graded:
        try:
            return self.grade(read_hand_in(path), file)
        except Cancelled:
            raise
        except Exception as error:  # whatever a file holds, it may cost only its own row
            return Graded(file, problems=(_cause(error),))

    def _mark(self, item: Item, work: StepWork | None) -> Mark:
        if work is None or not (work.answers if item.kind == "question" else work.scene):
            return Mark()
        deadline, caller = time.thread_time() + MOST_SECONDS, cancellation.current()

        def checkpoint() -> None:
            caller.checkpoint()
            if time.thread_time() > deadline:
                raise TimeoutError(f"its scene takes more than {MOST_SECONDS} seconds to fit")

        try:
            with interruptible(Interrupter(checkpoint)):
                step = self.step_for(item.index, work)
                return (
                    self._mark_answer(item, step, work)
                    if item.kind == "question"
                    else self._mark_goal(item, step, work)
                )
        except Cancelled:
            raise
        except Exception as error:
            return Mark(done=True, problem=_cause(error).rstrip("."))

    def _mark_answer(self, item: Item, step: Step, work: StepWork) -> Mark:
        assert step.question and work.answers
        question, answer = step.question, getattr(work.answers, self.attempt)
        if work.answers.kind != question.kind:
            raise InputError("the answer is to another kind of question")
        if question.kind == "choice" and answer not in [each.text for each in question.options]:
            raise InputError(f"“{answer[:60]}” is not one of the options")
        key = AnswerKey(step, self.lesson.student_copy) if work.start else self._answer_keys[item.index]
        given = "" if question.on_picture else plain(parse(answer)) if question.kind == "choice" else answer
        trouble = key.trouble and f"the question has no right answer, since {key.trouble}"
        return Mark(True, key.mark(answer).right, given, trouble)

    def _mark_goal(self, item: Item, step: Step, work: StepWork) -> Mark:
        assert work.scene
        content = sha256(b"".join(scene_bytes(each) for each in (work.scene, work.start) if each)).digest()
        if (item.index, content) not in self._judged:
            self._judged[item.index, content] = _judged(step, work.scene)
        return self._judged[item.index, content]


def _judged(step: Step, scene: Scene) -> Mark:
    if forbidden := Allowance.of(step).exceeded(scene):
        return Mark(done=True, problem=refusal(forbidden))
    verdict = judge(step, State(fit_scene(scene), step.scene))
    return Mark(True, verdict.met, problem="" if verdict.met else f"the scene misses the goal ({verdict.reasons[0]})")


def _same_person(name: str) -> str:
    return " ".join(name.casefold().split())


def _cause(error: Exception) -> str:
    return (
        str(error) if isinstance(error, InputError | TimeoutError) else f"It cannot be read ({type(error).__name__})."
    )
