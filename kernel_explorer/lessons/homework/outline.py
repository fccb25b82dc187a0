"""What a student received, in brief: each step's id and title, a fingerprint of its scene, and what it asked.

A hand-in carries one, from which the grader tells the edition that it answered.
"""

import json
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from kernel_explorer.datasets.dataset import Dataset
from kernel_explorer.errors import InputError
from kernel_explorer.files.typed_json import checked_keys, typed
from kernel_explorer.lessons.goals import counted_edits
from kernel_explorer.lessons.homework.likeness import likeness, paired, same_but_for_spelling, symbols_differ
from kernel_explorer.lessons.homework.student_copy import as_asked
from kernel_explorer.lessons.lesson import Lesson, Question, Step
from kernel_explorer.lessons.lesson_file import MAX_STEPS, MAX_TEXT, MAX_TITLE
from kernel_explorer.lessons.numbers import unit_of
from kernel_explorer.lessons.progress import digest, model_setup, view_settings
from kernel_explorer.lessons.question_json import question_from_json, question_to_json
from kernel_explorer.lessons.validation import MAX_OPTIONS

_CHECKSUM_ROUNDING = 1e-7


@dataclass(frozen=True)
class Fingerprint:
    """A summary of all in a scene that an answer can depend on: not names, layers or the part on view."""

    setup: str  # a digest of all but the points' numbers
    points: float  # a checksum of those, whose last digits depend on the machine that generated them

    def matches(self, other: "Fingerprint") -> bool:
        return self.setup == other.setup and abs(self.points - other.points) <= _CHECKSUM_ROUNDING

    @property
    def local_key(self) -> str:
        """A key for the names of files that stay on one computer."""
        return digest(self.setup, f"{self.points:.7f}")


@dataclass(frozen=True)
class StepOutline:
    id: str
    title: str
    scene: Fingerprint
    question: Question | None  # without its answer
    goal: str  # a digest of the conditions, and of the controls to meet them with; empty if there is no goal
    details: str  # a digest of the words round the question, and of the edits that count towards the goal
    ticket: str = ""  # of a personal step, in a hand-in
    dealt: Fingerprint | None = None  # of the scene that the ticket gave. `scene` is the author's

    def matches(self, other: "StepOutline") -> bool:
        """Whether they set the same work."""
        ours, theirs = (each and replace(each, unit="") for each in (self.question, other.question))
        same = (self.id, self.goal, ours) == (other.id, other.goal, theirs)
        return same and self.scene.matches(other.scene)


@dataclass(frozen=True)
class Outline:
    lesson: str  # its id
    steps: tuple[StepOutline, ...]

    def matches(self, other: "Outline") -> bool:
        same = (self.lesson, len(self.steps)) == (other.lesson, len(other.steps))
        pairs = zip(self.steps, other.steps, strict=False)
        return same and all(a.matches(b) and a.details == b.details for a, b in pairs)


def outline_of(lesson: Lesson, dealt: Lesson | None = None) -> Outline:
    """`dealt` is the lesson as one student got it."""
    steps = [_step_outline(step, lesson.is_personal) for step in lesson.steps]
    for index, step in enumerate(dealt.steps if dealt else ()):
        if step.ticket:
            steps[index] = replace(steps[index], ticket=step.ticket, dealt=fingerprint(step))
    return Outline(lesson.id, tuple(steps))


def fingerprint(step: Step) -> Fingerprint:
    scenes = [step.scene, step.scene.pinned] if step.scene.pinned else [step.scene]
    setups = [(model_setup(each), each.class_weight, each.threshold, _layout(each.data)) for each in scenes]
    personal = ["personal", step.ticket] if step.personal else []  # two IDs that draw the same points share no work
    setup = digest(*setups, *view_settings(step.scene), *personal)
    return Fingerprint(setup, sum(_checksum(each.data) for each in scenes))


def pair_steps(old: Outline, new: Outline) -> dict[int, int]:
    """The index in `new` of each step of `old` that is still there.

    Ids alone do not decide it, since a file without ids takes them from its words.
    """
    if old.matches(new):
        return {index: index for index in range(len(old.steps))}
    return paired(old.steps, new.steps, _resemblance)


def is_same_lesson(lesson: Lesson, ours: Outline, title: str, theirs: Outline) -> bool:
    """Whether `theirs`, which has this title, is an edition of `lesson`, whose outline is `ours`."""
    if not lesson.id_from_title:
        return ours.lesson == theirs.lesson
    pairs = [(theirs.steps[i], ours.steps[j]) for i, j in pair_steps(theirs, ours).items()]
    if ours.lesson == theirs.lesson or same_but_for_spelling(title, lesson.title):
        return any(a.scene.matches(b.scene) or a.title == b.title for a, b in pairs)
    working = [step for step in theirs.steps if step.question or step.goal]
    kept = sum(a.scene.matches(b.scene) and _sets_same_work(a, b) for a, b in pairs)
    return 2 * kept > len(working) and not symbols_differ(title, lesson.title)  # as in "Week 1" and "Week 2"


def outline_to_json(outline: Outline) -> dict[str, Any]:
    steps = []
    for step in outline.steps:
        entries = {"id": step.id, "title": step.title, "setup": step.scene.setup, "points": step.scene.points}
        entries["details"] = step.details
        if step.question:
            entries["asks"] = question_to_json(step.question)
        if step.goal:
            entries["goal"] = step.goal
        if step.dealt:
            entries |= {"ticket": step.ticket, "dealt": asdict(step.dealt)}
        steps.append(entries)
    return {"lesson": outline.lesson, "steps": steps}


def outline_from_json(value: Any) -> Outline:
    entries = checked_keys(value, "edition", {"lesson", "steps"})
    listed = typed(entries.get("steps"), list, "edition.steps")
    if len(listed) > MAX_STEPS:
        raise InputError(f"it has more than {MAX_STEPS} steps.")
    steps = tuple(map(_step_from_json, listed))
    if len({step.id for step in steps}) < len(steps):
        raise InputError("it has a step twice.")
    return Outline(typed(entries.get("lesson"), str, "edition.lesson"), steps)


def _step_from_json(value: Any) -> StepOutline:
    entries = checked_keys(
        value, "a step of the edition", {"id", "title", "setup", "points", "details", "asks", "goal", "ticket", "dealt"}
    )
    question = as_asked(question_from_json(entries["asks"])) if "asks" in entries else None
    if question and (len(question.options) > MAX_OPTIONS or sum(map(len, question.texts)) > MAX_TEXT):
        raise InputError("a question is longer than a lesson's can be.")
    return StepOutline(
        typed(entries.get("id"), str, "id"),
        typed(entries.get("title"), str, "title")[:MAX_TITLE],
        Fingerprint(typed(entries.get("setup"), str, "setup"), typed(entries.get("points"), float, "points")),
        question,
        typed(entries.get("goal", ""), str, "goal"),
        typed(entries.get("details", ""), str, "details"),
        typed(entries.get("ticket", ""), str, "ticket"),
        typed(entries.get("dealt"), Fingerprint | None, "dealt"),
    )


def _step_outline(step: Step, in_personal_lesson: bool) -> StepOutline:
    goal, details = "", list[object]()
    if in_personal_lesson and step.continues:  # which decides the points that are dealt
        details.append("continues")
    if step.question:
        details += [step.text, unit_of(step.question), json.dumps(step.question.while_asking or {}, sort_keys=True)]
    if step.goal:
        conditions = sorted(map(str, step.goal.conditions))
        goal = digest(*conditions, sorted(step.controls), step.locked, step.continues)
        details.append(sorted(counted_edits(step)))
    return StepOutline(
        step.id, step.title, fingerprint(step), step.question and as_asked(step.question), goal, digest(*details)
    )


def _layout(data: Dataset) -> list[object]:
    items = [] if data.items.dtype == float else data.items.tolist()
    return [data.items.shape, len(data.classes), data.ids.tolist(), np.flatnonzero(data.test).tolist(), items]


def _checksum(data: Dataset) -> float:
    """Each number counts with a factor of its own, so that swapping or mirroring points changes the sum."""
    values = np.column_stack([data.targets, data.all_weights, *([data.items] if data.items.dtype == float else [])])
    sizes = np.abs(values).max(axis=0, initial=0)
    sizes[sizes == 0] = 1
    factors = 1 + np.arange(values.size, dtype=np.int64).reshape(values.shape) * 618_033 % 1_000_003 / 1_000_003
    return float((factors * values / sizes).sum() + np.log(sizes).sum())


def _resemblance(old: StepOutline, new: StepOutline) -> float:
    """The id, the title or the question's words are each enough, and so are the scene and the goal together."""
    titles = likeness(old.title, new.title)
    score = 2.2 * titles if titles >= 0.6 else 0.0
    if old.id == new.id:
        score += 2
    if old.question and new.question and same_but_for_spelling(old.question.prompt, new.question.prompt):
        score += 2
    elif old.question and new.question and old.question.kind == new.question.kind:
        score += 1
    if old.scene.matches(new.scene):
        score += 1
    if old.goal and old.goal == new.goal:
        score += 1
    return score if score >= 2 else 0.0


def _sets_same_work(old: StepOutline, new: StepOutline) -> bool:
    if old.question and new.question:
        return same_but_for_spelling(old.question.prompt, new.question.prompt)
    return bool(old.goal) and old.goal == new.goal
