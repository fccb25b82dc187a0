"""A lesson being written, and its file. Unlike a lesson, a draft has no limits and may hold mistakes."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from kernel_explorer.errors import InputError
from kernel_explorer.files.typed_json import checked_keys, encoded, read_versioned, typed
from kernel_explorer.lessons import SUFFIX
from kernel_explorer.lessons.goals import judge
from kernel_explorer.lessons.homework.editions import edition_of, in_order, known_editions
from kernel_explorer.lessons.identity import id_from_json, new_id, with_ids
from kernel_explorer.lessons.lesson import Goal, Lesson, Question, Step, empty_scene, options_of, step_name
from kernel_explorer.lessons.lesson_file import (
    editions_from_json,
    editions_to_json,
    naming,
    read_lesson,
    step_from_json,
    step_to_json,
)
from kernel_explorer.lessons.measures import parse_condition
from kernel_explorer.lessons.moves import moves_between
from kernel_explorer.lessons.reading import state_after
from kernel_explorer.lessons.validation import SECTIONS
from kernel_explorer.scene.parameter_refs import parameter_refs
from kernel_explorer.scene.scene import Scene
from kernel_explorer.views.registry import VIEWS

UNTITLED = "My lesson"
DRAFT_VERSION = 3

GoalRow = tuple[str, str]  # conditions as typed, and the hint for them


@dataclass(frozen=True)
class DraftStep:
    """The goal is kept as typed, right or wrong, and the question with the fields of every kind that was tried."""

    step: Step
    typed_goal: tuple[GoalRow, ...] | None = None  # None while the goal is as it was read
    asks: bool = True  # false once the question has been switched off

    @property
    def goal_rows(self) -> tuple[GoalRow, ...]:
        conditions = self.step.goal.conditions if self.step.goal else ()
        return tuple((str(each), each.hint) for each in conditions) if self.typed_goal is None else self.typed_goal

    def finished(self) -> Step:
        """Raises InputError for a goal that cannot be read."""
        step = self.step
        goal = step.goal if self.typed_goal is None else parse_goal(self.typed_goal, step.goal)
        question = _of_its_kind(step.question) if step.question and self.asks else None
        finished = replace(step, goal=goal if goal and goal.conditions else None, question=question, seeds=())
        return finished.without_unused_pictures()

    def with_ids_of(self, saved: Step) -> "DraftStep":
        """`saved` is this step, finished and with all its ids."""
        question = self.step.question
        if question and saved.question:
            ids = {each.text: each.id for each in saved.question.options}
            options = tuple(replace(each, id=ids.get(each.text, "")) for each in question.options)
            question = replace(question, id=saved.question.id, options=options)
        return replace(self, step=replace(self.step, id=saved.id, question=question))


@dataclass(frozen=True)
class Draft:
    title: str = UNTITLED
    steps: tuple[DraftStep, ...] = ()
    id: str = ""  # the lesson's; an empty draft has none yet
    editions: tuple[Lesson, ...] = ()

    @classmethod
    def of(cls, lesson: Lesson) -> "Draft":
        """A file without an id keeps no record of being handed out, so it is taken to have been."""
        editions = known_editions(lesson)
        if lesson.id_from_title and lesson.sets_work and not lesson.student_copy:
            editions = in_order([edition_of(lesson, dated=False), *editions])
        return cls(lesson.title, tuple(map(DraftStep, lesson.steps)), lesson.id, editions)

    def saved_as(self, lesson: Lesson) -> "Draft":
        steps = tuple(each.with_ids_of(step) for each, step in zip(self.steps, lesson.steps, strict=True))
        return replace(self, steps=steps, id=lesson.id, editions=lesson.editions)

    def without(self, indices: Collection[int]) -> "Draft":
        """A chapter that loses its first step begins at the next one that it keeps."""
        kept, chapter = [], ""
        for index, each in enumerate(self.steps):
            chapter = each.step.chapter or chapter
            if index not in indices:
                continues = each.step.continues and index - 1 not in indices
                kept.append(replace(each, step=replace(each.step, chapter=chapter, continues=continues)))
                chapter = ""
        return replace(self, steps=tuple(kept))

    def finished(self) -> Lesson:
        steps = []
        for index, each in enumerate(self.steps):
            with naming(step_name(index, each.step.title)):
                steps.append(each.finished())
        return with_ids(Lesson(self.title.strip() or UNTITLED, tuple(steps), id=self.id, editions=self.editions))


def new_step(scene: Scene, tool: str, count: int) -> Step:
    """A step on this scene, which shows the scene's sliders and the inspector's own controls."""
    controls = {name for name, ref in parameter_refs(scene).items() if ref.parameter.slider}
    controls |= {options_of(name) for name in {scene.view.main, scene.view.side} & set(VIEWS)}
    return Step(f"Step {count}", scene, controls=frozenset(controls), tool=tool, id=new_id())


def new_step_without_scene(count: int) -> Step:
    return Step(f"Step {count}", empty_scene(), id=new_id(), has_scene=False)


def offered_controls(step: Step) -> dict[str, str]:
    """The controls that this step could show, each with its caption."""
    if not step.has_scene:
        return {}
    scene = step.scene
    views = [name for name in (scene.main_view, scene.view.side) if name in VIEWS]
    offered = {name: name for name in (*parameter_refs(scene), *sorted(step.controls))} | SECTIONS
    return offered | {options_of(name): f"{VIEWS[name].listing.title} options" for name in views}


def parse_goal(rows: Iterable[GoalRow], old: Goal | None = None) -> Goal | None:
    """A row may hold several conditions: 'test_error < 8%; edited_points = 0'. The rest is kept from `old`."""
    parts = ((part, hint) for text, hint in rows for part in text.split(";") if part.strip())
    conditions = tuple(replace(parse_condition(part), hint=hint) for part, hint in parts)
    return replace(old or Goal(()), conditions=conditions) if conditions else None


def with_solution(drafted: DraftStep, scene: Scene) -> DraftStep:
    """Refuses a scene that would not earn the goal's mark."""
    step = drafted.finished()
    if step.goal is None:
        raise InputError("write a condition first.")
    if not (solution := moves_between(step.scene, scene)):
        raise InputError("the window shows the step as it opens. Meet the goal there first.")
    solved = replace(step, goal=replace(step.goal, solution=solution))
    if not (verdict := judge(solved, state_after(solved, solution))).met:
        raise InputError(f"the window's scene is no solution – {verdict.reasons[0]}.")
    return replace(drafted, step=replace(drafted.step, goal=solved.goal))


def draft_bytes(draft: Draft) -> bytes:
    steps = [
        {"typed_goal": each.typed_goal, "asks": each.asks, "step": step_to_json(each.step)} for each in draft.steps
    ]
    header = {"format": "kernel-explorer draft", "version": DRAFT_VERSION, "title": draft.title, "id": draft.id}
    editions = {"editions": editions_to_json(draft.editions)} if draft.editions else {}
    return encoded(header | {"steps": steps} | editions)


def read_draft(path: Path) -> Draft:
    """Up to 1.1.0 a draft was kept as a lesson file."""
    if path.suffix.lower() == SUFFIX:
        return Draft.of(read_lesson(path))
    document, version = read_versioned(path, "draft", DRAFT_VERSION)
    with naming(path.name):
        entries = checked_keys(document, "the draft", {"title", "id", "steps", "editions"})
        listed = typed(entries.get("steps"), list, "steps")
        return Draft(
            typed(entries.get("title"), str, "title"),
            tuple(_drafted_from_json(each, version) for each in listed),
            id_from_json(entries.get("id", "")),
            editions_from_json(entries["editions"]) if "editions" in entries else (),
        )


def _drafted_from_json(value: Any, version: int) -> DraftStep:
    entries = checked_keys(value, "a step", {"typed_goal", "asks", "step"})
    step, rows = step_from_json(entries.get("step"), version), entries.get("typed_goal")
    if isinstance(rows, str):  # version 1 had one line, and kept each hint with its live number
        hints = {each.measure: each.hint for each in step.goal.conditions} if step.goal else {}
        measures = {part: " ".join(re.split("[<>=≤≥]", part)[0].split()) for part in rows.split(";")}
        rows = [[part.strip(), hints.get(name, "")] for part, name in measures.items()]
    typed_goal = typed(rows, tuple[GoalRow, ...] | None, "typed_goal")
    return DraftStep(step, typed_goal, typed(entries.get("asks", True), bool, "asks"))


def _of_its_kind(question: Question) -> Question:
    kind = question.kind
    return replace(
        question,
        options=tuple(each for each in question.options if kind == "choice" and (each.text or each.feedback)),
        answer=question.answer.strip() if kind == "number" else "",
        unit=question.unit.strip() if kind == "number" else "",
        within="" if kind in ("choice", "text") else question.within.strip(),
        accept=tuple(each.strip() for each in question.accept if kind == "text" and each.strip()),
    )
